//! The constructs of a logic, derived from the operator table: each operator at each signature that the logic's sorts
//! allow, and each rounding mode.

use crate::base::Profile;
use crate::smt::logic::Logic;
use crate::smt::parse::spelling::ROUNDINGS;
use crate::smt::signature::{self, determined};
use crate::smt::{Format, Head, Op, Rounding, Sort, Theory, Ty, Value};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

/// The logic and the size of the instances, as the user sets them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shape {
    pub logic: String,
    /// How many variables there are of each sort.
    pub variables: u32,
    pub assertions: u32,
    /// Levels of operators above the leaves.
    pub depth: u32,
    /// The width of floats and bit-vectors.
    pub bits: u32,
    /// The names of the constructs to use. If it is empty, all are used.
    pub operators: Vec<String>,
    /// How often a construct is drawn, where 1 is usual.
    pub weights: BTreeMap<String, f64>,
}

/// What may stand as one operand of a construct.
#[derive(Clone, Debug, PartialEq)]
pub enum Slot {
    Any(Sort),
    /// A literal, where any other term would leave the logic. A number there is never 0.
    Literal(Sort),
    /// A string literal of one character.
    Character,
}

/// An operator at one signature, or a rounding mode. The paper calls these grammatical constructs.
#[derive(Clone, Debug)]
pub struct Construct {
    /// The SMT-LIB name, which several constructs may share.
    pub name: &'static str,
    pub head: Head,
    pub slots: Vec<Slot>,
    pub sort: Sort,
    pub weight: f64,
}

#[derive(Clone)]
pub struct Grammar {
    pub shape: Shape,
    pub constructs: Vec<Construct>,
}

impl Grammar {
    /// The grammar for `shape`, with only the operators that all the solvers have.
    pub fn new(shape: Shape, profiles: &[&Profile]) -> Result<Grammar, String> {
        profiles
            .iter()
            .try_for_each(|profile| crate::smt::logic::check(&shape.logic, profile))?;
        let logic = Logic::named(&shape.logic).unwrap_or_default();
        if (logic.ints || logic.reals) && !logic.linear {
            return Err(format!(
                "random trees do not keep to {}; take a linear logic",
                shape.logic
            ));
        }
        let sorts = sorts(&logic, shape.bits);
        let shared =
            |op: &Op| logic.allows(*op) && profiles.iter().all(|profile| profile.supports(*op));
        let ops = Op::ALL.iter().copied().filter(shared);
        let mut constructs =
            Vec::from_iter(ops.flat_map(|op| signatures(op, &sorts, &logic, shape.bits)));
        constructs.extend(
            Rounding::ALL
                .iter()
                .filter(|_| logic.floats)
                .map(|&mode| Construct {
                    name: ROUNDINGS[mode as usize][0],
                    head: Head::Literal(Value::Rounding(mode).into()),
                    slots: Vec::new(),
                    sort: Sort::RoundingMode,
                    weight: 1.0,
                }),
        );
        let known = BTreeSet::from_iter(constructs.iter().map(|construct| construct.name));
        if let Some(name) = shape
            .operators
            .iter()
            .chain(shape.weights.keys())
            .find(|name| !known.contains(name.as_str()))
        {
            return Err(format!(
                "`{name}` is none of the constructs here: {}",
                Vec::from_iter(known).join(" ")
            ));
        }
        let named =
            |construct: &Construct| shape.operators.iter().any(|name| name == construct.name);
        let modes_named = constructs
            .iter()
            .any(|construct| construct.sort == Sort::RoundingMode && named(construct));
        constructs.retain(|construct| match construct.head {
            Head::Literal(_) => named(construct) || !modes_named,
            _ if !shape.operators.is_empty() => named(construct),
            // As in the paper, a tree is one predicate over terms of the theory.
            Head::Op(op, _) if op.info().theory == Theory::Core && !sorts.is_empty() => {
                op == Op::Eq
            }
            _ => true,
        });
        constructs
            .iter_mut()
            .for_each(|own| own.weight = shape.weights.get(own.name).copied().unwrap_or(1.0));
        if !constructs
            .iter()
            .any(|construct| construct.sort == Sort::Bool && construct.weight > 0.0)
        {
            return Err("no predicate is left to stand at the root of an assertion".into());
        }
        Ok(Grammar { shape, constructs })
    }

