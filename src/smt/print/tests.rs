//! Tests that printed programs read back, and that solvers accept them.

use crate::smt::eval::Evaluator;
use crate::smt::generate::tests::{context, full_profile, generated};
use crate::smt::{Call, Op, Program, Role, Smt, Sort, Value, print, rewrite};
use crate::testing::parse;

const TOUR: &str = include_str!("../../../tests/data/tour.smt2");

fn reread(program: &Program) -> Program {
    let text = print::program(program);
    let parsed = crate::smt::parse::program(text.as_bytes())
        .unwrap_or_else(|error| panic!("{error}\n{text}"));
    assert_eq!(parsed.warnings, [], "{text}");
    parsed.program
}

/// What is printed after the declarations.
fn commands(script: &str) -> String {
    let text = print::program(&parse::<Smt>(&format!("(declare-const x Int){script}")));
    text.split_once("(declare-const x Int)\n")
        .unwrap()
        .1
        .replace('\n', " ")
        .trim_end()
        .into()
}

#[test]
fn a_round_trip_keeps_the_setup_the_calls_and_the_witness() {
    let tour = parse::<Smt>(TOUR);
    assert_eq!(rewrite::compact(&reread(&tour)), rewrite::compact(&tour));
    assert_eq!(
        tour.witness
            .as_ref()
            .map(|witness| (witness.symbols.len(), witness.unspecified.len())),
        Some((13, 2))
    );
}

#[test]
fn generated_programs_read_back_with_their_calls_sharing_and_values() {
    let facts = |program: &Program| {
        let mut evaluator = Evaluator::default();
        let witness = program.witness.clone().unwrap_or_default();
        let terms = program.calls.iter().flat_map(Call::terms);
        let values: Vec<_> = terms
            .map(|term| evaluator.value(program, &witness, term))
            .collect();
        let mut calls = program.calls.clone();
        calls
            .iter_mut()
            .flat_map(Call::terms_mut)
            .for_each(|term| term.0 = 0);
        (program.setup.clone(), calls, values)
    };
    for (name, program) in generated(&context(&full_profile(), None), 40) {
        let again = reread(&program);
        let text = print::program(&program);
        assert!(facts(&again) == facts(&program), "{name}\n{text}");
        let once = print::program(&again);
        let twice = print::program(&reread(&again));
        assert_eq!(once, twice, "{name}");
        assert_eq!(
            once.matches('(').count(),
            text.matches('(').count(),
            "{name}\n{text}\n{once}"
        );
    }
}

#[test]
fn a_shared_term_is_printed_once_and_equal_ones_twice() {
    assert_eq!(
        commands("(assert (< (abs x) (abs x)))"),
        "(assert (< (abs x) (abs x)))"
    );
    assert_eq!(
        commands("(assert (let ((a (abs x))) (< a a)))"),
        "(assert (let (($0 (abs x))) (< $0 $0)))"
    );
    assert_eq!(
        commands("(define-fun a () Int (abs x))(assert (< a 1))(assert (> a 2))"),
        "(define-fun $0 () Int (abs x)) (assert (< $0 1)) (assert (> $0 2))"
    );
    assert_eq!(
        commands("(assert (forall ((y Int)) (let ((a (+ x y))) (< a a))))"),
        "(assert (forall ((y Int)) (let (($0 (+ x y))) (< $0 $0))))"
    );
    let doubling = format!(
        "(assert (< 0 {}x{}))",
        "(let ((x (+ x x))) ".repeat(200),
        ")".repeat(200)
    );
    assert!(commands(&doubling).len() < 2 * doubling.len());
}

#[test]
fn a_tactic_with_one_branch_is_printed_with_one() {
    assert_eq!(
        commands("(apply (when (> size 9) first))"),
        "(apply (when (> size 9) first))"
    );
}

#[test]
fn an_operation_on_literals_is_not_taken_for_a_literal() {
    let mut program = Program::default();
    let three = program.literal(Value::Int(3.into())).unwrap();
    let term = program.apply(Op::Neg, &[three]).unwrap();
    program.calls.push(Call::Simplify {
        term,
        flipped: Vec::new(),
    });
    assert_eq!(reread(&program), program);
}

/// Asserts that constants with awkward names are all different.
fn awkward_names() -> Program {
    let long = "n".repeat(500);
    let names = [
        "", "a", "a", "a_1", "and", "bvadd", "let", "$0", "@0", "1", "-1", "a b", "a|b", "a\\b",
        "a\n; b", ":k",
    ];
    let mut program = Program::default();
    let mut constant = |name: &str| {
        let symbol = program.declare(Vec::new(), Sort::Int, Role::Free);
        program.symbols[symbol.0 as usize].name = name.into();
        program
            .add(crate::smt::Head::Symbol(symbol), &[], None)
            .unwrap()
    };
    let constants = Vec::from_iter(
        names
            .into_iter()
            .chain([&*long, &long, "\"é)"])
            .map(&mut constant),
    );
    let different = program.apply(Op::Distinct, &constants).unwrap();
    program.calls = vec![Call::assert(different), Call::check()];
    program
}

#[test]
fn any_names_come_out_unique_and_good_ones_unchanged() {
    let before = awkward_names();
    let after = reread(&awkward_names());
    assert_eq!(after.terms, before.terms);
    assert_eq!(
        [1, 3, 11].map(|index| &*after.symbols[index].name),
        ["a", "a_1", "a b"]
    );
}

/// Z3 4.8.7 is the one solver binary that `make test` fetches. It predates the standard's strings.
#[cfg(feature = "z3")]
#[test]
fn a_solver_binary_runs_the_printed_text() {
    // Nor can it decide the tour, but it must have no complaint.
    let older = TOUR.lines().filter(|line| {
        !["(assert (str.", "(get-", "(apply"]
            .iter()
            .any(|new| line.starts_with(new))
    });
    let tour = parse::<Smt>(
        &Vec::from_iter(older)
            .join("\n")
            .replace("(>= (* a a) (abs a))", "(>= a a)"),
    );
    for (program, expected) in [
        (tour, "unknown unknown x unknown"),
        (awkward_names(), "sat"),
    ] {
        let file = tempfile::NamedTempFile::with_suffix(".smt2").unwrap();
        std::fs::write(&file, print::program(&program)).unwrap();
        let binary = concat!(env!("SQUALL_CACHE_DIR"), "/tools/z3-4.8.7/bin/z3");
        let output = std::process::Command::new(binary)
            .arg(file.path())
            .output()
            .unwrap();
        assert_eq!(
            String::from_utf8_lossy(&output.stdout)
                .trim()
                .replace('\n', " "),
            expected
        );
    }
}
