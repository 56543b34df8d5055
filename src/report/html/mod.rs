//! `report.html`: one page that needs no other file, no script and no network.

mod chart;
pub(super) mod markup;
pub mod perf;

use super::coverage::{folders, percent};
use crate::base::write_atomic;
use crate::campaign::{FileCoverage, Stats};
use crate::triage::{self, Finding, Part};
use anyhow::Result;
use markup::{Text, count, note, table};
use std::path::{Path, PathBuf};
use std::time::Duration;

/// Writes the page into the campaign directory `dir`, and gives its path.
pub fn write(dir: &Path, stats: &Stats, coverage: &[FileCoverage]) -> Result<PathBuf> {
    save(dir, |findings| page(stats, findings, coverage))
}

/// `page` gets each finding with its input.
fn save(dir: &Path, page: impl FnOnce(&[(String, Finding)]) -> String) -> Result<PathBuf> {
    // A running campaign may have merged a finding away since it was listed.
    let with_input = |finding| {
        (
            triage::repro(dir, &finding).unwrap_or_else(|error| format!("{error:#}")),
            finding,
        )
    };
    let findings = Vec::from_iter(triage::list(dir)?.into_iter().map(with_input));
    let path = dir.join("report.html");
    write_atomic(&path, page(&findings))?;
    Ok(path)
}

fn page(stats: &Stats, findings: &[(String, Finding)], files: &[FileCoverage]) -> String {
    let sections = [
        ("Findings", listed(findings)),
        progress(stats),
        (
            "Focus",
            stats
                .focus
                .iter()
                .map(|file| format!("<div>{}</div>\n", Text(super::terminal::focus(file))))
                .collect(),
        ),
        (
            "Nodes",
            if stats.nodes.len() > 1 {
                nodes(stats)
            } else {
                String::new()
            },
        ),
        ("Answers", answers(stats)),
        ("Yield of generators and mutators", sources(stats)),
        ("Coverage by source folder and file", coverage(stats, files)),
    ];
    let title = format!("Squall on {} {}", stats.target, stats.version);
    document(
        &title,
        &(note(&stats.build) + &overview(stats, findings.len())),
        &sections,
    )
}

/// Sections with nothing in them are left out.
fn document(title: &str, head: &str, sections: &[(&str, String)]) -> String {
    let filled = sections.iter().filter(|(_, body)| !body.is_empty());
    let sections =
        String::from_iter(filled.map(|(title, body)| format!("<h2>{title}</h2>\n{body}")));
    let (title, style) = (Text(title), include_str!("style.css"));
    format!(
        "<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n\
         <meta http-equiv=Content-Security-Policy content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
         <meta name=viewport content='width=device-width'>\n<title>{title}</title>\n<style>\n{style}</style>\n\
         <h1>{title}</h1>\n{head}{sections}</html>\n"
    )
}

fn overview(stats: &Stats, findings: usize) -> String {
    let time = humantime::format_duration(Duration::from_secs(stats.elapsed_s as u64));
    let figures = [
        (count(findings as u64), "findings".into()),
        (
            time.to_string(),
            format!("on {} job(s), seed {}", stats.jobs, stats.seed),
        ),
        (count(stats.counts.tests), "tests".into()),
        (count(stats.counts.checks), "checks".into()),
        (
            count(stats.edges),
            format!("of {} edges", count(stats.edges_total)),
        ),
        (count(stats.corpus), "in the corpus".into()),
    ];
    let tiles = figures
        .map(|(figure, label): (String, String)| format!("<div><b>{figure}</b>{label}</div>"));
    format!("<div class=tiles>{}</div>\n", tiles.concat())
}

fn nodes(stats: &Stats) -> String {
    let rows = stats.nodes.iter().map(|(name, node)| {
        [
            name.clone(),
            node.host.clone(),
            node.jobs.to_string(),
            count(node.tests),
        ]
    });
    table(["Node", "Host", "Jobs", "Tests"], rows)
}

fn listed(findings: &[(String, Finding)]) -> String {
    if findings.is_empty() {
        note("None.")
    } else {
        findings
            .iter()
            .map(|(input, one)| finding(one, input))
            .collect()
    }
}

fn finding(finding: &Finding, input: &str) -> String {
    let parts = triage::account(finding, input)
        .into_iter()
        .map(|part| match part {
            Part::Heading(heading) => format!("<h3>{heading}</h3>\n"),
            Part::Prose(prose) => format!("<p>{}</p>\n", Text(prose)),
            Part::Facts(facts) => facts
                .iter()
                .map(|(label, fact)| format!("<div>{label}: <code>{}</code></div>\n", Text(fact)))
                .collect(),
            Part::Quotation(text) => format!("<pre>{}</pre>\n", Text(text.trim_end())),
        });
    let caveat = finding
        .caveat()
        .map_or(String::new(), |caveat| format!(", {caveat}"));
    let facts = format!(
        "{}, {} bytes, ×{}{caveat}",
        finding.evidence,
        count(finding.repro.bytes as u64),
        finding.count
    );
    format!(
        "<details><summary><span class='kind {kind}'>{kind}</span><code>{}</code><small>{facts}</small></summary>\n\
         <section>{}{}</section></details>\n",
        Text(&finding.title),
        note(&format!(
            "findings/{}, first seen after {:.0} s",
            finding.id, finding.first_seen_s
        )),
        String::from_iter(parts),
        kind = finding.kind,
    )
}

