//! How a family wants a campaign's time divided.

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
pub struct Lane {
    /// Their names. Empty stands for all that no lane names.
    pub sources: &'static [&'static str],
    /// Whatever goes beyond this kind is taken out of the lane's tests.
    pub kind: TestKind,
    pub work: Work,
    /// Whether its generators leave out known causes term by term, so that no whole test need be dropped for one.
    pub avoids_causes: bool,
    pub share: f64,
    /// Its share if the target has no edge counters.
    pub blind_share: f64,
}

/// The work limit of a lane's tests.
#[derive(Clone, Copy, PartialEq)]
pub enum Work {
    Usual,
    /// What `Family::suitable_work` gives. A test ends at its first check that meets it.
    AsNeeded,
    Higher,
}

impl Lane {
    /// All the time, for every source, with tests as they come.
    pub const WHOLE: Lane = Lane {
        sources: &[],
        kind: TestKind::Inspection,
        work: Work::Usual,
        avoids_causes: false,
        share: 1.0,
        blind_share: 1.0,
    };
}
