//! What there is to say about a finding, in parts that `report.md` and the HTML page each write in their own way.

use super::Finding;
use super::key::one_line;
use crate::base::Evidence;

/// A longer input is named, not shown.
const SHOWN_BYTES: usize = 16 << 10;
const SHOWN_FRAMES: usize = 16;

pub enum Part {
    Heading(&'static str),
    /// Our own words, with nothing in them from a solver or an input.
    Prose(String),
    /// Labelled one-line quotations.
    Facts(Vec<(&'static str, String)>),
    Quotation(String),
}

/// `repro` is the text of the finding's smallest input.
pub fn account(finding: &Finding, repro: &str) -> Vec<Part> {
    let Finding {
        failure,
        solver,
        version,
        ..
    } = finding;
    let mut parts = vec![
        facts([
            ("Solver", &format!("{solver} {version}")),
            ("Build", &finding.build),
            ("Expected", &failure.expected),
            ("Actual", &failure.actual),
            ("Key", &finding.key.to_string()),
        ]),
        Part::Prose(basis(finding)),
        Part::Heading("Input"),
        Part::Prose(size(finding)),
        Part::Quotation(if repro.len() <= SHOWN_BYTES {
            repro.into()
        } else {
            finding.repro.file.clone()
        }),
    ];
    if !failure.detail.trim().is_empty() {
        parts.extend([
            Part::Heading("Evidence"),
            Part::Quotation(failure.detail.clone()),
        ]);
    }
    if !failure.stack.is_empty() {
        let frames = failure
            .stack
            .iter()
            .take(SHOWN_FRAMES)
            .map(|frame| format!("{frame}\n"));
        parts.extend([Part::Heading("Stack"), Part::Quotation(frames.collect())]);
    }
    if !finding.suspects.is_empty() {
        let how = "Every failing variant of the input runs these lines. At 1.00, no passing variant does.";
        let ranked = finding
            .suspects
            .iter()
            .map(|suspect| format!("{suspect}\n"));
        parts.extend([
            Part::Heading("Suspects"),
            Part::Prose(how.into()),
            Part::Quotation(ranked.collect()),
        ]);
    }
    parts.extend((!finding.reproducers.is_empty()).then_some(Part::Heading("Reproducers")));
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
        parts.extend([
            facts([(label, &(run.file.clone() + &outcome))]),
            Part::Quotation(run.commands.join("\n")),
        ]);
    }
    parts
}

fn facts<const N: usize>(all: [(&'static str, &String); N]) -> Part {
    Part::Facts(
        all.iter()
            .map(|(label, fact)| (*label, one_line(fact)))
            .filter(|(_, fact)| !fact.is_empty())
            .collect(),
    )
}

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
    let (now, before) = (finding.repro.bytes, finding.original.bytes);
    match (finding.reduced, now < before) {
        (true, true) => format!("Reduced from {before} to {now} bytes."),
        (true, false) => format!("{now} bytes; reduction gained nothing."),
        (false, true) => format!("Reduced in part, from {before} to {now} bytes."),
        (false, false) => format!("{now} bytes, not reduced."),
    }
}
