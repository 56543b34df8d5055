//! Lists findings for a terminal, by rank, and gives a run's verdict.

use super::terminal::{headline, printable};
use crate::triage::{self, BaselineStatus, Finding, KnownFindings, Rank};
use console::style;
use std::path::Path;

/// How many findings of one rank are listed.
const MAX_LISTED: usize = 15;
/// How many findings of one rank have their input shown, and how much of it.
const MAX_INPUTS: usize = 5;
const MAX_INPUT_LINES: usize = 10;
const MAX_LINE_CHARS: usize = 160;

/// How much of a long list is printed.
#[derive(Clone, Copy, PartialEq)]
pub enum Length {
    Brief,
    Whole,
}

/// The findings under a heading for each rank, each with its folder. Those that the baseline has too are listed apart.
pub fn findings(findings: &[Finding], known: &KnownFindings, out: &Path, length: Length) -> String {
    let (old, others): (Vec<_>, Vec<_>) = findings.iter().partition(|finding| finding.is_old());
    let mut groups = Vec::from_iter(Rank::ALL.map(|rank| {
        let members = others
            .iter()
            .copied()
            .filter(|finding| finding.rank() == rank);
        (Some(rank), Vec::from_iter(members))
    }));
    groups.push((None, old));
    groups.retain(|(_, members)| !members.is_empty());
    // What a change brought is never folded away, whatever its rank.
    let is_new = |finding: &Finding| finding.novelty() == Some(triage::BaselineStatus::New);
    let mut text = String::new();
    for (place, (rank, members)) in groups.iter_mut().enumerate() {
        members.sort_by_key(|finding| known.contains(finding));
        let heading = rank.map_or("Old findings, which the baseline has too", Rank::heading);
        text += &format!("\n{} ({})\n", style(heading).bold(), members.len());
        let has_new = members.iter().any(|finding| is_new(finding));
        let is_folded = *rank == Some(Rank::Rest) && place > 0 && !has_new;
        let listed = match length {
            Length::Whole => members.len(),
            Length::Brief if is_folded => 0,
            Length::Brief => members.len().min(MAX_LISTED),
        };
        for (index, finding) in members[..listed].iter().enumerate() {
            text += &entry(finding, known, out);
            let matters_most = *rank == Some(Rank::PlainWrongResult) || is_new(finding);
            if matters_most && index < MAX_INPUTS && !known.contains(finding) {
                text += &input(finding, out);
            }
        }
        let command = format!("`squall status {} --all`", out.display());
        match (listed, members.len() - listed) {
            (_, 0) => {}
            (0, _) => text += &format!("  {command} lists them.\n"),
            (_, more) => text += &format!("  {command} lists the other {more}.\n"),
        }
    }
    if !findings.is_empty() {
        text += "\nxN counts the tests that failed in that way. [plain] means that text shows it, with default options.\n";
    }
    let unfinished = findings.iter().filter(|finding| finding.unfinished());
    let (unbuilt, unreduced): (Vec<_>, Vec<_>) = unfinished.partition(|finding| finding.reduced);
    if !unbuilt.is_empty() || !unreduced.is_empty() {
        text += &format!(
            "Findings not yet reduced: {}; reduced, but with reproducers not yet run: {}.\n\
             `squall reduce {}` finishes their reduction and reproducers.\n",
            unreduced.len(),
            unbuilt.len(),
            out.display()
        );
    }
    text
}

fn entry(finding: &Finding, known: &KnownFindings, out: &Path) -> String {
    let label = match finding.novelty() {
        _ if known.contains(finding) => "(known) ".into(),
        Some(novelty) => format!("({novelty}) "),
        None => String::new(),
    };
    let folder = triage::folder(out, &finding.id);
    let mut text = format!("  {label}{}\n    {}\n", headline(finding), folder.display());
    if let Some(comparison) = &finding.comparison
        && comparison.novelty == BaselineStatus::Undecided
    {
        text += &format!("    {}\n", printable(&comparison.reason));
    }
    text
}

