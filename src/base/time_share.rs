//! Describes how a family wants a campaign's time divided among its generators and mutators.

/// How far a test strays from the way that users run a solver. Each kind allows all of those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TestKind {
    /// Only what the solver's own binary runs from text, with default options.
    Plain,
    /// With options, tactics, or calls that only the API has.
    Configured,
    /// With an inspection, whose answers nobody judges.
    Inspection,
}

/// A fixed share of a campaign's time, for which some generators and mutators compete.
pub struct TimeShareSpec {
    /// The names of those generators and mutators. An empty list stands for all that no other share names.
    pub sources: &'static [&'static str],
    /// Whatever goes beyond this kind is taken out of the share's tests.
    pub kind: TestKind,
    pub work: Work,
    /// Whether its generators follow the `DrawHistory` term by term, away from known causes and towards a focus, so
    /// that no whole test need be dropped.
    pub follows_history: bool,
    /// The size of the share, relative to the others, if the target has edge counters.
    pub share: f64,
    /// The size of the share if the target has no edge counters.
    pub share_without_coverage: f64,
}

/// The work limit of a share's tests.
#[derive(Clone, Copy, PartialEq)]
pub enum Work {
    /// The campaign's own limit.
    Usual,
    /// The limit that `Family::suitable_work` gives. A test ends at its first check that meets it.
    AsNeeded,
    /// Several times the usual limit. A test ends at its first check that meets it.
    Higher,
    /// Dozens of times the usual limit, for tests that are made to use it all. Such a share starts late, since cheap
    /// tests find more in a campaign's first seconds.
    Deep,
}

impl TimeShareSpec {
    /// One share of all the time, for every generator and mutator, which takes nothing out of their tests.
    pub const WHOLE: TimeShareSpec = TimeShareSpec {
        sources: &[],
        kind: TestKind::Inspection,
        work: Work::Usual,
        follows_history: false,
        share: 1.0,
        share_without_coverage: 1.0,
    };
}
