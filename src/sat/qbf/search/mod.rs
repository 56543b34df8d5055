//! Decides a QBF within a budget, by rules simple enough to trust: forall reduction, unit and pure literals,
//! resolving away innermost variables, and splitting on outermost ones. It learns nothing.

mod sets;

use crate::sat::{Block, Lit, Quantifier};
use rustc_hash::FxHashMap;
use sets::{Literals, Set};

/// How many clauses resolving a variable away may add while a universal variable is left. Splitting
/// on those costs far more.
const MAX_GROWTH: usize = 24;

/// Whether the formula is true. `None` if it has over 512 variables, or `budget` runs out; it counts clauses visited.
/// Every variable of the clauses must be in the prefix, whose blocks need not alternate.
pub fn decide(prefix: &[Block], clauses: &[&[Lit]], budget: &mut usize) -> Option<bool> {
    match prefix
        .iter()
        .map(|block| block.variables.len())
        .sum::<usize>()
    {
        0..=64 => Search::<1>::run(prefix, clauses, budget),
        65..=128 => Search::<2>::run(prefix, clauses, budget),
        129..=512 => Search::<8>::run(prefix, clauses, budget),
        _ => None,
    }
}

struct Search<'a, const N: usize> {
    existential: Set<N>,
    budget: &'a mut usize,
}

