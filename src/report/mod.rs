//! Shows a campaign to people.

pub mod terminal;
