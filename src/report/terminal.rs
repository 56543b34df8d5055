//! A campaign's figures and findings, as text for a terminal.

use crate::campaign::{Node, Progress, Stats, Summary, now};
use crate::triage::{self, Finding, Known};
use console::{Term, style};
use std::fmt::Write;
use std::path::Path;

/// How many items a list in the summary shows.
const LISTED: usize = 10;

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

pub fn overview(stats: &Stats) -> String {
    let (counts, answers) = (&stats.counts, &stats.counts.answers);
    let rate = |count: u64| {
        format!(
            "{count} ({:.0}/s)",
            count as f64 / stats.elapsed_s.max(1e-3)
        )
    };
    let share = |seconds: f64| percent(seconds, counts.time.total_s);
    let edges = match (stats.edges_total, stats.feedback) {
        (0, _) => "none: the target is not instrumented, so it is fuzzed blind".into(),
        // A directory that was stored without these figures has 0 for them.
        (total, true) if stats.judged_edges == 0 => {
            format!(
                "{} of {total} ({})",
                stats.edges,
                percent(stats.edges as f64, total as f64)
            )
        }
        (total, true) => format!(
            "{} of {total} ({}), {} in judged tests",
            stats.edges,
            percent(stats.edges as f64, total as f64),
            stats.judged_edges
        ),
        (total, false) => format!("{} of {total}, without feedback", stats.edges),
    };
    let rows = [
        (
            "tests",
            format!(
                "{}, {} rejected, {} timed out",
                rate(counts.tests),
                counts.rejected,
                counts.timeouts
            ),
        ),
        (
            "checks",
            format!(
                "{}, {} unchecked; {} other judgements",
                rate(counts.checks),
                counts.unchecked,
                counts.other_judgements
            ),
        ),
        (
            "answers",
            format!(
                "{} sat, {} unsat, {} unknown, {} at a limit",
                answers.sat, answers.unsat, answers.unknown, answers.limit
            ),
        ),
        ("edges", edges),
        (
            "corpus",
            format!(
                "{} entries; {} seeds used, {} skipped",
                stats.corpus, counts.seeds_used, stats.seeds_skipped
            ),
        ),
        ("time", {
            let (target, limited) = (share(counts.time.target_s), share(counts.time.limited_s));
            let (reference, triage) = (share(counts.time.reference_s), share(counts.time.triage_s));
            format!("{target} target ({limited} at limits), {reference} reference, {triage} triage")
        }),
        (
            "judged",
            format!(
                "{} of the time; {} plain",
                share(counts.time.judged_s),
                share(counts.time.plain_s)
            ),
        ),
        (
            "findings",
            format!("{}, from {} failing tests", stats.findings, counts.failures),
        ),
    ];
    let title = format!(
        "{} {}, {} on {} job(s), seed {}",
        stats.target,
        stats.version,
        clock(stats.elapsed_s),
        stats.jobs,
        stats.seed
    );
    rows.iter()
        .filter(|(name, _)| *name != "judged" || counts.time.judged_s > 0.0)
        .fold(
            format!("{}\n", style(title).bold()),
            |text, (name, value)| text + &format!("  {name:<9}{value}\n"),
        )
}

