//! Turns a TARGET word into a harness. A new solver is one line here.

use super::tuned::Tuned;
use super::{Harness, command};
use crate::sat::Sat;
use crate::smt::{Settings, Smt};
use std::sync::Arc;

const TARGETS: &str = "z3, cadical, z3:LIB, cvc5:LIB, ipasir:LIB, depqbf[:LIB] and cmd:COMMAND";

pub type Shared<F> = Arc<dyn Harness<F>>;

/// A solver's harness for each family that it speaks.
#[derive(Default)]
pub struct Opened {
    pub smt: Option<Shared<Smt>>,
    pub sat: Option<Shared<Sat>>,
    /// Only a probe can tell which of the two it speaks.
    pub unsure: bool,
}

impl Opened {
    /// An SMT solver takes SAT and QBF too, as quantified Booleans.
    fn smt(harness: impl Harness<Smt> + 'static) -> Opened {
        let smt: Shared<Smt> = Arc::new(harness);
        Opened {
            smt: Some(smt.clone()),
            ..Opened::sat(super::qbf_as_smt::QbfAsSmt(smt))
        }
    }

    fn sat(harness: impl Harness<Sat> + 'static) -> Opened {
        Opened {
            sat: Some(Arc::new(harness)),
            ..Opened::default()
        }
    }

    fn tuned(self, settings: &Settings) -> Opened {
        let smt = |real| -> Shared<Smt> {
            Arc::new(Tuned::<Smt> {
                real,
                settings: settings.clone(),
                options: |program| &mut program.setup.options,
            })
        };
        let sat = |real| -> Shared<Sat> {
            Arc::new(Tuned::<Sat> {
                real,
                settings: settings.clone(),
                options: |program| &mut program.options,
            })
        };
        Opened {
            smt: self.smt.map(smt),
            sat: self.sat.map(sat),
            ..self
        }
    }
}

/// `target` is `NAME[,OPTION=VALUE]...[:ARGUMENT]`.
pub fn open(target: &str) -> Result<Opened, String> {
    let (name, argument) = target
        .split_once(':')
        .map_or((target, None), |(name, rest)| (name, Some(rest)));
    let mut words = name.split(',');
    let opened = solver(words.next().unwrap_or_default(), argument)?;
    let setting = |word: &str| match word.split_once('=') {
        Some((name, value)) => Ok((name.into(), value.into())),
        None => Err(format!(
            "`{word}` in the target `{target}` is not OPTION=VALUE"
        )),
    };
    let settings = words.map(setting).collect::<Result<Settings, String>>()?;
    Ok(if settings.is_empty() {
        opened
    } else {
        opened.tuned(&settings)
    })
}

fn solver(name: &str, argument: Option<&str>) -> Result<Opened, String> {
    match (name, argument) {
        #[cfg(feature = "z3")]
        ("z3", None) => Ok(Opened::smt(super::z3::Z3::linked())),
        ("z3", Some(path)) => Ok(Opened::smt(super::z3::Z3::load(path)?)),
        ("cvc5", Some(path)) => Ok(Opened::smt(super::cvc5::Cvc5::load(path)?)),
        #[cfg(feature = "cadical")]
        ("cadical", None) => Ok(Opened::sat(super::cadical::Cadical)),
        ("ipasir", Some(path)) => Ok(Opened::sat(super::ipasir::Ipasir::load(path)?)),
        ("depqbf", path) => Ok(Opened::sat(super::depqbf::DepQbf::load(path)?)),
        ("cmd", Some(line)) => command::open(line),
        _ => Err(format!("unknown target `{name}`; there are {TARGETS}")),
    }
}
