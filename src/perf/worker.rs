//! Runs one worker: it makes searches one after another, and hands what they find to triage.

use super::PerfCampaign;
use super::compare::{Comparator, Score, slow_failure};
use super::record::ScoredInput;
use super::scale::Scale;
use super::slowdown::Confirmed;
use super::strategy::{Search, Strategy};
use crate::base::{Entropy, Family, Limits};
use crate::process;
use crate::smt::{Program, Smt};
use crate::triage::Triager;
use anyhow::Result;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

/// The share of a worker's time that may go to confirming and reducing slow inputs.
const SLOW_INPUT_SHARE: f64 = 0.5;
/// The share of a worker's time that may go to other failures, such as wrong answers.
const TRIAGE_SHARE: f64 = 0.1;
/// The longest that work on other failures may interrupt a search.
const MAX_TRIAGE_PAUSE: Duration = Duration::from_secs(2);

pub struct Worker<'a> {
    campaign: &'a PerfCampaign,
    /// Scores inputs, in the search's unit.
    scorer: Comparator,
    /// Confirms slowdowns, by the clock.
    timer: Comparator,
    triager: Triager<Smt>,
    /// The limits that wrong answers and crashes are recorded with.
    limits: Limits,
    entropy: Entropy,
    started: Instant,
    slow_input_time: Duration,
    triage_time: Duration,
}

