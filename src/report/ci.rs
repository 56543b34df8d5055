//! Writes what a CI job shows of a campaign: `junit.xml`, `summary.md` and `annotations.txt`.

use super::annotations::annotate;
use super::junit::{self, Case, Outcome};
use super::terminal;
use crate::base::write_atomic;
use crate::campaign::Stats;
use crate::triage::{self, Damaged, Finding, KnownFindings, Store, markdown};
use anyhow::Result;
use std::path::Path;
use std::time::Duration;

const JUNIT: &str = "junit.xml";
const SUMMARY: &str = "summary.md";
const ANNOTATIONS: &str = "annotations.txt";
/// GitHub refuses a summary of more than a MiB, so only this many inputs are quoted, and only up to this size.
const MAX_INPUTS: usize = 20;
const MAX_INPUT_BYTES: usize = 4 << 10;

/// Removes the files, so that a job which fails early does not show an earlier run's result.
pub fn clear(dir: &Path) {
    for file in [JUNIT, SUMMARY, ANNOTATIONS] {
        let _ = std::fs::remove_file(dir.join(file));
    }
}

/// Writes the files, and says whether any of `findings` fails the job.
pub fn write(
    dir: &Path,
    stats: &Stats,
    findings: &[Finding],
    known: &KnownFindings,
) -> Result<bool> {
    let job = Job {
        dir,
        stats,
        findings,
        known,
        damaged: Store::at(dir).find_damaged()?,
    };
    let suite = format!("squall {}", stats.target);
    let time = Duration::try_from_secs_f64(stats.elapsed_s).unwrap_or_default();
    junit::write(&dir.join(JUNIT), &suite, time, job.test_cases())?;
    write_atomic(&dir.join(SUMMARY), job.summary())?;
    let annotations = job
        .new_findings()
        .map(|finding| annotate(finding, &stats.focus));
    write_atomic(&dir.join(ANNOTATIONS), String::from_iter(annotations))?;
    Ok(job.new_findings().next().is_some())
}

/// The result of a campaign, as a CI job reports it.
struct Job<'a> {
    dir: &'a Path,
    stats: &'a Stats,
    findings: &'a [Finding],
    known: &'a KnownFindings,
    damaged: Vec<Damaged>,
}

impl Job<'_> {
    fn new_findings(&self) -> impl Iterator<Item = &Finding> {
        let findings = self.findings.iter();
        findings.filter(|finding| self.known.excuse(finding).is_none())
    }

    fn input(&self, finding: &Finding) -> String {
        // A running campaign may have merged the finding away since it was listed.
        triage::repro(self.dir, finding).unwrap_or_default()
    }

    fn overview(&self) -> String {
        console::strip_ansi_codes(&terminal::overview(self.stats)).into()
    }

    /// A case for each finding, and one for the campaign, so that a clean run is not an empty suite.
    fn test_cases(&self) -> Vec<Case> {
        let mut cases = vec![Case {
            name: "campaign".into(),
            outcome: Outcome::Passed {
                output: self.overview(),
            },
        }];
        cases.extend(self.findings.iter().map(|finding| Case {
            name: finding.key.to_string(),
            outcome: match self.known.excuse(finding) {
                Some(excuse) => Outcome::Skipped {
                    reason: excuse.into(),
                },
                None => Outcome::Failed {
                    kind: finding.kind.to_string(),
                    title: finding.title.clone(),
                    details: markdown::report(finding, &self.input(finding)),
                },
            },
        }));
        cases.extend(self.damaged.iter().map(|damaged| Case {
            name: damaged.id.clone(),
            outcome: Outcome::Error {
                reason: damaged.to_string(),
            },
        }));
        cases
    }

    fn summary(&self) -> String {
        let damage = match self.damaged.len() {
            0 => String::new(),
            count => format!(", {count} damaged"),
        };
        let mut text = format!(
            "## Squall on {}: {} new finding(s){damage}\n\n{}\n",
            markdown::code(&self.stats.target),
            self.new_findings().count(),
            markdown::block(&self.overview())
        );
        if !self.stats.focus.is_empty() {
            let files = Vec::from_iter(self.stats.focus.iter().map(terminal::focus)).join("\n");
            let total = terminal::focus_total(&self.stats.focus);
            text += &format!("\n### Focus\n\n{total}\n{}\n", markdown::block(&files));
        }
        for (rank, finding) in self.new_findings().enumerate() {
            text += &format!(
                "\n### {}: {}\n\nIts folder is {}. To accept it, add {} to the known list.\n",
                finding.kind,
                markdown::code(&finding.title),
                markdown::code(&finding.id),
                markdown::code(&finding.key.to_string())
            );
            if let Some(comparison) = &finding.comparison {
                text += &format!(
                    "Against the baseline it is {}.\n",
                    markdown::code(&comparison.to_string())
                );
            }
            if rank < MAX_INPUTS && finding.repro.bytes <= MAX_INPUT_BYTES {
                text += &format!("\n{}\n", markdown::block(&self.input(finding)));
            }
        }
        let damaged = self
            .damaged
            .iter()
            .map(|damaged| markdown::code(&damaged.to_string()));
        let excused = self.findings.iter().filter_map(|finding| {
            let key = markdown::code(&finding.key.to_string());
            Some(format!("{}: {key}", self.known.excuse(finding)?))
        });
        text + &list("Damaged findings", damaged) + &list("Findings that fail no job", excused)
    }
}

/// A Markdown list under a heading; nothing if there are no items.
fn list(heading: &str, items: impl Iterator<Item = String>) -> String {
    match String::from_iter(items.map(|item| format!("- {item}\n"))) {
        items if items.is_empty() => items,
        items => format!("\n### {heading}\n\n{items}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_new_findings_that_repeat_are_failures_and_their_text_stays_text() {
        let dir = tempfile::tempdir().unwrap();
        std::fs::write(dir.path().join("known"), "crash: old").unwrap();
        let known = KnownFindings::read(&dir.path().join("known")).unwrap();
        let flaky = Finding {
            reproducible_alone: false,
            ..Finding::example("crash: odd")
        };
        let findings = [
            Finding::example("crash: old"),
            flaky,
            Finding::example("assertion: a<b && \"`c`\""),
        ];
        assert!(!write(dir.path(), &Stats::default(), &findings[..2], &known).unwrap());
        assert!(write(dir.path(), &Stats::default(), &findings, &known).unwrap());
        let [xml, text] =
            [JUNIT, SUMMARY].map(|file| std::fs::read_to_string(dir.path().join(file)).unwrap());
        for piece in [
            r#"tests="4""#,
            r#"failures="1""#,
            r#"errors="0""#,
            r#"skipped="2""#,
        ] {
            assert!(xml.contains(piece), "{piece} in {xml}");
        }
        assert!(
            xml.contains("message=\"a&lt;b &amp;&amp; &quot;`c`&quot;\"") && !xml.contains("a<b"),
            "{xml}"
        );
        assert!(
            text.contains("1 new finding") && text.contains("### assertion: `` a<b && \"`c`\" ``"),
            "{text}"
        );
        assert!(
            text.contains("- known: `crash: old`\n- did not repeat alone: `crash: odd`"),
            "{text}"
        );
    }
}
