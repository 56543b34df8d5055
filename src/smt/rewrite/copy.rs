//! Copies terms from one program to another, with all that they need.

use crate::smt::{
    Case, Head, Interpretation, Program, Quantifier, Role, Sort, SortId, Symbol, SymbolId, Term,
    TermId, Unspecified,
};
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::hash::BuildHasher;
use std::sync::Arc;

/// The copies of `roots`. Every symbol is copied afresh, so no variable is captured, and equal terms are merged.
/// `None`, with nothing changed, if a definition uses itself without being recursive.
pub fn terms(into: &mut Program, from: &Program, roots: &[TermId]) -> Option<Vec<TermId>> {
    let order = in_order(from, roots)?;
    let (symbols, ids) = symbols(from, &order, into.symbols.len());
    let new_ids = NewIds {
        sorts: sorts(from, &order, &symbols, into.sorts.len()),
        symbols: ids,
    };

    for (declared, _) in from
        .sorts
        .iter()
        .zip(&new_ids.sorts)
        .filter(|(_, id)| id.is_some())
    {
        let mut declared = declared.clone();
        for (_, field) in declared
            .constructors
            .iter_mut()
            .flat_map(|constructor| &mut constructor.fields)
        {
            *field = new_ids.sort(field);
        }
        into.sorts.push(declared);
    }

    let mut copies = vec![TermId(0); from.terms.len()];
    let presumption = |id: &TermId| Some((*id, *from.witness.as_ref()?.presumed.get(id)?));
    let presumed: Vec<_> = order.iter().filter_map(presumption).collect();
    let mut by_hash = FxHashMap::with_capacity_and_hasher(order.len(), FxBuildHasher);
    into.terms.reserve(order.len());
    for id in order {
        let term = &from[id];
        let mut copy = Term {
            head: new_ids.head(&term.head),
            operands: term
                .operands
                .iter()
                .map(|operand| copies[operand.0 as usize])
                .collect(),
            sort: new_ids.sort(&term.sort),
            free: term
                .free
                .iter()
                .map(|&variable| new_ids.symbol(variable))
                .collect(),
        };
        copy.free.sort_unstable();
        let next = TermId(into.terms.len() as u32);
        let equal_term = *by_hash.entry(FxBuildHasher.hash_one(&copy)).or_insert(next);
        let merged = equal_term != next && into[equal_term] == copy;
        copies[id.0 as usize] = if merged { equal_term } else { next };
        into.terms.extend((!merged).then_some(copy));
    }

    into.symbols.extend(symbols.iter().map(|&id| {
        let Symbol {
            name,
            arguments,
            sort,
            role,
        } = &from[id];
        let mut role = role.clone();
        if let Role::Defined {
            parameters, body, ..
        } = &mut role
        {
            *parameters = new_ids.all(parameters);
            *body = copies[body.0 as usize];
        }
        let arguments = arguments.iter().map(|sort| new_ids.sort(sort)).collect();
        Symbol {
            name: name.clone(),
            arguments,
            sort: new_ids.sort(sort),
            role,
        }
    }));
    if let Some(witness) = &from.witness {
        let own = into.witness.get_or_insert_default();
        new_ids.extend(own, witness);
        own.presumed.extend(
            presumed
                .into_iter()
                .map(|(id, truth)| (copies[id.0 as usize], truth)),
        );
    }
    Some(roots.iter().map(|root| copies[root.0 as usize]).collect())
}

/// The terms that `roots` need, each after its operands and after the body of its definition, unless recursive.
fn in_order(program: &Program, roots: &[TermId]) -> Option<Vec<TermId>> {
    #[derive(Clone, Copy)]
    enum Visit {
        Never,
        Open,
        Done,
    }
    let mut visits = vec![Visit::Never; program.terms.len()];
    let mut order = Vec::with_capacity(program.terms.len());
    let mut roots: Vec<TermId> = roots.iter().rev().copied().collect();
    let mut pending = Vec::new();
    while let Some((id, leaving)) = pending.pop().or_else(|| Some((roots.pop()?, false))) {
        let visit = &mut visits[id.0 as usize];
        match (*visit, leaving) {
            (_, true) => {
                *visit = Visit::Done;
                order.push(id);
            }
            (Visit::Done, _) => {}
            (Visit::Open, _) => return None,
            (Visit::Never, _) => {
                *visit = Visit::Open;
                pending.push((id, true));
                pending.extend(
                    program[id]
                        .operands
                        .iter()
                        .rev()
                        .map(|&operand| (operand, false)),
                );
                if let Head::Symbol(symbol) = program[id].head
                    && let Role::Defined {
                        body, recursive, ..
                    } = program[symbol].role
                {
                    if recursive {
                        roots.push(body)
                    } else {
                        pending.push((body, false))
                    }
                }
            }
        }
    }
    Some(order)
}

