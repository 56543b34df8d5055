//! Tests on the built-in Z3 and on the oldest release that Squall drives.

use crate::base::{Answer, Domain, Evidence, Failure, Kind, Tier};
use crate::harnesses::data::{entries, fits};
use crate::harnesses::samples::{TINY, sample};
use crate::harnesses::smt_driver::testing::compare_extensions_with_evaluator;
use crate::harnesses::smt_driver::testing::operators_never_generated;
use crate::harnesses::testing::{build_and_run, reproducer};
use crate::runner::{End, Mode};
use crate::smt::eval::Evaluator;
use crate::smt::extensions::Operator;
use crate::smt::{Call, Engine, Interpretation, Op, Program, Reply, Smt, Sort, Tactic, Value};
use crate::testing::{LIMITS, old_z3, open, parse, run, z3};
use crate::trial::{Solvers, Trial};

fn program(text: &str) -> Program {
    parse::<Smt>(&format!("; squall version 1\n{text}"))
}

/// A word for each reply, once the judge has found nothing wrong.
fn replies(solvers: &Solvers<Smt>, program: &Program) -> String {
    let outcome = run(solvers, program);
    assert_eq!(
        (outcome.verdict.failure, outcome.end),
        (None, End::Finished)
    );
    let word = |reply: &Reply| match reply {
        Reply::Answer(answer, _) => format!("{answer:?}"),
        other => format!("{other:?}")
            .chars()
            .take_while(char::is_ascii_alphabetic)
            .collect(),
    };
    outcome
        .events
        .iter()
        .map(|event| word(&event.reply))
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn an_old_string_solver_that_names_its_limit_is_no_failure() {
    let text = "(set-option :smt.string_solver auto)(declare-const s String)
        (assert (str.in_re s (str.to_re s)))(push 1)(check-sat)";
    let verdict = run(&old_z3(), &program(text)).verdict;
    assert_eq!(verdict.failure, None);
    assert!(
        verdict
            .rejected
            .is_some_and(|message| message.contains("string literals"))
    );
}

#[test]
fn each_operator_of_an_extension_means_what_the_evaluator_says() {
    // Z3 5.4.1 finds some ranges different from the sets of their members.
    for (solvers, count, wrong) in [(z3(), 20, &["set.range"][..]), (old_z3(), 5, &[])] {
        let has = |operator: &Operator| solvers.target.profile.supports(*operator);
        assert_eq!(Operator::all().filter(has).count(), count);
        for through_text in [false, true] {
            let disputed = compare_extensions_with_evaluator(&solvers, through_text);
            assert!(
                disputed.iter().all(|name| wrong.contains(name)),
                "{disputed:?}"
            );
        }
    }
}

#[test]
fn each_operator_in_a_profile_has_the_standard_value() {
    let new = z3();
    let old = old_z3();
    assert!(Op::ALL.iter().all(|&op| new.target.profile.supports(op)));
    let mut wrong = Vec::new();
    for (solvers, through_text) in [(&new, false), (&new, true), (&old, false), (&old, true)] {
        let profile = &solvers.target.profile;
        let mut trial = Trial::new(solvers.clone(), LIMITS, Mode::InProcess);
        for &op in Op::ALL.iter().filter(|&&op| profile.supports(op)) {
            let mut program = Program::default();
            program.setup.through_text = through_text;
            let mut term = sample(&mut program, op, TINY).unwrap();
            if program[term].sort == Sort::RegLan {
                let word = program.literal(Value::String(vec![b'7'.into()])).unwrap();
                term = program.apply(Op::StrInRe, &[word, term]).unwrap();
            }
            // The solver decides what the model's evaluator may leave standing.
            let Some(expected) =
                Evaluator::default().value(&program, &Interpretation::default(), term)
            else {
                wrong.push(format!("the sample of {op:?} has no value"));
                continue;
            };
            let sort = program[term].sort.clone();
            let stated = crate::smt::rewrite::value_term(&mut program, &sort, &expected).unwrap();
            let equal = program.apply(Op::Eq, &[term, stated]).unwrap();
            program.calls = vec![
                Call::assert(equal),
                Call::check(),
                Call::GetValue(vec![term]),
            ];
            let events = trial.run(&program).unwrap().events;
            let read = |values: &[Option<Value>]| {
                values[0].as_ref().is_none_or(|value| *value == expected)
            };
            let right = match events.last().map(|event| &event.reply) {
                Some(Reply::Values(values)) => read(values),
                // Z3 reads these two, but does not solve them.
                Some(Reply::Answer(Answer::Unknown, _)) => {
                    matches!(op, Op::StrReplaceRe | Op::StrReplaceReAll)
                }
                _ => false,
            };
            if !right {
                wrong.push(format!(
                    "{op:?} in {}, text {through_text}: {events:?}",
                    profile.version
                ));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn each_operator_in_the_profile_is_generated() {
    assert_eq!(operators_never_generated(&z3().target.profile), []);
}

#[test]
fn a_function_with_another_signature_is_not_called() {
    let library = concat!(env!("SQUALL_CACHE_DIR"), "/tools/z3-4.13.4/z3/lib/libz3.so");
    let program = program("(assert true) (check-sat)\n; squall inspect equalities :choices #x00\n");
    let outcome = Trial::new(
        open::<Smt>(&format!("z3:{library}")),
        LIMITS,
        Mode::Isolated,
    )
    .run(&program)
    .unwrap();
    assert_eq!(
        (outcome.end, outcome.verdict.failure),
        (End::Finished, None)
    );
}

#[test]
fn a_model_of_a_long_incremental_file_holds_only_what_is_asked_about() {
    let round = |n| {
        format!(
            "(push 1) (declare-const x{n} Int) (declare-const y{n} Int) (assert (> x{n} {n})) (check-sat) (get-value (y{n})) (pop 1)"
        )
    };
    let outcome = run(&z3(), &program(&String::from_iter((0..100).map(round))));
    assert_eq!(outcome.verdict.failure, None);
    let sizes = outcome
        .events
        .iter()
        .filter_map(|event| match &event.reply {
            Reply::Model(model) => Some(model.symbols.len()),
            _ => None,
        });
    assert_eq!(Vec::from_iter(sizes), [2; 100]);
}

#[test]
fn models_of_every_sort_are_read_back_and_proved() {
    let text = r#"(declare-sort U 0) (declare-datatypes ((L 1)) ((par (A) ((nil) (cons (head A) (tail (L A)))))))
        (declare-const u U) (declare-const v U) (declare-const l (L Int)) (declare-const s String) (declare-const r Real)
        (declare-const q (Seq Int)) (declare-const a (Array Int (_ BitVec 3))) (declare-const x (_ FloatingPoint 3 5))
        (declare-const m RoundingMode) (declare-fun f (U) Int)
        (assert (and (< (f u) (f v)) (= l (cons 2 (as nil (L Int)))) (= s "a\u{0}\u{e9}\u{5c}") (= (* 3.0 r) 1.0)))
        (assert (and (= q (seq.unit 4)) (distinct (select a 1) (select a 2)) (fp.isSubnormal x) (= m RTZ)))
        (check-sat)"#;
    for solvers in [z3(), old_z3()] {
        for start in ["", "; squall through-text\n"] {
            let verdict = run(&solvers, &program(&format!("{start}{text}"))).verdict;
            assert_eq!(
                (verdict.failure, verdict.checks[0].evidence),
                (None, Some(Evidence::Proved)),
                "{start}"
            );
        }
    }
}

#[test]
fn the_parser_takes_over_where_the_api_has_no_function() {
    let text =
        "(define-fun-rec f ((n Int)) Int (ite (< n 1) 0 (f (- n 1)))) (declare-const s String)
        (assert (= (f 2) 0)) (assert (str.is_digit s)) (check-sat)";
    assert_eq!(replies(&z3(), &program(text)), "Sat Model");
}

#[test]
fn each_kind_of_call_gets_its_reply() {
    let solving = program(
        "(declare-const x Int) (declare-const p Bool) (declare-const q Bool) (assert (=> p (= x 3))) (assert (=> p q))
        (push 1) (assert (! (> x 5) :named big)) (check-sat-assuming (p)) (get-unsat-core) (pop 1)
        (set-option :smt.random_seed 2) (check-sat) (get-value (x))
        (check-sat-using (then simplify smt)) (apply (or-else split-clause skip)) (simplify (+ x 0))
        ; squall substitute (+ x 1) x 2
        ; squall consequences (p) (q)
        ; squall cubes 2
        (assert false) (check-sat) (reset-assertions) (assert p)
        ; squall translate
        (check-sat)",
    );
    let optimizing = program(
        "(declare-const x Int) (assert (< x 4)) (maximize x) (assert-soft (< x 0)) (check-sat)",
    );
    let expected = "Unsat Core Sat Model Values Sat Model Sat Model Rewritten Sampled Rewritten Sat Forced Unsat Sat Model";
    for solvers in [z3(), old_z3()] {
        assert_eq!(replies(&solvers, &solving), expected);
        assert_eq!(replies(&solvers, &optimizing), "Sat Model Optima");
    }
}

#[test]
fn each_engine_answers_with_and_without_proofs() {
    let solvers = z3();
    let mut program =
        program("(declare-const x Int) (assert (> x 1)) (check-sat) (assert (< x 2)) (check-sat)");
    let tactic = Tactic::Named("smt".into());
    let simplifiers = vec!["simplify".into(), "solve-eqs".into()];
    let special = [
        Engine::ForLogic("QF_LIA".into()),
        Engine::Tactic(tactic),
        Engine::Simplifiers(simplifiers),
    ];
    for engine in [Engine::Default, Engine::Simple, Engine::Optimize]
        .into_iter()
        .chain(special)
    {
        for proofs in [false, true] {
            program.setup.engine = engine.clone();
            program.setup.proofs = proofs;
            assert_eq!(replies(&solvers, &program), "Sat Model Unsat", "{engine:?}");
        }
    }
}

#[test]
fn the_work_limit_stops_a_hard_check_and_is_no_failure() {
    let factoring = program(
        "(declare-const a (_ BitVec 64)) (declare-const b (_ BitVec 64)) (assert (bvult #x0000000000000001 a))
        (assert (bvult a #x00000000ffffffff)) (assert (bvult b #x00000000ffffffff))
        (assert (= (bvmul a b) #x1fffffffffffffff)) (check-sat)",
    );
    let outcome = Trial::new(z3(), LIMITS, Mode::Isolated)
        .run(&factoring)
        .unwrap();
    assert_eq!(
        (outcome.verdict.checks[0].answer, outcome.verdict.failure),
        (Answer::Limit, None)
    );
    assert_eq!(outcome.end, End::Finished);
}

#[test]
fn options_come_from_the_library_in_their_tiers() {
    let new = z3().target.profile;
    let old = old_z3().target.profile;
    let tier = |name| new.option(name).map(|option| option.tier);
    assert_eq!(
        (tier("smt.relevancy"), tier("sat.smt")),
        (Some(Tier::Regular), Some(Tier::Experimental))
    );
    assert_eq!(
        new.option("smt.relevancy").unwrap().domain,
        Domain::Int { min: 0, max: 2 }
    );
    assert!(new.option("sat.smt").is_some() && old.option("sat.smt").is_none());
    for profile in [&new, &old] {
        for harmful in [
            "*threads*",
            "*file*",
            "*dump*",
            "*timeout*",
            "*hi_div0",
            "*hi_fp_unspecified",
            "*.log",
        ] {
            assert!(
                profile
                    .options
                    .iter()
                    .all(|option| !fits(harmful, &option.name)),
                "{harmful}"
            );
        }
    }
    let listed = ["regular", "experimental"]
        .into_iter()
        .flat_map(|tier| entries(super::options::TIERS, tier));
    let unknown: Vec<_> = listed
        .filter(|(name, _)| new.option(name).or(old.option(name)).is_none())
        .collect();
    assert_eq!(unknown, []);
}

/// Builds the C reproducer of a run, and gives its text and whether it shows the failure.
pub fn reproduced(solvers: &Solvers<Smt>, program: &Program, failure: &Failure) -> (String, bool) {
    let reproducer = reproducer(solvers, program, failure, "repro.c");
    let shows = !build_and_run(&reproducer).status.success();
    (reproducer.text, shows)
}

#[test]
fn a_reproducer_shows_a_real_failure_and_no_other() {
    let solvers = old_z3();
    let program = parse::<Smt>(include_str!("../../tests/data/string-between.smt2"));
    let failure = run(&solvers, &program).verdict.failure.unwrap();
    assert_eq!(failure.kind, Kind::WrongUnsat);
    assert!(reproduced(&solvers, &program, &failure).1);
    assert!(
        !reproduced(
            &solvers,
            &program,
            &Failure::new(Kind::Crash, Evidence::Observed, "")
        )
        .1
    );
}

#[test]
fn hostile_names_and_strings_stay_text() {
    let hostile = r#"|"); abort(); /* ??/ %s) (exit|"#;
    let text = format!(
        r#"(declare-const {hostile} String) (assert (= {hostile} """); abort(); //\u{{a}}")) (check-sat)"#
    );
    for start in ["", "; squall through-text\n"] {
        let solvers = old_z3();
        let program = program(&format!("{start}{text}"));
        assert_eq!(replies(&solvers, &program), "Sat Model");
        let (source, shows) = reproduced(
            &solvers,
            &program,
            &Failure::new(Kind::Crash, Evidence::Observed, ""),
        );
        assert!(!shows && source.contains(r#"\"); abort(); //"#), "{source}");
    }
}

#[test]
fn a_library_that_is_not_z3_is_refused() {
    assert_eq!(
        super::Z3::load("libm.so.6").err().unwrap(),
        "libm.so.6 is not a Z3 library"
    );
}

#[test]
fn an_option_holds_in_its_own_test_and_in_no_later_one() {
    let quantified =
        "(declare-fun f (Int) Int) (assert (forall ((x Int)) (> (f x) 0))) (check-sat)";
    let without =
        format!("(set-option :smt.mbqi false) (set-option :smt.auto_config false) {quantified}");
    for solvers in [z3(), old_z3()] {
        let mut trial = Trial::new(solvers, LIMITS, Mode::InProcess);
        for (text, expected) in
            [(&without[..], Answer::Unknown), (quantified, Answer::Sat)].repeat(3)
        {
            let program = program(&format!("; squall engine simple\n{text}"));
            assert_eq!(
                trial.run(&program).unwrap().verdict.checks[0].answer,
                expected
            );
        }
    }
}

#[test]
fn a_tactic_is_not_run_outside_its_fragment() {
    let program =
        parse::<Smt>("(assert (= #b00 (bvor #b00 #b00)))(check-sat-using (then bv1-blast smt))");
    let verdict = run(&z3(), &program).verdict;
    assert_eq!((verdict.checks.len(), verdict.failure), (1, None));
    assert!(
        !z3()
            .target
            .profile
            .tactics
            .simplifiers
            .contains("bv1-blast")
    );
}
