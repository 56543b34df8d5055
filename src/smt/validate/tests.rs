//! Damages a legal program in one way at a time, and checks that the validator says why it is illegal.

use super::*;
use crate::smt::generate::tests::{bit_vector_profile, full_profile};
use crate::smt::{
    Call, CallKind, Engine, EngineKind, Feature, Head, Op, Role, Smt, Sort, SymbolId, Table,
    Tactic, TermId, Value,
};
use crate::testing::parse;

fn profile() -> Profile {
    let mut profile = full_profile();
    profile
        .tactics
        .names
        .extend(["simplify", "smt", "skip"].map(String::from));
    profile.tactics.probes.insert("num-consts".into());
    profile.tactics.rewriter_flags.insert("som".into());
    let on_terms = profile.inspections["one"].clone();
    profile.inspections.insert("statistics".into(), on_terms);
    profile
}

fn tour() -> Program {
    parse::<Smt>(include_str!("../../../tests/data/tour.smt2"))
}

fn symbol(program: &Program, name: &str) -> SymbolId {
    program
        .symbol_ids()
        .find(|&id| &*program[id].name == name)
        .unwrap()
}

fn constant(program: &Program, name: &str) -> TermId {
    program
        .term_ids()
        .find(|&id| program[id].head == Head::Symbol(symbol(program, name)))
        .unwrap()
}

fn first(program: &mut Program, op: Op) -> &mut crate::smt::Term {
    program
        .terms
        .iter_mut()
        .find(|term| term.op() == Some(op))
        .unwrap()
}

fn give(program: &mut Program, name: &str, value: Value) {
    let symbol = symbol(program, name);
    program
        .witness
        .as_mut()
        .unwrap()
        .symbols
        .insert(symbol, Table::constant(value));
}

fn assert_refused(cause: &str, spoil: impl FnOnce(&mut Program)) {
    let mut program = tour();
    spoil(&mut program);
    let told = validate(&program, &profile()).expect_err(cause);
    assert!(told.contains(cause), "{told}, not {cause}");
}

#[test]
fn a_legal_program_passes() {
    assert_eq!(validate(&tour(), &profile()), Ok(()));
}

#[test]
fn an_option_needs_the_right_type_but_not_the_fuzzed_range() {
    let mut profile = profile();
    profile.options[0].domain = crate::base::Domain::Int { min: 0, max: 9 };
    let with = |value| {
        validate(
            &parse::<Smt>(&format!(
                "(set-option :{} {value})",
                profile.options[0].name
            )),
            &profile,
        )
    };
    assert_eq!([with("4242").is_ok(), with("many").is_ok()], [true, false]);
}

#[test]
fn a_malformed_term_or_sort_is_refused() {
    assert_refused("an operand comes after it", |p| {
        first(p, Op::Add).operands[0] = TermId(u32::MAX)
    });
    assert_refused("ill sorted", |p| {
        first(p, Op::Add).head = Head::Op(Op::And, [0, 0])
    });
    assert_refused("out of date", |p| first(p, Op::Add).free.clear());
    assert_refused("is no literal", |p| {
        _ = p.literal(Value::BitVec(2, 4u8.into()))
    });
    assert_refused("is no sort", |p| {
        _ = p.declare(Vec::new(), Sort::BitVec(0), Role::Free)
    });
    assert_refused("has no value", |p| _ = p.sorts[2].constructors.remove(0));
    assert_refused("its body is wrong", |p| {
        let body = constant(p, "i");
        p.declare(
            Vec::new(),
            Sort::Int,
            Role::Defined {
                parameters: Vec::new(),
                body,
                recursive: false,
            },
        );
    });
    assert_refused("a pattern is illegal", |p| {
        let variable = constant(p, "i");
        p.terms
            .iter_mut()
            .find(|term| matches!(term.head, Head::Quantifier(_)))
            .unwrap()
            .operands[1] = variable;
    });
}

#[test]
fn a_call_outside_the_contract_is_refused() {
    let with = |cause, call: fn(&Program) -> Call| assert_refused(cause, |p| p.calls.push(call(p)));
    with("pops more scopes", |_| Call::Pop(1));
    with("not closed", |p| Call::GetValue(vec![constant(p, "i")]));
    with("not Boolean", |p| Call::assert(constant(p, "x")));
    with("changes a sort", |p| {
        let x = constant(p, "x");
        let by = constant(p, "r");
        Call::Substitute {
            term: x,
            constant: x,
            by,
        }
    });
    with("needs the optimizing engine", |p| Call::Objective {
        term: constant(p, "x"),
        maximize: true,
    });
    with("cannot be \"7\"", |_| {
        Call::SetOption("tame".into(), "7".into())
    });
    with("no name for an option", |_| {
        Call::SetOption("a) (b".into(), "7".into())
    });
    fn inspect(name: &str, term: TermId) -> Call {
        Call::Inspect {
            name: name.into(),
            choices: Vec::new(),
            terms: vec![term],
        }
    }
    with("lacks the inspection", |p| {
        inspect("unheard-of", constant(p, "x"))
    });
    with("takes no terms", |p| inspect("alone", constant(p, "x")));
    with("Horn clause is not Boolean", |p| {
        inspect("clauses", constant(p, "x"))
    });
    with("list of tactics is empty", |_| {
        Call::Apply(Tactic::Then(Vec::new()))
    });
    assert_refused("a scope is open", |p| {
        p.calls.extend([Call::Push, Call::Translate])
    });
    assert_refused("the terms need ALL", |p| {
        p.setup.engine = Engine::ForLogic("QF_BV".into())
    });
}

