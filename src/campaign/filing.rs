//! The objective: hands failures to triage, and keeps the inputs that ran out of time or memory.

use super::directory::Directory;
use super::engine::{Events, Observers, State, Test, fatal};
use crate::base::{Failure, Family, Limits};
use crate::triage::{Filed, Triager};
use libafl::Error;
use libafl::corpus::Testcase;
use libafl::executors::ExitKind;
use libafl::feedbacks::{Feedback, StateInitializer};
use libafl_bolts::Named;
use std::borrow::Cow;
use std::time::{Duration, Instant};

/// The target runs isolated once this many more failures have vanished alone than have stayed.
const FLAKY_LEAD: i64 = 8;

pub struct Filing<F: Family> {
    pub triager: Triager<F>,
    /// The latest program that ran out of time, which may be a hang.
    pub slow: Option<F::Program>,
    /// Time that triage has taken.
    pub spent: Duration,
    directory: Directory,
    /// When the campaign would have begun, had it never paused.
    began: Instant,
    flaky_lead: i64,
}

impl<F: Family> Filing<F> {
    pub fn new(triager: Triager<F>, directory: Directory, began: Instant) -> Filing<F> {
        Filing {
            triager,
            slow: None,
            spent: Duration::ZERO,
            directory,
            began,
            flaky_lead: 0,
        }
    }

    /// Whether this is a new finding.
    pub fn file(
        &mut self,
        program: &F::Program,
        failure: &Failure,
        limits: Limits,
    ) -> anyhow::Result<bool> {
        let start = Instant::now();
        let filed =
            self.triager
                .file(program, failure, limits, self.began.elapsed().as_secs_f64())?;
        self.spent += start.elapsed();
        self.flaky_lead +=
            i64::from(matches!(filed, Filed::Flaky)) - i64::from(matches!(filed, Filed::New));
        Ok(matches!(filed, Filed::New))
    }

    /// Whether earlier tests seem to be causing the failures of later ones.
    pub fn needs_isolation(&self) -> bool {
        self.flaky_lead >= FLAKY_LEAD
    }
}

impl<F: Family> Named for Filing<F> {
    fn name(&self) -> &Cow<'static, str> {
        &Cow::Borrowed("filing")
    }
}

impl<F: Family, S> StateInitializer<S> for Filing<F> {}

impl<F: Family> Feedback<Events, Test<F>, Observers, State<F>> for Filing<F> {
    fn is_interesting(
        &mut self,
        _: &mut State<F>,
        _: &mut Events,
        test: &Test<F>,
        (seen, ()): &Observers,
        exit: &ExitKind,
    ) -> Result<bool, Error> {
        let program = test.program()?;
        match (seen.failure.as_ref().zip(seen.limits), exit) {
            (Some((failure, limits)), _) => {
                return self.file(program, failure, limits).map_err(fatal);
            }
            (None, ExitKind::Timeout) => {
                self.slow = Some(program.clone());
                self.directory
                    .set_aside::<F>("timeout", program)
                    .map_err(fatal)?;
            }
            (None, ExitKind::Oom) => self
                .directory
                .set_aside::<F>("memory", program)
                .map_err(fatal)?,
            (None, _) => {}
        }
        Ok(false)
    }

    fn append_metadata(
        &mut self,
        _: &mut State<F>,
        _: &mut Events,
        _: &Observers,
        solution: &mut Testcase<Test<F>>,
    ) -> Result<(), Error> {
        // The finding's folder has the program.
        solution.input_mut().take();
        Ok(())
    }
}
