//! Makes bit-vectors narrower.

use super::edit::rebuild;
use crate::base::Gate;
use crate::smt::{Head, Op, Program, Sort, Unspecified, Value};
use num_bigint::BigUint;
use std::collections::BTreeSet;

/// Gives all bit-vectors of the widths `from` the width `to`.
struct Narrowing {
    from: std::ops::RangeInclusive<u32>,
    to: u32,
}

/// Caps all widths at once, and then narrows them one at a time, the widest first.
pub fn widths(gate: &mut dyn Gate<Program>) {
    let edits_at = |program: &Program, place: usize| {
        let widths: BTreeSet<u32> = program
            .terms
            .iter()
            .filter_map(|term| term.sort.width())
            .collect();
        let width = *widths.iter().rev().nth(place.saturating_sub(1))?;
        let narrower = [1, 2, 4, 8, width / 2]
            .into_iter()
            .filter(|to| (1..width).contains(to));
        Some(
            narrower
                .map(|to| Narrowing {
                    from: if place == 0 {
                        to..=width
                    } else {
                        width..=width
                    },
                    to,
                })
                .collect(),
        )
    };
    gate.sweep(edits_at, |program, Narrowing { from, to }| {
        resize(
            program,
            |width| {
                if from.contains(&width) { *to } else { width }
            },
        )
    });
}

/// The program with each width mapped to a new one.
fn resize(program: &Program, new_width: impl Fn(u32) -> u32 + Copy) -> Option<Program> {
    let sort = |sort: &Sort| {
        sort.map(&mut |part| {
            part.width()
                .map_or(part, |width| Sort::BitVec(new_width(width)))
        })
    };
    let mut into = program.clone();
    for symbol in &mut into.symbols {
        for own in symbol.arguments.iter_mut().chain([&mut symbol.sort]) {
            *own = sort(own);
        }
    }
    let fields = into
        .sorts
        .iter_mut()
        .flat_map(|sort| &mut sort.constructors)
        .flat_map(|one| &mut one.fields);
    for (_, field) in fields {
        *field = sort(field);
    }
    if let Some(witness) = &mut into.witness {
        witness.unspecified.retain(|function, _| match function {
            Unspecified::Op(_, _, sorts) => sorts.iter().all(|own| *own == sort(own)),
            Unspecified::Selector(..) => false,
        });
        for table in witness.symbols.values_mut() {
            let entries = table
                .entries
                .iter_mut()
                .flat_map(|(arguments, result)| arguments.iter_mut().chain([result]));
            for value in entries.chain(&mut table.otherwise) {
                narrow(value, new_width);
            }
        }
    }
    rebuild(program, into, |into, id, head, operands| {
        let stated = sort(&program[id].sort);
        let inner = operands
            .first()
            .and_then(|&operand| into[operand].sort.width());
        match (head, stated.width(), inner) {
            (Head::Literal(value), ..) => narrow(std::sync::Arc::make_mut(value), new_width),
            (Head::Op(Op::Extract, [high, low]), Some(width), Some(inner)) => {
                *low = (*low).min(inner.saturating_sub(width));
                *high = *low + width.min(inner) - 1;
            }
            (Head::Op(Op::ZeroExtend | Op::SignExtend, [more, _]), Some(width), Some(inner)) => {
                *more = width.saturating_sub(inner)
            }
            (Head::Op(Op::Repeat, [times, _]), Some(width), Some(inner)) => {
                *times = (width / inner).max(1)
            }
            (Head::Op(Op::IntToBv | Op::FpToUbv | Op::FpToSbv, [own, _]), Some(width), _) => {
                *own = width
            }
            _ => {}
        }
        Some(stated)
    })
}

/// Keeps the low bits, and the sign.
fn narrow(value: &mut Value, new_width: impl Fn(u32) -> u32 + Copy) {
    let mut pending = vec![value];
    while let Some(value) = pending.pop() {
        match value {
            Value::BitVec(width, bits) if new_width(*width) < *width => {
                let negative = bits.bit(u64::from(*width) - 1);
                *width = new_width(*width);
                *bits &= (BigUint::from(1u8) << *width) - 1u8;
                if negative {
                    bits.set_bit(u64::from(*width) - 1, true);
                }
            }
            Value::Seq(items) | Value::Data(_, items) => pending.extend(items),
            Value::Extension(kind, parts) => {
                parts.iter_mut().for_each(|part| narrow(part, new_width));
                *value = kind.value(std::mem::take(parts));
            }
            Value::Array(otherwise, stores) => {
                // Two indices may become one, which an array value must not have.
                for (index, _) in stores.iter_mut() {
                    narrow(index, new_width);
                }
                let mut seen = BTreeSet::new();
                stores.retain(|(index, _)| seen.insert(index.clone()));
                pending.extend(
                    stores
                        .iter_mut()
                        .map(|(_, element)| element)
                        .chain([&mut **otherwise]),
                );
            }
            _ => {}
        }
    }
}