impl<'a> Worker<'a> {
    pub fn new(campaign: &'a PerfCampaign, seed: u64) -> Worker<'a> {
        let scale = campaign.record().comparison.scale;
        Worker {
            campaign,
            limits: scale.limits(scale.limit, Duration::ZERO),
            scorer: Comparator::new(&campaign.solvers, scale),
            timer: Comparator::new(&campaign.solvers, Scale::seconds(scale.limits)),
            triager: Triager::new(
                &campaign.directory.root,
                campaign.solvers.clone(),
                process::stop_flag(),
            ),
            entropy: Entropy::new(seed),
            started: Instant::now(),
            slow_input_time: Duration::ZERO,
            triage_time: Duration::ZERO,
        }
    }

    pub fn run(&mut self) -> Result<()> {
        self.try_seeds()?;
        while !self.campaign.is_over() {
            self.confirm_within_share()?;
            self.search()?;
        }
        // If the campaign ended by `--runs`, there is no deadline, so all waiting inputs are confirmed.
        while self.confirm_next()? {}
        self.triager.flush()
    }

    /// Tests the user's seeds as they are. Each is timed too, since a work counter may miss what makes it slow.
    /// Reductions wait until all have been timed.
    fn try_seeds(&mut self) -> Result<()> {
        let campaign = self.campaign;
        let next_seed = || {
            let index = campaign.seeds_taken.fetch_add(1, Ordering::Relaxed);
            campaign.inputs.seeds.get(index)
        };
        let gap = campaign.plan.gap;
        let mut slow_seeds = Vec::new();
        while !campaign.is_over()
            && let Some(seed) = next_seed()
        {
            if let Some(score) = self.test(&seed.program)? {
                campaign.seeds_scored.fetch_add(1, Ordering::Relaxed);
                campaign.record().over_limit +=
                    u64::from(score.target_hit_limit(&self.scorer.scale));
                if score.margin > self.scorer.scale.floor() {
                    self.store_best(&seed.program, &score, None)?;
                }
            }
            if gap.is_finite() {
                let solvers = &campaign.solvers;
                slow_seeds.extend(Confirmed::new(
                    solvers,
                    &mut self.timer,
                    &seed.program,
                    gap,
                )?);
            }
        }
        let start = Instant::now();
        for slow in slow_seeds {
            match self.triager.explanation(&slow.program, &slow_failure())? {
                Some(finding) => self.triager.count(&finding)?,
                None => self.reduce_and_file(&slow)?,
            }
        }
        self.slow_input_time += start.elapsed();
        self.triage_failures()
    }

    fn search(&mut self) -> Result<()> {
        let campaign = self.campaign;
        let scale = self.scorer.scale;
        let mut search = Search::new(campaign.plan.strategy, scale);
        let mut widest_margin = scale.floor();
        let mut best_file = None;
        let mut best_with_gap = None;
        while !search.is_over() && !campaign.is_over() {
            // A mutation of a large seed takes a while, in which other workers must not wait for the record.
            let bandit = campaign.record().bandit.clone();
            let proposal = self
                .entropy
                .draw(|choices| search.propose(&campaign.inputs, &bandit, choices))?;
            let program = proposal.input.program.clone();
            let score = self.test(&program)?;
            if process::stopping() {
                break;
            }
            let is_best = search.record(proposal, score.as_ref(), &mut campaign.record().bandit);
            let Some(score) = score else { continue };
            if score.margin > widest_margin {
                widest_margin = score.margin;
                best_file = Some(self.store_best(&program, &score, best_file.as_deref())?);
            }
            if (is_best || best_with_gap.is_none()) && score.has_gap(campaign.plan.gap, &scale) {
                best_with_gap = Some(Smt::print(&program));
            }
            // The paper's search never ends, so its slow inputs cannot wait for that.
            if campaign.plan.strategy == Strategy::BanditFuzz
                && let Some(text) = best_with_gap.take().filter(|_| is_best)
            {
                campaign.record().add_unconfirmed(text);
                self.confirm_within_share()?;
            }
        }
        campaign.record().over_limit += u64::from(search.is_over_limit);
        if let Some(text) = best_with_gap {
            campaign.record().add_unconfirmed(text);
        }
        self.triage_failures()
    }

    /// Scores an input, and counts the test.
    fn test(&mut self, program: &Program) -> Result<Option<Score>> {
        let plan = &self.campaign.plan;
        let reference_limit = plan.strategy.reference_limit(&self.scorer.scale, plan.gap);
        let score = self.scorer.measure(program, reference_limit)?;
        if !self.scorer.failures.is_empty() {
            self.triage_failures()?;
        }
        if process::stopping() {
            return Ok(None);
        }
        self.campaign.record().count_test(score.is_some());
        Ok(score)
    }

    /// Stores a search's best input in place of its `previous` one, and gives the name of its file.
    fn store_best(
        &self,
        program: &Program,
        score: &Score,
        previous: Option<&str>,
    ) -> Result<String> {
        let campaign = self.campaign;
        let file = campaign.directory.store::<Smt>(program)?;
        let input = ScoredInput {
            file: file.clone(),
            margin: score.margin,
            costs: score.costs.clone(),
        };
        let unlisted = campaign
            .record()
            .add_input(input, previous, campaign.elapsed_s());
        for name in unlisted {
            _ = std::fs::remove_file(campaign.directory.corpus().join(name));
        }
        Ok(file)
    }

    fn confirm_within_share(&mut self) -> Result<()> {
        while self.slow_input_time <= self.started.elapsed().mul_f64(SLOW_INPUT_SHARE)
            && self.confirm_next()?
        {}
        Ok(())
    }

    /// Confirms and reduces an input that seemed slow. Gives false if none is waiting.
    fn confirm_next(&mut self) -> Result<bool> {
        if process::stopping() {
            return Ok(false);
        }
        let Some(text) = self.campaign.record().claim_unconfirmed() else {
            return Ok(false);
        };
        let is_filed = match Smt::parse(text.as_bytes()) {
            Ok(parsed) => self.file_if_slow(&parsed.program)?,
            Err(_) => false,
        };
        // An input whose confirmation was cut short stays on record, for the next run.
        if is_filed || !process::stopping() {
            self.campaign.record().remove_unconfirmed(&text);
        }
        Ok(true)
    }

    /// Gives true if the input is confirmed to be slow.
    fn file_if_slow(&mut self, program: &Program) -> Result<bool> {
        let campaign = self.campaign;
        let gap = campaign.plan.gap;
        let start = Instant::now();
        let mut is_slow = false;
        if let Some(finding) = self.triager.explanation(program, &slow_failure())? {
            // That finding's bug may have been fixed since, so the input counts with it only if it is confirmed.
            if self.timer.confirm(program, gap)?.is_some() {
                self.triager.count(&finding)?;
                is_slow = true;
            }
        } else if let Some(slow) = Confirmed::new(&campaign.solvers, &mut self.timer, program, gap)?
        {
            self.reduce_and_file(&slow)?;
            is_slow = true;
        }
        self.slow_input_time += start.elapsed();
        self.triage_failures()?;
        Ok(is_slow)
    }

    fn reduce_and_file(&mut self, slow: &Confirmed) -> Result<()> {
        let campaign = self.campaign;
        let gap = campaign.plan.gap;
        let start = Instant::now();
        let mut reduction = slow.reduce(&mut self.timer, gap)?;
        let warning = campaign.record().warning.clone();
        reduction.failure.detail.extend(warning);
        self.triager.file_slow(
            &Smt::print(&slow.program),
            &reduction,
            (gap, self.timer.scale.limits),
            campaign.elapsed_s(),
            start.elapsed(),
        )
    }

    /// Files the wrong answers and crashes that were met, and reduces them as far as their share of time allows.
    fn triage_failures(&mut self) -> Result<()> {
        let start = Instant::now();
        self.scorer.failures.append(&mut self.timer.failures);
        for (program, failure) in std::mem::take(&mut self.scorer.failures) {
            self.triager
                .file(&program, &failure, self.limits, self.campaign.elapsed_s())?;
        }
        self.triager.flush()?;
        let allowed = self.started.elapsed().mul_f64(TRIAGE_SHARE);
        if let Some(budget) = allowed.checked_sub(self.triage_time) {
            self.triager.work(budget.min(MAX_TRIAGE_PAUSE))?;
        }
        self.triage_time += start.elapsed();
        Ok(())
    }
}
