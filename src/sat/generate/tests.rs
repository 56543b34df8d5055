//! Tests the SAT generators and mutators against CaDiCaL's profile, and on CaDiCaL itself.

use crate::base::{Answer, Context, Entropy, Evidence, Family, Limits, Profile, Tier};
use crate::runner::{Mode, Symbols};
use crate::sat::{Program, Sat, Verb, logic, read};
use crate::testing::{LIMITS, cadical};
use crate::trial::Trial;
use std::collections::BTreeSet;

/// Programs from every generator, and a chain of mutants of each, with the name of their source.
fn programs(
    profile: &Profile,
    tier: Tier,
    rounds: usize,
    seed: u64,
) -> Vec<(&'static str, Program)> {
    let context = Context::new(profile, Some(logic::SAT), tier);
    let mut entropy = Entropy::new(seed);
    let mut all = Vec::new();
    let quick = Sat::GENERATORS
        .iter()
        .filter(|generator| generator.name != super::HARD);
    for generator in Vec::from_iter(quick).repeat(rounds) {
        let Some(donor) = entropy.draw(|choices| (generator.run)(choices, &context)) else {
            continue;
        };
        all.push((generator.name, donor.clone()));
        for _ in 0..4 {
            let mutator = entropy.draw(|choices| choices.pick(Sat::MUTATORS)).unwrap();
            let mutant = entropy
                .draw(|choices| (mutator.run)(&all.last().unwrap().1, &donor, choices, &context));
            all.extend(mutant.map(|mutant| (mutator.name, mutant)));
        }
    }
    for (source, program) in &all {
        assert_eq!(Sat::validate(program, profile), Ok(()), "{source}");
    }
    all
}

fn verbs(programs: &[(&str, Program)]) -> BTreeSet<&'static str> {
    programs
        .iter()
        .flat_map(|(_, program)| &program.calls)
        .map(|call| call.verb.name())
        .collect()
}

#[test]
fn every_call_and_option_of_cadical_is_used_and_survives_printing() {
    let profile = cadical().target.profile;
    let all = [1, 2, 3, 4]
        .map(|seed| programs(&profile, Tier::Regular, 12, seed))
        .concat();
    let supported = Verb::ALL.iter().filter(|&&verb| profile.supports(verb));
    assert_eq!(verbs(&all), supported.map(|verb| verb.name()).collect());
    let set = BTreeSet::from_iter(
        all.iter()
            .flat_map(|(_, program)| &program.options)
            .map(|(name, _)| name),
    );
    assert_eq!(
        set,
        profile.options.iter().map(|option| &option.name).collect()
    );
    for (source, program) in all.iter().step_by(5) {
        assert!(read(&program.to_string()) == *program, "{source}");
    }
    assert!(
        programs(&profile, Tier::None, 3, 1)
            .iter()
            .all(|(_, program)| program.options.is_empty())
    );
}

#[test]
fn a_plain_incremental_solver_gets_only_its_own_calls() {
    let mut profile = Profile::default();
    profile.add_logics([logic::SAT]);
    profile.allow([Verb::Add, Verb::Assume, Verb::Solve]);
    assert_eq!(
        verbs(&programs(&profile, Tier::Regular, 10, 1)),
        BTreeSet::from(["add", "assume", "solve"])
    );
}

/// CaDiCaL 3.0.1 has bugs in these calls that a few hundred tests reach.
const FAULTY: [Verb; 6] = [
    Verb::Cubes,
    Verb::Copy,
    Verb::Flip,
    Verb::Flippable,
    Verb::Phase,
    Verb::ResetConstraint,
];

fn sound_part_of(profile: &Profile) -> Profile {
    let mut sound = profile.clone();
    sound.forbid(FAULTY);
    sound
}

#[test]
fn the_real_solver_raises_no_alarm_and_both_answers_are_common() {
    let mut trial = Trial::new(cadical(), LIMITS, Mode::InProcess);
    let mut checks = Vec::new();
    let profile = sound_part_of(&cadical().target.profile);
    for (source, program) in [1, 2, 3]
        .into_iter()
        .flat_map(|seed| programs(&profile, Tier::Regular, 2, seed))
    {
        let verdict = trial.run(&program).unwrap().verdict;
        assert_eq!(verdict.failure, None, "{source}\n{program}");
        checks.extend(verdict.checks);
    }
    for answer in [Answer::Sat, Answer::Unsat] {
        let proved = checks
            .iter()
            .filter(|check| (check.answer, check.evidence) == (answer, Some(Evidence::Proved)));
        assert!(4 * proved.count() > checks.len(), "{answer:?}");
    }
}

#[test]
fn scrambling_and_deriving_keep_every_answer() {
    let profile = sound_part_of(&cadical().target.profile);
    let context = Context::new(&profile, None, Tier::None);
    let mut trial = Trial::new(cadical(), Limits::PATIENT, Mode::InProcess);
    let mut entropy = Entropy::new(2);
    let mut checks = |program: &Program| trial.run(&program.portable()).unwrap().verdict.checks;
    for name in ["scramble", "derive-clauses"].repeat(15) {
        let mutator = Sat::MUTATORS
            .iter()
            .find(|mutator| mutator.name == name)
            .unwrap();
        let parent =
            entropy.draw(|choices| super::script::script(choices, &context, super::any_piece));
        if let Some(mutant) =
            entropy.draw(|choices| (mutator.run)(&parent, &parent, choices, &context))
        {
            assert_eq!(checks(&mutant), checks(&parent), "{name}");
        }
    }
}

#[test]
fn hard_formulas_reach_inprocessing_under_default_options() {
    let solvers = cadical();
    let profile = sound_part_of(&solvers.target.profile);
    let context = Context::new(&profile, None, Tier::None);
    let symbols = Symbols::new(solvers.target.counters());
    let limits = Limits {
        work: Some(10),
        ..LIMITS
    };
    let mut trial = Trial::new(solvers, limits, Mode::InProcess);
    let mut entropy = Entropy::new(1);
    let mut missing = BTreeSet::from(["elim", "inprobe", "rephase", "recompute_tier"]);
    let entries = BTreeSet::from_iter(symbols.functions().map(|(_, edges)| edges.start));
    for _ in 0..8 {
        let program = entropy.draw(|choices| super::hard::hard_formula(choices, &context));
        assert_eq!(Sat::validate(&program, &profile), Ok(()));
        // No call may ask for preprocessing, which would run these without any conflict.
        let outcome = trial.run(&program.portable()).unwrap();
        assert_eq!(outcome.verdict.failure, None, "{program}");
        let edges = outcome.edges.iter().map(|hit| hit.edge());
        let entered = edges.filter(|edge| entries.contains(edge));
        for frame in entered.flat_map(|edge| symbols.edge(edge)) {
            missing.remove(frame.function.trim_start_matches("CaDiCaL::Internal::"));
        }
        if missing.is_empty() {
            return;
        }
    }
    panic!("never run: {missing:?}");
}