    /// The same grammar, with each construct's weight multiplied by `factor` of its name.
    pub fn reweighted(&self, factor: impl Fn(&str) -> f64) -> Grammar {
        let mut grammar = self.clone();
        for construct in &mut grammar.constructs {
            construct.weight *= factor(construct.name);
        }
        grammar
    }

    /// The names of the constructs that can be drawn.
    pub fn names(&self) -> BTreeSet<&'static str> {
        self.constructs
            .iter()
            .filter(|construct| construct.weight > 0.0)
            .map(|construct| construct.name)
            .collect()
    }
}

/// The sorts of terms, other than Bool, rounding modes and regular expressions.
fn sorts(logic: &Logic, bits: u32) -> Vec<Sort> {
    let exponent = match bits {
        ..=16 => (bits / 2).clamp(2, 5),
        17..=32 => 8,
        33..=64 => 11,
        _ => 15,
    };
    let present = [
        (
            logic.floats,
            Sort::Float(Format {
                exponent,
                significand: bits - exponent,
            }),
        ),
        (logic.bit_vectors, Sort::BitVec(bits)),
        // Operators that change a width need a second one.
        (logic.bit_vectors, Sort::BitVec(bits / 2)),
        (logic.strings, Sort::String),
        (logic.ints, Sort::Int),
        (logic.reals, Sort::Real),
    ];
    let mut sorts = Vec::from_iter(
        present
            .into_iter()
            .filter(|(there, _)| *there)
            .map(|(_, sort)| sort),
    );
    let element = sorts.first().cloned().unwrap_or(Sort::Bool);
    sorts.extend(
        logic
            .arrays
            .then(|| Sort::array(element.clone(), element.clone())),
    );
    sorts.extend((logic.extensions && logic.strings).then(|| Sort::seq(element)));
    sorts
}

/// A construct for each signature that `op` has over `sorts`.
fn signatures(op: Op, sorts: &[Sort], logic: &Logic, bits: u32) -> Vec<Construct> {
    let info = op.info();
    let mut found = Vec::<Construct>::new();
    let exists = |sort: &Sort| {
        sorts.contains(sort) || matches!(sort, Sort::Bool | Sort::RoundingMode | Sort::RegLan)
    };
    let format = sorts.iter().find_map(|sort| {
        if let Sort::Float(format) = sort {
            Some(*format)
        } else {
            None
        }
    });
    let indices = match (info.indices, format) {
        (0, _) => vec![[0, 0]],
        (1, _) => vec![[3, 0], [2, 0], [bits / 2, 0], [bits, 0]],
        (_, Some(format)) if info.theory == Theory::Floats => {
            vec![[format.exponent, format.significand]]
        }
        _ => vec![[1, 3], [bits / 2 - 1, 0]],
    };
    for variable in if sorts.is_empty() {
        &[Sort::Bool]
    } else {
        sorts
    } {
        let operand = |&place: &Ty| {
            determined(
                if place == Ty::AnyBv { Ty::Bv } else { place },
                Some(variable),
            )
            .filter(exists)
        };
        let Some(operands) = info
            .operands
            .iter()
            .map(operand)
            .collect::<Option<Vec<Sort>>>()
        else {
            continue;
        };
        let result = |&own| {
            Some((
                own,
                signature::result(op, own, &Vec::from_iter(&operands), Some(variable))
                    .filter(exists)?,
            ))
        };
        let Some((indices, sort)) = indices.iter().find_map(result) else {
            continue;
        };
        let slot = |(position, sort)| match (op, position) {
            (Op::ReRange, _) => Slot::Character,
            (Op::StrToRe, _) | (Op::Power | Op::FpFromReal, 1) => Slot::Literal(sort),
            (Op::Mul | Op::Div | Op::IntDiv | Op::Mod | Op::Rem, 1) if !logic.nonlinear => {
                Slot::Literal(sort)
            }
            _ => Slot::Any(sort),
        };
        let slots = Vec::from_iter(operands.into_iter().enumerate().map(slot));
        // With one format, a conversion between floats does nothing.
        if op != Op::FpFromFp
            && found
                .iter()
                .all(|known| (&known.slots, &known.sort) != (&slots, &sort))
        {
            found.push(Construct {
                name: info.name,
                head: Head::Op(op, indices),
                slots,
                sort,
                weight: 1.0,
            });
        }
    }
    found
}
