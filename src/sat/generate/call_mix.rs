//! Chooses the calls that one program may use: a random subset of those that the solver offers, as in swarm testing.

use crate::base::{Choices, Profile};
use crate::sat::Verb;

/// A call that may stand anywhere in a program.
struct Extra {
    verb: Verb,
    /// The share of programs that use it.
    share: f64,
    /// Its weight among the extra calls of such a program.
    weight: f64,
}

const fn extra(verb: Verb, share: f64, weight: f64) -> Extra {
    Extra {
        verb,
        share,
        weight,
    }
}

const EXTRAS: &[Extra] = &[
    extra(Verb::Simplify, 0.7, 2.0),
    extra(Verb::Propagate, 0.2, 2.0),
    extra(Verb::Lookahead, 0.1, 1.0),
    extra(Verb::Cubes, 0.01, 1.0),
    extra(Verb::Copy, 0.02, 1.0),
    extra(Verb::Assume, 0.2, 1.0),
    extra(Verb::Constrain, 0.3, 3.0),
    extra(Verb::ResetAssumptions, 0.1, 0.5),
    extra(Verb::ResetConstraint, 0.1, 0.5),
    extra(Verb::Flip, 0.2, 3.0),
    extra(Verb::Flippable, 0.1, 1.0),
    extra(Verb::Fixed, 0.2, 1.0),
    extra(Verb::Traverse, 0.08, 0.5),
    extra(Verb::Inspect, 0.03, 1.0),
    extra(Verb::Freeze, 0.3, 2.0),
    extra(Verb::Melt, 0.3, 2.0),
    extra(Verb::Phase, 0.2, 1.0),
    extra(Verb::Unphase, 0.1, 1.0),
    extra(Verb::Declare, 0.1, 0.5),
    extra(Verb::Optimize, 0.03, 0.5),
    extra(Verb::LimitConflicts, 0.1, 0.7),
    extra(Verb::LimitDecisions, 0.05, 0.7),
    extra(Verb::LimitTicks, 0.05, 0.7),
    extra(Verb::LimitPreprocessing, 0.4, 3.0),
    extra(Verb::LimitLocalSearch, 0.15, 2.0),
    extra(Verb::Terminate, 0.15, 1.5),
    extra(Verb::Learn, 0.1, 1.0),
    extra(Verb::Listen, 0.1, 1.0),
    extra(Verb::FlushProof, 0.1, 0.5),
];

/// The further calls of programs with an external propagator.
const PROPAGATOR_EXTRAS: &[Extra] = &[
    extra(Verb::Connect, 0.6, 1.0),
    extra(Verb::Disconnect, 0.3, 1.0),
    extra(Verb::Observe, 0.6, 2.0),
    extra(Verb::Unobserve, 0.3, 1.0),
    extra(Verb::Decide, 0.5, 3.0),
    extra(Verb::Backtrack, 0.5, 3.0),
];

/// The calls that give a clause to the solver.
const CLAUSE_VERBS: [Verb; 4] = [Verb::Add, Verb::Lemma, Verb::LazyLemma, Verb::ReasonLemma];

/// The calls of one program, and how often each is made.
pub struct CallMix {
    extras: Vec<Verb>,
    extra_weights: Vec<f64>,
    /// A weight for each of `CLAUSE_VERBS`.
    clause_weights: [f64; 4],
}

impl CallMix {
    pub fn draw(choices: &mut Choices, profile: &Profile, has_propagator: bool) -> CallMix {
        let candidates = EXTRAS
            .iter()
            .chain(PROPAGATOR_EXTRAS.iter().filter(|_| has_propagator));
        let chosen =
            candidates.filter(|extra| choices.chance(extra.share) && profile.supports(extra.verb));
        let (extras, extra_weights) = chosen.map(|extra| (extra.verb, extra.weight)).unzip();
        let clause_weights = CLAUSE_VERBS.map(|verb| match verb {
            Verb::Add => choices.one_of([0.2, 1.0, 5.0]),
            _ if has_propagator && profile.supports(verb) => choices.one_of([0.0, 0.2, 1.0]),
            _ => 0.0,
        });
        CallMix {
            extras,
            extra_weights,
            clause_weights,
        }
    }

    /// Draws one of the extra calls, if the program has any.
    pub fn extra(&self, choices: &mut Choices) -> Option<Verb> {
        self.extras
            .get(choices.weighted(&self.extra_weights))
            .copied()
    }

    pub fn has(&self, verb: Verb) -> bool {
        self.extras.contains(&verb)
    }

    /// Draws the call that gives the next clause to the solver.
    pub fn clause_verb(&self, choices: &mut Choices) -> Verb {
        if self.clause_weights[1..] == [0.0; 3] {
            Verb::Add
        } else {
            CLAUSE_VERBS[choices.weighted(&self.clause_weights)]
        }
    }
}
