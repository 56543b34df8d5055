//! Works out what a `Call::Inspect` will do, from the profile alone: which script it runs, and so which tier it has.
//! Generators keep inspections within `--options` by this, and findings report their tier by it.

use super::{Call, Program, TermId};
use crate::base::{ByteChoices, Domain, Grammar, Profile, Tier};

/// The rule that stands for the declarations and formulas that an inspection works on.
const OWN_PROBLEM: &str = "own-problem";
/// The rule that stands for one of an inspection's terms.
const OWN_TERM: &str = "own-term";

/// The commands that run a tactic or a simplifier.
const TACTIC_COMMANDS: [&str; 3] = ["check-sat-using", "apply", "set-simplifier"];

/// The parts of a program that a script may quote, as SMT-LIB text.
pub struct Quotes<'a> {
    pub problem: &'a dyn Fn() -> String,
    pub term: &'a dyn Fn(TermId) -> String,
}

/// The script that `rule` gives for an inspection with these choices and terms.
pub fn script(
    grammar: &Grammar,
    rule: &str,
    choices: &[u8],
    terms: &[TermId],
    quotes: &Quotes,
) -> String {
    let external = |name: &str, choices: &mut ByteChoices| match name {
        OWN_PROBLEM => (quotes.problem)(),
        OWN_TERM => choices.pick(terms).map_or("true".into(), quotes.term),
        _ => unreachable!("the grammar has no rule {name}"),
    };
    grammar.expand(rule, &mut ByteChoices(choices), &external)
}

/// What one call needs before a campaign may make it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Requirements {
    /// The highest tier of the options, tactics and engines that it uses.
    pub tier: Tier,
    /// Whether the solver's authors support all that it uses.
    pub supported: bool,
}

impl Requirements {
    /// `None` unless the call is one of the profile's inspections.
    pub fn of(call: &Call, profile: &Profile) -> Option<Requirements> {
        let Call::Inspect {
            name,
            choices,
            terms,
        } = call
        else {
            return None;
        };
        let inspection = profile.inspections.get(name)?;
        // A program's own terms set no option and run no tactic.
        let quotes = Quotes {
            problem: &String::new,
            term: &|_| String::new(),
        };
        let text = inspection.script.as_ref().map_or(String::new(), |rule| {
            script(&profile.scripts.grammar, rule, choices, terms, &quotes)
        });
        let words = Vec::from_iter(text.split([' ', '(', ')']).filter(|word| !word.is_empty()));
        let is_unsupported = |word: &&str| {
            let word = word.trim_start_matches(':');
            profile.scripts.unsupported.iter().any(|name| name == word)
        };
        Some(Requirements {
            tier: inspection.tier.max(tier_of_words(&words, profile)),
            supported: !words.iter().any(is_unsupported),
        })
    }

    pub fn are_met_in(self, tier: Tier) -> bool {
        self.supported && self.tier <= tier
    }
}

/// Whether a campaign in this tier may make the call. Any call that is no inspection passes.
pub fn is_allowed(call: &Call, profile: &Profile, tier: Tier) -> bool {
    Requirements::of(call, profile).is_none_or(|needs| needs.are_met_in(tier))
}

/// The highest tier among a program's inspections.
pub fn tier(program: &Program, profile: &Profile) -> Tier {
    let all = program
        .calls
        .iter()
        .filter_map(|call| Requirements::of(call, profile));
    all.map(|needs| needs.tier).max().unwrap_or(Tier::None)
}

/// The highest tier among the options, tactics and rewriter flags in the words of a script.
fn tier_of_words(words: &[&str], profile: &Profile) -> Tier {
    let tactics = &profile.tactics;
    let tier_at = |at: usize| match words[at..] {
        ["set-option", name, value, ..] => {
            option_tier(name.trim_start_matches(':'), value, profile)
        }
        [word, ..] if tactics.experimental.contains(word.trim_start_matches(':')) => {
            Tier::Experimental
        }
        [word, ..] if TACTIC_COMMANDS.contains(&word) => Tier::Regular,
        [word, ..]
            if word
                .strip_prefix(':')
                .is_some_and(|flag| tactics.rewriter_flags.contains(flag)) =>
        {
            Tier::Regular
        }
        _ => Tier::None,
    };
    (0..words.len()).map(tier_at).max().unwrap_or(Tier::None)
}

