//! Tests whole searches on a Z3 that is made slow. Both solvers are one build, so work is counted
//! and no clock matters.

use super::*;
use crate::base::{Answer, Kind};
use crate::smt::{Feature, Op, Reply};
use crate::testing::{LIMITS, faulty, old_z3, parse, z3};
use crate::triage;
use std::path::Path;
use std::sync::Arc;

/// Each use of `op` costs it two units of work, if `when` holds of the program.
fn slow_on(op: Op, when: fn(&Program) -> bool) -> Solvers<Smt> {
    let solvers = Solvers {
        against: vec![z3().target],
        reference: None,
        ..z3()
    };
    faulty(
        solvers,
        |_| {},
        move |program, event| {
            if let (Reply::Work(work), true) = (&mut event.reply, when(program)) {
                *work += 2.0
                    * program
                        .terms
                        .iter()
                        .filter(|term| term.op() == Some(op))
                        .count() as f64;
            }
        },
    )
}

fn plan(out: &Path, seed: u64, runs: u64, gap: f64) -> Plan {
    let logic = "QF_LRA".into();
    let operators = Vec::new();
    let weights = Default::default();
    let shape = Shape {
        logic,
        variables: 5,
        assertions: 2,
        depth: 2,
        bits: 32,
        operators,
        weights,
    };
    let limits = Limits {
        work: Some(40),
        ..LIMITS
    };
    Plan {
        out: out.into(),
        time: None,
        runs: Some(runs),
        jobs: Some(1),
        seed,
        strategy: Strategy::Bandit,
        shape,
        gap,
        limits,
    }
}

fn search(plan: Plan, solvers: Solvers<Smt>) -> Record {
    PerfCampaign::prepare(plan, solvers)
        .unwrap()
        .run(|_| {})
        .unwrap()
}

#[test]
fn the_slow_operator_ranks_first_in_nine_of_ten_runs() {
    let solvers = slow_on(Op::Abs, |_| true);
    let first = |seed| {
        let out = tempfile::tempdir().unwrap();
        search(plan(out.path(), seed, 60, f64::INFINITY), solvers.clone())
            .ranking
            .remove(0)
            .construct
    };
    let firsts = Vec::from_iter((1..=10).map(first));
    assert!(
        firsts.iter().filter(|name| *name == "abs").count() >= 9,
        "{firsts:?}"
    );
}

#[test]
fn a_slow_input_is_reduced_and_filed_and_the_search_resumes() {
    let out = tempfile::tempdir().unwrap();
    let solvers = slow_on(Op::Abs, |_| true);
    let first = search(plan(out.path(), 1, 50, 4.0), solvers.clone());
    let finding = &triage::list(out.path()).unwrap()[0];
    assert_eq!(
        finding.key.to_string(),
        "slow: far slower than the references {abs}"
    );
    assert!(
        finding.reduced && !finding.unfinished() && finding.repro.bytes < finding.original.bytes
    );
    let repro = parse::<Smt>(&triage::repro(out.path(), finding).unwrap());
    assert!(
        check(&solvers, &repro, 4.0, finding.limits)
            .unwrap()
            .1
            .is_some()
    );

    let second = search(plan(out.path(), 1, 5, 4.0), solvers.clone());
    assert!(second.tests == 55 && second.margin >= first.margin && first.margin > 0.0);
    assert!(
        second
            .inputs
            .iter()
            .all(|input| out.path().join("corpus").join(&input.file).exists())
    );
    let other = Plan {
        strategy: Strategy::Random,
        ..plan(out.path(), 1, 5, 4.0)
    };
    assert!(
        PerfCampaign::prepare(other, solvers)
            .err()
            .unwrap()
            .to_string()
            .contains("other solvers or settings")
    );
}

#[test]
fn every_baseline_finds_a_margin_and_a_sound_solver_has_none() {
    for (strategy, slow) in [
        (Strategy::Random, true),
        (Strategy::Mutation, true),
        (Strategy::Genetic, true),
        (Strategy::Bandit, false),
    ] {
        let out = tempfile::tempdir().unwrap();
        let solvers = slow_on(if slow { Op::Abs } else { Op::BvAdd }, |_| true);
        let record = search(
            Plan {
                strategy,
                ..plan(out.path(), 2, 40, if slow { f64::INFINITY } else { 2.0 })
            },
            solvers,
        );
        assert_eq!(
            (record.margin > 0.0, triage::list(out.path()).unwrap().len()),
            (slow, 0),
            "{strategy:?}"
        );
    }
}

