//! Real and faulty solvers for tests.

use crate::base::{Failure, Family, Limits, Profile};
use crate::harnesses::{Counters, Harness, Log, Reproducer, Shared};
use crate::runner::Mode;
use crate::trial::{Lineup, Outcome, Speaker, Trial};
use std::sync::Arc;
use std::time::Duration;

/// A campaign's work limit, with a clock so generous that a busy machine changes no result.
pub const LIMITS: Limits = Limits { timeout: Duration::from_secs(30), ..Limits::CAMPAIGN };

pub fn open<F: Speaker>(target: &str) -> Lineup<F> {
    Lineup::open(target, &[]).unwrap()
}

#[cfg(feature = "z3")]
pub fn z3() -> Lineup<crate::smt::Smt> {
    open("z3")
}

/// Z3 4.8.7, which `make test` fetches.
#[cfg(feature = "z3")]
pub fn old_z3() -> Lineup<crate::smt::Smt> {
    open(concat!("z3:", env!("SQUALL_CACHE_DIR"), "/tools/z3-4.8.7/z3/lib/libz3.so"))
}

#[cfg(feature = "cadical")]
pub fn cadical() -> Lineup<crate::sat::Sat> {
    open("cadical")
}

pub fn parse<F: Family>(text: &str) -> F::Program {
    F::parse(text.as_bytes()).unwrap().program
}

/// Runs and judges one program, with no work limit.
pub fn run<F: Family>(lineup: &Lineup<F>, program: &F::Program) -> Outcome<F> {
    Trial::new(lineup.clone(), Limits::PATIENT, Mode::Isolated).run(program).unwrap()
}

/// Gives the target a fault: `before` alters each program on its way in, and `after` each event on its way out. Both
/// run in the runner, so they may also crash. The reference stays sound.
pub fn faulty<F: Family>(
    mut lineup: Lineup<F>,
    before: impl Fn(&mut F::Program) + Send + Sync + 'static,
    after: impl Fn(&F::Program, &mut F::Event) + Send + Sync + 'static,
) -> Lineup<F> {
    lineup.target.harness = Arc::new(Faulty { real: lineup.target.harness, before, after });
    lineup
}

struct Faulty<F: Family, B, A> {
    real: Shared<F>,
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

    fn run(&self, program: &F::Program, profile: &Profile, limits: &Limits, log: &mut dyn Log<F::Event>) {
        let mut altered = program.clone();
        (self.before)(&mut altered);
        self.real.run(&altered, profile, limits, &mut Tampered { log, alter: &|event| (self.after)(program, event) });
    }

    fn counters(&self) -> Option<Counters> {
        self.real.counters()
    }

    fn reproducers(&self, program: &F::Program, failure: &Failure, recorded: &str) -> Vec<Reproducer> {
        self.real.reproducers(program, failure, recorded)
    }
}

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
