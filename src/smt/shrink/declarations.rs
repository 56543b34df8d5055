//! Makes declarations smaller, and names shorter.

use super::edit::rebuild;
use crate::base::Gate;
use crate::smt::{Head, Program, Role, Sort, SortId, SymbolId};
use std::sync::Arc;

/// A part of a declaration that can be dropped.
#[derive(Clone, Copy)]
enum Part {
    Argument(SymbolId, usize),
    Constructor(SortId, u32),
    /// A constructor and one of its fields.
    Field(SortId, u32, u32),
}

/// Drops arguments of functions, and constructors and fields of datatypes.
pub fn parts(gate: &mut dyn Gate<Program>) {
    let edits_at = |program: &Program, place: usize| {
        let mut parts = Vec::new();
        for id in program.symbol_ids() {
            parts.extend(
                (0..program[id].arguments.len()).map(|position| Part::Argument(id, position)),
            );
        }
        for (id, sort) in (0..).map(SortId).zip(&program.sorts) {
            for (index, constructor) in (0..).zip(&sort.constructors) {
                parts.extend((sort.constructors.len() > 1).then_some(Part::Constructor(id, index)));
                parts.extend(
                    (0..constructor.fields.len() as u32).map(|field| Part::Field(id, index, field)),
                );
            }
        }
        Some(vec![*parts.get(place)?])
    };
    gate.sweep(edits_at, |program, &part| without_part(program, part));
}

fn without_part(program: &Program, part: Part) -> Option<Program> {
    let mut edited = program.clone();
    // The witness's values no longer fit. A wrong `unsat` gets a new witness from the reference.
    edited.witness = None;
    match part {
        Part::Argument(id, position) => {
            let symbol = &mut edited.symbols[id.0 as usize];
            symbol.arguments.remove(position);
            if let Role::Defined {
                parameters, body, ..
            } = &mut symbol.role
                && program[*body].free.contains(&parameters.remove(position))
            {
                return None;
            }
        }
        Part::Constructor(id, index) => drop(
            edited.sorts[id.0 as usize]
                .constructors
                .remove(index as usize),
        ),
        Part::Field(id, index, field) => drop(
            edited.sorts[id.0 as usize].constructors[index as usize]
                .fields
                .remove(field as usize),
        ),
    }
    // What follows the part that goes moves up; a use of the part itself ends the attempt.
    let renumber =
        |own: &mut u32, gone: u32| (*own != gone).then(|| *own -= u32::from(*own > gone));
    rebuild(program, edited, |_, id, head, operands| {
        let term = &program[id];
        let subject = if let Head::Constructor(_) = head {
            Some(id)
        } else {
            operands.first().copied()
        };
        let of = |sort| {
            subject
                .is_some_and(|it| matches!(program[it].sort, Sort::Declared(own, _) if own == sort))
        };
        match (part, head) {
            (Part::Argument(symbol, position), Head::Symbol(own)) if *own == symbol => {
                _ = operands.remove(position)
            }
            (
                Part::Constructor(sort, gone),
                Head::Constructor(own)
                | Head::Tester(own)
                | Head::Selector(own, _)
                | Head::Update(own, _),
            ) if of(sort) => renumber(own, gone)?,
            (Part::Field(sort, index, gone), Head::Constructor(own))
                if of(sort) && *own == index =>
            {
                _ = operands.remove(gone as usize)
            }
            (
                Part::Field(sort, index, gone),
                Head::Selector(own, field) | Head::Update(own, field),
            ) if of(sort) && *own == index => renumber(field, gone)?,
            _ => {}
        }
        Some(term.sort.clone())
    })
}

/// Renames symbols and sorts to single letters, as far as those last. A name can matter to a
/// failure, so this is tested too.
pub fn names(gate: &mut dyn Gate<Program>) {
    let program = gate.best();
    let count = names_of(&mut Program::clone(&program)).count();
    gate.prune(count, |renamed| {
        let mut short = Program::clone(&program);
        for (index, name) in names_of(&mut short)
            .enumerate()
            .filter(|(index, _)| renamed[*index])
        {
            // Solvers take `e` for Euler's number.
            let letters = b"abcdfghijkmnpqrstuvwxyz";
            let letter = char::from(letters[index % letters.len()]);
            let round = index / letters.len();
            *name = if round == 0 {
                letter.to_string()
            } else {
                format!("{letter}{round}")
            }
            .into();
        }
        Some(short)
    });
}

fn names_of(program: &mut Program) -> impl Iterator<Item = &mut Arc<str>> {
    let of_sorts = program.sorts.iter_mut().flat_map(|sort| {
        let constructors = sort.constructors.iter_mut();
        let parts = constructors.flat_map(|one| {
            [&mut one.name]
                .into_iter()
                .chain(one.fields.iter_mut().map(|f| &mut f.0))
        });
        [&mut sort.name].into_iter().chain(parts)
    });
    program
        .symbols
        .iter_mut()
        .map(|symbol| &mut symbol.name)
        .chain(of_sorts)
}
