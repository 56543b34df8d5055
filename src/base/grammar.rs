//! A grammar from which a list of bytes picks one text. Inspections use it to write scripts for a solver's own parser.
//!
//! A rule is `name = body`, and indented lines continue it. A line that starts with `#` is a comment. In a body:
//!
//! | Piece | Stands for |
//! |---|---|
//! | `a \| 3:b` | `a`, or three times as often `b`; the first alternative is the simplest |
//! | `{a \| b}`, `{...}2..5` | a group, and two to five of it |
//! | `{1..9}` | a number |
//! | `$name` | that rule, or text that the caller gives |
//! | `@name` | the same, but expanded only once in a script |
//! | `[name=body]` | nothing; from here on, `@name` is this text |
//! | `$name.@key` | the rule `name.WORD` if `@key` is `WORD` and there is such a rule, else `name.any` |
//!
//! Stored tests hold only the bytes. So a change to a rule's weights, ranges or number of alternatives changes what
//! they mean.

use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// A rule that is nested this deeply in itself takes its first alternative, so that every expansion ends.
const MAX_NESTING: usize = 3;

/// Makes each decision by one byte, so that a small change of the bytes makes a small change of the result.
/// Once the bytes run out, every decision is the lowest.
pub struct ByteChoices<'a>(pub &'a [u8]);

impl ByteChoices<'_> {
    /// A number in `0..bound`, for a bound of at most 256. A decision with one outcome takes no byte.
    pub fn below(&mut self, bound: usize) -> usize {
        if bound < 2 {
            return 0;
        }
        let byte = self.0.split_off_first();
        byte.map_or(0, |&byte| usize::from(byte) % bound)
    }

    /// A number in `low..=high`.
    pub fn within(&mut self, low: usize, high: usize) -> usize {
        low + self.below(high + 1 - low)
    }

    pub fn coin(&mut self) -> bool {
        self.below(2) == 1
    }

    pub fn pick<T: Copy>(&mut self, items: &[T]) -> Option<T> {
        items.get(self.below(items.len())).copied()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Grammar {
    rules: BTreeMap<String, Vec<Alternative>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Alternative {
    weight: usize,
    pieces: Vec<Piece>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Piece {
    Text(String),
    /// `{low..high}`
    Number {
        low: usize,
        high: usize,
    },
    /// `{body}min..max`
    Group {
        body: Vec<Alternative>,
        min: usize,
        max: usize,
    },
    /// `$name`, or `$name.@key`
    Rule {
        name: String,
        key: Option<String>,
    },
    /// `@name`
    Variable(String),
    /// `[name=body]`
    Assignment {
        name: String,
        body: Vec<Alternative>,
    },
}

/// Gives the text for a name that no rule has.
pub type ExternalRules<'a> = &'a dyn Fn(&str, &mut ByteChoices) -> String;

impl Grammar {
    /// Reads the rules in these files. They are part of the binary, so a malformed or repeated rule is a panic.
    pub fn new<'a>(files: impl IntoIterator<Item = &'a str>) -> Grammar {
        let mut rules = BTreeMap::new();
        for file in files {
            let mut file = Parser { rest: file };
            while !file.rest.is_empty() {
                let rule = file.line_with_continuations();
                let Some((name, body)) = rule.split_once(" =").filter(|_| !rule.starts_with('#'))
                else {
                    continue;
                };
                let mut parser = Parser { rest: body };
                let earlier = rules.insert(name.to_string(), parser.body());
                assert!(
                    earlier.is_none() && parser.rest.is_empty(),
                    "bad rule {name}"
                );
            }
        }
        Grammar { rules }
    }

    /// The text of `rule` that the choices pick.
    pub fn expand(&self, rule: &str, choices: &mut ByteChoices, external: ExternalRules) -> String {
        let mut expansion = Expansion {
            grammar: self,
            choices,
            external,
            variables: BTreeMap::new(),
            open_rules: Vec::new(),
        };
        let mut text = String::new();
        expansion.rule(rule, &mut text);
        text
    }
}

struct Parser<'a> {
    rest: &'a str,
}

impl<'a> Parser<'a> {
    /// Consumes the text before `end`, or all of it.
    fn take(&mut self, end: Option<usize>) -> &'a str {
        let (front, back) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        self.rest = back;
        front
    }

    /// Consumes `start` if the text starts with it.
    fn eat(&mut self, start: &str) -> bool {
        let rest = self.rest.strip_prefix(start);
        rest.map(|rest| self.rest = rest).is_some()
    }

    fn line_with_continuations(&mut self) -> &'a str {
        let mut line_starts = self.rest.match_indices('\n').map(|(at, _)| at + 1);
        let end = line_starts.find(|&at| !self.rest[at..].starts_with(' '));
        self.take(end)
    }

    fn name(&mut self) -> String {
        let end = self
            .rest
            .find(|c: char| !c.is_ascii_alphanumeric() && c != '-');
        self.take(end).into()
    }

    /// Consumes a number and `suffix`, if both are there.
    fn number(&mut self, suffix: &str) -> Option<usize> {
        let end = self.rest.find(|c: char| !c.is_ascii_digit());
        let (digits, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        let number = digits.parse().ok()?;
        self.rest = rest.strip_prefix(suffix)?;
        Some(number)
    }

    fn range(&mut self) -> Option<(usize, usize)> {
        Some((self.number("..")?, self.number("")?))
    }

    /// Consumes alternatives up to and with a closing bracket.
    fn body(&mut self) -> Vec<Alternative> {
        let mut alternatives = Vec::new();
        loop {
            self.rest = self.rest.trim_start();
            let weight = self.number(":").unwrap_or(1);
            let mut pieces: Vec<Piece> = std::iter::from_fn(|| self.piece()).collect();
            if let Some(Piece::Text(last)) = pieces.last_mut() {
                last.truncate(last.trim_end().len());
            }
            alternatives.push(Alternative { weight, pieces });
            if !self.eat("|") {
                self.rest = self.rest.strip_prefix(['}', ']']).unwrap_or(self.rest);
                return alternatives;
            }
        }
    }

    fn piece(&mut self) -> Option<Piece> {
        if self.eat("$") {
            let name = self.name();
            let key = self.eat(".@").then(|| self.name());
            Some(Piece::Rule { name, key })
        } else if self.eat("@") {
            Some(Piece::Variable(self.name()))
        } else if self.eat("[") {
            let name = self.name();
            let body = self.eat("=").then(|| self.body())?;
            Some(Piece::Assignment { name, body })
        } else if !self.eat("{") {
            let text = self.take(self.rest.find(['$', '@', '[', ']', '{', '}', '|']));
            (!text.is_empty()).then(|| Piece::Text(on_one_line(text)))
        } else if let Some((low, high)) = self.range() {
            self.eat("}").then_some(Piece::Number { low, high })
        } else {
            let body = self.body();
            let (min, max) = self.range().unwrap_or((1, 1));
            Some(Piece::Group { body, min, max })
        }
    }
}