fn progress(stats: &Stats) -> (&'static str, String) {
    let blind = stats.edges_total == 0;
    let title = if blind {
        "Tests over time"
    } else {
        "Edges over time"
    };
    let samples = stats
        .history
        .iter()
        .map(|sample| (sample.elapsed_s, sample.edges, sample.tests));
    let samples = samples.chain([(stats.elapsed_s, stats.edges, stats.counts.tests)]);
    let points = Vec::from_iter(
        samples.map(|(time, edges, tests)| (time, if blind { tests } else { edges })),
    );
    (title, chart::curve(title, &points))
}

fn answers(stats: &Stats) -> String {
    let (counts, answers) = (&stats.counts, &stats.counts.answers);
    let mix = [
        ("sat", answers.sat),
        ("unsat", answers.unsat),
        ("unknown", answers.unknown),
        ("limit", answers.limit),
    ];
    let all = mix
        .iter()
        .map(|(_, number)| *number as f64)
        .sum::<f64>()
        .max(1.0);
    let bar = mix
        .map(|(name, number)| format!("<i class={name} style='flex:{number}'></i>"))
        .concat();
    let key = |(name, number)| {
        format!(
            "<span><i class={name}></i>{name} {} ({:.1}%)</span>",
            count(number),
            100.0 * number as f64 / all
        )
    };
    let rest = format!(
        "{} answers went unchecked. {} other replies were judged. {} tests were rejected, and {} timed out.",
        count(counts.unchecked),
        count(counts.other_judgements),
        count(counts.rejected),
        count(counts.timeouts),
    );
    format!(
        "<div class=mix>{bar}</div>\n<div class=legend>{}</div>\n{}",
        mix.map(key).concat(),
        note(&rest)
    )
}

fn sources(stats: &Stats) -> String {
    let mut sources = Vec::from_iter(&stats.counts.sources);
    sources.sort_by_key(|(_, source)| std::cmp::Reverse(source.new_edges));
    let time = sources
        .iter()
        .map(|(_, source)| source.time_s)
        .sum::<f64>()
        .max(f64::MIN_POSITIVE);
    let rows = sources.iter().map(|&(name, source)| {
        let [tests, kept, edges, failures, limited] = [
            source.tests,
            source.kept,
            source.new_edges,
            source.failures,
            source.limited,
        ]
        .map(count);
        [
            name.clone(),
            tests,
            kept,
            edges,
            failures,
            limited,
            format!("{:.1}%", 100.0 * source.time_s / time),
        ]
    });
    table(
        [
            "source",
            "tests",
            "kept",
            "new edges",
            "failures",
            "at a limit",
            "time",
        ],
        rows,
    )
}

fn coverage(stats: &Stats, files: &[FileCoverage]) -> String {
    if files.is_empty() {
        return note(super::coverage::why_none(stats));
    }
    let row = |name: &str, row: &FileCoverage| {
        let (share, reached, edges) = (percent(row), count(row.reached), count(row.edges));
        format!(
            "<code>{}</code><small>{reached} of {edges}</small><meter max=100 value={share:.1}></meter><b>{share:.1}%</b>",
            Text(name)
        )
    };
    let folders = folders(files);
    let shown = folders.iter().map(|folder| {
        let name =
            |file: &'_ FileCoverage| file.file.rsplit('/').next().unwrap_or_default().to_owned();
        let rows = String::from_iter(
            folder
                .files
                .iter()
                .map(|file| format!("<div>{}</div>\n", row(&name(file), file))),
        );
        let open = if folders.len() <= 2 { " open" } else { "" };
        format!(
            "<details class=folder{open}><summary>{}</summary>\n{rows}</details>\n",
            row(&folder.total.file, &folder.total)
        )
    });
    shown.collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Frame;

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
        let mut found = Finding {
            id: hostile(),
            title: hostile(),
            solver: hostile(),
            ..Finding::example("crash: <script>")
        };
        found.failure.detail = hostile();
        found.failure.stack = vec![Frame {
            function: hostile(),
            file: hostile(),
            line: 1,
        }];
        let file = FileCoverage {
            file: "<script>/<script>".into(),
            reached: 1,
            edges: 2,
        };
        let page = page(&stats, &[(hostile(), found)], &[file]);
        assert!(
            !page.contains("<script") && !page.contains("&amp;") && !page.contains('\u{1b}'),
            "{page}"
        );
        assert_eq!(page.matches("&#60;script&#62;").count(), 16, "{page}");
    }
}
