//! One worker: runs searches one after another, and hands what they find to triage.

use super::duel::{Duel, Measured, Score, slow_failure, slowest};
use super::record::Scored;
use super::strategy::{Proposal, Search};
use super::{Hunt, slowdown};
use crate::base::{Entropy, Family, Limits};
use crate::runner::process;
use crate::smt::{Program, Smt};
use crate::triage::Triager;
use anyhow::Result;
use std::time::{Duration, Instant};

/// The shares of a worker's time that slow inputs, and other failures, may take to be reduced.
const SLOW_SHARE: f64 = 0.5;
const TRIAGE_SHARE: f64 = 0.1;
/// With the target at its limit and the references this close to nothing, a search has no more to gain.
const SATURATED: f64 = 0.95;

/// So many inputs may wait to be confirmed.
const WAITING: usize = 20;

pub struct Worker<'a> {
    hunt: &'a Hunt,
    duel: Duel,
    triager: Triager<Smt>,
    /// Those that findings are recorded with.
    limits: Limits,
    entropy: Entropy,
    started: Instant,
    slow_time: Duration,
    triage_time: Duration,
}

impl<'a> Worker<'a> {
    pub fn new(hunt: &'a Hunt, seed: u64) -> Worker<'a> {
        let scale = hunt.record().comparison.scale;
        Worker {
            hunt,
            limits: scale.limits(scale.limit, Duration::ZERO),
            duel: Duel::new(&hunt.solvers, scale),
            triager: Triager::new(
                &hunt.directory.root,
                hunt.solvers.clone(),
                process::stop_flag(),
            ),
            entropy: Entropy::new(seed),
            started: Instant::now(),
            slow_time: Duration::ZERO,
            triage_time: Duration::ZERO,
        }
    }

    pub fn run(&mut self) -> Result<()> {
        while !self.hunt.is_over() {
            while self.slow_time <= self.started.elapsed().mul_f64(SLOW_SHARE) && self.settle()? {}
            self.search()?;
        }
        // Once its tests are done there is no deadline.
        while self.settle()? {}
        self.triager.flush()
    }

    fn search(&mut self) -> Result<()> {
        let (hunt, scale) = (self.hunt, self.duel.scale);
        let (mut search, mut file, mut suspect) = (Search::new(hunt.plan.strategy), None, None);
        let saturated = |search: &Search| {
            search
                .best()
                .is_some_and(|(_, best)| best.margin >= SATURATED * 2.0 * scale.limit)
        };
        while !search.has_stalled(scale.limit) && !saturated(&search) && !hunt.is_over() {
            let Proposal { instance, change } = self
                .entropy
                .draw(|choices| search.propose(&hunt.grammar, &hunt.record().bandit, choices));
            // A timeout's score is fixed, so only the references' noise is in such a margin.
            let step = |score: &Score| {
                scale.step(if score.costs[0] > scale.limit {
                    slowest(&score.costs)
                } else {
                    score.costs[0]
                })
            };
            let (program, bar) = (
                hunt.grammar.program(&instance),
                search.weakest().map(|score| score.margin + step(score)),
            );
            // An input that the references find much harder is a poor start.
            let measured = self.duel.measure(&program, bar.unwrap_or(-scale.brief()))?;
            self.triage()?;
            if process::stopping() {
                break;
            }
            self.credit(&measured, change);
            let score = if let Measured::Above(score) = measured {
                Some(score)
            } else {
                None
            };
            // A wider margin may have a narrower gap.
            if score
                .as_ref()
                .is_some_and(|score| score.has_gap(hunt.plan.gap, &scale))
            {
                suspect = Some(Smt::print(&program));
            }
            if search.learn(instance, score)
                && let Some((_, Score { margin, costs })) = search
                    .best()
                    .filter(|(_, best)| best.margin > scale.floor())
            {
                let input = Scored {
                    file: hunt.directory.store::<Smt>(&program)?,
                    margin: *margin,
                    costs: costs.clone(),
                };
                let last = file.replace(input.file.clone());
                let unlisted = hunt
                    .record()
                    .enter(input, last.as_deref(), hunt.elapsed_s());
                unlisted
                    .iter()
                    .for_each(|name| _ = std::fs::remove_file(hunt.directory.corpus().join(name)));
            }
        }
        let waiting = &mut hunt.record().unconfirmed;
        waiting.extend(suspect.filter(|text| waiting.len() < WAITING && !waiting.contains(text)));
        Ok(())
    }

    /// Confirms and reduces an input that seemed slow. It stays on record until that is done. False if none waits.
    fn settle(&mut self) -> Result<bool> {
        let Some(text) = self
            .hunt
            .record()
            .take_unconfirmed()
            .filter(|_| !process::stopping())
        else {
            return Ok(false);
        };
        if let Ok(parsed) = Smt::parse(text.as_bytes()) {
            self.slow(&parsed.program)?;
        }
        self.hunt
            .record()
            .unconfirmed
            .retain(|other| *other != text || process::stopping());
        self.hunt.record().taken.retain(|other| *other != text);
        Ok(true)
    }

    fn credit(&self, measured: &Measured, change: Option<(String, &str, f64)>) {
        let mut record = self.hunt.record();
        record.tests += 1;
        record.unscored += u64::from(matches!(measured, Measured::Void));
        let Some((added, removed, before)) = change else {
            return;
        };
        record.bandit.reward(
            &added,
            matches!(measured, Measured::Above(score) if score.margin > before),
        );
        if let (Measured::Below(most), true) = (measured, before > self.duel.scale.floor()) {
            record.bandit.reward(removed, *most < before / 2.0);
        }
    }

    fn slow(&mut self, program: &Program) -> Result<()> {
        let (hunt, start) = (self.hunt, Instant::now());
        if let Some(group) = self.triager.explanation(program, &slow_failure())? {
            // It may have been fixed since, so only a confirmed input counts.
            if self.duel.confirm(program, hunt.plan.gap)?.is_some() {
                self.triager.count(&group)?;
            }
        } else if let Some(mut reduction) =
            slowdown::reduce(&hunt.solvers, &mut self.duel, program, hunt.plan.gap)?
        {
            reduction
                .failure
                .detail
                .extend(hunt.record().warning.clone());
            self.triager.file_slow(
                &Smt::print(program),
                &reduction,
                (hunt.plan.gap, self.limits),
                hunt.elapsed_s(),
                start.elapsed(),
            )?;
        }
        self.slow_time += start.elapsed();
        self.triage()
    }

    fn triage(&mut self) -> Result<()> {
        let start = Instant::now();
        for (program, failure) in std::mem::take(&mut self.duel.failures) {
            self.triager
                .file(&program, &failure, self.limits, self.hunt.elapsed_s())?;
        }
        self.triager.flush()?;
        if let Some(budget) = self
            .started
            .elapsed()
            .mul_f64(TRIAGE_SHARE)
            .checked_sub(self.triage_time)
        {
            self.triager.work(budget.min(Duration::from_secs(2)))?;
        }
        self.triage_time += start.elapsed();
        Ok(())
    }
}
