//! Runs a reduced input under other options, to learn more about its cause than its key says.

use super::confirm::patient;
use super::finding::Finding;
use super::key::{Features, Key};
use super::replay::why_inconclusive;
use super::triager::Triager;
use crate::base::{Domain, Failure, Family, OptionRole, OptionSpec, Profile, Settings, Tier};
use crate::runner::Mode;
use crate::trial::Trial;
use anyhow::Result;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::time::Instant;

/// The search for cures may take this many times a test's timeout.
const CURE_TIMEOUTS: u32 = 8;
/// An input is tried under the options of at most this many other findings.
const MAX_BORROWED_SETTINGS: usize = 12;

/// What is known about the cause of a reduced finding, besides its key and its suspects.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Clues {
    /// The features of `repro`, which the key of a crash leaves out.
    pub features: Features,
    /// The options that `repro` sets.
    pub options: Settings,
    /// Each `NAME=VALUE` under which `repro` passes.
    pub cures: BTreeSet<String>,
    /// For a crash or an assertion: the others that `repro` reaches under other options.
    pub other_failures: Vec<Key>,
}

impl<F: Family> Triager<F> {
    pub(super) fn gather_clues(
        &self,
        finding: &Finding,
        program: &F::Program,
        failure: &Failure,
    ) -> Result<Clues> {
        let options = F::options(&mut program.clone()).clone();
        let limits = patient(finding.limits);
        let mut trial = Trial::new(self.solvers.clone(), limits, Mode::InProcess);
        let mut clues = Clues {
            features: self.features(program).names,
            options,
            ..Clues::default()
        };
        if failure.kind.is_death() {
            clues.other_failures = self.other_deaths(&mut trial, program, failure, &clues)?;
        }
        trial.limits = finding.limits;
        let deadline = Instant::now() + finding.limits.timeout * CURE_TIMEOUTS;
        for (name, value) in off_switches(&self.solvers.target.profile) {
            if self.stopped() || Instant::now() >= deadline {
                // An incomplete list of cures would mislead a comparison with another finding.
                clues.cures.clear();
                break;
            }
            let mut settings = clues.options.clone();
            settings.retain(|(own, _)| *own != name);
            settings.push((name.clone(), value.clone()));
            let Some(changed) = self.with_options(program, settings) else {
                continue;
            };
            let outcome = trial.run(&changed)?;
            if outcome.verdict.failure.is_none()
                && why_inconclusive(&outcome, failure.kind).is_none()
            {
                clues.cures.insert(format!("{name}={value}"));
            }
        }
        Ok(clues)
    }

    /// Tries the program without each of its options, and with the options that other crashes need.
    fn other_deaths(
        &self,
        trial: &mut Trial<F>,
        program: &F::Program,
        failure: &Failure,
        clues: &Clues,
    ) -> Result<Vec<Key>> {
        let own = &clues.options;
        let deaths = self.findings.iter().filter(|other| other.kind.is_death());
        let mut borrowed = BTreeSet::from_iter(deaths.map(|other| other.clues.options.clone()));
        borrowed.insert(Settings::new());
        borrowed.remove(own);
        let without = |at: usize| [&own[..at], &own[at + 1..]].concat();
        let borrowed = borrowed.into_iter().take(MAX_BORROWED_SETTINGS);
        let trivial = F::parse(F::HELLO.as_bytes())?.program;
        let mut death_of = |program, settings: &Settings| -> Result<Option<Failure>> {
            let Some(changed) = self.with_options(program, settings.clone()) else {
                return Ok(None);
            };
            let failure = trial.run(&changed)?.verdict.failure;
            Ok(failure.filter(|failure| failure.kind.is_death()))
        };
        let mut keys = Vec::new();
        for settings in BTreeSet::from_iter(borrowed.chain((0..own.len()).map(without))) {
            // Options that kill the solver on any input say nothing about this one.
            if let Some(other) = death_of(program, &settings)?
                && !other.same_as(failure)
                && death_of(&trivial, &settings)?.is_none()
            {
                let key = Key::new(&other, Features::new());
                keys.extend((!keys.contains(&key)).then_some(key));
            }
        }
        Ok(keys)
    }

    /// The program with these options in place of its own; `None` if that is not valid.
    fn with_options(&self, program: &F::Program, settings: Settings) -> Option<F::Program> {
        let mut changed = program.clone();
        *F::options(&mut changed) = settings;
        let validity = F::validate(&changed, &self.solvers.target.profile);
        validity.is_ok().then_some(changed)
    }
}

/// For each technique that is on by default, the setting that switches it off.
fn off_switches(profile: &Profile) -> Settings {
    let switch = |option: &OptionSpec| {
        let off = match option.domain {
            _ if option.tier != Tier::Regular || option.default == "0" => return None,
            Domain::Bool if option.default == "true" => "false",
            Domain::Bool if option.default == "1" => "0",
            Domain::Int { min: 0, .. } if profile.has_role(&option.name, OptionRole::Technique) => {
                "0"
            }
            _ => return None,
        };
        Some((option.name.clone(), off.into()))
    };
    profile.options.iter().filter_map(switch).collect()
}
