//! A key says what makes two failures one finding.

use crate::base::{Evidence, Failure, Kind};
use anyhow::{Context, bail};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;
use xxhash_rust::xxh3::xxh3_64;

/// The names of a program's options, tactics, unusual calls and operators.
pub type Features = BTreeSet<String>;

/// The calls that many unrelated bugs need.
const EVERYDAY_CALLS: [&str; 7] = [
    "assume",
    "push",
    "pop",
    "trace",
    "simplify",
    "objective",
    "soft",
];

/// Written `KIND: SITE`, and for a wrong result `KIND: SITE {FEATURE ...}`. It holds no line number.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Key {
    pub kind: Kind,
    pub site: String,
    /// Empty where the site alone tells the cause.
    pub features: Features,
}

/// Whether failures of this kind are wrong results, whose site names only the oracle that caught them.
pub fn is_wrong_result(kind: Kind) -> bool {
    kind < Kind::Crash
}

/// Whether failures of these kinds on one input could be one bug, as two builds of a solver show it.
pub fn is_same_sort(one: Kind, other: Kind) -> bool {
    let is_crash = |kind: Kind| kind.is_death() && kind != Kind::Hang;
    one == other
        || (is_wrong_result(one) && is_wrong_result(other))
        || (is_crash(one) && is_crash(other))
}

/// Whether findings of this kind are told apart by the features of their reduced inputs.
fn has_features(kind: Kind) -> bool {
    is_wrong_result(kind) || kind == Kind::Slow
}

impl Key {
    /// The key of a failure on a program that has these features.
    pub fn new(failure: &Failure, mut features: Features) -> Key {
        // An observed breach of one promise of the API is as specific as an assertion.
        let is_specific = is_wrong_result(failure.kind) && failure.evidence == Evidence::Observed;
        if is_specific || !has_features(failure.kind) {
            features.clear();
        }
        let is_separator = |c: char| c.is_whitespace() || c == '{' || c == '}';
        let features = features.iter().map(|name| name.replace(is_separator, "_"));
        Key {
            kind: failure.kind,
            site: one_line(failure.site.as_str()),
            features: features.collect(),
        }
    }

    pub fn same_site(&self, other: &Key) -> bool {
        self.kind == other.kind && self.site == other.site
    }

    /// Whether `other` has this key's site and all of its features. A key without features explains only others without
    /// any, or it would hide every other bug at its site.
    pub fn explains(&self, other: &Key) -> bool {
        self.same_site(other)
            && self.features.is_subset(&other.features)
            && self.features.is_empty() == other.features.is_empty()
    }

    /// Whether a user who accepts this key accepts `other` too.
    pub fn accepts(&self, other: &Key) -> bool {
        self.same_site(other) && self.vouches_for(&other.features)
    }

    /// Whether an input that needs these features can be taken to have this key's cause. An operator is used by too many
    /// bugs to vouch for more than itself. A tactic or an unusual call names one part of the solver, and vouches for any
    /// input that needs no further tactic.
    pub fn vouches_for(&self, features: &Features) -> bool {
        let is_tactic = |feature: &String| feature.starts_with("tactic:");
        let is_unusual_call = |feature: &String| {
            let call = feature.strip_prefix("call:");
            call.is_some_and(|call| !EVERYDAY_CALLS.contains(&call))
        };
        let mut own = self.features.iter();
        let names_a_part = own.any(|feature| is_tactic(feature) || is_unusual_call(feature));
        *features == self.features
            || (names_a_part
                && self.features.is_subset(features)
                && !features.difference(&self.features).any(is_tactic))
    }

    /// A name for a finding's folder. `salt` tells apart findings that have the same key.
    pub fn id(&self, salt: &str) -> String {
        let hash = xxh3_64(format!("{self}{salt}").as_bytes());
        format!("{}-{:08x}", self.kind, hash >> 32)
    }

    pub fn feature_list(&self) -> String {
        Vec::from_iter(self.features.iter().map(String::as_str)).join(" ")
    }
}

/// Whether the text has the form of a finding's id.
pub fn is_id(text: &str) -> bool {
    text.rsplit_once('-').is_some_and(|(kind, hash)| {
        kind_named(kind).is_some() && u32::from_str_radix(hash, 16).is_ok()
    })
}

/// The text with one space in place of each run of spaces, line breaks and control characters.
pub fn one_line(text: &str) -> String {
    let words = text
        .split(|c: char| c.is_whitespace() || c.is_control())
        .filter(|word| !word.is_empty());
    Vec::from_iter(words).join(" ")
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: {}", self.kind, self.site)?;
        if has_features(self.kind) {
            write!(f, " {{{}}}", self.feature_list())?;
        }
        Ok(())
    }
}

impl FromStr for Key {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<Key> {
        let (kind, rest) = text
            .split_once(':')
            .context("expected `KIND: SITE`, the `key` of a finding.json")?;
        let kind = kind_named(kind.trim())
            .with_context(|| format!("`{kind}` is not a kind of failure"))?;
        let braced = rest.trim_end().strip_suffix('}');
        let (site, features) = match braced.and_then(|rest| rest.rsplit_once('{')) {
            _ if !has_features(kind) => (rest, ""),
            Some(parts) => parts,
            None => {
                bail!("the key of a {kind} finding ends in `{{...}}`, and a note begins with ` #`")
            }
        };
        Ok(Key {
            kind,
            site: one_line(site),
            features: features.split_whitespace().map(Into::into).collect(),
        })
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
        text.parse()
    }
}

fn kind_named(name: &str) -> Option<Kind> {
    serde_json::from_value(name.into()).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn key(text: &str) -> Key {
        text.parse().unwrap()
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
    fn fewer_features_explain_more_but_none_explain_only_none() {
        let [none, one, two, other] =
            ["", "a", "a b", "c"].map(|features| key(&format!("wrong-sat: s {{{features}}}")));
        assert!(one.explains(&two) && none.explains(&none));
        assert!(!two.explains(&one) && !one.explains(&other) && !none.explains(&one));
        assert!(!one.explains(&key("wrong-unsat: s {a}")));
    }
}