#[test]
fn an_ill_sorted_witness_is_refused() {
    assert_refused("witness: ", |p| give(p, "x", Value::Bool(true)));
    assert_refused("witness: ", |p| give(p, "u", Value::Member(2)));
    assert_refused("witness: ", |p| give(p, "t", Value::Data(0, Vec::new())));
    assert_refused("no free symbol", |p| give(p, "i", Value::Int(0.into())));
}

#[test]
fn an_array_in_a_witness_has_each_index_once() {
    let is_legal = |index: &str, first: &str, second: &str| {
        let sort = format!("(Array {index} Int)");
        let value = format!("(store (store ((as const {sort}) 0) {first} 5) {second} 7)");
        let text =
            format!("; squall version 1\n(declare-const a {sort})\n; squall witness a {value}\n");
        validate(&parse::<Smt>(&text), &profile()).is_ok()
    };
    assert_eq!(
        ["2", "1"].map(|second| is_legal("Int", "1", second)),
        [true, false]
    );
    let zeros = "((as const (Array Int Int)) 0)";
    let beside_zeros = |element| {
        is_legal(
            "(Array Int Int)",
            zeros,
            &format!("(store {zeros} 1 {element})"),
        )
    };
    assert_eq!([1, 0].map(beside_zeros), [true, false]);
}

fn without<A: Ability>(ability: A) -> ValidationResult {
    let mut profile = profile();
    assert!(profile.supports(ability));
    profile.forbid([ability]);
    validate(&tour(), &profile)
}

fn assert_needed<A: Ability>(ability: A) {
    let expected = format!("lacks the {} {:?}", A::KIND, ability.key());
    assert!(
        without(ability).unwrap_err().contains(&expected),
        "{expected}"
    );
}

#[test]
fn only_recursion_that_ends_goes_to_a_solver_that_takes_definitions_for_axioms() {
    let mut profile = profile();
    profile.forbid([Feature::Recursion]);
    let recursing = |step: &str| {
        crate::testing::parse::<crate::smt::Smt>(&format!(
            "(define-fun-rec f ((n Int)) Bool (or (< n 0) (f {step})))(assert (f 1))"
        ))
    };
    assert_eq!(validate(&recursing("(- n 1)"), &profile), Ok(()));
    assert!(
        validate(&recursing("n"), &profile)
            .unwrap_err()
            .contains("recursion")
    );
    profile.forbid([Feature::TerminatingRecursion]);
    assert!(
        validate(&recursing("(- n 1)"), &profile)
            .unwrap_err()
            .contains("recursion")
    );
}

#[test]
fn the_solver_must_have_all_that_is_used_and_no_more() {
    use Feature::*;
    for feature in [
        Functions,
        UninterpretedSorts,
        Datatypes,
        Quantifiers,
        Nonlinear,
        Unicode,
        Parser,
    ] {
        assert_needed(feature);
    }
    assert_needed(Op::BvAdd);
    assert_needed(CallKind::Cubes);
    assert_needed(EngineKind::Tactic);
    assert_eq!(without(Op::BvMul), Ok(()));
    assert_eq!(without(AnyFloatFormat), Ok(()));

    let mut profile = profile();
    profile.tactics.names.remove("skip");
    assert!(
        validate(&tour(), &profile)
            .unwrap_err()
            .contains("lacks the tactic \"skip\"")
    );
}

#[test]
fn a_sort_needs_its_theory_even_without_an_operator_of_it() {
    let profile = bit_vector_profile();
    let with = |sort: &str| {
        let text = format!("(declare-const a {sort})(declare-const b {sort})(assert (= a b))");
        validate(&parse::<Smt>(&text), &profile)
    };
    for sort in [
        "Bool",
        "Float16",
        "RoundingMode",
        "(Array (_ BitVec 2) Bool)",
    ] {
        assert_eq!(with(sort), Ok(()));
    }
    assert!(
        with("(_ FloatingPoint 3 3)")
            .unwrap_err()
            .contains("any-float-format")
    );
    assert!(
        with("(Array Bool (Array Bool Bool))")
            .unwrap_err()
            .contains("arrays of arrays")
    );
    for sort in ["Int", "Real", "String", "(Seq Bool)", "(Array Bool Int)"] {
        assert!(
            with(sort).unwrap_err().contains("lacks the theory"),
            "{sort}"
        );
    }
}
