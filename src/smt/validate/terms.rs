//! Terms and symbols.

use super::{Checked, Validator, ensure, witness};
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
    let (mut pending, mut seen) = (terms.to_vec(), FxHashSet::default());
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

/// Whether the sort is or holds a float of neither 32 nor 64 bits.
fn has_odd_format(sort: &Sort) -> bool {
    match sort {
        Sort::Float(Format {
            exponent,
            significand,
        }) => !matches!((exponent, significand), (8, 24) | (11, 53)),
        _ => sort.parts().into_iter().any(has_odd_format),
    }
}

impl Validator<'_> {
    pub fn term(&self, id: TermId) -> Checked {
        let (program, term) = (self.program, &self.program[id]);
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
            Head::Literal(value) => ensure!(witness::is_proper(value), "{value:?} is no literal"),
            Head::Symbol(symbol) => {
                let late = matches!(program[*symbol].role, Role::Defined { body, recursive: false, .. } if body >= id);
                ensure!(!late, "the body of {symbol:?} comes after it");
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

    pub fn symbol(&self, id: SymbolId) -> Checked {
        let (program, symbol) = (self.program, &self.program[id]);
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

    /// Whether the solver has all that the calls' terms need.
    pub fn abilities(&self) -> Checked {
        let program = self.program;
        let has = |name| self.profile.supports(name);
        let (any_format, mut ops_seen) = (has(Feature::AnyFloatFormat), [false; Op::ALL.len()]);
        for (term, _) in program
            .terms
            .iter()
            .zip(program.used())
            .filter(|(_, used)| *used)
        {
            if !any_format && has_odd_format(&term.sort) {
                return self.need(Feature::AnyFloatFormat);
            }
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
                    } => self.need(Feature::Recursion)?,
                    _ => {}
                },
                Head::Quantifier(_) => self.need(Feature::Quantifiers)?,
                Head::Lambda(_) => self.need(Feature::Lambdas)?,
                Head::Opaque(_) => self.need(Feature::Opaque)?,
                _ => {}
            }
        }
        if !has(Feature::Nonlinear) && Logic::of(program).nonlinear {
            return self.need(Feature::Nonlinear);
        }
        Ok(())
    }
}
