//! A real solver with a fault that a test gives it.

use crate::base::{Failure, Family, Limits, Profile};
use crate::harnesses::{Harness, Log, ProcessTraits, Reproducer, SharedHarness};
use crate::trial::Solvers;
use std::sync::Arc;

/// Gives the target a fault: `before` alters each program on its way in, and `after` each event on its way out. Both
/// run in the runner, so they may also crash. The reference stays sound.
pub fn faulty<F: Family>(
    mut solvers: Solvers<F>,
    before: impl Fn(&mut F::Program) + Send + Sync + 'static,
    after: impl Fn(&F::Program, &mut F::Event) + Send + Sync + 'static,
) -> Solvers<F> {
    solvers.target.harness = Arc::new(Faulty {
        real: solvers.target.harness,
        before,
        after,
    });
    solvers
}

struct Faulty<F: Family, B, A> {
    real: SharedHarness<F>,
    before: B,
    after: A,
}

impl<F: Family, B, A> Harness<F> for Faulty<F, B, A>
where
    B: Fn(&mut F::Program) + Send + Sync,
    A: Fn(&F::Program, &mut F::Event) + Send + Sync,
{
    fn probe(&self) -> Result<Profile, String> {
        self.real.probe()
    }

    fn run(
        &self,
        program: &F::Program,
        profile: &Profile,
        limits: &Limits,
        log: &mut dyn Log<F::Event>,
    ) {
        let mut altered = program.clone();
        (self.before)(&mut altered);
        self.real.run(
            &altered,
            profile,
            limits,
            &mut Tampered {
                log,
                alter: &|event| (self.after)(program, event),
            },
        );
    }

    fn process_traits(&self) -> ProcessTraits {
        self.real.process_traits()
    }

    fn reproducers(
        &self,
        program: &F::Program,
        failure: &Failure,
        recorded: &str,
    ) -> Vec<Reproducer> {
        self.real.reproducers(program, failure, recorded)
    }
}

/// A log that alters each event before it passes it on.
struct Tampered<'a, E> {
    log: &'a mut dyn Log<E>,
    alter: &'a dyn Fn(&mut E),
}

impl<E: Clone> Log<E> for Tampered<'_, E> {
    fn event(&mut self, event: &E) {
        let mut event = event.clone();
        (self.alter)(&mut event);
        self.log.event(&event);
    }

    fn recording(&self) -> bool {
        self.log.recording()
    }

    fn record(&mut self, text: &str) {
        self.log.record(text);
    }
}
