//! Implements the reducer DeltaSMT, from Brummayer and Biere, "Fuzzing and Delta-Debugging SMT Solvers".
//!
//! The paper's formula has one root; here each term of each call is one. Where there is a witness, a new root that
//! is false under it is negated, so that a wrong `unsat` stays wrong. Timeouts are left to the `Gate`.

use super::edit::{Edit, breadth_first, each_term, small_value, witness_value};
use crate::base::Gate;
use crate::smt::{Call, Head, Op, Program, Sort, TermId, Value, rewrite};

/// The first step: replaces each root by one of its Boolean children, repeatedly.
pub fn boolean_layer(gate: &mut dyn Gate<Program>) {
    replace_roots(gate, |program, root| {
        // Under a negation that the witness asks for, the children are one level down.
        let inner = if program[root].op() == Some(Op::Not) {
            program[root].operands[0]
        } else {
            root
        };
        [inner]
            .into_iter()
            .chain(program[inner].operands.iter().copied())
            .collect()
    });
}

/// The second step: replaces each term, breadth first, by 0, 1, the end of a chain below it, or a
/// child.
pub fn terms(gate: &mut dyn Gate<Program>) {
    each_term(gate, |program, id| {
        let term = &program[id];
        let constants = [false, true]
            .into_iter()
            .filter_map(|one| small_value(program, &term.sort, one));
        let simpler = |value: &Value| !matches!(&term.head, Head::Literal(own) if **own == *value);
        let ends = term.operands.iter().map(|&child| chain_end(program, child));
        let below = ends
            .chain(term.operands.iter().copied())
            .filter(|&other| program[other].sort == term.sort);
        constants
            .take_while(simpler)
            .map(Edit::Value)
            .chain(below.map(Edit::Term))
            .collect()
    });
}

/// The first term from `id` down that is neither a unary operator nor a `store`.
fn chain_end(program: &Program, mut id: TermId) -> TermId {
    while program[id]
        .op()
        .is_some_and(|op| op == Op::Store || program[id].operands.len() == 1)
    {
        id = program[id].operands[0];
    }
    id
}

/// The last step: replaces each root by any suitable term below it, the deepest first.
pub fn new_root(gate: &mut dyn Gate<Program>) {
    replace_roots(gate, |program, root| {
        breadth_first(program, [root]).into_iter().rev().collect()
    });
}

/// A new term for the root at `place`, counted over the terms of all calls.
struct NewRoot {
    place: usize,
    id: TermId,
    /// Whether the root is a formula that the program asserts or assumes.
    asserted: bool,
}

/// Tries the terms that `below` gives in place of each root.
fn replace_roots(gate: &mut dyn Gate<Program>, below: impl Fn(&Program, TermId) -> Vec<TermId>) {
    let edits_at = |program: &Program, place: usize| {
        let terms = program
            .calls
            .iter()
            .flat_map(|call| call.terms().into_iter().map(move |term| (call, term)));
        let (call, root) = terms.into_iter().nth(place)?;
        let asserted = matches!(
            call,
            Call::Assert { .. } | Call::Check { .. } | Call::Soft { .. }
        );
        let fits = |&id: &TermId| {
            id != root && program[id].closed() && (!asserted || program[id].sort == Sort::Bool)
        };
        Some(
            below(program, root)
                .into_iter()
                .filter(fits)
                .map(|id| NewRoot {
                    place,
                    id,
                    asserted,
                })
                .collect(),
        )
    };
    gate.sweep(
        edits_at,
        |program,
         &NewRoot {
             place,
             id,
             asserted,
         }: &NewRoot| {
            let mut edited = program.clone();
            let negate = asserted && witness_value(program, id) == Some(Value::Bool(false));
            let root = match program[id].op() {
                _ if !negate => id,
                Some(Op::Not) => program[id].operands[0],
                _ => edited.apply(Op::Not, &[id])?,
            };
            *edited
                .calls
                .iter_mut()
                .flat_map(Call::terms_mut)
                .nth(place)? = root;
            Some(rewrite::compact(&edited))
        },
    );
}
