//! Checks the tiers of the inspections against the options and tactics of a released Z3.

use super::{GRAMMAR, SCRIPTS, SECTIONS, entries};
use crate::base::{Context, Entropy, Family, Profile, Tier};
use crate::smt::inspection::{Quotes, Requirements, script};
use crate::smt::{Call, Smt};
use crate::testing::open;
use std::collections::BTreeSet;
use std::sync::Arc;

fn profile() -> Arc<Profile> {
    let target = concat!(
        "z3:",
        env!("SQUALL_CACHE_DIR"),
        "/tools/z3-4.16.0/z3/lib/libz3.so"
    );
    open::<Smt>(target).target.profile
}

fn random_bytes(entropy: &mut Entropy) -> Vec<u8> {
    entropy.draw(|choices| (0..96).flat_map(|_| choices.word().to_le_bytes()).collect())
}

fn text(rule: &str, choices: &[u8]) -> String {
    let quotes = Quotes {
        problem: &String::new,
        term: &|_| String::new(),
    };
    script(&GRAMMAR, rule, choices, &[], &quotes)
}

#[test]
fn the_grammar_has_every_rule_that_it_uses_and_closes_its_parentheses() {
    let mut entropy = Entropy::new(1);
    for (name, _) in SECTIONS
        .iter()
        .flat_map(|(section, ..)| entries(SCRIPTS, section))
    {
        for _ in 0..100 {
            let script = text(name, &random_bytes(&mut entropy));
            assert_eq!(
                script.matches('(').count(),
                script.matches(')').count(),
                "{script}"
            );
        }
    }
}

#[test]
fn every_inspection_has_scripts_in_the_tier_that_it_declares() {
    let profile = profile();
    let mut entropy = Entropy::new(2);
    let mut misplaced = Vec::new();
    for (name, inspection) in &profile.inspections {
        let mut calls = (0..400).map(|_| Call::Inspect {
            name: name.clone(),
            choices: random_bytes(&mut entropy),
            terms: Vec::new(),
        });
        if !calls.any(|call| {
            Requirements::of(&call, &profile)
                .unwrap()
                .are_met_in(inspection.tier)
        }) {
            misplaced.push(name);
        }
    }
    // All its scripts are unsupported.
    assert_eq!(misplaced, ["intervals"]);
}

#[test]
fn a_campaign_draws_only_what_its_tier_allows_and_nothing_unsupported() {
    let profile = profile();
    let generator = Smt::GENERATORS
        .iter()
        .find(|own| own.name == "inspection")
        .unwrap();
    let marks = [
        "check-sat-using",
        "fp.engine spacer",
        "sat.smt true",
        "sls-smt",
        "subpaving",
        "override_incremental",
    ];
    for (tier, expected) in [(Tier::None, 0), (Tier::Regular, 2), (Tier::Experimental, 4)] {
        let context = Context::new(&profile, None, tier);
        for seed in 1..=3 {
            let mut entropy = Entropy::new(seed);
            let mut seen = BTreeSet::<&str>::new();
            let mut highest = Tier::None;
            for program in (0..300).filter_map(|_| entropy.draw(|c| (generator.run)(c, &context))) {
                let Call::Inspect { name, choices, .. } = &program.calls[0] else {
                    panic!("{program:?}");
                };
                let rule = profile.inspections[name].script.as_ref();
                let script = rule.map_or(String::new(), |rule| text(rule, choices));
                seen.extend(marks.iter().filter(|mark| script.contains(*mark)));
                highest = highest.max(Smt::features(&program, &profile).tier);
            }
            assert_eq!(seen, BTreeSet::from_iter(marks.into_iter().take(expected)));
            assert_eq!(highest, tier);
        }
    }
}
