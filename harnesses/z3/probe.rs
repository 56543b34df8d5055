//! Finds out what a Z3 library can do, by trying it.

use super::api::{Api, Context, Error, Release, Result};
use super::{hints, inspect, options, run, tactics, terms};
use crate::base::{Domain, OptionRole, Profile, Tier};
use crate::harnesses::samples::{TINY, sample, sample_extension};
use crate::harnesses::smt_driver::basic_profile;
use crate::smt::extensions::{EXTENSIONS, Operator};
use crate::smt::{Call, CallKind, EngineKind, Feature, Op, Program};

const OLDEST_SUPPORTED_RELEASE: Release = [4, 8, 7];

/// The first release whose alphabet is the standard's.
const FIRST_WITH_UNICODE: Release = [4, 8, 11];
/// The first release whose `Z3_eval_smtlib2_string` was seen to choose its solver by `set-logic`.
const FIRST_TO_EVALUATE_LOGIC: Release = [4, 8, 10];

/// The logics for which Z3 has a strategy or a configuration of its own.
const LOGICS: &str = "ALL QF_UF QF_BV QF_ABV QF_UFBV QF_AUFBV QF_AX QF_IDL QF_RDL QF_UFIDL QF_LIA QF_LRA QF_LIRA QF_NIA \
    QF_NRA QF_UFLIA QF_UFLRA QF_UFNRA QF_AUFLIA QF_FP QF_BVFP QF_S QF_DT UF BV UFBV LIA LRA NIA NRA UFLRA UFNIA \
    AUFLIA AUFLIRA AUFNIRA";

/// What every release has.
const FEATURES: [Feature; 16] = [
    Feature::DatatypeUpdates,
    Feature::HornEngine,
    Feature::Functions,
    Feature::UninterpretedSorts,
    Feature::Datatypes,
    Feature::ParametricDatatypes,
    Feature::Quantifiers,
    Feature::Recursion,
    Feature::Nonlinear,
    Feature::AnyFloatFormat,
    Feature::AnyRegexTerm,
    Feature::Lambdas,
    Feature::Proofs,
    Feature::Parser,
    Feature::Opaque,
    Feature::Work,
];

/// As a reference under these options, Z3 shares the least code with its default configuration.
const REFERENCE_OPTIONS: &str = "smt.arith.solver=2 smt.phase_selection=0 smt.random_seed=7";

pub fn probe<'a>(api: &'a Api<'a>, build: String) -> Result<Profile> {
    let release = api.release()?;
    let version = release.map(|number| number.to_string()).join(".");
    if release < OLDEST_SUPPORTED_RELEASE {
        return Err(Error::Solver(format!(
            "Z3 {version} is too old; the oldest that Squall drives is 4.8.7"
        )));
    }
    run::reset(api, None)?;
    let z = &api.context()?;
    let mut profile = Profile {
        build,
        options: options::list(z),
        reference_options: options::settings(REFERENCE_OPTIONS),
        ..basic_profile("z3", version, [])
    };
    profile.allow(FEATURES);
    profile.allow([Feature::FrontEnd, Feature::FrontEndLacksDivisible]);
    let ignores_logic = release < FIRST_TO_EVALUATE_LOGIC;
    profile.allow(ignores_logic.then_some(Feature::FrontEndIgnoresLogic));
    profile.allow((release >= FIRST_WITH_UNICODE).then_some(Feature::Unicode));
    profile.allow(operators(z, &profile));
    profile.allow(extensions(z, &profile));
    profile.allow(CallKind::ALL.iter().copied());
    let has_solver = |logic: &&str| {
        z.symbol(logic)
            .and_then(|logic| z.Z3_mk_solver_for_logic(logic))
            .is_ok()
    };
    profile.add_logics(LOGICS.split_whitespace().filter(has_solver));
    add_tactics(z, &mut profile)?;
    profile.allow(EngineKind::ALL.iter().copied());
    profile.forbid(
        profile
            .tactics
            .simplifiers
            .is_empty()
            .then_some(EngineKind::Simplifiers),
    );
    profile.set_role(
        OptionRole::Seed,
        ["smt.random_seed", "sat.random_seed", "nlsat.seed"],
    );
    profile.strategies = options::strategies(&profile);
    hints::add(&mut profile);
    inspect::offer(z, &mut profile);
    Ok(profile)
}

fn add_tactics(z: &Context, profile: &mut Profile) -> Result<()> {
    let names = |count: Result<u32>, name: &dyn Fn(u32) -> Result<String>| {
        let all = (0..count.unwrap_or(0))
            .map(name)
            .collect::<Result<Vec<_>>>()?;
        Ok(all
            .into_iter()
            .filter(|name| tactics::allowed(name))
            .collect())
    };
    let listed = &mut profile.tactics;
    listed.names = names(z.Z3_get_num_tactics(), &|index| z.Z3_get_tactic_name(index))?;
    listed.probes = names(z.Z3_get_num_probes(), &|index| z.Z3_get_probe_name(index))?;
    listed.simplifiers = names(z.Z3_get_num_simplifiers(), &|index| {
        z.Z3_get_simplifier_name(index)
    })?;
    listed.simplifiers.retain(|name| !tactics::is_guarded(name));
    listed
        .experimental
        .extend(tactics::experimental().map(String::from));
    for option in &profile.options {
        if let (Some(flag), Domain::Bool) = (option.name.strip_prefix("rewriter."), &option.domain)
        {
            listed.rewriter_flags.insert(flag.into());
            if option.tier == Tier::Experimental {
                listed.experimental.insert(flag.into());
            }
        }
    }
    Ok(())
}

/// An operator counts if the parser knows it, since the parser stands in for any function that the API lacks.
fn operators(z: &Context, profile: &Profile) -> Vec<Op> {
    let parses = |ops: &[Op]| {
        let mut program = Program::default();
        let samples = ops
            .iter()
            .filter_map(|&op| sample(&mut program, op, TINY))
            .collect();
        program.calls.push(Call::GetValue(samples));
        terms::make(z, &program, profile, true).is_ok()
    };
    let has_all = parses(Op::ALL);
    Op::ALL
        .iter()
        .copied()
        .filter(|&op| has_all || parses(&[op]))
        .collect()
}

/// The operators of extensions that the parser knows. A release that lacks a theory's first operator lacks the theory.
fn extensions(z: &Context, profile: &Profile) -> Vec<Operator> {
    let parses = |operator: &Operator| {
        let mut program = Program::default();
        let sample = sample_extension(&mut program, *operator, 0);
        program.calls.push(Call::GetValue(Vec::from_iter(sample)));
        terms::make(z, &program, profile, true).is_ok()
    };
    let theories = EXTENSIONS.iter().map(|extension| extension.operators());
    theories
        .filter(|operators| parses(&operators[0]))
        .flatten()
        .filter(parses)
        .collect()
}
