//! A `Script` spreads formulas over calls: rounds of assertions and checks, with scopes, assumptions and cores. Some
//! checks are built to be satisfiable, some to be unsatisfiable, and the rest have an unknown answer.

use super::Builder;
use super::binders::TermSource;
use crate::smt::{Call, CallKind, Head, Op, Role, Sort, TermId, Value};

/// The answer that a check is built to have.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ExpectedAnswer {
    /// Every formula in force is true under the witness.
    Sat,
    /// A formula is false under the witness, and equations fix its symbols to their values in the witness.
    Unsat,
    /// A formula is false under the witness and others are random, so either answer may be right.
    Unknown,
}

/// The calls made so far, and the chance of each kind of call. Most chances are 0 in any one test.
#[derive(Default)]
pub struct Script {
    pub calls: Vec<Call>,
    /// Whether each round starts with a reset, so that the solver takes the path that it keeps for single queries.
    pub one_shot: bool,
    /// How many scopes are open.
    depth: usize,
    /// The chance of opening a scope between rounds.
    push_rate: f64,
    /// The chance that a check takes its own formulas as assumptions.
    assumption_rate: f64,
    /// The chance that an assertion is tracked for cores.
    tracking_rate: f64,
    /// The chance that a check with assumptions or tracked assertions asks for a core.
    core_rate: f64,
    /// The chance that an assumption is replaced by a new Boolean constant.
    naming_rate: f64,
    /// The chance that a tactic makes a check.
    tactic_rate: f64,
    /// The chance of one more call that changes no answer, after a check.
    extra_call_rate: f64,
    /// The chance that a check is not built to be satisfiable.
    non_sat_rate: f64,
}

impl Script {
    /// Draws which kinds of call this test makes, and how often.
    pub fn new(builder: &mut Builder) -> Script {
        let mut rate = |kind: CallKind, enabled: f64, rates: [f64; 2]| {
            let rate = builder.choices.one_of(rates);
            if builder.supports(kind) && builder.choices.chance(enabled) {
                rate
            } else {
                0.0
            }
        };
        Script {
            one_shot: rate(CallKind::Reset, 0.25, [1.0; 2]) > 0.0,
            push_rate: rate(CallKind::Push, 0.75, [0.3, 0.7]),
            assumption_rate: rate(CallKind::CheckAssuming, 0.4, [0.3, 0.9]),
            tracking_rate: rate(CallKind::AssertTracked, 0.15, [0.3, 0.9]),
            tactic_rate: rate(CallKind::CheckUsing, 0.3, [0.4, 1.0]),
            extra_call_rate: rate(CallKind::Check, 0.4, [0.2, 0.5]),
            non_sat_rate: rate(CallKind::Check, 0.85, [0.4, 0.7]),
            core_rate: 0.8,
            naming_rate: 0.2,
            ..Script::default()
        }
    }

    /// Like `new`, but rounds never start with a reset.
    pub fn incremental(builder: &mut Builder) -> Script {
        Script {
            one_shot: false,
            ..Script::new(builder)
        }
    }

    /// Makes `rounds` checks, each after up to `batch` new formulas from `source`.
    pub fn run<'a, 'c>(
        &mut self,
        builder: &mut Builder<'a, 'c>,
        rounds: usize,
        batch: usize,
        source: TermSource<'_, 'a, 'c>,
    ) {
        for round in 0..rounds {
            if round > 0 {
                self.rescope(builder);
            }
            // Later rounds build on the first one's assertions, so they add fewer.
            let count = if round == 0 || self.one_shot {
                batch
            } else {
                builder.choices.within(0..=batch.div_ceil(2))
            };
            for _ in 0..count {
                if let Some(formula) = builder.formula_with_truth(source, true) {
                    self.assert(builder, formula);
                }
            }
            let expected = if builder.choices.chance(self.non_sat_rate) {
                builder
                    .choices
                    .one_of([ExpectedAnswer::Unsat, ExpectedAnswer::Unknown])
            } else {
                ExpectedAnswer::Sat
            };
            let extra = builder.formulas_for(expected, batch, source);
            self.query(
                builder,
                extra,
                self.one_shot || expected == ExpectedAnswer::Sat,
            );
        }
    }

    /// Makes `count` cheap checks of a few of `atoms` each, as a symbolic executor does. All their answers are known.
    pub fn quick_checks(&mut self, builder: &mut Builder, count: usize, atoms: &[TermId]) {
        // Each name for an assumption stays in the solver, and would make every later model larger.
        self.naming_rate = 0.01;
        self.tactic_rate = 0.0;
        self.tracking_rate = 0.0;
        self.extra_call_rate = self.extra_call_rate.min(0.01);
        self.core_rate = 0.03;
        if builder.supports(CallKind::CheckAssuming) {
            self.assumption_rate = builder.choices.one_of([0.5, 1.0, 1.0]);
        }
        for _ in 0..count {
            let expected = if builder.choices.chance(0.4) {
                ExpectedAnswer::Unsat
            } else {
                ExpectedAnswer::Sat
            };
            let mut extra = builder.formulas_for(expected, 0, &mut |builder| {
                builder.choices.pick(atoms).copied()
            });
            extra.extend(
                builder
                    .choices
                    .pick(atoms)
                    .and_then(|&atom| builder.with_truth(atom, true)),
            );
            self.query(builder, extra, false);
        }
    }

