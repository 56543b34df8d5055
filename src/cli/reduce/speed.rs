//! `squall reduce FILE --gap N` reduces an input on which the target is slower than other solvers.

use super::file::Task;
use crate::base::{Family, Limits};
use crate::cli::timed_file::open_for_timing;
use crate::cli::{CommandError, FamilyId, log, usage};
use crate::perf::{Scale, SlowInput};
use crate::smt::Smt;
use crate::triage::reduce::{InputFormat, Reduction};
use anyhow::anyhow;

impl Task<'_> {
    pub(super) fn by_speed(&self, gap: f64) -> Result<(), CommandError> {
        let file = &self.arguments.file;
        if !matches!(FamilyId::of_file(file, &self.text), FamilyId::Smt) {
            return Err(usage(anyhow!("--gap takes only SMT-LIB input")));
        }
        let named = &self.arguments.solvers;
        let limits = self.arguments.bounds.over(Limits::PATIENT);
        let (program, solvers) =
            open_for_timing(file, &self.text, named, self.arguments.route, gap, limits)
                .map_err(|error| self.unless_stopped(error))?;
        let scale = Scale::for_verdict(&solvers, limits);
        let form = InputFormat::of::<Smt>(Some(solvers.target.profile.clone()))
            .only(&self.arguments.passes)
            .map_err(usage)?;
        let start = form
            .candidate(Smt::print(&program))
            .ok_or_else(|| anyhow!("the input does not read back"))?;
        let Some(slow) = SlowInput::confirm(&solvers, scale, &start.program, gap)? else {
            return Err(self.does_not_fail(&format!(
                "the target is not {gap} times as slow with every seed, or a solver of --against gives no answer within {}",
                scale.show(scale.limit / gap)
            )));
        };
        log(format_args!("Keeping slow: a gap of {}", slow.kept_gap));
        let reduction = Reduction::new(form, start, slow.failure.clone());
        self.reduce(reduction, &|| Ok(slow.test())).map(drop)
    }
}
