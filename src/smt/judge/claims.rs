//! Settles what the walk left open, with the reference's help where our own means end.
//!
//! The reference's `sat` never raises an alarm by itself: its model must satisfy the formulas. Its `unsat` does so only
//! when two of its configurations say it, and only of formulas whose meaning is beyond dispute. One is enough to call a
//! `sat` wrong whose model is already proved false.

use super::pinning::pin;
use super::{Configuration, Doubt, Found, Judge, Opinion, Witness, ask};
use crate::base::{Evidence, Failure, Kind};
use crate::smt::eval::Evaluator;
use crate::smt::{Engine, Head, Op, Sort, TermId, feature, group, print};
use rustc_hash::FxHashSet;

/// How many of a program's questions may go to the reference a second time, for a model.
const DEFAULT_RETRIES: usize = 2;

/// What it means when formulas that should be unsatisfiable are not.
pub struct Oracle {
    pub kind: Kind,
    pub site: &'static str,
    pub expected: &'static str,
    pub actual: &'static str,
}

/// The solver has said, in one way or another, that these formulas are unsatisfiable.
pub struct Refutation {
    pub call: usize,
    /// The place in `Verdict::checks`, if it said so by answering `unsat`.
    pub check: Option<usize>,
    pub formulas: Vec<TermId>,
    pub oracle: &'static Oracle,
}

