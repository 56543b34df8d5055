//! The sections of a page that list the findings.

use super::Section;
use super::parts::{count, note};
use crate::triage::{self, Block, Damaged, Finding, Store};
use anyhow::Result;
use maud::{Markup, html};
use std::path::Path;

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

    pub fn sections(&self) -> Vec<Section> {
        let (old, new): (Vec<_>, Vec<_>) =
            self.sound.iter().partition(|(finding, _)| finding.is_old());
        let main = html! {
            @for damaged in &self.damaged { p.warning { (damaged) } }
            @for (finding, input) in &new { (details(finding, input)) }
            @if new.is_empty() && self.damaged.is_empty() { (note("None.")) }
        };
        let old = html! { @for (finding, input) in old { (details(finding, input)) } };
        vec![
            ("Findings", main),
            ("Old findings, which the baseline has too", old),
        ]
    }
}

/// One line that unfolds to the finding's whole description.
fn details(finding: &Finding, input: &str) -> Markup {
    html! {
        details {
            summary {
                span.kind.(finding.kind) { (finding.kind) }
                code { (finding.title) }
                small {
                    (finding.evidence) ", " (count(finding.repro.bytes as u64)) " bytes, ×" (finding.count)
                    @if let Some(novelty) = finding.novelty() { ", " (novelty) }
                    @if let Some(caveat) = finding.caveat() { ", " (caveat) }
                }
            }
            section {
                (note(&format!("findings/{}, first seen after {:.0} s", finding.id, finding.first_seen_s)))
                @for block in triage::describe(finding, input) {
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
        }
    }
}
