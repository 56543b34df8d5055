//! A finding is a group of failures with one cause, described by its smallest input. This is what `finding.json` holds.

use super::clues::Clues;
use super::commits::Bisection;
use super::key::{Key, is_wrong_result, one_line};
use super::observable::why_unobservable;
use super::origin::Origin;
use super::releases::Release;
use super::variants::Variant;
use crate::base::{Evidence, Failure, Family, Frame, Kind, Limits, ProgramFeatures, Tier};
use crate::harnesses::released_reference;
use crate::trial::Solvers;
use serde::{Deserialize, Serialize};
use std::fmt;

/// The version of `finding.json`.
pub const FORMAT: u32 = 1;
/// Longer texts and stacks are cut, so that the records stay quick to read. A stack overflow has thousands of frames.
const MAX_TEXT_BYTES: usize = 8 << 10;
const MAX_FRAMES: usize = 40;
/// A reduced finding's title lists its features if it has no more than this many.
const MAX_FEATURES_IN_TITLE: usize = 8;

/// A group of failures with one cause.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub format: u32,
    /// The name of its folder.
    pub id: String,
    pub key: Key,
    pub kind: Kind,
    pub evidence: Evidence,
    pub title: String,
    /// The campaign's running time at the first of its failures.
    pub first_seen_s: f64,
    /// How many tests failed in this way.
    pub count: u64,
    /// False if the input failed in the campaign but passes in a fresh process.
    pub reproducible_alone: bool,
    /// It failed in a fresh process at first, but no longer when reduction began. The solver may have been fixed.
    pub stopped_failing: bool,
    /// Whether reduction is over.
    pub reduced: bool,
    /// The highest tier of the options that `repro` sets.
    pub tier: Tier,
    /// Whether `repro` fails from its text alone, with default options and no tactic.
    #[serde(default)]
    pub plain: bool,
    /// Present if the campaign had a `--baseline`.
    #[serde(flatten)]
    pub comparison: Option<BaselineComparison>,
    /// The TARGET as the user gave it.
    pub target: String,
    /// The `--against` solvers, if the judgement may rest on them.
    pub against: Vec<String>,
    /// The `--reference`, if one was given and the judgement may rest on it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reference: Option<String>,
    /// The solvers of `make references` whose model may be what refutes the result.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub independent: Vec<String>,
    pub solver: String,
    pub version: String,
    pub build: String,
    pub limits: Limits,
    /// The input as the campaign met it.
    pub original: Input,
    /// The smallest input so far.
    pub repro: Input,
    /// How `repro` fails.
    pub failure: Failure,
    /// Empty until reduction is over.
    pub reproducers: Vec<ReproducerRun>,
    /// What the solver's own binary does with `repro`. Missing until reduction is over.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stock: Option<super::stock::StockRun>,
    pub suspects: Vec<Suspect>,
    /// Empty until reduction is over.
    #[serde(default)]
    pub clues: Clues,
    /// The findings that were merged into this one.
    #[serde(default)]
    pub variants: Vec<Variant>,
    /// Whether a fix has told it from a finding that it was merged with. It then never becomes a variant.
    #[serde(default)]
    pub split: bool,
    /// How the campaign made `original`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub origin: Option<Origin>,
    /// What `squall bisect` found, the oldest release first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub releases: Vec<Release>,
    /// What `squall bisect --git` found.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub commit: Option<Bisection>,
    /// The time and the number of tests that reduction has taken.
    pub reduction_s: f64,
    pub reduction_tests: u64,
    /// For a spot check: the id of the finding that seems to explain it. A spot check is not listed until reduction
    /// shows that it has a cause of its own.
    #[serde(rename = "sample_of", default, skip_serializing_if = "Option::is_none")]
    pub spot_check_of: Option<String>,
    /// For `slow`: how many times as slow as its references the target is, at least.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub gap: Option<f64>,
}

/// What the baseline did with a failing input.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BaselineComparison {
    #[serde(rename = "baseline")]
    pub novelty: BaselineStatus,
    /// One sentence, such as `z3:old.so passes`.
    #[serde(rename = "baseline_reason", default)]
    pub reason: String,
    /// Tells one baseline from another, so that a later run with another baseline compares again.
    #[serde(default)]
    pub baseline_id: String,
}

/// Whether a failure came with the change from the baseline to the target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum BaselineStatus {
    /// The baseline does not have the failure.
    New,
    /// The baseline has it too.
    Old,
    /// The baseline met a limit, could not run the input, or could not show such a failure.
    Undecided,
}

impl fmt::Display for BaselineStatus {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}

impl fmt::Display for BaselineComparison {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} ({})", self.novelty, self.reason)
    }
}

/// A program in the finding's folder.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Input {
    pub file: String,
    pub bytes: usize,
}

impl Input {
    pub(super) fn new<F: Family>(stem: &str, program: &F::Program, bytes: usize) -> Input {
        Input {
            file: format!("{stem}.{}", F::extension(program)),
            bytes,
        }
    }
}