    pub fn assert(&mut self, builder: &mut Builder, term: TermId) {
        self.calls.push(Call::Assert {
            term,
            tracked: builder.choices.chance(self.tracking_rate),
        });
    }

    /// Pops, pushes or resets at random, between two rounds.
    pub fn rescope(&mut self, builder: &mut Builder) {
        if self.one_shot || (builder.supports(CallKind::Reset) && builder.choices.chance(0.02)) {
            self.calls.push(Call::Reset);
            self.depth = 0;
        } else if self.depth > 0 && builder.choices.chance(0.45) {
            let count = builder.choices.log_within(1..=self.depth);
            self.calls.push(Call::Pop(count as u32));
            self.depth -= count;
        }
        if self.depth == 0
            && builder.supports(CallKind::Translate)
            && builder.choices.chance(self.extra_call_rate / 2.0)
        {
            self.calls.push(Call::Translate);
        }
        while !self.one_shot && self.depth < 6 && builder.choices.chance(self.push_rate * 0.8) {
            self.calls.push(Call::Push);
            self.depth += 1;
        }
    }

    /// Makes one check with the `extra` formulas in force. Unless `may_stay` is set, they are gone afterwards.
    pub fn query(&mut self, builder: &mut Builder, extra: Vec<TermId>, may_stay: bool) {
        let cannot_scope = !may_stay && !builder.supports(CallKind::Push);
        if builder.choices.chance(self.assumption_rate)
            || (cannot_scope && builder.supports(CallKind::CheckAssuming))
        {
            let assumptions = extra
                .into_iter()
                .filter_map(|formula| self.assumption(builder, formula))
                .collect();
            return self.check(builder, assumptions);
        }
        if cannot_scope {
            return self.check(builder, Vec::new());
        }
        self.calls.extend((!may_stay).then_some(Call::Push));
        for formula in extra {
            self.assert(builder, formula);
        }
        self.check(builder, Vec::new());
        self.calls.extend((!may_stay).then_some(Call::Pop(1)));
    }

    /// The formula, or a new constant that implies it.
    fn assumption(&mut self, builder: &mut Builder, formula: TermId) -> Option<TermId> {
        let Some(truth) = builder
            .truth(formula)
            .filter(|_| builder.choices.chance(self.naming_rate))
        else {
            return Some(formula);
        };
        let name = builder.fresh_constant(&Sort::Bool, Value::Bool(truth))?;
        let link = builder.choices.one_of([Op::Implies, Op::Eq]);
        self.calls
            .push(Call::assert(builder.apply(link, &[name, formula])?));
        Some(name)
    }

    fn check(&mut self, builder: &mut Builder, assumptions: Vec<TermId>) {
        let by_tactic = assumptions.is_empty() && builder.choices.chance(self.tactic_rate);
        let check = if by_tactic {
            builder.tactic_check()
        } else if builder.supports(CallKind::Consequences)
            && builder.choices.chance(self.extra_call_rate / 8.0)
        {
            builder.consequences(&assumptions)
        } else {
            None
        };
        let core = (self.tracking_rate > 0.0 || !assumptions.is_empty())
            && builder.supports(CallKind::CheckCore)
            && builder.choices.chance(self.core_rate);
        self.calls
            .push(check.unwrap_or(Call::Check { assumptions, core }));
        while builder.choices.chance(self.extra_call_rate) {
            self.calls.extend(builder.extra_call());
        }
    }
}

impl<'a, 'c> Builder<'a, 'c> {
    /// A formula from `source` with this truth value. An undetermined one is given as it is, for the reference to
    /// judge.
    fn formula_with_truth(
        &mut self,
        source: TermSource<'_, 'a, 'c>,
        truth: bool,
    ) -> Option<TermId> {
        let formula = source(self).or_else(|| source(self))?;
        self.with_truth(formula, truth).or(Some(formula))
    }

    /// The formulas that give one check its expected answer, on top of assertions that are true under the witness.
    pub fn formulas_for(
        &mut self,
        expected: ExpectedAnswer,
        batch: usize,
        source: TermSource<'_, 'a, 'c>,
    ) -> Vec<TermId> {
        match expected {
            ExpectedAnswer::Sat => (0..self.choices.below(4))
                .filter_map(|_| self.formula_with_truth(source, true))
                .collect(),
            ExpectedAnswer::Unknown => {
                let mut formulas = Vec::from_iter(self.formula_with_truth(source, false));
                formulas
                    .extend((0..self.choices.within(1..=batch + 2)).filter_map(|_| source(self)));
                formulas
            }
            ExpectedAnswer::Unsat => {
                let Some(formula) = self.formula_with_truth(source, false) else {
                    return Vec::new();
                };
                let mut formulas = self.pins(formula);
                formulas.insert(self.choices.below(formulas.len() + 1), formula);
                formulas
            }
        }
    }

    /// Equations that tie the free constants in a formula, and its applications of functions, to their values.
    pub fn pins(&mut self, formula: TermId) -> Vec<TermId> {
        let mut terms = self.program.needed([formula]);
        terms.retain(|&id| matches!(self.program[id].head, Head::Symbol(own) if self.program[own].role == Role::Free));
        let pin = |term: TermId| match self.value(term)? {
            Value::Bool(_) => self.with_truth(term, true),
            value => self
                .term_with_value(&self.sort_of(term), &value)
                .and_then(|value| self.apply(Op::Eq, &[term, value])),
        };
        terms.into_iter().filter_map(pin).collect()
    }
}
