//! The user's list of accepted findings, which `--known` names.
//!
//! Each line has a key or an id. A `#` at the start of a line or after a space begins a note.

use super::Finding;
use super::key::{Key, is_id};
use super::merge_reason::MergeReason;
use super::variants::Variant;
use anyhow::{Context, Result};
use std::path::Path;

/// The accepted findings of `--known`.
#[derive(Clone, Debug, Default)]
pub struct KnownFindings {
    entries: Vec<Entry>,
}

#[derive(Clone, Debug)]
struct Entry {
    /// `FILE:LINE: TEXT`, for messages.
    located: String,
    /// A site may itself hold a `#`, so a line has a reading for each place where its note could begin.
    readings: Vec<Pattern>,
}

#[derive(Clone, Debug)]
enum Pattern {
    Id(String),
    Key(Key),
}

impl KnownFindings {
    pub fn read(path: &Path) -> Result<KnownFindings> {
        let bytes =
            std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
        let text = String::from_utf8_lossy(&bytes);
        let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim);
        let mut entries = Vec::new();
        for (number, line) in (1..).zip(lines) {
            if !line.is_empty() && !line.starts_with('#') {
                let place = format!("{}:{number}", path.display());
                entries.push(Entry {
                    located: format!("{place}: {}", line.replace(char::is_control, " ")),
                    readings: readings(line).context(place)?,
                });
            }
        }
        Ok(KnownFindings { entries })
    }

    /// Why a finding does not fail the run. One that did not repeat alone may be the machine's doing.
    pub fn excuse(&self, finding: &Finding) -> Option<&'static str> {
        if self.contains(finding) {
            Some("known")
        } else if finding.is_old() {
            Some("old")
        } else if !finding.reproducible_alone {
            Some("did not repeat alone")
        } else if finding.stopped_failing && finding.comparison.is_some() {
            // That the baseline passed once says nothing of a failure that comes and goes.
            Some("stopped failing")
        } else {
            None
        }
    }

    /// Whether the finding is listed, with every variant that may have another cause.
    pub fn contains(&self, finding: &Finding) -> bool {
        self.lists(&finding.id, &finding.key) && self.unlisted_variants(finding).is_empty()
    }

    /// The keys that keep a listed finding from being known. Their variants need features that it does not, and were
    /// merged on evidence that two bugs may well share.
    pub fn unlisted_variants<'a>(&self, finding: &'a Finding) -> Vec<&'a Key> {
        let is_unlisted = |variant: &&Variant| {
            variant.reason >= MergeReason::Suspects
                && !variant.key.features.is_subset(&finding.key.features)
                && !finding.key.vouches_for(&variant.key.features)
                && !self.lists(&variant.id, &variant.key)
        };
        let variants = finding.variants.iter().filter(is_unlisted);
        let variants = variants.filter(|_| self.lists(&finding.id, &finding.key));
        variants.map(|variant| &variant.key).collect()
    }

    fn lists(&self, id: &str, key: &Key) -> bool {
        self.entries.iter().any(|entry| entry.accepts(id, key))
    }

    /// Whether a wrong result that is not yet reduced may turn out to be listed.
    pub fn may_contain(&self, finding: &Finding) -> bool {
        let mut listed = self.entries.iter().flat_map(Entry::keys);
        !finding.has_final_key()
            && listed.any(|key| {
                key.same_site(&finding.key) && key.features.is_subset(&finding.key.features)
            })
    }

    pub fn explains(&self, key: &Key) -> bool {
        let mut listed = self.entries.iter().flat_map(Entry::keys);
        listed.any(|listed| listed.accepts(key))
    }

    /// The lines that explain none of these keys, each with its file and number.
    pub fn unmatched_by_keys(&self, keys: &[Key]) -> Vec<String> {
        let is_matched = |entry: &Entry| {
            entry
                .keys()
                .any(|own| keys.iter().any(|key| own.accepts(key)))
        };
        let unmatched = self.entries.iter().filter(|entry| !is_matched(entry));
        unmatched.map(|entry| entry.located.clone()).collect()
    }

    /// The lines that match none of these findings, each with its file and number.
    pub fn unmatched(&self, findings: &[Finding]) -> Vec<String> {
        self.entries
            .iter()
            .filter(|entry| !findings.iter().any(|finding| entry.matches(finding)))
            .map(|entry| entry.located.clone())
            .collect()
    }

    /// The line whose key is spelled most like this one, with its file and number.
    pub fn nearest(&self, key: &Key) -> Option<&str> {
        let text = key.to_string();
        let distance = |entry: &Entry| {
            let distances = entry
                .keys()
                .map(|own| strsim::levenshtein(&own.to_string(), &text));
            distances.min().unwrap_or(usize::MAX)
        };
        let nearest = self.entries.iter().min_by_key(|entry| distance(entry))?;
        Some(&nearest.located)
    }
}

impl Entry {
    fn matches(&self, finding: &Finding) -> bool {
        let mut variants = finding.variants.iter();
        self.accepts(&finding.id, &finding.key)
            || variants.any(|variant| self.accepts(&variant.id, &variant.key))
    }

