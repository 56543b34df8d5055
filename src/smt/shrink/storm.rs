//! Implements Algorithm 2 of Mansur et al., "Detecting Critical Bugs in SMT Solvers Using Blackbox Mutational Fuzzing" (2020).
//!
//! The failing program is fuzzed again under ever tighter bounds, found by binary search: first on the number of
//! assertions, then on their depth. Every instance is true under the witness, so a wrong `unsat` stays wrong.
//! If the program is incremental, so are the instances, since its failure may need the solver's incremental engine.

use crate::base::{Entropy, Gate, Kind};
use crate::smt::mutate::storm::{Bounds, instance};
use crate::smt::{Call, Program};

/// The instances that are generated for each bound. The paper's NM is 300 to 1000, but here other
/// passes go on where this one stops, and gain more for a test.
const INSTANCES: usize = 12;
/// On a smaller input the other passes need fewer tests than one step of this one.
const MIN_TERMS: usize = 40;

pub fn bounds(gate: &mut dyn Gate<Program>) {
    if gate.failure().kind != Kind::WrongUnsat
        || gate.best().witness.is_none()
        || gate.best().terms.len() < MIN_TERMS
    {
        return;
    }
    let mut entropy = Entropy::new(0);
    let deepest = depth(&gate.best());
    let incremental = is_incremental(&gate.best());
    minimize(gate, &mut entropy, assertions, |assertions| Bounds {
        assertions,
        depth: deepest,
        incremental,
    });
    let max_assertions = assertions(&gate.best()).max(1);
    minimize(gate, &mut entropy, depth, |depth| Bounds {
        assertions: max_assertions,
        depth,
        incremental,
    });
}

fn minimize(
    gate: &mut dyn Gate<Program>,
    entropy: &mut Entropy,
    measure: fn(&Program) -> usize,
    bounds: impl Fn(usize) -> Bounds,
) {
    let mut low = 1;
    let mut high = measure(&gate.best());
    while low < high && gate.open() {
        let seed = gate.best();
        let middle = (low + high) / 2;
        let drawn = (0..INSTANCES)
            .filter_map(|_| entropy.draw(|choices| instance(&seed, &bounds(middle), choices)));
        let mut instances = Vec::from_iter(drawn.map(|instance| with_check_of(&seed, instance)));
        // In this order the first instance that fails is also the smallest, which is the one that
        // the paper takes.
        instances.sort_by_cached_key(measure);
        match gate.first(instances, |instance| Some(instance.clone())) {
            Some(_) => high = middle,
            None => low = middle + 1,
        }
    }
}

/// Ends the instance with the seed's last call if that uses a tactic, which the failure may need.
fn with_check_of(seed: &Program, mut instance: Program) -> Program {
    if let (Some(check @ (Call::CheckUsing(_) | Call::Apply(_))), Some(last)) =
        (seed.calls.last(), instance.calls.last_mut())
    {
        *last = check.clone();
    }
    instance
}

fn is_incremental(program: &Program) -> bool {
    let checks = program.calls.iter().filter(|call| call.is_check());
    program.calls.contains(&Call::Push) || checks.count() > 1
}

fn assertions(program: &Program) -> usize {
    program
        .calls
        .iter()
        .filter(|call| matches!(call, Call::Assert { .. }))
        .count()
}

fn depth(program: &Program) -> usize {
    let depths = program.depths();
    program
        .calls
        .iter()
        .flat_map(Call::terms)
        .map(|root| depths[root.0 as usize])
        .max()
        .unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::PredicateGate;
    use crate::smt::shrink::witness::satisfies;
    use crate::smt::{Op, Smt};
    use crate::testing::parse;

    /// A program of 32 assertions of depth 7 that hold under its witness, after the calls `first`.
    fn deep_program(first: &str) -> Program {
        let deep = |n| {
            format!(
                "(assert (not (not (or (and (= (mod x {n}) 1) (> x {n})) (not (not (< 0 x)))))))"
            )
        };
        parse::<Smt>(&format!(
            "; squall version 1\n(declare-const x Int){first}{}(check-sat)\n; squall witness x 7",
            String::from_iter((2..34).map(deep))
        ))
    }

    #[test]
    fn a_failure_that_needs_a_pop_keeps_one_while_the_bounds_fall() {
        let fails = |program: &Program| {
            let mut checks =
                (0..program.calls.len()).filter(|&call| program.calls[call].is_check());
            assert!(checks.all(|call| satisfies(program, &program.goals(call))));
            program.calls.contains(&Call::Pop(1))
        };
        let start = deep_program("(push 1)(assert (> x 0))(check-sat)(pop 1)");
        let (best, _) = PredicateGate::run(bounds, start, 1, fails);
        assert!(assertions(&best) <= 8, "{}", assertions(&best));
    }

    #[test]
    fn both_bounds_fall_and_every_instance_is_satisfiable() {
        let fails = |program: &Program| {
            assert!(satisfies(program, &program.goals(program.calls.len() - 1)));
            program.terms.iter().any(|term| term.op() == Some(Op::Mod))
        };
        let start = deep_program("");
        assert_eq!((assertions(&start), depth(&start)), (32, 7));
        let (best, tests) = PredicateGate::run(bounds, start, 1, fails);
        assert!(
            assertions(&best) == 1 && depth(&best) <= 4,
            "{} {}",
            assertions(&best),
            depth(&best)
        );
        assert!(tests <= INSTANCES * 9, "{tests}");
    }
}
