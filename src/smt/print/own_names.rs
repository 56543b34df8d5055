//! Prints terms for a solver that has read a text, with the names of that text.

use super::Printer;
use super::names::{Names, quoted};
use crate::smt::{Head, Program, Role, SortId, TermId};
use std::sync::Arc;

/// Prints terms with the names that the program holds, even where they clash or are reserved.
pub struct OwnNames<'a> {
    program: &'a Program,
    /// It takes time to make, and constants need none.
    printer: Option<Printer<'a>>,
}

impl<'a> OwnNames<'a> {
    pub fn new(program: &'a Program) -> OwnNames<'a> {
        OwnNames {
            program,
            printer: None,
        }
    }

    pub fn term(&mut self, id: TermId) -> String {
        let program = self.program;
        if let (Head::Symbol(symbol), []) = (&program[id].head, &program[id].operands[..]) {
            return symbol_text(&program[*symbol].name);
        }
        let make = || Printer::new(program, own_names(program));
        let printer = self.printer.get_or_insert_with(make);
        printer.single_term(id);
        std::mem::take(&mut printer.out)
    }
}

/// Bars are always legal, and a reserved word needs them. Some solvers tell `|x|` from `x`, so other names get none.
fn symbol_text(name: &str) -> String {
    const RESERVED_WORDS: [&str; 8] = ["_", "!", "as", "let", "exists", "forall", "match", "par"];
    if RESERVED_WORDS.contains(&name) || name.contains(|c: char| c.is_control() || c == '\\') {
        format!("|{name}|")
    } else {
        quoted(name)
    }
}

fn own_names(program: &Program) -> Names {
    let mut names = Names::readable(program);
    if let Names::Readable {
        sorts,
        members,
        symbols,
        ..
    } = &mut names
    {
        *symbols = Vec::from_iter(program.symbols.iter().map(|own| symbol_text(&own.name)));
        for ((sort, name), members) in program.sorts.iter().zip(sorts).zip(members) {
            *name = symbol_text(&sort.name);
            for (constructor, names) in sort.constructors.iter().zip(members) {
                let fields = constructor.fields.iter().map(|(name, _)| name);
                let own = [&constructor.name].into_iter().chain(fields);
                *names = own.map(|name| symbol_text(name)).collect();
            }
        }
    }
    names
}

/// The program with the names that its printed text has. All ids stay.
pub fn with_printed_names(program: &Program) -> Program {
    let names = Names::readable(program);
    let bare = |name: &str| Arc::from(name.trim_matches('|'));
    let mut named = program.clone();
    for (id, symbol) in program.symbol_ids().zip(&mut named.symbols) {
        if symbol.role != Role::Bound {
            symbol.name = bare(&names.symbol(id));
        }
    }
    for (id, sort) in (0..).map(SortId).zip(&mut named.sorts) {
        sort.name = bare(&names.sort(id));
        for (index, constructor) in (0..).zip(&mut sort.constructors) {
            constructor.name = bare(&names.member(id, index, None));
            for (field, (name, _)) in (0..).zip(&mut constructor.fields) {
                *name = bare(&names.member(id, index, Some(field)));
            }
        }
    }
    named
}
