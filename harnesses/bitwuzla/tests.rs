use crate::base::{Answer, Evidence, Failure, Kind, Limits};
use crate::harnesses::smt_driver::testing::{
    compare_operators_with_evaluator, operators_never_generated,
};
use crate::harnesses::testing::reproduces;
use crate::runner::Mode;
use crate::smt::{Format, Reply, Smt};
use crate::testing::{LIMITS, faulty, open, parse, run, smt_tour};
use crate::trial::{Solvers, Trial};

const CORE: &str = "(set-option :produce-unsat-cores true)(declare-const x (_ BitVec 8))
    (assert (! (bvult x #x05) :named a))(assert (! (bvugt x #x09) :named b))(check-sat)(get-unsat-core)";
const MODEL: &str = "(declare-const x Float32)(declare-fun f (Float32) (_ BitVec 4))
    (assert (fp.isSubnormal x))(assert (= (f x) #x7))(check-sat)";

/// The built-in solver, and its objects linked again as a shared library.
fn both() -> [Solvers<Smt>; 2] {
    static LIBRARY: std::sync::OnceLock<String> = std::sync::OnceLock::new();
    let library = LIBRARY.get_or_init(|| {
        let library = concat!(env!("OUT_DIR"), "/libbitwuzla.so");
        let archive = concat!(env!("SQUALL_BITWUZLA_BUILD"), "/libbitwuzla.a");
        let mut link = std::process::Command::new(env!("SQUALL_CXX"));
        link.args([
            "-shared",
            "-stdlib=libc++",
            "-o",
            library,
            "-Wl,--whole-archive",
            archive,
        ]);
        link.args(["-Wl,--no-whole-archive", "-lgmp"]);
        assert!(link.status().unwrap().success());
        format!("bitwuzla:{library}")
    });
    [open("bitwuzla"), open(library)]
}

#[test]
fn each_theory_is_answered_and_proved_with_coverage() {
    for solvers in both() {
        smt_tour(&solvers, None);
        assert!(!run(&solvers, &parse::<Smt>(MODEL)).edges.is_empty());
    }
}

#[test]
fn each_operator_means_what_the_evaluator_says() {
    assert_eq!(
        compare_operators_with_evaluator(&open("bitwuzla"), Format::FLOAT32),
        []
    );
}

#[test]
fn every_listed_option_is_found_and_can_be_set() {
    let solvers = open::<Smt>("bitwuzla");
    let options = &solvers.target.profile.options;
    let lines = include_str!("options.txt").lines();
    let names = lines.filter(|line| !line.starts_with(['#', '[']));
    assert_eq!(options.len(), names.flat_map(str::split_whitespace).count());
    let mut program = parse::<Smt>(MODEL);
    let defaults = options
        .iter()
        .map(|option| (option.name.clone(), option.default.clone()));
    program.setup.options = defaults.collect();
    let verdict = run(&solvers, &program).verdict;
    assert_eq!(verdict.checks[0].evidence, Some(Evidence::Proved));
}

#[test]
fn a_core_is_judged() {
    let empty = |reply: &mut Reply| {
        if let Reply::Core { assertions, .. } = reply {
            assertions.pop();
        }
    };
    let spoilt = faulty(
        open::<Smt>("bitwuzla"),
        |_| {},
        move |_, event| empty(&mut event.reply),
    );
    let kind = |solvers: &Solvers<Smt>| {
        run(solvers, &parse::<Smt>(CORE))
            .verdict
            .failure
            .map(|failure| failure.kind)
    };
    assert_eq!(kind(&open("bitwuzla")), None);
    assert_eq!(kind(&spoilt), Some(Kind::InvalidCore));
}

#[test]
fn a_hard_check_ends_at_the_work_limit() {
    let factoring = "(declare-const x (_ BitVec 32))(declare-const y (_ BitVec 32))
        (assert (= (bvmul ((_ zero_extend 32) x) ((_ zero_extend 32) y)) #x3fffffffffffffc7))(check-sat)";
    let limits = Limits {
        work: Some(1),
        ..LIMITS
    };
    let mut trial = Trial::new(open::<Smt>("bitwuzla"), limits, Mode::InProcess);
    let events = trial.run(&parse::<Smt>(factoring)).unwrap().events;
    assert!(matches!(events[0].reply, Reply::Answer(Answer::Limit, _)));
}

#[test]
fn a_reproducer_makes_the_same_calls_and_sees_the_same_model() {
    let mut program = parse::<Smt>(MODEL);
    program.setup.options = vec![("bv-solver".into(), "preprop".into())];
    let failure = |kind| Failure::new(kind, Evidence::Proved, "");
    for solvers in both() {
        assert!(reproduces(
            &solvers,
            &program,
            &failure(Kind::InvalidModel),
            None
        ));
        assert!(!reproduces(&solvers, &program, &failure(Kind::Crash), None));
    }
}

#[test]
fn only_the_mode_of_an_option_is_a_string_for_the_stock_binary() {
    let program = parse::<Smt>("(set-option :bv-solver preprop)(set-option :seed 7)(check-sat)");
    let target = open::<Smt>("bitwuzla").target;
    let text = target
        .harness
        .stock(&program, &target.profile)
        .unwrap()
        .text
        .unwrap();
    assert!(
        text.contains("(set-option :bv-solver \"preprop\")\n(set-option :seed 7)"),
        "{text}"
    );
}

#[test]
fn every_operator_is_generated() {
    assert_eq!(
        operators_never_generated(&open::<Smt>("bitwuzla").target.profile),
        []
    );
}
