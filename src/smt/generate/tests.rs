//! Properties of all generators, and the helpers that the mutators' tests share.

use super::GENERATORS;
use crate::base::{
    Ability, Context, Domain, Entropy, Grammar, Inspection, InspectionInput, OptionSpec, Profile,
    Tactics, Tier,
};
use crate::smt::eval::Evaluator;
use crate::smt::extensions::Operator;
use crate::smt::logic::Logic;
use crate::smt::validate::validate;
use crate::smt::{
    Call, CallKind, EngineKind, Feature, Head, Op, Program, Role, Term, Theory, inspection, print,
};
use std::collections::BTreeSet;

/// The logics of STORM's paper, and `ALL`.
pub const LOGICS: &str = "ABVFP ALIA AUFDTLIA AUFLIA AUFLIRA AUFNIA AUFNIRA BV BVFP FP LIA LRA NIA NRA QF_ABV QF_ABVFP \
    QF_ALIA QF_ANIA QF_AUFBV QF_AUFLIA QF_AUFNIA QF_AX QF_BV QF_BVFP QF_DT QF_FP QF_FPLRA QF_IDL QF_LIA QF_LIRA QF_LRA \
    QF_NIA QF_NIRA QF_NRA QF_RDL QF_S QF_SLIA QF_UF QF_UFBV QF_UFIDL QF_UFLIA QF_UFLRA QF_UFNIA QF_UFNRA UF UFBV UFDT \
    UFDTLIA UFIDL UFLIA UFLRA UFNIA ALL";

/// A solver that takes nearly everything. Its option, tactic and inspection called `wild` are experimental.
pub fn full_profile() -> Profile {
    let mut profile = Profile::default();
    profile.allow(Op::ALL.iter().copied());
    profile.allow(Operator::all());
    profile.allow(CallKind::ALL.iter().copied());
    profile.allow(EngineKind::ALL.iter().copied());
    profile.allow(Feature::ALL.iter().copied());
    profile.forbid([
        Feature::Opaque,
        Feature::Work,
        Feature::MayGiveUp,
        Feature::QuantifiedOptimization,
    ]);
    profile.add_logics(["QF_BV", "QF_LIA", "QF_IDL", "UFLIA"]);
    let names = BTreeSet::from(["one", "other", "solve", "wild"].map(String::from));
    profile.tactics = Tactics {
        names: names.clone(),
        probes: names.clone(),
        simplifiers: names.clone(),
        rewriter_flags: names,
        experimental: ["wild".into()].into(),
        without_cores: BTreeSet::new(),
        without_proofs: BTreeSet::new(),
        losing_cores: BTreeSet::new(),
        solve: Some("solve".into()),
        rewrite: Some("one".into()),
        skip: Some("other".into()),
    };
    for (name, input, tier) in [
        ("one", InspectionInput::Terms, Tier::None),
        ("other", InspectionInput::Terms, Tier::Regular),
        ("wild", InspectionInput::Terms, Tier::Experimental),
        ("clauses", InspectionInput::HornClauses, Tier::Regular),
        ("alone", InspectionInput::Nothing, Tier::Regular),
    ] {
        profile.inspections.insert(
            name.into(),
            Inspection {
                input,
                tier,
                script: Some("options".into()),
            },
        );
    }
    profile.scripts.grammar = Grammar::new([
        "options = 3:(check-sat) | (set-option :tame false) | (set-option :wild false) | (apply broken)",
    ]);
    profile.scripts.unsupported = vec!["broken".into()];
    let off = |name: &str| (name.to_string(), "false".to_string());
    profile.strategies = vec![vec![off("tame")], vec![off("tame"), off("wild")]];
    let option = |(name, tier): (&str, _)| OptionSpec {
        name: name.into(),
        domain: Domain::Bool,
        default: "true".into(),
        tier,
    };
    profile.options = [("tame", Tier::Regular), ("wild", Tier::Experimental)]
        .map(option)
        .into();
    profile
}

/// A solver for bit-vectors, floats, arrays, functions and quantifiers, with no numbers and no tactics.
pub fn bit_vector_profile() -> Profile {
    use CallKind::*;
    let mut profile = Profile::default();
    let theories = [
        Theory::Core,
        Theory::BitVectors,
        Theory::Floats,
        Theory::Arrays,
    ];
    profile.allow(theories.into_iter().flat_map(Theory::ops));
    profile.forbid([
        Op::BvToNat,
        Op::SbvToInt,
        Op::IntToBv,
        Op::FpFromReal,
        Op::FpToReal,
    ]);
    profile.allow([
        Assert,
        AssertTracked,
        Push,
        Pop,
        Check,
        CheckAssuming,
        CheckCore,
        GetValue,
        Simplify,
    ]);
    profile.allow([EngineKind::Default]);
    profile.allow([
        Feature::Functions,
        Feature::Quantifiers,
        Feature::Float16And128,
    ]);
    profile.options = full_profile().options;
    profile.flat_arrays = true;
    profile
}

