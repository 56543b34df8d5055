//! The threads that run candidates. They last for a whole slice, because a runner dies with the thread that forked it.

use super::{Candidate, Run, Test, TestFactory};
use anyhow::{Context, Result};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::Scope;
use std::time::Duration;

/// The arguments of `Test::probe`.
struct Request<P> {
    candidate: Candidate<P>,
    limit: Duration,
    isolated: bool,
}

struct Thread<P> {
    requests: Sender<Request<P>>,
    runs: Receiver<Result<Run>>,
}

pub struct TestPool<P> {
    /// The calling thread's test.
    pub local: Box<dyn Test<P>>,
    threads: Vec<Thread<P>>,
}

impl<P: Send + Sync + 'static> TestPool<P> {
    /// A pool that runs `jobs` candidates at once, one of them on the calling thread.
    pub fn start<'s>(
        scope: &'s Scope<'s, '_>,
        tests: TestFactory<'s, P>,
        jobs: usize,
    ) -> Result<TestPool<P>> {
        let spawn = |_| {
            let (requests, inbox) = channel::<Request<P>>();
            let (outbox, runs) = channel();
            // A send fails only once the pool is gone, and then no more requests come.
            scope.spawn(move || match tests() {
                Ok(mut test) => {
                    for request in inbox {
                        let run = test.probe(&request.candidate, request.limit, request.isolated);
                        _ = outbox.send(run);
                    }
                }
                Err(error) => _ = outbox.send(Err(error)),
            });
            Thread { requests, runs }
        };
        Ok(TestPool {
            local: tests()?,
            threads: (1..jobs).map(spawn).collect(),
        })
    }

    pub fn size(&self) -> usize {
        self.threads.len() + 1
    }

    /// Runs each candidate once, and gives the runs in the same order.
    pub fn probe(
        &mut self,
        candidates: &[Candidate<P>],
        limit: Duration,
        isolated: bool,
    ) -> Result<Vec<Run>> {
        let mut runs = Vec::new();
        for batch in candidates.chunks(self.size()) {
            for (thread, candidate) in self.threads.iter().zip(&batch[1..]) {
                // A thread that has quit has left its error in `runs`.
                let _ = thread.requests.send(Request {
                    candidate: candidate.clone(),
                    limit,
                    isolated,
                });
            }
            runs.push(self.local.probe(&batch[0], limit, isolated)?);
            for thread in &self.threads[..batch.len() - 1] {
                runs.push(thread.runs.recv().context("a reduction thread died")??);
            }
        }
        Ok(runs)
    }
}
