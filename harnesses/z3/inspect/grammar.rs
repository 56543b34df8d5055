//! Expands the grammar in `scripts/` into text for Z3's own parser.
//!
//! A rule is `name = body`, and indented lines continue it. In a body:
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

use super::dice::Dice;
use std::collections::BTreeMap;

/// A rule that is this deep within itself takes its first alternative.
const MOST_NESTING: usize = 3;

enum Piece {
    Text(&'static str),
    Number(usize, usize),
    Group(Body, usize, usize),
    Rule(&'static str, Option<&'static str>),
    Kept(&'static str),
    Keep(&'static str, Body),
}

/// Alternatives, each with its weight.
type Body = Vec<(usize, Vec<Piece>)>;

pub struct Grammar(BTreeMap<&'static str, Body>);

/// Text for a name that no rule has.
pub type Given<'a> = &'a dyn Fn(&str, &mut Dice) -> String;

impl Grammar {
    pub fn new(files: impl IntoIterator<Item = &'static str>) -> Grammar {
        let mut rules = BTreeMap::new();
        for mut rest in files {
            while !rest.is_empty() {
                let end = rest
                    .match_indices('\n')
                    .map(|(at, _)| at + 1)
                    .find(|&at| !rest[at..].starts_with(' '));
                let rule = take(&mut rest, end);
                if let Some((name, mut text)) =
                    rule.split_once(" =").filter(|_| !rule.starts_with('#'))
                {
                    assert!(
                        rules.insert(name, body(&mut text)).is_none() && text.is_empty(),
                        "bad rule {name}"
                    );
                }
            }
        }
        Grammar(rules)
    }

    pub fn expand(&self, rule: &str, dice: &mut Dice, given: Given) -> String {
        let mut out = String::new();
        Expansion {
            grammar: self,
            dice,
            given,
            kept: BTreeMap::new(),
            open: Vec::new(),
        }
        .rule(rule, &mut out);
        out
    }
}

/// Cuts off the text before `end`, or all of it.
fn take(text: &mut &'static str, end: Option<usize>) -> &'static str {
    let (front, back) = text.split_at(end.unwrap_or(text.len()));
    *text = back;
    front
}

fn eat(text: &mut &'static str, start: &str) -> bool {
    text.strip_prefix(start).map(|rest| *text = rest).is_some()
}

fn name(text: &mut &'static str) -> &'static str {
    take(
        text,
        text.find(|c: char| !c.is_ascii_alphanumeric() && c != '-'),
    )
}

/// Takes a number, if `then` follows it.
fn number(text: &mut &'static str, then: &str) -> Option<usize> {
    let (digits, rest) = text.split_at(
        text.find(|c: char| !c.is_ascii_digit())
            .unwrap_or(text.len()),
    );
    let number = digits.parse().ok()?;
    *text = rest.strip_prefix(then)?;
    Some(number)
}

fn range(text: &mut &'static str) -> Option<(usize, usize)> {
    number(text, "..").and_then(|low| Some((low, number(text, "")?)))
}

/// Reads up to a closing bracket, and takes that too.
fn body(text: &mut &'static str) -> Body {
    let mut alternatives = Vec::new();
    loop {
        *text = text.trim_start();
        let weight = number(text, ":").unwrap_or(1);
        let mut pieces: Vec<Piece> = std::iter::from_fn(|| piece(text)).collect();
        if let Some(Piece::Text(last)) = pieces.last_mut() {
            *last = last.trim_end();
        }
        alternatives.push((weight, pieces));
        if !eat(text, "|") {
            *text = text.strip_prefix(['}', ']']).unwrap_or(text);
            return alternatives;
        }
    }
}

fn piece(text: &mut &'static str) -> Option<Piece> {
    Some(if eat(text, "$") {
        Piece::Rule(name(text), eat(text, ".@").then(|| name(text)))
    } else if eat(text, "@") {
        Piece::Kept(name(text))
    } else if eat(text, "[") {
        let name = name(text);
        eat(text, "=").then(|| Piece::Keep(name, body(text)))?
    } else if !eat(text, "{") {
        let plain = take(text, text.find(['$', '@', '[', ']', '{', '}', '|']));
        (!plain.is_empty()).then_some(Piece::Text(plain))?
    } else if let Some((low, high)) = range(text) {
        eat(text, "}").then_some(Piece::Number(low, high))?
    } else {
        let (inner, (least, most)) = (body(text), range(text).unwrap_or((1, 1)));
        Piece::Group(inner, least, most)
    })
}

struct Expansion<'a, 'd> {
    grammar: &'a Grammar,
    dice: &'a mut Dice<'d>,
    given: Given<'a>,
    kept: BTreeMap<&'static str, String>,
    /// The rules being expanded.
    open: Vec<&'static str>,
}

impl Expansion<'_, '_> {
    fn rule(&mut self, name: &str, out: &mut String) {
        let Some((&name, body)) = self.grammar.0.get_key_value(name) else {
            return out.push_str(&(self.given)(name, self.dice));
        };
        let nesting = self.open.iter().filter(|&&open| open == name).count();
        self.open.push(name);
        self.body(
            if nesting < MOST_NESTING {
                body
            } else {
                &body[..1]
            },
            out,
        );
        self.open.pop();
    }

    fn body(&mut self, body: &[(usize, Vec<Piece>)], out: &mut String) {
        let (thrown, mut sum) = (
            self.dice.below(body.iter().map(|(weight, _)| weight).sum()),
            0,
        );
        let chosen = body.iter().find(|(weight, _)| {
            sum += weight;
            thrown < sum
        });
        chosen
            .into_iter()
            .flat_map(|(_, pieces)| pieces)
            .for_each(|piece| self.piece(piece, out));
    }

    fn piece(&mut self, piece: &Piece, out: &mut String) {
        match *piece {
            // A rule's own line breaks mean nothing.
            Piece::Text(text) => {
                for (index, line) in text.split('\n').enumerate() {
                    out.extend(if index == 0 {
                        ["", line]
                    } else {
                        [" ", line.trim_start()]
                    });
                }
            }
            Piece::Number(low, high) => out.push_str(&self.dice.within(low, high).to_string()),
            Piece::Group(ref body, least, most) => {
                for index in 0..self.dice.within(least, most) {
                    out.extend((index > 0).then_some(' '));
                    self.body(body, out);
                }
            }
            Piece::Rule(name, None) => self.rule(name, out),
            Piece::Rule(name, Some(key)) => {
                let own = format!("{name}.{}", self.kept(key));
                self.rule(
                    &if self.grammar.0.contains_key(own.as_str()) {
                        own
                    } else {
                        format!("{name}.any")
                    },
                    out,
                );
            }
            Piece::Kept(name) => out.push_str(self.kept(name)),
            Piece::Keep(name, ref body) => {
                let mut text = String::new();
                self.body(body, &mut text);
                self.kept.insert(name, text);
            }
        }
    }

    fn kept(&mut self, name: &'static str) -> &str {
        if !self.kept.contains_key(name) {
            let mut text = String::new();
            self.rule(name, &mut text);
            self.kept.insert(name, text);
        }
        &self.kept[name]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn expanded(rules: &'static str, choices: &[u8]) -> String {
        Grammar::new([rules]).expand("start", &mut Dice(choices), &|name, _| name.to_uppercase())
    }

    #[test]
    fn bytes_choose_and_their_end_means_the_simplest() {
        let rules = "# start = no\nstart = ({a | 2:b\n  | c}1..3 {5..9} $given)\n";
        assert_eq!(expanded(rules, &[]), "(a 5 GIVEN)");
        assert_eq!(expanded(rules, &[2, 1, 2, 3, 4]), "(b b c 9 GIVEN)");
    }

    #[test]
    fn kept_text_stays_and_picks_rules() {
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
