//! Turns a supply of formulas into calls: rounds of assertions and checks, in scopes, with known and unknown answers.

use super::Builder;
use super::binders::Maker;
use crate::smt::{Call, CallKind, Head, Op, Role, Sort, TermId, Value};

/// What a round's check is to answer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Diet {
    /// All is true under the witness.
    Satisfiable,
    /// Symbols are pinned to their values, and a formula that is false under the pins is added.
    Refuted,
    /// Formulas are added as they come.
    Open,
}

/// How often each kind of call is made. Most are off in any one test.
#[derive(Default)]
pub struct Script {
    pub calls: Vec<Call>,
    /// Each round starts afresh, so that the solver takes the path that it keeps for single queries.
    pub one_shot: bool,
    depth: usize,
    pushing: f64,
    assuming: f64,
    tracking: f64,
    cores: f64,
    naming: f64,
    tactics: f64,
    asides: f64,
    refuting: f64,
}

impl Script {
    pub fn new(builder: &mut Builder) -> Script {
        let mut rate = |kind: CallKind, on: f64, rates: [f64; 2]| {
            let rate = builder.choices.one_of(rates);
            if builder.takes(kind) && builder.choices.chance(on) {
                rate
            } else {
                0.0
            }
        };
        Script {
            one_shot: rate(CallKind::Reset, 0.25, [1.0; 2]) > 0.0,
            pushing: rate(CallKind::Push, 0.75, [0.3, 0.7]),
            assuming: rate(CallKind::CheckAssuming, 0.4, [0.3, 0.9]),
            tracking: rate(CallKind::AssertTracked, 0.15, [0.3, 0.9]),
            tactics: rate(CallKind::CheckUsing, 0.3, [0.4, 1.0]),
            asides: rate(CallKind::Check, 0.4, [0.2, 0.5]),
            refuting: rate(CallKind::Check, 0.85, [0.4, 0.7]),
            cores: 0.8,
            naming: 0.2,
            ..Script::default()
        }
    }

    pub fn incremental(builder: &mut Builder) -> Script {
        Script {
            one_shot: false,
            ..Script::new(builder)
        }
    }

    /// Makes `rounds` checks, each after up to `batch` new formulas.
    pub fn run<'a, 'c>(
        &mut self,
        builder: &mut Builder<'a, 'c>,
        rounds: usize,
        batch: usize,
        supply: Maker<'_, 'a, 'c>,
    ) {
        for round in 0..rounds {
            if round > 0 {
                self.rescope(builder);
            }
            // The first round lays a base for the others.
            let count = if round == 0 || self.one_shot {
                batch
            } else {
                builder.choices.within(0..=batch.div_ceil(2))
            };
            for _ in 0..count {
                if let Some(formula) = builder.supplied(supply, true) {
                    self.assert(builder, formula);
                }
            }
            let diet = match builder.choices.chance(self.refuting) {
                true => builder.choices.one_of([Diet::Refuted, Diet::Open]),
                false => Diet::Satisfiable,
            };
            let extra = builder.extra(diet, batch, supply);
            self.query(builder, extra, self.one_shot || diet == Diet::Satisfiable);
        }
    }

