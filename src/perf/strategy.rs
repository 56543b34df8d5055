//! Runs one search for the input with the widest margin: by the bandit of BanditFuzz's section 2.3, or by one of the
//! paper's baselines.
//!
//! Unlike in the paper, a gain must be more than noise, and a search ends once it stalls. The bandit keeps what it has
//! learned, and the next search starts from an input with constructs that have won.

use super::bandit::{Bandit, Replacement};
use super::compare::Score;
use super::scale::Scale;
use crate::base::Choices;
use crate::smt::generate::trees::{Grammar, Instance};
use serde::{Deserialize, Serialize};

/// A search ends after this many tests without a gain.
const MAX_STALLED_TESTS: u32 = 30;
/// It ends sooner once the target times out: most tests then cost a whole timeout, and the margin can hardly grow.
const MAX_STALLED_TESTS_AT_LIMIT: u32 = 5;
/// It also ends when the margin reaches this share of the widest that is possible.
const MAX_MARGIN_SHARE: f64 = 0.95;
/// How many constructs that have won the bandit puts into a new input.
const WINNERS_IN_NEW_INPUT: usize = 2;
/// How many inputs the genetic baseline keeps.
const GENETIC_POPULATION: usize = 4;
/// The share of the genetic baseline's tests that are generated, not mutated.
const GENETIC_NEW_SHARE: f64 = 0.3;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Strategy {
    /// Mutate the best input with the constructs that have paid off
    Bandit,
    /// Generate each input anew
    Random,
    /// Mutate the best input with constructs drawn uniformly
    Mutation,
    /// Keep the four best of generated and mutated inputs
    Genetic,
}

/// The next input to test.
pub struct Proposal {
    pub instance: Instance,
    /// How it was made, if it is a mutant.
    pub replacement: Option<Replacement>,
}

struct ScoredInstance {
    instance: Instance,
    score: Score,
}

pub struct Search {
    strategy: Strategy,
    scale: Scale,
    /// The best inputs so far, the widest margin first.
    population: Vec<ScoredInstance>,
    /// No input is tested twice. The bandit asks for one construct again and again, which may fit only a few places.
    tested: Vec<Instance>,
    tests_since_gain: u32,
}

impl Search {
    pub fn new(strategy: Strategy, scale: Scale) -> Search {
        Search {
            strategy,
            scale,
            population: Vec::new(),
            tested: Vec::new(),
            tests_since_gain: 0,
        }
    }

    pub fn best_score(&self) -> Option<&Score> {
        self.population.first().map(|member| &member.score)
    }

    /// The score that an input must beat to be kept; `None` while the population has room.
    pub fn score_to_beat(&self) -> Option<&Score> {
        let size = if self.strategy == Strategy::Genetic {
            GENETIC_POPULATION
        } else {
            1
        };
        self.population.get(size - 1).map(|member| &member.score)
    }

    pub fn is_over(&self) -> bool {
        match self.best_score() {
            Some(best) if best.margin >= MAX_MARGIN_SHARE * 2.0 * self.scale.limit => true,
            Some(best) if best.target_hit_limit(&self.scale) => {
                self.tests_since_gain >= MAX_STALLED_TESTS_AT_LIMIT
            }
            _ => self.tests_since_gain >= MAX_STALLED_TESTS,
        }
    }

    pub fn propose(&self, grammar: &Grammar, bandit: &Bandit, choices: &mut Choices) -> Proposal {
        let wants_new = self.score_to_beat().is_none()
            || self.strategy == Strategy::Random
            || (self.strategy == Strategy::Genetic && choices.chance(GENETIC_NEW_SHARE));
        if !wants_new && let Some(mutant) = self.mutant(grammar, bandit, choices) {
            return mutant;
        }
        let mut instance = grammar.instance(choices);
        // Only the first input of a search gets winners, so that a search that cannot start with them starts without.
        if self.strategy == Strategy::Bandit && self.tested.is_empty() {
            let winners = bandit
                .order(choices)
                .into_iter()
                .filter(|name| bandit.arms[name].wins > 0);
            for name in winners.take(WINNERS_IN_NEW_INPUT) {
                if let Some((mutant, _)) = grammar.mutate(&instance, &name, choices) {
                    instance = mutant;
                }
            }
        }
        Proposal {
            instance,
            replacement: None,
        }
    }

    /// Puts the first construct that gives an untested input into a member of the population.
    fn mutant(
        &self,
        grammar: &Grammar,
        bandit: &Bandit,
        choices: &mut Choices,
    ) -> Option<Proposal> {
        let parent = choices.pick(&self.population)?;
        let mut constructs = bandit.order(choices);
        if self.strategy != Strategy::Bandit {
            choices.shuffle(&mut constructs);
        }
        constructs.into_iter().find_map(|added| {
            let (instance, removed) = grammar.mutate(&parent.instance, &added, choices)?;
            let replacement = Some(Replacement {
                added,
                removed,
                parent_margin: parent.score.margin,
                parent_hit_limit: parent.score.target_hit_limit(&self.scale),
            });
            (!self.tested.contains(&instance)).then_some(Proposal {
                instance,
                replacement,
            })
        })
    }

    /// Records a tested input, with its score if it beat `score_to_beat`. Gives true if it is the new best.
    pub fn record(&mut self, instance: Instance, score: Option<Score>) -> bool {
        self.tests_since_gain += 1;
        self.tested.push(instance.clone());
        let Some(score) = score else { return false };
        if self.score_to_beat().is_some() {
            self.population.pop();
        }
        let rank = self
            .population
            .partition_point(|other| other.score.margin >= score.margin);
        self.population
            .insert(rank, ScoredInstance { instance, score });
        if rank == 0 {
            self.tests_since_gain = 0;
        }
        rank == 0
    }
}

#[cfg(test)]
mod tests {
    use super::super::bandit::Arm;
    use super::super::{LIMITS, Unit};
    use super::*;
    use crate::base::Entropy;
    use crate::smt::Op;
    use crate::smt::generate::tests::full_profile;
    use crate::smt::generate::trees::Shape;

    #[test]
    fn only_the_bandit_starts_a_search_with_a_construct_that_has_won() {
        let shape = Shape {
            logic: "QF_FP".into(),
            variables: 5,
            assertions: 2,
            depth: 2,
            bits: 32,
            operators: Vec::new(),
            weights: Default::default(),
        };
        let grammar = Grammar::new(shape, &[&full_profile()]).unwrap();
        let winner = Arm {
            wins: 3,
            ..Arm::default()
        };
        let bandit = Bandit {
            arms: [("fp.rem".into(), winner)].into(),
        };
        let scale = Scale {
            unit: Unit::Seconds,
            limit: 1.0,
            limits: LIMITS,
        };
        let starts_with_winner = |strategy| {
            let has_winner = |&seed: &u64| {
                let search = Search::new(strategy, scale);
                let proposal =
                    Entropy::new(seed).draw(|choices| search.propose(&grammar, &bandit, choices));
                grammar
                    .program(&proposal.instance)
                    .terms
                    .iter()
                    .any(|term| term.op() == Some(Op::FpRem))
            };
            (0..20).filter(has_winner).count()
        };
        assert_eq!(starts_with_winner(Strategy::Bandit), 20);
        assert!(starts_with_winner(Strategy::Mutation) < 15);
    }
}
