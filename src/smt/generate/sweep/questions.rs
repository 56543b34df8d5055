//! Turns a term under test into checks, here called questions.

use super::operands::OperandContext;
use super::pins::PinEncoding;
use super::{Sweep, TermUnderTest};
use crate::base::Choices;
use crate::smt::eval::Evaluator;
use crate::smt::generate::Builder;
use crate::smt::generate::circuits::circuit_size;
use crate::smt::{Call, CallKind, Head, Op, Sort, Table, TermId, Ty, Value, signature};

/// How checks are kept apart. Solvers have separate code for a single query and for a session.
#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    /// A reset follows each check.
    Reset,
    /// Each check has a scope of its own.
    Scopes,
    /// Each check takes its formulas as assumptions.
    Assumptions,
    /// The solver has none of these calls, so the test has one check.
    Once,
}

impl Mode {
    pub fn draw(builder: &mut Builder) -> Mode {
        let scopes = builder.supports(CallKind::Push);
        let modes = [
            (Mode::Reset, builder.supports(CallKind::Reset)),
            (Mode::Scopes, scopes),
            (
                Mode::Assumptions,
                scopes && builder.supports(CallKind::CheckAssuming),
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

/// The kinds of check on a term's value.
#[derive(Clone, Copy)]
enum Question {
    RightAtAPoint,
    WrongAtAPoint,
    Table,
    Region,
}

impl Question {
    fn draw(choices: &mut Choices) -> Question {
        use Question::*;
        [RightAtAPoint, WrongAtAPoint, Table, Region][choices.weighted(&[3.0, 2.0, 0.5, 2.0])]
    }
}

/// Values for a subject's variables, and its value under them.
struct Row {
    values: Vec<Value>,
    result: Value,
    /// Whether the standard fixes the result. If it does not, only a `sat` answer can be known.
    specified: bool,
}

impl Sweep<'_, '_> {
    /// Makes one check of these formulas, which are gone afterwards.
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

    pub(super) fn simplify(&mut self, subject: &TermUnderTest) {
        if self.builder.supports(CallKind::Simplify) {
            self.calls.push(Call::Simplify {
                term: subject.term,
                flipped: Vec::new(),
            });
        }
    }

    /// Makes two checks for many terms without variables: that all have their values, and that one has another.
    pub(super) fn ask_about_literals(&mut self, subjects: &[TermUnderTest]) {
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

    /// Makes several checks on the value of one term.
    pub(super) fn ask_about(&mut self, subject: TermUnderTest) {
        let mut base = subject.facts.clone();
        let mut result = subject.term;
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
        let count = if subject.variables.is_empty() {
            2
        } else if self.mode.is_incremental() {
            self.builder.choices.within(3..=8)
        } else {
            3
        };
        for number in 0..count {
            // A table covers the most points for one check, so every term gets one. It comes last, as it is the likeliest to
            // meet the limit, which ends the test.
            let kind = if number + 1 == count {
                Question::Table
            } else {
                Question::draw(self.builder.choices)
            };
            let question = match kind {
                Question::RightAtAPoint => self.at_a_point(&subject, result, true),
                Question::WrongAtAPoint => self.at_a_point(&subject, result, false),
                Question::Table => self.over_a_table(&subject, result),
                Question::Region => self.in_a_region(&subject, result),
            };
            if let Some(question) = question {
                self.ask([base.clone(), question].concat());
            }
        }
        self.calls.extend(scoped.then_some(Call::Pop(1)));
    }

    /// A new constant for the subject's result, and the equation that defines it.
    fn named(&mut self, subject: &TermUnderTest) -> Option<(TermId, TermId)> {
        let value = self.builder.value(subject.term)?;
        let name = self
            .builder
            .fresh_constant(&self.builder.sort_of(subject.term), value)?;
        Some((name, self.builder.apply(Op::Eq, &[name, subject.term])?))
    }

    /// A question in which all variables are pinned, and a claim about the result has this truth value.
    fn at_a_point(
        &mut self,
        subject: &TermUnderTest,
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
                PinEncoding::Equality
            } else {
                self.builder.choices.one_of(PinEncoding::HIDDEN)
            };
            formulas.extend(self.pin(variable, value, how)?);
        }
        Some(formulas)
    }

    /// A question that says that the result is wrong at one of many points. It is unsatisfiable, and covers them all
    /// in one check.
    fn over_a_table(&mut self, subject: &TermUnderTest, result: TermId) -> Option<Vec<TermId>> {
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

    /// A question in which the variables are only bounded, or free, so that the solver picks the point. The witness
    /// satisfies it unless the claim is about another result. Then the solver's model is evaluated.
    fn in_a_region(&mut self, subject: &TermUnderTest, result: TermId) -> Option<Vec<TermId>> {
        let mut formulas = Vec::new();
        for &variable in &subject.variables {
            let value = self.builder.value(variable)?;
            for _ in 0..self.builder.choices.below(3) {
                formulas.extend(self.comparison(variable, &value, true));
            }
        }
        let value = if self.builder.choices.coin() {
            self.builder.value(subject.term)?
        } else {
            self.operand_value(
                &self.builder.sort_of(result),
                &self.operand_context(subject),
            )?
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

    /// Like `claim`, but by a predicate on the term, alone or with a literal that is mostly next to the value.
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
                && circuit_size(*op, &Sort::BitVec(64)) == 0
        };
        let op = *self.builder.choices.pick(&Vec::from_iter(
            self.builder.swarm.ops.iter().copied().filter(compares),
        ))?;
        let other = if self.builder.choices.chance(0.7) {
            self.builder.values().near(value.clone())
        } else {
            self.boundary_value(&sort, false)?
        };
        let own = self.builder.term_with_value(&sort, value)?;
        let other = self.builder.term_with_value(&sort, &other)?;
        let swapped = op.info().operands.len() > 1 && self.builder.choices.coin();
        let mut compare = |subject| {
            let operands = if swapped {
                [other, subject]
            } else {
                [subject, other]
            };
            self.builder
                .apply(op, &operands[..op.info().operands.len()])
        };
        let atom = compare(term)?;
        let at_value = compare(own)?;
        if self.builder.truth(at_value)? == truth {
            Some(atom)
        } else {
            self.builder.negate(atom)
        }
    }

    fn operand_context(&self, subject: &TermUnderTest) -> OperandContext {
        let program = &self.builder.program;
        let mut around = OperandContext::default();
        for id in program.needed([subject.term]) {
            around.sorts.push(program[id].sort.clone());
            if let Head::Literal(value) = &program[id].head {
                around.values.push(Value::clone(value));
            }
        }
        around
    }

    /// Draws values for the subject's variables, and evaluates it.
    fn drawn_row(&mut self, subject: &TermUnderTest) -> Option<Row> {
        let mut around = self.operand_context(subject);
        let first = around.values.len();
        let program = &self.builder.program;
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

    /// Evaluates the subject with these values for its variables.
    fn row(&mut self, subject: &TermUnderTest, values: Vec<Value>) -> Option<Row> {
        let program = &self.builder.program;
        let profile = self.builder.context.profile;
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