    fn accepts(&self, id: &str, key: &Key) -> bool {
        self.readings.iter().any(|pattern| match pattern {
            Pattern::Id(own) => own == id,
            Pattern::Key(own) => own.accepts(key),
        })
    }

    fn keys(&self) -> impl Iterator<Item = &Key> {
        self.readings.iter().filter_map(|pattern| match pattern {
            Pattern::Id(_) => None,
            Pattern::Key(key) => Some(key),
        })
    }
}

/// Reads a line up to each `#` that follows a space, and whole. Fails if none of that is a key or an id.
fn readings(line: &str) -> Result<Vec<Pattern>> {
    // `squall check` prints a key with this label.
    let line = line.strip_prefix("key: ").unwrap_or(line);
    let before_notes = line.match_indices('#').map(|(at, _)| &line[..at]);
    let before_notes = before_notes.filter(|text| text.ends_with(char::is_whitespace));
    let texts = Vec::from_iter(before_notes.chain([line]).map(str::trim_end));
    let read = |text: &str| match is_id(text) {
        true => Ok(Pattern::Id(text.into())),
        false => text.parse().map(Pattern::Key),
    };
    let patterns = Vec::from_iter(texts.iter().filter_map(|text| read(text).ok()));
    if patterns.is_empty() {
        read(texts[0])?;
    }
    Ok(patterns)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn known(text: &str) -> Result<KnownFindings> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, text).unwrap();
        KnownFindings::read(file.path())
    }

    #[test]
    fn a_known_file_takes_keys_ids_and_comments() {
        let listed = Finding::example("crash: in g");
        let text = format!(
            "\u{feff}# accepted\r\n\r\n  assertion:  x > 0\r\nwrong-sat: s {{a}}\r\nkey: wrong-sat: s {{b c}}\r\n{}",
            listed.id
        );
        let known = known(&text).unwrap();
        for key in [
            "assertion: x > 0",
            "wrong-sat: s {a}",
            "wrong-sat: s {b c}",
            "crash: in g",
        ] {
            assert!(known.contains(&Finding::example(key)), "{key}");
        }
        for key in ["assertion: x > 1", "wrong-sat: s {b}", "crash: x > 0"] {
            assert!(!known.contains(&Finding::example(key)), "{key}");
        }
    }

    #[test]
    fn a_key_hides_only_its_own_cause() {
        let accepts = |listed: &str, met: &str| {
            let known = known(&format!("invalid-model: m {{{listed}}}")).unwrap();
            known.contains(&Finding::example(&format!("invalid-model: m {{{met}}}")))
        };
        assert!(accepts("*", "*") && !accepts("*", "* div"));
        assert!(!accepts("call:assume", "call:assume call:push"));
        assert!(accepts("call:copy", "call:copy lucky"));
        assert!(accepts("tactic:a", "* tactic:a") && !accepts("tactic:a", "tactic:a tactic:b"));
    }

    #[test]
    fn a_variant_that_only_has_more_operators_needs_a_line_of_its_own() {
        let with_variant = |reason| Finding {
            variants: vec![Variant {
                id: "wrong-sat-00000001".into(),
                key: "wrong-sat: s {* div}".parse().unwrap(),
                reason,
            }],
            ..Finding::example("wrong-sat: s {*}")
        };
        let one = known("wrong-sat: s {*}").unwrap();
        assert!(one.contains(&with_variant(MergeReason::History)));
        assert!(!one.contains(&with_variant(MergeReason::Suspects)));
        let finding = with_variant(MergeReason::Features);
        assert!(!one.contains(&finding));
        assert_eq!(one.unlisted_variants(&finding), [&finding.variants[0].key]);
        let both = known("wrong-sat: s {*}\nwrong-sat: s {* div}").unwrap();
        assert!(both.contains(&finding) && both.unmatched(&[finding]).is_empty());
    }

    #[test]
    fn a_note_may_follow_a_key_or_an_id() {
        for key in [
            "crash: in f",
            "wrong-sat: s {a}",
            "assertion: x == #b0 in {lambda()#1}",
        ] {
            let finding = Finding::example(key);
            for note in ["", "  # reported upstream", "\t#12, see {b} # twice"] {
                for entry in [key, &finding.id] {
                    let known = known(&format!("{entry}{note}")).unwrap();
                    assert!(known.contains(&finding), "{entry}{note}");
                    assert!(!known.contains(&Finding::example("crash: in g")));
                }
            }
        }
    }

    #[test]
    fn lines_that_match_nothing_are_named() {
        let known = known("crash: in f\n\ncrash: in gg\nhang: elsewhere\n").unwrap();
        let findings = ["crash: in f", "hang: elsewhere"].map(Finding::example);
        let unmatched = known.unmatched(&findings);
        assert!(matches!(&unmatched[..], [line] if line.ends_with(":3: crash: in gg")));
        assert_eq!(
            known.nearest(&"crash: in ggg".parse().unwrap()),
            Some(&*unmatched[0])
        );
    }

    #[test]
    fn a_bad_line_is_named() {
        let error = format!("{:#}", known("# fine\nbogus: x # note\n").unwrap_err());
        assert!(
            error.ends_with(":2: `bogus` is not a kind of failure"),
            "{error}"
        );
    }
}
