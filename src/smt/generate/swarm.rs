//! A `SwarmConfig` is what one test may use: what the solver and the user allow, less a random part that is switched
//! off.
//!
//! Swarm testing is from Groce et al., "Swarm Testing" (ISSTA 2012): a test that lacks most features uses the rest
//! densely.

use super::extensions::Extras;
use crate::base::{Choices, Context};
use crate::smt::logic::Logic;
use crate::smt::{Op, Sort, Theory, Ty};

/// The theories, operators and sizes that one test may use.
#[derive(Clone)]
pub struct SwarmConfig {
    pub logic: Logic,
    /// The operators from which terms are drawn.
    pub ops: Vec<Op>,
    /// Whether there are sequence sorts. No logic's name says so.
    pub sequences: bool,
    /// Whether an array may have an array as its index or element sort.
    pub nested_arrays: bool,
    /// The greatest width of a bit-vector variable.
    pub max_width: u32,
    /// Whether operators that become large circuits are rationed. Terms that are only rewritten need no such limit.
    pub limits_circuits: bool,
    /// The chance that a constant is large or extreme.
    pub extreme_rate: f64,
    pub extras: Extras,
}

/// All that the user's `--logic` and the solver allow.
pub fn allowed_logic(context: &Context) -> Logic {
    let solver = Logic::of_solver(context.profile);
    context
        .logic
        .and_then(Logic::named)
        .map_or(solver, |user| solver.zip(user, |a, b| a && b))
}

/// One of the logics in `names` that the context allows. A name that is repeated is likelier.
fn pick_logic(choices: &mut Choices, context: &Context, names: &[&str]) -> Option<Logic> {
    let allowed = allowed_logic(context);
    // A logic with functions is still of use without uninterpreted sorts.
    let fitted = |logic: Logic| Logic {
        sorts: logic.sorts && (allowed.sorts || !logic.functions),
        ..logic
    };
    let logics = names
        .iter()
        .filter_map(|name| Logic::named(name))
        .map(fitted);
    let logics = Vec::from_iter(logics.filter(|logic| logic.within(&allowed)));
    choices.pick(&logics).copied()
}

impl SwarmConfig {
    /// A configuration with every operator of `logic` that the context allows.
    pub fn for_logic(choices: &mut Choices, context: &Context, logic: Logic) -> SwarmConfig {
        let logic = allowed_logic(context).zip(logic, |a, b| a && b);
        let sequences =
            logic.extensions && logic.strings && context.profile.supports(Op::SeqConcat);
        let max_width = choices.one_of([2, 3, 4, 4, 4, 5, 6, 8, 8, 8, 8, 12, 16, 33]);
        let extreme_rate = choices.one_of([0.0, 0.0, 0.03, 0.1, 0.3]);
        let mut swarm = SwarmConfig {
            logic,
            ops: Vec::new(),
            sequences,
            nested_arrays: !context.profile.flat_arrays,
            max_width,
            limits_circuits: true,
            extreme_rate,
            extras: Extras::default(),
        };
        let usable = |op: &Op| swarm.allows_op(*op) && context.profile.supports(*op);
        swarm.ops = Op::ALL.iter().copied().filter(usable).collect();
        swarm
    }

    /// A configuration for one of the named logics; `None` if the context allows none of them.
    pub fn for_one_of(
        choices: &mut Choices,
        context: &Context,
        names: &[&str],
    ) -> Option<SwarmConfig> {
        pick_logic(choices, context, names)
            .map(|logic| SwarmConfig::for_logic(choices, context, logic))
    }

    /// Like `for_one_of`, but at times with more theories, or with operators outside the standard.
    pub fn around_one_of(
        choices: &mut Choices,
        context: &Context,
        names: &[&str],
    ) -> Option<SwarmConfig> {
        let mut logic = pick_logic(choices, context, names)?;
        if choices.chance(0.15) {
            logic = logic.zip(allowed_logic(context), |own, other| {
                own || (other && choices.chance(0.15))
            });
        }
        logic.linear |= logic.nonlinear;
        logic.extensions = choices.chance(0.35);
        Some(SwarmConfig::for_logic(choices, context, logic))
    }

    /// A configuration for a random mix of theories. Under `--logic` it mostly has all theories of that logic.
    pub fn for_random_theories(choices: &mut Choices, context: &Context) -> SwarmConfig {
        let share = if context.logic.is_some() {
            0.85
        } else {
            choices.one_of([0.15, 0.25, 0.4])
        };
        let allowed = allowed_logic(context);
        let mut logic = allowed.zip(allowed, |_, _| choices.chance(share));
        logic.linear = true;
        logic.ints |= logic.strings;
        // Solvers seldom decide floats, strings or nonlinear arithmetic under a quantifier.
        if context.logic.is_none() && (logic.floats || logic.strings || logic.nonlinear) {
            logic.quantifiers &= choices.chance(0.15);
        }
        logic.extensions = choices.coin();
        SwarmConfig::for_logic(choices, context, logic)
    }

    /// Switches a random share of the operators off.
    pub fn without_random_ops(mut self, choices: &mut Choices) -> SwarmConfig {
        let share = choices.one_of([0.2, 0.35, 0.5, 0.7, 1.0]);
        let essential = |op| matches!(op, Op::Not | Op::Or | Op::Eq | Op::Select | Op::StrToRe);
        let keep_rate = |op: Op| {
            if op.info().theory == Theory::Arrays {
                0.9
            } else {
                share
            }
        };
        self.ops
            .retain(|&op| essential(op) || choices.chance(keep_rate(op)));
        self.sequences &= choices.coin();
        self
    }

    /// Whether checks tend to be quick, so that a test can have many.
    pub fn has_quick_checks(&self) -> bool {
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
    pub fn allows_sort(&self, sort: &Sort) -> bool {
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
            Sort::Extension(..) => !self.extras.operators.is_empty(),
            Sort::Parameter(_) => false,
        }
    }

    /// Whether the logic has the operator, and the sorts of its operands and result.
    fn allows_op(&self, op: Op) -> bool {
        let info = op.info();
        let logic = &self.logic;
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
