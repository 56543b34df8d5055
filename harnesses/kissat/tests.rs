//! On the built-in Kissat. Its proofs also serve to compare Squall's DRAT checker with drat-trim.

use crate::base::Answer::{Limit, Sat as Yes, Unsat as No};
use crate::base::{Choices, Entropy, Evidence, Failure, Family, Kind, NoReference, Profile};
use crate::harnesses::testing::{answers, pigeons, proved_answers, reproduces};
use crate::sat::{Event, Lit, Program, Reply, Sat, read};
use crate::testing::{faulty, open, run};
use crate::trial::Solvers;
use std::process::Command;

const DRAT_TRIM: &str = concat!(env!("SQUALL_CACHE_DIR"), "/tools/drat-trim/drat-trim");

/// Kissat with no reference, as in a build that holds no other solver.
fn kissat() -> Solvers<Sat> {
    Solvers {
        reference: None,
        ..open("kissat")
    }
}

#[test]
fn assumptions_scopes_and_limits_last_for_one_check() {
    let calls = "assume -99\nlimit-conflicts 1\nsolve\nassume -99\nlimit-decisions 1\nsolve\nsolve\ninspect 0\n\
        push\nadd -99 0\nsolve\npop\nconfigure 1\nsolve";
    let text = pigeons(6) + calls;
    assert_eq!(answers(&kissat(), &text), [Limit, Limit, Yes, No, Yes]);
    assert_eq!(
        answers(&kissat(), "p trace\nsolve\nadd 0\nsolve"),
        [Yes, No]
    );
}

#[test]
fn both_answers_of_generated_programs_are_proved_without_a_reference() {
    let [sat, unsat] = proved_answers(&kissat(), "SAT", 30, &[]);
    assert!(sat > 30 && unsat > 30, "{sat} {unsat}");
}

#[test]
fn the_options_are_those_of_kissats_table() {
    let profile = kissat().target.profile;
    assert!(profile.options.len() > 150);
    assert_eq!(profile.option("probeinit").unwrap().default, "100");
    let text = pigeons(5) + "add -99 0\nsolve";
    let [usual, without_bumping] = ["", "set bump 0\n"].map(|option| {
        let text = text.replace("p trace\n", &format!("p trace\n{option}"));
        proof_of(&read(&text))
    });
    assert_ne!(usual, without_bumping);
}

