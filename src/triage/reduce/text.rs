//! Reduction passes on bare text. They serve for a command's input that Squall cannot read, or that fails only as it is spelled.

use super::InputFormat;
use crate::base::{Gate, Pass, without};
use std::ops::Range;

impl InputFormat<String> {
    pub fn text() -> InputFormat<String> {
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
        InputFormat {
            print: String::clone,
            read: Box::new(|text| Some(text.into())),
            passes: Vec::from_iter(PASSES),
            final_passes: Vec::new(),
            optional_passes: &[],
        }
    }
}

fn lines(gate: &mut dyn Gate<String>) {
    let text = gate.best();
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    gate.prune(lines.len(), |gone| Some(without(&lines, gone).concat()));
}

/// A word, string, comment or parenthesised list.
struct Item {
    /// How many lists enclose it.
    depth: usize,
    span: Range<usize>,
}

/// The items of a text, in the order in which they start.
fn items(text: &str) -> Vec<Item> {
    let mut items: Vec<Item> = Vec::new();
    let mut open_lists: Vec<usize> = Vec::new();
    let is_delimiter = |c: char| c.is_whitespace() || "()".contains(c);
    let mut at = 0;
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at + first.len_utf8()..];
        let more = match first {
            '"' | '|' => rest.find(first).map_or(0, |end| end + 1),
            ';' => rest.find('\n').unwrap_or(rest.len()),
            _ if is_delimiter(first) => 0,
            _ => rest.find(is_delimiter).unwrap_or(rest.len()),
        };
        let end = at + first.len_utf8() + more;
        if first == ')'
            && let Some(list) = open_lists.pop()
        {
            items[list].span.end = end;
        } else if !first.is_whitespace() {
            items.push(Item {
                depth: open_lists.len(),
                span: at..end,
            });
            if first == '(' {
                open_lists.push(items.len() - 1);
            }
        }
        at = end;
    }
    items
}

/// The outermost items of an SMT-LIB script, each on a line of its own.
pub fn one_command_a_line(script: &str) -> String {
    let commands = items(script).into_iter().filter(|item| item.depth == 0);
    commands
        .map(|command| format!("{}\n", &script[command.span]))
        .collect()
}

/// Drops items, level by level from the top.
fn expressions(gate: &mut dyn Gate<String>) {
    for depth in 0.. {
        let text = gate.best();
        let mut level = items(&text);
        level.retain(|item| item.depth == depth);
        if level.is_empty() || !gate.open() {
            return;
        }
        gate.prune(level.len(), |gone| {
            let mut kept = String::new();
            let mut from = 0;
            for (item, _) in level.iter().zip(gone).filter(|(_, gone)| **gone) {
                kept.push_str(text[from..item.span.start].trim_end_matches(' '));
                from = item.span.end;
            }
            Some(kept + &text[from..])
        });
    }
}

/// Replaces a list by one of its items.
fn operands(gate: &mut dyn Gate<String>) {
    let edits = |text: &String, place: usize| {
        let items = items(text);
        let list = items.get(place)?;
        let operands = items[place + 1..]
            .iter()
            .take_while(|item| item.depth > list.depth)
            .filter(|item| item.depth == list.depth + 1);
        Some(
            operands
                .map(|item| (list.span.clone(), item.span.clone()))
                .collect(),
        )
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
    use crate::base::PredicateGate;

    #[test]
    fn items_respect_quotes_comments_and_stray_parentheses() {
        let text = "(a \"(\" |é )|) ; (\n) (b";
        let seen = Vec::from_iter(
            items(text)
                .into_iter()
                .map(|item| format!("{}{}", item.depth, &text[item.span])),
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
            PredicateGate::run(expressions, start(), 1, fails).0.trim(),
            "( ( (bad x)))"
        );
        assert_eq!(
            PredicateGate::run(operands, start(), 1, fails).0,
            "one (bad x)"
        );
    }
}
