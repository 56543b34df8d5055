//! The calls that one program may use: a random part of those that the solver offers (swarm testing).

use crate::base::{Choices, Profile};
use crate::sat::{Verb, group};

/// For calls that go anywhere: the share of programs that use one, and its weight in those.
const EXTRAS: [(Verb, f64, f64); 29] = [
    (Verb::Simplify, 0.7, 2.0),
    (Verb::Propagate, 0.2, 2.0),
    (Verb::Lookahead, 0.1, 1.0),
    (Verb::Cubes, 0.01, 1.0),
    (Verb::Copy, 0.02, 1.0),
    (Verb::Assume, 0.2, 1.0),
    (Verb::Constrain, 0.3, 3.0),
    (Verb::ResetAssumptions, 0.1, 0.5),
    (Verb::ResetConstraint, 0.1, 0.5),
    (Verb::Flip, 0.2, 3.0),
    (Verb::Flippable, 0.1, 1.0),
    (Verb::Fixed, 0.2, 1.0),
    (Verb::Traverse, 0.08, 0.5),
    (Verb::Inspect, 0.03, 1.0),
    (Verb::Freeze, 0.3, 2.0),
    (Verb::Melt, 0.3, 2.0),
    (Verb::Phase, 0.2, 1.0),
    (Verb::Unphase, 0.1, 1.0),
    (Verb::Declare, 0.1, 0.5),
    (Verb::Optimize, 0.03, 0.5),
    (Verb::LimitConflicts, 0.1, 0.7),
    (Verb::LimitDecisions, 0.05, 0.7),
    (Verb::LimitTicks, 0.05, 0.7),
    (Verb::LimitPreprocessing, 0.4, 3.0),
    (Verb::LimitLocalSearch, 0.15, 2.0),
    (Verb::Terminate, 0.15, 1.5),
    (Verb::Learn, 0.1, 1.0),
    (Verb::Listen, 0.1, 1.0),
    (Verb::FlushProof, 0.1, 0.5),
];

/// The same, for programs with an external propagator.
const PROPAGATOR: [(Verb, f64, f64); 6] = [
    (Verb::Connect, 0.6, 1.0),
    (Verb::Disconnect, 0.3, 1.0),
    (Verb::Observe, 0.6, 2.0),
    (Verb::Unobserve, 0.3, 1.0),
    (Verb::Decide, 0.5, 3.0),
    (Verb::Backtrack, 0.5, 3.0),
];

pub struct Menu {
    verbs: Vec<Verb>,
    weights: Vec<f64>,
    /// How likely a clause goes by `add`, or by each kind of lemma.
    deliveries: [f64; 4],
}

impl Menu {
    const DELIVERIES: [Verb; 4] = [Verb::Add, Verb::Lemma, Verb::LazyLemma, Verb::ReasonLemma];

    pub fn draw(choices: &mut Choices, profile: &Profile, propagator: bool) -> Menu {
        let offers = |verb: Verb| profile.has(group::CALL, verb.name());
        let rows = EXTRAS
            .iter()
            .chain(PROPAGATOR.iter().filter(|_| propagator));
        let chosen = rows.filter(|row| choices.chance(row.1) && offers(row.0));
        let (verbs, weights) = chosen.map(|row| (row.0, row.2)).unzip();
        let deliveries = Self::DELIVERIES.map(|verb| match verb {
            Verb::Add => choices.one_of([0.2, 1.0, 5.0]),
            _ if propagator && offers(verb) => choices.one_of([0.0, 0.2, 1.0]),
            _ => 0.0,
        });
        Menu {
            verbs,
            weights,
            deliveries,
        }
    }

    pub fn extra(&self, choices: &mut Choices) -> Option<Verb> {
        self.verbs.get(choices.weighted(&self.weights)).copied()
    }

    pub fn has(&self, verb: Verb) -> bool {
        self.verbs.contains(&verb)
    }

    pub fn delivery(&self, choices: &mut Choices) -> Verb {
        if self.deliveries[1..] == [0.0; 3] {
            Verb::Add
        } else {
            Self::DELIVERIES[choices.weighted(&self.deliveries)]
        }
    }
}
