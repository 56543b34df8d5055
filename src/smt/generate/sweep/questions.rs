//! Turns a term into checks.

use super::operands::Surroundings;
use super::pins::Pin;
use super::{Subject, Sweep};
use crate::smt::eval::Evaluator;
use crate::smt::generate::Builder;
use crate::smt::generate::operation::circuit;
use crate::smt::{Call, CallKind, Head, Op, Sort, Table, TermId, Ty, Value, signature};

/// How checks are kept apart. Solvers have separate code for a single query and for a session.
#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Reset,
    Scopes,
    Assumptions,
    /// The solver has no way, so the test has one check.
    Once,
}

impl Mode {
    pub fn draw(builder: &mut Builder) -> Mode {
        let scopes = builder.takes(CallKind::Push);
        let modes = [
            (Mode::Reset, builder.takes(CallKind::Reset)),
            (Mode::Scopes, scopes),
            (
                Mode::Assumptions,
                scopes && builder.takes(CallKind::CheckAssuming),
            ),
        ];
        let modes = Vec::from_iter(
            modes
                .into_iter()
                .filter(|(_, offered)| *offered)
                .map(|(mode, _)| mode),
        );
        builder.choices.pick(&modes).copied().unwrap_or(Mode::Once)
    }

    /// How many terms a test asks about. A fresh start costs a solver more than a small check does.
    pub fn subjects(self) -> usize {
        if self.is_incremental() { 5 } else { 3 }
    }

    fn is_incremental(self) -> bool {
        matches!(self, Mode::Scopes | Mode::Assumptions)
    }
}

/// Values for a subject's variables, and its value under them.
struct Row {
    values: Vec<Value>,
    result: Value,
    /// If not, the standard allows any result, so only `sat` is known.
    specified: bool,
}

impl Sweep<'_, '_> {
    /// One check of these formulas, which are gone afterwards.
    pub(super) fn ask(&mut self, mut formulas: Vec<TermId>) {
        self.builder.choices.shuffle(&mut formulas);
        let assertions = formulas.iter().copied().map(Call::assert);
        match self.mode {
            Mode::Assumptions => self.calls.push(Call::Check {
                assumptions: formulas,
                core: false,
            }),
            Mode::Scopes => self.calls.extend(
                [Call::Push]
                    .into_iter()
                    .chain(assertions)
                    .chain([Call::check(), Call::Pop(1)]),
            ),
            Mode::Reset => self
                .calls
                .extend(assertions.chain([Call::check(), Call::Reset])),
            Mode::Once => self.calls = assertions.chain([Call::check()]).collect(),
        }
    }

    pub(super) fn simplify(&mut self, subject: &Subject) {
        if self.builder.takes(CallKind::Simplify) {
            self.calls.push(Call::Simplify {
                term: subject.term,
                flipped: Vec::new(),
            });
        }
    }

    /// Asks about many terms without variables at once: all have their values, and none has another.
    pub(super) fn ask_about_literals(&mut self, subjects: &[Subject]) {
        let mut right = Vec::new();
        for subject in subjects {
            let row = self.row(subject, Vec::new()).filter(|row| row.specified);
            right.extend(row.and_then(|row| self.has_value(subject.term, &row.result)));
        }
        let wrong = Vec::from_iter(right.iter().filter_map(|&claim| self.builder.negate(claim)));
        if let Some(any_wrong) = self.builder.apply(Op::Or, &wrong) {
            self.ask(right);
            self.ask(vec![any_wrong]);
        }
    }

