//! Lists the features of a program by which findings are grouped: its options, tactics, unusual
//! calls and operators.

use super::setup::parts;
use super::terms::PLAIN_OPERATORS;
use crate::base::{Ability, Failure, Profile, ProgramFeatures, Tier};
use crate::smt::{Call, Engine, Head, Op, Program, Role, Scopes, Tactic, TermId, Theory};
use std::collections::BTreeSet;

/// Operators that are too common to say anything about a failure.
const COMMON_OPERATORS: [Op; 9] = [
    Op::Le,
    Op::Ge,
    Op::Gt,
    Op::Sub,
    Op::Neg,
    Op::BvUle,
    Op::BvUgt,
    Op::BvUge,
    Op::ToReal,
];

pub fn features(program: &Program, profile: &Profile) -> ProgramFeatures {
    traits_with(program, profile, program.calls.iter().flat_map(Call::terms))
}

/// Adds the common and the plain operators, but no connective: nearly every program has those.
pub fn focus_features(program: &Program, profile: &Profile) -> BTreeSet<String> {
    let operators = program.terms.iter().filter_map(|term| term.op());
    let of_theories = operators
        .map(Op::info)
        .filter(|info| info.theory != Theory::Core);
    let names = BTreeSet::from_iter(of_theories.map(|info| info.name));
    let mut found = features(program, profile).names;
    found.extend(names.into_iter().map(String::from));
    found
}

/// Leaves out the operators that are not in force at the failing call. A test of many queries has nearly all
/// operators, so any known bug would otherwise seem to explain its failure.
pub fn failure_features(
    program: &Program,
    failure: &Failure,
    profile: &Profile,
) -> BTreeSet<String> {
    let Some(call) = failure.call.filter(|&call| call < program.calls.len()) else {
        return features(program, profile).names;
    };
    let active = Scopes::after(&program.calls[..call])
        .active
        .into_iter()
        .chain([call]);
    traits_with(
        program,
        profile,
        active.flat_map(|index| program.calls[index].terms()),
    )
    .names
}

/// `roots` are the terms whose operators count.
fn traits_with(
    program: &Program,
    profile: &Profile,
    roots: impl Iterator<Item = TermId>,
) -> ProgramFeatures {
    let mut found = BTreeSet::new();
    let mut options = program.setup.options.clone();
    let mut tactics = Vec::new();
    match &program.setup.engine {
        Engine::Default | Engine::Simple => {}
        Engine::ForLogic(name) if name == "ALL" => {}
        Engine::Tactic(tactic) => tactics.push(tactic),
        Engine::Simplifiers(names) => {
            found.extend(names.iter().map(|name| format!("tactic:{name}")))
        }
        engine => _ = found.insert(format!("engine:{}", engine.key())),
    }
    for call in &program.calls {
        match call {
            Call::SetOption(name, value) => options.push((name.clone(), value.clone())),
            Call::CheckUsing(tactic) | Call::Apply(tactic) => tactics.push(tactic),
            Call::Simplify { flipped, .. } => {
                found.extend(flipped.iter().map(|name| format!("with:{name}")))
            }
            Call::Assert { .. } | Call::Check { .. } | Call::GetValue(_) | Call::Push => {}
            _ => _ = found.insert(format!("call:{}", call.key())),
        }
    }
    let has_tactics = !tactics.is_empty();
    while let Some(tactic) = tactics.pop() {
        tactics.extend(parts(tactic));
        match tactic {
            // This tactic only finishes what the tactics before it began.
            Tactic::Named(name) if profile.tactics.solve.as_ref() == Some(name) => {}
            Tactic::Named(name) => _ = found.insert(format!("tactic:{name}")),
            Tactic::With(_, settings) => {
                found.extend(settings.iter().map(|(name, _)| format!("with:{name}")))
            }
            _ => {}
        }
    }
    found.extend(options.iter().map(|(name, _)| name.clone()));
    found.extend(operator_features(program, roots));
    let tiers = options
        .iter()
        .map(|(name, _)| profile.option(name).map_or(Tier::Regular, |spec| spec.tier));
    ProgramFeatures {
        tier: tiers
            .chain(has_tactics.then_some(Tier::Regular))
            .max()
            .unwrap_or(Tier::None),
        names: found,
    }
}

/// The features for the operators that `roots` need.
pub fn operator_features(
    program: &Program,
    roots: impl IntoIterator<Item = TermId>,
) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for id in program.needed(roots) {
        names.extend(match &program[id].head {
            Head::Op(op, _)
                if op.info().theory == Theory::Core
                    || COMMON_OPERATORS.contains(op)
                    || PLAIN_OPERATORS.contains(op) =>
            {
                None
            }
            Head::Op(op, _) => Some(op.info().name),
            Head::Opaque(name) => Some(&**name),
            Head::Extension(operator, _) => Some(operator.key()),
            Head::Update(..) => Some("update-field"),
            Head::Quantifier(_) => Some("quantifier"),
            Head::Lambda(_) => Some("lambda"),
            Head::Constructor(_) | Head::Selector(..) | Head::Tester(_) | Head::Match(_) => {
                Some("datatype")
            }
            Head::Symbol(id)
                if matches!(
                    program[*id].role,
                    Role::Defined {
                        recursive: true,
                        ..
                    }
                ) =>
            {
                Some("recursion")
            }
            Head::Symbol(_) | Head::Literal(_) => None,
        });
        // Four conversions are spelled `to_fp`, and solvers have separate code for each.
        names.extend(match program[id].op() {
            Some(Op::FpFromBits) => Some("from:bits"),
            Some(Op::FpFromFp) => Some("from:float"),
            Some(Op::FpFromReal) => Some("from:real"),
            Some(Op::FpFromSbv) => Some("from:signed"),
            _ => None,
        });
    }
    names.into_iter().map(String::from).collect()
}
