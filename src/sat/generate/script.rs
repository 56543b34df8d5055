//! Generates incremental programs: rounds of clauses and checks, with any other call anywhere
//! between them.

use super::settings::{choose_proof_format, enable_own_checker};
use super::structure::{Piece, any_piece, threshold};
use super::{CallMix, Formula, draw_settings};
use crate::base::{Choices, Context, Profile, Tier};
use crate::sat::{Call, Lit, Lits, Program, Shape, Verb};

/// The share of programs that trace their proof. A tracer changes the solver's code path, so some
/// go without, although their `unsat` then costs a run of the reference.
const TRACED_SHARE: f64 = 0.75;
/// The share of programs that connect an external propagator.
const PROPAGATOR_SHARE: f64 = 0.15;
/// No round starts once a program has this many calls.
const MAX_CALLS_BEFORE_ROUND: usize = 500;

/// A program with options and the calls that must come first.
pub fn setup(choices: &mut Choices, context: &Context) -> Program {
    let mut program = Program {
        options: draw_settings(choices, context),
        ..Program::default()
    };
    let is_traced = choices.chance(TRACED_SHARE);
    if !is_traced && choices.chance(0.4) {
        enable_own_checker(&mut program.options, choices, context);
    }
    let supports = |verb| context.profile.supports(verb);
    if choices.chance(0.03) && context.tier != Tier::None && supports(Verb::Configure) {
        program
            .calls
            .push(Call::new(Verb::Configure, &[choices.below(4) as i32]));
    }
    let proof_file_share = if is_traced { 0.04 } else { 0.15 };
    if choices.chance(proof_file_share) && supports(Verb::OpenProof) {
        program.calls.push(Call::new(Verb::OpenProof, &[]));
        choose_proof_format(&mut program.options, choices, context);
    }
    if is_traced && supports(Verb::Trace) {
        let finalizes = choices.chance(0.1);
        program
            .calls
            .push(Call::new(Verb::Trace, &[finalizes.into()]));
    }
    program
}

/// A list of calls that is being built, with the formula that they add.
pub struct Script<'c, 'b> {
    pub formula: Formula<'c, 'b>,
    pub calls: Vec<Call>,
    call_mix: CallMix,
    can_assume: bool,
    /// The assumptions of the last check.
    assumptions: Vec<Lit>,
    frozen: Vec<Lit>,
}

impl<'c, 'b> Script<'c, 'b> {
    /// Starts a list of calls that are to become part of `program`.
    pub fn extending(
        program: &Program,
        choices: &'c mut Choices<'b>,
        profile: &Profile,
    ) -> Script<'c, 'b> {
        let with = |verb| {
            program
                .calls
                .iter()
                .filter(move |call| call.verb == verb)
                .map(Call::arg)
        };
        let call_mix = CallMix::draw(choices, profile, with(Verb::Connect).next().is_some());
        let mut formula = Formula::extending(program, choices);
        formula.goals.extend(with(Verb::Assume));
        let can_assume = profile.supports(Verb::Assume);
        let frozen = with(Verb::Freeze).collect();
        Script {
            formula,
            calls: Vec::new(),
            call_mix,
            can_assume,
            assumptions: Vec::new(),
            frozen,
        }
    }

    /// Adds a call with drawn arguments. Calls on one literal come in bursts.
    pub fn call(&mut self, verb: Verb) {
        let formula = &mut self.formula;
        match verb.shape() {
            Shape::Nothing => self.calls.push(Call::new(verb, &[])),
            Shape::Clause => {
                let length = formula
                    .choices
                    .log_within(0..=8)
                    .max(usize::from(formula.choices.chance(0.95)));
                self.calls.push(Call {
                    verb,
                    args: (0..length).map(|_| formula.any_lit()).collect(),
                });
            }
            Shape::Count(max) => {
                let count = match verb {
                    Verb::Connect | Verb::Inspect => formula.choices.within(0..=max as usize),
                    Verb::Simplify | Verb::LimitPreprocessing => {
                        formula.choices.one_of([0, 1, 1, 1, 1, 2, 2, 3, 6])
                    }
                    Verb::Terminate | Verb::LimitConflicts | Verb::LimitDecisions => {
                        formula.choices.log_within(0..=300)
                    }
                    Verb::Backtrack | Verb::Cubes => formula.choices.log_within(0..=4),
                    _ => formula.choices.log_within(0..=max as usize),
                };
                self.calls.push(Call::new(verb, &[count as i32]));
            }
            Shape::Literal => {
                let max = if verb == Verb::Assume {
                    2
                } else {
                    formula.model.len().clamp(1, 40)
                };
                for _ in 0..formula.choices.log_within(1..=max) {
                    let lit = if formula.choices.chance(0.01) {
                        formula.fresh()
                    } else {
                        formula.any_lit()
                    };
                    let melted = if verb == Verb::Melt {
                        self.frozen.pop()
                    } else {
                        None
                    };
                    self.frozen.extend((verb == Verb::Freeze).then_some(lit));
                    self.calls.push(Call::new(verb, &[melted.unwrap_or(lit)]));
                }
            }
        }
    }

    /// Adds one of the calls that may stand anywhere.
    pub fn extra(&mut self) {
        if let Some(verb) = self.call_mix.extra(self.formula.choices) {
            self.call(verb);
        }
    }

    fn extras(&mut self, chance: f64) {
        while self.formula.choices.chance(chance) {
            self.extra();
        }
    }

