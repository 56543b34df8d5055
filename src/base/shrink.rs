//! Reduction has two sides. A `Pass` proposes smaller programs without checking them, and a `Gate` accepts those that
//! still fail.

use super::{Failure, Tier};
use std::collections::BTreeSet;
use std::sync::Arc;

/// One way to make a program of type `P` smaller. It must end by itself even if the gate takes all that it offers.
pub struct Pass<P> {
    pub name: &'static str,
    pub run: fn(&mut dyn Gate<P>),
}

/// Tests the candidates of a pass. It refuses one that is invalid, longer than the best so far, or does not fail in
/// the same way.
pub trait Gate<P> {
    /// The smallest failing program so far. Its ids need not be those of the candidate that it came from.
    fn best(&self) -> Arc<P>;
    /// How `best` fails.
    fn failure(&self) -> &Failure;
    /// How many candidates run at once.
    fn jobs(&self) -> usize;
    /// False once time is up. The gate then refuses everything, so a pass may as well return.
    fn open(&self) -> bool;
    /// Which of these `offer` would take. Offering one afterwards costs no second run.
    fn test(&mut self, candidates: &[P]) -> Vec<bool>;
    /// Makes the candidate the best, if it still fails.
    fn offer(&mut self, candidate: &P) -> bool;
}

impl<P> dyn Gate<P> + '_ {
    /// Takes the first edit whose program still fails. Edits are built only as they are needed.
    pub fn first<E>(
        &mut self,
        edits: impl IntoIterator<Item = E>,
        build: impl Fn(&E) -> Option<P>,
    ) -> Option<E> {
        let mut untried = edits.into_iter();
        while self.open() {
            // Many edits in a row may build nothing, and on a large program each takes a while.
            let in_time = untried.by_ref().take_while(|_| self.open());
            let built = in_time.filter_map(|edit| build(&edit).map(|program| (edit, program)));
            let (edits, programs): (Vec<E>, Vec<P>) = built.take(self.jobs()).unzip();
            if edits.is_empty() {
                break;
            }
            if let Some(hit) = self.test(&programs).iter().position(|&fails| fails)
                && self.offer(&programs[hit])
            {
                return edits.into_iter().nth(hit);
            }
        }
        None
    }

    /// Greedy delta debugging over `count` independent edits: tries all, then halves, down to single ones, and never
    /// starts over. `build` is told which edits to make. Returns those that were kept.
    pub fn prune(&mut self, count: usize, build: impl Fn(&[bool]) -> Option<P>) -> Vec<bool> {
        let mut made = vec![false; count];
        let mut size = count;
        while size > 0 && self.open() {
            let left = unmarked(&made);
            let chunks: Vec<&[usize]> = left.chunks(size).collect();
            let mut next = 0;
            while let Some(hit) =
                self.first(next..chunks.len(), |&at| build(&marked(&made, chunks[at])))
            {
                made = marked(&made, chunks[hit]);
                next = hit + 1;
            }
            size = if size == 1 { 0 } else { size.div_ceil(2) };
        }
        made
    }

    /// Goes through numbered places of the best program, and at each takes edits until none fails. `edits` gives
    /// `None` past the last place.
    pub fn sweep<E>(
        &mut self,
        edits: impl Fn(&P, usize) -> Option<Vec<E>>,
        build: impl Fn(&P, &E) -> Option<P>,
    ) {
        let mut place = 0;
        while self.open()
            && let best = self.best()
            && let Some(edits) = edits(&best, place)
        {
            if self.first(edits, |edit| build(&best, edit)).is_none() {
                place += 1;
            }
        }
    }
}

/// The places that are not marked.
pub fn unmarked(marks: &[bool]) -> Vec<usize> {
    (0..marks.len()).filter(|&index| !marks[index]).collect()
}

/// `marks`, with these places marked as well.
pub fn marked(marks: &[bool], places: &[usize]) -> Vec<bool> {
    let mut marks = marks.to_vec();
    places.iter().for_each(|&place| marks[place] = true);
    marks
}

/// The items that are not marked as gone.
pub fn without<T: Clone>(items: &[T], gone: &[bool]) -> Vec<T> {
    items
        .iter()
        .zip(gone)
        .filter(|(_, gone)| !**gone)
        .map(|(item, _)| item.clone())
        .collect()
}

