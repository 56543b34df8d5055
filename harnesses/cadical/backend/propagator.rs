//! Connects the external propagator of `shim/propagator.hpp`, and gives it clauses.

use super::Backend;
use crate::harnesses::cadical::api::sys::*;
use crate::sat::Lit;

/// When the propagator hands a clause to the solver. The order is that of `Propagator::Delivery` in the shim.
pub enum Delivery {
    Eager,
    WhenFalse,
    AsReason,
}

impl Backend<'_> {
    pub(super) fn connect(&mut self, flags: i32) {
        self.state.lemmas = Some(Vec::new());
        self.state.has_model = false;
        self.api.call(SQUALL_CONNECT, flags);
    }

    /// Gives the clause to the propagator, or to the solver if a variable of it cannot be observed.
    pub(super) fn add_lemma(&mut self, lits: &[Lit], delivery: Delivery) {
        // A solver without variables answers without asking the propagator, so it must get an empty clause itself.
        let is_observable = !lits.is_empty() && lits.iter().all(|&lit| self.api.is_observable(lit));
        let Some(lemmas) = self.state.lemmas.as_mut().filter(|_| is_observable) else {
            return self.change_by_clause(SQUALL_ADD, lits);
        };
        lemmas.extend(lits.iter().chain(&[0]));
        for &lit in lits {
            self.api.call(SQUALL_LEMMA_LITERAL, lit);
        }
        self.api.call(SQUALL_LEMMA, delivery as i32);
    }

    /// The propagator's clauses stay part of the formula, as ordinary ones.
    pub(super) fn disconnect(&mut self) {
        let Some(lemmas) = self.state.lemmas.take() else {
            return;
        };
        self.state.has_model = false;
        self.api.call(SQUALL_DISCONNECT, 0);
        for lit in lemmas {
            self.change(SQUALL_ADD, lit);
        }
    }
}
