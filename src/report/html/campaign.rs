//! The page of a fuzzing campaign.

use super::chart::{self, Point, XAxis};
use super::findings::Findings;
use super::parts::{count, note, table};
use super::{Section, page, save};
use crate::campaign::{FileCoverage, Stats};
use crate::report::{coverage, percent, terminal};
use anyhow::Result;
use maud::{Markup, html};
use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// With no more source folders than this, their files are shown unfolded.
const MAX_OPEN_FOLDERS: usize = 2;

/// Writes the page into the campaign directory `dir`, and gives its path.
pub fn write(dir: &Path, stats: &Stats, coverage: &[FileCoverage]) -> Result<PathBuf> {
    save(dir, &campaign_page(stats, &Findings::read(dir)?, coverage))
}

fn campaign_page(stats: &Stats, findings: &Findings, files: &[FileCoverage]) -> String {
    let mut sections = findings.sections();
    let folded = |label: &str, body: Markup| html! { @if !body.0.is_empty() { details.fold { summary { (label) } (body) } } };
    let details = html! {
        (folded("What each generator and mutator yielded", sources(stats)))
        (folded("Why the solver rejected tests", rejections(stats)))
        (folded("Coverage by source folder and file", coverage(stats, files)))
        (folded("Nodes", nodes(stats)))
        (folded("The solver's build", note(&stats.build)))
    };
    sections.extend([
        (
            "Focus",
            html! { @for file in &stats.focus { div { (terminal::focus(file)) } } },
        ),
        progress(stats),
        ("Answers", answers(stats)),
        ("More about the campaign", details),
    ]);
    // A library's path would fill a narrow screen, so it stands below the title.
    let (name, argument) = stats.target.split_once(':').unwrap_or((&stats.target, ""));
    let name = if name == "cmd" { argument } else { name };
    let title = format!("Squall on {name} {}", stats.version);
    page(&title, overview(stats, findings.sound.len()), &sections)
}

fn overview(stats: &Stats, findings: usize) -> Markup {
    let time = humantime::format_duration(Duration::from_secs(stats.elapsed_s as u64));
    html! {
        @if stats.target.contains(':') { (note(&stats.target)) }
        div.tiles {
            div { b { (count(findings as u64)) } "findings" }
            div { b { (time) } "on " (stats.jobs) " job(s), seed " (stats.seed) }
            div { b { (count(stats.counts.tests)) } "tests" }
            div { b { (count(stats.counts.checks)) } "checks" }
            @if stats.edges_total > 0 {
                div {
                    b { (count(stats.edges)) } "of " (count(stats.edges_total)) " edges"
                    // A directory that was stored without this figure has 0 for it.
                    @if stats.judged_edges > 0 { ", " (count(stats.judged_edges)) " in judged tests" }
                }
            } @else {
                div { b { "blind" } "no coverage" }
            }
            div { b { (count(stats.corpus)) } "in the corpus" }
        }
    }
}

/// Edges over time, or for a target without coverage, tests over time.
fn progress(stats: &Stats) -> Section {
    let is_blind = stats.edges_total == 0;
    let title = if is_blind {
        "Tests over time"
    } else {
        "Edges over time"
    };
    let point = |x, edges, tests| Point {
        x,
        y: if is_blind { tests } else { edges },
    };
    let samples = stats.history.iter();
    let mut points = Vec::from_iter(samples.map(|at| point(at.elapsed_s, at.edges, at.tests)));
    points.push(point(stats.elapsed_s, stats.edges, stats.counts.tests));
    (title, chart::curves(title, XAxis::Seconds, &[points]))
}

fn nodes(stats: &Stats) -> Markup {
    let rows = stats.nodes.iter().map(|(name, node)| {
        [
            name.clone(),
            node.host.clone(),
            node.jobs.to_string(),
            count(node.tests),
        ]
    });
    html! { @if stats.nodes.len() > 1 { (table(["Node", "Host", "Jobs", "Tests"], rows)) } }
}

