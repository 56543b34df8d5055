//! Tests the candidates of a reduction with any command, as ddSMT and cnfdd do. The command must end as it did on the
//! original input.

use super::{ATTEMPTS, Candidate, Run, Test};
use crate::base::{Evidence, Failure, Kind, Scratch};
use crate::process;
use anyhow::Result;
use std::ffi::OsString;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

#[derive(Clone)]
pub struct CommandTest {
    /// The command and its arguments. The candidate's path is added as the last one.
    pub words: Vec<OsString>,
    /// Candidates have this file name, since a solver may go by the extension.
    pub name: OsString,
    /// Text that standard output and standard error must contain.
    pub match_out: Option<String>,
    pub match_err: Option<String>,
    pub timeout: Duration,
    pub stop: Arc<AtomicBool>,
}

impl CommandTest {
    /// How the command fails on an input, or else why that counts as no failure.
    pub fn first_failure(&self, text: &[u8]) -> Result<Result<Failure, String>> {
        let unmatched = self.match_out.is_none() && self.match_err.is_none();
        for _ in 0..ATTEMPTS {
            let finished = self.run(text, self.timeout)?;
            if finished.exit.is_none() {
                return Ok(Err(format!(
                    "the command did not end within {:?}; --timeout raises the limit",
                    self.timeout
                )));
            }
            if let Some(failure) = self
                .failure(&finished)
                .filter(|_| !(unmatched && finished.succeeded()))
            {
                return Ok(Ok(failure));
            }
        }
        Ok(Err(match unmatched {
            true => "the command exits with status 0; name what it prints with --match-out or --match-err".into(),
            false => "the command does not print the text to match".into(),
        }))
    }

    fn run(&self, text: &[u8], limit: Duration) -> Result<process::Finished> {
        let folder = Scratch::new()?;
        let path = folder.path().join(&self.name);
        std::fs::write(&path, text)?;
        let words = [&self.words[..], &[path.into()]].concat();
        process::run(
            process::command(&words)?,
            limit.min(self.timeout),
            &self.stop,
        )
    }

    /// How it ended, if it did end and printed what it must.
    fn failure(&self, finished: &process::Finished) -> Option<Failure> {
        let shows = |text: &str, wanted: &Option<String>| {
            wanted.as_ref().is_none_or(|wanted| text.contains(wanted))
        };
        let matches =
            shows(&finished.out, &self.match_out) && shows(&finished.err, &self.match_err);
        (finished.exit.is_some() && matches)
            .then(|| Failure::new(Kind::Crash, Evidence::Observed, finished.ending()))
    }
}

impl<P> Test<P> for CommandTest {
    fn confirm(&mut self, candidate: &Candidate<P>) -> Result<Run> {
        self.probe(candidate, self.timeout, true)
    }

    fn probe(&mut self, candidate: &Candidate<P>, limit: Duration, _: bool) -> Result<Run> {
        let finished = self.run(candidate.text.as_bytes(), limit)?;
        Ok(Run {
            failure: self.failure(&finished),
            elapsed: finished.elapsed,
            edges: Vec::new(),
        })
    }
}