/// The start of the finding's input, and what was wrong with the answer.
fn input(finding: &Finding, out: &Path) -> String {
    // A running campaign may have merged the finding away since it was listed.
    let input = triage::shown_input(finding, &triage::repro(out, finding).unwrap_or_default());
    let mut lines = Vec::from_iter(input.lines().take(MAX_INPUT_LINES).map(String::from));
    match input.lines().count() - lines.len() {
        0 => {}
        more => lines.push(format!("... and {more} more line(s)")),
    }
    let failure = &finding.failure;
    lines.push(format!(
        "; expected {}, got {}",
        failure.expected, failure.actual
    ));
    let show = |line: &String| {
        format!(
            "      {}\n",
            console::truncate_str(&printable(line), MAX_LINE_CHARS, "...")
        )
    };
    lines.iter().map(show).collect()
}

/// The last line of a run. `met` are the findings that it met, the most important first.
pub fn verdict(met: &[Finding], known: &KnownFindings, out: &Path, is_conclusive: bool) -> String {
    let new = Vec::from_iter(met.iter().filter(|finding| known.excuse(finding).is_none()));
    let Some(first) = new.first() else {
        return match (is_conclusive, met.len()) {
            (false, _) => format!(
                "{} this run does not count as a pass.\n",
                style("INCONCLUSIVE:").yellow().bold()
            ),
            (true, 0) => format!("{} no test failed.\n", style("PASSED:").green().bold()),
            (true, excused) => format!(
                "{} nothing new; {excused} finding(s) are known, old or did not repeat.\n",
                style("PASSED:").green().bold()
            ),
        };
    };
    let wrong = new
        .iter()
        .filter(|finding| finding.rank() == Rank::PlainWrongResult);
    let wrong = match wrong.count() {
        0 => String::new(),
        count => format!(", {count} of them wrong answer(s) with default options"),
    };
    format!(
        "{} {} new finding(s){wrong}. Start with `squall report {}`.\n",
        style("FAILED:").red().bold(),
        new.len(),
        triage::folder(out, &first.id).display()
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Tier;
    use crate::triage::Store;

    #[test]
    fn plain_wrong_answers_lead_with_their_input_and_the_last_rank_is_folded() {
        let dir = tempfile::tempdir().unwrap();
        let out = dir.path();
        let plain = |key| Finding {
            plain: true,
            ..Finding::example(key)
        };
        let rare = Finding {
            tier: Tier::Experimental,
            ..Finding::example("wrong-unsat: rare {a}")
        };
        let all = [
            rare.clone(),
            Finding::example("crash: tuned"),
            plain("crash: bare"),
            plain("wrong-sat: gross {b}"),
        ];
        for finding in &all {
            let input = format!("; squall version 1\n(echo {})\n", finding.title);
            Store::at(out)
                .writer()
                .unwrap()
                .create(finding, "", &input)
                .unwrap();
        }
        let known = &KnownFindings::default();
        let text = findings(&all, known, out, Length::Brief);
        let places = [
            "Wrong answers",
            "(echo gross)",
            ": bare",
            ": tuned",
            "experimental",
            "--all",
        ];
        assert!(
            places.map(|piece| text.find(piece).unwrap()).is_sorted(),
            "{text}"
        );
        assert!(
            !text.contains("rare") && !text.contains("(echo bare)"),
            "{text}"
        );
        assert!(findings(&all, known, out, Length::Whole).contains(": rare"));
        assert!(findings(&[rare], known, out, Length::Brief).contains(": rare"));

        assert!(verdict(&all, known, out, true).contains("4 new finding(s), 1 of them wrong"));
        assert!(verdict(&[], known, out, true).contains("PASSED"));
        assert!(verdict(&[], known, out, false).contains("INCONCLUSIVE"));
    }
}