fn answers(stats: &Stats) -> Markup {
    let counts = &stats.counts;
    let mix = [
        ("sat", counts.answers.sat),
        ("unsat", counts.answers.unsat),
        ("unknown", counts.answers.unknown),
        ("limit", counts.answers.limit),
    ];
    let total: f64 = mix.iter().map(|(_, number)| *number as f64).sum();
    html! {
        div.mix { @for (name, number) in mix { i.(name) style={ "flex:" (number) } {} } }
        div.legend {
            @for (name, number) in mix {
                span { i.(name) {} (format!("{name} {} ({:.1}%)", count(number), percent(number as f64, total))) }
            }
        }
        p.note {
            (count(counts.unchecked)) " answers went unchecked. "
            (count(counts.other_judgements)) " other replies were judged. "
            (count(counts.rejected)) " tests were rejected, and " (count(counts.timeouts)) " timed out."
        }
    }
}

fn rejections(stats: &Stats) -> Markup {
    let reasons = terminal::commonest_first(&stats.counts.rejections);
    let rows = reasons
        .iter()
        .map(|&(reason, tests)| [reason.into(), count(tests)]);
    html! { @if !reasons.is_empty() { (table(["reason", "tests"], rows)) } }
}

fn sources(stats: &Stats) -> Markup {
    let mut sources = Vec::from_iter(&stats.counts.sources);
    sources.sort_by_key(|(_, source)| Reverse(source.new_edges));
    let total_s: f64 = sources.iter().map(|(_, source)| source.time_s).sum();
    let rows = sources.into_iter().map(|(name, source)| {
        [
            name.clone(),
            count(source.tests),
            count(source.kept),
            count(source.new_edges),
            count(source.failures),
            count(source.limited),
            format!("{:.1}%", percent(source.time_s, total_s)),
        ]
    });
    let headings = [
        "source",
        "tests",
        "kept",
        "new edges",
        "failures",
        "at a limit",
        "time",
    ];
    let legend = "A source's tests are kept in the corpus if they do something new. `squall gen list` says what each source is.";
    html! { (note(legend)) (table(headings, rows)) }
}

fn coverage(stats: &Stats, files: &[FileCoverage]) -> Markup {
    if files.is_empty() {
        return note(coverage::why_none(stats));
    }
    let folders = coverage::folders(files);
    html! {
        @for folder in &folders {
            details.folder open[folders.len() <= MAX_OPEN_FOLDERS] {
                summary { (coverage_row(&folder.total.file, &folder.total)) }
                @for file in &folder.files {
                    div { (coverage_row(file.file.rsplit('/').next().unwrap_or_default(), file)) }
                }
            }
        }
    }
}

fn coverage_row(name: &str, row: &FileCoverage) -> Markup {
    let share = format!("{:.1}", coverage::percent_reached(row));
    html! {
        code { (name) }
        small { (count(row.reached)) " of " (count(row.edges)) }
        meter max="100" value=(share) {}
        b { (share) "%" }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Frame;
    use crate::triage::Finding;

    #[test]
    fn hostile_text_stays_text_wherever_it_comes_from() {
        let hostile = || "</pre></title>'\"><script>&amp;\u{1b}".to_string();
        let mut stats = Stats {
            target: hostile(),
            version: hostile(),
            build: hostile(),
            ..Stats::default()
        };
        stats.counts.sources.insert(hostile(), Default::default());
        stats.counts.rejections.insert(hostile(), 1);
        let mut finding = Finding {
            id: hostile(),
            title: hostile(),
            solver: hostile(),
            ..Finding::example("crash: <script>")
        };
        finding.failure.detail = hostile();
        finding.failure.stack = vec![Frame {
            function: hostile(),
            file: hostile(),
            line: 1,
        }];
        let file = FileCoverage {
            file: "<script>/<script>".into(),
            reached: 1,
            edges: 2,
        };
        let findings = Findings {
            sound: vec![(finding, hostile())],
            damaged: Vec::new(),
        };
        let page = campaign_page(&stats, &findings, &[file]);
        for raw in ["<script", ">&amp;", ";&amp;\u{fffd}", "\u{1b}"] {
            assert!(!page.contains(raw), "{raw} in {page}");
        }
        assert!(page.matches("&lt;script&gt;").count() >= 17, "{page}");
    }
}
