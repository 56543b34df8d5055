//! Reads the values that a solver prints, where names are those of `print::ById`. Whatever is not plainly a value is
//! `None`: a misread would be a false alarm.

use super::lexer::{Lexer, Token};
use super::{Reader, limits};
use crate::smt::extensions::read_value;
use crate::smt::{Program, Sort, TermId, Value};
use std::collections::BTreeMap;

const MAX_DEPTH: usize = 400;
/// The most parts in one value. With `let`, a short text could make a huge value.
const MAX_NODES: usize = 100_000;

/// An atom, or a list in parentheses.
pub struct Expression<'a> {
    pub text: &'a str,
    pub items: Vec<Expression<'a>>,
}

/// Splits text into s-expressions. Gives `None` if it is ill formed or nested too deeply.
pub fn expressions(text: &str) -> Option<Vec<Expression<'_>>> {
    let mut lexer = Lexer::new(text);
    let mut open = Vec::new();
    let mut items = Vec::new();
    loop {
        match lexer.next().ok()? {
            Token::End => return open.is_empty().then_some(items),
            Token::Open if open.len() == MAX_DEPTH => return None,
            Token::Open => open.push((lexer.start, std::mem::take(&mut items))),
            Token::Close => {
                let (start, outer) = open.pop()?;
                let inner = std::mem::replace(&mut items, outer);
                items.push(Expression {
                    text: lexer.since(start),
                    items: inner,
                });
            }
            _ => items.push(Expression {
                text: lexer.since(lexer.start),
                items: Vec::new(),
            }),
        }
    }
}

impl<'a> Expression<'a> {
    /// An identifier, without the `as` that may state its sort.
    fn name(&self) -> &'a str {
        match &self.items[..] {
            [mark, name, _] if mark.text == "as" => name.text,
            _ => self.text,
        }
    }

    /// What is applied, and to what.
    fn application(&self) -> (&'a str, &[Expression<'a>]) {
        match self.items.split_first() {
            Some((head, operands)) if head.text != "as" => (head.name(), operands),
            _ => (self.name(), &[]),
        }
    }
}

/// Reads the values of one model. It numbers the members of uninterpreted sorts as it meets them,
/// so each model needs its own.
pub struct ValueReader<'p> {
    program: &'p Program,
    /// Whether the solver is known to write the standard's escapes in strings.
    escapes: bool,
    /// Whether constructors have the names that the program holds.
    own_names: bool,
    members: BTreeMap<Sort, Vec<String>>,
    nodes: usize,
}

/// What `let` has bound so far. Solvers never bind a name twice in one value.
type Bound<'e, 'a> = BTreeMap<&'a str, &'e Expression<'a>>;

impl<'p> ValueReader<'p> {
    pub fn new(program: &'p Program, escapes: bool) -> ValueReader<'p> {
        ValueReader {
            program,
            escapes,
            own_names: false,
            members: BTreeMap::new(),
            nodes: 0,
        }
    }

    /// For a solver that has read the program's own names, and not those of `print::ById`.
    pub fn with_own_names(self) -> ValueReader<'p> {
        ValueReader {
            own_names: true,
            ..self
        }
    }

    pub fn value(&mut self, expression: &Expression, sort: &Sort) -> Option<Value> {
        self.nodes = 0;
        self.read(expression, sort, &mut Bound::new(), 0)
    }

    /// Reads the reply to a `get-value` on `terms`.
    pub fn pairs(
        &mut self,
        pairs: Option<Expression>,
        terms: &[TermId],
    ) -> Option<Vec<Option<Value>>> {
        if terms.is_empty() {
            return Some(Vec::new());
        }
        let program = self.program;
        let pairs = pairs.filter(|pairs| pairs.items.len() == terms.len())?;
        let value = |(pair, &id): (&Expression, &TermId)| match &pair.items[..] {
            [_, value] => self.value(value, &program[id].sort),
            _ => None,
        };
        Some(pairs.items.iter().zip(terms).map(value).collect())
    }

