//! On the system's DepQBF, and on the instrumented DepQBF 6 that `make test` builds.

use super::options::{self, SCOPE_KIND_OPTION, flags, gives_values};
use crate::base::Answer::{Limit, Sat as Yes, Unsat as No};
use crate::base::{Context, Domain, Entropy, Evidence, Failure, Kind, Profile, Tier};
use crate::harnesses::testing::{answers, proved_answers, reproduces};
use crate::sat::{Sat, Verb, qbf, read};
use crate::testing::open;

const RELEASE_6: &str = concat!(env!("SQUALL_CACHE_DIR"), "/tools/libdepqbf-6.so");
const FORMULA: &str = "e 1 2 0\na 3 0\ne 4 0\nadd 1 3 4 0\nadd 2 3 -4 0\n";
const SESSION: &str = "solve\npush\nadd -1 0\npush\nadd -2 0\nsolve\npop\nsolve\nassume -2\nassume -2\nsolve\npop\n\
    assume 1\nassume -1\nsolve\ninspect 0\ninspect 1\nassume -2\nsolve\n";

#[test]
fn scopes_of_each_kind_and_assumptions_hold_only_for_a_while() {
    for scopes in ["frames", "deleted-groups", "inactive-groups"] {
        let text = format!("p trace\nset {SCOPE_KIND_OPTION} {scopes}\n{FORMULA}{SESSION}");
        assert_eq!(answers(&open("depqbf"), &text), [Yes, No, Yes, No, No, Yes]);
    }
}

#[test]
fn formulas_without_a_prefix_or_without_anything_are_solved() {
    let solver = open("depqbf");
    assert_eq!(
        answers(
            &solver,
            "p trace\nsolve\nadd 1 7 0\nassume -1\nsolve\nadd 0\nsolve"
        ),
        [Yes, Yes, No]
    );
    assert_eq!(answers(&solver, "p cnf 0 0\n"), [Yes]);
    assert_eq!(answers(&solver, "p cnf 1 1\na 1 0\n1 -1 0\n"), [Yes]);
}

#[test]
fn no_two_options_make_the_solver_refuse() {
    let solver = open::<Sat>("depqbf");
    let settings = solver
        .target
        .profile
        .options
        .iter()
        .flat_map(|option| match &option.domain {
            Domain::Bool => vec![format!("set {} true\n", option.name)],
            Domain::Words(words) => words
                .iter()
                .map(|word| format!("set {} {word}\n", option.name))
                .collect(),
            _ => vec![format!("set {} 1\n", option.name)],
        });
    let settings = Vec::from_iter(settings);
    assert!(settings.len() > 40, "{settings:?}");
    let mut trial = crate::trial::Trial::new(
        solver,
        crate::testing::LIMITS,
        crate::runner::Mode::InProcess,
    );
    for (one, other) in settings
        .iter()
        .flat_map(|one| settings.iter().map(move |other| (one, other)))
    {
        let verdict = trial
            .run(&read(&format!("p trace\n{one}{other}{FORMULA}solve")))
            .unwrap()
            .verdict;
        assert_eq!(
            (
                verdict.failure,
                verdict.checks.first().map(|check| check.answer)
            ),
            (None, Some(Yes)),
            "{one}{other}"
        );
    }
}

#[test]
fn the_last_setting_of_a_switch_wins() {
    let profile = open::<Sat>("depqbf").target.profile;
    let flags = |first, last| {
        let mut program = read("p trace\nsolve");
        program.options = [first, last]
            .map(|value: &str| ("no-cdcl".into(), value.into()))
            .into();
        flags(&program, &profile)
    };
    assert_eq!(flags("false", "true"), ["--no-cdcl"]);
    assert!(flags("true", "false").is_empty());
}

#[test]
fn release_6_keeps_nenofex_by_default_and_gives_values_only_without_it() {
    let release_6 = Profile {
        options: options::all(),
        ..Profile::default()
    };
    let single = flags(&read("p cnf 2 1\ne 1 2 0\n1 2 0\n"), &release_6);
    assert!(single.is_empty() && !gives_values(&single, &release_6));
    let incremental = flags(&read("p trace\nsolve\nsolve"), &release_6);
    assert!(incremental.contains(&"--no-trivial-truth".into()));
    assert!(gives_values(&incremental, &release_6));
    assert!(gives_values(&[], &open::<Sat>("depqbf").target.profile));
}

#[test]
fn release_6_passes_the_self_check_with_coverage_and_its_answers_are_proved() {
    let solver = open::<Sat>(&format!("depqbf:{RELEASE_6}"));
    assert!(solver.target.counters().is_some());
    let mode = crate::runner::Mode::InProcess;
    let mut trial = crate::trial::Trial::new(solver, crate::testing::LIMITS, mode);
    trial.self_check().unwrap();
    // Its dynamic elimination of blocked clauses fails assertions in incremental use.
    let solver = open(&format!("depqbf,no-qbce-dynamic=true:{RELEASE_6}"));
    let session = format!("p trace\n{FORMULA}{SESSION}");
    assert_eq!(answers(&solver, &session), [Yes, No, Yes, No, No, Yes]);
    let [sat, unsat] = proved_answers(&solver, "QBF", 20, &[Verb::Assume, Verb::Inspect]);
    assert!(sat > 3 && unsat > 3, "{sat} {unsat}");
}

#[test]
fn a_limit_stops_one_check() {
    let solver = open::<Sat>("depqbf");
    let context = Context::new(&solver.target.profile, None, Tier::None);
    let mut program = Entropy::new(1)
        .draw(|choices| (qbf::generate::BLOCKSQBF.run)(choices, &context))
        .unwrap();
    program.calls.pop();
    program
        .calls
        .extend(read("p trace\nlimit-decisions 1\nsolve\nsolve").calls);
    assert!(matches!(
        answers(&solver, &program.to_string())[..],
        [Limit, Yes | No]
    ));
}

#[test]
fn generated_programs_pass_with_both_answers_proved() {
    // DepQBF 5.01 has real bugs with assumptions, and after reading values.
    let [sat, unsat] = proved_answers(&open("depqbf"), "QBF", 200, &[Verb::Assume, Verb::Inspect]);
    assert!(sat > 60 && unsat > 60, "{sat} {unsat}");
}

#[test]
fn a_reproducer_makes_the_same_calls_and_gets_the_same_replies() {
    let program = read(&format!(
        "p trace\nset {SCOPE_KIND_OPTION} deleted-groups\n{FORMULA}{SESSION}"
    ));
    let solves = Vec::from_iter(
        (0..program.calls.len()).filter(|&at| program.calls[at] == crate::sat::Call::solve()),
    );
    for (kind, check) in [
        (Kind::WrongUnsat, 1),
        (Kind::InvalidCore, 3),
        (Kind::InvalidModel, 5),
        (Kind::Crash, 5),
    ] {
        let failure = Failure {
            call: Some(solves[check]),
            ..Failure::new(kind, Evidence::Proved, "")
        };
        assert_eq!(
            reproduces(&open::<Sat>("depqbf"), &program, &failure, None),
            kind != Kind::Crash,
            "{kind}"
        );
    }
}

#[test]
fn another_library_is_refused() {
    let refusal = crate::harnesses::open("depqbf:libm.so.6", None)
        .err()
        .unwrap();
    assert_eq!(
        refusal,
        "libm.so.6 is not DepQBF 4 or later: it has no qdpll_create"
    );
}
