//! Writes a campaign's figures and findings as text for a terminal.

use super::summary::{Length, findings};
use super::{coverage, percent};
use crate::campaign::{FileCoverage, Node, Progress, Stats, Summary, now};
use crate::triage::{Finding, KnownFindings};
use console::{Term, style};
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;

/// How many items a list in the summary shows.
const MAX_LISTED: usize = 10;
/// How many reasons for rejections, and how many lines of a known list, the summary shows.
const MAX_LISTED_BRIEFLY: usize = 5;
const MAX_TITLE_CHARS: usize = 140;

/// By its convention an empty `NO_COLOR` counts as unset, which `console` does not know.
pub fn choose_colours() {
    let is = |name, value: &str| std::env::var_os(name).is_some_and(|own| own == value);
    if is("NO_COLOR", "") && !is("CLICOLOR", "0") && !console::is_dumb() {
        console::set_colors_enabled(console::colors_enabled() || Term::stdout().is_term());
        console::set_colors_enabled_stderr(
            console::colors_enabled_stderr() || Term::stderr().is_term(),
        );
    }
}

/// A heading and a few lines of figures. The live panel and the closing summary both show it.
pub fn overview(stats: &Stats) -> String {
    let counts = &stats.counts;
    let answers = &counts.answers;
    let time = &counts.time;
    let rate = |count: u64| {
        format!(
            "{count} ({:.0}/s)",
            count as f64 / stats.elapsed_s.max(1e-3)
        )
    };
    let share = |seconds: f64| format!("{:.1}%", percent(seconds, time.total_s));
    let title = format!(
        "{} {}, {} on {} job(s), seed {}",
        stats.target,
        stats.version,
        clock(stats.elapsed_s),
        stats.jobs,
        stats.seed
    );
    let mut text = format!("{}\n", style(title).bold());
    let mut row = |name: &str, value: String| text += &format!("  {name:<9}{value}\n");
    row(
        "tests",
        format!(
            "{}, {} rejected, {} timed out",
            rate(counts.tests),
            counts.rejected,
            counts.timeouts
        ),
    );
    row(
        "checks",
        format!(
            "{}, {} unchecked; {} other judgements",
            rate(counts.checks),
            counts.unchecked,
            counts.other_judgements
        ),
    );
    row(
        "answers",
        format!(
            "{} sat, {} unsat, {} unknown, {} at a limit",
            answers.sat, answers.unsat, answers.unknown, answers.limit
        ),
    );
    row("edges", edges(stats));
    row(
        "corpus",
        format!(
            "{} entries; {} seeds used, {} skipped",
            stats.corpus, counts.seeds_used, stats.seeds_skipped
        ),
    );
    row(
        "time",
        format!(
            "{} target ({} at limits), {} reference, {} triage",
            share(time.target_s),
            share(time.limited_s),
            share(time.reference_s),
            share(time.triage_s)
        ),
    );
    // A directory that was stored without this figure has 0 for it.
    if time.judged_s > 0.0 {
        row(
            "judged",
            format!(
                "{} of the time; {} plain",
                share(time.judged_s),
                share(time.plain_s)
            ),
        );
    }
    row(
        "findings",
        format!("{}, from {} failing tests", stats.findings, counts.failures),
    );
    text
}

fn edges(stats: &Stats) -> String {
    let reached = format!("{} of {}", stats.edges, stats.edges_total);
    let share = percent(stats.edges as f64, stats.edges_total as f64);
    if stats.edges_total == 0 {
        "none: the target is not instrumented, so it is fuzzed blind".into()
    } else if !stats.feedback {
        format!("{reached}, without feedback")
    } else if stats.judged_edges == 0 {
        // A directory that was stored without this figure has 0 for it.
        format!("{reached} ({share:.1}%)")
    } else {
        format!(
            "{reached} ({share:.1}%), {} in judged tests",
            stats.judged_edges
        )
    }
}

/// A finding in one line.
pub(super) fn headline(finding: &Finding) -> String {
    let title = String::from_iter(printable(&finding.title).chars().take(MAX_TITLE_CHARS));
    let label = match (finding.reproducible_alone, finding.plain) {
        (false, _) => " [did not repeat alone]",
        (true, true) => " [plain]",
        (true, false) => "",
    };
    format!(
        "{} x{}{label}: {title}",
        style(finding.kind).red(),
        finding.count
    )
}

/// Text from a solver or an input must not steer the terminal.
pub(super) fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// What a campaign prints when it ends. `out` is its directory.
pub fn summary(summary: &Summary, known: &KnownFindings, out: &Path) -> String {
    let stats = &summary.stats;
    let counts = &stats.counts;
    let counted = |messages| {
        let messages = commonest_first(messages).into_iter();
        Vec::from_iter(messages.map(|(message, count)| format!("{count} test(s): {message}")))
    };
    let skipped = Vec::from_iter(counts.skipped.values().cloned());
    let focus = Vec::from_iter(stats.focus.iter().map(focus));
    let faults = "Faults in Squall itself, with their inputs in aside/internal";
    [
        overview(stats),
        findings(&summary.findings, known, out, Length::Brief),
        match summary.findings.len().saturating_sub(summary.met.len()) {
            0 => String::new(),
            earlier => format!(
                "This run did not meet {earlier} of these findings. `squall check {}` says which are fixed.\n",
                out.display()
            ),
        },
        list("Skipped", &skipped, MAX_LISTED, ", in stats.json"),
        list(
            "Main reasons for rejections",
            &counted(&counts.rejections),
            MAX_LISTED_BRIEFLY,
            ", in stats.json",
        ),
        list(
            faults,
            &counted(&counts.internal_errors),
            MAX_LISTED,
            ", in stats.json",
        ),
        list("Focus", &focus, MAX_LISTED, ", in stats.json"),
        unmatched(known, &summary.findings),
    ]
    .concat()
}

