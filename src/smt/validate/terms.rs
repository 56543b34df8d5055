//! Validates terms and symbols.

use super::{ValidationResult, Validator, ensure, witness};
use crate::smt::logic::Logic;
use crate::smt::{Feature, Format, Head, Op, Program, Role, Sort, SymbolId, TermId, Theory, Value};
use rustc_hash::FxHashSet;

/// Whether these terms can be one pattern of a quantifier: each is an application that holds one of its variables,
/// together they hold all, and nothing in them binds, branches or expands.
pub fn is_pattern(program: &Program, variables: &[SymbolId], terms: &[TermId]) -> bool {
    let holds = |id: TermId, variable| program[id].free.binary_search(variable).is_ok();
    let useful = |&id: &TermId| {
        !program[id].operands.is_empty() && variables.iter().any(|own| holds(id, own))
    };
    if !terms.iter().all(useful)
        || !variables
            .iter()
            .all(|own| terms.iter().any(|&id| holds(id, own)))
    {
        return false;
    }
    let mut pending = terms.to_vec();
    let mut seen = FxHashSet::default();
    while let Some(id) = pending.pop() {
        match program[id].head {
            Head::Op(op, _) if op.info().theory == Theory::Core && op != Op::Eq => return false,
            Head::Symbol(id)
                if matches!(
                    program[id].role,
                    Role::Defined {
                        recursive: false,
                        ..
                    }
                ) =>
            {
                return false;
            }
            Head::Match(_) | Head::Quantifier(_) | Head::Lambda(_) => return false,
            Head::Extension(operator, _) if operator.takes_function() => return false,
            _ => pending.extend(
                program[id]
                    .operands
                    .iter()
                    .filter(|&&operand| seen.insert(operand)),
            ),
        }
    }
    true
}

fn are_distinct(variables: &[SymbolId]) -> bool {
    variables.is_sorted_by(|a, b| a < b)
        || variables.iter().collect::<FxHashSet<_>>().len() == variables.len()
}

