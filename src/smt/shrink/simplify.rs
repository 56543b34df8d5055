//! Rewrites that shorten a formula where no single term can be dropped or replaced by a part of itself. They follow
//! kinds of mutator in Kremer, Niemetz and Preiner, "ddSMT 2.0: Better Delta Debugging for the SMT-LIBv2 Language and
//! Friends" (2021). The gate tests each result, so a rewrite need not keep the formula's meaning.

use super::edit::{Edit, body, each_term};
use crate::base::Gate;
use crate::smt::eval::Evaluator;
use crate::smt::{Call, Head, Op, Program, Quantifier, Role, TermId, Value, rewrite};
use rustc_hash::FxHashMap;

/// Pairs of predicates, each of which is the negation of the other.
const OPPOSITES: [(Op, Op); 7] = [
    (Op::Eq, Op::Distinct),
    (Op::Lt, Op::Ge),
    (Op::Gt, Op::Le),
    (Op::BvUlt, Op::BvUge),
    (Op::BvUgt, Op::BvUle),
    (Op::BvSlt, Op::BvSge),
    (Op::BvSgt, Op::BvSle),
];
/// Operators that repeat a step, each with the one that takes it once.
const SINGLE_STEPS: [(Op, Op); 3] = [
    (Op::StrReplaceAll, Op::StrReplace),
    (Op::StrReplaceReAll, Op::StrReplaceRe),
    (Op::SeqReplaceAll, Op::SeqReplace),
];
/// How many operands of a term are tried in each way.
const MAX_OPERANDS: usize = 4;

/// Rewrites each term together with its operands.
pub fn terms(gate: &mut dyn Gate<Program>) {
    each_term(gate, |program, id| {
        let mut edits = Vec::from_iter(folded(program, id));
        edits.extend(negation_removed(program, id));
        let single = SINGLE_STEPS
            .iter()
            .find(|(all, _)| program[id].op() == Some(*all));
        edits.extend(single.map(|&(_, once)| apply(once, &program[id].operands)));
        edits.extend(merged(program, id));
        edits.extend(unwrapped(program, id));
        edits
    });
}

fn apply(op: Op, operands: &[TermId]) -> Edit {
    Edit::Apply(Head::Op(op, [0, 0]), operands.to_vec())
}

/// The value of an operator on literals.
fn folded(program: &Program, id: TermId) -> Option<Edit> {
    let operands = &program[id].operands;
    let is_literal = |&operand: &TermId| matches!(program[operand].head, Head::Literal(_));
    if operands.is_empty() || !operands.iter().all(is_literal) {
        return None;
    }
    Evaluator::default()
        .value(program, &Default::default(), id)
        .map(Edit::Value)
}

/// A negated predicate or quantifier as its opposite, and an equality with `false` as a negation.
fn negation_removed(program: &Program, id: TermId) -> Option<Edit> {
    let is_false = |id: TermId| program[id].head == Head::Literal(Value::Bool(false).into());
    let inner = match (program[id].op()?, &program[id].operands[..]) {
        (Op::Eq, &[first, second]) if is_false(first) => return Some(apply(Op::Not, &[second])),
        (Op::Eq | Op::Implies, &[first, second]) if is_false(second) => {
            return Some(apply(Op::Not, &[first]));
        }
        (Op::Not, &[inner]) => &program[inner],
        _ => return None,
    };
    if let Head::Quantifier(quantifier) = &inner.head {
        let dual = Quantifier {
            universal: !quantifier.universal,
            ..Quantifier::clone(quantifier)
        };
        let mut operands = inner.operands.to_vec();
        if program[operands[0]].op() == Some(Op::Not) {
            operands[0] = program[operands[0]].operands[0];
        }
        return Some(Edit::Apply(Head::Quantifier(dual.into()), operands));
    }
    let op = inner.op()?;
    let mut pairs = OPPOSITES.iter().flat_map(|&(a, b)| [(a, b), (b, a)]);
    let (_, opposite) = pairs.find(|(own, _)| *own == op)?;
    Some(apply(opposite, &inner.operands))
}

/// The term with one nested use of its operator flattened, as `(+ a (+ b c))` becomes `(+ a b c)`.
fn merged(program: &Program, id: TermId) -> Vec<Edit> {
    let term = &program[id];
    let is_variadic = term.op().is_some_and(|op| op.info().variadic);
    let nested = (0..term.operands.len())
        .filter(|&at| is_variadic && program[term.operands[at]].head == term.head);
    let merge = |at: usize| {
        let inner = &program[term.operands[at]].operands;
        let operands = [&term.operands[..at], inner, &term.operands[at + 1..]].concat();
        Edit::Apply(term.head.clone(), operands)
    };
    nested.take(MAX_OPERANDS).map(merge).collect()
}