    /// Looks through `let`s and the names that they bind.
    fn resolve<'e, 'a>(
        &mut self,
        mut at: &'e Expression<'a>,
        bound: &mut Bound<'e, 'a>,
    ) -> Option<&'e Expression<'a>> {
        loop {
            self.nodes = Some(self.nodes + 1).filter(|&nodes| nodes < MAX_NODES)?;
            at = match &at.items[..] {
                [mark, bindings, body] if mark.text == "let" => {
                    for binding in &bindings.items {
                        let [name, value] = &binding.items[..] else {
                            return None;
                        };
                        if bound
                            .insert(name.text, value)
                            .is_some_and(|old| !std::ptr::eq(old, value))
                        {
                            return None;
                        }
                    }
                    body
                }
                [] if let Some(value) = bound.get(at.text) => value,
                _ => return Some(at),
            };
        }
    }

    fn read<'e, 'a>(
        &mut self,
        expression: &'e Expression<'a>,
        sort: &Sort,
        bound: &mut Bound<'e, 'a>,
        depth: usize,
    ) -> Option<Value> {
        let expression = self
            .resolve(expression, bound)
            .filter(|_| depth < MAX_DEPTH)?;
        let mut part = |reader: &mut Self, part: &'e Expression<'a>, sort: &Sort| {
            stacker::maybe_grow(64 << 10, 1 << 20, || {
                reader.read(part, sort, bound, depth + 1)
            })
        };
        match (sort, expression.application()) {
            (Sort::Array(pair), ("const", [otherwise])) => Some(Value::Array(
                Box::new(part(self, otherwise, &pair.1)?),
                Vec::new(),
            )),
            (Sort::Array(pair), ("store", [array, index, element])) => {
                let Value::Array(otherwise, mut stores) = part(self, array, sort)? else {
                    return None;
                };
                stores.insert(
                    0,
                    (part(self, index, &pair.0)?, part(self, element, &pair.1)?),
                );
                self.program.array_value(&pair.0, *otherwise, stores)
            }
            (Sort::Seq(_), ("seq.empty", [])) => Some(Value::Seq(Vec::new())),
            (Sort::Seq(element), ("seq.unit", [only])) => {
                Some(Value::Seq(vec![part(self, only, element)?]))
            }
            (Sort::Seq(_), ("seq.++" | "str.++", pieces)) => {
                let mut elements = Vec::new();
                for piece in pieces {
                    let Value::Seq(more) = part(self, piece, sort)? else {
                        return None;
                    };
                    elements.extend(more);
                }
                Some(Value::Seq(elements))
            }
            (Sort::Extension(..), (name, operands)) => {
                let program = self.program;
                read_value(program, sort, name, operands.len(), |at, sort| {
                    part(self, &operands[at], sort)
                })
            }
            (Sort::Declared(..), (name, [])) if self.program.constructors(sort).is_empty() => {
                self.member(name, sort)
            }
            (Sort::Declared(id, _), (name, fields)) => {
                let index = if self.own_names {
                    let mut constructors = self.program.constructors(sort).iter();
                    constructors.position(|own| *own.name == *name.trim_matches('|'))? as u32
                } else {
                    name.strip_prefix(&format!("S{}c", id.0))?.parse().ok()?
                };
                let sorts = self
                    .program
                    .fields(sort, index)
                    .filter(|sorts| sorts.len() == fields.len())?;
                let fields = fields
                    .iter()
                    .zip(&sorts)
                    .map(|(field, sort)| part(self, field, sort));
                Some(Value::Data(index, fields.collect::<Option<_>>()?))
            }
            (Sort::Array(_) | Sort::Seq(_) | Sort::RegLan | Sort::Parameter(_), _) => None,
            _ => self.scalar(expression.text, sort),
        }
    }

    fn member(&mut self, name: &str, sort: &Sort) -> Option<Value> {
        // The standard starts an abstract value with `@`; Z3 spells one `S!val!0`.
        if !name.trim_start_matches('|').starts_with('@') && !name.contains("!val!") {
            return None;
        }
        let known = self.members.entry(sort.clone()).or_default();
        let number = known
            .iter()
            .position(|member| member == name)
            .unwrap_or_else(|| {
                known.push(name.into());
                known.len() - 1
            });
        Some(Value::Member(number as u32))
    }