fn proof_of(program: &Program) -> Vec<u8> {
    let outcome = run(&kissat(), program);
    assert_eq!(outcome.verdict.failure, None);
    match outcome
        .events
        .into_iter()
        .next_back()
        .map(|last| last.reply)
    {
        Some(Reply::Drat(proof)) => proof,
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_wrong_proof_is_a_failure_after_either_answer() {
    let altering = |alter: fn(&mut Vec<u8>)| {
        let after = move |_: &Program, event: &mut Event| {
            if let Reply::Drat(proof) = &mut event.reply {
                alter(proof);
            }
        };
        faulty(kissat(), |_| {}, after)
    };
    let empty_clause_first = altering(|proof| _ = proof.splice(..0, *b"a\0"));
    let silent = altering(Vec::clear);
    let site = |solvers, calls: &str| {
        let failure = run(solvers, &read(&(pigeons(4) + calls))).verdict.failure;
        failure.map(|failure| (failure.kind, failure.site.as_str().to_string()))
    };
    let invalid = |site: &str| Some((Kind::InvalidProof, site.to_string()));
    for calls in ["solve", "assume -99\nsolve"] {
        let expected = invalid("a lemma is neither RUP nor RAT");
        assert_eq!(site(&empty_clause_first, calls), expected);
    }
    assert_eq!(site(&silent, "solve"), None);
    assert_eq!(
        site(&silent, "assume -99\nsolve"),
        invalid("unsat, but the proof does not end in a refutation")
    );
}

#[test]
fn a_reproducer_makes_the_same_calls_and_gets_the_same_replies() {
    let program = read(&(pigeons(3) + "solve\nassume -99\nsolve"));
    let last = program.calls.len() - 1;
    for (kind, call) in [
        (Kind::InvalidModel, last - 2),
        (Kind::InvalidProof, last),
        (Kind::Crash, last),
    ] {
        let failure = Failure::new(kind, Evidence::Proved, "").at_call(call);
        let shows = reproduces(&kissat(), &program, &failure, None);
        assert_eq!(shows, kind != Kind::Crash, "{kind}");
    }
}

/// One line of a proof in text.
#[derive(Clone)]
struct Step {
    is_deletion: bool,
    lits: Vec<Lit>,
}

fn steps_of(proof: &[u8]) -> Vec<Step> {
    let step = |line: &str| {
        let numbers = line.split_whitespace().flat_map(str::parse::<Lit>);
        Step {
            is_deletion: line.starts_with('d'),
            lits: numbers.filter(|&lit| lit != 0).collect(),
        }
    };
    str::from_utf8(proof).unwrap().lines().map(step).collect()
}

fn text_of(steps: &[Step]) -> Vec<u8> {
    let line = |step: &Step| {
        let start = if step.is_deletion { "d " } else { "" };
        format!("{start}{}\n", crate::sat::Ended(&step.lits))
    };
    String::from_iter(steps.iter().map(line)).into()
}

fn damage(steps: &mut Vec<Step>, choices: &mut Choices) {
    let index = choices.below(steps.len());
    let step = &mut steps[index];
    let position = choices.below(step.lits.len());
    match choices.below(6) {
        0 if step.lits.len() > 1 => _ = step.lits.remove(position),
        1 if !step.lits.is_empty() => step.lits[position] *= -1,
        2 => step.is_deletion ^= !step.lits.is_empty(),
        3 => steps.truncate(index + 1),
        4 => steps.swap(index, index / 2),
        _ => _ = steps.remove(index),
    }
}

/// Whether Squall takes the proof as a refutation of the formula, and whether drat-trim does when it checks forwards.
fn verdicts(formula: &Program, proof: Vec<u8>) -> [bool; 2] {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("cnf"), formula.to_string()).unwrap();
    std::fs::write(folder.path().join("drat"), &proof).unwrap();
    let mut drat_trim = Command::new(DRAT_TRIM);
    drat_trim.args(["cnf", "drat", "-f"]).current_dir(&folder);
    let said = String::from_utf8(drat_trim.output().unwrap().stdout).unwrap();
    let call = formula.calls.len() - 1;
    let events = [Reply::Answer(No), Reply::Drat(proof)].map(|reply| Event { call, reply });
    let verdict = Sat::judge(formula, &events, &Profile::default(), &mut NoReference);
    let is_proved = verdict.failure.is_none() && verdict.checks[0].evidence.is_some();
    [is_proved, said.contains("s VERIFIED")]
}

#[test]
fn the_checker_agrees_with_drat_trim_on_good_and_on_damaged_proofs() {
    let mut entropy = Entropy::new(1);
    let mut rejected = 0;
    let mut accepted = 0;
    let mut has_rat = false;
    // The first options have Kissat add variables by RAT, and the second eliminate them.
    for options in ["factordelay 0", "eliminateinit 0", "simplify 0"] {
        let formula = read(&(pigeons(5) + "add -99 0\nsolve"));
        let with = |more: &str| Program {
            options: read(&format!("p trace\nset {options}\nset probeinit 0\n{more}")).options,
            ..formula.clone()
        };
        let binary = proof_of(&with(""));
        assert!(binary.contains(&0));
        assert_eq!(verdicts(&formula, binary), [true, true]);
        let steps = steps_of(&proof_of(&with("set binary 0")));
        has_rat |= steps.iter().any(|step| step.lits.contains(&100));
        assert_eq!(verdicts(&formula, text_of(&steps)), [true, true]);
        for _ in 0..25 {
            let mut damaged = steps.clone();
            entropy.draw(|choices| damage(&mut damaged, choices));
            let [ours, theirs] = verdicts(&formula, text_of(&damaged));
            assert_eq!(ours, theirs, "{}", text_of(&damaged).escape_ascii());
            accepted += usize::from(ours);
            rejected += usize::from(!ours);
        }
    }
    assert!(
        has_rat && accepted > 15 && rejected > 15,
        "{has_rat} {accepted} {rejected}"
    );
}
