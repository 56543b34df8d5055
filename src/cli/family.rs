//! Chooses the family of programs that a command works on, and runs the command's generic code for it.

use crate::base::Family;
use crate::campaign::{Directory, has_extension};
use crate::sat::logic;
use std::path::Path;

/// A `Family` as a value, for choices that are made at run time. `with_family!` turns it back into the type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FamilyId {
    Smt,
    Sat,
}

/// Evaluates an expression with a type name standing for a family:
/// `with_family!(FamilyId::of_directory(&directory), F => minimize::<F>(&directory))`.
macro_rules! with_family {
    ($family:expr, $name:ident => $body:expr) => {
        match $family {
            $crate::cli::family::FamilyId::Smt => {
                type $name = $crate::smt::Smt;
                $body
            }
            $crate::cli::family::FamilyId::Sat => {
                type $name = $crate::sat::Sat;
                $body
            }
        }
    };
}
pub(super) use with_family;

impl FamilyId {
    /// In the order in which a target that speaks several families is tried.
    pub const ALL: [FamilyId; 2] = [FamilyId::Smt, FamilyId::Sat];

    /// The name that `squall.json` stores.
    pub fn name(self) -> &'static str {
        with_family!(self, F => F::NAME)
    }

    pub fn named(name: &str) -> Option<FamilyId> {
        Self::ALL.into_iter().find(|family| family.name() == name)
    }

    /// The family of a directory's inputs. A directory of `squall perf` names no family, and holds SMT-LIB.
    pub fn of_directory(directory: &Directory) -> FamilyId {
        Self::named(&directory.manifest.family).unwrap_or(FamilyId::Smt)
    }

    /// The family that a `--logic` belongs to.
    pub fn of_logic(name: &str) -> FamilyId {
        match name {
            logic::SAT | logic::QBF => FamilyId::Sat,
            _ => FamilyId::Smt,
        }
    }

    pub fn of_extension(path: &Path) -> Option<FamilyId> {
        let has_own = |family: &FamilyId| with_family!(*family, F => has_extension::<F>(path));
        Self::ALL.into_iter().find(has_own)
    }

    /// Goes by the file's extension, and without a known one by whether its text starts like SMT-LIB.
    pub fn of_file(path: &Path, text: &[u8]) -> FamilyId {
        let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
        let text = text.trim_ascii_start();
        let starts = ["(", ";", "#|"];
        let is_smt = text.is_empty()
            || starts
                .iter()
                .any(|start| text.starts_with(start.as_bytes()));
        Self::of_extension(path).unwrap_or(if is_smt { FamilyId::Smt } else { FamilyId::Sat })
    }
}
