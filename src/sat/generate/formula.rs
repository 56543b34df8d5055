//! A formula under construction, around a planted model.
//!
//! A clause that the model falsifies gets a guard literal. The formula then stays satisfiable however many pieces it
//! has, and assuming a guard's opposite, a goal, brings one piece back whole. Without that, an incremental program
//! would turn inconsistent early, and its later checks would test nothing.

use crate::base::Choices;
use crate::sat::{Lit, Lits, Program};

pub struct Formula<'c, 'b> {
    pub choices: &'c mut Choices<'b>,
    /// Those not yet taken.
    pub clauses: Vec<Lits>,
    /// Literals that are likely to be hard or impossible to make true.
    pub goals: Vec<Lit>,
    /// The true literal of each variable.
    pub model: Vec<Lit>,
    /// Whether clauses are guarded.
    pub planted: bool,
    guard: Option<Lit>,
}

impl<'c, 'b> Formula<'c, 'b> {
    /// Starts with the variables of a program, and with its planted values.
    pub fn over(program: &Program, choices: &'c mut Choices<'b>) -> Formula<'c, 'b> {
        let mut model = Vec::from_iter(
            (1..=program.max_variable()).map(|v| if choices.coin() { v } else { -v }),
        );
        program
            .witness
            .iter()
            .for_each(|&lit| model[lit.unsigned_abs() as usize - 1] = lit);
        Formula {
            planted: choices.chance(0.7),
            choices,
            clauses: Vec::new(),
            goals: Vec::new(),
            model,
            guard: None,
        }
    }

    pub fn holds(&self, lit: Lit) -> bool {
        self.model[lit.unsigned_abs() as usize - 1] == lit
    }

    /// The literal or its negation, whichever has this value.
    pub fn valued(&self, lit: Lit, value: bool) -> Lit {
        if self.holds(lit) == value { lit } else { -lit }
    }

    pub fn either(&mut self, lit: Lit) -> Lit {
        if self.choices.coin() { lit } else { -lit }
    }

    /// A literal of a new variable.
    pub fn fresh(&mut self) -> Lit {
        let variable = self.model.len() as Lit + 1;
        let planted = self.either(variable);
        self.model.push(planted);
        self.either(variable)
    }

    pub fn fresh_valued(&mut self, value: bool) -> Lit {
        let lit = self.fresh();
        self.valued(lit, value)
    }

    /// A literal of an old variable, if there is one.
    pub fn any(&mut self) -> Lit {
        match self.choices.pick(&self.model) {
            Some(&lit) => self.either(lit),
            None => self.fresh(),
        }
    }

    /// Literals for a new piece. Those of old variables tie it to the rest.
    pub fn pool(&mut self, count: usize) -> Vec<Lit> {
        let (shared, old) = (self.choices.one_of([0.0, 0.1, 0.4, 0.9]), self.model.len());
        let mut pool: Vec<Lit> = Vec::new();
        while pool.len() < count {
            let lit = self
                .choices
                .chance(shared)
                .then(|| self.choices.pick(&self.model[..old]).copied())
                .flatten();
            let unseen = lit.filter(|lit| pool.iter().all(|other| other.abs() != lit.abs()));
            pool.push(match unseen {
                Some(lit) => self.either(lit),
                None => self.fresh(),
            });
        }
        pool
    }

    /// Literals from the pool, with any sign. A variable seldom comes twice.
    pub fn some(&mut self, pool: &[Lit], count: usize) -> Lits {
        let mut lits = Lits::new();
        for _ in 0..count {
            let mut draws = (0..4).filter_map(|_| self.choices.pick(pool).copied());
            let unseen = draws.find(|lit| lits.iter().all(|other| other.abs() != lit.abs()));
            let lit = unseen
                .or(pool.first().copied())
                .unwrap_or_else(|| self.any());
            lits.push(self.either(lit));
        }
        lits
    }

    pub fn require(&mut self, lits: &[Lit]) {
        let mut clause = Lits::from_slice(lits);
        if self.planted && !lits.iter().any(|&lit| self.holds(lit)) {
            let guard = self.guard.unwrap_or_else(|| self.fresh_valued(true));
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
