//! Runs one search for an input on which the target is slow: by Squall's bandit, by that of BanditFuzz's section 2.3, or
//! by one of the paper's baselines.
//!
//! The paper climbs the difference of the costs, for ever. That stops growing once the target meets the limit, and then
//! every mutation loses and takes the whole limit. The other strategies climb the ratio of the costs, and end a search
//! at the limit or when it stalls. The bandit keeps what it has learned, and makes the next search's first input with it.

use super::bandit::{Bandit, Replacement};
use super::compare::Score;
use super::inputs::{Input, Inputs};
use super::scale::Scale;
use crate::base::Choices;
use crate::smt::Program;
use anyhow::Result;
use rustc_hash::{FxBuildHasher, FxHashSet};
use serde::{Deserialize, Serialize};
use std::hash::BuildHasher;

/// A search ends after this many tests without a gain.
const MAX_STALLED_TESTS: u32 = 30;
/// How many constructs that have won the bandit puts into a new input.
const WINNERS_IN_NEW_INPUT: usize = 2;
/// How many inputs the genetic baseline keeps.
const GENETIC_POPULATION: usize = 4;
/// The share of the genetic baseline's tests that are generated, not mutated.
const GENETIC_NEW_SHARE: f64 = 0.3;
/// The gap that sets the references' limit when none is sought.
const USUAL_GAP: f64 = 10.0;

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
    /// The bandit as its paper has it: one search, for the widest margin by the clock
    #[value(name = "banditfuzz")]
    BanditFuzz,
}

impl Strategy {
    /// What a reference may spend on an input. Where it needs more, the target's limit is too low to show the gap.
    pub fn reference_limit(self, scale: &Scale, gap: f64) -> f64 {
        match self {
            Strategy::BanditFuzz => scale.limit,
            _ if gap.is_finite() => scale.limit / gap,
            _ => scale.limit / USUAL_GAP,
        }
    }
}

/// The next input to test.
pub struct Proposal {
    pub input: Input,
    /// How it was made, and its parent's fitness, if it is a mutant.
    mutation: Option<(Replacement, f64)>,
}

struct Member {
    input: Input,
    fitness: f64,
}

pub struct Search {
    strategy: Strategy,
    scale: Scale,
    /// The fittest inputs so far, the best first.
    population: Vec<Member>,
    /// No input is tested twice. The bandit asks for one construct again and again, which may fit only a few places.
    tested: FxHashSet<u64>,
    tests_since_gain: u32,
    /// Whether the target has met the limit on an input that the references solve.
    pub is_over_limit: bool,
}

impl Search {
    pub fn new(strategy: Strategy, scale: Scale) -> Search {
        Search {
            strategy,
            scale,
            population: Vec::new(),
            tested: FxHashSet::default(),
            tests_since_gain: 0,
            is_over_limit: false,
        }
    }

    pub fn is_over(&self) -> bool {
        self.strategy != Strategy::BanditFuzz
            && (self.is_over_limit || self.tests_since_gain >= MAX_STALLED_TESTS)
    }

    /// The member that an input must beat to be kept; `None` while the population has room.
    fn weakest(&self) -> Option<&Member> {
        match self.strategy {
            Strategy::Genetic => self.population.get(GENETIC_POPULATION - 1),
            _ => self.population.first(),
        }
    }

    pub fn propose(
        &self,
        inputs: &Inputs,
        bandit: &Bandit,
        choices: &mut Choices,
    ) -> Result<Proposal> {
        let wants_new = self.weakest().is_none()
            || self.strategy == Strategy::Random
            || (self.strategy == Strategy::Genetic && choices.chance(GENETIC_NEW_SHARE));
        if !wants_new && let Some(mutant) = self.mutant(inputs, bandit, choices) {
            return Ok(mutant);
        }
        let input = match self.strategy {
            Strategy::Bandit => self.informed_input(inputs, bandit, choices)?,
            _ => inputs.fresh(|_| 1.0, choices)?,
        };
        Ok(Proposal {
            input,
            mutation: None,
        })
    }

    /// A new input, in which each construct is as likely as it is to win.
    fn informed_input(
        &self,
        inputs: &Inputs,
        bandit: &Bandit,
        choices: &mut Choices,
    ) -> Result<Input> {
        let chances = bandit.sample(choices);
        let mut input = inputs.fresh(|name| chances.get(name).copied().unwrap_or(1.0), choices)?;
        // Only the first input of a search gets winners, so that a search that cannot start with them starts without.
        if self.tested.is_empty() {
            let mut winners = bandit.order(choices);
            winners.retain(|&name| bandit.arms[name].wins > 0);
            winners.truncate(WINNERS_IN_NEW_INPUT);
            // The best goes in last, where the other cannot replace it.
            for name in winners.into_iter().rev() {
                if let Some((mutant, _)) = inputs.mutate(&input, name, choices) {
                    input = mutant;
                }
            }
        }
        Ok(input)
    }

