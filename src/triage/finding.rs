//! What `finding.json` holds.

use super::key::{Key, is_wrong_result, one_line};
use crate::base::{Evidence, Failure, Family, Frame, Kind, Limits, Profile, Tier, Traits};
use crate::trial::Solvers;
use serde::{Deserialize, Serialize};
use std::fmt;

pub const FORMAT: u32 = 1;
/// These keep the list of findings quick to read. A stack overflow has thousands of frames.
const DETAIL_BYTES: usize = 8 << 10;
const FRAMES: usize = 40;
const TITLE_WORDS: usize = 8;

/// One group of failures, described by its smallest member.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub format: u32,
    /// The name of its folder.
    pub id: String,
    pub key: Key,
    pub kind: Kind,
    pub evidence: Evidence,
    pub title: String,
    pub first_seen_s: f64,
    /// How many tests failed in this way.
    pub count: u64,
    /// False if the input failed in the campaign but passes in a fresh process.
    pub reproducible_alone: bool,
    /// It did fail alone, but no longer when reduction came to it: the solver may have been fixed since.
    pub stopped_failing: bool,
    /// Whether reduction is over.
    pub reduced: bool,
    pub tier: Tier,
    /// Whether `repro` fails from its text alone, with default options and no tactic.
    #[serde(default)]
    pub plain: bool,
    /// The TARGET word.
    pub target: String,
    /// The `--against` solvers, if its judgement may rest on them.
    pub against: Vec<String>,
    /// The `--reference`, if one was given and the judgement may rest on it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reference: Option<String>,
    pub solver: String,
    pub version: String,
    pub build: String,
    pub limits: Limits,
    pub original: Input,
    pub repro: Input,
    /// How `repro` fails.
    pub failure: Failure,
    /// Empty until reduction is over.
    pub reproducers: Vec<Reproduced>,
    pub suspects: Vec<Suspect>,
    /// The time and tests that reduction has taken.
    pub reduction_s: f64,
    pub reduction_tests: u64,
    /// For a spot check: the finding that seems to explain this one, which stays unlisted until reduction tells.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sample_of: Option<String>,
    /// For `slow`: how many times as slow as its references the target is, at least.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub gap: Option<f64>,
}

/// A program in the finding's folder.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Input {
    pub file: String,
    pub bytes: usize,
}

/// What came of running a reproducer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reproduced {
    pub file: String,
    /// Shell lines, to be run in the finding's folder.
    pub commands: Vec<String>,
    /// `None` until it has been run.
    pub reproduces: Option<bool>,
    /// How the last command that ran ended.
    pub outcome: String,
}

/// A function with an edge that every failing neighbour takes, and few passing ones.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Suspect {
    #[serde(flatten)]
    pub place: Frame,
    /// From 0 to 1.
    pub score: f64,
}

impl fmt::Display for Suspect {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:.2}  {}", self.score, self.place)
    }
}

impl Finding {
    /// A failure seen once, with nothing yet known of its solver or files.
    pub(super) fn new(failure: &Failure, traits: Traits) -> Finding {
        let key = Key::new(failure, traits.words);
        let (target, solver, version, build, original, repro, suspects) = Default::default();
        let mut failure = failure.clone();
        failure.stack.truncate(FRAMES);
        for text in [
            &mut failure.detail,
            &mut failure.expected,
            &mut failure.actual,
        ] {
            if text.len() > DETAIL_BYTES {
                text.truncate(text.floor_char_boundary(DETAIL_BYTES));
                text.push_str(" ...");
            }
        }
        Finding {
            format: FORMAT,
            id: key.id(""),
            key,
            kind: failure.kind,
            evidence: failure.evidence,
            title: one_line(&failure.title),
            first_seen_s: 0.0,
            count: 1,
            reproducible_alone: true,
            stopped_failing: false,
            reduced: false,
            tier: traits.tier,
            plain: false,
            target,
            against: Vec::new(),
            reference: None,
            solver,
            version,
            build,
            limits: Limits::CAMPAIGN,
            original,
            repro,
            failure,
            reproducers: Vec::new(),
            suspects,
            reduction_s: 0.0,
            reduction_tests: 0,
            sample_of: None,
            gap: None,
        }
    }

