//! Edits single terms for the passes, and gives the order in which they visit terms.

use crate::base::Gate;
use crate::smt::eval::Evaluator;
use crate::smt::{Call, Head, Program, Role, Sort, Table, TermId, Value, rewrite};

/// What to put in place of a term, wherever it occurs.
pub enum Edit {
    Term(TermId),
    Value(Value),
    Apply(Head, Vec<TermId>),
    /// A new constant, with the term's value under the witness.
    Fresh,
}

impl Edit {
    /// The program with this in place of the term `id`; `None` if that is ill sorted.
    pub fn make(&self, program: &Program, id: TermId) -> Option<Program> {
        let mut edited = program.clone();
        let sort = &program[id].sort;
        let new = match self {
            Edit::Term(term) => *term,
            Edit::Value(value) => rewrite::value_term(&mut edited, sort, value)?,
            Edit::Apply(head, operands) => edited.add(head.clone(), operands, Some(sort))?,
            Edit::Fresh if *sort == Sort::RegLan => return None,
            Edit::Fresh => {
                let symbol = edited.declare(Vec::new(), sort.clone(), Role::Free);
                if let Some(value) = witness_value(program, id) {
                    edited
                        .witness
                        .as_mut()?
                        .symbols
                        .insert(symbol, Table::constant(value));
                }
                edited.add(Head::Symbol(symbol), &[], None)?
            }
        };
        rewrite::replace(&edited, &[(id, new)])
    }
}

pub fn witness_value(program: &Program, id: TermId) -> Option<Value> {
    Evaluator::default().value(
        program,
        program.witness.as_ref().filter(|_| program[id].closed())?,
        id,
    )
}

/// The terms under `roots` and in the definitions that they use, level by level. Recursive
/// definitions are left out.
pub fn breadth_first(program: &Program, roots: impl IntoIterator<Item = TermId>) -> Vec<TermId> {
    let mut seen = vec![false; program.terms.len()];
    let mut first_time = |id: &TermId| !std::mem::replace(&mut seen[id.0 as usize], true);
    let mut order: Vec<TermId> = roots.into_iter().filter(&mut first_time).collect();
    let mut next = 0;
    while let Some(&id) = order.get(next) {
        order.extend(
            program[id]
                .operands
                .iter()
                .copied()
                .chain(body(program, id))
                .filter(&mut first_time),
        );
        next += 1;
    }
    order
}

/// The body of the definition that a term applies, unless that is recursive.
pub fn body(program: &Program, id: TermId) -> Option<TermId> {
    let Head::Symbol(symbol) = program[id].head else {
        return None;
    };
    if let Role::Defined {
        body,
        recursive: false,
        ..
    } = program[symbol].role
    {
        Some(body)
    } else {
        None
    }
}

/// Tries `edits` on each term, breadth first. A term that takes another's place is visited in turn.
pub fn each_term(gate: &mut dyn Gate<Program>, edits: impl Fn(&Program, TermId) -> Vec<Edit>) {
    let at = |program: &Program, place: usize| {
        let id = *breadth_first(program, program.calls.iter().flat_map(Call::terms)).get(place)?;
        Some(
            edits(program, id)
                .into_iter()
                .map(|edit| (id, edit))
                .collect(),
        )
    };
    gate.sweep(at, |program, (id, edit): &(TermId, Edit)| {
        edit.make(program, *id)
    });
}

/// The sort's zero or one, as far as it has such a thing.
pub fn small_value(program: &Program, sort: &Sort, one: bool) -> Option<Value> {
    let number = u8::from(one);
    Some(match sort {
        Sort::Bool => Value::Bool(one),
        Sort::Int => Value::Int(number.into()),
        Sort::Real => Value::Real(num_bigint::BigInt::from(number).into()),
        Sort::BitVec(width) => Value::BitVec(*width, number.into()),
        Sort::Float(format) => Value::float(*format, number.into()),
        Sort::String => Value::String(vec![u32::from('a'); number.into()]),
        _ if one => return None,
        Sort::RoundingMode => Value::Rounding(crate::smt::Rounding::NearestEven),
        Sort::Seq(_) => Value::Seq(Vec::new()),
        Sort::Extension(kind, _) => kind.value(Vec::new()),
        _ => {
            let bare = program
                .constructors(sort)
                .iter()
                .position(|constructor| constructor.fields.is_empty())?;
            Value::Data(bare as u32, Vec::new())
        }
    })
}

/// Builds every term anew, after a change to the declarations of `into`. `change` gets the old term's id, and its
/// head and new operands to alter; it gives the sort to state.
pub fn rebuild(
    program: &Program,
    mut into: Program,
    change: impl Fn(&Program, TermId, &mut Head, &mut Vec<TermId>) -> Option<Sort>,
) -> Option<Program> {
    // A recursive definition is an axiom, and must not change.
    if program.has_recursion() {
        return None;
    }
    into.terms.clear();
    for (id, term) in program.term_ids().zip(&program.terms) {
        let mut head = term.head.clone();
        let mut operands = term.operands.to_vec();
        let sort = change(&into, id, &mut head, &mut operands)?;
        into.add(head, &operands, Some(&sort))?;
    }
    Some(rewrite::compact(&into))
}