/// The symbols in `terms` in the order met, and each symbol's new id, counted from `first`.
fn symbols(
    program: &Program,
    terms: &[TermId],
    first: usize,
) -> (Vec<SymbolId>, Vec<Option<SymbolId>>) {
    let mut met = Vec::new();
    let mut ids = vec![None; program.symbols.len()];
    let mut meet = |&symbol: &SymbolId| {
        ids[symbol.0 as usize].get_or_insert_with(|| {
            met.push(symbol);
            SymbolId((first + met.len() - 1) as u32)
        });
    };
    for &term in terms {
        match &program[term].head {
            Head::Symbol(symbol) => {
                if let Role::Defined { parameters, .. } = &program[*symbol].role {
                    parameters.iter().for_each(&mut meet);
                }
                meet(symbol);
            }
            Head::Quantifier(quantifier) => quantifier.variables.iter().for_each(&mut meet),
            Head::Lambda(variable) => meet(variable),
            Head::Extension(_, parameters) => parameters.iter().for_each(&mut meet),
            Head::Match(cases) => cases
                .iter()
                .flat_map(|case| &case.variables)
                .for_each(&mut meet),
            _ => {}
        }
    }
    (met, ids)
}

/// The new id of each sort that is needed. They keep their order, so that mutually recursive ones stay together.
fn sorts(
    program: &Program,
    terms: &[TermId],
    symbols: &[SymbolId],
    first: usize,
) -> Vec<Option<SortId>> {
    let mut needed = vec![false; program.sorts.len()];
    let of_terms = terms.iter().map(|&term| &program[term].sort);
    let all = of_terms.chain(symbols.iter().map(|&symbol| &program[symbol].sort));
    let mut pending: Vec<&Sort> = if needed.is_empty() {
        Vec::new()
    } else {
        all.collect()
    };
    while let Some(sort) = pending.pop() {
        pending.extend(sort.parts());
        if let Sort::Declared(id, _) = sort
            && !std::mem::replace(&mut needed[id.0 as usize], true)
        {
            pending.extend(
                program
                    .constructors(sort)
                    .iter()
                    .flat_map(|c| &c.fields)
                    .map(|(_, field)| field),
            );
        }
    }
    let mut ids = (first as u32..).map(SortId);
    needed
        .into_iter()
        .map(|needed| if needed { ids.next() } else { None })
        .collect()
}

/// The new ids of what is copied.
struct NewIds {
    sorts: Vec<Option<SortId>>,
    symbols: Vec<Option<SymbolId>>,
}

impl NewIds {
    fn symbol(&self, id: SymbolId) -> SymbolId {
        self.symbols[id.0 as usize].expect("every symbol in a copied term is copied")
    }

    fn all(&self, ids: &[SymbolId]) -> Vec<SymbolId> {
        ids.iter().map(|&id| self.symbol(id)).collect()
    }

    fn sort(&self, sort: &Sort) -> Sort {
        self.kept(sort)
            .expect("every sort of a copied term is copied")
    }

    /// The sort with its new ids; `None` if a part of it is not copied.
    fn kept(&self, sort: &Sort) -> Option<Sort> {
        if self.sorts.is_empty() {
            return Some(sort.clone());
        }
        let mut whole = true;
        let renamed = sort.map(&mut |part| match part {
            Sort::Declared(id, arguments) => {
                let new = self.sorts.get(id.0 as usize).copied().flatten();
                whole &= new.is_some();
                Sort::Declared(new.unwrap_or(id), arguments)
            }
            other => other,
        });
        whole.then_some(renamed)
    }

    fn head(&self, head: &Head) -> Head {
        match head {
            Head::Symbol(symbol) => Head::Symbol(self.symbol(*symbol)),
            Head::Lambda(variable) => Head::Lambda(self.symbol(*variable)),
            Head::Extension(operator, parameters) => {
                Head::Extension(*operator, self.all(parameters).into())
            }
            Head::Quantifier(quantifier) => Head::Quantifier(Arc::new(Quantifier {
                variables: self.all(&quantifier.variables),
                ..Quantifier::clone(quantifier)
            })),
            Head::Match(cases) => Head::Match(
                cases
                    .iter()
                    .map(|case| Case {
                        variables: self.all(&case.variables),
                        ..*case
                    })
                    .collect(),
            ),
            other => other.clone(),
        }
    }

    /// Adds to `into` the part of `from` that is about the copied symbols and sorts. Where both have a table for an
    /// unspecified function, that of `into` stands.
    fn extend(&self, into: &mut Interpretation, from: &Interpretation) {
        let symbols = from.symbols.iter();
        into.symbols.extend(
            symbols.filter_map(|(id, table)| {
                Some(((*self.symbols.get(id.0 as usize)?)?, table.clone()))
            }),
        );
        into.invariants.extend(
            from.invariants.iter().filter_map(|(id, text)| {
                Some(((*self.symbols.get(id.0 as usize)?)?, text.clone()))
            }),
        );
        into.universes.extend(
            from.universes
                .iter()
                .filter_map(|(sort, &size)| Some((self.kept(sort)?, size))),
        );
        for (function, table) in &from.unspecified {
            let renamed = match function {
                Unspecified::Op(op, indices, sorts) => {
                    let sorts: Option<_> = sorts.iter().map(|sort| self.kept(sort)).collect();
                    sorts.map(|sorts| Unspecified::Op(*op, *indices, sorts))
                }
                Unspecified::Selector(sort, constructor, field) => self
                    .kept(sort)
                    .map(|sort| Unspecified::Selector(sort, *constructor, *field)),
            };
            if let Some(renamed) = renamed {
                into.unspecified
                    .entry(renamed)
                    .or_insert_with(|| table.clone());
            }
        }
    }
}
