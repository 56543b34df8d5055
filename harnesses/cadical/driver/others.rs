//! Calls whose contract depends on earlier ones: on a model, on frozen variables, or on the propagator.

use super::*;

impl<'a> Driver<'a, '_> {
    pub fn flip(&mut self, call: &Call) {
        let foreseen = self.call(SQUALL_FLIPPABLE, call.arg());
        if call.verb == Verb::Flip {
            match self.call(SQUALL_FLIP, call.arg()) {
                flipped if flipped != foreseen => {
                    self.reply(Reply::Broken("`flip` and `flippable` disagree".into()))
                }
                0 => {}
                _ => self.report_model(),
            }
        }
    }

    pub fn melt(&mut self, lit: Lit) {
        let Some(count @ 1..) = self.frozen.get_mut(&lit.abs()) else {
            return;
        };
        *count -= 1;
        match self.call(SQUALL_FROZEN, lit) {
            0 => self.reply(Reply::Broken("a variable melted by itself".into())),
            _ => _ = self.call(SQUALL_MELT, lit),
        }
    }

    pub fn inspect(&mut self, which: i32) {
        match which {
            0 | 1 => self.call(SQUALL_COUNT, 0),
            2 => self.call(SQUALL_STATISTICS, 0),
            3 => self.call(SQUALL_RESOURCES, 0),
            4 => self.call(SQUALL_SHOW_OPTIONS, 0),
            5 => self.call(SQUALL_WRITE_DIMACS, 0),
            6 => self.call(SQUALL_WRITE_EXTENSION, 0),
            _ => self.session.named(SQUALL_STATISTIC, c"eliminated", 0),
        };
    }

    /// Gives the clause to the propagator, or to the solver if a variable cannot be observed.
    pub fn lemma(&mut self, lits: &'a [Lit], delivery: i32) {
        // A solver without variables answers without asking the propagator.
        let observable = !lits.is_empty() && lits.iter().all(|&lit| self.session.is_clean(lit));
        let Some(lemmas) = self.lemmas.as_mut().filter(|_| observable) else {
            return self.clause(SQUALL_ADD, lits);
        };
        lemmas.push(lits);
        for &lit in lits {
            self.call(SQUALL_LEMMA_LITERAL, lit);
        }
        self.call(SQUALL_LEMMA, delivery);
    }

    pub fn disconnect(&mut self) {
        let Some(lemmas) = self.lemmas.take() else {
            return;
        };
        self.satisfied = false;
        self.call(SQUALL_DISCONNECT, 0);
        lemmas
            .into_iter()
            .for_each(|lemma| self.clause(SQUALL_ADD, lemma));
    }
}