/// Solvers of one or two theories, with few calls and no features.
pub fn narrow_profiles() -> Vec<Profile> {
    use CallKind::*;
    let calls = [
        Assert,
        Check,
        Push,
        Pop,
        CheckAssuming,
        AssertTracked,
        Reset,
    ];
    let narrow = |theories: &[Theory], call_count: usize| {
        let mut profile = Profile::default();
        profile.allow(Theory::Core.ops());
        profile.allow(theories.iter().flat_map(|theory| theory.ops()));
        profile.allow(calls.into_iter().take(call_count));
        profile.allow([EngineKind::Default]);
        profile
    };
    vec![
        narrow(&[], 5),
        narrow(&[Theory::BitVectors, Theory::Arrays], 2),
        narrow(&[Theory::Arithmetic, Theory::Strings], 4),
        narrow(&[Theory::Floats, Theory::BitVectors], 7),
    ]
}

pub fn context<'a>(profile: &'a Profile, logic: Option<&'a str>) -> Context<'a> {
    Context::new(profile, logic, Tier::Regular)
}

/// The seeds that each statistical test must pass with.
pub const SEEDS: [u64; 3] = [7, 8, 9];

/// What every generator makes in `tries` tries, with its name.
pub fn generated(context: &Context, tries: usize) -> Vec<(&'static str, Program)> {
    generating(*context, tries, SEEDS[0]).collect()
}

pub fn generating(
    context: Context,
    tries: usize,
    seed: u64,
) -> impl Iterator<Item = (&'static str, Program)> {
    let mut entropy = Entropy::new(seed);
    let turns = GENERATORS.iter().cycle().take(tries * GENERATORS.len());
    turns.filter_map(move |generator| {
        let program = entropy.draw(|choices| (generator.run)(choices, &context))?;
        Some((generator.name, program))
    })
}

/// Panics unless the program is valid, and within the context's logic and tier. `name` is its generator or mutator.
pub fn assert_legal(name: &str, program: &Program, context: &Context) {
    if let Err(fault) = validate(program, context.profile) {
        panic!("{name}: {fault}\n{}", print::program(program));
    }
    if let Some(logic) = context.logic {
        assert!(
            Logic::of(program).within(&Logic::named(logic).unwrap()),
            "{name} leaves {logic}"
        );
    }
    let is_allowed = |call| inspection::is_allowed(call, context.profile, context.tier);
    assert!(
        !format!("{:?}", (&program.setup, &program.calls)).contains("\"wild\"")
            && program.calls.iter().all(is_allowed),
        "{name} ignores the tier"
    );
}

/// For each check, whether all that is in force is true under the witness; `None` if that is undetermined.
pub fn truths(program: &Program) -> Vec<Option<bool>> {
    let mut evaluator = Evaluator::default();
    let witness = program.witness.clone().unwrap_or_default();
    let holds = |check| {
        program
            .goals(check)
            .into_iter()
            .try_fold(true, |all, goal| {
                Some(all & evaluator.truth(program, &witness, goal)?)
            })
    };
    (0..program.calls.len())
        .filter(|&call| program.calls[call].is_check())
        .map(holds)
        .collect()
}

#[test]
fn every_program_is_legal_for_its_solver_and_logic() {
    let full = full_profile();
    let narrow = narrow_profiles();
    let by_profile = narrow
        .iter()
        .chain([&full])
        .map(|profile| (context(profile, None), 12));
    let by_logic = LOGICS
        .split(' ')
        .map(|logic| (context(&full, Some(logic)), 4));
    for (context, tries) in by_profile.chain(by_logic) {
        let mut general = 0;
        for (name, program) in generated(&context, tries) {
            assert_legal(name, &program, &context);
            general += usize::from(["terms", "layered"].contains(&name));
        }
        assert!(
            general >= tries / 2,
            "only {general} programs for {:?}",
            context.logic
        );
    }
}

#[test]
fn a_solver_without_numbers_gets_tests_from_every_generator_that_needs_none() {
    const TRIES: usize = 16;
    const RULED_OUT: [&str; 11] = [
        "extensions",
        "lambdas",
        "updates",
        "planted-horn",
        "linear",
        "difference",
        "polynomial",
        "words",
        "scheduling",
        "optimize",
        "inspection",
    ];
    let profile = bit_vector_profile();
    let context = context(&profile, None);
    let mut missing =
        BTreeSet::from_iter(Op::ALL.iter().copied().filter(|&op| profile.supports(op)));
    for seed in SEEDS {
        let programs = Vec::from_iter(generating(context, TRIES, seed));
        for (name, program) in &programs {
            assert_legal(name, program, &context);
            program
                .terms
                .iter()
                .filter_map(Term::op)
                .for_each(|op| _ = missing.remove(&op));
        }
        for generator in GENERATORS {
            let made = programs
                .iter()
                .filter(|(name, _)| *name == generator.name)
                .count();
            let expected = match generator.name {
                name if RULED_OUT.contains(&name) => 0..=0,
                // It makes few tests on purpose for a solver without an engine for Horn clauses.
                "horn" => 0..=TRIES / 2,
                _ => TRIES / 3..=TRIES,
            };
            assert!(expected.contains(&made), "{} made {made}", generator.name);
        }
        let logics = Vec::from_iter(programs.iter().map(|(_, program)| Logic::of(program)));
        assert!(
            logics
                .iter()
                .any(|logic| logic.functions && logic.quantifiers)
        );
    }
    assert_eq!(missing, BTreeSet::new());
}

