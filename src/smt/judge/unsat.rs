//! Decides the solver's claims that some formulas are unsatisfiable, with the reference's help where Squall's own
//! evaluator and search cannot.
//!
//! The reference's `sat` never raises an alarm by itself: its model must satisfy the formulas. Its `unsat` does so only
//! if two of its configurations say it, and only of formulas that all solvers read alike. One configuration is enough to
//! call a `sat` wrong whose model is already proved invalid.

use super::{Configuration, Found, Judge, ReferenceAnswer, UnprovedSat, Witness, ask, pin};
use crate::base::{Cause, Evidence, Failure};
use crate::smt::eval::Evaluator;
use crate::smt::{Head, Op, Role, TermId, print};
use rustc_hash::{FxHashMap, FxHashSet};

/// How many of a program's claims may go to the reference a second time, to its default configuration.
const MAX_SECOND_ATTEMPTS: usize = 2;

/// The solver has said or implied that these formulas are unsatisfiable.
pub struct UnsatClaim {
    pub call: usize,
    pub formulas: Vec<TermId>,
    pub source: ClaimSource,
}

/// The reply that makes an `UnsatClaim`.
#[derive(Clone, Copy)]
pub enum ClaimSource {
    /// The answer `unsat`. `check` is its index in `Verdict::checks`.
    Answer {
        check: usize,
    },
    Core,
    /// The last formula says that some variable does not have its forced value.
    Consequences,
    /// The last formula says that some objective is better than its optimum.
    Optimum,
}

impl ClaimSource {
    /// The failure if the formulas are satisfiable after all.
    pub(super) fn failure(self, evidence: Evidence) -> Failure {
        let of = |cause| Failure::of(cause, evidence);
        match self {
            Self::Answer { .. } => {
                of(Cause::UnsatOnSatisfiableAssertions).expecting("sat", "unsat")
            }
            Self::Core => of(Cause::CoreIsSatisfiable)
                .expecting("an unsatisfiable core", "a satisfiable core"),
            Self::Consequences => of(Cause::ConsequenceDoesNotFollow).expecting(
                "values that every model has",
                "a value that some model lacks",
            ),
            Self::Optimum => of(Cause::OptimumCanBeBeaten)
                .expecting("the best value of each objective", "a worse one"),
        }
    }
}

/// Claims, indexed so that those whose formulas are a subset of another's are quick to find.
struct SubsetIndex<'c> {
    claims: &'c [&'c UnsatClaim],
    /// The positions of the claims, by their last formula, which is the one least likely to be shared.
    by_last_formula: FxHashMap<Option<TermId>, Vec<usize>>,
}

impl<'c> SubsetIndex<'c> {
    fn new(claims: &'c [&'c UnsatClaim]) -> Self {
        let mut by_last_formula = FxHashMap::<_, Vec<_>>::default();
        for (position, claim) in claims.iter().enumerate() {
            by_last_formula
                .entry(claim.formulas.last().copied())
                .or_default()
                .push(position);
        }
        SubsetIndex {
            claims,
            by_last_formula,
        }
    }

    /// Whether some claim at a `wanted` position has no formula that `claim` lacks.
    fn has_subset_of(&self, claim: &UnsatClaim, wanted: impl Fn(usize) -> bool) -> bool {
        let formulas = FxHashSet::from_iter(&claim.formulas);
        let last_formulas = formulas.iter().map(|&&formula| Some(formula)).chain([None]);
        let mut candidates = last_formulas
            .filter_map(|last| self.by_last_formula.get(&last))
            .flatten();
        candidates.any(|&position| {
            wanted(position)
                && self.claims[position]
                    .formulas
                    .iter()
                    .all(|formula| formulas.contains(formula))
        })
    }
}

/// What the reference said of some claims.
#[derive(Default)]
struct ReferenceResults<'c> {
    confirmed: Vec<&'c UnsatClaim>,
    /// Whether it found a model for any of them, or any was refuted with its help.
    disputes_any: bool,
}

