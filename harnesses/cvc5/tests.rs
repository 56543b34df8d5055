//! Tests on the oldest release and a current one, which `make test` fetches.

use crate::base::{Context, Entropy, Evidence, Failure, Family, Kind, OptionRole, Tier};
use crate::harnesses::samples::SINGLE;
use crate::harnesses::smt_driver::testing::{
    compare_extensions_with_evaluator, compare_operators_with_evaluator, operators_never_generated,
};
use crate::harnesses::testing::reproduces;
use crate::runner::End;
use crate::smt::extensions::Operator;
use crate::smt::{Op, Reply, Smt, Value};
use crate::testing::{faulty, open, parse, run, smt_tour};
use crate::trial::Solvers;

pub const RELEASES: [&str; 2] = ["1.2.0", "1.4.2"];

pub fn library(release: &str) -> String {
    let folder = format!(
        "{}/tools/cvc5-{release}/cvc5.libs",
        env!("SQUALL_CACHE_DIR")
    );
    let mut files = std::fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path().display().to_string());
    files.find(|path| path.contains("/libcvc5-")).unwrap()
}

pub fn cvc5(release: &str) -> Solvers<Smt> {
    open(&format!("cvc5:{}", library(release)))
}

#[test]
fn each_operator_in_the_profile_is_generated() {
    assert_eq!(
        operators_never_generated(&cvc5(RELEASES[1]).target.profile),
        []
    );
}

#[test]
fn each_theory_is_answered_and_proved() {
    RELEASES
        .iter()
        .for_each(|release| smt_tour(&cvc5(release), None));
}

#[test]
fn each_operator_means_what_the_evaluator_says() {
    let skipped = compare_operators_with_evaluator(&cvc5(RELEASES[1]), SINGLE);
    // Their samples need a constant array.
    assert_eq!(skipped, [Op::Select, Op::Store]);
}

#[test]
fn each_operator_on_sets_and_bags_means_what_the_evaluator_says() {
    let solvers = cvc5(RELEASES[1]);
    let has = |operator: &Operator| solvers.target.profile.supports(*operator);
    assert_eq!(Operator::all().filter(has).count(), 35);
    let disputed = compare_extensions_with_evaluator(&solvers, false);
    assert!(disputed.is_empty(), "{disputed:?}");
}

#[test]
fn an_error_is_a_refusal_even_where_it_ends_the_process() {
    let program = parse::<Smt>(
        "(declare-const s String)(assert (str.in_re \"b\" (re.range s \"c\")))(check-sat)",
    );
    for release in RELEASES {
        let outcome = run(&cvc5(release), &program);
        assert_eq!(
            (outcome.end, outcome.verdict.failure),
            (End::Finished, None),
            "{release}"
        );
        assert!(
            outcome
                .verdict
                .rejected
                .is_some_and(|message| message.contains("regexp range")),
            "{release}"
        );
    }
}

#[test]
fn generated_programs_keep_to_the_authors_rules_on_options() {
    let profile = cvc5(RELEASES[1]).target.profile;
    let context = Context::new(&profile, None, Tier::Regular);
    let mut entropy = Entropy::new(1);
    let generated = Smt::GENERATORS
        .iter()
        .cycle()
        .filter_map(|g| entropy.draw(|choices| (g.run)(choices, &context)));
    let mut regular = Vec::new();
    for program in generated.take(150) {
        assert_eq!(
            Smt::validate(&parse::<Smt>(&Smt::print(&program)), &profile),
            Ok(())
        );
        let names = || program.setup.options.iter().map(|(name, _)| name);
        assert!(names().all(|name| profile.option(name).unwrap().tier == Tier::Regular));
        regular.push(
            names()
                .filter(|name| profile.has_role(name, OptionRole::AtMostOne))
                .count(),
        );
    }
    assert_eq!(regular.iter().max(), Some(&1));
}

#[test]
fn a_share_of_tests_has_it_check_its_own_proofs_and_cores() {
    let profile = cvc5(RELEASES[1]).target.profile;
    let context = Context::new(&profile, None, Tier::Regular);
    let mut entropy = Entropy::new(1);
    let generators = Smt::GENERATORS.iter().cycle();
    let generated = generators.filter_map(|g| entropy.draw(|choices| (g.run)(choices, &context)));
    let settings = Vec::from_iter(
        generated
            .take(200)
            .flat_map(|program| program.setup.options),
    );
    for option in ["check-proofs", "check-unsat-cores"] {
        let count = settings.iter().filter(|(name, _)| name == option).count();
        assert!((5..60).contains(&count), "{option}: {count}");
    }
}

/// At its most pedantic, cvc5's checker rejects the steps that it usually trusts.
#[test]
fn a_proof_that_its_own_checker_rejects_is_a_failure() {
    let fails = |options: &str| {
        let text = format!("{options}(declare-const x Float32)(assert (fp.lt x x))(check-sat)");
        let verdict = run(&cvc5(RELEASES[1]), &parse::<Smt>(&text)).verdict;
        assert_eq!(verdict.rejected, None);
        verdict.failure.map(|failure| failure.kind)
    };
    let checks = "(set-option :check-proofs true)(set-option :check-unsat-cores true)";
    let pedantic = "(set-option :proof-pedantic 10)";
    assert_eq!(fails(checks), None);
    assert_eq!(fails(pedantic), None);
    assert_eq!(fails(&format!("{checks}{pedantic}")), Some(Kind::Crash));
}

#[test]
fn a_corrupt_model_is_caught() {
    let spoil = |reply: &mut Reply| {
        if let Reply::Model(model) = reply {
            model
                .symbols
                .values_mut()
                .for_each(|table| table.otherwise = Some(Value::Int(0.into())));
        }
    };
    let solver = faulty(
        cvc5(RELEASES[1]),
        |_| {},
        move |_, event| spoil(&mut event.reply),
    );
    let failure = run(
        &solver,
        &parse::<Smt>("(declare-const x Int)(assert (> x 3))(check-sat)"),
    )
    .verdict
    .failure;
    assert_eq!(
        failure.map(|failure| failure.kind),
        Some(Kind::InvalidModel)
    );
}

#[test]
fn a_reproducer_makes_the_same_calls_and_sees_the_same_model() {
    let program = parse::<Smt>(
        r#"(declare-sort U 0)(declare-datatype L (par (T) ((nil) (cons (hd T) (tl (L T))))))(declare-const l (L U))
        (declare-const |"?@| String)(assert ((_ is cons) l))(assert (= |"?@| "\u{0}""@"))(check-sat)"#,
    );
    let failure = |kind| Failure {
        call: Some(2),
        ..Failure::new(kind, Evidence::Proved, "")
    };
    assert!(reproduces(
        &cvc5(RELEASES[1]),
        &program,
        &failure(Kind::InvalidModel),
        None
    ));
    assert!(!reproduces(
        &cvc5(RELEASES[1]),
        &program,
        &failure(Kind::Crash),
        None
    ));
}