    pub(super) fn ask_about(&mut self, subject: Subject) {
        let (mut base, mut result) = (subject.facts.clone(), subject.term);
        // With a name for the result, a session builds the term's circuit or axioms only once.
        if self
            .builder
            .choices
            .chance(if self.mode.is_incremental() { 0.7 } else { 0.2 })
            && let Some((name, definition)) = self.named(&subject)
        {
            result = name;
            base.push(definition);
        }
        let scoped = self.mode.is_incremental() && !base.is_empty();
        if scoped {
            self.calls.extend(
                [Call::Push]
                    .into_iter()
                    .chain(base.drain(..).map(Call::assert)),
            );
        }
        let count = match self.mode.is_incremental() {
            _ if subject.variables.is_empty() => 2,
            true => self.builder.choices.within(3..=8),
            false => 3,
        };
        for number in 0..count {
            // A table covers the most points for one check, so every term gets one. It comes last, as it is the likeliest to
            // meet the limit, which ends the test.
            let question = match if number + 1 == count {
                2
            } else {
                self.builder.choices.weighted(&[3.0, 2.0, 0.5, 2.0])
            } {
                0 => self.at_a_point(&subject, result, true),
                1 => self.at_a_point(&subject, result, false),
                2 => self.over_a_table(&subject, result),
                _ => self.in_a_region(&subject, result),
            };
            question
                .into_iter()
                .for_each(|question| self.ask([base.clone(), question].concat()));
        }
        self.calls.extend(scoped.then_some(Call::Pop(1)));
    }

    fn named(&mut self, subject: &Subject) -> Option<(TermId, TermId)> {
        let value = self.builder.value(subject.term)?;
        let name = self
            .builder
            .fresh_constant(&self.builder.sort_of(subject.term), value)?;
        Some((name, self.builder.apply(Op::Eq, &[name, subject.term])?))
    }

    /// All variables are pinned, and the claim about the result has this truth value.
    fn at_a_point(
        &mut self,
        subject: &Subject,
        result: TermId,
        truth: bool,
    ) -> Option<Vec<TermId>> {
        let row = self.drawn_row(subject)?;
        let mut formulas = vec![self.claim(result, &row.result, truth || !row.specified)?];
        let plain = self
            .builder
            .choices
            .chance(if self.mode == Mode::Assumptions {
                0.8
            } else {
                0.25
            });
        for (&variable, value) in subject.variables.iter().zip(&row.values) {
            let how = if plain {
                Pin::Equality
            } else {
                self.builder.choices.one_of(Pin::HIDDEN)
            };
            formulas.extend(self.pin(variable, value, how)?);
        }
        Some(formulas)
    }

    /// At one of many points the result is wrong. That is unsatisfiable, and covers them all in one check.
    fn over_a_table(&mut self, subject: &Subject, result: TermId) -> Option<Vec<TermId>> {
        let mut cases = Vec::new();
        for _ in 0..self.builder.choices.one_of([6, 16, 32]) {
            let Some(row) = self.drawn_row(subject).filter(|row| row.specified) else {
                continue;
            };
            let pins = subject
                .variables
                .iter()
                .zip(&row.values)
                .map(|(&variable, value)| self.has_value(variable, value));
            let mut case = pins.collect::<Option<Vec<_>>>()?;
            case.push(
                self.has_value(result, &row.result)
                    .and_then(|right| self.builder.negate(right))?,
            );
            cases.push(self.builder.apply(Op::And, &case)?);
        }
        Some(vec![self.builder.apply(Op::Or, &cases)?])
    }

    /// The variables are only bounded, or left free, so the solver picks the point. The witness satisfies the question
    /// unless the claim is about some other result, which the solver's model must then bear out.
    fn in_a_region(&mut self, subject: &Subject, result: TermId) -> Option<Vec<TermId>> {
        let mut formulas = Vec::new();
        for &variable in &subject.variables {
            let value = self.builder.value(variable)?;
            for _ in 0..self.builder.choices.below(3) {
                formulas.extend(self.comparison(variable, &value, true));
            }
        }
        let value = match self.builder.choices.coin() {
            true => self.builder.value(subject.term)?,
            false => {
                self.operand_value(&self.builder.sort_of(result), &self.surroundings(subject))?
            }
        };
        formulas.push(self.claim(result, &value, true)?);
        Some(formulas)
    }

