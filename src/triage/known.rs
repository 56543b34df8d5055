//! The user's list of accepted findings.

use super::Finding;
use super::key::{Key, kind_named};
use anyhow::Context;
use std::collections::BTreeSet;
use std::path::Path;

/// Accepted findings: a key or an id on each line. Lines that start with `#` are comments.
#[derive(Clone, Debug, Default)]
pub struct Known {
    keys: Vec<Key>,
    ids: BTreeSet<String>,
}

impl Known {
    pub fn read(path: &Path) -> anyhow::Result<Known> {
        let text = std::fs::read_to_string(path)
            .with_context(|| format!("cannot read {}", path.display()))?;
        let mut known = Known::default();
        for (index, line) in text
            .trim_start_matches('\u{feff}')
            .lines()
            .map(str::trim)
            .enumerate()
        {
            let is_id =
                |(kind, hash)| kind_named(kind).is_some() && u32::from_str_radix(hash, 16).is_ok();
            if line.rsplit_once('-').is_some_and(is_id) {
                known.ids.insert(line.into());
            } else if !line.is_empty() && !line.starts_with('#') {
                let key = Key::try_from(line.to_string());
                known
                    .keys
                    .push(key.with_context(|| format!("{}:{}", path.display(), index + 1))?);
            }
        }
        Ok(known)
    }

    /// Why a finding does not fail a job. What did not repeat alone may be the machine's doing.
    pub fn excuse(&self, finding: &Finding) -> Option<&'static str> {
        self.contains(finding)
            .then_some("known")
            .or((!finding.reproducible_alone).then_some("did not repeat alone"))
    }

    /// Uses the rule by which a campaign groups findings, so a wrong result need not reduce to the very same words.
    pub fn contains(&self, finding: &Finding) -> bool {
        self.ids.contains(&finding.id) || self.explains(&finding.key)
    }

    pub fn explains(&self, key: &Key) -> bool {
        self.keys.iter().any(|listed| listed.explains(key))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn known(text: &str) -> anyhow::Result<Known> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, text).unwrap();
        Known::read(file.path())
    }

    #[test]
    fn a_known_file_takes_keys_ids_and_comments() {
        let listed = Finding::example("crash: in g");
        let text = format!(
            "\u{feff}# accepted\r\n\r\n  assertion:  x > 0\r\nwrong-sat: s {{a}}\r\nwrong-sat: s {{b c}}\r\n{}",
            listed.id
        );
        let known = known(&text).unwrap();
        for key in ["assertion: x > 0", "wrong-sat: s {a b}", "crash: in g"] {
            assert!(known.contains(&Finding::example(key)), "{key}");
        }
        for key in ["assertion: x > 1", "wrong-sat: s {b}", "crash: x > 0"] {
            assert!(!known.contains(&Finding::example(key)), "{key}");
        }
    }

    #[test]
    fn a_bad_line_is_named() {
        let error = format!("{:#}", known("# fine\nbogus: x\n").unwrap_err());
        assert!(
            error.ends_with(":2: `bogus` is not a kind of failure"),
            "{error}"
        );
    }
}
