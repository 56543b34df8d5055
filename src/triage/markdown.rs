//! `report.md`: a finding as it goes into a tracker.

use super::Finding;
use super::account::{Part, account};
use super::key::one_line;

pub fn report(finding: &Finding, repro: &str) -> String {
    let parts = account(finding, repro).into_iter().map(|part| match part {
        Part::Heading(heading) => format!("\n## {heading}\n"),
        Part::Prose(prose) => format!("\n{prose}\n"),
        Part::Facts(facts) => facts.iter().fold("\n".into(), |list, (label, fact)| {
            format!("{list}- {label}: {}\n", code(fact))
        }),
        Part::Quotation(text) => format!("\n{}\n", block(&text)),
    });
    format!(
        "# {}: {}\n{}",
        finding.kind,
        code(&finding.title),
        parts.collect::<String>()
    )
}

/// More backticks than `text` has in a row, so that it cannot close its own quotation.
fn fence(text: &str, at_least: usize) -> String {
    "`".repeat(
        text.split(|c| c != '`')
            .map(|run| run.len() + 1)
            .fold(at_least, usize::max),
    )
}

/// Shows text as it is, on one line.
pub fn code(text: &str) -> String {
    let (fence, padding) = (fence(text, 1), if text.contains('`') { " " } else { "" });
    format!("{fence}{padding}{}{padding}{fence}", one_line(text))
}

pub fn block(text: &str) -> String {
    format!("{0}\n{1}\n{0}", fence(text, 3), text.trim_end())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hostile_text_cannot_leave_its_quotation() {
        let finding = Finding {
            title: "a `<b>`\n# c".into(),
            ..Finding::example("crash: x")
        };
        let text = report(&finding, "(declare-const |\n```\n<img>| Bool)");
        assert!(text.starts_with("# crash: `` a `<b>` # c ``\n"), "{text}");
        assert!(
            text.contains("````\n(declare-const |\n```\n<img>| Bool)\n````"),
            "{text}"
        );
    }
}
