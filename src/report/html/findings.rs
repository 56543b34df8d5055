//! The sections of a page that list the findings, one for each rank.

use super::Section;
use super::parts::{count, note};
use crate::triage::{self, Block, Damaged, Finding, Rank, Store};
use anyhow::Result;
use maud::{Markup, html};
use std::path::Path;

/// How many findings of the first rank show their input without a click, and how many lines of it.
const MAX_INPUTS: usize = 10;
const MAX_INPUT_LINES: usize = 10;
/// How many findings of one rank are listed before the others are folded.
const MAX_UNFOLDED: usize = 10;

const LEGEND: [(&str, &str); 6] = [
    (
        "proved",
        "Squall's own evaluator or proof checker shows that the result is wrong.",
    ),
    ("observed", "Squall saw it happen, as with a crash."),
    (
        "reference",
        "A second solver, the reference, contradicts the result.",
    ),
    (
        "vote",
        "At least 90% of the other solvers contradict the result.",
    ),
    (
        "3 tests",
        "So many tests failed in this way. They count as one finding.",
    ),
    (
        "API only",
        "The solver's own binary does not show it from text, so use the C reproducer.",
    ),
];

/// The findings of a directory, as a page shows them.
pub struct Findings {
    /// Each with the text of its smallest input.
    pub sound: Vec<(Finding, String)>,
    pub damaged: Vec<Damaged>,
}

impl Findings {
    pub fn read(dir: &Path) -> Result<Findings> {
        let store = Store::at(dir);
        let with_input = |finding| {
            // A running campaign may have merged the finding away since it was listed.
            let input = store
                .repro(&finding)
                .unwrap_or_else(|error| format!("{error:#}"));
            (finding, input)
        };
        Ok(Findings {
            sound: store.list()?.into_iter().map(with_input).collect(),
            damaged: store.find_damaged()?,
        })
    }

    /// Those of this rank that the baseline does not have, or with `None` those that it has.
    fn of_rank(&self, rank: Option<Rank>) -> Vec<&(Finding, String)> {
        let rank_of = |finding: &Finding| (!finding.is_old()).then(|| finding.rank());
        self.sound
            .iter()
            .filter(|(finding, _)| rank_of(finding) == rank)
            .collect()
    }

    pub fn sections(&self) -> Vec<Section> {
        let heading = |rank: Option<Rank>| {
            rank.map_or("Old findings, which the baseline has too", Rank::heading)
        };
        let ranks = Rank::ALL.map(Some).into_iter().chain([None]);
        let mut groups = Vec::from_iter(ranks.map(|rank| (rank, self.of_rank(rank))));
        groups.retain(|(_, members)| !members.is_empty());
        let overview = html! {
            @for damaged in &self.damaged { p.warning { (damaged) } }
            @if groups.is_empty() && self.damaged.is_empty() { (note("None.")) }
            @if !groups.is_empty() {
                ul.ranks {
                    @for (rank, members) in &groups {
                        li { b { (count(members.len() as u64)) } a href={ "#" (super::anchor(heading(*rank))) } { (heading(*rank)) } }
                    }
                }
                details.fold {
                    summary { "What the labels mean" }
                    dl { @for (label, meaning) in LEGEND { dt { (label) } dd { (meaning) } } }
                }
            }
        };
        let mut sections = vec![("Findings", overview)];
        for (place, (rank, members)) in groups.iter().enumerate() {
            let unfolded = match rank {
                None | Some(Rank::Rest) if place > 0 => 0,
                _ => members.len().min(MAX_UNFOLDED),
            };
            let (first, rest) = members.split_at(unfolded);
            let body = html! {
                @for (index, (finding, repro)) in first.iter().enumerate() {
                    (entry(finding, repro, *rank == Some(Rank::PlainWrongResult) && index < MAX_INPUTS))
                }
                @if !rest.is_empty() {
                    details.fold {
                        summary { "Show " (count(rest.len() as u64)) @if unfolded > 0 { " more" } }
                        @for (finding, repro) in rest { (entry(finding, repro, false)) }
                    }
                }
            };
            sections.push((heading(*rank), body));
        }
        sections
    }
}

/// A line that unfolds to the finding's whole description, with links to its files.
fn entry(finding: &Finding, repro: &str, shows_input: bool) -> Markup {
    let mut files = vec![finding.repro.file.as_str()];
    files.extend(finding.reproducers.iter().map(|run| run.file.as_str()));
    files.dedup();
    files.push("report.md");
    let tests = if finding.count == 1 { "test" } else { "tests" };
    html! {
        article id=(finding.id) {
            details {
                summary { span.kind.(finding.kind) { (finding.kind) } code { (finding.title) } }
                section {
                    @for block in triage::describe(finding, repro) { (render(block)) }
                    p.note {
                        "It was first seen after " (format!("{:.0}", finding.first_seen_s)) " s. Its folder also has "
                        (link(finding, &finding.original.file)) " and " (link(finding, "finding.json")) "."
                    }
                }
            }
            @if shows_input { (preview(finding, repro)) }
            p.about {
                span {
                    (finding.evidence) ", " (count(finding.count)) " " (tests)
                    @if let Some(novelty) = finding.novelty() { ", " (novelty) }
                    @if let Some(caveat) = finding.caveat() { ", " (caveat) }
                }
                @for file in files { (link(finding, file)) }
            }
        }
    }
}

/// The start of the input, and what was wrong with the answer. It is hidden while the finding is unfolded.
fn preview(finding: &Finding, repro: &str) -> Markup {
    let input = triage::shown_input(finding, repro);
    let failure = &finding.failure;
    html! {
        pre.preview {
            @for line in input.lines().take(MAX_INPUT_LINES) { (console::truncate_str(line, 400, "…")) "\n" }
            @if input.lines().count() > MAX_INPUT_LINES { "…\n" }
            b { "; expected " (failure.expected) ", got " (failure.actual) }
        }
    }
}

fn render(block: Block) -> Markup {
    html! {
        @match block {
            Block::Heading(heading) => h3 { (heading) },
            Block::Prose(prose) => p { (prose) },
            Block::Facts(facts) => @for (label, fact) in facts {
                div { (label) ": " code { (fact) } }
            },
            Block::Quotation(text) => pre { (text.trim_end()) },
        }
    }
}

/// A link to a file in the finding's folder, relative to the page.
fn link(finding: &Finding, file: &str) -> Markup {
    html! { a href={ "findings/" (finding.id) "/" (file) } { (file) } }
}
