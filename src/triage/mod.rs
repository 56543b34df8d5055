//! Turns a failure into a finding that is ready to fix.
//!
//! A campaign hands each failure to its `Triager`. `intake` decides whether the failure repeats a finding, `confirm`
//! runs it in a fresh process, `baseline` tries it on an older solver, and `store` saves it. Later, `reduction_queue` reduces
//! the finding, `clues` tries it under other options, `group` merges it with those that `merge_reason` takes for the same cause,
//! and `reproduce` builds and runs its reproducers. `variants` keeps what was merged.

mod baseline;
mod clues;
mod commits;
mod confirm;
mod demonstration;
#[cfg(all(test, feature = "z3"))]
mod demonstration_tests;
mod description;
mod finding;
mod group;
mod intake;
mod key;
mod known;
pub mod markdown;
mod merge_reason;
mod observable;
mod origin;
mod plain;
mod rank;
pub mod reduce;
mod reduction_queue;
mod releases;
mod replay;
mod reproduce;
mod slow;
mod stock;
mod store;
mod suspects;
#[cfg(test)]
mod tests;
mod triager;
mod variants;

pub use baseline::{Baseline, BaselineTest, ReductionState};
pub use commits::{Commit, Repository, bisect};
pub use description::{Block, describe, shown_input};
pub use finding::{BaselineComparison, BaselineStatus, Finding, helper_flags, met};
pub use key::{Key, is_wrong_result};
pub use known::KnownFindings;
pub use origin::{Ancestor, Origin};
pub use plain::TextRunner;
pub use rank::Rank;
pub use releases::{Release, ReleaseResult, merge_releases, try_file_on, try_finding_on};
pub use replay::{Replayed, replay};
pub use store::{
    Damaged, Move, Store, folder, is_finding_folder, list, read_folder, repro, set_aside_damaged,
};
pub use triager::{TriageResult, Triager};
pub use variants::variant_folder;
