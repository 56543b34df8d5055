//! Ranks findings by what they mean to the solver's users.

use super::Finding;
use crate::base::{Kind, Tier};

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
            Rank::PlainCrash => "Crashes and errors with default options",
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
        } else if self.plain && self.kind != Kind::Slow {
            Rank::PlainCrash
        } else {
            Rank::Regular
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_with_default_options_is_listed_as_one() {
        for (kind, plain, rank) in [
            (Kind::WrongSat, true, Rank::PlainWrongResult),
            (Kind::Hang, true, Rank::PlainCrash),
            (Kind::Incomplete, true, Rank::PlainCrash),
            (Kind::Incomplete, false, Rank::Regular),
        ] {
            let finding = Finding {
                kind,
                plain,
                reproducible_alone: true,
                tier: Tier::None,
                ..Finding::example("crash: SIGSEGV")
            };
            assert_eq!(finding.rank(), rank, "{kind}");
        }
    }
}