    /// A formula about the term that has this truth value if the term has this value.
    pub(super) fn claim(&mut self, term: TermId, value: &Value, truth: bool) -> Option<TermId> {
        if self.builder.choices.chance(0.3)
            && let Some(comparison) = self.comparison(term, value, truth)
        {
            return Some(comparison);
        }
        let equality = self.has_value(term, value)?;
        if truth {
            Some(equality)
        } else {
            self.builder.negate(equality)
        }
    }

    /// Likewise, by a predicate on the term, alone or with a literal that is mostly next to the value.
    fn comparison(&mut self, term: TermId, value: &Value, truth: bool) -> Option<TermId> {
        let sort = self.builder.sort_of(term);
        let compares = |op: &Op| {
            let info = op.info();
            let takes_only_this = !info.operands.is_empty()
                && info
                    .operands
                    .iter()
                    .all(|&place| signature::admits(place, &sort));
            info.result == Ty::Bool
                && info.indices == 0
                && takes_only_this
                && circuit(*op, &Sort::BitVec(64)) == 0
        };
        let op = *self.builder.choices.pick(&Vec::from_iter(
            self.builder.palette.ops.iter().copied().filter(compares),
        ))?;
        let other = if self.builder.choices.chance(0.7) {
            self.builder.values().near(value.clone())
        } else {
            self.boundary_value(&sort, false)?
        };
        let (own, other) = (
            self.builder.spell(&sort, value)?,
            self.builder.spell(&sort, &other)?,
        );
        let swapped = op.info().operands.len() > 1 && self.builder.choices.coin();
        let mut atom = |subject| {
            let operands = if swapped {
                [other, subject]
            } else {
                [subject, other]
            };
            self.builder
                .apply(op, &operands[..op.info().operands.len()])
        };
        let (atom, at_value) = (atom(term)?, atom(own)?);
        if self.builder.truth(at_value)? == truth {
            Some(atom)
        } else {
            self.builder.negate(atom)
        }
    }

    fn surroundings(&self, subject: &Subject) -> Surroundings {
        let (program, mut around) = (&self.builder.program, Surroundings::default());
        for id in program.needed([subject.term]) {
            around.sorts.push(program[id].sort.clone());
            if let Head::Literal(value) = &program[id].head {
                around.values.push(Value::clone(value));
            }
        }
        around
    }

    fn drawn_row(&mut self, subject: &Subject) -> Option<Row> {
        let mut around = self.surroundings(subject);
        let (first, program) = (around.values.len(), &self.builder.program);
        let language = program
            .needed([subject.term])
            .into_iter()
            .rfind(|&id| program[id].sort == Sort::RegLan);
        for &variable in &subject.variables {
            let sort = self.builder.sort_of(variable);
            let value = match language
                .filter(|_| sort == Sort::String && self.builder.choices.chance(0.6))
            {
                Some(language) => Value::String(self.word_near(language)),
                None => self.operand_value(&sort, &around)?,
            };
            around.values.push(value);
        }
        self.row(subject, around.values.split_off(first))
    }

    fn row(&mut self, subject: &Subject, values: Vec<Value>) -> Option<Row> {
        let (program, profile) = (&self.builder.program, self.builder.context.profile);
        let mut under = crate::smt::Interpretation::default();
        for id in program.needed([subject.term]) {
            if let Head::Symbol(symbol) = program[id].head {
                let drawn = subject
                    .variables
                    .iter()
                    .position(|&variable| variable == id)
                    .map(|at| Table::constant(values[at].clone()));
                under.symbols.extend(
                    drawn
                        .or_else(|| self.builder.witness.symbols.get(&symbol).cloned())
                        .map(|table| (symbol, table)),
                );
            }
        }
        let mut evaluator = Evaluator::for_solver(profile);
        let specified = evaluator.value(program, &under, subject.term);
        let result = specified
            .clone()
            .or_else(|| evaluator.complete(program, &mut under, subject.term))?;
        Some(Row {
            values,
            result,
            specified: specified.is_some(),
        })
    }
}
