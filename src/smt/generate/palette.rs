//! What one test may use: what the solver and the user allow, less what the swarm switches off.
//!
//! Swarm testing is from Groce et al., "Swarm Testing" (ISSTA 2012): a test that lacks most features uses the rest
//! densely.

use crate::base::{Choices, Context};
use crate::smt::logic::Logic;
use crate::smt::{Op, Sort, Theory, Ty};

#[derive(Clone)]
pub struct Palette {
    pub logic: Logic,
    pub ops: Vec<Op>,
    pub sequences: bool,
    /// Whether an array may have an array as its index or element sort.
    pub nested_arrays: bool,
    /// The widest bit-vector variable.
    pub width: u32,
    /// Whether terms must be cheap to search over. Those that are only rewritten need not be.
    pub frugal: bool,
    /// How often a constant is large or extreme.
    pub wildness: f64,
}

/// All that the user's `--logic` and the solver allow.
pub fn allowed(context: &Context) -> Logic {
    let solver = Logic::of_solver(context.profile);
    context
        .logic
        .and_then(Logic::named)
        .map_or(solver, |user| solver.zip(user, |a, b| a && b))
}

/// One of the logics in `names` that the context allows. A name that is repeated is likelier.
fn theme(choices: &mut Choices, context: &Context, names: &[&str]) -> Option<Logic> {
    let allowed = allowed(context);
    // A logic with functions is still of use without uninterpreted sorts.
    let fitted = |logic: Logic| Logic {
        sorts: logic.sorts && (allowed.sorts || !logic.functions),
        ..logic
    };
    let themes = names
        .iter()
        .filter_map(|name| Logic::named(name))
        .map(fitted);
    let themes = Vec::from_iter(themes.filter(|theme| theme.within(&allowed)));
    choices.pick(&themes).copied()
}

impl Palette {
    /// Every operator of `logic` that the context allows.
    pub fn whole(choices: &mut Choices, context: &Context, logic: Logic) -> Palette {
        let logic = allowed(context).zip(logic, |a, b| a && b);
        let sequences =
            logic.extensions && logic.strings && context.profile.supports(Op::SeqConcat);
        let width = choices.one_of([2, 3, 4, 4, 4, 5, 6, 8, 8, 8, 8, 12, 16, 33]);
        let wildness = choices.one_of([0.0, 0.0, 0.03, 0.1, 0.3]);
        let mut palette = Palette {
            logic,
            ops: Vec::new(),
            sequences,
            nested_arrays: !context.profile.flat_arrays,
            width,
            frugal: true,
            wildness,
        };
        let usable = |op: &Op| palette.admits(*op) && context.profile.supports(*op);
        palette.ops = Op::ALL.iter().copied().filter(usable).collect();
        palette
    }

    /// One of the logics named; `None` if the context allows none of them.
    pub fn exact(choices: &mut Choices, context: &Context, names: &[&str]) -> Option<Palette> {
        theme(choices, context, names).map(|logic| Palette::whole(choices, context, logic))
    }

    /// Like `exact`, but at times with more theories.
    pub fn themed(choices: &mut Choices, context: &Context, names: &[&str]) -> Option<Palette> {
        let mut logic = theme(choices, context, names)?;
        if choices.chance(0.15) {
            logic = logic.zip(allowed(context), |own, other| {
                own || (other && choices.chance(0.15))
            });
        }
        logic.linear |= logic.nonlinear;
        logic.extensions = choices.chance(0.35);
        Some(Palette::whole(choices, context, logic))
    }

    /// A random mix of theories; under `--logic`, mostly that very logic.
    pub fn mixed(choices: &mut Choices, context: &Context) -> Palette {
        let share = if context.logic.is_some() {
            0.85
        } else {
            choices.one_of([0.15, 0.25, 0.4])
        };
        let allowed = allowed(context);
        let mut logic = allowed.zip(allowed, |_, _| choices.chance(share));
        logic.linear = true;
        logic.ints |= logic.strings;
        // Solvers seldom finish these under a quantifier.
        if context.logic.is_none() && (logic.floats || logic.strings || logic.nonlinear) {
            logic.quantifiers &= choices.chance(0.15);
        }
        logic.extensions = choices.coin();
        Palette::whole(choices, context, logic)
    }

    /// Switches a random share of the operators off.
    pub fn swarm(mut self, choices: &mut Choices) -> Palette {
        let share = choices.one_of([0.2, 0.35, 0.5, 0.7, 1.0]);
        let essential = |op| matches!(op, Op::Not | Op::Or | Op::Eq | Op::Select | Op::StrToRe);
        self.ops.retain(|&op| {
            essential(op)
                || choices.chance(if op.info().theory == Theory::Arrays {
                    0.9
                } else {
                    share
                })
        });
        self.sequences &= choices.coin();
        self
    }

    /// Whether checks tend to be quick, so that a test can have many.
    pub fn is_light(&self) -> bool {
        let Logic {
            quantifiers,
            floats,
            strings,
            nonlinear,
            ..
        } = self.logic;
        !(quantifiers || floats || strings || nonlinear)
    }

    /// Whether terms of this sort may be made.
    pub fn holds(&self, sort: &Sort) -> bool {
        let logic = &self.logic;
        match sort {
            Sort::Bool | Sort::Declared(..) => true,
            Sort::Int => logic.ints,
            Sort::Real => logic.reals,
            Sort::BitVec(_) => logic.bit_vectors,
            Sort::Float(_) | Sort::RoundingMode => logic.floats,
            Sort::String | Sort::RegLan => logic.strings,
            Sort::Array(_) => logic.arrays && (self.nested_arrays || !sort.is_nested_array()),
            Sort::Seq(_) => self.sequences,
            Sort::Parameter(_) => false,
        }
    }

    fn admits(&self, op: Op) -> bool {
        let (info, logic) = (op.info(), &self.logic);
        let present = |place: &Ty| match place {
            Ty::Int => logic.ints,
            Ty::Real => logic.reals,
            Ty::Num => logic.ints || logic.reals,
            Ty::Bv | Ty::AnyBv => logic.bit_vectors,
            _ => true,
        };
        let theory = match info.theory {
            Theory::Arithmetic => logic.linear,
            Theory::Sequences => self.sequences,
            _ => !matches!(op, Op::FpToUbv | Op::FpToSbv) || logic.bit_vectors,
        };
        theory && logic.allows(op) && info.operands.iter().chain([&info.result]).all(present)
    }
}
