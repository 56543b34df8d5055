//! Finds out what a Z3 library can do, by trying it.

use super::api::{Api, Context, Error, Result};
use super::terms::Terms;
use super::{inspect, options, run, tactics};
use crate::base::{Domain, Profile, Tier};
use crate::harnesses::samples::{TINY, sample};
use crate::smt::{Call, Op, Program, feature, group};

const OLDEST: [u32; 3] = [4, 8, 7];

/// The first release whose alphabet is the standard's.
const UNICODE: [u32; 3] = [4, 8, 11];

/// Those for which Z3 has a strategy or a configuration of its own.
const LOGICS: &str = "ALL QF_UF QF_BV QF_ABV QF_UFBV QF_AUFBV QF_AX QF_IDL QF_RDL QF_UFIDL QF_LIA QF_LRA QF_LIRA QF_NIA \
    QF_NRA QF_UFLIA QF_UFLRA QF_UFNRA QF_AUFLIA QF_FP QF_BVFP QF_S QF_DT UF BV UFBV LIA LRA NIA NRA UFLRA UFNIA \
    AUFLIA AUFLIRA AUFNIRA";

const CALLS: &str = "assert assert-tracked push pop reset set-option check check-assuming check-core check-using \
    get-value simplify substitute apply consequences cubes translate objective soft inspect";

pub fn probe<'a>(api: &'a Api<'a>, build: String) -> Result<Profile> {
    let [mut major, mut minor, mut patch, mut revision] = [[0]; 4];
    api.Z3_get_version(&mut major, &mut minor, &mut patch, &mut revision)?;
    let release = [major[0], minor[0], patch[0]];
    let version = release.map(|number| number.to_string()).join(".");
    if release < OLDEST {
        return Err(Error::Z3(format!(
            "Z3 {version} is too old; the oldest that Squall drives is 4.8.7"
        )));
    }
    run::reset(api, None)?;
    let z = &api.context()?;
    let mut profile = Profile {
        solver: "z3".into(),
        version,
        build,
        options: options::list(z),
        ..Profile::default()
    };
    profile.add(
        group::FEATURE,
        (release >= UNICODE).then_some(feature::UNICODE),
    );
    language(z, &mut profile);
    profile.add(group::CALL, CALLS.split_whitespace());
    profile.add(
        group::LOGIC,
        LOGICS.split_whitespace().filter(|logic| {
            z.symbol(logic)
                .and_then(|l| z.Z3_mk_solver_for_logic(l))
                .is_ok()
        }),
    );
    profile.add(
        group::TACTIC,
        names(z.Z3_get_num_tactics(), |index| z.Z3_get_tactic_name(index))?,
    );
    profile.add(
        group::PROBE,
        names(z.Z3_get_num_probes(), |index| z.Z3_get_probe_name(index))?,
    );
    let simplifiers = names(z.Z3_get_num_simplifiers(), |index| {
        z.Z3_get_simplifier_name(index)
    })?;
    profile.add(
        group::ENGINE,
        ["default", "simple", "for-logic", "tactic", "optimize"],
    );
    profile.add(group::ENGINE, simplifiers.first().map(|_| "simplifiers"));
    profile.add(
        group::SIMPLIFIER,
        simplifiers
            .into_iter()
            .filter(|name| !tactics::is_guarded(name)),
    );
    let flags = profile
        .options
        .iter()
        .filter(|option| option.domain == Domain::Bool);
    let flags = flags.filter_map(|option| {
        Some((
            option.name.strip_prefix("rewriter.")?.to_string(),
            option.tier,
        ))
    });
    for (flag, tier) in Vec::from_iter(flags) {
        profile.add(
            group::EXPERIMENTAL,
            (tier == Tier::Experimental).then_some(&flag),
        );
        profile.add(group::REWRITE, [flag]);
    }
    profile.add(
        group::SECOND_OPINION,
        [
            "smt.arith.solver=2",
            "smt.random_seed=7",
            "smt.phase_selection=0",
        ],
    );
    profile.add(
        group::SEED,
        ["smt.random_seed", "sat.random_seed", "nlsat.seed"],
    );
    let strategies = options::strategies(&profile);
    profile.add(group::STRATEGY, strategies);
    profile.add(group::EXPERIMENTAL, tactics::experimental());
    super::hints::add(&mut profile);
    inspect::offer(z, &mut profile);
    Ok(profile)
}

fn names(count: Result<u32>, name: impl Fn(u32) -> Result<String>) -> Result<Vec<String>> {
    (0..count.unwrap_or(0))
        .map(name)
        .filter(|name| name.as_ref().map_or(true, |name| tactics::allowed(name)))
        .collect()
}

/// An operator counts if the parser knows it, since the parser stands in for any function that the API lacks.
fn language(z: &Context, profile: &mut Profile) {
    use feature::*;
    let always = [
        FUNCTIONS,
        UNINTERPRETED_SORTS,
        DATATYPES,
        PARAMETRIC_DATATYPES,
        QUANTIFIERS,
        RECURSION,
        NONLINEAR,
    ];
    profile.add(
        group::FEATURE,
        always.into_iter().chain([
            ANY_FLOAT_FORMAT,
            ANY_REGEX_TERM,
            LAMBDAS,
            PROOFS,
            PARSER,
            OPAQUE,
            WORK,
        ]),
    );
    let parses = |ops: &[Op]| {
        let mut program = Program::default();
        let terms = ops
            .iter()
            .filter_map(|&op| sample(&mut program, op, TINY))
            .collect();
        program.calls.push(Call::GetValue(terms));
        Terms::new(z, &program, profile, true).is_ok()
    };
    let all = parses(Op::ALL);
    let known: Vec<_> = Op::ALL
        .iter()
        .filter(|&&op| all || parses(&[op]))
        .map(|op| op.key())
        .collect();
    profile.add(group::OP, known);
}
