//! Derives ground facts from Horn clauses, breadth first and without a solver. Each fact comes from an instance of a
//! clause whose premises are earlier facts and whose constraints evaluate to true, so it holds in every model.

use super::clauses::{Clause, Clauses, predicate};
use crate::base::Profile;
use crate::smt::eval::{Domains, Evaluator};
use crate::smt::judge::propagate;
use crate::smt::{Head, Interpretation, Op, Program, SymbolId, Table, TermId, Value, print};
use rustc_hash::FxHashSet;
use std::collections::{BTreeMap, BTreeSet};

/// The most values that are tried for a variable which the constraints leave open.
const MAX_VALUES: usize = 8;
/// The most instances that are tried for one clause with one choice of premises.
const MAX_INSTANCES: usize = 48;
/// A clause with more premises is not applied.
const MAX_PREMISES: usize = 16;

/// A predicate, and arguments on which it holds.
pub type Fact = (SymbolId, Vec<Value>);

/// The facts so far.
#[derive(Default)]
pub struct Derived {
    pub facts: Vec<Fact>,
    /// For each fact, the positions of its premises.
    premises: Vec<Vec<usize>>,
    /// The positions of the premises from which a query derives `false`.
    refutation: Option<Vec<usize>>,
}

struct Deriver<'a> {
    program: &'a Program,
    profile: &'a Profile,
    derived: Derived,
    known: FxHashSet<Fact>,
    steps_left: usize,
}

impl Clauses {
    /// Derives facts until `false` is among them, or `steps` instances have been tried.
    pub fn derive(&self, profile: &Profile, steps: usize) -> Derived {
        let mut deriver = Deriver {
            program: &self.program,
            profile,
            derived: Derived::default(),
            known: FxHashSet::default(),
            steps_left: steps,
        };
        let (starts, mut rules): (Vec<_>, Vec<_>) =
            self.all.iter().partition(|own| own.premises.is_empty());
        rules.retain(|rule| rule.premises.len() <= MAX_PREMISES);
        for clause in starts {
            deriver.apply(clause, &[]);
        }
        let mut newest = 0;
        while newest < deriver.derived.facts.len() && deriver.steps_left > 0 {
            for rule in &rules {
                deriver.choose_premises(rule, newest, &mut Vec::new());
            }
            newest += 1;
        }
        deriver.derived
    }
}

impl Derived {
    /// The facts that lead to `false`, one in each line, if it was derived.
    pub fn counterexample(&self, clauses: &Clauses) -> Option<String> {
        let mut pending = self.refutation.clone()?;
        let mut needed = BTreeSet::new();
        while let Some(position) = pending.pop() {
            if needed.insert(position) {
                pending.extend(&self.premises[position]);
            }
        }
        let line = |position: usize| {
            let (symbol, arguments) = self.facts[position].clone();
            let table = Table {
                entries: vec![(arguments, Value::Bool(true))],
                otherwise: None,
            };
            let fact = Interpretation {
                symbols: [(symbol, table)].into(),
                ..Interpretation::default()
            };
            print::interpretation(&clauses.program, &fact)
        };
        Some(
            needed
                .into_iter()
                .map(line)
                .chain(["false\n".into()])
                .collect(),
        )
    }
}