#[test]
fn a_float_format_that_a_reference_lacks_is_named() {
    let out = tempfile::tempdir().unwrap();
    let mut solvers = slow_on(Op::Abs, |_| false);
    Arc::make_mut(&mut solvers.against[0].profile)
        .forbid([Feature::AnyFloatFormat, Feature::Float16And128]);
    let refusal = |bits| {
        let mut plan = plan(out.path(), 1, 1, 4.0);
        plan.shape.logic = "QF_FP".into();
        plan.shape.bits = bits;
        PerfCampaign::prepare(plan, solvers.clone())
            .err()
            .map(|error| error.to_string())
    };
    let said = refusal(16).unwrap();
    assert!(
        said.contains("--bits 16") && said.contains("float"),
        "{said}"
    );
    assert_eq!(refusal(32), None);
}

#[test]
fn a_slowdown_with_one_solver_seed_alone_does_not_count() {
    let program = parse::<Smt>("(declare-const x Real)(assert (> (abs x) 1.0))(check-sat)");
    let slow = |when| {
        check(
            &slow_on(Op::Abs, when),
            &program,
            4.0,
            Limits {
                work: Some(40),
                ..LIMITS
            },
        )
        .unwrap()
        .1
        .is_some()
    };
    assert!(slow(|_| true) && !slow(|program| program.setup.options.is_empty()));
}

#[test]
fn a_wrong_answer_on_the_way_is_a_finding() {
    let lying = faulty(
        slow_on(Op::Abs, |_| true),
        |_| {},
        |program, event| {
            if let (Reply::Answer(answer @ Answer::Sat, _), 1) =
                (&mut event.reply, program.terms.len() % 2)
            {
                *answer = Answer::Unsat;
            }
        },
    );
    let out = tempfile::tempdir().unwrap();
    search(plan(out.path(), 1, 20, f64::INFINITY), lying);
    assert!(
        triage::list(out.path())
            .unwrap()
            .iter()
            .any(|finding| finding.kind == Kind::WrongUnsat)
    );
}

#[test]
fn only_a_mix_of_checked_and_release_builds_is_unfair_and_goes_by_the_clock() {
    let versus = |target: Solvers<Smt>, other: Solvers<Smt>| Solvers {
        against: vec![other.target],
        ..target
    };
    let mixed = versus(z3(), old_z3());
    assert!(
        unfairness(&mixed)
            .unwrap()
            .contains("slow down z3, but not z3:")
    );
    assert_eq!(
        (
            unfairness(&versus(z3(), z3())),
            unfairness(&versus(old_z3(), old_z3()))
        ),
        (None, None)
    );
    assert_eq!(
        [&mixed, &versus(z3(), z3())].map(|solvers| Scale::new(solvers, LIMITS).unit),
        [Unit::Seconds, Unit::Work]
    );
}

#[test]
fn neither_a_lying_reference_nor_an_early_limit_makes_the_target_slow() {
    let program = parse::<Smt>("(declare-const x Real)(assert (> (abs x) 1.0))(check-sat)");
    let saying = |answer| {
        faulty(
            z3(),
            |_| {},
            move |_, event| {
                if let Reply::Answer(own, _) = &mut event.reply {
                    *own = answer;
                }
            },
        )
    };
    let misled = Solvers {
        against: vec![saying(Answer::Unsat).target],
        ..slow_on(Op::Abs, |_| true)
    };
    for solvers in [
        misled,
        Solvers {
            against: vec![z3().target],
            ..saying(Answer::Limit)
        },
    ] {
        let (_, failure) = check(
            &solvers,
            &program,
            4.0,
            Limits {
                work: Some(40),
                ..LIMITS
            },
        )
        .unwrap();
        assert_ne!(failure.map(|failure| failure.kind), Some(Kind::Slow));
    }
}
