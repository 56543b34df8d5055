//! What makes two failures one finding.

use crate::base::{Evidence, Failure, Kind};
use anyhow::{Context, bail};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::fmt;

/// Written `KIND: SITE`, and for a wrong result `KIND: SITE {WORD ...}`. It holds no line number.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Key {
    pub kind: Kind,
    pub site: String,
    /// The program's options, tactics and operators. Empty where the site tells the cause.
    pub words: BTreeSet<String>,
}

/// Whether failures of this kind are wrong results, whose site names only the oracle that caught them.
pub fn is_wrong_result(kind: Kind) -> bool {
    kind < Kind::Crash
}

/// Whether findings of this kind are told apart by the words of their reduced inputs.
fn has_words(kind: Kind) -> bool {
    is_wrong_result(kind) || kind == Kind::Slow
}

impl Key {
    pub fn new(failure: &Failure, words: BTreeSet<String>) -> Key {
        // An observed breach of one promise of the API is as specific as an assertion.
        let specific = is_wrong_result(failure.kind) && failure.evidence == Evidence::Observed;
        let words = words
            .iter()
            .filter(|_| has_words(failure.kind) && !specific);
        let words = words
            .map(|word| word.replace(|c: char| c.is_whitespace() || c == '{' || c == '}', "_"))
            .collect();
        Key {
            kind: failure.kind,
            site: one_line(&failure.site),
            words,
        }
    }

    pub fn same_site(&self, other: &Key) -> bool {
        self.kind == other.kind && self.site == other.site
    }

    /// Whether `other` has all that this one needs to fail. A program with nothing special in it explains only its
    /// like, or it would swallow every other bug.
    pub fn explains(&self, other: &Key) -> bool {
        self.same_site(other)
            && self.words.is_subset(&other.words)
            && self.words.is_empty() == other.words.is_empty()
    }

    /// A folder name. `salt` tells apart findings that have one key for now.
    pub fn id(&self, salt: &str) -> String {
        format!(
            "{}-{:08x}",
            self.kind,
            xxhash_rust::xxh3::xxh3_64(format!("{self}{salt}").as_bytes()) >> 32
        )
    }

    pub fn word_list(&self) -> String {
        Vec::from_iter(self.words.iter().map(String::as_str)).join(" ")
    }
}

pub fn one_line(text: &str) -> String {
    let words = text
        .split(|c: char| c.is_whitespace() || c.is_control())
        .filter(|word| !word.is_empty());
    Vec::from_iter(words).join(" ")
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: {}", self.kind, self.site)?;
        if has_words(self.kind) {
            write!(f, " {{{}}}", self.word_list())?;
        }
        Ok(())
    }
}

impl From<Key> for String {
    fn from(key: Key) -> String {
        key.to_string()
    }
}

impl TryFrom<String> for Key {
    type Error = anyhow::Error;

    fn try_from(text: String) -> anyhow::Result<Key> {
        let (kind, rest) = text
            .split_once(':')
            .context("expected `KIND: SITE`, the `key` of a finding.json")?;
        let kind = kind_named(kind.trim())
            .with_context(|| format!("`{kind}` is not a kind of failure"))?;
        if !has_words(kind) {
            return Ok(Key {
                kind,
                site: one_line(rest),
                words: BTreeSet::new(),
            });
        }
        let Some((site, words)) = rest
            .trim_end()
            .strip_suffix('}')
            .and_then(|rest| rest.rsplit_once('{'))
        else {
            bail!("the key of a {kind} finding ends in `{{...}}`");
        };
        Ok(Key {
            kind,
            site: one_line(site),
            words: words.split_whitespace().map(Into::into).collect(),
        })
    }
}

pub fn kind_named(name: &str) -> Option<Kind> {
    serde_json::from_value(name.into()).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn key(text: &str) -> Key {
        Key::try_from(text.to_string()).unwrap()
    }

    #[test]
    fn keys_read_back() {
        for text in [
            "assertion: a.cpp: f({x}) && y {z}",
            "wrong-sat: model {bvadd tactic:smt}",
            "wrong-sat: model {}",
        ] {
            assert_eq!(key(text).to_string(), text);
        }
    }

    #[test]
    fn fewer_words_explain_more_but_none_explain_only_none() {
        let [none, one, two, other] =
            ["", "a", "a b", "c"].map(|words| key(&format!("wrong-sat: s {{{words}}}")));
        assert!(one.explains(&two) && none.explains(&none));
        assert!(!two.explains(&one) && !one.explains(&other) && !none.explains(&one));
        assert!(!one.explains(&key("wrong-unsat: s {a}")));
    }
}
