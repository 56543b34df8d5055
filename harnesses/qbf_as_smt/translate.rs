//! Translates a SAT or QBF program to SMT.
//!
//! The outermost existential variables become constants, so that they can be assumed and read from a model. Clauses
//! over those alone are asserted as they come. The others share one nest of quantifiers, asserted anew for each check.

use crate::base::Profile;
use crate::sat::{self, Block, Lit, Quantifier, Verb, qbf};
use crate::smt::{
    self, Call, Engine, Head, Interpretation, Op, Role, Sort, SymbolId, Tactic, TermId, Value,
};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// An option of Squall's own, which chooses the kind of solver object: `default`, `simple`, a logic or a tactic.
pub const ENGINE: &str = "engine";
const LOGICS: [&str; 5] = ["UF", "BV", "LIA", "LRA", "NRA"];
const TACTICS: [&str; 7] = ["qsat", "qe2", "qe_rec", "qe", "qe-light", "ufbv", "nnf"];

/// The values of `ENGINE` that an SMT solver with this profile takes.
pub fn engines(profile: &Profile) -> Vec<String> {
    let logics = LOGICS
        .into_iter()
        .filter(|logic| profile.logics.contains(*logic));
    let tactics = TACTICS
        .into_iter()
        .filter(|tactic| profile.tactics.names.contains(*tactic));
    ["default", "simple"]
        .into_iter()
        .chain(logics)
        .chain(tactics)
        .map(String::from)
        .collect()
}

fn engine(name: &str) -> Engine {
    match name {
        "default" => Engine::Default,
        "simple" => Engine::Simple,
        _ if LOGICS.contains(&name) => Engine::ForLogic(name.into()),
        // Most of these only eliminate quantifiers.
        _ => Engine::Tactic(Tactic::Then(
            [name, "smt"].map(|name| Tactic::Named(name.into())).into(),
        )),
    }
}

#[derive(Default)]
pub struct Translation {
    pub program: smt::Program,
    /// For each SMT call, the call that it comes from.
    pub origins: Vec<usize>,
    /// Whether `unknown` is a fair answer to a program that has no prefix.
    pub may_give_up: bool,
    /// The variables that are constants.
    constants: Vec<Lit>,
    symbols: FxHashMap<Lit, SymbolId>,
    terms: FxHashMap<Lit, TermId>,
}

impl Translation {
    /// `None` only if the program is not valid.
    pub fn new(source: &sat::Program) -> Option<Translation> {
        let mut translation = Translation::default();
        let (engines, options): (Vec<_>, _) = source
            .options
            .iter()
            .cloned()
            .partition(|(name, _)| name == ENGINE);
        translation.program.setup.engine =
            engine(engines.last().map_or("default", |(_, name)| name));
        translation.program.setup.options = options;
        translation.may_give_up = source.prefix.is_empty() && !source.options.is_empty();
        let mut prefix = qbf::prefix_of(source);
        if prefix
            .first()
            .is_some_and(|block| block.quantifier == Quantifier::Exists)
        {
            translation.constants = prefix.remove(0).variables;
        }
        let constants = translation
            .constants
            .clone()
            .into_iter()
            .map(|variable| (variable, Role::Free));
        let bound = prefix
            .iter()
            .flat_map(|block| &block.variables)
            .map(|&variable| (variable, Role::Bound));
        for (variable, role) in constants.chain(bound) {
            translation.symbols.insert(
                variable,
                translation.program.declare(Vec::new(), Sort::Bool, role),
            );
        }
        // The clauses that have a bound variable, and their number at each open scope.
        let mut matrix = Vec::new();
        let mut scope_starts = Vec::new();
        let mut assumptions = Vec::new();
        for (index, call) in source.calls.iter().enumerate() {
            let lits = call
                .lits()
                .iter()
                .map(|&lit| translation.literal(lit))
                .collect::<Option<Vec<_>>>()?;
            match call.verb {
                Verb::Add => match translation.join(Op::Or, &lits)? {
                    clause if translation.program[clause].closed() => {
                        translation.program.calls.push(Call::assert(clause))
                    }
                    clause => matrix.push(clause),
                },
                Verb::Assume => assumptions.extend(lits),
                Verb::Push => {
                    scope_starts.push(matrix.len());
                    translation.program.calls.push(Call::Push);
                }
                Verb::Pop => {
                    matrix.truncate(scope_starts.pop()?);
                    translation.program.calls.push(Call::Pop(1));
                }
                Verb::Solve => translation.check(
                    &prefix,
                    &matrix,
                    std::mem::take(&mut assumptions),
                    index + 1 == source.calls.len(),
                )?,
                _ => return None,
            }
            translation
                .origins
                .resize(translation.program.calls.len(), index);
        }
        Some(translation)
    }

    fn literal(&mut self, lit: Lit) -> Option<TermId> {
        if !self.terms.contains_key(&lit) {
            let term = match self.symbols.get(&lit) {
                Some(&symbol) => self.program.add(Head::Symbol(symbol), &[], None),
                None if lit < 0 => self
                    .literal(-lit)
                    .and_then(|variable| self.program.apply(Op::Not, &[variable])),
                None => None,
            };
            self.terms.insert(lit, term?);
        }
        self.terms.get(&lit).copied()
    }

    /// `and` or `or` of any number of terms.
    fn join(&mut self, op: Op, terms: &[TermId]) -> Option<TermId> {
        match terms {
            [] => self.program.literal(Value::Bool(op == Op::And)),
            &[only] => Some(only),
            _ => self.program.apply(op, terms),
        }
    }

    /// Adds a check, with the quantified clauses asserted for it alone.
    fn check(
        &mut self,
        prefix: &[Block],
        matrix: &[TermId],
        assumptions: Vec<TermId>,
        is_last_call: bool,
    ) -> Option<()> {
        // After a `push`, Z3 no longer uses its engine for single checks.
        let scoped = !matrix.is_empty() && !is_last_call;
        self.program.calls.extend(scoped.then_some(Call::Push));
        if !matrix.is_empty() {
            let mut formula = self.join(Op::And, matrix)?;
            for block in prefix.iter().rev() {
                let variables = block
                    .variables
                    .iter()
                    .map(|variable| self.symbols[variable])
                    .collect();
                let binder = smt::Quantifier {
                    universal: block.quantifier == Quantifier::Forall,
                    variables,
                    patterns: vec![],
                };
                formula = self
                    .program
                    .add(Head::Quantifier(Arc::new(binder)), &[formula], None)?;
            }
            self.program.calls.push(Call::assert(formula));
        }
        self.program.calls.push(Call::Check {
            core: !assumptions.is_empty(),
            assumptions,
        });
        self.program.calls.extend(scoped.then_some(Call::Pop(1)));
        Some(())
    }

    /// The true literals of the constants.
    pub fn values(&self, model: &Interpretation) -> Vec<Lit> {
        let value = |variable: &Lit| {
            let truth = model
                .symbols
                .get(&self.symbols[variable])?
                .otherwise
                .as_ref()?
                .as_bool()?;
            Some(if truth { *variable } else { -variable })
        };
        self.constants.iter().filter_map(value).collect()
    }

    /// The literals of constants that these terms stand for.
    pub fn lits(&self, terms: &[TermId]) -> Vec<Lit> {
        let all = self
            .constants
            .iter()
            .flat_map(|&variable| [variable, -variable]);
        all.filter(|lit| self.terms.get(lit).is_some_and(|term| terms.contains(term)))
            .collect()
    }
}
