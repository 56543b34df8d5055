//! One search for the input with the widest margin: the bandit of BanditFuzz's section 2.3, or one of its baselines.
//!
//! Beyond the paper, a gain must be more than noise, a construct also wins when taking it out halves the margin, and a
//! search ends once it stalls. The bandit keeps what it has learned for the next.

use super::bandit::Bandit;
use super::duel::Score;
use crate::base::Choices;
use crate::smt::generate::trees::{Grammar, Instance};
use serde::{Deserialize, Serialize};

/// A search ends after this many tests without a gain.
const PATIENCE: u32 = 30;
/// Once the target times out, most tests cost a whole timeout, and only the references can still gain.
const PATIENCE_AT_LIMIT: u32 = 5;
/// The genetic baseline keeps so many, and this share of its newcomers is generated, not mutated.
const POPULATION: usize = 4;
const IMMIGRANTS: f64 = 0.3;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Strategy {
    Bandit,
    /// Generates each input anew.
    Random,
    /// Mutates the best input with constructs drawn uniformly.
    Mutation,
    /// The fittest survive, among generated and mutated inputs.
    Genetic,
}

pub struct Proposal {
    pub instance: Instance,
    /// For a mutant: the construct that went in, the one that went out, and the parent's margin.
    pub change: Option<(String, &'static str, f64)>,
}

pub struct Search {
    strategy: Strategy,
    /// The widest margin first.
    fittest: Vec<(Instance, Score)>,
    /// The bandit asks for the same construct again and again, which may have only a few places to go.
    tried: Vec<Instance>,
    stalled: u32,
}

impl Search {
    pub fn new(strategy: Strategy) -> Search {
        Search {
            strategy,
            fittest: Vec::new(),
            tried: Vec::new(),
            stalled: 0,
        }
    }

    pub fn best(&self) -> Option<&(Instance, Score)> {
        self.fittest.first()
    }

    /// What a newcomer must beat; `None` while there is room.
    pub fn weakest(&self) -> Option<&Score> {
        let room = if self.strategy == Strategy::Genetic {
            POPULATION
        } else {
            1
        };
        self.fittest.get(room - 1).map(|(_, score)| score)
    }

    pub fn has_stalled(&self, limit: f64) -> bool {
        let at_limit = self.best().is_some_and(|(_, best)| best.costs[0] > limit);
        self.stalled
            >= if at_limit {
                PATIENCE_AT_LIMIT
            } else {
                PATIENCE
            }
    }

    pub fn propose(&self, grammar: &Grammar, bandit: &Bandit, choices: &mut Choices) -> Proposal {
        let fresh = self.weakest().is_none()
            || self.strategy == Strategy::Random
            || (self.strategy == Strategy::Genetic && choices.chance(IMMIGRANTS));
        let mutant = choices
            .pick(&self.fittest)
            .filter(|_| !fresh)
            .and_then(|(parent, score)| {
                let mut constructs = bandit.order(choices);
                if self.strategy != Strategy::Bandit {
                    choices.shuffle(&mut constructs);
                }
                constructs.into_iter().find_map(|name| {
                    let (instance, gone) = grammar
                        .mutate(parent, &name, choices)
                        .filter(|(mutant, _)| !self.tried.contains(mutant))?;
                    Some(Proposal {
                        instance,
                        change: Some((name, gone, score.margin)),
                    })
                })
            });
        mutant.unwrap_or_else(|| Proposal {
            instance: grammar.instance(choices),
            change: None,
        })
    }

    /// Takes in what came of a proposal: its score, if that beat the weakest. True if it is the new best.
    pub fn learn(&mut self, instance: Instance, score: Option<Score>) -> bool {
        self.stalled += 1;
        self.tried.push(instance.clone());
        let Some(score) = score else { return false };
        if self.weakest().is_some() {
            self.fittest.pop();
        }
        let place = self
            .fittest
            .partition_point(|(_, other)| other.margin >= score.margin);
        self.fittest.insert(place, (instance, score));
        self.stalled = if place == 0 { 0 } else { self.stalled };
        place == 0
    }
}
