//! Ranks findings by what they mean to the solver's users.

use super::Finding;
use crate::base::Tier;

/// The groups in which findings are listed, the most important first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    PlainWrongResult,
    PlainCrash,
    Regular,
    Rest,
}

impl Rank {
    pub const ALL: [Rank; 4] = [
        Rank::PlainWrongResult,
        Rank::PlainCrash,
        Rank::Regular,
        Rank::Rest,
    ];

    pub fn heading(self) -> &'static str {
        match self {
            Rank::PlainWrongResult => "Wrong answers with default options",
            Rank::PlainCrash => "Crashes with default options",
            Rank::Regular => "Failures with regular options or API calls",
            Rank::Rest => "Failures with experimental options, and those that do not repeat",
        }
    }
}

impl Finding {
    pub fn rank(&self) -> Rank {
        if !self.reproducible_alone || self.stopped_failing || self.tier == Tier::Experimental {
            Rank::Rest
        } else if self.is_plain_wrong_result() {
            Rank::PlainWrongResult
        } else if self.plain && self.kind.is_death() {
            Rank::PlainCrash
        } else {
            Rank::Regular
        }
    }
}
