//! Makes the terms that bind variables: quantifiers with patterns, `match`, and the bodies of definitions.

use super::Builder;
use crate::smt::{Case, Head, Op, Quantifier, Role, Sort, SymbolId, TermId};

/// A function that makes a term with the builder.
pub type TermSource<'m, 'a, 'c> = &'m mut dyn FnMut(&mut Builder<'a, 'c>) -> Option<TermId>;

impl<'a, 'c> Builder<'a, 'c> {
    /// Runs `make` with new variables of these sorts at the end of the scope.
    pub(super) fn binding(
        &mut self,
        sorts: &[Sort],
        make: TermSource<'_, 'a, 'c>,
    ) -> Option<(Vec<SymbolId>, TermId)> {
        let variables = Vec::from_iter(
            sorts
                .iter()
                .map(|sort| self.program.declare(Vec::new(), sort.clone(), Role::Bound)),
        );
        let terms = variables
            .iter()
            .map(|&variable| self.call(variable, &[]))
            .collect::<Option<Vec<_>>>()?;
        let outer = self.scope.len();
        self.scope.extend(terms);
        let body = make(self);
        self.scope.truncate(outer);
        Some((variables, body?))
    }

    /// A universal or existential quantifier over a few variables of any sort.
    pub fn quantified(&mut self, body: TermSource<'_, 'a, 'c>) -> Option<TermId> {
        let sorts = Vec::from_iter((0..self.choices.log_within(1..=3)).map(|_| self.data_sort()));
        let universal = self.choices.chance(0.65);
        self.quantifier(universal, &sorts, body)
    }

    /// A quantifier over new variables of these sorts, at times with patterns.
    pub fn quantifier(
        &mut self,
        universal: bool,
        sorts: &[Sort],
        body: TermSource<'_, 'a, 'c>,
    ) -> Option<TermId> {
        let first = self.program.terms.len();
        let (variables, body) = self.binding(sorts, body)?;
        let mut operands = vec![body];
        let mut patterns = Vec::new();
        for _ in 0..self.choices.one_of([0, 0, 0, 1, 1, 2]) {
            if let Some(pattern) = self.pattern(&variables, first) {
                patterns.push(pattern.len() as u32);
                operands.extend(pattern);
            }
        }
        self.add(
            Head::Quantifier(
                Quantifier {
                    universal,
                    variables,
                    patterns,
                }
                .into(),
            ),
            &operands,
            None,
        )
    }

    /// Applications of declared functions, from the terms since `first`, that together mention all of `variables`.
    fn pattern(&mut self, variables: &[SymbolId], first: usize) -> Option<Vec<TermId>> {
        let program = &self.program;
        let symbolic = |term: TermId| match program[term].head {
            Head::Symbol(symbol) => !matches!(program[symbol].role, Role::Defined { .. }),
            _ => false,
        };
        let simple = |&term: &TermId| symbolic(term) && program[term].operands.is_empty();
        let flat = |&term: &TermId| symbolic(term) && program[term].operands.iter().all(simple);
        let triggers = program.term_ids().skip(first).filter(|&term| {
            let own = program[term]
                .free
                .iter()
                .all(|variable| variables.contains(variable));
            own && symbolic(term) && !simple(&term) && program[term].operands.iter().all(flat)
        });
        let mut triggers: Vec<TermId> = triggers.collect();
        self.choices.shuffle(&mut triggers);
        let mut pattern: Vec<TermId> = Vec::new();
        for variable in variables {
            let mentions = |term: &&TermId| program[**term].free.contains(variable);
            if !pattern.iter().any(|term| mentions(&term)) {
                pattern.push(*triggers.iter().find(mentions)?);
            }
        }
        Some(pattern)
    }

    /// A `match` on `subject` whose cases have this sort.
    pub fn matching(&mut self, subject: TermId, sort: &Sort, depth: usize) -> Option<TermId> {
        let datatype = self.sort_of(subject);
        let mut constructors =
            Vec::from_iter((0..self.program.constructors(&datatype).len() as u32).map(Some));
        self.choices.shuffle(&mut constructors);
        if constructors.len() > 4 || self.choices.chance(0.3) {
            constructors.truncate(self.choices.below(constructors.len().min(4)));
            constructors.push(None);
        }
        let mut cases = Vec::new();
        let mut operands = vec![subject];
        for constructor in constructors {
            let sorts = constructor.map_or(Some(vec![datatype.clone()]), |index| {
                self.program.fields(&datatype, index)
            })?;
            let (variables, body) =
                self.binding(&sorts, &mut |builder| builder.term(sort, depth))?;
            cases.push(Case {
                constructor,
                variables,
            });
            operands.push(body);
        }
        self.add(Head::Match(cases.into()), &operands, None)
    }

    /// Defines a function, recursive at times, for later terms to use. Nothing may be in scope.
    pub fn definition(&mut self) -> Option<SymbolId> {
        let arguments = Vec::from_iter((0..self.choices.within(1..=3)).map(|_| self.data_sort()));
        let sort = self.data_sort();
        let counts_down = arguments[0] == Sort::Int && self.swarm.logic.linear;
        let descends = counts_down || !self.program.constructors(&arguments[0]).is_empty();
        let recursive = descends && self.swarm.logic.extensions && self.takes_recursion();
        // Until its body is made the function is merely declared, and no term but its own call can use it.
        let function = self
            .program
            .declare(arguments.clone(), sort.clone(), Role::Free);
        let (parameters, body) = self.binding(&arguments, &mut |builder| {
            if recursive {
                builder.recursion(function)
            } else {
                builder.term(&sort, 2)
            }
        })?;
        self.program.symbols[function.0 as usize].role = Role::Defined {
            parameters,
            body,
            recursive,
        };
        self.functions.push(function);
        Some(function)
    }

    /// A body for `function` whose recursion ends: it recurs only on a smaller first argument, and only while there is
    /// one.
    fn recursion(&mut self, function: SymbolId) -> Option<TermId> {
        let subject = self.scope[0];
        let sort = self.program[function].sort.clone();
        let measure = self.sort_of(subject);
        let (guard, smaller) = if measure == Sort::Int {
            let [zero, one, max] = [0, 1, 6].map(|number| self.number(&Sort::Int, number));
            (
                self.apply(Op::Lt, &[zero?, subject, max?])?,
                self.apply(Op::Sub, &[subject, one?])?,
            )
        } else {
            let (constructor, field) = (0..self.program.constructors(&measure).len() as u32)
                .find_map(|constructor| {
                    Some((
                        constructor,
                        self.program
                            .fields(&measure, constructor)?
                            .iter()
                            .position(|field| *field == measure)?,
                    ))
                })?;
            let guard = self.add(Head::Tester(constructor), &[subject], None)?;
            (
                guard,
                self.add(Head::Selector(constructor, field as u32), &[subject], None)?,
            )
        };
        let base = self.term(&sort, 1)?;
        let arguments = self.operands(&self.program[function].arguments.clone(), &[smaller], 1)?;
        let again = self.call(function, &arguments)?;
        let step = self.compound(&sort, &[again], 1).unwrap_or(again);
        self.apply(Op::Ite, &[guard, step, base])
    }
}