#[test]
fn a_tactic_without_cores_is_skipped_only_where_a_core_is_tracked() {
    let mut profile = full_profile();
    profile.tactics.without_cores.insert("one".into());
    let finished = |assertion: &str| {
        let text =
            format!("(declare-const p Bool)(assert {assertion})(check-sat-using (then one solve))");
        let program = crate::testing::parse::<crate::smt::Smt>(&format!(
            "(set-option :produce-unsat-cores true){text}"
        ));
        print::program(&super::finish(program, &context(&profile, None)).unwrap())
    };
    assert!(finished("p").contains("(then one solve)"));
    assert!(finished("(! p :named a)").contains("(then other solve)"));
}

#[test]
fn no_program_optimizes_under_a_quantifier() {
    let profile = full_profile();
    let optimizes = |formula: &str| {
        let text = format!("(declare-const x Int)(assert {formula})(maximize x)(check-sat)");
        let program = super::finish(
            crate::testing::parse::<crate::smt::Smt>(&text),
            &context(&profile, None),
        )
        .unwrap();
        program.setup.engine == crate::smt::Engine::Optimize
    };
    assert!(optimizes("(< x 3)") && !optimizes("(exists ((y Int)) (< x y 3))"));
}

#[test]
fn every_operator_call_engine_and_binder_is_generated() {
    let profile = full_profile();
    let mut missing: BTreeSet<&str> = Op::ALL
        .iter()
        .map(|op| op.key())
        .chain(Operator::all().map(Operator::key))
        .chain(CallKind::ALL.iter().map(|kind| kind.key()))
        .chain(EngineKind::ALL.iter().map(|kind| kind.key()))
        .collect();
    missing.extend(GENERATORS.iter().map(|generator| generator.name));
    missing.extend([
        "update",
        "match",
        "selector",
        "tester",
        "pattern",
        "recursion",
        "parametric",
        "mutual",
        "text",
        "proofs",
    ]);
    for (name, program) in generating(context(&profile, None), 600, SEEDS[0]) {
        if missing.is_empty() {
            break;
        }
        let heads = program.terms.iter().filter_map(|term| match &term.head {
            Head::Op(op, _) => Some(op.key()),
            Head::Match(_) => Some("match"),
            Head::Extension(operator, _) => Some(operator.key()),
            Head::Update(..) => Some("update"),
            Head::Selector(..) => Some("selector"),
            Head::Tester(_) => Some("tester"),
            Head::Quantifier(quantifier) if !quantifier.patterns.is_empty() => Some("pattern"),
            Head::Symbol(symbol)
                if let Role::Defined {
                    recursive: true, ..
                } = program[*symbol].role =>
            {
                Some("recursion")
            }
            _ => None,
        });
        let flags = [
            (
                "parametric",
                program.sorts.iter().any(|sort| sort.parameters > 0),
            ),
            (
                "mutual",
                program
                    .sorts
                    .iter()
                    .filter(|sort| !sort.constructors.is_empty())
                    .count()
                    > 1,
            ),
            ("text", program.setup.through_text),
            ("proofs", program.setup.proofs),
        ];
        let flags = flags
            .into_iter()
            .filter(|(_, on)| *on)
            .map(|(flag, _)| flag);
        for seen in heads
            .chain(flags)
            .chain(program.calls.iter().map(Call::key))
            .chain([name, program.setup.engine.key()])
        {
            missing.remove(seen);
        }
    }
    assert_eq!(missing, BTreeSet::new());
}

#[test]
fn most_checks_are_known_to_be_satisfiable_and_many_are_not() {
    let profile = full_profile();
    for seed in SEEDS {
        let programs = generating(context(&profile, None), 8, seed);
        let truths = Vec::from_iter(programs.flat_map(|(_, program)| truths(&program)));
        let share = |truth| {
            truths.iter().filter(|own| **own == Some(truth)).count() as f64 / truths.len() as f64
        };
        assert!(
            share(true) > 0.4 && share(false) > 0.25,
            "{} true, {} false",
            share(true),
            share(false)
        );
    }
}