/// The term on operands of another sort, taken from one level further down: `(= (f a) (g b))` becomes `(= a b)`, and
/// `(fp.isNaN ((_ to_fp 8 24) RNE x))` becomes `(fp.isNaN x)`.
fn unwrapped(program: &Program, id: TermId) -> Vec<Edit> {
    let term = &program[id];
    if term.op().is_none() || term.operands.len() > MAX_OPERANDS {
        return Vec::new();
    }
    let parts = |operand: TermId| program[operand].operands.iter().copied().take(MAX_OPERANDS);
    let mut edits = Vec::new();
    for &operand in &term.operands {
        for part in parts(operand).filter(|&part| program[part].sort != program[operand].sort) {
            // The other operands of that sort must change with this one.
            let lower = |&other: &TermId| {
                if other == operand {
                    part
                } else if program[other].sort == program[operand].sort {
                    let alike = parts(other).find(|&own| program[own].sort == program[part].sort);
                    alike.unwrap_or(part)
                } else {
                    other
                }
            };
            edits.push(Edit::Apply(
                term.head.clone(),
                term.operands.iter().map(lower).collect(),
            ));
        }
    }
    edits
}

/// Uses up each equality between a constant and another term: that term takes the constant's place everywhere.
pub fn equalities(gate: &mut dyn Gate<Program>) {
    let edits_at = |program: &Program, place: usize| {
        let mut equalities = program.term_ids().filter(|&id| {
            program[id].op() == Some(Op::Eq)
                && program[id].operands.len() == 2
                && program[id].closed()
        });
        let equality = equalities.nth(place)?;
        let [left, right] = [0, 1].map(|side| program[equality].operands[side]);
        let can_replace = |&(constant, term): &(TermId, TermId)| {
            matches!(program[constant].head, Head::Symbol(_))
                && program[constant].operands.is_empty()
                && !program.needed([term]).contains(&constant)
        };
        let sides = [(left, right), (right, left)]
            .into_iter()
            .filter(can_replace);
        Some(Vec::from_iter(sides.map(|pair| (equality, pair))))
    };
    gate.sweep(edits_at, |program, &(equality, pair)| {
        let mut edited = program.clone();
        edited.calls.retain(|call| *call != Call::assert(equality));
        let truth = edited.literal(Value::Bool(true))?;
        rewrite::replace(&edited, &[pair, (equality, truth)])
    });
}

/// Writes out all the uses of a defined function, so that its definition goes.
pub fn definitions(gate: &mut dyn Gate<Program>) {
    let edits_at = |program: &Program, place: usize| {
        let mut defined = program.symbol_ids().filter(|&id| {
            matches!(
                program[id].role,
                Role::Defined {
                    recursive: false,
                    ..
                }
            )
        });
        Some(vec![Head::Symbol(defined.nth(place)?)])
    };
    gate.sweep(edits_at, |program, function| {
        let mut edited = program.clone();
        let uses = program
            .term_ids()
            .filter(|&id| program[id].head == *function);
        let pairs = uses.map(|id| Some((id, inline(&mut edited, id)?)));
        let pairs = pairs.collect::<Option<Vec<_>>>()?;
        rewrite::replace(&edited, &pairs)
    });
}

/// Adds the body of the function that `id` applies, with the operands in place of the parameters.
fn inline(program: &mut Program, id: TermId) -> Option<TermId> {
    let root = body(program, id)?;
    let Head::Symbol(function) = program[id].head else {
        return None;
    };
    let Role::Defined { parameters, .. } = program[function].role.clone() else {
        return None;
    };
    let mut copies = FxHashMap::default();
    for part in program.needed([root]) {
        let term = program[part].clone();
        let parameter = parameters
            .iter()
            .position(|&own| term.head == Head::Symbol(own));
        let copy = match parameter {
            Some(position) => program[id].operands[position],
            None if term.closed() => part,
            None => {
                let operands = Vec::from_iter(term.operands.iter().map(|operand| copies[operand]));
                program.add(term.head, &operands, Some(&term.sort))?
            }
        };
        copies.insert(part, copy);
    }
    Some(copies[&root])
}
