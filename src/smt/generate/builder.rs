//! The `Builder` holds a program while it is generated or mutated. It keeps the terms in pools by sort, and gives each
//! new symbol a value in the witness. The neighbouring modules add its methods for making terms.

use super::circuits::circuit_size;
use super::finish;
use super::pools::Pool;
use super::swarm::SwarmConfig;
use super::values::ValueGenerator;
use crate::base::{Ability, Choices, Context};
use crate::smt::eval::{Evaluator, fill};
use crate::smt::{
    Call, Feature, Head, Interpretation, Op, Program, Role, Sort, SymbolId, Table, TermId, Value,
    rewrite,
};

/// A program under construction. Its methods give `None` where the swarm configuration has no way to make what is
/// asked.
pub struct Builder<'a, 'c> {
    pub choices: &'a mut Choices<'c>,
    pub context: Context<'a>,
    pub swarm: SwarmConfig,
    pub program: Program,
    /// A value for each free symbol. Formulas that are true under it are known to be satisfiable.
    pub witness: Interpretation,
    /// The sorts that new terms favour: those of the variables, and regular expressions.
    pub sorts: Vec<Sort>,
    /// Declared and defined symbols that take arguments.
    pub functions: Vec<SymbolId>,
    /// The bound variables that are in scope at the term being made.
    pub scope: Vec<TermId>,
    /// The chance that a bit-vector operand is an earlier term of any width, cut or extended to fit.
    pub coercion_rate: f64,
    /// Whether new terms use only bound variables and literals, as Horn clauses do.
    pub only_bound_variables: bool,
    /// The total `circuits::circuit_size` that the test's further operators may have.
    pub(super) circuit_budget: u32,
    pub(super) pools: Vec<Pool>,
    evaluator: Evaluator,
}

impl<'a, 'c> Builder<'a, 'c> {
    /// Starts a builder that extends `program`, which may be empty.
    pub fn new(
        choices: &'a mut Choices<'c>,
        context: &Context<'a>,
        mut swarm: SwarmConfig,
        mut program: Program,
    ) -> Self {
        swarm.extras.add_those_of(&program, context.profile);
        let takes_arguments = |id: &SymbolId| !program[*id].arguments.is_empty();
        let spent = program
            .terms
            .iter()
            .filter_map(|term| Some(circuit_size(term.op()?, &term.sort)));
        let spent = spent.fold(0, u32::saturating_add);
        let mut builder = Builder {
            circuit_budget: choices
                .one_of([4u32, 6, 6, 8, 8, 12])
                .saturating_sub(spent / 2),
            functions: program.symbol_ids().filter(takes_arguments).collect(),
            witness: program.witness.take().unwrap_or_default(),
            coercion_rate: choices.one_of([0.0, 0.05, 0.3]),
            choices,
            context: *context,
            swarm,
            program,
            sorts: Vec::new(),
            scope: Vec::new(),
            only_bound_variables: false,
            pools: Vec::new(),
            evaluator: Evaluator::for_solver(context.profile),
        };
        builder
            .program
            .term_ids()
            .for_each(|term| builder.pool(term));
        if builder.swarm.logic.strings {
            builder.sorts.push(Sort::RegLan);
        }
        builder
    }

    /// The program so far with its witness. It is not yet compact.
    pub fn into_program(self) -> Program {
        self.into_program_and_choices().0
    }

    /// Like `into_program`, for a caller that goes on drawing.
    pub fn into_program_and_choices(mut self) -> (Program, &'a mut Choices<'c>) {
        self.program.witness = Some(self.witness);
        (self.program, self.choices)
    }

    /// The program with these calls, made legal by [`finish`].
    pub fn finish(mut self, calls: Vec<Call>) -> Option<Program> {
        let context = self.context;
        self.program.calls = calls;
        finish(self.into_program(), &context)
    }

    /// Copies closed terms of another program, with their part of its witness.
    pub fn import(&mut self, from: &Program, terms: &[TermId]) -> Option<Vec<TermId>> {
        let first = self.program.terms.len();
        self.program.witness = Some(std::mem::take(&mut self.witness));
        let copies = rewrite::import(&mut self.program, from, terms);
        self.witness = self.program.witness.take()?;
        fill(&self.program, &mut self.witness);
        self.program
            .term_ids()
            .skip(first)
            .for_each(|term| self.pool(term));
        copies
    }

    /// A compact copy of the program so far, with each pair's second term in place of its first.
    pub fn replaced(&mut self, pairs: &[(TermId, TermId)]) -> Option<Program> {
        self.program.witness = Some(std::mem::take(&mut self.witness));
        let copy = rewrite::replace(&self.program, pairs);
        self.witness = self.program.witness.take()?;
        copy
    }

    /// Whether the solver has this feature, call or operator.
    pub fn supports(&self, ability: impl Ability) -> bool {
        self.context.profile.supports(ability)
    }

    /// Whether the solver has recursive definitions that end, which are the only ones that are generated.
    pub fn takes_recursion(&self) -> bool {
        self.supports(Feature::Recursion) || self.supports(Feature::TerminatingRecursion)
    }

    /// Whether `sort` is numeric and the logic allows numbers only in difference constraints.
    pub fn only_differences(&self, sort: &Sort) -> bool {
        !self.swarm.logic.linear && matches!(sort, Sort::Int | Sort::Real)
    }