    /// Puts the first construct that gives an untested input into a member of the population.
    fn mutant(&self, inputs: &Inputs, bandit: &Bandit, choices: &mut Choices) -> Option<Proposal> {
        let parent = choices.pick(&self.population)?;
        let mut constructs = bandit.order(choices);
        if !matches!(self.strategy, Strategy::Bandit | Strategy::BanditFuzz) {
            choices.shuffle(&mut constructs);
        }
        constructs.into_iter().find_map(|added| {
            let (input, removed) = inputs.mutate(&parent.input, added, choices)?;
            let added = added.into();
            let mutation = Some((Replacement { added, removed }, parent.fitness));
            (!self.tested.contains(&hash(&input.program))).then_some(Proposal { input, mutation })
        })
    }

    /// Takes in a tested input, and lets the bandit learn from it. Gives true if it is the new best.
    pub fn record(
        &mut self,
        proposal: Proposal,
        score: Option<&Score>,
        bandit: &mut Bandit,
    ) -> bool {
        let is_paper = self.strategy == Strategy::BanditFuzz;
        let Proposal { input, mutation } = proposal;
        let fitness = score.map(|score| match is_paper {
            true => score.margin,
            false => score.ratio(&self.scale),
        });
        match mutation {
            Some((replacement, parent)) if is_paper => {
                bandit.reward(&replacement.added, fitness > Some(parent))
            }
            Some((replacement, parent)) => bandit.learn(&replacement, parent, fitness),
            None => {}
        }
        self.tests_since_gain += 1;
        self.tested.insert(hash(&input.program));
        self.is_over_limit |= score.is_some_and(|score| score.target_hit_limit(&self.scale));
        let Some(fitness) = fitness else { return false };
        if let Some(weakest) = self.weakest() {
            let min_gain = if is_paper { 1.0 } else { self.scale.min_gain() };
            if fitness <= min_gain * weakest.fitness {
                return false;
            }
            self.population.pop();
        }
        let rank = self
            .population
            .partition_point(|other| other.fitness >= fitness);
        self.population.insert(rank, Member { input, fitness });
        if rank == 0 {
            self.tests_since_gain = 0;
        }
        rank == 0
    }
}

fn hash(program: &Program) -> u64 {
    FxBuildHasher.hash_one(program)
}

#[cfg(all(test, feature = "z3"))]
mod tests {
    use super::super::LIMITS;
    use super::super::bandit::Arm;
    use super::super::tests::shape;
    use super::*;
    use crate::base::Entropy;
    use crate::smt::Op;
    use crate::testing::z3;

    fn floats() -> Inputs {
        Inputs::new(&shape("QF_FP"), &[], vec![z3().target]).unwrap()
    }

    fn arm(wins: u32, losses: u32, unscored: u32) -> Arm {
        Arm {
            wins,
            losses,
            unscored,
        }
    }

    #[test]
    fn only_the_bandit_makes_new_inputs_with_what_it_has_learned() {
        let inputs = floats();
        let bandit = Bandit {
            arms: [
                ("fp.rem".into(), arm(3, 0, 0)),
                ("fp.fma".into(), arm(0, 0, 999)),
            ]
            .into(),
        };
        let inputs_with = |op, strategy| {
            let mut entropy = Entropy::new(1);
            let has_op = |_: &u32| {
                let search = Search::new(strategy, Scale::seconds(LIMITS));
                let proposal = entropy.draw(|choices| search.propose(&inputs, &bandit, choices));
                let terms = proposal.unwrap().input.program.terms;
                terms.iter().any(|term| term.op() == Some(op))
            };
            (0..40).filter(has_op).count()
        };
        assert_eq!(inputs_with(Op::FpRem, Strategy::Bandit), 40);
        assert_eq!(inputs_with(Op::FpFma, Strategy::Bandit), 0);
        for strategy in [Strategy::Mutation, Strategy::BanditFuzz] {
            assert!(inputs_with(Op::FpRem, strategy) < 20 && inputs_with(Op::FpFma, strategy) > 0);
        }
    }

    #[test]
    fn only_the_papers_bandit_goes_on_past_the_limit_and_loses_by_a_slow_reference() {
        let inputs = floats();
        let after = |strategy| {
            let mut bandit = Bandit {
                arms: [("fp.rem".into(), Arm::default())].into(),
            };
            let mut search = Search::new(strategy, Scale::seconds(LIMITS));
            let mut entropy = Entropy::new(1);
            for costs in [Some([0.5, 0.01]), None, Some([2.0, 0.01])] {
                let proposal = entropy.draw(|choices| search.propose(&inputs, &bandit, choices));
                let score = costs.map(|costs| Score::new(costs.into()));
                search.record(proposal.unwrap(), score.as_ref(), &mut bandit);
            }
            (bandit.arms["fp.rem"], search.is_over())
        };
        assert_eq!(after(Strategy::Bandit), (arm(1, 0, 1), true));
        assert_eq!(after(Strategy::BanditFuzz), (arm(1, 1, 0), false));
    }
}
