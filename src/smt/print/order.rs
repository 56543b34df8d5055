//! Orders declarations: each comes after those that it needs, and together with those that need it
//! in turn.

use crate::smt::{Head, Program, Role, Sort, SymbolId, TermId};
use std::ops::Range;

/// Splits the program's sorts into runs that are each declared together. No run refers to a later
/// one.
pub fn sort_groups(program: &Program) -> Vec<Range<usize>> {
    fn end(sort: &Sort) -> usize {
        let own = if let Sort::Declared(id, _) = sort {
            id.0 as usize + 1
        } else {
            0
        };
        sort.parts().into_iter().map(end).fold(own, usize::max)
    }
    let mut runs: Vec<Range<usize>> = Vec::new();
    for (index, declared) in program.sorts.iter().enumerate() {
        let fields = declared
            .constructors
            .iter()
            .flat_map(|constructor| &constructor.fields);
        let needed = fields
            .map(|(_, sort)| end(sort))
            .fold(index + 1, usize::max);
        match runs.last_mut() {
            Some(run) if run.end > index => run.end = run.end.max(needed),
            _ => runs.push(index..needed),
        }
    }
    runs
}

/// One `define-fun`, or one recursive group.
pub struct Definitions {
    pub symbols: Vec<SymbolId>,
    pub recursive: bool,
}

enum Step {
    Term(TermId),
    Enter(SymbolId),
    Leave(SymbolId),
}

/// The definitions in the order in which to print them. A recursive group holds every definition
/// that its first one needs and that is not yet printed.
pub fn definitions(program: &Program) -> Vec<Definitions> {
    let is_defined = |&id: &SymbolId| matches!(program[id].role, Role::Defined { .. });
    let mut steps: Vec<Step> = program
        .symbol_ids()
        .rev()
        .filter(is_defined)
        .map(Step::Enter)
        .collect();
    if steps.is_empty() {
        return Vec::new();
    }
    let mut seen_terms = vec![false; program.terms.len()];
    let mut seen_symbols = vec![false; program.symbols.len()];
    let mut done = Vec::new();
    let mut group = Vec::new();
    while let Some(step) = steps.pop() {
        match step {
            Step::Term(id) if !std::mem::replace(&mut seen_terms[id.0 as usize], true) => {
                steps.extend(program[id].operands.iter().rev().copied().map(Step::Term));
                if let Head::Symbol(symbol) = program[id].head {
                    steps.push(Step::Enter(symbol));
                }
            }
            Step::Enter(id) if !std::mem::replace(&mut seen_symbols[id.0 as usize], true) => {
                let Role::Defined {
                    body, recursive, ..
                } = program[id].role
                else {
                    continue;
                };
                if group.is_empty() {
                    steps.push(Step::Leave(id));
                }
                if recursive || !group.is_empty() {
                    group.push(id);
                }
                steps.push(Step::Term(body));
            }
            Step::Leave(id) if group.is_empty() => done.push(Definitions {
                symbols: vec![id],
                recursive: false,
            }),
            Step::Leave(_) => done.push(Definitions {
                symbols: std::mem::take(&mut group),
                recursive: true,
            }),
            Step::Term(_) | Step::Enter(_) => {}
        }
    }
    done
}