/// A reproducer in the finding's folder, and what came of running it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReproducerRun {
    pub file: String,
    /// Shell lines, to be run in the finding's folder on the machine that wrote it.
    pub commands: Vec<String>,
    /// Shell lines that do the same on any machine. Variables name the solver.
    #[serde(default)]
    pub usage: Vec<String>,
    /// `None` until it has been run.
    pub reproduces: Option<bool>,
    /// How the last command that ran ended.
    pub outcome: String,
}

/// A function with an edge that every failing variant of the input takes, and few passing ones do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Suspect {
    #[serde(flatten)]
    pub place: Frame,
    /// From 0 to 1, where 1 means that no passing variant takes the edge.
    pub score: f64,
}

impl fmt::Display for Suspect {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:.2}  {}", self.score, self.place)
    }
}

impl Finding {
    /// A failure that was seen once. The caller fills in its solvers and files.
    pub(super) fn new(key: Key, failure: &Failure, tier: Tier) -> Finding {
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
            tier,
            plain: false,
            comparison: None,
            target: String::new(),
            against: Vec::new(),
            reference: None,
            independent: Vec::new(),
            solver: String::new(),
            version: String::new(),
            build: String::new(),
            limits: Limits::CAMPAIGN,
            original: Input::default(),
            repro: Input::default(),
            failure: shortened(failure),
            reproducers: Vec::new(),
            stock: None,
            suspects: Vec::new(),
            clues: Clues::default(),
            variants: Vec::new(),
            split: false,
            origin: None,
            releases: Vec::new(),
            commit: None,
            reduction_s: 0.0,
            reduction_tests: 0,
            spot_check_of: None,
            gap: None,
        }
    }

    /// Records the target, and the other solvers that the judgement may rest on.
    pub(super) fn set_solvers<F: Family>(&mut self, solvers: &Solvers<F>) {
        let profile = &solvers.target.profile;
        self.target.clone_from(&solvers.target.name);
        self.solver.clone_from(&profile.solver);
        self.version.clone_from(&profile.version);
        self.build.clone_from(&profile.build);
        if is_wrong_result(self.kind) || self.kind == Kind::Slow {
            self.against = voter_names(solvers);
            self.reference = named_reference(solvers);
            self.independent = independent_names(solvers);
        }
    }

    /// Describes the finding by a smaller program, which has these features and fails in the same way.
    pub(super) fn set_failure(&mut self, failure: &Failure, features: ProgramFeatures) {
        self.key = Key::new(failure, features.names);
        self.evidence = failure.evidence;
        self.tier = features.tier;
        self.failure = shortened(failure);
        self.title = one_line(&failure.title);
        if self.reduced && (1..=MAX_FEATURES_IN_TITLE).contains(&self.key.features.len()) {
            self.title = format!("{} [{}]", self.title, self.key.feature_list());
        }
        self.note_api_in_title();
    }

    /// Whether the solver's binary is known not to show it.
    pub fn needs_api(&self) -> bool {
        self.stock
            .as_ref()
            .is_some_and(|run| run.result.needs_api())
    }

    pub(super) fn note_api_in_title(&mut self) {
        const START: &str = "API only: ";
        let title = self.title.trim_start_matches(START);
        self.title = format!("{}{title}", if self.needs_api() { START } else { "" });
    }

    /// Labels it as not repeating in a fresh process. It cannot be reduced, so all such at one site are one finding.
    pub(super) fn mark_flaky(&mut self) {
        self.reproducible_alone = false;
        self.key.features.clear();
    }

    /// Records what the baseline did. Old wrong results are not reduced, so all those at one site are one finding.
    pub(super) fn set_comparison(&mut self, comparison: BaselineComparison) {
        self.comparison = Some(comparison);
        if self.is_unreduced_old_result() {
            self.key.features.clear();
            self.spot_check_of = None;
        }
    }

    /// The id that it has once its key is final.
    pub(super) fn final_id(&self) -> String {
        let salt = if !self.reproducible_alone {
            "flaky"
        } else if self.is_unreduced_old_result() {
            "old, unreduced"
        } else if self.is_old() && is_wrong_result(self.kind) {
            // A new wrong result may have the same features as an old one.
            "old"
        } else {
            ""
        };
        self.key.id(salt)
    }

    /// Whether its key will change no more. That of a wrong result changes with each step of reduction.
    pub(super) fn has_final_key(&self) -> bool {
        !is_wrong_result(self.kind) || self.reduced || !self.reproducible_alone || self.is_old()
    }

    /// Whether other failures may be counted with it on the strength of its key.
    pub(super) fn is_group(&self) -> bool {
        self.has_final_key() && !self.is_unreduced_old_result()
    }

    fn is_unreduced_old_result(&self) -> bool {
        self.is_old() && is_wrong_result(self.kind) && !self.reduced
    }

    pub fn novelty(&self) -> Option<BaselineStatus> {
        self.comparison.as_ref().map(|own| own.novelty)
    }

    /// Whether the baseline has it too.
    pub fn is_old(&self) -> bool {
        self.novelty() == Some(BaselineStatus::Old)
    }

    /// Whether it is what matters most: a wrong result that users can meet today.
    pub fn is_plain_wrong_result(&self) -> bool {
        self.plain && is_wrong_result(self.kind)
    }

    /// Whether it has yet to be reduced, or to have its reproducers run.
    pub fn unfinished(&self) -> bool {
        let has_run = |run: &ReproducerRun| run.reproduces.is_some();
        let finished = !self.reproducers.is_empty() && self.reproducers.iter().all(has_run);
        !finished && self.reproducible_alone && !self.stopped_failing && !self.is_old()
    }

    /// What a reader must know before trusting it.
    pub fn caveat(&self) -> Option<&'static str> {
        if !self.reproducible_alone {
            Some("did not repeat alone")
        } else if self.stopped_failing {
            Some("no longer failed when its turn came")
        } else if !self.reduced {
            Some("not reduced")
        } else {
            None
        }
    }

    /// Whether these solvers are the release that it was found on, with all that is needed to see it again.
    pub(super) fn can_be_worked_on_with<F: Family>(&self, solvers: &Solvers<F>) -> bool {
        let profile = &solvers.target.profile;
        self.solver == profile.solver
            && self.version == profile.version
            && self.missing_helper(solvers).is_none()
            && why_unobservable(self.kind, &self.target, &self.build, &solvers.target).is_none()
            && !self.stopped_failing
    }

    /// The flag for a voter or reference that the judgement may need, and that `solvers` lacks.
    pub(super) fn missing_helper<F: Family>(&self, solvers: &Solvers<F>) -> Option<String> {
        let voters = voter_names(solvers);
        if let Some(name) = self.against.iter().find(|name| !voters.contains(name)) {
            return Some(format!("--against {name}"));
        }
        // Once it is reduced, a proved finding holds its own proof.
        let holds_proof = self.reduced && self.evidence == Evidence::Proved;
        let at_hand = independent_names(solvers);
        let lacking = self.independent.iter().find(|name| !at_hand.contains(name));
        if let Some(name) = lacking.filter(|_| !holds_proof) {
            return Some(format!("{name}, which `make references` fetches"));
        }
        let name = self.reference.as_ref().filter(|_| !holds_proof)?;
        let present = solvers.reference.as_ref().map(|solver| &solver.name);
        (present != Some(name)).then(|| format!("--reference {name}"))
    }

    /// The flags that give `squall check` the voters and the reference that it was found with.
    pub fn helper_flags(&self) -> Vec<String> {
        helper_flags(&self.against, self.reference.as_ref())
    }

    pub(super) fn helper_flags_of<F: Family>(solvers: &Solvers<F>) -> Vec<String> {
        helper_flags(&voter_names(solvers), named_reference(solvers).as_ref())
    }

    #[cfg(test)]
    pub fn example(key: &str) -> Finding {
        let key: Key = key.parse().unwrap();
        let evidence = match is_wrong_result(key.kind) {
            true => Evidence::Proved,
            false => Evidence::Observed,
        };
        let failure = Failure::new(key.kind, evidence, key.site.clone());
        let mut finding = Finding::new(key, &failure, Tier::None);
        finding.original.file = "original.smt2".into();
        finding.repro.file = "repro.smt2".into();
        finding
    }
}

