//! Runs one worker: it makes searches one after another, and hands what they find to triage.

use super::compare::{Comparator, Measurement, Score, slow_failure};
use super::record::ScoredInput;
use super::strategy::{Proposal, Search};
use super::{PerfCampaign, slowdown};
use crate::base::{Entropy, Family, Limits};
use crate::process;
use crate::smt::{Program, Smt};
use crate::triage::Triager;
use anyhow::Result;
use std::time::{Duration, Instant};

/// The share of a worker's time that may go to confirming and reducing slow inputs.
const SLOW_INPUT_SHARE: f64 = 0.5;
/// The share of a worker's time that may go to other failures, such as wrong answers.
const TRIAGE_SHARE: f64 = 0.1;
/// The longest that work on other failures may interrupt a search.
const MAX_TRIAGE_PAUSE: Duration = Duration::from_secs(2);

pub struct Worker<'a> {
    campaign: &'a PerfCampaign,
    comparator: Comparator,
    triager: Triager<Smt>,
    /// The limits that findings are recorded with.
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
            comparator: Comparator::new(&campaign.solvers, scale),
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
        while !self.campaign.is_over() {
            while self.slow_input_time <= self.started.elapsed().mul_f64(SLOW_INPUT_SHARE)
                && self.confirm_next()?
            {}
            self.search()?;
        }
        // If the campaign ended by `--runs`, there is no deadline, so all waiting inputs are confirmed.
        while self.confirm_next()? {}
        self.triager.flush()
    }

    fn search(&mut self) -> Result<()> {
        let campaign = self.campaign;
        let scale = self.comparator.scale;
        let mut search = Search::new(campaign.plan.strategy, scale);
        let mut best_file = None;
        let mut last_with_gap = None;
        while !search.is_over() && !campaign.is_over() {
            let Proposal {
                instance,
                replacement,
            } = self.entropy.draw(|choices| {
                search.propose(&campaign.grammar, &campaign.record().bandit, choices)
            });
            let program = campaign.grammar.program(&instance);
            // An input that the references find much harder than the target does is a poor start.
            let threshold = search
                .score_to_beat()
                .map_or(-scale.negligible(), |score| score.margin_to_beat(&scale));
            let measurement = self.comparator.measure(&program, threshold)?;
            self.triage_failures()?;
            if process::stopping() {
                break;
            }
            campaign
                .record()
                .count_test(&measurement, replacement.as_ref());
            let score = match measurement {
                Measurement::Above(score) => Some(score),
                _ => None,
            };
            // The margin is a difference and the gap a ratio, so a later, better input may lack the gap.
            if score
                .as_ref()
                .is_some_and(|score| score.has_gap(campaign.plan.gap, &scale))
            {
                last_with_gap = Some(Smt::print(&program));
            }
            if search.record(instance, score)
                && let Some(best) = search
                    .best_score()
                    .filter(|best| best.margin > scale.floor())
            {
                best_file = Some(self.store_best(&program, best, best_file.as_deref())?);
            }
        }
        if let Some(text) = last_with_gap {
            campaign.record().add_unconfirmed(text);
        }
        Ok(())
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

    /// Confirms and reduces an input that seemed slow. Gives false if none is waiting.
    fn confirm_next(&mut self) -> Result<bool> {
        if process::stopping() {
            return Ok(false);
        }
        let Some(text) = self.campaign.record().claim_unconfirmed() else {
            return Ok(false);
        };
        if let Ok(parsed) = Smt::parse(text.as_bytes()) {
            self.file_if_slow(&parsed.program)?;
        }
        // An input whose confirmation was cut short stays on record, for the next run.
        if !process::stopping() {
            self.campaign.record().remove_unconfirmed(&text);
        }
        Ok(true)
    }

    fn file_if_slow(&mut self, program: &Program) -> Result<()> {
        let campaign = self.campaign;
        let gap = campaign.plan.gap;
        let start = Instant::now();
        if let Some(finding) = self.triager.explanation(program, &slow_failure())? {
            // That finding's bug may have been fixed since, so the input counts with it only if it is confirmed.
            if self.comparator.confirm(program, gap)?.is_some() {
                self.triager.count(&finding)?;
            }
        } else if let Some(mut reduction) =
            slowdown::reduce(&campaign.solvers, &mut self.comparator, program, gap)?
        {
            reduction
                .failure
                .detail
                .extend(campaign.record().warning.clone());
            self.triager.file_slow(
                &Smt::print(program),
                &reduction,
                (gap, self.limits),
                campaign.elapsed_s(),
                start.elapsed(),
            )?;
        }
        self.slow_input_time += start.elapsed();
        self.triage_failures()
    }

    /// Files the wrong answers and crashes that were met, and reduces them as far as their share of time allows.
    fn triage_failures(&mut self) -> Result<()> {
        let start = Instant::now();
        for (program, failure) in std::mem::take(&mut self.comparator.failures) {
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
