//! The logic that terms need. Arithmetic is judged by its shape, as solvers' front ends judge it: only a literal is a
//! coefficient, so `(* (+ 1 2) x)` is nonlinear.

use super::Logic;
use crate::smt::{
    Call, Head, Op, Program, Role, Sort, SortId, Symbol, Term, TermId, Theory, Value,
};
use num_traits::{Signed, Zero};
use rustc_hash::FxHashSet;

impl Logic {
    /// The logic that the program's calls need.
    pub fn of(program: &Program) -> Logic {
        let mut needs = Needs::new(program);
        needs.terms(&program.used());
        needs.finish()
    }

    /// The logic that the program's text needs, where even the declarations that no call uses count.
    pub fn declared(program: &Program) -> Logic {
        let sorts: Vec<Sort> = (0..program.sorts.len() as u32)
            .map(|id| Sort::declared(SortId(id)))
            .collect();
        let mut needs = Needs::new(program);
        sorts.iter().for_each(|sort| needs.sort(sort));
        program
            .symbols
            .iter()
            .filter(|symbol| symbol.role != Role::Bound)
            .for_each(|symbol| needs.symbol(symbol));
        needs.terms(
            &program.reachable(
                program
                    .bodies()
                    .chain(program.calls.iter().flat_map(Call::terms)),
            ),
        );
        needs.finish()
    }

    /// What an operator needs whatever its operands are, beyond their theory.
    pub(super) fn of_operator(op: Op) -> Logic {
        use Op::*;
        let is_nonstandard = matches!(
            op,
            Rem | Power | ConstArray | ExtRotateLeft | ExtRotateRight | StrLastIndexOf
        );
        let converts_bit_vectors = matches!(op, BvToNat | SbvToInt | IntToBv);
        let mixes_numbers = matches!(op, ToReal | ToInt | IsInt);
        let has_string_positions = matches!(
            op,
            StrLen
                | StrAt
                | StrSubstr
                | StrIndexOf
                | StrLastIndexOf
                | StrToCode
                | StrFromCode
                | StrToInt
                | StrFromInt
        );
        let divides_integers = matches!(op, IntDiv | Mod | Rem | Divisible);
        Logic {
            bit_vectors: matches!(
                op,
                FpFromParts | FpFromBits | FpFromSbv | FpFromUbv | FpToUbv | FpToSbv
            ),
            ints: converts_bit_vectors || mixes_numbers || has_string_positions || divides_integers,
            reals: mixes_numbers || matches!(op, Div | Power | FpFromReal | FpToReal),
            linear: mixes_numbers || divides_integers || matches!(op, Neg | Mul | Div | Abs),
            nonlinear: op == Power,
            extensions: is_nonstandard
                || converts_bit_vectors
                || matches!(op.info().theory, Theory::Cardinality | Theory::Sequences),
            ..Logic::default()
        }
    }
}

/// An arithmetic term, as difference logic sees it.
#[derive(Clone, Copy, PartialEq)]
enum DifferenceForm {
    Number,
    Variable,
    /// A variable plus or minus a number.
    Offset,
    Difference,
    Other,
}

/// Collects what sorts, symbols and terms need.
struct Needs<'a> {
    program: &'a Program,
    logic: Logic,
    /// The declared sorts that have been seen.
    sorts: FxHashSet<SortId>,
    /// Whether some array does not map bit-vectors to bit-vectors.
    mixed_array: bool,
}