    fn scalar(&self, text: &str, sort: &Sort) -> Option<Value> {
        let plain = |c: char| matches!(c, ' '..='~') && (self.escapes || c != '\\');
        let is_certain = if *sort == Sort::String {
            text.chars().all(plain)
        } else {
            !may_be_rounded(text)
        };
        if !is_certain {
            return None;
        }
        let mut reader = Reader {
            lexer: Lexer::new(text),
            budget: limits::budget(text.len()),
            ..Reader::default()
        };
        reader
            .scalar(sort)
            .ok()
            .filter(|_| reader.warnings.is_empty())
    }
}

/// Whether a number has a decimal fraction other than `.0`. Solvers print exact reals as quotients, and some print an
/// irrational one as a rounded decimal, with nothing to mark it as inexact.
fn may_be_rounded(text: &str) -> bool {
    text.split('.').skip(1).any(|after_point| {
        let digits = after_point.split(|c: char| !c.is_ascii_digit()).next();
        !matches!(digits, Some("" | "0"))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::smt::print;

    /// The text read as a value of `sort`, and printed again.
    fn reread(sort: &str, text: &str, escapes: bool) -> Option<String> {
        let source = format!(
            "(declare-sort U 0)(declare-datatype L ((nil) (cons (hd U) (tl L))))(declare-const x {sort})"
        );
        let program = crate::smt::parse::program(source.as_bytes())
            .unwrap()
            .program;
        let sort = &program.symbols[0].sort;
        let value = ValueReader::new(&program, escapes).value(expressions(text)?.first()?, sort)?;
        Some(print::value(&program, sort, &value))
    }

    #[test]
    fn each_solvers_spelling_is_read() {
        let stores = "(let ((a!1 (store ((as const (Array Int Int)) 0) 1 2))) (store a!1 1 3))";
        for (sort, text, value) in [
            ("Real", "(/ (- 1) 3)", "(- (/ 1.0 3.0))"),
            ("Real", "2", "2.0"),
            ("Real", "(- (/ 1.0 4.0))", "(- (/ 1.0 4.0))"),
            ("String", r#""1.414214""#, r#""1.414214""#),
            ("(_ BitVec 4)", "(_ bv3 4)", "#x3"),
            ("String", r#""a\u{5c}""""#, r#""a\u{5c}""""#),
            (
                "(Array Int Int)",
                stores,
                "(store ((as const (Array Int Int)) 0) 1 3)",
            ),
            (
                "(Seq Int)",
                "(str.++ (seq.unit 1) (seq.++ (as seq.empty (Seq Int))))",
                "(seq.unit 1)",
            ),
            (
                "L",
                "(S1c1 S0!val!4 (S1c1 (as @S0_0 S0) (S1c1 S0!val!4 S1c0)))",
                "(cons @0 (cons @1 (cons @0 nil)))",
            ),
        ] {
            assert_eq!(reread(sort, text, true).as_deref(), Some(value), "{text}");
        }
    }

    #[test]
    fn what_is_not_plainly_a_value_is_left_open() {
        for (sort, text) in [
            ("Real", "(root-obj (+ (^ x 2) (- 2)) 1)"),
            ("Real", "-1.414214"),
            ("Real", "(- 1.4142135623?)"),
            ("Real", "1.000000"),
            ("(Array Int Real)", "((as const (Array Int Real)) 0.333333)"),
            ("Int", "(div 1 0)"),
            ("Int", "1.5"),
            ("(_ BitVec 4)", "#b1"),
            ("String", r#""\x00""#),
            ("String", r#""\n""#),
            ("U", "s3"),
            ("(Array Int Int)", "(_ as-array k!0)"),
            ("L", "(let ((a (S1c1 @0 a))) a)"),
            ("Int", &"(".repeat(100_000)),
        ] {
            assert_eq!(reread(sort, text, false), None, "{text}");
        }
    }
}