/// Replaces each line break, with the indentation after it, by one space.
fn on_one_line(text: &str) -> String {
    let mut lines = text.split('\n');
    let first = lines.next();
    Vec::from_iter(first.into_iter().chain(lines.map(str::trim_start))).join(" ")
}

struct Expansion<'a, 'c> {
    grammar: &'a Grammar,
    choices: &'a mut ByteChoices<'c>,
    external: ExternalRules<'a>,
    /// The text that each `@name` stands for so far.
    variables: BTreeMap<&'a str, String>,
    /// The rules that are being expanded, outermost first.
    open_rules: Vec<&'a str>,
}

impl<'a> Expansion<'a, '_> {
    fn rule(&mut self, name: &str, out: &mut String) {
        let Some((name, body)) = self.grammar.rules.get_key_value(name) else {
            return out.push_str(&(self.external)(name, self.choices));
        };
        let nesting = self.open_rules.iter().filter(|open| *open == name).count();
        let body = if nesting < MAX_NESTING {
            body
        } else {
            &body[..1]
        };
        self.open_rules.push(name);
        self.body(body, out);
        self.open_rules.pop();
    }

    fn body(&mut self, body: &'a [Alternative], out: &mut String) {
        let total = body.iter().map(|alternative| alternative.weight).sum();
        let mut drawn = self.choices.below(total);
        for Alternative { weight, pieces } in body {
            if drawn < *weight {
                return pieces.iter().for_each(|piece| self.piece(piece, out));
            }
            drawn -= weight;
        }
    }

    fn piece(&mut self, piece: &'a Piece, out: &mut String) {
        match piece {
            Piece::Text(text) => out.push_str(text),
            Piece::Number { low, high } => {
                out.push_str(&self.choices.within(*low, *high).to_string())
            }
            Piece::Group { body, min, max } => {
                for index in 0..self.choices.within(*min, *max) {
                    out.extend((index > 0).then_some(' '));
                    self.body(body, out);
                }
            }
            Piece::Rule { name, key: None } => self.rule(name, out),
            Piece::Rule {
                name,
                key: Some(key),
            } => {
                let mut rule = format!("{name}.{}", self.variable(key));
                if !self.grammar.rules.contains_key(&rule) {
                    rule = format!("{name}.any");
                }
                self.rule(&rule, out);
            }
            Piece::Variable(name) => out.push_str(self.variable(name)),
            Piece::Assignment { name, body } => {
                let mut text = String::new();
                self.body(body, &mut text);
                self.variables.insert(name, text);
            }
        }
    }

    /// The text of `@name`. The first use of a variable that has no value expands the rule of that name.
    fn variable(&mut self, name: &'a str) -> &str {
        if !self.variables.contains_key(name) {
            let mut text = String::new();
            self.rule(name, &mut text);
            self.variables.insert(name, text);
        }
        &self.variables[name]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn expanded(rules: &str, bytes: &[u8]) -> String {
        Grammar::new([rules]).expand("start", &mut ByteChoices(bytes), &|name, _| {
            name.to_uppercase()
        })
    }

    #[test]
    fn bytes_choose_and_their_end_means_the_simplest() {
        let rules = "# start = no\nstart = ({a | 2:b\n  | c}1..3 {5..9}\n  $given)\n";
        assert_eq!(expanded(rules, &[]), "(a 5 GIVEN)");
        assert_eq!(expanded(rules, &[2, 1, 2, 3, 4]), "(b b c 9 GIVEN)");
    }

    #[test]
    fn a_variable_keeps_its_text_and_picks_rules() {
        let rules = "start = @k @k $x.@k [k=c]$x.@k\nk = a | b\nx.b = own\nx.any = other";
        assert_eq!(expanded(rules, &[1, 0]), "b b own other");
    }

    #[test]
    fn recursion_ends_whatever_the_bytes() {
        assert_eq!(
            expanded("start = x | (f $start)", &[1; 99]),
            "(f (f (f x)))"
        );
    }
}
