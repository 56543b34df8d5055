//! Divides a worker's time into the fixed shares that its family asks for. The share that is furthest behind makes the
//! next test, from one of its own generators and mutators.

use super::Plan;
use super::source_scheduler::{FOCUS_SHARE, SourceScheduler};
use crate::base::{Family, TestKind, TimeShareSpec, Work};
use std::ops::{Index, IndexMut};

/// A share with `Work::Deep` starts as if it had already had this many seconds.
const DEEP_DELAY_S: f64 = 2.0;

/// One fixed share of a worker's time, and the generators and mutators that compete for it.
pub struct TimeShare {
    /// The family's description of this share.
    pub rules: &'static TimeShareSpec,
    /// The kind of its tests: that of `rules`, unless the user asked for a narrower one.
    pub kind: TestKind,
    pub sources: SourceScheduler,
    /// Its size, relative to the other shares.
    size: f64,
    seconds_behind: f64,
}

/// All the shares of one worker's time.
pub struct TimeShares(Vec<TimeShare>);

impl TimeShares {
    /// Leaves out the shares that have no source under this plan.
    pub fn new<F: Family>(plan: &Plan, has_coverage: bool) -> TimeShares {
        let is_listed = |name| {
            F::TIME_SHARES
                .iter()
                .any(|rules| rules.sources.contains(&name))
        };
        let mut shares = Vec::new();
        for rules in F::TIME_SHARES {
            let takes_the_rest = rules.sources.is_empty();
            let belongs = |name| {
                if takes_the_rest {
                    !is_listed(name)
                } else {
                    rules.sources.contains(&name)
                }
            };
            let sources = F::sources().zip(plan.source_weights::<F>());
            let weights = Vec::from_iter(
                sources.map(|((name, _), weight)| if belongs(name) { weight } else { 0.0 }),
            );
            // Nothing would be left of an inspection's test without its inspection.
            let only_inspects = rules.kind == TestKind::Inspection && !takes_the_rest;
            if weights.iter().all(|&weight| weight <= 0.0)
                || (only_inspects && plan.kind < rules.kind)
            {
                continue;
            }
            shares.push(TimeShare {
                rules,
                kind: rules.kind.min(plan.kind),
                sources: SourceScheduler::new(weights),
                size: if has_coverage {
                    rules.share
                } else {
                    rules.share_without_coverage
                },
                seconds_behind: match rules.work {
                    Work::Deep => -DEEP_DELAY_S,
                    _ => 0.0,
                },
            });
        }
        TimeShares(shares)
    }

    pub fn furthest_behind(&self) -> Option<usize> {
        (0..self.0.len()).min_by(|&a, &b| {
            self.0[b]
                .seconds_behind
                .total_cmp(&self.0[a].seconds_behind)
        })
    }

    /// Notes that one share has had this many seconds. With a focus, most of the time is owed to the shares that reach it.
    pub fn spend(&mut self, spender: usize, seconds: f64) {
        let focus_weights = Vec::from_iter(
            self.0
                .iter()
                .map(|share| share.size * share.sources.mean_focus_score()),
        );
        let total_focus_weight: f64 = focus_weights.iter().sum();
        let total_size: f64 = self.0.iter().map(|share| share.size).sum();
        for (share, focus_weight) in self.0.iter_mut().zip(focus_weights) {
            let mut owed = share.size / total_size;
            if total_focus_weight > 0.0 {
                owed = (1.0 - FOCUS_SHARE) * owed + FOCUS_SHARE * focus_weight / total_focus_weight;
            }
            share.seconds_behind += seconds * owed;
        }
        self.0[spender].seconds_behind -= seconds;
    }
}

impl Index<usize> for TimeShares {
    type Output = TimeShare;

    fn index(&self, index: usize) -> &TimeShare {
        &self.0[index]
    }
}

impl IndexMut<usize> for TimeShares {
    fn index_mut(&mut self, index: usize) -> &mut TimeShare {
        &mut self.0[index]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::smt::Smt;

    /// The part of the time that goes to the `chosen` shares, where the shares' tests differ widely in cost.
    fn time_of(plan: &Plan, has_coverage: bool, chosen: impl Fn(&TimeShare) -> bool) -> f64 {
        let mut shares = TimeShares::new::<Smt>(plan, has_coverage);
        let mut total = 0.0;
        let mut of_chosen = 0.0;
        for _ in 0..20_000 {
            let share = shares.furthest_behind().unwrap();
            let cost = [0.2, 0.001, 0.03][share % 3];
            total += cost;
            if chosen(&shares[share]) {
                of_chosen += cost;
            }
            shares.spend(share, cost);
        }
        of_chosen / total
    }

    #[test]
    fn most_time_is_plain_little_is_inspection_and_the_papers_get_their_share() {
        let plan = Plan::for_test("".as_ref(), 1);
        for has_coverage in [false, true] {
            assert!(time_of(&plan, has_coverage, |share| share.kind == TestKind::Plain) > 0.55);
            assert!(
                time_of(&plan, has_coverage, |share| share.kind
                    == TestKind::Inspection)
                    < 0.1
            );
            assert!(
                time_of(&plan, has_coverage, |share| share
                    .rules
                    .sources
                    .contains(&"storm"))
                    > 0.17
            );
        }
    }

    #[test]
    fn a_plain_campaign_has_only_plain_shares() {
        let plan = Plan {
            kind: TestKind::Plain,
            ..Plan::for_test("".as_ref(), 1)
        };
        let is_not_plain = |share: &TimeShare| {
            share.kind != TestKind::Plain || share.rules.sources.contains(&"inspection")
        };
        assert_eq!(time_of(&plan, true, is_not_plain), 0.0);
    }
}