    /// Many light checks of a few of `atoms` each, as a symbolic executor makes them. All their answers are known.
    pub fn burst(&mut self, builder: &mut Builder, count: usize, atoms: &[TermId]) {
        // Each name for an assumption stays in the solver, and would make every later model larger.
        (self.tactics, self.tracking, self.naming) = (0.0, 0.0, 0.01);
        (self.asides, self.cores) = (self.asides.min(0.01), 0.03);
        if builder.takes(CallKind::CheckAssuming) {
            self.assuming = builder.choices.one_of([0.5, 1.0, 1.0]);
        }
        for _ in 0..count {
            let diet = if builder.choices.chance(0.4) {
                Diet::Refuted
            } else {
                Diet::Satisfiable
            };
            let mut extra =
                builder.extra(diet, 0, &mut |builder| builder.choices.pick(atoms).copied());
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
            tracked: builder.choices.chance(self.tracking),
        });
    }

    /// Pops, pushes or resets.
    pub fn rescope(&mut self, builder: &mut Builder) {
        if self.one_shot || (builder.takes(CallKind::Reset) && builder.choices.chance(0.02)) {
            self.calls.push(Call::Reset);
            self.depth = 0;
        } else if self.depth > 0 && builder.choices.chance(0.45) {
            let count = builder.choices.log_within(1..=self.depth);
            self.calls.push(Call::Pop(count as u32));
            self.depth -= count;
        }
        if self.depth == 0
            && builder.takes(CallKind::Translate)
            && builder.choices.chance(self.asides / 2.0)
        {
            self.calls.push(Call::Translate);
        }
        while !self.one_shot && self.depth < 6 && builder.choices.chance(self.pushing * 0.8) {
            self.calls.push(Call::Push);
            self.depth += 1;
        }
    }

    /// One check with `extra` in force. Unless they `may_stay`, they are gone afterwards.
    pub fn query(&mut self, builder: &mut Builder, extra: Vec<TermId>, may_stay: bool) {
        let cannot_scope = !may_stay && !builder.takes(CallKind::Push);
        if builder.choices.chance(self.assuming)
            || (cannot_scope && builder.takes(CallKind::CheckAssuming))
        {
            let assumptions = extra
                .into_iter()
                .filter_map(|formula| self.assumption(builder, formula))
                .collect();
            return self.check(builder, assumptions);
        }
        let scoped = !may_stay && !cannot_scope;
        self.calls.extend(scoped.then_some(Call::Push));
        extra
            .into_iter()
            .filter(|_| !cannot_scope)
            .for_each(|formula| self.assert(builder, formula));
        self.check(builder, Vec::new());
        self.calls.extend(scoped.then_some(Call::Pop(1)));
    }

    /// The formula, or a new constant that implies it.
    fn assumption(&mut self, builder: &mut Builder, formula: TermId) -> Option<TermId> {
        let Some(truth) = builder
            .truth(formula)
            .filter(|_| builder.choices.chance(self.naming))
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
        let by_tactic = assumptions.is_empty() && builder.choices.chance(self.tactics);
        let check = if by_tactic {
            builder.tactic_check()
        } else if builder.takes(CallKind::Consequences) && builder.choices.chance(self.asides / 8.0)
        {
            builder.consequences(&assumptions)
        } else {
            None
        };
        let core = (self.tracking > 0.0 || !assumptions.is_empty())
            && builder.takes(CallKind::CheckCore)
            && builder.choices.chance(self.cores);
        self.calls
            .push(check.unwrap_or(Call::Check { assumptions, core }));
        while builder.choices.chance(self.asides) {
            self.calls.extend(builder.aside());
        }
    }
}

impl<'a, 'c> Builder<'a, 'c> {
    /// Whether the solver takes the call of this kind.
    pub fn takes(&self, kind: CallKind) -> bool {
        self.context.profile.supports(kind)
    }

    /// A formula with this truth value. One that is undetermined is given as it is, for the reference to judge.
    fn supplied(&mut self, supply: Maker<'_, 'a, 'c>, truth: bool) -> Option<TermId> {
        let formula = supply(self).or_else(|| supply(self))?;
        self.with_truth(formula, truth).or(Some(formula))
    }

    /// The formulas that give one check its diet.
    pub fn extra(&mut self, diet: Diet, batch: usize, supply: Maker<'_, 'a, 'c>) -> Vec<TermId> {
        match diet {
            Diet::Satisfiable => (0..self.choices.below(4))
                .filter_map(|_| self.supplied(supply, true))
                .collect(),
            Diet::Open => {
                let mut formulas = Vec::from_iter(self.supplied(supply, false));
                formulas
                    .extend((0..self.choices.within(1..=batch + 2)).filter_map(|_| supply(self)));
                formulas
            }
            Diet::Refuted => {
                let Some(formula) = self.supplied(supply, false) else {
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
                .spell(&self.sort_of(term), &value)
                .and_then(|value| self.apply(Op::Eq, &[term, value])),
        };
        terms.into_iter().filter_map(pin).collect()
    }
}
