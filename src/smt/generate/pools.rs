//! A builder keeps its closed terms in one pool for each sort, so that new terms can share earlier ones.

use super::Builder;
use crate::smt::{Head, Role, Sort, TermId, Value};

/// The closed terms of one sort.
pub struct Pool {
    sort: Sort,
    /// The free constants among `terms`.
    variables: Vec<TermId>,
    terms: Vec<TermId>,
}

impl Builder<'_, '_> {
    /// Adds a term to the pool of its sort, if any other term may use it.
    pub(super) fn pool(&mut self, id: TermId) {
        let term = &self.program[id];
        if !term.closed() || (term.op().is_some() && self.only_differences(&term.sort)) {
            return;
        }
        let index = self
            .pools
            .iter()
            .position(|pool| pool.sort == term.sort)
            .unwrap_or_else(|| {
                self.pools.push(Pool {
                    sort: term.sort.clone(),
                    variables: Vec::new(),
                    terms: Vec::new(),
                });
                self.pools.len() - 1
            });
        let pool = &mut self.pools[index];
        pool.terms.push(id);
        if matches!(term.head, Head::Symbol(symbol) if term.operands.is_empty() && self.program[symbol].role == Role::Free)
        {
            self.sorts
                .extend(pool.variables.is_empty().then(|| term.sort.clone()));
            pool.variables.push(id);
        }
    }

    /// A value that a function is likely to be applied to.
    pub(super) fn likely_value(&mut self, sort: &Sort) -> Option<Value> {
        let variable = self.pick_from(sort, |pool| &pool.variables);
        variable
            .and_then(|variable| self.value(variable))
            .or_else(|| self.values().of(sort))
    }

    fn pick_from(&mut self, sort: &Sort, part: fn(&Pool) -> &[TermId]) -> Option<TermId> {
        self.choices
            .pick(part(self.pools.iter().find(|pool| pool.sort == *sort)?))
            .copied()
    }

    /// Any closed term of this sort made so far.
    pub fn pooled(&mut self, sort: &Sort) -> Option<TermId> {
        self.pick_from(sort, |pool| &pool.terms)
    }

    /// Any closed term made so far whose sort passes `test`.
    pub fn pooled_where(&mut self, test: impl Fn(&Sort) -> bool) -> Option<TermId> {
        let pools = || self.pools.iter().filter(|pool| test(&pool.sort));
        let index = self
            .choices
            .below(pools().map(|pool| pool.terms.len()).sum());
        pools().flat_map(|pool| &pool.terms).nth(index).copied()
    }

    /// Keeps new terms to bound variables and values, as in Horn clauses, and favours the sorts of those variables.
    pub fn use_only_bound_variables(&mut self) {
        let bound = self
            .program
            .symbols
            .iter()
            .filter(|symbol| symbol.role == Role::Bound);
        self.sorts.extend(bound.map(|symbol| symbol.sort.clone()));
        self.only_bound_variables = true;
    }

    /// The free constants.
    pub fn variables(&self) -> Vec<TermId> {
        self.pools
            .iter()
            .flat_map(|pool| &pool.variables)
            .copied()
            .collect()
    }

    /// A bound variable in scope, or a free constant.
    pub fn variable(&mut self, sort: &Sort) -> Option<TermId> {
        let bound = self.bound(sort);
        if self.only_bound_variables {
            return bound.or_else(|| self.constant(sort));
        }
        let free = self
            .pick_from(sort, |pool| &pool.variables)
            .filter(|_| bound.is_none() || self.choices.chance(0.3));
        free.or(bound).or_else(|| self.fresh_variable(sort))
    }

    /// A bound variable of this sort that is in scope.
    pub fn bound(&mut self, sort: &Sort) -> Option<TermId> {
        let fitting: Vec<TermId> = self
            .scope
            .iter()
            .copied()
            .filter(|&term| self.program[term].sort == *sort)
            .collect();
        self.choices.pick(&fitting).copied()
    }

    /// One of `Builder::sorts` that passes `test`. The sorts of the bound variables in scope are likelier.
    pub fn sort_where(&mut self, test: impl Fn(&Sort) -> bool) -> Option<Sort> {
        let in_scope = self
            .scope
            .iter()
            .flat_map(|&term| [&self.program[term].sort; 2]);
        let sorts = || {
            self.sorts
                .iter()
                .chain(in_scope.clone())
                .filter(|sort| self.swarm.allows_sort(sort) && test(sort))
        };
        sorts().nth(self.choices.below(sorts().count())).cloned()
    }

    /// A sort that variables can have; seldom Bool, if there is another.
    pub fn data_sort(&mut self) -> Sort {
        let bool_too = self.choices.chance(0.3);
        self.sort_where(|sort| *sort != Sort::RegLan && (bool_too || *sort != Sort::Bool))
            .unwrap_or(Sort::Bool)
    }
}