    /// Adds a term like `Program::add`, unless the solver or the logic rules it out.
    pub fn add(
        &mut self,
        head: Head,
        operands: &[TermId],
        stated: Option<&Sort>,
    ) -> Option<TermId> {
        if matches!(head, Head::Op(op, _) if !self.context.profile.supports(op)) {
            return None;
        }
        if matches!(head, Head::Op(Op::Ite, _))
            && self.only_differences(&self.program[*operands.last()?].sort)
        {
            return None;
        }
        self.program
            .add(head, operands, stated)
            .inspect(|&term| self.pool(term))
    }

    /// Adds an operator without indices. An associative operator on a single operand gives that operand.
    pub fn apply(&mut self, op: Op, operands: &[TermId]) -> Option<TermId> {
        match operands {
            [only] if op.info().variadic && op.info().operands.len() > 1 => Some(*only),
            _ => self.add(Head::Op(op, [0, 0]), operands, None),
        }
    }

    /// Adds an application of a declared or defined symbol.
    pub fn call(&mut self, function: SymbolId, arguments: &[TermId]) -> Option<TermId> {
        self.add(Head::Symbol(function), arguments, None)
    }

    pub fn sort_of(&self, term: TermId) -> Sort {
        self.program[term].sort.clone()
    }

    /// A generator of random values for this program's sorts.
    pub fn values(&mut self) -> ValueGenerator<'_, 'c> {
        let extreme_rate = self.swarm.extreme_rate;
        let unicode = self.supports(Feature::Unicode);
        ValueGenerator {
            choices: self.choices,
            program: &self.program,
            witness: &self.witness,
            extreme_rate,
            unicode,
        }
    }

    pub fn literal(&mut self, value: Value) -> Option<TermId> {
        self.add(Head::Literal(value.into()), &[], None)
    }

    /// An integer, as a literal of sort Int or Real.
    pub fn number(&mut self, sort: &Sort, number: i64) -> Option<TermId> {
        let number = num_bigint::BigInt::from(number);
        self.literal(if *sort == Sort::Int {
            Value::Int(number)
        } else {
            Value::Real(number.into())
        })
    }

    /// A term that denotes `value`, if the logic and the solver have the operators to write it.
    pub fn term_with_value(&mut self, sort: &Sort, value: &Value) -> Option<TermId> {
        let first = self.program.terms.len();
        let term = rewrite::value_term(&mut self.program, sort, value);
        let allowed = |op: Op| self.swarm.logic.allows(op) && self.context.profile.supports(op);
        let term = term.filter(|_| {
            self.program.terms[first..]
                .iter()
                .all(|made| made.op().is_none_or(allowed))
        });
        // A refused term must not stay behind, since some generators use every term of the program.
        if term.is_none() {
            self.program.terms.truncate(first);
        }
        term
    }

    /// A term that denotes a random value of the sort.
    pub fn constant(&mut self, sort: &Sort) -> Option<TermId> {
        if *sort == Sort::RegLan {
            let word = self.constant(&Sort::String)?;
            return self.apply(Op::StrToRe, &[word]);
        }
        let value = self.values().of(sort)?;
        self.term_with_value(sort, &value)
            .inspect(|&term| self.pool(term))
    }

    /// Declares a function, and gives it a random table in the witness.
    pub fn declare(&mut self, arguments: Vec<Sort>, sort: &Sort) -> Option<SymbolId> {
        let mut table = Table::constant(self.values().of(sort)?);
        for _ in 0..self.choices.below(7) {
            let point = arguments
                .iter()
                .map(|argument| self.likely_value(argument))
                .collect::<Option<_>>()?;
            table.entries.push((point, self.values().of(sort)?));
        }
        let symbol = self.program.declare(arguments, sort.clone(), Role::Free);
        self.functions.push(symbol);
        self.witness.symbols.insert(symbol, table);
        Some(symbol)
    }

    /// A new free constant with a random value in the witness.
    pub fn fresh_variable(&mut self, sort: &Sort) -> Option<TermId> {
        let value = self.values().of(sort)?;
        self.fresh_constant(sort, value)
    }

    /// A new free constant that has this value under the witness.
    pub fn fresh_constant(&mut self, sort: &Sort, value: Value) -> Option<TermId> {
        let symbol = self.program.declare(Vec::new(), sort.clone(), Role::Free);
        self.witness.symbols.insert(symbol, Table::constant(value));
        self.call(symbol, &[])
    }

    /// The term's value under the witness; `None` if that is undetermined, or the term has free variables.
    pub fn value(&mut self, term: TermId) -> Option<Value> {
        self.program[term].closed().then(|| {
            self.evaluator
                .complete(&self.program, &mut self.witness, term)
        })?
    }

    /// The formula's truth value under the witness, if that is determined.
    pub fn truth(&mut self, formula: TermId) -> Option<bool> {
        self.value(formula)?.as_bool()
    }

    pub fn negate(&mut self, formula: TermId) -> Option<TermId> {
        match &self.program[formula] {
            term if term.op() == Some(Op::Not) => Some(term.operands[0]),
            _ => self.apply(Op::Not, &[formula]),
        }
    }

    /// The formula, changed if need be to have this truth value under the witness; `None` if it is undetermined.
    pub fn with_truth(&mut self, formula: TermId, truth: bool) -> Option<TermId> {
        if self.truth(formula)? == truth {
            return Some(formula);
        }
        // A negated clause is a conjunction of literals, which leaves the solver nothing to search for. Flipping one
        // literal makes the clause true as well.
        if truth && self.program[formula].op() == Some(Op::Or) {
            let mut literals = self.program[formula].operands.clone();
            let flipped = self.choices.below(literals.len());
            literals[flipped] = self.negate(literals[flipped])?;
            return self.apply(Op::Or, &literals);
        }
        self.negate(formula)
    }
}