/// Shorter lists to try in place of `items`: the halves of a long one, then each with one item less.
pub fn shorter<T: Clone>(items: &[T]) -> Vec<Vec<T>> {
    let (front, back) = items.split_at(items.len() / 2);
    let halves = [front.to_vec(), back.to_vec()]
        .into_iter()
        .filter(|_| items.len() > 3);
    // A list of thousands must not make millions of items.
    let step = items.len().div_ceil(32).max(1);
    let less = |at: usize| [&items[..at], &items[items.len().min(at + step)..]].concat();
    halves
        .chain((0..items.len()).step_by(step).map(less))
        .collect()
}

/// What sets a program apart. Once it is reduced, this hints at the cause of a wrong answer.
#[derive(Clone, Debug, PartialEq)]
pub struct ProgramFeatures {
    /// The highest tier of the options, tactics and inspections that the program uses.
    pub tier: Tier,
    /// The program's features: the names of its options, tactics, unusual calls and operators.
    pub names: BTreeSet<String>,
}

/// A gate that takes whatever a function accepts.
pub struct PredicateGate<P, T> {
    best: Arc<P>,
    /// Some passes ask what kind of failure they reduce. They are told that it is a wrong `unsat`, at no call.
    failure: Failure,
    accepts: T,
    /// The candidates that the last `test` accepted.
    accepted: Vec<P>,
    jobs: usize,
    tests: usize,
}

impl<P: Clone + PartialEq, T: FnMut(&P) -> bool> PredicateGate<P, T> {
    fn new(start: P, jobs: usize, accepts: T) -> Self {
        PredicateGate {
            best: Arc::new(start),
            failure: Failure::new(super::Kind::WrongUnsat, super::Evidence::Proved, ""),
            accepts,
            accepted: Vec::new(),
            jobs,
            tests: 0,
        }
    }

    /// What these passes make of `start`, if each runs once.
    pub fn shrink(passes: &[Pass<P>], start: P, accepts: T) -> P {
        let mut gate = PredicateGate::new(start, 1, accepts);
        passes.iter().for_each(|pass| (pass.run)(&mut gate));
        Arc::unwrap_or_clone(gate.best)
    }

    /// What one pass makes of `start`, and how many candidates it tried.
    #[cfg(test)]
    pub fn run(
        pass: impl FnOnce(&mut dyn Gate<P>),
        start: P,
        jobs: usize,
        mut fails: T,
    ) -> (P, usize) {
        assert!(fails(&start), "the input must fail");
        let mut gate = PredicateGate::new(start, jobs, fails);
        pass(&mut gate);
        (Arc::unwrap_or_clone(gate.best), gate.tests)
    }

    fn takes(&mut self, candidate: &P) -> bool {
        *candidate != *self.best && (self.accepted.contains(candidate) || (self.accepts)(candidate))
    }
}

impl<P: Clone + PartialEq, T: FnMut(&P) -> bool> Gate<P> for PredicateGate<P, T> {
    fn best(&self) -> Arc<P> {
        self.best.clone()
    }

    fn failure(&self) -> &Failure {
        &self.failure
    }

    fn jobs(&self) -> usize {
        self.jobs
    }

    fn open(&self) -> bool {
        true
    }

    fn test(&mut self, candidates: &[P]) -> Vec<bool> {
        self.tests += candidates.len();
        let taken = Vec::from_iter(candidates.iter().map(|candidate| self.takes(candidate)));
        let refused = Vec::from_iter(taken.iter().map(|taken| !taken));
        self.accepted = without(candidates, &refused);
        taken
    }

    fn offer(&mut self, candidate: &P) -> bool {
        let takes = self.takes(candidate);
        if takes {
            self.best = Arc::new(candidate.clone());
        }
        takes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pruning_finds_two_of_a_thousand_in_few_tests_whatever_the_jobs() {
        let items: Vec<u32> = (0..1000).collect();
        for jobs in [1, 3] {
            let pass = |gate: &mut dyn Gate<Vec<u32>>| {
                drop(gate.prune(1000, |gone| Some(without(&items, gone))))
            };
            let (best, tests) = PredicateGate::run(pass, items.clone(), jobs, |left| {
                left.contains(&7) && left.contains(&801)
            });
            assert_eq!(best, [7, 801]);
            assert!(tests < 50 * jobs, "{tests}");
        }
    }

    #[test]
    fn a_sweep_stays_at_a_place_while_it_gains() {
        let halve = |numbers: &Vec<u32>, place: usize| {
            let mut halved = numbers.clone();
            *halved.get_mut(place)? /= 2;
            Some(vec![halved])
        };
        let (best, _) = PredicateGate::run(
            |gate| gate.sweep(halve, |_, halved| Some(halved.clone())),
            vec![64, 64],
            1,
            |numbers| numbers[0] > 3,
        );
        assert_eq!(best, [4, 0]);
    }
}
