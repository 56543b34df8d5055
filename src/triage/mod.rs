//! From a failure to a finding that is ready to fix: confirm, reduce, group, reproduce, report.

mod account;
mod finding;
mod group;
mod key;
mod known;
pub mod markdown;
mod plain;
mod process;
pub mod reduce;
mod replay;
mod reproduce;
mod slow;
mod store;
mod suspects;
mod triager;
mod watchdog;
mod work;

pub use account::{Part, account};
pub use finding::{Finding, met};
pub use key::Key;
pub use known::Known;
pub use plain::TextTest;
pub use replay::{Replayed, replay};
pub use store::{Store, folder, list, repro};
pub use triager::{Filed, Triager};
