//! Whole-program edits that mutators, the judge and the reducer share.

mod copy;
#[cfg(test)]
mod tests;

use super::{Call, Head, Op, Operands, Program, Role, Setup, Sort, TermId, Value};

/// Drops the terms, symbols and sorts that no call needs, merges equal terms, and renumbers all, the witness too.
/// Terms and symbols come out in the order of their first use.
pub fn compact(program: &Program) -> Program {
    compacted(program).expect("only a recursive definition uses itself")
}

fn compacted(program: &Program) -> Option<Program> {
    let mut compact = Program {
        setup: program.setup.clone(),
        calls: program.calls.clone(),
        ..Program::default()
    };
    let roots: Vec<TermId> = program.calls.iter().flat_map(Call::terms).collect();
    let copies = copy::terms(&mut compact, program, &roots)?;
    for (term, copy) in compact
        .calls
        .iter_mut()
        .flat_map(Call::terms_mut)
        .zip(copies)
    {
        *term = copy;
    }
    if program.spelling != compact.spelling && super::extensions::uses_any(&compact) {
        compact.spelling = program.spelling;
    }
    Some(compact)
}

/// Puts each pair's second term, as it stands, in place of its first, in all calls and in the definitions that no
/// recursion rests on. The second may contain the first. `None` if that is ill sorted, leaves a variable unbound or
/// makes a definition use itself. The result is compact.
pub fn replace(program: &Program, pairs: &[(TermId, TermId)]) -> Option<Program> {
    let mut given = vec![None; program.terms.len()];
    for &(old, new) in pairs {
        given[old.0 as usize] = Some(new);
    }
    let mut edited = program.clone();
    let mut image: Vec<Option<TermId>> = Vec::with_capacity(program.terms.len());
    // A term that cannot be rebuilt has no image, which matters only if a call needs it.
    for (id, term) in program.term_ids().zip(&program.terms) {
        let rebuilt = given[id.0 as usize].or_else(|| {
            let operands: Operands = term
                .operands
                .iter()
                .map(|o| image[o.0 as usize])
                .collect::<Option<_>>()?;
            if operands == term.operands {
                Some(id)
            } else {
                edited.add(term.head.clone(), &operands, Some(&term.sort))
            }
        });
        image.push(rebuilt);
    }
    let axioms = axioms(program);
    let mut broken = Vec::new();
    for symbol in &mut edited.symbols {
        let Role::Defined {
            parameters, body, ..
        } = &mut symbol.role
        else {
            continue;
        };
        if axioms[body.0 as usize] {
            continue;
        }
        let fits = |new: &TermId| {
            let new = &edited.terms[new.0 as usize];
            new.sort == symbol.sort
                && new
                    .free
                    .iter()
                    .all(|variable| parameters.contains(variable))
        };
        match image[body.0 as usize].filter(fits) {
            Some(new) => *body = new,
            None => broken.push(*body),
        }
    }
    for term in edited.calls.iter_mut().flat_map(Call::terms_mut) {
        let new = image[term.0 as usize]?;
        let made = &edited.terms[new.0 as usize];
        *term = (made.closed() && made.sort == program[*term].sort).then_some(new)?;
    }
    if !broken.is_empty() {
        let used = edited.used();
        if broken.iter().any(|body| used[body.0 as usize]) {
            return None;
        }
    }
    compacted(&edited)
}

/// For each term, whether a recursive definition rests on it. Changing such a term could make it contradictory.
pub fn axioms(program: &Program) -> Vec<bool> {
    program.reachable(
        program
            .symbols
            .iter()
            .filter_map(|symbol| match symbol.role {
                Role::Defined {
                    body,
                    recursive: true,
                    ..
                } => Some(body),
                _ => None,
            }),
    )
}

/// Copies closed terms of `from` into `into`, with the sorts, symbols and witness values that they need.
pub fn import(into: &mut Program, from: &Program, terms: &[TermId]) -> Option<Vec<TermId>> {
    terms
        .iter()
        .all(|&term| from[term].closed())
        .then(|| copy::terms(into, from, terms))?
}

/// A term with this value; `None` if a member of an uninterpreted sort is in it.
pub fn value_term(program: &mut Program, sort: &Sort, value: &Value) -> Option<TermId> {
    stacker::maybe_grow(64 << 10, 1 << 20, || match (sort, value) {
        (Sort::Array(pair), Value::Array(otherwise, exceptions)) => {
            let otherwise = value_term(program, &pair.1, otherwise)?;
            let constant =
                program.add(Head::Op(Op::ConstArray, [0, 0]), &[otherwise], Some(sort))?;
            exceptions
                .iter()
                .try_fold(constant, |array, (index, element)| {
                    let index = value_term(program, &pair.0, index)?;
                    let element = value_term(program, &pair.1, element)?;
                    program.apply(Op::Store, &[array, index, element])
                })
        }
        (Sort::Seq(element), Value::Seq(items)) => {
            let unit = |item| {
                value_term(program, element, item)
                    .and_then(|item| program.apply(Op::SeqUnit, &[item]))
            };
            match items.iter().map(unit).collect::<Option<Vec<_>>>()?[..] {
                [] => program.add(Head::Op(Op::SeqEmpty, [0, 0]), &[], Some(sort)),
                ref units => program.join(Op::SeqConcat, units),
            }
        }
        (Sort::Extension(..), Value::Extension(kind, parts)) => {
            let (operator, operands) = kind.term(sort, parts);
            let operands = operands
                .iter()
                .map(|(sort, value)| value_term(program, sort, value));
            let operands = operands.collect::<Option<Operands>>()?;
            program.add(operator.head(), &operands, Some(sort))
        }
        (_, Value::Data(constructor, values)) => {
            let sorts = program.fields(sort, *constructor)?;
            let fields = sorts
                .iter()
                .zip(values)
                .map(|(sort, value)| value_term(program, sort, value));
            let fields = fields.collect::<Option<Operands>>()?;
            program.add(Head::Constructor(*constructor), &fields, Some(sort))
        }
        _ if value.literal_sort().as_ref() == Some(sort) => program.literal(value.clone()),
        _ => None,
    })
}

/// The same checks in the same order, in the calls that every solver has. Terms and symbols keep their ids, so a
/// model of the result is one of the original.
pub fn portable(program: &Program) -> Program {
    let calls = program.calls.iter().filter_map(|call| match call {
        Call::Assert { term, .. } => Some(Call::assert(*term)),
        Call::Push | Call::Pop(_) | Call::Reset => Some(call.clone()),
        _ => call.is_check().then(|| Call::Check {
            assumptions: call.assumptions().into(),
            core: false,
        }),
    });
    Program {
        setup: Setup::default(),
        calls: calls.collect(),
        ..program.clone()
    }
}
