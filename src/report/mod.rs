//! Shows a campaign to people.

pub mod coverage;
pub mod html;
pub mod perf;
pub mod terminal;