impl Judge<'_> {
    pub(super) fn settle(&mut self) {
        let (mut refutations, mut doubts) = (
            std::mem::take(&mut self.refutations),
            std::mem::take(&mut self.doubts),
        );
        refutations.retain(|claim| !self.refute_by_witness(claim) && !self.settle_by_search(claim));
        doubts.retain(|doubt| !self.resolve_alone(doubt));
        if self.reference.profile().is_none() {
            return;
        }
        // A superset of unsatisfiable formulas is unsatisfiable, so the smallest go first, and mostly settle the rest.
        let implied = |index: usize| {
            let (claim, own) = (
                &refutations[index],
                FxHashSet::from_iter(&refutations[index].formulas),
            );
            refutations.iter().enumerate().any(|(position, other)| {
                (other.formulas.len(), position) < (claim.formulas.len(), index)
                    && other.formulas.iter().all(|formula| own.contains(formula))
            })
        };
        let (larger, smallest): (Vec<usize>, Vec<usize>) =
            (0..refutations.len()).partition(|&index| implied(index));
        let [mut larger, smallest] =
            [larger, smallest].map(|set| Vec::from_iter(set.iter().map(|&i| &refutations[i])));
        let (unsatisfiable, disputed) = self.consult(&smallest, &doubts);
        larger.retain(|claim| {
            let own = FxHashSet::from_iter(&claim.formulas);
            let follows = unsatisfiable
                .iter()
                .any(|known| known.formulas.iter().all(|formula| own.contains(formula)));
            if follows {
                self.record(claim, self.second_opinion());
            }
            !follows
        });
        if disputed {
            self.consult(&larger, &[]);
        }
    }

    /// Asks the reference once. Gives the claims that it confirms, and whether it disputes any.
    fn consult<'c>(
        &mut self,
        claims: &[&'c Refutation],
        doubts: &[Doubt],
    ) -> (Vec<&'c Refutation>, bool) {
        let mut questions: Vec<Vec<TermId>> =
            claims.iter().map(|claim| claim.formulas.clone()).collect();
        for doubt in doubts {
            let formulas = &doubt.question.formulas;
            let model = doubt.model.as_ref().filter(|_| doubt.falsified.is_none());
            let pins = model
                .map(|model| pin(self.program.to_mut(), formulas, model, false))
                .unwrap_or_default();
            questions.push([formulas.clone(), pins].concat());
        }
        let mut opinions = ask(
            self.reference,
            &self.program,
            Configuration::Unusual,
            &questions,
        )
        .into_iter();
        let (mut confirmed, mut disputed) = (Vec::new(), false);
        let mut retries = 0..DEFAULT_RETRIES;
        for (&claim, mut opinion) in claims.iter().zip(&mut opinions) {
            // Only the default configuration has the procedures that decide quantified arithmetic.
            if opinion == Opinion::None
                && self.is_quantified(&claim.formulas)
                && retries.next().is_some()
            {
                let again = ask(
                    self.reference,
                    &self.program,
                    Configuration::Default,
                    std::slice::from_ref(&claim.formulas),
                );
                opinion = again
                    .into_iter()
                    .find(|again| matches!(again, Opinion::Sat(_)))
                    .unwrap_or_default();
            }
            match opinion {
                Opinion::Unsat
                    if self.presumed_true(claim) && self.refute_by_own_witness(claim) =>
                {
                    disputed = true
                }
                Opinion::Unsat => {
                    self.record(claim, self.second_opinion());
                    confirmed.push(claim);
                }
                Opinion::Sat(model) => {
                    disputed = true;
                    self.remember(Witness::of_model(
                        &self.program,
                        &model,
                        &claim.formulas,
                        self.profile,
                    ));
                    _ = self.refute_by_witness(claim)
                        || self.refute_by_opposite(claim, self.witnesses.len() - 1)
                        || self.refute_by_own_witness(claim)
                        || self.refute_by_invariants(claim);
                }
                Opinion::None => {
                    disputed |=
                        self.refute_by_own_witness(claim) || self.refute_by_invariants(claim)
                }
            }
        }
        for ((doubt, opinion), pinned) in
            doubts.iter().zip(opinions).zip(&questions[claims.len()..])
        {
            self.resolve(doubt, opinion, pinned);
        }
        (confirmed, disputed)
    }

    fn is_quantified(&self, formulas: &[TermId]) -> bool {
        let terms = self.program.needed(formulas.iter().copied());
        terms
            .into_iter()
            .any(|id| matches!(self.program[id].head, Head::Quantifier(_)))
    }

    /// What the reference's agreement is worth: nothing, if it is the target over again.
    pub(super) fn second_opinion(&self) -> Option<Evidence> {
        let (reference, setup) = (self.reference.profile()?, &self.program.setup);
        let is_set = |setting: &str| {
            setup
                .options
                .iter()
                .any(|(name, value)| setting == format!("{name}={value}"))
        };
        let same = (&reference.solver, &reference.version)
            == (&self.profile.solver, &self.profile.version)
            && matches!(setup.engine, Engine::Default | Engine::Simple)
            && reference.list(group::SECOND_OPINION).all(is_set);
        (!same).then_some(Evidence::Reference)
    }

    fn record(&mut self, claim: &Refutation, evidence: Option<Evidence>) {
        match claim.check {
            Some(check) => self.verdict.checks[check].evidence = evidence,
            None => self.verdict.others += u32::from(evidence.is_some()),
        }
    }

    fn settle_by_search(&mut self, claim: &Refutation) -> bool {
        match self.search(&claim.formulas, 1) {
            Found::Unsatisfiable => self.record(claim, Some(Evidence::Proved)),
            Found::Model(model) => {
                self.remember(*model);
                self.refuted(claim, self.witnesses.len() - 1, Evidence::Proved);
            }
            Found::Nothing => return false,
        }
        true
    }

    pub(super) fn satisfying(&mut self, formulas: &[TermId]) -> Option<usize> {
        self.witnesses
            .iter_mut()
            .position(|witness| witness.satisfies(&self.program, formulas) == Some(true))
    }

    fn refute_by_witness(&mut self, claim: &Refutation) -> bool {
        let witness = self.satisfying(&claim.formulas);
        let witness = witness
            .filter(|&index| self.witnesses[index].ends_recursion(&self.program, &claim.formulas));
        witness
            .map(|witness| self.refuted(claim, witness, Evidence::Proved))
            .is_some()
    }

    /// Whether the program's witness satisfies the formulas if what it presumes is right.
    fn presumed_true(&self, claim: &Refutation) -> bool {
        let witness = self
            .program
            .witness
            .as_ref()
            .filter(|witness| !witness.presumed.is_empty());
        let mut evaluator = Evaluator::for_solver(self.profile);
        witness.is_some_and(|own| {
            claim
                .formulas
                .iter()
                .all(|&id| evaluator.truth(&self.program, own, id) == Some(true))
        })
    }

    fn refute_by_own_witness(&mut self, claim: &Refutation) -> bool {
        self.program.witness.is_some() && self.refute_by_opposite(claim, 0)
    }

    /// A formula that a witness leaves undetermined counts as true if, with the witness pinned, it cannot be false.
    fn refute_by_opposite(&mut self, claim: &Refutation, index: usize) -> bool {
        let witness = &mut self.witnesses[index];
        if witness.satisfies(&self.program, &claim.formulas).is_some() {
            return false;
        }
        let mut open = claim.formulas.clone();
        open.retain(|&formula| witness.truth(&self.program, formula).is_none());
        if !self.beyond_dispute(&open) {
            return false;
        }
        let program = self.program.to_mut();
        let mut opposite = pin(program, &open, &self.witnesses[index].interpretation, true);
        opposite.extend(
            program
                .join(Op::And, &open)
                .and_then(|all| program.apply(Op::Not, &[all])),
        );
        let refuted = self.denies(Configuration::Unusual, &opposite)
            && self.denies(Configuration::Default, &opposite);
        if refuted {
            self.refuted(claim, index, Evidence::Reference);
        }
        refuted
    }

    fn refute_by_invariants(&mut self, claim: &Refutation) -> bool {
        let Some(definitions) = self.invariants(&claim.formulas) else {
            return false;
        };
        self.record(claim, Some(Evidence::Reference));
        let Oracle {
            kind,
            site,
            expected,
            actual,
        } = *claim.oracle;
        let symbols = self
            .program
            .symbol_ids()
            .filter(|&id| definitions.contains(&format!("(define-fun s{} ", id.0)));
        let names = String::from_iter(
            symbols.map(|id| format!("s{} is {}\n", id.0, self.program[id].name)),
        );
        let detail = format!("All clauses are true under:\n{definitions}\n{names}");
        self.fail(
            claim.call,
            expected,
            actual,
            Failure {
                detail,
                ..Failure::new(kind, Evidence::Reference, site)
            },
        );
        true
    }

    fn refuted(&mut self, claim: &Refutation, witness: usize, evidence: Evidence) {
        self.record(claim, Some(evidence));
        let Oracle {
            kind,
            site,
            expected,
            actual,
        } = *claim.oracle;
        let witness = print::interpretation(&self.program, &self.witnesses[witness].interpretation);
        let detail = match (kind, claim.formulas.last()) {
            (Kind::WrongValue, Some(&last)) => {
                let last = print::term(&self.program, last);
                format!("The assertions are true, and so is\n{last}\nunder:\n{witness}")
            }
            (Kind::InvalidCore, _) => {
                format!("The core and all untracked assertions are true under:\n{witness}")
            }
            _ => format!("All assertions and assumptions are true under:\n{witness}"),
        };
        self.fail(
            claim.call,
            expected,
            actual,
            Failure {
                detail,
                ..Failure::new(kind, evidence, site)
            },
        );
    }

    pub(super) fn denies(&mut self, configuration: Configuration, formulas: &[TermId]) -> bool {
        ask(
            self.reference,
            &self.program,
            configuration,
            &[formulas.to_vec()],
        ) == [Opinion::Unsat]
    }

    /// Whether the target and the reference must read these formulas alike.
    pub(super) fn beyond_dispute(&self, formulas: &[TermId]) -> bool {
        let unicode = self
            .reference
            .profile()
            .into_iter()
            .chain([self.profile])
            .all(|own| own.has(group::FEATURE, feature::UNICODE));
        let disputed = |id: TermId| match (&self.program[id].head, &self.program[id].sort) {
            (Head::Opaque(_) | Head::Op(Op::Rem | Op::Power | Op::FpToUbv, _), _) => true,
            (Head::Op(Op::StrLastIndexOf | Op::SeqLastIndexOf, _), _) => true,
            // Where the largest number is no integer, rounding may overflow.
            (Head::Op(Op::FpRoundToIntegral, _), Sort::Float(format)) => {
                format.significand.next_power_of_two().ilog2() >= format.exponent
            }
            (_, sort) => !unicode && matches!(sort, Sort::String | Sort::RegLan),
        };
        !self.program.has_recursion()
            && !self
                .program
                .needed(formulas.iter().copied())
                .into_iter()
                .any(disputed)
    }
}
