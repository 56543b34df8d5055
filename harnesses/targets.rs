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

impl Opened {
    /// An SMT solver takes SAT and QBF too, as quantified Booleans.
    fn smt(harness: impl Harness<Smt> + 'static) -> Opened {
        let smt: Shared<Smt> = Arc::new(harness);
        Opened { smt: Some(smt.clone()), ..Opened::sat(super::qbf_as_smt::QbfAsSmt(smt)) }
    }

    fn sat(harness: impl Harness<Sat> + 'static) -> Opened {
        Opened { smt: None, sat: Some(Arc::new(harness)) }
    }
}

pub fn open(target: &str) -> Result<Opened, String> {
    let (name, argument) = target.split_once(':').map_or((target, None), |(name, rest)| (name, Some(rest)));
    match (name, argument) {
        #[cfg(feature = "z3")]
        ("z3", None) => Ok(Opened::smt(super::z3::Z3::linked())),
        ("z3", Some(path)) => Ok(Opened::smt(super::z3::Z3::load(path)?)),
        #[cfg(feature = "cadical")]
        ("cadical", None) => Ok(Opened::sat(super::cadical::Cadical)),
        ("ipasir", Some(path)) => Ok(Opened::sat(super::ipasir::Ipasir::load(path)?)),
        ("depqbf", path) => Ok(Opened::sat(super::depqbf::DepQbf::load(path)?)),
        _ => Err(format!("unknown target `{target}`")),
    }
}
