//! What a CI job shows of a campaign: `junit.xml` and `summary.md`.

use super::html::markup::Text;
use super::terminal;
use crate::base::write_atomic;
use crate::campaign::Stats;
use crate::triage::{self, Finding, Known, markdown};
use anyhow::Result;
use std::path::Path;

const JUNIT: &str = "junit.xml";
const SUMMARY: &str = "summary.md";
/// GitHub refuses a summary of more than a MiB, so only this many findings are given with their inputs.
const INPUTS: usize = 20;
const INPUT_BYTES: usize = 4 << 10;

pub fn clear(dir: &Path) {
    [JUNIT, SUMMARY]
        .iter()
        .for_each(|file| _ = std::fs::remove_file(dir.join(file)));
}

/// Writes both files, and says whether any of `findings` fails the job.
pub fn write(dir: &Path, stats: &Stats, findings: &[Finding], known: &Known) -> Result<bool> {
    // A running campaign may have merged a finding away since it was listed.
    let input = |finding: &Finding| triage::repro(dir, finding).unwrap_or_default();
    write_atomic(&dir.join(JUNIT), junit(stats, findings, known, &input))?;
    write_atomic(&dir.join(SUMMARY), summary(stats, findings, known, &input))?;
    Ok(findings
        .iter()
        .any(|finding| known.excuse(finding).is_none()))
}

/// A test case for each finding, and one for the campaign, so that a clean run is not an empty suite.
fn junit(
    stats: &Stats,
    findings: &[Finding],
    known: &Known,
    input: &dyn Fn(&Finding) -> String,
) -> String {
    let (suite, overview) = (
        Text(format!("squall {}", stats.target)),
        Text(overview(stats)),
    );
    let mut cases = format!(
        "<testcase classname=\"{suite}\" name=\"campaign\"><system-out>{overview}</system-out></testcase>\n"
    );
    for finding in findings {
        let verdict = match known.excuse(finding) {
            Some(excuse) => format!("<skipped message=\"{excuse}\"/>"),
            None => {
                let (title, report) = (
                    Text(&finding.title),
                    Text(markdown::report(finding, &input(finding))),
                );
                format!(
                    "<failure type=\"{}\" message=\"{title}\">{report}</failure>",
                    finding.kind
                )
            }
        };
        cases += &format!(
            "<testcase classname=\"{suite}\" name=\"{}\">{verdict}</testcase>\n",
            Text(&finding.key)
        );
    }
    let skipped = findings
        .iter()
        .filter_map(|finding| known.excuse(finding))
        .count();
    let (tests, failures, time) = (
        findings.len() + 1,
        findings.len() - skipped,
        stats.elapsed_s,
    );
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n<testsuite name=\"{suite}\" tests=\"{tests}\" \
         failures=\"{failures}\" errors=\"0\" skipped=\"{skipped}\" time=\"{time:.3}\">\n{cases}</testsuite>\n</testsuites>\n"
    )
}

fn summary(
    stats: &Stats,
    findings: &[Finding],
    known: &Known,
    input: &dyn Fn(&Finding) -> String,
) -> String {
    let (new, excused): (Vec<_>, Vec<_>) = findings
        .iter()
        .partition(|finding| known.excuse(finding).is_none());
    let (target, overview) = (
        markdown::code(&stats.target),
        markdown::block(&overview(stats)),
    );
    let mut text = format!(
        "## Squall on {target}: {} new finding(s)\n\n{overview}\n",
        new.len()
    );
    if !stats.focus.is_empty() {
        let files = Vec::from_iter(stats.focus.iter().map(terminal::focus)).join("\n");
        text += &format!("\n### Focus\n\n{}\n", markdown::block(&files));
    }
    for (rank, finding) in new.into_iter().enumerate() {
        let (title, id) = (markdown::code(&finding.title), markdown::code(&finding.id));
        let key = markdown::code(&finding.key.to_string());
        text += &format!(
            "\n### {}: {title}\n\nIts folder is {id}. To accept it, add {key} to the known list.\n",
            finding.kind
        );
        if rank < INPUTS && finding.repro.bytes <= INPUT_BYTES {
            text += &format!("\n{}\n", markdown::block(&input(finding)));
        }
    }
    text += if excused.is_empty() {
        ""
    } else {
        "\n### Findings that fail no job\n\n"
    };
    let line = |finding: &Finding| {
        Some(format!(
            "- {}: {}\n",
            known.excuse(finding)?,
            markdown::code(&finding.key.to_string())
        ))
    };
    text + &String::from_iter(excused.into_iter().filter_map(line))
}

fn overview(stats: &Stats) -> String {
    console::strip_ansi_codes(&terminal::overview(stats)).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_new_findings_that_repeat_are_failures_and_their_text_stays_text() {
        let dir = tempfile::tempdir().unwrap();
        std::fs::write(dir.path().join("known"), "crash: old").unwrap();
        let known = Known::read(&dir.path().join("known")).unwrap();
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
        assert!(
            xml.contains(r#"tests="4" failures="1" errors="0" skipped="2""#),
            "{xml}"
        );
        assert!(
            xml.contains("message=\"a&#60;b &#38;&#38; &#34;`c`&#34;\"") && !xml.contains("a<b"),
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