fn shortened(failure: &Failure) -> Failure {
    let mut failure = failure.clone();
    failure.stack.truncate(MAX_FRAMES);
    for text in [
        &mut failure.detail,
        &mut failure.expected,
        &mut failure.actual,
    ] {
        if text.len() > MAX_TEXT_BYTES {
            text.truncate(text.floor_char_boundary(MAX_TEXT_BYTES));
            text.push_str(" ...");
        }
    }
    failure
}

fn voter_names<F: Family>(solvers: &Solvers<F>) -> Vec<String> {
    let voters = solvers.against.iter();
    voters.map(|solver| solver.name.clone()).collect()
}

fn independent_names<F: Family>(solvers: &Solvers<F>) -> Vec<String> {
    let others = solvers.independent.iter();
    others.map(|other| other.profile.solver.clone()).collect()
}

/// The reference's name, unless it is one that a run has without being told.
fn named_reference<F: Family>(solvers: &Solvers<F>) -> Option<String> {
    let name = &solvers.reference.as_ref()?.name;
    let is_default = !name.contains([':', ',']) || released_reference().as_ref() == Some(name);
    (!is_default).then(|| name.clone())
}

/// The flags that name these voters and this reference.
pub fn helper_flags(against: &[String], reference: Option<&String>) -> Vec<String> {
    let voters = against.iter().map(|name| format!("--against={name}"));
    let reference = reference.map(|name| format!("--reference={name}"));
    voters.chain(reference).collect()
}

/// The findings that a run has met: those of `now` that are not in `before`, or whose count has grown.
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
