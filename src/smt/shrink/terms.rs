//! Holds the passes on terms that go beyond DeltaSMT's.

use super::edit::{Edit, breadth_first, each_term, witness_value};
use crate::base::{Gate, shorter};
use crate::smt::{Head, Op, Program, Quantifier, Sort, TermId, Value, print};
use num_traits::{One, Signed};

/// How many deeper terms of the same sort are tried in place of a term.
const DESCENDANTS: usize = 4;

/// `single_operands` prints every term for each term, so it waits until a program has no more terms than this.
const MAX_TERMS_TO_PRINT: usize = 60;
/// How many shorter terms are tried in place of one operand.
const SHORTER_TERMS: usize = 4;

/// The operators that replace others where any operator will do. They say nothing about the cause
/// of a failure.
pub const PLAIN_OPERATORS: [Op; 6] = [Op::Eq, Op::Or, Op::Lt, Op::Add, Op::BvOr, Op::BvUlt];

/// Replaces terms by their values under the witness, which leaves every assertion as true as it
/// was.
pub fn witness_values(gate: &mut dyn Gate<Program>) {
    each_term(gate, |program, id| match program[id].head {
        Head::Literal(_) => Vec::new(),
        _ => witness_value(program, id)
            .map(Edit::Value)
            .into_iter()
            .collect(),
    });
}

/// Drops operands, bound variables and patterns, and replaces terms by a deeper term, an existing
/// constant or a new one.
pub fn structure(gate: &mut dyn Gate<Program>) {
    each_term(gate, |program, id| {
        let term = &program[id];
        let mut edits = Vec::new();
        match &term.head {
            Head::Literal(_) => return edits,
            Head::Op(op, _)
                if op.info().variadic && term.operands.len() > op.info().operands.len() =>
            {
                edits.extend(
                    shorter(&term.operands)
                        .into_iter()
                        .map(|fewer| Edit::Apply(term.head.clone(), fewer)),
                );
            }
            Head::Quantifier(quantifier) => {
                let lists = [quantifier.variables.clone()]
                    .into_iter()
                    .chain(shorter(&quantifier.variables));
                edits.extend(lists.map(|variables| {
                    let bare = Quantifier {
                        universal: quantifier.universal,
                        variables,
                        patterns: Vec::new(),
                    };
                    Edit::Apply(Head::Quantifier(bare.into()), vec![term.operands[0]])
                }));
            }
            _ => {}
        }
        let alike = |other: &TermId| *other != id && program[*other].sort == term.sort;
        let deeper = breadth_first(program, [id])
            .into_iter()
            .filter(alike)
            .filter(|o| !term.operands.contains(o));
        edits.extend(deeper.take(DESCENDANTS).map(Edit::Term));
        let is_constant = |id: &TermId| {
            matches!(program[*id].head, Head::Symbol(_)) && program[*id].operands.is_empty()
        };
        // A constant is replaced only by an earlier one, so that two cannot replace each other for
        // ever.
        let constants = program
            .term_ids()
            .filter(is_constant)
            .filter(alike)
            .filter(|&o| !is_constant(&id) || o < id);
        edits.extend(constants.take(2).map(Edit::Term));
        if term.sort == Sort::RegLan {
            let fixed = [Op::ReAll, Op::ReNone]
                .into_iter()
                .take_while(|&op| term.op() != Some(op));
            edits.extend(fixed.map(|op| Edit::Apply(Head::Op(op, [0, 0]), Vec::new())));
        } else if !is_constant(&id) || super::edit::body(program, id).is_some() {
            edits.push(Edit::Fresh);
        }
        edits
    });
}

/// Puts a shorter term from anywhere in the program in place of one operand. The other passes change all the uses of
/// a term at once.
pub fn single_operands(gate: &mut dyn Gate<Program>) {
    each_term(gate, |program, id| {
        let term = &program[id];
        if program.terms.len() > MAX_TERMS_TO_PRINT || term.operands.is_empty() {
            return Vec::new();
        }
        let printed = program.term_ids().map(|own| print::term(program, own));
        let lengths = Vec::from_iter(printed.map(|text| text.len()));
        let length = |own: TermId| lengths[own.0 as usize];
        let mut edits = Vec::new();
        for (position, &operand) in term.operands.iter().enumerate() {
            let mut others = Vec::from_iter(program.term_ids().filter(|&other| {
                program[other].sort == program[operand].sort && length(other) < length(operand)
            }));
            others.sort_by_key(|&other| length(other));
            for other in others.into_iter().take(SHORTER_TERMS) {
                let mut operands = term.operands.to_vec();
                operands[position] = other;
                edits.push(Edit::Apply(term.head.clone(), operands));
            }
        }
        edits
    });
}

/// Shortens literals by digits or characters.
pub fn constants(gate: &mut dyn Gate<Program>) {
    each_term(gate, |program, id| match &program[id].head {
        Head::Literal(value) => smaller(value).into_iter().map(Edit::Value).collect(),
        _ => Vec::new(),
    });
}

/// Values that are shorter to write.
pub fn smaller(value: &Value) -> Vec<Value> {
    let numbers = |number: &num_bigint::BigInt| {
        let fewer_digits = [
            number.signum() * 2,
            number >> (number.bits() / 2),
            number / 10,
        ];
        let positive = number.is_negative().then(|| number.abs());
        Vec::from_iter(
            positive
                .into_iter()
                .chain(fewer_digits.into_iter().filter(|_| number.abs() > 9.into())),
        )
    };
    match value {
        Value::Int(number) => numbers(number).into_iter().map(Value::Int).collect(),
        Value::Real(ratio) if ratio.denom().is_one() => numbers(ratio.numer())
            .into_iter()
            .map(|n| Value::Real(n.into()))
            .collect(),
        Value::Real(ratio) => {
            let half = ratio.signum() / num_bigint::BigInt::from(2);
            [ratio.trunc(), half]
                .into_iter()
                .filter(|other| other != ratio)
                .map(Value::Real)
                .collect()
        }
        Value::BitVec(width, bits) if *width > 8 => numbers(&bits.clone().into())
            .into_iter()
            .map(|n| Value::BitVec(*width, n.into_parts().1))
            .collect(),
        Value::String(text) => {
            let printable = text.iter().map(|&code| {
                if (32..127).contains(&code) {
                    code
                } else {
                    u32::from('a')
                }
            });
            let plain = Some(Vec::from_iter(printable)).filter(|plain| plain != text);
            plain
                .into_iter()
                .chain(shorter(text))
                .map(Value::String)
                .collect()
        }
        Value::Seq(items) => shorter(items).into_iter().map(Value::Seq).collect(),
        Value::Array(otherwise, stores) => shorter(stores)
            .into_iter()
            .map(|s| Value::Array(otherwise.clone(), s))
            .collect(),
        _ => Vec::new(),
    }
}

/// Replaces operators by plain ones, so that those that remain are the ones that matter.
pub fn operators(gate: &mut dyn Gate<Program>) {
    each_term(gate, |program, id| {
        let term = &program[id];
        let plain = PLAIN_OPERATORS
            .into_iter()
            .filter(|_| term.op().is_some_and(|op| !PLAIN_OPERATORS.contains(&op)));
        plain
            .map(|op| Edit::Apply(Head::Op(op, [0, 0]), term.operands.to_vec()))
            .collect()
    });
}
