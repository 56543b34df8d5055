//! Writes `report.md`, which describes a finding for an issue tracker.

use super::Finding;
use super::description::{Block, describe};
use super::key::one_line;

pub fn report(finding: &Finding, repro: &str) -> String {
    let mut text = format!("# {}: {}\n", finding.kind, code(&finding.title));
    for part in describe(finding, repro) {
        text += "\n";
        text += &match part {
            Block::Heading(heading) => format!("## {heading}\n"),
            Block::Prose(prose) => prose + "\n",
            Block::Facts(facts) => {
                let item = |(label, fact): &(_, String)| format!("- {label}: {}\n", code(fact));
                facts.iter().map(item).collect()
            }
            Block::Quotation(quoted) => block(&quoted) + "\n",
        };
    }
    text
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
    let fence = fence(text, 1);
    let padding = if text.contains('`') { " " } else { "" };
    format!("{fence}{padding}{}{padding}{fence}", one_line(text))
}

/// Shows text as it is, in a block of its own.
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
