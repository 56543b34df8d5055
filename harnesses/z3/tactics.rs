//! Builds tactics and simplifiers, with the guards of `tactics.txt`.

use super::api::{self, Context, Error, Params, Result, Simplifier, text};
use crate::harnesses::data::entries;
use crate::smt::{Settings, Tactic};

/// Lists the tactics, probes and simplifiers that are left out, experimental or guarded.
const TACTICS_FILE: &str = include_str!("tactics.txt");

/// Whether a tactic, probe or simplifier may be fuzzed.
pub fn allowed(name: &str) -> bool {
    entries(TACTICS_FILE, "never").all(|(never, _)| never != name)
}

/// Whether the tactic runs only behind a probe.
pub fn is_guarded(name: &str) -> bool {
    entries(TACTICS_FILE, "guards").any(|(guarded, _)| guarded == name)
}

pub fn experimental() -> impl Iterator<Item = &'static str> {
    entries(TACTICS_FILE, "experimental").map(|(name, _)| name)
}

pub fn tactic(z: &Context, tree: &Tactic) -> Result<api::Tactic> {
    let joined = |parts: &[Tactic], join: &dyn Fn(_, _) -> Result<api::Tactic>| {
        let made = parts
            .iter()
            .map(|part| tactic(z, part))
            .reduce(|first, second| join(first?, second?));
        made.unwrap_or_else(|| z.Z3_tactic_skip())
    };
    match tree {
        Tactic::Named(name) => named(z, name),
        Tactic::Then(parts) => joined(parts, &|first, second| z.Z3_tactic_and_then(first, second)),
        Tactic::OrElse(parts) => joined(parts, &|first, second| z.Z3_tactic_or_else(first, second)),
        Tactic::Repeat(inner, times) => z.Z3_tactic_repeat(tactic(z, inner)?, *times),
        Tactic::With(inner, settings) => {
            let inner = tactic(z, inner)?;
            z.Z3_tactic_using_params(inner, known_settings(z, inner, settings)?)
        }
        Tactic::Cond(probe, number, branches) => {
            let exceeds = z.Z3_probe_gt(
                z.Z3_mk_probe(&text(probe))?,
                z.Z3_probe_const((*number).into())?,
            )?;
            z.Z3_tactic_cond(exceeds, tactic(z, &branches.0)?, tactic(z, &branches.1)?)
        }
    }
}

/// The tactic of this name, behind its guards.
pub fn named(z: &Context, name: &str) -> Result<api::Tactic> {
    let tactic = z.Z3_mk_tactic(&text(name))?;
    let guards = entries(TACTICS_FILE, "guards")
        .filter(|(guarded, _)| *guarded == name)
        .flat_map(|(_, probes)| probes.split(' '));
    match guards
        .map(|probe| z.Z3_mk_probe(&text(probe)))
        .reduce(|a, b| z.Z3_probe_or(a?, b?))
    {
        Some(applies) => z.Z3_tactic_cond(applies?, tactic, z.Z3_tactic_skip()?),
        None => Ok(tactic),
    }
}

/// Those of the settings that the tactic has; any other would be an error. Tactics know them without their module.
fn known_settings(z: &Context, tactic: api::Tactic, settings: &Settings) -> Result<Params> {
    let params = z.Z3_mk_params()?;
    let known = z.Z3_tactic_get_param_descrs(tactic)?;
    for (name, value) in settings {
        for name in [
            Some(name.as_str()),
            name.split_once('.').map(|(_, rest)| rest),
        ]
        .into_iter()
        .flatten()
        {
            let name = z.symbol(name)?;
            // The numbers of `Z3_param_kind`.
            let set = match z.Z3_param_descrs_get_kind(known, name)? {
                0 => value
                    .parse()
                    .ok()
                    .map(|value| z.Z3_params_set_uint(params, name, value)),
                1 => value
                    .parse()
                    .ok()
                    .map(|value| z.Z3_params_set_bool(params, name, value)),
                2 => value
                    .parse()
                    .ok()
                    .filter(|v: &f64| v.is_finite())
                    .map(|v| z.Z3_params_set_double(params, name, v)),
                3 => Some(z.Z3_params_set_symbol(params, name, z.symbol(value)?)),
                _ => None,
            };
            if set.transpose()?.is_some() {
                break;
            }
        }
    }
    Ok(params)
}

pub fn simplifier(z: &Context, names: &[String]) -> Result<Simplifier> {
    let all = names.iter().map(|name| z.Z3_mk_simplifier(&text(name)));
    all.reduce(|first, second| z.Z3_simplifier_and_then(first?, second?))
        .unwrap_or(Err(Error::Missing("no simplifier")))
}