impl Judge<'_> {
    /// Decides what the pass over the transcript left open.
    pub(super) fn decide_the_rest(&mut self) {
        let mut claims = std::mem::take(&mut self.unsat_claims);
        let mut sats = std::mem::take(&mut self.unproved_sats);
        claims.retain(|claim| {
            !self.refute_by_witness(claim)
                && !self.decide_horn_claim(claim)
                && !self.decide_by_search(claim)
        });
        sats.retain(|sat| !self.decide_sat_alone(sat));
        if self.reference.profile().is_none() {
            return;
        }
        let disputed = self.consult_independent_solvers(&mut claims, &mut sats);
        // A superset of unsatisfiable formulas is unsatisfiable, so the minimal sets go first, and mostly decide the rest.
        let claims = Vec::from_iter(&claims);
        let index = SubsetIndex::new(&claims);
        let size_order = |position: usize| (claims[position].formulas.len(), position);
        let mut minimal = Vec::new();
        let mut supersets = Vec::new();
        for (position, &claim) in claims.iter().enumerate() {
            if index.has_subset_of(claim, |other| size_order(other) < size_order(position)) {
                supersets.push(claim);
            } else {
                minimal.push(claim);
            }
        }
        let results = self.consult_reference(&minimal, &sats);
        let confirmed = SubsetIndex::new(&results.confirmed);
        supersets.retain(|claim| {
            let follows = confirmed.has_subset_of(claim, |_| true);
            if follows {
                self.record_evidence(claim, self.evidence_of_agreement());
            }
            !follows
        });
        if results.disputes_any {
            self.consult_reference(&supersets, &[]);
        }
        self.withdraw_agreement(&disputed);
    }

    /// Puts all the claims and `sat` answers to the reference in one program.
    fn consult_reference<'c>(
        &mut self,
        claims: &[&'c UnsatClaim],
        sats: &[UnprovedSat],
    ) -> ReferenceResults<'c> {
        let mut questions = Vec::from_iter(claims.iter().map(|claim| claim.formulas.clone()));
        questions.extend(sats.iter().map(|sat| self.question_about_sat(sat)));
        let mut answers = ask(
            self.reference,
            &self.program,
            Configuration::Unusual,
            &questions,
        )
        .into_iter();
        let mut results = ReferenceResults::default();
        let mut second_attempts = 0;
        for (&claim, mut answer) in claims.iter().zip(&mut answers) {
            // Only the default configuration has the procedures that decide quantified arithmetic. Only its model is used.
            if answer == ReferenceAnswer::Unknown
                && second_attempts < MAX_SECOND_ATTEMPTS
                && self.is_quantified(&claim.formulas)
            {
                second_attempts += 1;
                let second = self.ask_reference(Configuration::Default, &claim.formulas);
                if matches!(second, ReferenceAnswer::Sat(_)) {
                    answer = second;
                }
            }
            match answer {
                ReferenceAnswer::Unsat
                    if self.is_presumed_true(claim) && self.refute_by_own_witness(claim) =>
                {
                    results.disputes_any = true
                }
                ReferenceAnswer::Unsat => {
                    self.record_evidence(claim, self.evidence_of_agreement());
                    results.confirmed.push(claim);
                }
                ReferenceAnswer::Sat(model) => {
                    results.disputes_any = true;
                    let witness =
                        Witness::of_model(&self.program, &model, &claim.formulas, self.profile);
                    let witness = self.keep_witness(witness);
                    _ = self.refute_by_witness(claim)
                        || self.refute_by_negation(claim, witness)
                        || self.refute_by_own_witness(claim)
                        || self.refute_by_invariants(claim);
                }
                ReferenceAnswer::Unknown => {
                    results.disputes_any |=
                        self.refute_by_own_witness(claim) || self.refute_by_invariants(claim)
                }
            }
        }
        for ((sat, answer), asked) in sats.iter().zip(answers).zip(&questions[claims.len()..]) {
            self.decide_sat(sat, answer, asked);
        }
        results
    }

    fn is_quantified(&self, formulas: &[TermId]) -> bool {
        let terms = self.program.needed(formulas.iter().copied());
        terms
            .into_iter()
            .any(|id| matches!(self.program[id].head, Head::Quantifier(_)))
    }

    /// Records what confirmed or refuted a claim.
    pub(super) fn record_evidence(&mut self, claim: &UnsatClaim, evidence: Option<Evidence>) {
        match claim.source {
            ClaimSource::Answer { check } => self.verdict.checks[check].evidence = evidence,
            _ => self.verdict.others += u32::from(evidence.is_some()),
        }
    }

    /// Gives true if Squall's own search confirms or refutes the claim.
    fn decide_by_search(&mut self, claim: &UnsatClaim) -> bool {
        match self.search(&claim.formulas, 1) {
            Found::Unsatisfiable => self.record_evidence(claim, Some(Evidence::Proved)),
            Found::Model(model) => {
                let witness = self.keep_witness(*model);
                self.fail_claim(claim, witness, Evidence::Proved);
            }
            Found::Nothing => return false,
        }
        true
    }

    /// The index of the first witness under which all the formulas are true.
    pub(super) fn satisfying_witness(&mut self, formulas: &[TermId]) -> Option<usize> {
        self.witnesses
            .iter_mut()
            .position(|witness| witness.satisfies(&self.program, formulas) == Some(true))
    }

    /// Refutes the claim if a known witness satisfies its formulas. Like the other `refute_by_` methods, it gives true
    /// if it did.
    pub(super) fn refute_by_witness(&mut self, claim: &UnsatClaim) -> bool {
        if let Some(witness) = self.satisfying_witness(&claim.formulas)
            && self.witnesses[witness].ends_recursion(&self.program, &claim.formulas)
        {
            self.fail_claim(claim, witness, Evidence::Proved);
            return true;
        }
        false
    }

    /// Whether the program's witness satisfies the formulas if the truth values that it presumes are right.
    pub(super) fn is_presumed_true(&self, claim: &UnsatClaim) -> bool {
        let Some(witness) = &self.program.witness else {
            return false;
        };
        let mut evaluator = Evaluator::for_solver(self.profile);
        let is_true =
            |&formula: &TermId| evaluator.truth(&self.program, witness, formula) == Some(true);
        !witness.presumed.is_empty() && claim.formulas.iter().all(is_true)
    }

    fn refute_by_own_witness(&mut self, claim: &UnsatClaim) -> bool {
        self.program.witness.is_some() && self.refute_by_negation(claim, 0)
    }

    /// The formulas that a witness leaves undetermined count as true if the reference finds their negation
    /// unsatisfiable with the witness pinned.
    fn refute_by_negation(&mut self, claim: &UnsatClaim, witness_index: usize) -> bool {
        let witness = &mut self.witnesses[witness_index];
        if witness.satisfies(&self.program, &claim.formulas).is_some() {
            return false;
        }
        let mut undetermined = claim.formulas.clone();
        undetermined.retain(|&formula| witness.truth(&self.program, formula).is_none());
        if !self.is_unambiguous(&undetermined) {
            return false;
        }
        let program = self.program.to_mut();
        let mut question = pin(
            program,
            &undetermined,
            &self.witnesses[witness_index].interpretation,
            true,
        );
        let conjunction = program.join(Op::And, &undetermined);
        question.extend(conjunction.and_then(|conjunction| program.apply(Op::Not, &[conjunction])));
        let is_refuted = self.reference_refutes(Configuration::Unusual, &question)
            && self.reference_refutes(Configuration::Default, &question);
        if is_refuted {
            self.fail_claim(claim, witness_index, Evidence::Reference);
        }
        is_refuted
    }

    /// Records that the claim's formulas are true under this witness.
    fn fail_claim(&mut self, claim: &UnsatClaim, witness_index: usize, evidence: Evidence) {
        self.record_evidence(claim, Some(evidence));
        let witness =
            print::interpretation(&self.program, &self.witnesses[witness_index].interpretation);
        let mut detail = match (claim.source, claim.formulas.last()) {
            (ClaimSource::Consequences | ClaimSource::Optimum, Some(&last)) => {
                let last = print::term(&self.program, last);
                format!("The assertions are true, and so is\n{last}\nunder:\n{witness}")
            }
            (ClaimSource::Core, _) => {
                format!("The core and all untracked assertions are true under:\n{witness}")
            }
            _ => format!("All assertions and assumptions are true under:\n{witness}"),
        };
        let values = &self.witnesses[witness_index].interpretation.symbols;
        let mut symbols = self.program.symbol_ids();
        if symbols.any(|id| {
            self.program[id].role == Role::Free
                && !self.program[id].arguments.is_empty()
                && !values.contains_key(&id)
        }) {
            detail += "A function that has no value here is defined by its axiom.\n";
        }
        self.fail(
            claim.call,
            claim.source.failure(evidence).with_detail(detail),
        );
    }
}