impl<const N: usize> Search<'_, N> {
    fn run(prefix: &[Block], clauses: &[&[Lit]], budget: &mut usize) -> Option<bool> {
        let mut places = FxHashMap::default();
        let mut existential = Set::<N>::EMPTY;
        let bound = prefix.iter().flat_map(|block| {
            block
                .variables
                .iter()
                .map(|&variable| (variable, block.quantifier))
        });
        for (place, (variable, quantifier)) in bound.enumerate() {
            places.insert(variable, place);
            if quantifier == Quantifier::Exists {
                existential = existential | Set::only(place);
            }
        }
        let add = |clause: Literals<N>, &lit: &Lit| {
            Some(clause.with(Literals::one(*places.get(&lit.abs())?, lit > 0)))
        };
        let mut matrix: Vec<_> = clauses
            .iter()
            .map(|lits| lits.iter().try_fold(Literals::NONE, add))
            .collect::<Option<_>>()?;
        // Forall reduction is unsound on a tautology.
        matrix.retain(|clause| !clause.complementary().any());
        Search {
            existential,
            budget,
        }
        .truth(matrix, Literals::NONE)
    }

    fn spend(&mut self, clauses: usize) -> Option<()> {
        *self.budget = self.budget.saturating_sub(clauses + 1);
        (*self.budget > 0).then_some(())
    }

    /// The truth of the matrix once `assigned` is put in.
    fn truth(&mut self, mut matrix: Vec<Literals<N>>, mut assigned: Literals<N>) -> Option<bool> {
        loop {
            self.spend(matrix.len())?;
            matrix.retain(|clause| !clause.intersects(assigned));
            let open = !assigned.variables();
            let mut units = Literals::NONE;
            let mut all = Literals::NONE;
            for clause in &mut matrix {
                let innermost = (clause.variables() & open & self.existential).end();
                *clause = clause.within(open & Set::before(innermost));
                match clause.variables().len() {
                    0 => return Some(false),
                    1 => units = units.with(*clause),
                    _ => {}
                }
                all = all.with(*clause);
            }
            if matrix.is_empty() || units.complementary().any() {
                return Some(matrix.is_empty());
            }
            let pure = all.within(!all.complementary());
            assigned = units
                .with(pure.within(self.existential))
                .with(pure.within(!self.existential).negated());
            if assigned == Literals::NONE && !self.resolve(&mut matrix, all.variables())? {
                return self.split(matrix, all.variables());
            }
        }
    }

    /// Replaces the clauses of innermost variables by their resolvents, where that is cheap. Says whether it did.
    fn resolve(&mut self, matrix: &mut Vec<Literals<N>>, occurring: Set<N>) -> Option<bool> {
        let universal = occurring & !self.existential;
        let growth = if universal.any() { MAX_GROWTH } else { 0 };
        let mut resolved = false;
        let innermost = occurring & !Set::before(universal.end());
        let counts = self.literal_weights(matrix, innermost, |_| 1)?;
        for place in innermost
            .places()
            .filter(|&at| counts[at][0] * counts[at][1] <= counts[at][0] + counts[at][1] + growth)
        {
            let lit = Literals::one(place, true);
            let rest = !Set::only(place);
            let side = |lit| {
                Vec::from_iter(
                    matrix
                        .iter()
                        .filter(|clause| clause.intersects(lit))
                        .map(|clause| clause.within(rest)),
                )
            };
            let positive = side(lit);
            let negative = side(lit.negated());
            self.spend(matrix.len())?;
            // Earlier resolvents may have made it cost more.
            if positive.len() * negative.len() <= positive.len() + negative.len() + growth {
                matrix.retain(|clause| !clause.intersects(lit.with(lit.negated())));
                let resolvents = positive
                    .iter()
                    .flat_map(|first| negative.iter().map(|second| first.with(*second)));
                matrix.extend(resolvents.filter(|clause| !clause.complementary().any()));
                resolved = true;
            }
        }
        Some(resolved)
    }

    /// Tries both values of the outermost block's most frequent variable, first the one that its
    /// player would prefer.
    fn split(&mut self, matrix: Vec<Literals<N>>, occurring: Set<N>) -> Option<bool> {
        let exists = (Set::only(occurring.places().next()?) & self.existential).any();
        let opponents = occurring
            & if exists {
                !self.existential
            } else {
                self.existential
            };
        let outermost = occurring & Set::before(opponents.places().next().unwrap_or(N * 64));
        let weights =
            self.literal_weights(&matrix, outermost, |length| 1 + (256 >> length.min(8)))?;
        let place = outermost
            .places()
            .max_by_key(|&place| weights[place][0] * weights[place][1])?;
        let lit = Literals::one(place, (weights[place][0] > weights[place][1]) == exists);
        if self.truth(matrix.clone(), lit)? == exists {
            Some(exists)
        } else {
            self.truth(matrix, lit.negated())
        }
    }

    /// For each of the variables, what the clauses of its positive and its negative literal weigh, by their length.
    fn literal_weights(
        &mut self,
        matrix: &[Literals<N>],
        variables: Set<N>,
        weight: fn(u32) -> usize,
    ) -> Option<Vec<[usize; 2]>> {
        self.spend(2 * matrix.len())?;
        let mut sums = vec![[0; 2]; variables.end()];
        for clause in matrix {
            let weight = weight(clause.variables().len());
            for place in (clause.positive & variables).places() {
                sums[place][0] += weight;
            }
            for place in (clause.negative & variables).places() {
                sums[place][1] += weight;
            }
        }
        Some(sums)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::{Choices, Entropy};
    use crate::sat::qbf::prefix::signed;

    /// The definition of truth, with no rule at all.
    fn expand(bound: &[(Lit, Quantifier)], clauses: &[&[Lit]], assigned: &[Lit]) -> bool {
        let Some((&(variable, quantifier), inner)) = bound.split_first() else {
            return clauses
                .iter()
                .all(|clause| clause.iter().any(|lit| assigned.contains(lit)));
        };
        let [yes, no] =
            [variable, -variable].map(|lit| expand(inner, clauses, &[assigned, &[lit]].concat()));
        if quantifier == Quantifier::Exists {
            yes || no
        } else {
            yes && no
        }
    }

    #[test]
    fn the_search_agrees_with_full_expansion_at_every_width() {
        let mut seen = [0; 2];
        let mut compare = |c: &mut Choices| {
            let kinds = [Quantifier::Exists, Quantifier::Exists, Quantifier::Forall];
            let bound = Vec::from_iter(
                (1..=c.within(1..=9) as Lit).map(|variable| (variable, c.one_of(kinds))),
            );
            let lit = |c: &mut Choices| {
                let variable = c.within(1..=bound.len()) as Lit;
                signed(c, variable)
            };
            let shortest = c.within(1..=5);
            let clause =
                |c: &mut Choices| Vec::from_iter((0..shortest + c.below(2)).map(|_| lit(c)));
            let clauses = Vec::from_iter((0..c.below(4 << shortest)).map(|_| clause(c)));
            let clauses = Vec::from_iter(clauses.iter().map(Vec::as_slice));
            // Unused variables spread the others over several words.
            let padding = c.one_of([0, 12, 50]);
            let mut unused = 10..;
            let block = |&(variable, quantifier): &(Lit, Quantifier)| Block {
                quantifier,
                variables: unused.by_ref().take(padding).chain([variable]).collect(),
            };
            let truth = expand(&bound, &clauses, &[]);
            let prefix = Vec::from_iter(bound.iter().map(block));
            assert_eq!(
                decide(&prefix, &clauses, &mut 1_000_000),
                Some(truth),
                "{bound:?} {clauses:?}"
            );
            seen[usize::from(truth)] += 1;
        };
        for mut entropy in [1, 2, 3, 4].map(Entropy::new) {
            for _ in 0..1000 {
                entropy.draw(&mut compare);
            }
        }
        assert!(seen[0] > 1000 && seen[1] > 1000, "{seen:?}");
    }

    #[test]
    fn past_its_budget_or_its_width_it_says_nothing() {
        let prefix = |count| {
            [Block {
                quantifier: Quantifier::Exists,
                variables: (1..=count).collect(),
            }]
        };
        let clauses: [&[Lit]; 2] = [&[1, 2], &[-1, -2]];
        assert_eq!(decide(&prefix(512), &clauses, &mut 100), Some(true));
        assert_eq!(decide(&prefix(513), &clauses, &mut 100), None);
        assert_eq!(decide(&prefix(2), &clauses, &mut 3), None);
    }
}
