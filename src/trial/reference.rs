//! Lets the judge put questions to the reference solver, within limits.

use crate::base::{Family, Limits, Profile, Reference};
use crate::runner::Runner;
use std::time::{Duration, Instant};

/// The reference's work limit where the target has none.
const REFERENCE_WORK: u32 = 10;
/// The effort of the judge's own search where the target has no work limit, and at most.
const SEARCH_EFFORT: u32 = 40;
/// The longest wait for an independent solver, which may have no work limit.
const INDEPENDENT_TIMEOUT: Duration = Duration::from_secs(10);

/// The reference's runner, as the judge sees it.
pub struct LimitedReference<'a, F: Family> {
    runner: Option<&'a mut Runner<F>>,
    limits: Limits,
    /// The time that the reference has taken so far.
    elapsed: Duration,
    effort: usize,
    independent: Vec<LimitedReference<'a, F>>,
}

impl<'a, F: Family> LimitedReference<'a, F> {
    pub fn new(runner: Option<&'a mut Runner<F>>, limits: Limits) -> LimitedReference<'a, F> {
        // A second opinion that does not come soon seldom comes at all, and an answer should not wait for it.
        let work = limits.work.or(Some(REFERENCE_WORK));
        let timeout = limits.timeout.min(Limits::PATIENT.timeout);
        // Campaigns raise the limit for the solver's sake, and the search gains little from that.
        let effort = limits
            .work
            .map_or(SEARCH_EFFORT, |work| work.isqrt().min(SEARCH_EFFORT))
            as usize;
        LimitedReference {
            runner,
            limits: Limits {
                work,
                timeout,
                ends_early: false,
                ..limits
            },
            elapsed: Duration::ZERO,
            effort,
            independent: Vec::new(),
        }
    }

    pub fn with_independent(mut self, runners: &'a mut [Runner<F>]) -> LimitedReference<'a, F> {
        let limits = Limits {
            timeout: self.limits.timeout.min(INDEPENDENT_TIMEOUT),
            ..self.limits
        };
        let limited = |runner| LimitedReference::new(Some(runner), limits);
        self.independent = runners.iter_mut().map(limited).collect();
        self
    }

    /// The time that the reference and the independent solvers have taken so far.
    pub fn elapsed(&self) -> Duration {
        self.elapsed + self.independent.iter().map(Self::elapsed).sum::<Duration>()
    }
}

impl<F: Family> Reference<F> for LimitedReference<'_, F> {
    fn profile(&self) -> Option<&Profile> {
        self.runner.as_ref().map(|runner| &*runner.solver.profile)
    }

    fn ask(&mut self, program: &F::Program) -> Vec<F::Event> {
        let start = Instant::now();
        // The user may name a reference that lacks some of the target's language.
        let runner = self
            .runner
            .as_mut()
            .filter(|runner| F::validate(program, &runner.solver.profile).is_ok());
        let events = runner.and_then(|runner| runner.ask(program, &self.limits).ok());
        self.elapsed += start.elapsed();
        events.unwrap_or_default()
    }

    fn independent(&mut self) -> Vec<&mut dyn Reference<F>> {
        let solvers = self.independent.iter_mut();
        Vec::from_iter(solvers.map(|solver| solver as &mut dyn Reference<F>))
    }

    fn effort(&self) -> usize {
        self.effort
    }
}
