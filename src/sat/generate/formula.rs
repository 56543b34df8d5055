//! Builds a formula piece by piece around a planted model.
//!
//! A clause that the model falsifies gets a guard literal, which is true in the model. So the
//! formula stays satisfiable however many pieces it has. The negation of a guard is called a goal:
//! assuming it switches on all clauses of one piece. Without guards an incremental program would
//! turn inconsistent early, and its later checks would test nothing.

use crate::base::Choices;
use crate::sat::{Lit, Lits, Program};

pub struct Formula<'c, 'b> {
    pub choices: &'c mut Choices<'b>,
    /// The clauses that have not been turned into calls yet.
    pub clauses: Vec<Lits>,
    /// Literals that are likely to be hard or impossible to make true.
    pub goals: Vec<Lit>,
    /// The true literal of each variable.
    pub model: Vec<Lit>,
    /// Whether clauses get guards, so that the planted model keeps satisfying the formula.
    pub keeps_model: bool,
    /// The guard of the current piece, once a clause has needed one.
    guard: Option<Lit>,
}

impl<'c, 'b> Formula<'c, 'b> {
    /// Starts with the variables of a program, and with its planted values.
    pub fn extending(program: &Program, choices: &'c mut Choices<'b>) -> Formula<'c, 'b> {
        let mut model = Vec::from_iter(
            (1..=program.max_variable()).map(|v| if choices.coin() { v } else { -v }),
        );
        for &lit in program.witness.iter() {
            model[lit.unsigned_abs() as usize - 1] = lit;
        }
        Formula {
            keeps_model: choices.chance(0.7),
            choices,
            clauses: Vec::new(),
            goals: Vec::new(),
            model,
            guard: None,
        }
    }

    /// Whether the literal is true in the planted model.
    pub fn holds(&self, lit: Lit) -> bool {
        self.model[lit.unsigned_abs() as usize - 1] == lit
    }

    /// The literal or its negation, whichever has this value in the planted model.
    pub fn with_value(&self, lit: Lit, value: bool) -> Lit {
        if self.holds(lit) == value { lit } else { -lit }
    }

    pub fn random_sign(&mut self, lit: Lit) -> Lit {
        if self.choices.coin() { lit } else { -lit }
    }

    /// A literal of a new variable.
    pub fn fresh(&mut self) -> Lit {
        let variable = self.model.len() as Lit + 1;
        let planted = self.random_sign(variable);
        self.model.push(planted);
        self.random_sign(variable)
    }

    pub fn fresh_with_value(&mut self, value: bool) -> Lit {
        let lit = self.fresh();
        self.with_value(lit, value)
    }

    /// A literal of an existing variable, or of a new one if there is none.
    pub fn any_lit(&mut self) -> Lit {
        match self.choices.pick(&self.model) {
            Some(&lit) => self.random_sign(lit),
            None => self.fresh(),
        }
    }

    /// Literals for a new piece. Those of old variables tie it to the rest.
    pub fn pool(&mut self, count: usize) -> Vec<Lit> {
        let shared = self.choices.one_of([0.0, 0.1, 0.4, 0.9]);
        let old = self.model.len();
        let mut pool: Vec<Lit> = Vec::new();
        while pool.len() < count {
            let lit = self
                .choices
                .chance(shared)
                .then(|| self.choices.pick(&self.model[..old]).copied())
                .flatten();
            let unseen = lit.filter(|lit| pool.iter().all(|other| other.abs() != lit.abs()));
            pool.push(match unseen {
                Some(lit) => self.random_sign(lit),
                None => self.fresh(),
            });
        }
        pool
    }

    /// Literals from the pool, with any sign. A variable seldom comes twice.
    pub fn lits_from(&mut self, pool: &[Lit], count: usize) -> Lits {
        let mut lits = Lits::new();
        for _ in 0..count {
            let mut draws = (0..4).filter_map(|_| self.choices.pick(pool).copied());
            let unseen = draws.find(|lit| lits.iter().all(|other| other.abs() != lit.abs()));
            let lit = unseen
                .or(pool.first().copied())
                .unwrap_or_else(|| self.any_lit());
            lits.push(self.random_sign(lit));
        }
        lits
    }

    /// Adds a clause, with a guard if the planted model needs one.
    pub fn add_clause(&mut self, lits: &[Lit]) {
        let mut clause = Lits::from_slice(lits);
        if self.keeps_model && !lits.iter().any(|&lit| self.holds(lit)) {
            let guard = self.guard.unwrap_or_else(|| self.fresh_with_value(true));
            if self.guard.replace(guard).is_none() {
                self.goals.push(-guard);
            }
            clause.push(guard);
        }
        self.clauses.push(clause);
    }

    /// The next piece gets a guard of its own.
    pub fn end_piece(&mut self) {
        self.guard = None;
    }
}
