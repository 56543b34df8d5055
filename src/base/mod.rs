//! The words that every layer shares.

mod choices;
mod family;
mod input;
mod limits;
mod profile;
mod settings;
mod verdict;

pub use choices::{Choices, Entropy};
pub use family::{Context, Family, Generator, Mutator, NoReference, Reference};
pub use input::{InputError, MAX_INPUT_BYTES, Parsed};
pub use limits::Limits;
pub use profile::{Domain, OptionSpec, Profile, Tier};
pub use settings::{draw_options, draw_value};
pub use verdict::{Answer, Check, Evidence, Failure, Frame, Kind, Verdict};