impl<'a> Needs<'a> {
    fn new(program: &'a Program) -> Needs<'a> {
        Needs {
            program,
            logic: Logic::default(),
            sorts: FxHashSet::default(),
            mixed_array: false,
        }
    }

    fn finish(mut self) -> Logic {
        let logic = &mut self.logic;
        // The logics of arrays and bit-vectors have no other arrays.
        logic.extensions |=
            self.mixed_array && logic.bit_vectors && !(logic.ints || logic.reals || logic.floats);
        logic.linear |= logic.nonlinear;
        self.logic
    }

    fn sort(&mut self, mut sort: &'a Sort) {
        let logic = &mut self.logic;
        let mut pending = Vec::new();
        loop {
            match sort {
                Sort::Bool | Sort::Parameter(_) => {}
                Sort::Int => logic.ints = true,
                Sort::Real => logic.reals = true,
                Sort::BitVec(_) => logic.bit_vectors = true,
                Sort::Float(_) | Sort::RoundingMode => logic.floats = true,
                Sort::String | Sort::RegLan => logic.strings = true,
                Sort::Seq(_) | Sort::Extension(..) => logic.extensions = true,
                Sort::Array(pair) => {
                    logic.arrays = true;
                    self.mixed_array |= pair.0.width().and(pair.1.width()).is_none();
                }
                Sort::Declared(id, _) if self.sorts.insert(*id) => {
                    let constructors = self.program.constructors(sort);
                    *(if constructors.is_empty() {
                        &mut logic.sorts
                    } else {
                        &mut logic.datatypes
                    }) = true;
                    pending.extend(
                        constructors
                            .iter()
                            .flat_map(|c| &c.fields)
                            .map(|(_, field)| field),
                    );
                }
                Sort::Declared(..) => {}
            }
            pending.extend(sort.parts());
            let Some(next) = pending.pop() else { return };
            sort = next;
        }
    }

    fn symbol(&mut self, symbol: &'a Symbol) {
        symbol
            .arguments
            .iter()
            .chain([&symbol.sort])
            .for_each(|sort| self.sort(sort));
        self.logic.functions |= symbol.role == Role::Free && !symbol.arguments.is_empty();
        self.logic.extensions |= matches!(
            symbol.role,
            Role::Defined {
                recursive: true,
                ..
            }
        );
    }

    fn terms(&mut self, wanted: &[bool]) {
        let program = self.program;
        for (term, _) in program
            .terms
            .iter()
            .zip(wanted)
            .filter(|(_, wanted)| **wanted)
        {
            self.sort(&term.sort);
            match &term.head {
                Head::Symbol(id) => self.symbol(&program[*id]),
                Head::Quantifier(quantifier) => {
                    self.logic.quantifiers = true;
                    quantifier
                        .variables
                        .iter()
                        .for_each(|&id| self.sort(&program[id].sort));
                }
                // Solvers define a lambda by a quantifier.
                Head::Lambda(_) => {
                    self.logic.quantifiers = true;
                    self.logic.extensions = true;
                }
                Head::Opaque(_) | Head::Extension(..) | Head::Update(..) => {
                    self.logic.extensions = true
                }
                Head::Op(op, _) => {
                    let own = Logic::of_operator(*op);
                    self.logic.ints |= own.ints;
                    self.logic.linear |= own.linear;
                    self.logic.nonlinear |= own.nonlinear || self.is_nonlinear(*op, &term.operands);
                    self.logic.extensions |= own.extensions;
                }
                _ => {}
            }
            self.logic.linear = self.logic.linear || !self.fits_difference_logic(term);
        }
    }

    /// Whether a numeric literal, perhaps negated, is zero; `None` for any other term.
    fn is_zero(&self, id: TermId) -> Option<bool> {
        let term = &self.program[id];
        let negated = term.op() == Some(Op::Neg);
        let Head::Literal(value) = &if negated {
            &self.program[term.operands[0]]
        } else {
            term
        }
        .head
        else {
            return None;
        };
        match &**value {
            Value::Int(number) if !(negated && number.is_negative()) => Some(number.is_zero()),
            Value::Real(number) if !(negated && number.is_negative()) => Some(number.is_zero()),
            _ => None,
        }
    }

    fn is_nonlinear(&self, op: Op, operands: &[TermId]) -> bool {
        match op {
            Op::Mul => {
                operands
                    .iter()
                    .filter(|&&id| self.is_zero(id).is_none())
                    .count()
                    > 1
            }
            Op::Div | Op::IntDiv | Op::Mod | Op::Rem => operands[1..]
                .iter()
                .any(|&id| self.is_zero(id) != Some(false)),
            _ => false,
        }
    }

    fn leaf_shape(&self, term: &Term) -> DifferenceForm {
        match term.head {
            Head::Literal(_) => DifferenceForm::Number,
            Head::Symbol(symbol) if self.program[symbol].role == Role::Free => {
                DifferenceForm::Variable
            }
            _ => DifferenceForm::Other,
        }
    }

    fn shape(&self, term: &Term) -> DifferenceForm {
        use DifferenceForm::*;
        let (Some(op), &[left, right]) = (term.op(), &term.operands[..]) else {
            return self.leaf_shape(term);
        };
        match (
            op,
            self.leaf_shape(&self.program[left]),
            self.leaf_shape(&self.program[right]),
        ) {
            (Op::Add | Op::Sub, Variable, Number) | (Op::Add, Number, Variable) => Offset,
            (Op::Sub, Variable, Variable) => Difference,
            _ => Other,
        }
    }

    /// Whether it uses its arithmetic operands only as a difference constraint may.
    fn fits_difference_logic(&self, term: &Term) -> bool {
        use DifferenceForm::*;
        let is_number = |sort: &Sort| matches!(sort, Sort::Int | Sort::Real);
        let numbers = term
            .operands
            .iter()
            .filter(|&&id| is_number(&self.program[id].sort));
        let mut shapes = numbers.map(|&id| self.shape(&self.program[id]));
        match (&term.head, &term.operands[..]) {
            (Head::Op(Op::Eq | Op::Distinct | Op::Le | Op::Lt | Op::Ge | Op::Gt, _), [_, _]) => {
                match (shapes.next(), shapes.next()) {
                    (Some(Difference), Some(Number)) | (Some(Number), Some(Difference)) => true,
                    (left, right) => [left, right]
                        .iter()
                        .all(|shape| !matches!(shape, Some(Difference | Other))),
                }
            }
            (Head::Op(Op::Add | Op::Sub, _), _) => self.shape(term) != Other,
            (Head::Op(Op::Distinct, _), _) => shapes.all(|shape| shape == Variable),
            (Head::Symbol(id), _) if self.program[*id].role == Role::Free => {
                shapes.all(|shape| matches!(shape, Variable | Number))
            }
            (Head::Literal(_), _) => true,
            _ => !is_number(&term.sort) && shapes.next().is_none(),
        }
    }
}