/// A table of what each generator and mutator has yielded.
pub fn sources(stats: &Stats) -> String {
    let sources = &stats.counts.sources;
    let total_s: f64 = sources.values().map(|source| source.time_s).sum();
    let mut text = format!(
        "{:<18}{:>9}{:>8}{:>11}{:>10}{:>9}{:>8}\n",
        "source", "tests", "kept", "new edges", "failures", "limited", "time"
    );
    for (name, source) in sources {
        text += &format!(
            "{name:<18}{:>9}{:>8}{:>11}{:>10}{:>9}{:>7.1}%\n",
            source.tests,
            source.kept,
            source.new_edges,
            source.failures,
            source.limited,
            percent(source.time_s, total_s)
        );
    }
    text
}

/// Messages with their counts, the highest count first.
pub(super) fn commonest_first(counts: &BTreeMap<String, u64>) -> Vec<(&str, u64)> {
    let mut messages = Vec::from_iter(counts.iter().map(|(message, count)| (&**message, *count)));
    messages.sort_by_key(|(_, count)| Reverse(*count));
    messages
}

/// Names the lines of the known list that match no finding. Their bugs may be fixed, or the lines misspelt.
pub fn unmatched(known: &KnownFindings, findings: &[Finding]) -> String {
    let lines = known.unmatched(findings);
    let unlisted = findings
        .iter()
        .flat_map(|finding| known.unlisted_variants(finding));
    let unlisted = Vec::from_iter(unlisted.map(ToString::to_string));
    let heading = "Variants of known findings that may be other bugs, and are not listed";
    list(heading, &unlisted, MAX_LISTED, "")
        + &list(
            "Known entries that matched no finding",
            &lines,
            MAX_LISTED_BRIEFLY,
            "",
        )
}

/// Names the largest parts of an instrumented solver that no test reached.
pub fn never_ran(files: &[FileCoverage]) -> String {
    let parts = coverage::never_ran(files).into_iter();
    let parts = Vec::from_iter(parts.map(|part| format!("{} ({} edges)", part.file, part.edges)));
    let rest = "; `squall report --files` lists every file";
    list(
        "Parts of the solver that never ran",
        &parts,
        MAX_LISTED_BRIEFLY,
        rest,
    )
}

/// A line for each machine or array task.
pub fn nodes(stats: &Stats) -> String {
    let mut nodes = Vec::from_iter(&stats.nodes);
    // Task 2 comes before task 10.
    nodes.sort_by_key(|(name, _)| name.len());
    let current_tests = nodes.iter().map(|(_, node)| node.tests).sum();
    let mut text = match stats.counts.tests.saturating_sub(current_tests) {
        0 => String::new(),
        earlier => format!("earlier runs: {earlier} tests\n"),
    };
    text.extend(nodes.into_iter().map(|(name, node)| node_line(name, node)));
    text
}

fn node_line(name: &str, node: &Node) -> String {
    let place = match name == node.host {
        true => name.into(),
        false => format!("{name} on {}", node.host),
    };
    let state = if node.ended { "ended" } else { "last heard" };
    let ago = clock(now() - node.heard_at);
    format!(
        "{place}: {} job(s), {} tests, {state} {ago} ago\n",
        node.jobs, node.tests
    )
}

/// How much of one file of the `--focus` has run.
pub(super) fn focus(file: &Progress) -> String {
    if file.reached.is_empty() && file.never.is_empty() {
        return format!(
            "{}: {} of {} edges",
            file.file, file.edges, file.edges_total
        );
    }
    let mut text = format!("{}: lines reached: {}", file.file, ranges(&file.reached));
    if !file.unjudged.is_empty() {
        text += &format!("; only by unjudged tests: {}", ranges(&file.unjudged));
    }
    text + "; never: " + &ranges(&file.never)
}

/// A sentence on how much of a `--focus` was tested, or nothing if the focus is whole files.
pub fn focus_total(files: &[Progress]) -> String {
    let count = |lines: fn(&Progress) -> usize| files.iter().map(lines).sum::<usize>();
    let judged = count(|file| file.reached.len() - file.unjudged.len());
    match count(|file| file.reached.len() + file.never.len()) {
        0 if files.is_empty() => "The focus has no code, so no test was aimed at it.\n".into(),
        0 => String::new(),
        lines => {
            format!("Judged tests ran {judged} of the {lines} focused line(s) that have code.\n")
        }
    }
}

/// Sorted line numbers, as in `3-5, 9`.
fn ranges(lines: &[u32]) -> String {
    if lines.is_empty() {
        return "none".into();
    }
    let runs = lines.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    });
    Vec::from_iter(runs).join(", ")
}

/// The first `max` items under a title, or nothing if there are none. `rest` says where the others are.
fn list(title: &str, items: &[String], max: usize, rest: &str) -> String {
    if items.is_empty() {
        return String::new();
    }
    let mut text = format!("\n{title}:\n");
    text.extend(
        items
            .iter()
            .take(max)
            .map(|item| format!("  {}\n", printable(item))),
    );
    if items.len() > max {
        text += &format!("  and {} more{rest}\n", items.len() - max);
    }
    text
}

/// Seconds as `H:MM:SS`.
pub(super) fn clock(seconds: f64) -> String {
    let seconds = seconds as u64;
    format!(
        "{}:{:02}:{:02}",
        seconds / 3600,
        seconds / 60 % 60,
        seconds % 60
    )
}