impl Deriver<'_> {
    /// Applies the rule to each choice of facts up to `newest` that includes `newest`, and starts with `chosen`.
    fn choose_premises(&mut self, rule: &Clause, newest: usize, chosen: &mut Vec<usize>) {
        let Some(&premise) = rule.premises.get(chosen.len()) else {
            return self.apply(rule, chosen);
        };
        let is_last = chosen.len() + 1 == rule.premises.len();
        let first = if is_last && !chosen.contains(&newest) {
            newest
        } else {
            0
        };
        for position in first..=newest {
            if Some(self.derived.facts[position].0) == predicate(self.program, premise)
                && self.spend()
            {
                chosen.push(position);
                self.choose_premises(rule, newest, chosen);
                chosen.pop();
            }
        }
    }

    fn spend(&mut self) -> bool {
        self.steps_left = self.steps_left.saturating_sub(1);
        self.steps_left > 0
    }

    /// Looks for instances of the clause whose premises are these facts.
    fn apply(&mut self, clause: &Clause, premises: &[usize]) {
        let mut start = Interpretation::default();
        for (argument, value) in self.arguments(clause, premises) {
            if let Head::Symbol(variable) = self.program[argument].head
                && clause.variables.contains(&variable)
            {
                start
                    .symbols
                    .insert(variable, Table::constant(value.clone()));
            }
        }
        let mut pending = vec![start];
        for _ in 0..MAX_INSTANCES {
            let Some(partial) = pending.pop().filter(|_| self.spend()) else {
                return;
            };
            let Some(forced) = propagate::extend(
                self.program,
                &clause.constraints,
                self.profile,
                partial,
                &mut 0,
            ) else {
                continue;
            };
            let Some((variable, values)) = self.open_variable(clause, &forced) else {
                self.conclude(clause, premises, forced.pinned.symbols);
                continue;
            };
            pending.extend(values.into_iter().rev().map(|value| {
                let mut extended = forced.pinned.clone();
                extended.symbols.insert(variable, Table::constant(value));
                extended
            }));
        }
    }

    /// Each argument of the clause's premises, with its value in these facts.
    fn arguments(&self, clause: &Clause, premises: &[usize]) -> Vec<(TermId, &Value)> {
        let pairs = clause
            .premises
            .iter()
            .zip(premises)
            .flat_map(|(&atom, &position)| {
                let arguments = self.program[atom].operands.iter().copied();
                arguments.zip(&self.derived.facts[position].1)
            });
        pairs.collect()
    }

    /// A variable that has no value yet, and the values to try for it. One that an equation defines comes last.
    fn open_variable(
        &self,
        clause: &Clause,
        forced: &propagate::Propagated,
    ) -> Option<(SymbolId, Vec<Value>)> {
        let program = self.program;
        let is = |variable, id: &TermId| program[*id].head == Head::Symbol(variable);
        let is_defined = |variable| {
            clause.constraints.iter().any(|goal| {
                let term = &program[goal.formula];
                goal.truth
                    && term.op() == Some(Op::Eq)
                    && term.operands.iter().any(|id| is(variable, id))
            })
        };
        let variables = clause.variables.iter().copied();
        let open = variables.filter(|own| !forced.pinned.symbols.contains_key(own));
        let variable = open.min_by_key(|&own| is_defined(own))?;
        let domains = Domains {
            program,
            interpretation: &Interpretation::default(),
        };
        let sort = &program[variable].sort;
        let bounds = forced.bounds.iter().find(|(id, _)| is(variable, id));
        let values = bounds
            .and_then(|(_, bounds)| bounds.values(MAX_VALUES))
            .or_else(|| domains.members_up_to(sort, MAX_VALUES as u64))
            .unwrap_or_else(|| domains.samples(sort));
        Some((variable, values))
    }

    /// Adds the conclusion of the instance with these values, if its premises and constraints hold.
    fn conclude(
        &mut self,
        clause: &Clause,
        premises: &[usize],
        mut symbols: BTreeMap<SymbolId, Table>,
    ) -> Option<()> {
        let program = self.program;
        // Propagation also chooses values for the program's own symbols and for division by zero, which a model need
        // not share. Nor need it have a second member of an uninterpreted sort.
        let is_named = |value: &Value| !value.any(&mut |part| matches!(part, Value::Member(_)));
        symbols.retain(|id, table| clause.variables.contains(id) && table.values().all(is_named));
        let instance = Interpretation {
            symbols,
            ..Interpretation::default()
        };
        let mut evaluator = Evaluator::for_solver(self.profile);
        let mut value = |id| evaluator.value(program, &instance, id);
        let constraints = clause
            .constraints
            .iter()
            .map(|goal| (goal.formula, Value::Bool(goal.truth)));
        let arguments = self
            .arguments(clause, premises)
            .into_iter()
            .map(|(id, own)| (id, own.clone()));
        if !constraints
            .chain(arguments)
            .all(|(id, expected)| value(id) == Some(expected))
        {
            return None;
        }
        let Some(atom) = clause.conclusion else {
            self.derived.refutation = Some(premises.into());
            self.steps_left = 0;
            return None;
        };
        let arguments = program[atom].operands.iter().map(|&id| value(id));
        let fact = (predicate(program, atom)?, arguments.collect::<Option<_>>()?);
        self.known.insert(Fact::clone(&fact)).then(|| {
            self.derived.facts.push(fact);
            self.derived.premises.push(premises.into());
        })
    }
}
