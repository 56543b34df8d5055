//! Tests each reduction pass with a predicate in place of a solver.

use super::qbfdd::Strategy;
use super::*;
use crate::base::{Gate, PredicateGate};
use crate::sat::{Lit, read};

fn has(program: &Program, lits: &[Lit]) -> bool {
    program
        .calls
        .iter()
        .any(|call| lits.iter().all(|lit| call.lits().contains(lit)))
}

fn chain() -> Program {
    Program::from_clauses((1..200).map(|v| [v, -v - 1, 500]))
}

#[test]
fn cnfdd_leaves_the_two_clauses_and_their_needed_literals_with_any_number_of_jobs() {
    for jobs in [1, 2, 5] {
        let both = |gate: &mut dyn Gate<Program>| {
            cnfdd::clauses(gate);
            cnfdd::literals(gate);
        };
        let (best, tests) =
            PredicateGate::run(both, chain(), jobs, |p| has(p, &[7, -8]) && has(p, &[150]));
        assert_eq!(
            best,
            Program::from_clauses([&[7, -8][..], &[150]]),
            "{jobs} jobs"
        );
        assert!(tests < 50, "{tests}");
    }
}

#[test]
fn mtcnfdd_keeps_one_of_two_removals_that_do_not_go_together() {
    let (best, _) = PredicateGate::run(cnfdd::clauses, chain(), 2, |p| {
        has(p, &[7, -8]) || has(p, &[150, -151])
    });
    assert_eq!(clause_calls(&best).len(), 1);
}

#[test]
fn the_range_closes_or_its_top_moves_into_a_gap() {
    let start = || Program::from_clauses([[5, -90]]);
    assert_eq!(
        PredicateGate::run(cnfdd::range, start(), 1, |_| true).0,
        Program::from_clauses([[1, -2]])
    );
    assert_eq!(
        PredicateGate::run(cnfdd::range, start(), 1, |p| has(p, &[5])).0,
        Program::from_clauses([[5, -1]])
    );
}

#[test]
fn each_strategy_reaches_the_minimum_and_ddmin_is_quickest_on_one_culprit() {
    let items = Vec::from_iter(0..64u32);
    let reduce = |strategy: Strategy, needed: &[u32]| {
        let pass =
            |gate: &mut dyn Gate<Vec<u32>>| strategy.apply(gate, 64, |gone| without(&items, gone));
        let (best, tests) = PredicateGate::run(pass, items.clone(), 1, |left| {
            needed.iter().all(|item| left.contains(item))
        });
        assert_eq!(best, needed, "{strategy:?}");
        tests
    };
    let strategies = [Strategy::Ddmin, Strategy::Complements, Strategy::OneByOne];
    let [ddmin, complements, one_by_one] = strategies.map(|strategy| reduce(strategy, &[0]));
    assert!(
        ddmin < complements && one_by_one == 64,
        "{ddmin} {complements} {one_by_one}"
    );
    for strategy in strategies {
        reduce(strategy, &[3, 40, 41]);
    }
}

#[test]
fn qbfdd_drops_unused_variables_and_empties_blocks() {
    let start = read("p cnf 5 1\ne 1 0\na 2 0\ne 3 5 0\na 4 0\n1 2 3 4 0\n");
    let universal = |p: &Program| {
        p.prefix
            .get(1)
            .is_some_and(|block| block.variables.contains(&2))
    };
    assert_eq!(
        PredicateGate::run(qbfdd::prefix, start, 1, universal).0,
        read("p cnf 4 1\ne 1 3 4 0\na 2 0\n1 2 3 4 0\n")
    );
}

#[test]
fn calls_options_and_variables_go_and_scopes_stay_balanced() {
    let start = read(
        "p trace\nset a 1\nset b 2\npush\nlemma 1 2 0\nfreeze 2\nsimplify 9\npop\nadd 3 0\nsolve",
    );
    let fails = |p: &Program| {
        let count = |verb| p.calls.iter().filter(|call| call.verb == verb).count();
        assert!(count(Verb::Pop) <= count(Verb::Push));
        has(p, &[1]) && p.options.iter().any(|(name, _)| name == "b") && count(Verb::Simplify) == 1
    };
    let passes = [
        calls::calls,
        calls::options,
        calls::variables,
        calls::arguments,
        cnfdd::clauses,
    ];
    let (best, _) = PredicateGate::run(
        |gate| passes.iter().for_each(|pass| pass(gate)),
        start,
        1,
        fails,
    );
    assert_eq!(best, read("p trace\nset b 2\nadd 1 0\nsimplify 0"));
}
