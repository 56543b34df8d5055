//! Passes on bare text, for a command's input that Squall cannot read, or that fails only as it is spelled.

use super::Form;
use crate::base::{Gate, Pass, without};
use std::ops::Range;

impl Form<String> {
    pub fn text() -> Form<String> {
        const PASSES: &[Pass<String>] = &[
            Pass {
                name: "expressions",
                run: expressions,
            },
            Pass {
                name: "lines",
                run: lines,
            },
            Pass {
                name: "operands",
                run: operands,
            },
        ];
        Form {
            print: String::clone,
            read: Box::new(|text| Some(text.into())),
            passes: Vec::from_iter(PASSES),
            polish: Vec::new(),
        }
    }
}

fn lines(gate: &mut dyn Gate<String>) {
    let text = gate.best();
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    gate.prune(lines.len(), |gone| Some(without(&lines, gone).concat()));
}

/// The words and parenthesised lists of a text, each with its depth, in the order in which they start.
fn items(text: &str) -> Vec<(usize, Range<usize>)> {
    let (mut items, mut open) = (Vec::<(usize, Range<usize>)>::new(), Vec::<usize>::new());
    let mut at = 0;
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at + first.len_utf8()..];
        let more = match first {
            '"' | '|' => rest.find(first).map_or(0, |end| end + 1),
            ';' => rest.find('\n').unwrap_or(rest.len()),
            _ if first.is_whitespace() || "()".contains(first) => 0,
            _ => rest
                .find(|c: char| c.is_whitespace() || "()".contains(c))
                .unwrap_or(rest.len()),
        };
        let end = at + first.len_utf8() + more;
        if first == ')'
            && let Some(list) = open.pop()
        {
            items[list].1.end = end;
        } else if !first.is_whitespace() {
            items.push((open.len(), at..end));
            if first == '(' {
                open.push(items.len() - 1);
            }
        }
        at = end;
    }
    items
}

/// Drops items, level by level from the top.
fn expressions(gate: &mut dyn Gate<String>) {
    for level in 0.. {
        let text = gate.best();
        let spans = Vec::from_iter(
            items(&text)
                .into_iter()
                .filter(|item| item.0 == level)
                .map(|item| item.1),
        );
        if spans.is_empty() || !gate.open() {
            return;
        }
        gate.prune(spans.len(), |gone| {
            let (mut kept, mut from) = (String::new(), 0);
            for (span, _) in spans.iter().zip(gone).filter(|(_, gone)| **gone) {
                kept.push_str(text[from..span.start].trim_end_matches(' '));
                from = span.end;
            }
            Some(kept + &text[from..])
        });
    }
}

/// Puts an item in place of its list.
fn operands(gate: &mut dyn Gate<String>) {
    let edits = |text: &String, place: usize| {
        let items = items(text);
        let (depth, list) = items.get(place)?;
        let inside = items[place + 1..]
            .iter()
            .take_while(|item| item.0 > *depth)
            .filter(|item| item.0 == depth + 1);
        Some(inside.map(|item| (list.clone(), item.1.clone())).collect())
    };
    gate.sweep(edits, |text, (list, operand)| {
        Some(
            [
                &text[..list.start],
                &text[operand.clone()],
                &text[list.end..],
            ]
            .concat(),
        )
    });
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Bench;

    #[test]
    fn items_respect_quotes_comments_and_stray_parentheses() {
        let text = "(a \"(\" |é )|) ; (\n) (b";
        let seen = Vec::from_iter(
            items(text)
                .into_iter()
                .map(|(depth, span)| format!("{depth}{}", &text[span])),
        );
        assert_eq!(
            seen,
            [
                "0(a \"(\" |é )|)",
                "1a",
                "1\"(\"",
                "1|é )|",
                "0; (",
                "0)",
                "0(",
                "1b"
            ]
        );
    }

    #[test]
    fn lists_lose_items_and_give_way_to_operands() {
        let fails = |text: &String| text.contains("(bad x)");
        let start = || "(one) (f (g (bad x) y) z)".to_string();
        assert_eq!(
            Bench::run(expressions, start(), 1, fails).0.trim(),
            "( ( (bad x)))"
        );
        assert_eq!(Bench::run(operands, start(), 1, fails).0, "one (bad x)");
    }
}