/// An option that the profile does not list is experimental, and so is a value that it does not list.
fn option_tier(name: &str, value: &str, profile: &Profile) -> Tier {
    let tiers = &profile.scripts.option_tiers;
    let modules = name
        .rmatch_indices('.')
        .map(|(at, _)| format!("{}.*", &name[..at]));
    let mut keys = [format!("{name}={value}"), name.into()]
        .into_iter()
        .chain(modules);
    if let Some(&tier) = keys.find_map(|key| tiers.get(&key)) {
        return tier;
    }
    let is_listed = |domain: &Domain| match domain {
        Domain::Bool => true,
        Domain::Int { min, max } => value.parse().is_ok_and(|n| (*min..=*max).contains(&n)),
        Domain::Float { min, max } => value.parse().is_ok_and(|n| (*min..=*max).contains(&n)),
        Domain::Words(words) => words.iter().any(|word| word == value),
    };
    profile
        .option(name)
        .filter(|option| is_listed(&option.domain))
        .map_or(Tier::Experimental, |option| option.tier)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::{Family, Inspection, InspectionInput, OptionSpec};
    use crate::smt::Smt;
    use crate::smt::generate::tests::full_profile;

    /// The requirements of an inspection that always runs `script`, and the tier that a finding with it gets.
    fn requirements(script: &str) -> Requirements {
        let mut profile = full_profile();
        profile.options.push(OptionSpec {
            name: "level".into(),
            domain: Domain::Int { min: 0, max: 2 },
            default: "0".into(),
            tier: Tier::Regular,
        });
        profile.scripts.grammar = Grammar::new([format!("fixed = {script}").as_str()]);
        profile.scripts.option_tiers = [
            ("limit", Tier::None),
            ("horn.*", Tier::Regular),
            ("horn.engine", Tier::Experimental),
            ("horn.engine=usual", Tier::Regular),
        ]
        .map(|(key, tier)| (key.to_string(), tier))
        .into();
        let inspection = Inspection {
            input: InspectionInput::Nothing,
            tier: Tier::None,
            script: Some("fixed".into()),
        };
        profile.inspections.insert("fixed".into(), inspection);
        let program = crate::testing::parse::<Smt>("; squall version 1\n; squall inspect fixed\n");
        let needs = Requirements::of(&program.calls[0], &profile).unwrap();
        assert_eq!(Smt::features(&program, &profile).tier, needs.tier);
        needs
    }

    #[test]
    fn an_inspection_has_the_highest_tier_of_what_its_script_uses() {
        for (script, tier) in [
            ("(assert p) (check-sat)", Tier::None),
            ("(set-option :limit 5)", Tier::None),
            ("(set-option :tame false)", Tier::Regular),
            ("(set-option :level 2)", Tier::Regular),
            ("(set-option :horn.inner.slice false)", Tier::Regular),
            ("(set-option :horn.engine usual)", Tier::Regular),
            ("(check-sat-using solve)", Tier::Regular),
            ("(simplify p :one true)", Tier::Regular),
            (
                "(set-option :tame false)(set-option :wild false)",
                Tier::Experimental,
            ),
            ("(set-option :level 3)", Tier::Experimental),
            ("(set-option :unlisted true)", Tier::Experimental),
            ("(set-option :horn.engine rare)", Tier::Experimental),
            ("(apply (then one wild))", Tier::Experimental),
        ] {
            assert_eq!(
                requirements(script),
                Requirements {
                    tier,
                    supported: true
                },
                "{script}"
            );
        }
    }

    #[test]
    fn an_unsupported_script_is_allowed_in_no_tier() {
        for script in ["(apply broken)", "(set-option :broken true)"] {
            assert!(!requirements(script).are_met_in(Tier::Experimental));
        }
    }
}
