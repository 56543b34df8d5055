//! Turns a TARGET word into a harness. A new solver is one line here.

use super::Harness;
use crate::sat::Sat;
use crate::smt::Smt;
use std::sync::Arc;

pub type Shared<F> = Arc<dyn Harness<F>>;

/// A solver's harness for each family that it speaks.
#[derive(Default)]
pub struct Opened {
    pub smt: Option<Shared<Smt>>,
    pub sat: Option<Shared<Sat>>,
}

pub fn open(target: &str) -> Result<Opened, String> {
    let (name, argument) = target.split_once(':').map_or((target, None), |(name, rest)| (name, Some(rest)));
    match (name, argument) {
        #[cfg(feature = "z3")]
        ("z3", None) => Ok(Opened { smt: Some(Arc::new(super::z3::Z3::linked())), sat: None }),
        ("z3", Some(path)) => Ok(Opened { smt: Some(Arc::new(super::z3::Z3::load(path)?)), sat: None }),
        #[cfg(feature = "cadical")]
        ("cadical", None) => Ok(Opened { smt: None, sat: Some(Arc::new(super::cadical::Cadical)) }),
        _ => Err(format!("unknown target `{target}`")),
    }
}
