//! A solver's abilities, as data that narrows generation beforehand.

use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

/// How far from its defaults an option takes a solver.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(rename_all = "lowercase")]
pub enum Tier {
    None,
    #[default]
    Regular,
    Experimental,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Domain {
    Bool,
    Int { min: i64, max: i64 },
    Float { min: f64, max: f64 },
    Words(Vec<String>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OptionSpec {
    pub name: String,
    pub domain: Domain,
    pub default: String,
    pub tier: Tier,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Profile {
    pub solver: String,
    pub version: String,
    /// How it was built (commit, compiler flags) or where it was loaded from.
    pub build: String,
    /// Names by group, such as `bvadd` under `op`. Each family defines its groups.
    pub abilities: BTreeMap<String, BTreeSet<String>>,
    /// The options that may be fuzzed. None of them changes what a formula means.
    pub options: Vec<OptionSpec>,
}

impl Profile {
    pub fn has(&self, group: &str, name: &str) -> bool {
        self.abilities
            .get(group)
            .is_some_and(|names| names.contains(name))
    }

    pub fn list(&self, group: &str) -> impl Iterator<Item = &str> {
        self.abilities
            .get(group)
            .into_iter()
            .flatten()
            .map(String::as_str)
    }

    pub fn add<S: Into<String>>(&mut self, group: &str, names: impl IntoIterator<Item = S>) {
        self.abilities
            .entry(group.into())
            .or_default()
            .extend(names.into_iter().map(Into::into));
    }

    pub fn option(&self, name: &str) -> Option<&OptionSpec> {
        self.options.iter().find(|option| option.name == name)
    }
}
