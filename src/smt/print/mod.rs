//! Prints programs as SMT-LIB that a solver runs as it is, in linear time and with no recursion on the depth of terms.
//!
//! What the standard cannot say goes in `; squall` comment lines, which docs/smt-format.md lists.

mod declare;
mod names;
mod order;
mod own_names;
mod plan;
mod script;
mod term;
#[cfg(test)]
mod tests;
mod value;
mod witness;

use super::{Interpretation, Program, Sort, Tactic, TermId, Value};
use names::Names;
pub use order::sort_groups;
pub use own_names::{OwnNames, with_printed_names};
use plan::LetPlan;

pub fn program(program: &Program) -> String {
    Printer::readable(program).print(Printer::script)
}

/// One closed term, with the names that `program` prints.
pub fn term(program: &Program, id: TermId) -> String {
    Printer::readable(program).print(|printer| printer.single_term(id))
}

pub fn sort(program: &Program, sort: &Sort) -> String {
    Printer::readable(program).print(|printer| printer.sort(sort))
}

/// A member of an uninterpreted sort is `@0`, `@1` and so on.
pub fn value(program: &Program, sort: &Sort, value: &Value) -> String {
    Printer::readable(program).print(|printer| printer.value(sort, value))
}

/// An interpretation for people to read, with one line for each value.
pub fn interpretation(program: &Program, interpretation: &Interpretation) -> String {
    Printer::readable(program).print(|printer| printer.equations(interpretation))
}

/// A tactic, in the syntax of `check-sat-using`.
pub fn tactic(tactic: &Tactic) -> String {
    let list = |tactics: &[Tactic]| {
        tactics
            .iter()
            .map(self::tactic)
            .collect::<Vec<_>>()
            .join(" ")
    };
    match tactic {
        Tactic::Named(name) => names::quoted(name),
        Tactic::Then(tactics) => format!("(then {})", list(tactics)),
        Tactic::OrElse(tactics) => format!("(or-else {})", list(tactics)),
        Tactic::Repeat(inner, times) => format!("(repeat {} {times})", self::tactic(inner)),
        Tactic::With(inner, settings) => {
            let settings: String = settings
                .iter()
                .map(|(name, value)| format!(" {}", setting(name, value)))
                .collect();
            format!("(with {}{settings})", self::tactic(inner))
        }
        Tactic::Cond(probe, bound, branches) => {
            let condition = format!("(> {} {bound})", names::quoted(probe));
            let (first, second) = &**branches;
            match second {
                Tactic::Then(steps) if steps.is_empty() => {
                    format!("(when {condition} {})", self::tactic(first))
                }
                _ => format!(
                    "(if {condition} {} {})",
                    self::tactic(first),
                    self::tactic(second)
                ),
            }
        }
    }
}

/// An option and its value, as they follow `set-option`.
pub fn setting(name: &str, value: &str) -> String {
    if !value.is_empty() && value.chars().all(names::is_plain) {
        return format!(":{name} {value}");
    }
    format!(
        ":{name} \"{}\"",
        value.replace('"', "\"\"").replace(char::is_control, " ")
    )
}

/// Text for a solver's own parser. Names come from ids alone: sort `S3`, constructor `S3c1`, selector `S3c1f0`,
/// symbol `s7`. Shared terms are bound with `let`.
pub struct ById<'a> {
    pub program: &'a Program,
    /// Operators have the spellings that every Z3 reads, not the standard's.
    pub old: bool,
}

impl ById<'_> {
    /// Every sort, free symbol and definition.
    pub fn declarations(&self) -> String {
        // Z3's parser knows `divisible` only in its strict mode.
        let divides = self.old
            && self
                .program
                .terms
                .iter()
                .any(|term| term.op() == Some(super::Op::Divisible));
        let start = if divides {
            "(define-fun divides ((n Int) (x Int)) Bool (= (mod x n) 0))\n"
        } else {
            ""
        };
        start.to_owned()
            + &self
                .printer()
                .print(|printer| drop(printer.declarations([])))
    }

    pub fn term(&self, id: TermId) -> String {
        self.printer().print(|printer| printer.single_term(id))
    }

    fn printer(&self) -> Printer<'_> {
        Printer::new(self.program, Names::ById { old: self.old })
    }

    /// Rewrites text from `declarations` or `term` for a solver whose alphabet is bytes, and whose escape is `\xHH`.
    pub fn with_byte_escapes(text: &str) -> String {
        let mut pieces = text.split("\\u{");
        let start = pieces.next().unwrap_or_default().to_owned();
        let escapes = pieces.filter_map(|piece| piece.split_once('}'));
        escapes.fold(start, |text, (digits, rest)| {
            text + &format!("\\x{digits:0>2}{rest}")
        })
    }
}

struct Printer<'a> {
    program: &'a Program,
    names: Names,
    variables: names::Variables,
    out: String,
}

/// Appends formatted text to a printer.
macro_rules! put {
    ($printer:expr, $($format:tt)*) => {
        std::fmt::Write::write_fmt(&mut $printer.out, format_args!($($format)*)).expect("a string takes any text")
    };
}
use put;

impl<'a> Printer<'a> {
    fn new(program: &'a Program, names: Names) -> Printer<'a> {
        Printer {
            program,
            names,
            variables: names::Variables::default(),
            out: String::new(),
        }
    }

    fn readable(program: &'a Program) -> Printer<'a> {
        Printer::new(program, Names::readable(program))
    }

    fn print(mut self, write: impl FnOnce(&mut Self)) -> String {
        write(&mut self);
        self.out
    }

    fn single_term(&mut self, id: TermId) {
        let mut plan = LetPlan::new(self.program);
        let root = plan.root(id, &[], false);
        plan.finish();
        self.term(&plan, root);
    }

    /// Writes the items with a space between them.
    fn spaced<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T),
    ) {
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                self.out.push(' ');
            }
            write(self, item);
        }
    }

    /// Writes the items in parentheses.
    fn list<T>(&mut self, items: impl IntoIterator<Item = T>, write: impl FnMut(&mut Self, T)) {
        self.out.push('(');
        self.spaced(items, write);
        self.out.push(')');
    }
}