    /// Turns the formula's new clauses into calls.
    pub fn emit_clauses(&mut self) {
        let mut clauses = std::mem::take(&mut self.formula.clauses);
        let choices = &mut *self.formula.choices;
        if choices.coin() {
            choices.shuffle(&mut clauses);
        }
        if choices.coin() {
            for clause in clauses.iter_mut() {
                choices.shuffle(clause);
            }
        }
        let extra_rate = choices.one_of([0.0, 0.0, 1.0, 3.0]) / (clauses.len() + 6) as f64;
        for args in clauses {
            self.calls.push(Call {
                verb: self.call_mix.clause_verb(self.formula.choices),
                args,
            });
            self.extras(extra_rate);
        }
    }

    /// Adds assumptions, which often start like the last ones, and a check.
    pub fn check(&mut self) {
        let formula = &mut self.formula;
        let kept = if formula.choices.chance(0.3) {
            formula.choices.below(self.assumptions.len() + 1)
        } else {
            0
        };
        self.assumptions.truncate(kept);
        for _ in 0..formula.choices.one_of([0, 1, 1, 2]) {
            // The latest goals have not been refuted yet.
            let age = formula
                .choices
                .log_within(0..=formula.goals.len().saturating_sub(1));
            self.assumptions.extend(formula.goals.iter().nth_back(age));
        }
        let agreeing = formula.choices.one_of([0.0, 0.5, 0.9]);
        for _ in 0..formula
            .choices
            .log_within(0..=(formula.model.len() / 3).clamp(1, 30))
        {
            let lit = formula.any_lit();
            self.assumptions.push(if formula.choices.chance(agreeing) {
                formula.with_value(lit, true)
            } else {
                lit
            });
        }
        if !self.can_assume || formula.choices.chance(0.1) {
            self.assumptions.clear();
        }
        self.extras(0.3);
        self.calls.extend(
            self.assumptions
                .iter()
                .map(|&lit| Call::new(Verb::Assume, &[lit])),
        );
        self.extras(0.2);
        self.calls.push(Call::solve());
        if self.call_mix.has(Verb::Flip) && self.formula.choices.coin() {
            self.call(Verb::Flip);
        }
    }

    /// Adds up to `max` checks with a few clauses between them, as a model checker or an enumerator
    /// would.
    pub fn checks(&mut self, max: usize) {
        let growth = self.formula.choices.one_of([0.0, 0.3, 0.6]);
        for _ in 0..self.formula.choices.within(1..=max) {
            self.check();
            while self.formula.choices.chance(growth) {
                let length = self.formula.choices.log_within(1..=4);
                let mut args = Lits::from_iter((0..length).map(|_| self.formula.any_lit()));
                args[0] = self.formula.with_value(args[0], true);
                self.calls.push(Call {
                    verb: self.call_mix.clause_verb(self.formula.choices),
                    args,
                });
            }
        }
    }

    /// Adds a few pieces, and checks on them.
    fn round(&mut self, piece: Piece, largest: usize) {
        let formula = &mut self.formula;
        for index in 0..formula.choices.log_within(1..=3) {
            let size = formula.choices.within(largest / 4..=largest);
            let piece = if index == 0 {
                piece
            } else {
                formula.choices.one_of([piece, any_piece, threshold])
            };
            piece(formula, size);
            formula.end_piece();
        }
        if !formula.keeps_model && formula.choices.coin() {
            formula
                .clauses
                .extend(formula.goals.pop().map(|goal| Lits::from_slice(&[goal])));
        }
        self.emit_clauses();
        if self.call_mix.has(Verb::Simplify) && self.formula.choices.chance(0.85) {
            self.call(Verb::Simplify);
        }
        let max = self.formula.choices.one_of([6, 20, 40]);
        self.checks(if self.formula.keeps_model { max } else { 2 });
    }

    /// Asserts the last goals for good, which mostly ends in a refutation without assumptions.
    fn assert_goals(&mut self) {
        self.calls.extend(
            self.formula
                .goals
                .iter()
                .rev()
                .take(3)
                .map(|&goal| Call::add(&[goal])),
        );
        self.extras(0.5);
        self.calls.push(Call::solve());
    }
}

pub fn script(choices: &mut Choices, context: &Context, piece: Piece) -> Program {
    let mut program = setup(choices, context);
    if choices.chance(PROPAGATOR_SHARE) && context.profile.supports(Verb::Connect) {
        program
            .calls
            .push(Call::new(Verb::Connect, &[choices.below(16) as i32]));
    }
    let largest = choices.one_of([4, 4, 8, 8, 8, 15, 15, 15, 30, 30, 50, 80]);
    let closes = program
        .calls
        .iter()
        .any(|call| call.verb == Verb::OpenProof)
        && choices.coin();
    let rounds = choices.log_within(1..=4);
    let mut script = Script::extending(&program, choices, context.profile);
    // Once a program is inconsistent its remaining calls test nothing, so only the last round may
    // give up the planted model.
    let planted = script.formula.keeps_model;
    for left in (0..rounds).rev() {
        script.formula.keeps_model = planted || left > 0;
        if script.calls.len() < MAX_CALLS_BEFORE_ROUND {
            script.round(piece, largest);
        }
    }
    if planted && script.formula.choices.coin() {
        script.assert_goals();
    }
    if closes {
        script.call(Verb::CloseProof);
    }
    program.calls.append(&mut script.calls);
    program.witness = script.formula.model;
    program
}
