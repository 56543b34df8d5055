//! From a failure to a finding that is ready to fix: confirm, reduce, group, reproduce, report.

mod account;
mod desk;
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
mod watchdog;
mod work;

pub use account::{Part, account};
pub use desk::{Desk, Filed};
pub use finding::{Finding, met};
pub use key::Key;
pub use known::Known;
pub use plain::TextTest;
pub use replay::{Replayed, replay};
pub use store::{Store, folder, list, repro};
