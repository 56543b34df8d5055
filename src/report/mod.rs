//! Shows a campaign to people.

pub mod ci;
pub mod coverage;
pub mod html;
pub mod live;
pub mod perf;
pub mod terminal;