pub(super) fn headline(finding: &Finding) -> String {
    // A title may quote the solver or the input, and must not steer the terminal.
    let title: String = finding
        .title
        .chars()
        .map(|c| if c.is_control() { ' ' } else { c })
        .take(140)
        .collect();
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

pub fn summary(summary: &Summary, known: &Known, out: &Path) -> String {
    let (stats, counts) = (&summary.stats, &summary.stats.counts);
    let mut text = format!(
        "{:<18}{:>9}{:>8}{:>11}{:>10}{:>9}{:>8}\n",
        "source", "tests", "kept", "new edges", "failures", "limited", "time"
    );
    let total: f64 = counts.sources.values().map(|source| source.time_s).sum();
    for (name, source) in &counts.sources {
        let (share, s) = (percent(source.time_s, total), source);
        let _ = writeln!(
            text,
            "{name:<18}{:>9}{:>8}{:>11}{:>10}{:>9}{share:>8}",
            s.tests, s.kept, s.new_edges, s.failures, s.limited
        );
    }
    text += &list("Skipped", counts.skipped.values().cloned().collect());
    let faults = counts
        .internal_errors
        .iter()
        .map(|(message, count)| format!("x{count}: {message}"));
    text += &list(
        "Faults in Squall itself, with their inputs in aside/internal",
        faults.collect(),
    );
    text += &list("Focus", stats.focus.iter().map(focus).collect());
    text += &format!("\n{}", overview(stats));
    text + &findings(&summary.findings, known, out)
}

pub fn findings(findings: &[Finding], known: &Known, out: &Path) -> String {
    let mut text = String::new();
    for finding in findings {
        let label = if known.contains(finding) {
            "(known) "
        } else {
            ""
        };
        let _ = writeln!(
            text,
            "    {label}{}\n      {}",
            headline(finding),
            triage::folder(out, &finding.id).display()
        );
    }
    if findings.iter().any(Finding::unfinished) {
        let _ = writeln!(
            text,
            "`squall reduce {}` finishes their reduction and reproducers.",
            out.display()
        );
    }
    text
}

/// A line for each machine or array task.
pub fn nodes(stats: &Stats) -> String {
    let mut nodes = Vec::from_iter(&stats.nodes);
    // Task 2 comes before task 10.
    nodes.sort_by_key(|(name, _)| name.len());
    let earlier = stats
        .counts
        .tests
        .saturating_sub(nodes.iter().map(|(_, node)| node.tests).sum());
    let earlier = if earlier > 0 {
        format!("earlier runs: {earlier} tests\n")
    } else {
        String::new()
    };
    earlier
        + &String::from_iter(nodes.into_iter().map(
            |(
                name,
                Node {
                    host,
                    jobs,
                    tests,
                    heard_at,
                    ended,
                },
            )| {
                let place = if name == host {
                    name.clone()
                } else {
                    format!("{name} on {host}")
                };
                let state = if *ended { "ended" } else { "last heard" };
                format!(
                    "{place}: {jobs} job(s), {tests} tests, {state} {} ago\n",
                    clock(now() - heard_at)
                )
            },
        ))
}

pub(super) fn focus(file: &Progress) -> String {
    let ranges = |lines: &[u32]| {
        let runs = lines.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
            [first, .., last] => format!("{first}-{last}"),
            _ => run[0].to_string(),
        });
        if lines.is_empty() {
            "none".into()
        } else {
            Vec::from_iter(runs).join(", ")
        }
    };
    match file.reached.len() + file.never.len() {
        0 => format!(
            "{}: {} of {} edges",
            file.file, file.edges, file.edges_total
        ),
        _ => format!(
            "{}: lines reached: {}; never: {}",
            file.file,
            ranges(&file.reached),
            ranges(&file.never)
        ),
    }
}

fn list(title: &str, items: Vec<String>) -> String {
    let mut text = if items.is_empty() {
        String::new()
    } else {
        format!("\n{title}:\n")
    };
    items
        .iter()
        .take(LISTED)
        .for_each(|item| _ = writeln!(text, "  {item}"));
    if items.len() > LISTED {
        let _ = writeln!(text, "  and {} more, in stats.json", items.len() - LISTED);
    }
    text
}

fn percent(part: f64, whole: f64) -> String {
    format!(
        "{:.1}%",
        if whole > 0.0 {
            100.0 * part / whole
        } else {
            0.0
        }
    )
}

pub(super) fn clock(seconds: f64) -> String {
    let seconds = seconds as u64;
    format!(
        "{}:{:02}:{:02}",
        seconds / 3600,
        seconds / 60 % 60,
        seconds % 60
    )
}
