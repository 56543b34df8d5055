//! Holds each of a family's lanes to its share of the time. The lane that is furthest behind makes the next test.

use super::Plan;
use super::sources::{FOCUS_SHARE, SourceScheduler};
use crate::base::{Family, Lane, TestKind};

pub struct ScheduledLane {
    pub lane: &'static Lane,
    /// The lane's own kind, unless the user asked for less.
    pub kind: TestKind,
    pub sources: SourceScheduler,
    share: f64,
    /// Seconds by which it is behind its share.
    credit: f64,
}

pub struct Lanes(pub Vec<ScheduledLane>);

impl Lanes {
    /// The lanes that have a source under this plan. `blind` says that the target has no edge counters.
    pub fn new<F: Family>(plan: &Plan, blind: bool) -> Lanes {
        let is_named = |name| F::LANES.iter().any(|lane| lane.sources.contains(&name));
        let scheduled = |lane: &'static Lane| {
            let belongs = |name| {
                if lane.sources.is_empty() {
                    !is_named(name)
                } else {
                    lane.sources.contains(&name)
                }
            };
            let sources = F::sources().zip(plan.priors::<F>());
            let priors = Vec::from_iter(
                sources.map(|((name, _), prior)| if belongs(name) { prior } else { 0.0 }),
            );
            // Of a source that only inspects, nothing would be left.
            let ruled_out = plan.kind < lane.kind
                && lane.kind == TestKind::Inspection
                && !lane.sources.is_empty();
            (priors.iter().any(|&prior| prior > 0.0) && !ruled_out).then(|| ScheduledLane {
                lane,
                kind: lane.kind.min(plan.kind),
                sources: SourceScheduler::new(priors),
                share: if blind { lane.blind_share } else { lane.share },
                credit: 0.0,
            })
        };
        Lanes(F::LANES.iter().filter_map(scheduled).collect())
    }

    pub fn next(&self) -> Option<usize> {
        (0..self.0.len()).min_by(|&a, &b| self.0[b].credit.total_cmp(&self.0[a].credit))
    }

    /// Notes that a lane has had this many seconds.
    pub fn spend(&mut self, lane: usize, seconds: f64) {
        let by_focus = Vec::from_iter(
            self.0
                .iter()
                .map(|lane| lane.share * lane.sources.focus_rate().powi(3)),
        );
        let (total, total_focus) = (
            self.0.iter().map(|lane| lane.share).sum::<f64>(),
            by_focus.iter().sum::<f64>(),
        );
        for (own, focus) in self.0.iter_mut().zip(by_focus) {
            let aimed = if total_focus > 0.0 {
                FOCUS_SHARE * (focus / total_focus - own.share / total)
            } else {
                0.0
            };
            own.credit += seconds * (own.share / total + aimed);
        }
        self.0[lane].credit -= seconds;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::campaign::tests::plan;
    use crate::smt::Smt;

    /// Each lane's share of the time, where the lanes' tests differ widely in cost.
    fn shares(plan: &Plan, blind: bool) -> Vec<(TestKind, &'static Lane, f64)> {
        let mut lanes = Lanes::new::<Smt>(plan, blind);
        let mut spent = vec![0.0; lanes.0.len()];
        for _ in 0..20_000 {
            let lane = lanes.next().unwrap();
            let cost = [0.2, 0.001, 0.03][lane % 3];
            spent[lane] += cost;
            lanes.spend(lane, cost);
        }
        let total: f64 = spent.iter().sum();
        lanes
            .0
            .iter()
            .zip(spent)
            .map(|(lane, spent)| (lane.kind, lane.lane, spent / total))
            .collect()
    }

    #[test]
    fn most_time_is_plain_little_is_inspection_and_the_papers_get_their_share() {
        for blind in [false, true] {
            let shares = shares(&plan("".as_ref(), 1), blind);
            let of_kind = |kind| {
                shares
                    .iter()
                    .filter(|own| own.0 == kind)
                    .map(|own| own.2)
                    .sum::<f64>()
            };
            let papers: f64 = shares
                .iter()
                .filter(|own| own.1.sources.contains(&"storm"))
                .map(|own| own.2)
                .sum();
            assert!(
                of_kind(TestKind::Plain) > 0.55
                    && of_kind(TestKind::Inspection) < 0.1
                    && papers > 0.17
            );
        }
    }

    #[test]
    fn a_plain_campaign_has_only_plain_lanes() {
        let shares = shares(
            &Plan {
                kind: TestKind::Plain,
                ..plan("".as_ref(), 1)
            },
            false,
        );
        assert!(shares.iter().all(
            |(kind, lane, _)| *kind == TestKind::Plain && !lane.sources.contains(&"inspection")
        ));
    }
}
