//! Properties of all mutators.

use super::{MAX_CALLS, MAX_TERMS, MUTATORS};
use crate::base::{Context, Entropy};
use crate::smt::generate::tests::{
    LOGICS, SEEDS, assert_legal, bit_vector_profile, context, full_profile, generated, generating,
    narrow_profiles, truths,
};
use crate::smt::{Call, Op, Program, Role, Smt, Sort, Value};
use std::collections::BTreeSet;

/// Mutates generated programs, and then their children, and shows each mutator's name, parent and child to `visit`.
fn breed(
    context: &Context,
    children: usize,
    seed: u64,
    mut visit: impl FnMut(&'static str, &Program, &Program),
) {
    let programs = generating(*context, 1 + children / 300, seed);
    let mut corpus = Vec::from_iter(programs.map(|(_, program)| program));
    let mut entropy = Entropy::new(seed);
    for mutator in MUTATORS.iter().cycle().take(children) {
        let parent = &corpus[entropy.draw(|c| c.below(corpus.len()))];
        let donor = &corpus[entropy.draw(|c| c.below(corpus.len()))];
        if let Some(child) = entropy.draw(|c| (mutator.run)(parent, donor, c, context)) {
            visit(mutator.name, parent, &child);
            corpus.push(child);
        }
    }
}

#[test]
fn every_child_is_legal_for_its_solver_and_logic() {
    let assert_children_legal = |profile, logic, children| {
        let context = context(profile, logic);
        breed(&context, children, SEEDS[0], |name, _, child| {
            assert_legal(name, child, &context)
        });
    };
    let full = full_profile();
    let narrow = narrow_profiles();
    assert_children_legal(&full, None, 900);
    for profile in &narrow {
        assert_children_legal(profile, None, 100);
    }
    for logic in LOGICS.split(' ') {
        assert_children_legal(&full, Some(logic), 34);
    }
}

#[test]
fn a_solver_without_numbers_gets_children_from_every_mutator_that_it_has_the_calls_for() {
    const ROUNDS: usize = 16;
    let profile = bit_vector_profile();
    let context = context(&profile, None);
    for seed in SEEDS {
        let mut made = Vec::new();
        breed(&context, ROUNDS * MUTATORS.len(), seed, |name, _, child| {
            assert_legal(name, child, &context);
            made.push(name);
        });
        for mutator in MUTATORS
            .iter()
            .filter(|mutator| !["engine", "tactics", "choices"].contains(&mutator.name))
        {
            let count = made.iter().filter(|name| **name == mutator.name).count();
            assert!(count >= ROUNDS / 4, "{} made {count}", mutator.name);
        }
    }
}

#[test]
fn known_answers_survive_every_mutator() {
    let mut untested: BTreeSet<_> = MUTATORS.iter().map(|mutator| mutator.name).collect();
    // It changes no term.
    untested.remove("choices");
    breed(
        &context(&full_profile(), None),
        1500,
        SEEDS[0],
        |name, parent, child| {
            let known = |program| {
                truths(program)
                    .into_iter()
                    .filter(|truth| *truth == Some(true))
                    .count()
            };
            let all_known = |program| known(program) == truths(program).len();
            if !all_known(parent) || known(parent) == 0 || parent.terms.len() > MAX_TERMS {
                return;
            }
            untested.remove(name);
            match name {
                // These write new checks, with any expected answer.
                "fragments" => {}
                "query" | "quantify" => assert!(known(child) >= known(parent).min(1), "{name}"),
                _ => assert!(all_known(child), "{name}"),
            }
        },
    );
    assert_eq!(untested, BTreeSet::new());
}

#[test]
fn a_huge_parent_has_small_children() {
    let mut parent = crate::testing::parse::<Smt>("");
    for number in 0..4000 {
        let symbol = parent.declare(Vec::new(), Sort::Int, Role::Free);
        let sides = [
            parent.add(crate::smt::Head::Symbol(symbol), &[], None),
            parent.literal(Value::Int(number.into())),
        ];
        let atom = parent.apply(Op::Le, &sides.map(Option::unwrap)).unwrap();
        parent.calls.extend([Call::assert(atom), Call::check()]);
    }
    let profile = full_profile();
    let mut entropy = Entropy::new(3);
    let children = MUTATORS.iter().filter_map(|mutator| {
        entropy.draw(|c| (mutator.run)(&parent, &parent, c, &context(&profile, None)))
    });
    let sizes = Vec::from_iter(children.map(|child| (child.terms.len(), child.calls.len())));
    assert!(
        sizes.len() > 12
            && sizes
                .iter()
                .all(|&(terms, calls)| terms < MAX_TERMS && calls < MAX_CALLS),
        "{sizes:?}"
    );
}

#[test]
fn each_typed_mutator_makes_its_own_kind_of_change() {
    let read = |text| crate::smt::rewrite::compact(&crate::testing::parse::<Smt>(text));
    let parent = read(
        "(declare-const x Int) (declare-const y Int) (assert (<= (+ (* 3 x) y) 5)) (check-sat)",
    );
    let donor = read("(declare-const z Int) (assert (< (mod z 77) 78)) (check-sat)");
    let profile = full_profile();
    let mut entropy = Entropy::new(4);
    let mut makes = |name: &str, wanted: &str| {
        let mutator = MUTATORS
            .iter()
            .find(|mutator| mutator.name == name)
            .unwrap();
        let mut children = (0..600).filter_map(|_| {
            entropy.draw(|c| (mutator.run)(&parent, &donor, c, &context(&profile, None)))
        });
        assert!(
            children.any(|child| crate::smt::print::program(&child).contains(wanted)),
            "{name} makes no {wanted}"
        );
    };
    makes("operator", "(<= (- (* 3 x) y) 5)");
    makes("operand", "(<= (+ (* 3 x) x) 5)");
    makes("constant", "(<= (+ (* 3 x) y) 6)");
    makes("grow", "(abs y)");
    makes("hoist", "(<= (* 3 x) 5)");
    makes("splice", "(mod y 77)");
}

#[test]
fn only_its_choices_change_in_a_standalone_inspection() {
    let profile = full_profile();
    let mut entropy = Entropy::new(4);
    let context = context(&profile, None);
    let (_, parent) = generated(&context, 1)
        .into_iter()
        .find(|(name, _)| *name == "inspection")
        .unwrap();
    for mutator in MUTATORS {
        let children = (0..20).filter_map(|_| {
            entropy.draw(|c| (mutator.run)(&parent, &Program::default(), c, &context))
        });
        let count = children
            .inspect(|child| assert_legal(mutator.name, child, &context))
            .count();
        assert_eq!(count > 0, mutator.name == "choices");
    }
}

#[cfg(feature = "z3")]
#[test]
fn programs_and_their_children_are_legal_for_real_solvers() {
    for solvers in [crate::testing::z3(), crate::testing::old_z3()] {
        let context = Context {
            tier: crate::base::Tier::Experimental,
            ..context(&solvers.target.profile, None)
        };
        generated(&context, 12)
            .iter()
            .for_each(|(name, program)| assert_legal(name, program, &context));
        breed(&context, 500, SEEDS[0], |name, _, child| {
            assert_legal(name, child, &context)
        });
    }
}

#[cfg(feature = "z3")]
#[test]
fn every_starter_seed_is_adopted_and_has_legal_children() {
    use crate::base::{Family, NoReference};
    let solvers = crate::testing::z3();
    let mut entropy = Entropy::new(6);
    let context = context(&solvers.target.profile, None);
    for file in include_dir::include_dir!("$CARGO_MANIFEST_DIR/corpus/seeds/smt").files() {
        let name = file.path().display().to_string();
        let seed = Smt::adopt(
            crate::testing::parse::<Smt>(file.contents_utf8().unwrap()),
            &context,
            &mut NoReference,
        );
        let seed = seed.unwrap_or_else(|reason| panic!("{name}: {reason}"));
        let children = MUTATORS
            .iter()
            .cycle()
            .take(60)
            .filter_map(|mutator| entropy.draw(|c| (mutator.run)(&seed, &seed, c, &context)));
        assert!(
            children
                .inspect(|child| assert_legal(&name, child, &context))
                .count()
                > 20,
            "{name}"
        );
    }
}
