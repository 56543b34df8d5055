use crate::base::{Context, Entropy, Family, Profile, Tier};
use crate::sat::{Program, Sat, Verb, group, read};
use crate::testing::cadical;
use std::collections::BTreeSet;

/// Programs from every generator, and a chain of mutants of each, with the name of their source.
fn programs(profile: &Profile, tier: Tier, rounds: usize) -> Vec<(&'static str, Program)> {
    let context = Context { profile, logic: Some(group::SAT), tier };
    let (mut entropy, mut all) = (Entropy::new(1), Vec::new());
    for generator in Sat::GENERATORS.iter().cycle().take(rounds * Sat::GENERATORS.len()) {
        let Some(donor) = entropy.draw(|choices| (generator.run)(choices, &context)) else { continue };
        all.push((generator.name, donor.clone()));
        for _ in 0..4 {
            let mutator = entropy.draw(|choices| choices.pick(Sat::MUTATORS)).unwrap();
            let mutant = entropy.draw(|choices| (mutator.run)(&all.last().unwrap().1, &donor, choices, &context));
            all.extend(mutant.map(|mutant| (mutator.name, mutant)));
        }
    }
    for (source, program) in &all {
        assert_eq!(Sat::validate(program, profile), Ok(()), "{source}");
    }
    all
}

fn verbs(programs: &[(&str, Program)]) -> BTreeSet<&'static str> {
    programs.iter().flat_map(|(_, program)| &program.calls).map(|call| call.verb.name()).collect()
}

#[test]
fn every_call_and_option_of_cadical_is_used_and_survives_printing() {
    let profile = cadical().target.profile;
    let all = programs(&profile, Tier::Regular, 40);
    assert_eq!(verbs(&all), profile.list(group::CALL).collect());
    let set = BTreeSet::from_iter(all.iter().flat_map(|(_, program)| &program.options).map(|(name, _)| name));
    assert_eq!(set, profile.options.iter().map(|option| &option.name).collect());
    for (source, program) in all.iter().step_by(5) {
        assert!(read(&program.to_string()) == *program, "{source}");
    }
    assert!(programs(&profile, Tier::None, 3).iter().all(|(_, program)| program.options.is_empty()));
}

#[test]
fn a_plain_incremental_solver_gets_only_its_own_calls() {
    let mut profile = Profile::default();
    profile.add(group::LOGIC, [group::SAT]);
    profile.add(group::CALL, [Verb::Add, Verb::Assume, Verb::Solve].map(Verb::name));
    assert_eq!(verbs(&programs(&profile, Tier::Regular, 10)), BTreeSet::from(["add", "assume", "solve"]));
}
