//! Reads SMT-LIB 2.6, with older and newer spellings and Z3's common extensions, into a `Program`.
//!
//! The reader makes one pass over the text, with no syntax tree and no recursion on the depth of terms. A declaration
//! holds for the whole program, so only its name has a scope. docs/smt-format.md says what is read.

mod apply;
mod binder;
mod command;
mod datatype;
mod declare;
mod directive;
mod extension;
mod lambda;
mod lexer;
mod limits;
mod literal;
mod operator;
mod options;
mod reply;
mod scope;
mod sort;
mod source;
pub(super) mod spelling;
#[cfg(test)]
mod stress_tests;
mod tactic;
mod term;
#[cfg(test)]
mod tests;
mod witness;

use super::{Head, Program, Sort, SortId, SymbolId, TermId, Value, print};
use crate::base::{InputError, Parsed};
use lexer::{Lexer, Token};
pub(super) use literal::fold;
pub use options::{changes_meaning, fit_to_solver};
pub use reply::{Expression, ValueReader, expressions};
use rustc_hash::FxHashMap;
use scope::Scope;
pub use source::{as_written, name_of_assertion, option_of, with_plain_spaces};
use std::sync::Arc;

/// The version of the `; squall` comment lines.
pub(super) const VERSION: u32 = 1;

type ParseResult<T> = Result<T, InputError>;

pub fn program(bytes: &[u8]) -> Result<Parsed<Program>, InputError> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    let mut reader = Reader {
        text: &text,
        lexer: Lexer::new(&text),
        budget: limits::budget(text.len()),
        ..Reader::default()
    };
    reader.script()?;
    reader.choose_engine();
    if reader.program == Program::default() && !reader.mode.has_version {
        reader.warn("the file declares and asks nothing");
    }
    Ok(Parsed {
        program: reader.program,
        warnings: reader.warnings,
    })
}

#[derive(Default)]
struct Reader<'a> {
    /// The whole file, of which the lexer may hold only a part.
    text: &'a str,
    lexer: Lexer<'a>,
    program: Program,
    warnings: Vec<InputError>,
    scope: Scope<'a>,
    mode: Mode,
    /// Each literal and each constant has one term.
    literals: FxHashMap<Arc<Value>, TermId>,
    constants: FxHashMap<SymbolId, TermId>,
    /// The only instance of a parametric datatype that the text has named; `None` once there are two.
    instances: FxHashMap<SortId, Option<Sort>>,
    /// The steps that are left of `limits::budget`.
    budget: usize,
}

/// What earlier lines say about how to read later ones.
#[derive(Default)]
struct Mode {
    /// Whether `; squall version` has been read. Until then, other `; squall` lines are comments.
    has_version: bool,
    logic: Option<String>,
    /// The logic has reals and no integers.
    real_numerals: bool,
    /// Whether `:smt-lib-version` is below 2.6, if it is given.
    old_standard: Option<bool>,
    /// Whether `:produce-unsat-cores` is on, so that named assertions are tracked.
    cores: bool,
    /// The next definition is a symbol even if it has no parameters.
    keep_definition: bool,
    /// Whether `Set` means finite sets, once that has been looked up.
    finite_sets: Option<bool>,
}

impl Reader<'_> {
    fn script(&mut self) -> ParseResult<()> {
        loop {
            while let Some(line) = self.lexer.directive() {
                let rest = std::mem::replace(&mut self.lexer, line);
                self.directive()?;
                self.lexer = rest;
            }
            match self.lexer.next()? {
                Token::End => return Ok(()),
                Token::Open => self.lexer.begin_command(),
                other => return self.lexer.expected("`(` and a command", other),
            }
            let name = self.lexer.name()?;
            if name == "exit" {
                return self.lexer.close();
            }
            self.command(name)?;
            self.lexer.close()?;
        }
    }

    /// Reads items up to the `)` of the enclosing list, which is left unread.
    fn items<T>(
        &mut self,
        mut item: impl FnMut(&mut Self) -> ParseResult<T>,
    ) -> ParseResult<Vec<T>> {
        let mut items = Vec::new();
        while self.lexer.more() {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Reads items in parentheses.
    fn list<T>(&mut self, item: impl FnMut(&mut Self) -> ParseResult<T>) -> ParseResult<Vec<T>> {
        self.lexer.open()?;
        let items = self.items(item)?;
        self.lexer.close()?;
        Ok(items)
    }

    /// Adds a warning, unless the same was given before.
    fn warn(&mut self, cause: impl Into<String>) {
        let cause = cause.into();
        if self.warnings.len() < limits::WARNINGS
            && self.warnings.iter().all(|known| known.cause != cause)
        {
            self.warnings.push(self.lexer.error(cause));
        }
    }

    /// Adds a term to the program, within the limits. Gives `None` if it is ill sorted.
    fn add(
        &mut self,
        head: Head,
        operands: &[TermId],
        stated: Option<&Sort>,
    ) -> ParseResult<Option<TermId>> {
        let variables = operands.iter().enumerate();
        let cost = variables
            .map(|(at, &id)| self.program[id].free.len() * (1 + head.binds(at).len() / 16))
            .sum();
        self.spend(cost, "quantified variables")?;
        let may_grow = !matches!(
            head,
            Head::Symbol(_) | Head::Op(super::Op::Store | super::Op::Ite, _)
        );
        let Some(id) = self.program.add(head, operands, stated) else {
            return Ok(None);
        };
        if may_grow
            && matches!(
                self.program[id].sort,
                Sort::Array(_) | Sort::Seq(_) | Sort::Declared(..) | Sort::Extension(..)
            )
        {
            self.check_sort_size(&self.program[id].sort.clone())?;
        }
        Ok(Some(id))
    }

    fn literal(&mut self, value: Value) -> TermId {
        if let Some(&id) = self.literals.get(&value) {
            return id;
        }
        let value = Arc::new(value);
        let id = self
            .program
            .add(Head::Literal(value.clone()), &[], None)
            .expect("only literals are read as values");
        self.literals.insert(value, id);
        id
    }

    /// The term of a symbol that takes no arguments.
    fn constant(&mut self, symbol: SymbolId) -> TermId {
        let add = || {
            self.program
                .add(Head::Symbol(symbol), &[], None)
                .expect("a constant takes no arguments")
        };
        *self.constants.entry(symbol).or_insert_with(add)
    }

    /// The sorts of some terms, for a message.
    fn sorts_of(&self, terms: &[TermId]) -> String {
        let sorts = terms
            .iter()
            .take(8)
            .map(|&id| print::sort(&self.program, &self.program[id].sort));
        sorts
            .chain((terms.len() > 8).then(|| "...".into()))
            .collect::<Vec<_>>()
            .join(", ")
    }
}
