//! The threads that run candidates. They last for a whole shift, because a runner dies with the thread that forked it.

use super::{Candidate, Run, Test, Tests};
use anyhow::{Context, Result};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::Scope;
use std::time::Duration;

struct Helper<P> {
    orders: Sender<(Candidate<P>, Duration, bool)>,
    runs: Receiver<Result<Run>>,
}

pub struct Crew<P> {
    /// The calling thread's test.
    pub own: Box<dyn Test<P>>,
    helpers: Vec<Helper<P>>,
}

impl<P: Send + Sync + 'static> Crew<P> {
    pub fn hire<'s>(scope: &'s Scope<'s, '_>, tests: Tests<'s, P>, jobs: usize) -> Result<Crew<P>> {
        let hire = |_| {
            let ((orders, inbox), (outbox, runs)) = (channel(), channel());
            // A send fails only once the crew is gone, and then no more orders come.
            scope.spawn(move || match tests() {
                Ok(mut test) => {
                    for (candidate, limit, alone) in inbox {
                        _ = outbox.send(test.probe(&candidate, limit, alone));
                    }
                }
                Err(error) => _ = outbox.send(Err(error)),
            });
            Helper { orders, runs }
        };
        Ok(Crew {
            own: tests()?,
            helpers: (1..jobs).map(hire).collect(),
        })
    }

    pub fn size(&self) -> usize {
        self.helpers.len() + 1
    }

    /// One run for each candidate, in order.
    pub fn probe(
        &mut self,
        candidates: &[Candidate<P>],
        limit: Duration,
        alone: bool,
    ) -> Result<Vec<Run>> {
        let mut runs = Vec::new();
        for batch in candidates.chunks(self.size()) {
            for (helper, candidate) in self.helpers.iter().zip(&batch[1..]) {
                // A helper that has quit has left its reason in `runs`.
                let _ = helper.orders.send((candidate.clone(), limit, alone));
            }
            runs.push(self.own.probe(&batch[0], limit, alone)?);
            for helper in &self.helpers[..batch.len() - 1] {
                runs.push(helper.runs.recv().context("a reduction thread died")??);
            }
        }
        Ok(runs)
    }
}
