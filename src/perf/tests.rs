//! Tests whole searches on a Z3 that is made slow. Its work is counted, and where the clock counts it never answers, so
//! no result depends on the machine's speed.

use super::*;
use crate::base::{Answer, Kind};
use crate::smt::{Feature, Op, Program, Reply};
use crate::testing::{LIMITS, faulty, old_z3, parse, z3};
use crate::triage;
use std::path::Path;
use std::sync::Arc;

fn uses(program: &Program, op: Op) -> usize {
    program
        .terms
        .iter()
        .filter(|term| term.op() == Some(op))
        .count()
}

/// Each use of `op` adds two units to its count of work, if `when` holds of the program. It takes no longer for that.
fn counts_more_on(op: Op, when: fn(&Program) -> bool) -> Solvers<Smt> {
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
                *work += 2.0 * uses(program, op) as f64;
            }
        },
    )
}

/// The same solvers, but when it is timed, the target never answers an input with `op`.
fn stalls_on(op: Op, solvers: Solvers<Smt>) -> Solvers<Smt> {
    let stall = move |program: &mut Program| {
        if !program.setup.reports_work && uses(program, op) > 0 {
            std::thread::sleep(Duration::MAX);
        }
    };
    faulty(solvers, stall, |_, _| {})
}

pub fn shape(logic: &str) -> Shape {
    Shape {
        logic: logic.into(),
        variables: 5,
        assertions: 2,
        depth: 2,
        bits: 32,
        operators: Vec::new(),
        weights: Default::default(),
    }
}

fn plan(out: &Path, seed: u64, runs: u64, gap: f64) -> Plan {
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
        shape: shape("QF_LRA"),
        seeds: Vec::new(),
        unit: None,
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
    let solvers = counts_more_on(Op::Abs, |_| true);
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
    let solvers = stalls_on(Op::Abs, counts_more_on(Op::Abs, |_| true));
    let first = search(plan(out.path(), 1, 30, 2.0), solvers.clone());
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
        check(&solvers, &repro, 2.0, finding.limits)
            .unwrap()
            .1
            .is_some()
    );

    let second = search(plan(out.path(), 1, 5, f64::INFINITY), solvers.clone());
    assert!(second.tests == 35 && second.margin >= first.margin && first.margin > 0.0);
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
fn a_gap_in_counted_work_alone_is_no_finding() {
    let out = tempfile::tempdir().unwrap();
    let solvers = counts_more_on(Op::Abs, |_| true);
    let solvers = faulty(
        solvers,
        |_| {},
        |program, event| {
            if let (Reply::Work(work), 1..) = (&mut event.reply, uses(program, Op::Abs)) {
                *work += 100.0;
            }
        },
    );
    // By the clock, this gap would take two seconds or more.
    let record = search(plan(out.path(), 1, 20, 100.0), solvers);
    assert!(record.over_limit > 0 && record.unconfirmed.is_empty());
    assert!(triage::list(out.path()).unwrap().is_empty());
}

#[test]
fn a_seed_is_timed_as_it_is_and_mutated_into_a_slow_input() {
    let seeds = tempfile::tempdir().unwrap();
    let seed = "(declare-fun f (Int) Int)(declare-const x Int)(assert (> (f (+ (* 2 x) (mod x 3))) (- x 1)))(check-sat)";
    std::fs::write(seeds.path().join("seed.smt2"), seed).unwrap();
    let from_seeds = |out: &Path, runs, gap| Plan {
        shape: shape("ALL"),
        seeds: vec![seeds.path().into()],
        ..plan(out, 1, runs, gap)
    };
    let out = tempfile::tempdir().unwrap();
    let uncounted = stalls_on(Op::Mod, counts_more_on(Op::Mod, |_| false));
    search(from_seeds(out.path(), 1, 2.0), uncounted);
    let findings = triage::list(out.path()).unwrap();
    assert_eq!(
        findings[0].key.to_string(),
        "slow: far slower than the references {mod}"
    );

    let out = tempfile::tempdir().unwrap();
    let solvers = counts_more_on(Op::Abs, |_| true);
    let record = search(from_seeds(out.path(), 60, f64::INFINITY), solvers);
    assert_eq!(record.ranking[0].construct, "abs");
}

#[test]
fn all_seeds_are_timed_and_those_with_one_cause_share_a_finding() {
    let seeds = tempfile::tempdir().unwrap();
    for divisor in [3, 5] {
        let seed = format!("(declare-const x Int)(assert (> (mod x {divisor}) 1))(check-sat)");
        std::fs::write(seeds.path().join(format!("{divisor}.smt2")), seed).unwrap();
    }
    let out = tempfile::tempdir().unwrap();
    let plan = Plan {
        shape: shape("ALL"),
        seeds: vec![seeds.path().into()],
        ..plan(out.path(), 1, 2, 2.0)
    };
    search(plan, stalls_on(Op::Mod, counts_more_on(Op::Mod, |_| false)));
    let findings = triage::list(out.path()).unwrap();
    assert_eq!(Vec::from_iter(findings.iter().map(|own| own.count)), [2]);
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
        let solvers = counts_more_on(if slow { Op::Abs } else { Op::BvAdd }, |_| true);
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
    let mut solvers = counts_more_on(Op::Abs, |_| false);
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
            &counts_more_on(Op::Abs, when),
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
        counts_more_on(Op::Abs, |_| true),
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
fn only_a_mix_of_checked_and_release_builds_is_unfair_and_its_verdict_goes_by_the_clock() {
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
        [&mixed, &versus(z3(), z3())].map(|solvers| Scale::for_verdict(solvers, LIMITS).unit),
        [Unit::Seconds, Unit::Work]
    );
    assert_eq!(
        Scale::for_search(&mixed, None, LIMITS).unwrap().unit,
        Unit::Work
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
        ..counts_more_on(Op::Abs, |_| true)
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