    /// Takes the description of a smaller program that fails in the same way.
    pub(super) fn describe(&mut self, failure: &Failure, traits: Traits) {
        let Finding {
            key,
            evidence,
            title,
            tier,
            failure,
            ..
        } = Finding::new(failure, traits);
        (self.key, self.evidence, self.title, self.tier, self.failure) =
            (key, evidence, title, tier, failure);
        if self.reduced && (1..=TITLE_WORDS).contains(&self.key.words.len()) {
            self.title = format!("{} [{}]", self.title, self.key.word_list());
        }
    }

    /// Labels it as not repeating alone. It cannot be reduced, so all such at one site are one finding.
    pub(super) fn give_up(&mut self) {
        self.key.words.clear();
        (self.reproducible_alone, self.sample_of) = (false, None);
    }

    /// The id that it has once its key is final.
    pub(super) fn final_id(&self) -> String {
        self.key
            .id(if self.reproducible_alone { "" } else { "flaky" })
    }

    /// Whether its key is final: wrong results are told apart only by reducing them.
    pub(super) fn is_group(&self) -> bool {
        !is_wrong_result(self.kind) || self.reduced || !self.reproducible_alone
    }

    /// Whether it is what matters most: a wrong result that users can meet today.
    pub fn is_plain_wrong_result(&self) -> bool {
        self.plain && is_wrong_result(self.kind)
    }

    /// Whether it has yet to be reduced, or to have its reproducers run.
    pub fn unfinished(&self) -> bool {
        let unrun = self
            .reproducers
            .iter()
            .any(|reproducer| reproducer.reproduces.is_none());
        self.reproducible_alone && !self.stopped_failing && (self.reproducers.is_empty() || unrun)
    }

    /// The flag for a solver that its judgement may need, and that the solvers does not have.
    pub(super) fn lacks<F: Family>(&self, solvers: &Solvers<F>) -> Option<String> {
        let voter = self
            .against
            .iter()
            .find(|name| solvers.against.iter().all(|solver| solver.name != **name));
        // Once it is reduced, a proved finding holds its own proof.
        let reference = self.reference.as_ref().filter(|name| {
            (!self.reduced || self.evidence != Evidence::Proved)
                && solvers
                    .reference
                    .as_ref()
                    .is_none_or(|own| own.name != **name)
        });
        voter
            .map(|name| format!("--against {name}"))
            .or(reference.map(|name| format!("--reference {name}")))
    }

    /// Whether only sanitizers can show it, and this build of the solver has none.
    pub fn needs_sanitizers(&self, profile: &Profile) -> bool {
        let sanitized = |build: &str| build.contains("-fsanitize=");
        sanitized(&self.build) && !sanitized(&profile.build) && self.kind == Kind::Sanitizer
    }

    /// What a reader must know before trusting it.
    pub fn caveat(&self) -> Option<&'static str> {
        match (self.reproducible_alone, self.reduced) {
            (false, _) => Some("did not repeat alone"),
            _ if self.stopped_failing => Some("no longer failed when its turn came"),
            (true, false) => Some("not reduced"),
            (true, true) => None,
        }
    }

    #[cfg(test)]
    pub fn example(key: &str) -> Finding {
        let key = Key::try_from(key.to_string()).unwrap();
        let evidence = if is_wrong_result(key.kind) {
            Evidence::Proved
        } else {
            Evidence::Observed
        };
        let failure = Failure::new(key.kind, evidence, key.site);
        let input = |file: &str| Input {
            file: file.into(),
            bytes: 0,
        };
        let finding = Finding::new(
            &failure,
            Traits {
                tier: Tier::None,
                words: key.words,
            },
        );
        Finding {
            original: input("original.smt2"),
            repro: input("repro.smt2"),
            ..finding
        }
    }
}

/// Those of the findings `now` that a run has met, which found `before` at its start.
pub fn met(before: &[Finding], now: &[Finding]) -> Vec<Finding> {
    let unchanged = |new: &Finding| {
        before
            .iter()
            .any(|old| old.id == new.id && old.count >= new.count)
    };
    now.iter()
        .filter(|finding| !unchanged(finding))
        .cloned()
        .collect()
}
