//! The types that every layer shares.

mod choices;
mod demonstrator;
mod draw_history;
mod family;
mod files;
mod grammar;
mod input;
mod inspection;
mod lazy;
mod limits;
mod nearest;
mod profile;
mod scratch;
mod settings;
mod shrink;
mod time_share;
mod verdict;

pub use choices::{Choices, Entropy};
pub use demonstrator::{Demonstrator, ReproducerText, WitnessCheck};
pub use draw_history::DrawHistory;
pub use family::{Context, Family, Generator, Mutator, NoReference, Reference};
pub use files::{DRAFT, Lock, names, reread_if_stale, write_atomic};
pub use grammar::{ByteChoices, Grammar};
pub use input::{
    AsWritten, InputError, Parsed, STANDARD_INPUT, parse_named, read_input, read_program,
    uncompressed_name,
};
pub use inspection::{Inspection, InspectionInput, Scripts};
pub use lazy::Lazy;
pub use limits::Limits;
pub use nearest::did_you_mean;
pub use profile::*;
pub use scratch::Scratch;
pub use settings::{Settings, draw_options, draw_value};
pub use shrink::{Gate, Pass, PredicateGate, ProgramFeatures, marked, shorter, unmarked, without};
pub use time_share::{TestKind, TimeShareSpec, Work};
pub use verdict::*;