impl Validator<'_> {
    /// Whether the solver has the floating-point formats in the sort.
    fn float_formats(&self, sort: &Sort) -> ValidationResult {
        match sort {
            Sort::Float(Format::FLOAT32 | Format::FLOAT64) => Ok(()),
            Sort::Float(Format::FLOAT16 | Format::FLOAT128)
                if self.profile.supports(Feature::Float16And128) =>
            {
                Ok(())
            }
            Sort::Float(_) => self.need(Feature::AnyFloatFormat),
            _ => sort
                .parts()
                .into_iter()
                .try_for_each(|part| self.float_formats(part)),
        }
    }

    pub fn term(&self, id: TermId) -> ValidationResult {
        let program = self.program;
        let term = &self.program[id];
        ensure!(
            term.operands.iter().all(|&operand| operand < id),
            "an operand comes after it"
        );
        self.sort(&term.sort, 0)?;
        let Some(made) = program.make(term.head.clone(), &term.operands, Some(&term.sort)) else {
            return Err(format!("{:?} is ill sorted", term.head));
        };
        ensure!(
            made.sort == term.sort && made.free == term.free,
            "its sort or its free variables are out of date"
        );
        match &term.head {
            Head::Literal(value) => {
                ensure!(witness::is_canonical(value), "{value:?} is no literal")
            }
            Head::Symbol(symbol) => {
                let late = matches!(program[*symbol].role, Role::Defined { body, recursive: false, .. } if body >= id);
                ensure!(!late, "the body of {symbol:?} comes after it");
            }
            Head::Extension(_, parameters) => {
                ensure!(are_distinct(parameters), "a variable repeats")
            }
            Head::Match(cases) => ensure!(
                cases.iter().all(|case| are_distinct(&case.variables)),
                "a variable repeats"
            ),
            Head::Quantifier(quantifier) => {
                ensure!(are_distinct(&quantifier.variables), "a variable repeats");
                let mut rest = &term.operands[1..];
                for &length in &quantifier.patterns {
                    let pattern;
                    (pattern, rest) = rest.split_at(length as usize);
                    ensure!(
                        is_pattern(program, &quantifier.variables, pattern),
                        "a pattern is illegal"
                    );
                }
            }
            _ => {}
        }
        Ok(())
    }

    pub fn symbol(&self, id: SymbolId) -> ValidationResult {
        let program = self.program;
        let symbol = &self.program[id];
        symbol
            .arguments
            .iter()
            .chain([&symbol.sort])
            .try_for_each(|sort| self.sort(sort, 0))?;
        ensure!(
            symbol.role != Role::Bound || symbol.arguments.is_empty(),
            "a variable has arguments"
        );
        let Role::Defined {
            parameters, body, ..
        } = &symbol.role
        else {
            return Ok(());
        };
        let variable = |id: &SymbolId| {
            program
                .symbols
                .get(id.0 as usize)
                .filter(|own| own.role == Role::Bound)
        };
        let sorts = parameters.iter().map(|id| Some(&variable(id)?.sort));
        ensure!(
            sorts.eq(symbol.arguments.iter().map(Some)) && are_distinct(parameters),
            "its parameters are wrong"
        );
        let body = program
            .terms
            .get(body.0 as usize)
            .filter(|body| body.sort == symbol.sort);
        ensure!(
            body.is_some_and(|body| body.free.iter().all(|own| parameters.contains(own))),
            "its body is wrong"
        );
        Ok(())
    }

    /// A solver has the sorts of a theory if it has any operator of it.
    fn theories_of_sorts(&self, used: &[bool]) -> ValidationResult {
        use Theory::*;
        for theory in [Arithmetic, BitVectors, Arrays, Floats, Strings, Sequences] {
            if theory.ops().any(|op| self.profile.supports(op)) {
                continue;
            }
            let mut terms = self.program.terms.iter().zip(used);
            let is_needed = terms.any(|(term, &used)| used && term.sort.belongs_to(theory));
            ensure!(
                !is_needed,
                "{} lacks the theory {theory:?}",
                self.profile.solver
            );
        }
        Ok(())
    }

    /// Whether the solver has all that the calls' terms need.
    pub fn abilities(&self) -> ValidationResult {
        let program = self.program;
        let used = program.used();
        let has = |name| self.profile.supports(name);
        let any_format = has(Feature::AnyFloatFormat);
        let takes_recursion = has(Feature::Recursion)
            || (has(Feature::TerminatingRecursion) && program.recursion_ends());
        let mut ops_seen = [false; Op::ALL.len()];
        for (term, _) in program.terms.iter().zip(&used).filter(|(_, used)| **used) {
            if !any_format {
                self.float_formats(&term.sort)?;
            }
            ensure!(
                !(self.profile.flat_arrays && term.sort.is_nested_array()),
                "{} lacks arrays of arrays",
                self.profile.solver
            );
            match &term.head {
                Head::Op(op, _) if !std::mem::replace(&mut ops_seen[*op as usize], true) => self
                    .need(*op)
                    .map_err(|lack| format!("{lack} (`{}`)", op.info().name))?,
                Head::Literal(value) if matches!(&**value, Value::String(codes) if codes.iter().any(|&c| c > 0xff)) => {
                    self.need(Feature::Unicode)?
                }
                Head::Symbol(id) => match program[*id].role {
                    Role::Free if !term.operands.is_empty() => self.need(Feature::Functions)?,
                    Role::Defined {
                        recursive: true, ..
                    } if !takes_recursion => self.need(Feature::Recursion)?,
                    _ => {}
                },
                Head::Quantifier(_) => self.need(Feature::Quantifiers)?,
                Head::Lambda(_) => self.need(Feature::Lambdas)?,
                Head::Opaque(_) => self.need(Feature::Opaque)?,
                Head::Extension(operator, _) => self.need(*operator)?,
                Head::Update(..) => self.need(Feature::DatatypeUpdates)?,
                _ => {}
            }
        }
        self.theories_of_sorts(&used)?;
        if !has(Feature::Nonlinear) && Logic::of(program).nonlinear {
            return self.need(Feature::Nonlinear);
        }
        Ok(())
    }
}
