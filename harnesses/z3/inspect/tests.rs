//! Runs the inspections on real libraries of Z3.

use super::{STANDALONE, alone};
use crate::base::{Entropy, Evidence, Failure, Kind, Limits, Profile};
use crate::harnesses::ffi::Session;
use crate::harnesses::z3::Z3;
use crate::harnesses::z3::run::reset;
use crate::harnesses::z3::tests::reproduced;
use crate::harnesses::{Harness, Log, ProcessTraits};
use crate::runner::{End, Mode, Runner};
use crate::smt::{Call, Event, Program, Reply, Smt};
use crate::testing::{LIMITS, old_z3, parse, run, z3};
use std::sync::Arc;

fn standalone(profile: &Profile) -> impl Iterator<Item = &str> {
    let names = profile.inspections.keys().map(String::as_str);
    names.filter(|name| profile.is_standalone(name))
}

fn inspection(name: &str, seed: u8) -> Call {
    let choices = Entropy::new(seed.into())
        .draw(|choices| (0..768).map(|_| choices.below(256) as u8).collect());
    Call::Inspect {
        name: name.into(),
        choices: if seed == 0 { Vec::new() } else { choices },
        terms: Vec::new(),
    }
}

/// A harness that reports the error of a standalone inspection, which the real harness drops.
struct ReportsErrors;

impl Harness<Smt> for ReportsErrors {
    fn probe(&self) -> Result<Profile, String> {
        Ok(Profile::default())
    }

    fn run(&self, program: &Program, _: &Profile, _: &Limits, log: &mut dyn Log<Event>) {
        let Call::Inspect { name, choices, .. } = &program.calls[0] else {
            return;
        };
        let z3 = Z3::linked();
        let session = Session::without_log(&z3.functions);
        let api = z3.api(&session);
        if let Err(error) = reset(&api, None).and_then(|()| alone(&api, name, choices)) {
            log.event(&Event {
                call: 0,
                reply: Reply::Error(error.to_string()),
            });
        }
    }

    fn process_traits(&self) -> ProcessTraits {
        ProcessTraits::usual(None)
    }
}

#[test]
fn standalone_inspections_are_well_formed_and_run_to_their_end() {
    let mut solver = z3().target;
    let profile = solver.profile.clone();
    solver.harness = Arc::new(ReportsErrors);
    let mut runner = Runner::new(solver, Mode::InProcess);
    let listed = ["none", "regular", "experimental"]
        .map(|tier| super::entries(super::SCRIPTS, tier).count());
    assert_eq!(
        standalone(&profile).count(),
        STANDALONE.len() + listed.iter().sum::<usize>()
    );
    let mut faults = Vec::new();
    let malformed = [
        "unknown module",
        "unknown constant",
        "unknown sort",
        "unknown parameter",
        "expected",
        "mismatch",
        "unsupported",
    ];
    for name in standalone(&profile) {
        let mut clean = 0;
        for seed in 0..4 {
            let run = runner
                .run(
                    &Program {
                        calls: vec![inspection(name, seed)],
                        ..Program::default()
                    },
                    &LIMITS,
                )
                .unwrap();
            let said = format!("{:?}", run.events);
            let no_model = said.contains("model is not available");
            clean += usize::from(run.end == End::Finished && (run.events.is_empty() || no_model));
            faults.extend(
                malformed
                    .iter()
                    .any(|phrase| said.contains(phrase))
                    .then(|| format!("{name}: {said:.300}")),
            );
        }
        faults.extend((clean == 0).then(|| format!("{name} never runs without an error")));
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn inspections_reach_new_code_and_change_no_reply() {
    let text = "(declare-const x Int) (assert (> (* 2 x) 7)) (check-sat) (get-value (x)) (assert (< x 6)) (check-sat)";
    for solvers in [z3(), old_z3()] {
        let plain = parse::<Smt>(text);
        let profile = &solvers.target.profile;
        let before = run(&solvers, &plain);
        let replies =
            |events: &[Event]| Vec::from_iter(events.iter().map(|event| event.reply.clone()));
        let on_program = profile
            .inspections
            .keys()
            .map(String::as_str)
            .filter(|name| !profile.is_standalone(name));
        // The last one sets global parameters of its own.
        for name in on_program.chain(["simplex"]) {
            let mut program = plain.clone();
            let mut call = inspection(name, 1);
            if let Call::Inspect { terms, .. } = &mut call
                && !profile.is_standalone(name)
            {
                *terms = plain.calls[0].terms();
            }
            program.calls.insert(2, call);
            let after = run(&solvers, &program);
            assert_eq!(
                (after.end, replies(&after.events)),
                (End::Finished, replies(&before.events)),
                "{name}"
            );
            assert!(
                before.edges.is_empty() || after.edges.len() > before.edges.len() + 20,
                "{name}"
            );
        }
    }
}

#[test]
fn a_reproducer_makes_the_calls_of_inspections_too() {
    let calls = STANDALONE
        .iter()
        .map(|function| function.name)
        .chain(["spacer"])
        .map(|name| inspection(name, 1))
        .collect();
    let failure = Failure::new(Kind::Crash, Evidence::Observed, "");
    let (source, shows) = reproduced(
        &z3(),
        &Program {
            calls,
            ..Program::default()
        },
        &failure,
    );
    assert!(
        !shows
            && ["squall_propagate(v", "Z3_rcf_del(", "(declare-rel"]
                .iter()
                .all(|call| source.contains(call))
    );
}

#[test]
fn the_engine_for_horn_clauses_is_given_the_clauses() {
    let program = parse::<Smt>(
        "; squall version 1\n(declare-fun p (Int) Bool)\n; squall inspect horn-clauses (p 4242) (not (p 7))\n",
    );
    let (source, _) = reproduced(
        &z3(),
        &program,
        &Failure::new(Kind::Crash, Evidence::Observed, ""),
    );
    let script = source.split_once("(set-logic HORN)").unwrap().1;
    assert!(
        script.contains("(assert (") && script.contains("4242"),
        "{script}"
    );
}
