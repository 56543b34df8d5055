//! `report.md`: a finding as it goes into a tracker.

use super::Finding;
use super::key::one_line;
use crate::base::{Evidence, Frame};

/// A longer input is named, not shown.
const SHOWN_BYTES: usize = 16 << 10;

pub fn report(finding: &Finding, repro: &str) -> String {
    let Finding { failure, solver, version, .. } = finding;
    let mut parts = vec![format!("# {}", code(&finding.title))];
    let facts = [
        ("Solver", format!("{solver} {version}")),
        ("Build", finding.build.clone()),
        ("Expected", failure.expected.clone()),
        ("Actual", failure.actual.clone()),
        ("Key", finding.key.to_string()),
    ];
    let facts = facts.iter().filter(|(_, fact)| !fact.trim().is_empty());
    parts.push(lines(facts.map(|(name, fact)| format!("- {name}: {}", code(fact)))));
    parts.push(basis(finding));

    parts.push("## Input".into());
    let Finding { repro: small, original, .. } = finding;
    parts.push(format!("`{}`, {} bytes; `{}` has {}.", small.file, small.bytes, original.file, original.bytes));
    if repro.len() <= SHOWN_BYTES {
        parts.push(block(repro));
    }
    if !failure.detail.trim().is_empty() {
        parts.extend(["## Evidence".into(), block(&failure.detail)]);
    }
    if !failure.stack.is_empty() {
        parts.extend(["## Stack".into(), block(&lines(failure.stack.iter().map(place)))]);
    }
    if !finding.suspects.is_empty() {
        let ranked = finding.suspects.iter().map(|suspect| format!("{:.2}  {}", suspect.score, place(&suspect.place)));
        let how = "Every failing variant of the input runs these lines. At 1.00, no passing variant does.";
        parts.extend(["## Suspects".into(), how.into(), block(&lines(ranked))]);
    }
    if let Some(reproducers) = &finding.reproducers {
        parts.push("## Reproducers".into());
        for run in reproducers {
            let verdict = if run.reproduces { "reproduces the failure" } else { "does not reproduce it" };
            parts.push(format!("{} {verdict}: {}.", code(&run.file), code(&run.outcome)));
            parts.push(block(&run.commands.join("\n")));
        }
    }
    parts.join("\n\n") + "\n"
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
        false => "**It did not repeat in a fresh process**, so it may depend on earlier calls or on timing.",
    };
    format!("{evidence} {alone} Failing tests: {}.", finding.count)
}

fn place(frame: &Frame) -> String {
    match frame.file.as_str() {
        "" => frame.function.clone(),
        file => format!("{}  {file}:{}", frame.function, frame.line),
    }
}

fn lines(items: impl Iterator<Item = String>) -> String {
    Vec::from_iter(items).join("\n")
}

/// More backticks than `text` has in a row, so that it cannot close its own quotation.
fn fence(text: &str, at_least: usize) -> String {
    "`".repeat(text.split(|c| c != '`').map(|run| run.len() + 1).fold(at_least, usize::max))
}

fn code(text: &str) -> String {
    let (fence, padding) = (fence(text, 1), if text.contains('`') { " " } else { "" });
    format!("{fence}{padding}{}{padding}{fence}", one_line(text))
}

fn block(text: &str) -> String {
    format!("{0}\n{1}\n{0}", fence(text, 3), text.trim_end())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hostile_text_cannot_leave_its_quotation() {
        let finding = Finding { title: "a `<b>`\n# c".into(), ..Finding::example("crash: x") };
        let text = report(&finding, "(declare-const |\n```\n<img>| Bool)");
        assert!(text.starts_with("# `` a `<b>` # c ``\n"), "{text}");
        assert!(text.contains("````\n(declare-const |\n```\n<img>| Bool)\n````"), "{text}");
    }
}
