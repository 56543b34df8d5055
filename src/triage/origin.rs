//! Where a finding's input came from.

use serde::{Deserialize, Serialize};
use std::fmt;

/// How a campaign made a test.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    /// The test itself, or the oldest ancestor of a mutant that its worker knows of.
    #[serde(flatten)]
    pub ancestor: Ancestor,
    /// The last mutator, if the test is a mutant.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mutator: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ancestor {
    Generator(String),
    SeedFile(String),
    BuiltInSeed(String),
    /// The name of a file in `corpus/`, which another worker or an earlier run made.
    CorpusEntry(String),
}

impl From<Ancestor> for Origin {
    fn from(ancestor: Ancestor) -> Origin {
        Origin {
            ancestor,
            mutator: None,
        }
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.ancestor {
            Ancestor::Generator(name) => write!(f, "the generator {name}"),
            Ancestor::SeedFile(path) => write!(f, "the seed file {path}"),
            Ancestor::BuiltInSeed(name) => write!(f, "the built-in seed {name}"),
            Ancestor::CorpusEntry(name) => write!(f, "the corpus entry {name}"),
        }?;
        match &self.mutator {
            Some(name) => write!(f, ", changed by the mutator {name}"),
            None => Ok(()),
        }
    }
}
