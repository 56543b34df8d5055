//! Describes a finding as a list of blocks, which `report.md` and the HTML page each render in their own markup.

use super::key::one_line;
use super::variants::Variant;
use super::{Finding, Release};
use crate::base::Evidence;

/// A longer input is named, not shown.
const MAX_INPUT_BYTES: usize = 16 << 10;
const MAX_FRAMES: usize = 16;

/// One part of a finding's report, before it becomes Markdown or HTML.
pub enum Block {
    Heading(&'static str),
    /// Squall's own words, with nothing in them from a solver or an input.
    Prose(String),
    /// Labels, each with a line of quoted text.
    Facts(Vec<(&'static str, String)>),
    /// Text from a solver or an input, to be shown as it is.
    Quotation(String),
}

/// `repro` is the text of the finding's smallest input.
pub fn describe(finding: &Finding, repro: &str) -> Vec<Block> {
    let Finding {
        failure,
        solver,
        version,
        ..
    } = finding;
    let baseline = finding.comparison.as_ref().map(ToString::to_string);
    let mut blocks = vec![
        facts([
            ("Solver", &format!("{solver} {version}")),
            ("Build", &finding.build),
            ("Expected", &failure.expected),
            ("Actual", &failure.actual),
            ("Baseline", &baseline.unwrap_or_default()),
            ("Key", &finding.key.to_string()),
            (
                "Came from",
                &finding
                    .origin
                    .as_ref()
                    .map(ToString::to_string)
                    .unwrap_or_default(),
            ),
            (
                "Passes with any of",
                &Vec::from_iter(finding.clues.cures.iter().cloned()).join(" "),
            ),
        ]),
        Block::Prose(basis(finding)),
        Block::Heading("Input"),
        Block::Prose(size(finding)),
        Block::Quotation(if repro.len() <= MAX_INPUT_BYTES {
            repro.into()
        } else {
            finding.repro.file.clone()
        }),
    ];
    if !failure.detail.trim().is_empty() {
        blocks.extend([
            Block::Heading("Evidence"),
            Block::Quotation(failure.detail.clone()),
        ]);
    }
    if let Some(commit) = &finding.commit {
        blocks.extend([
            Block::Heading("Commit"),
            Block::Quotation(format!("{commit}\n")),
        ]);
    }
    if !finding.releases.is_empty() {
        let line = |release: &Release| {
            format!(
                "{:<10}{} ({})\n",
                release.result.to_string(),
                release.version,
                release.target
            )
        };
        let lines = finding.releases.iter().map(line);
        blocks.extend([
            Block::Heading("Releases"),
            Block::Quotation(lines.collect()),
        ]);
    }
    if !failure.stack.is_empty() {
        let frames = failure
            .stack
            .iter()
            .take(MAX_FRAMES)
            .map(|frame| format!("{frame}\n"));
        blocks.extend([Block::Heading("Stack"), Block::Quotation(frames.collect())]);
    }
    if !finding.suspects.is_empty() {
        let how = "Every failing variant of the input runs these lines. At 1.00, no passing variant does.";
        let ranked = finding
            .suspects
            .iter()
            .map(|suspect| format!("{suspect}\n"));
        blocks.extend([
            Block::Heading("Suspects"),
            Block::Prose(how.into()),
            Block::Quotation(ranked.collect()),
        ]);
    }
    if !finding.variants.is_empty() {
        let how = "These inputs, in the folder variants, seem to have the same cause.";
        let line = |own: &Variant| format!("{}  {}  ({})\n", own.id, own.key, own.tie);
        blocks.extend([
            Block::Heading("Variants"),
            Block::Prose(how.into()),
            Block::Quotation(finding.variants.iter().map(line).collect()),
        ]);
    }
    blocks.extend((!finding.reproducers.is_empty()).then_some(Block::Heading("Reproducers")));
    for run in &finding.reproducers {
        let label = match run.reproduces {
            Some(true) => "Reproduces",
            Some(false) => "Does not reproduce",
            None => "Not run yet",
        };
        let outcome = if run.outcome.is_empty() {
            String::new()
        } else {
            format!(" ({})", run.outcome)
        };
        blocks.extend([
            facts([(label, &(run.file.clone() + &outcome))]),
            Block::Quotation(run.commands.join("\n")),
        ]);
    }
    blocks
}

/// Leaves out the facts that are empty.
fn facts<const N: usize>(all: [(&'static str, &String); N]) -> Block {
    Block::Facts(
        all.iter()
            .map(|(label, fact)| (*label, one_line(fact)))
            .filter(|(_, fact)| !fact.is_empty())
            .collect(),
    )
}

/// Says how far the finding can be trusted.
fn basis(finding: &Finding) -> String {
    let evidence = match finding.evidence {
        Evidence::Proved => "Squall's own evaluator or checker proves the result wrong.",
        Evidence::Observed => "The failure was observed directly.",
        Evidence::Reference => "This rests on the word of a reference solver.",
        Evidence::Vote => "At least 90% of the other solvers disagree with the result.",
    };
    let alone = match finding.reproducible_alone {
        true => "It repeats in a fresh process.",
        false => {
            "It did NOT repeat in a fresh process, so it may depend on earlier calls or on timing."
        }
    };
    let plain = if finding.plain {
        " The text of the input shows it, with default options."
    } else {
        ""
    };
    format!(
        "{evidence} {alone}{plain} Failing tests: {}.",
        finding.count
    )
}

fn size(finding: &Finding) -> String {
    let now = finding.repro.bytes;
    let before = finding.original.bytes;
    match (finding.reduced, now < before) {
        (true, true) => format!("Reduced from {before} to {now} bytes."),
        (true, false) => format!("{now} bytes; reduction gained nothing."),
        (false, true) => format!("Reduced in part, from {before} to {now} bytes."),
        (false, false) => format!("{now} bytes, not reduced."),
    }
}
