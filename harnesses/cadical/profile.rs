//! What CaDiCaL can be asked. The options come from the solver's own table.

use super::api;
use crate::base::{Domain, OptionSpec, Profile, Tier};
use crate::sat::{Verb, group};

/// Set before a program's own options. None changes the search: they spare output and timers.
pub const BASE: [(&str, i32); 3] = [("quiet", 1), ("realtime", 1), ("profile", 0)];

/// These tighten the API's contract, or are for the solver's own tests.
const LEFT_ALONE: [&str; 4] = [
    "checkfrozen",
    "factorcheck",
    "terminateint",
    "exttracecalls",
];

/// Above these values the solver does as told, and that takes minutes.
const CEILINGS: [(&str, i32); 7] = [
    ("congruencexorcounts", 64),
    ("elimboundmax", 256),
    ("elimboundmin", 256),
    ("walkeffort", 400),
    ("walkmineff", 2000),
    ("backbonerounds", 1000),
    ("sweepfliprounds", 8),
];

pub fn profile() -> Profile {
    let mut profile = Profile {
        solver: "CaDiCaL".into(),
        version: api::version().into(),
        build: crate::harnesses::linked::linked_build!("cadical"),
        ..Profile::default()
    };
    profile.add(group::LOGIC, [group::SAT]);
    let verbs = Verb::ALL
        .iter()
        .filter(|verb| !matches!(verb, Verb::Push | Verb::Pop));
    profile.add(group::CALL, verbs.map(|verb| verb.name()));
    for (name, row) in api::options().filter(|(name, _)| !LEFT_ALONE.contains(name)) {
        let listed = |list: &[(&str, i32)]| {
            list.iter()
                .find(|entry| entry.0 == name)
                .map(|entry| entry.1)
        };
        let domain = match (row.low, listed(&CEILINGS).unwrap_or(row.high)) {
            (0, 1) => Domain::Bool,
            (min, max) => Domain::Int {
                min: min.into(),
                max: max.into(),
            },
        };
        let default = listed(&BASE).unwrap_or(row.value).to_string();
        // CaDiCaL marks no option as experimental, and its own tester sets them all.
        profile.options.push(OptionSpec {
            name: name.into(),
            domain,
            default,
            tier: Tier::Regular,
        });
        if let Some(group) = group_of(name, row) {
            profile.add(group, [name]);
        }
    }
    profile.add(group::CHECKER, ["check", "checkproof"]);
    profile
}

fn group_of(name: &str, row: &api::squall_option) -> Option<&'static str> {
    let ends_in =
        |endings: &[&str]| row.high > 1 && endings.iter().any(|ending| name.ends_with(ending));
    Some(match name {
        "check" | "profile" | "quiet" | "realtime" | "report" | "verbose" => group::SLOW,
        "frat" | "idrup" | "lidrup" | "lrat" | "veripb" => group::FORMAT,
        "lucky" => group::SHORTCUT,
        "compactmin" | "compactlim" | "radixsortlim" | "reluctantmax" => group::INTERVAL,
        "backbone" => group::TECHNIQUE,
        // Three that cost much time, and two switches that would turn most techniques off at once.
        "preprocessinit" | "sweepcomplete" | "walkfullocc" | "inprocessing" | "inprobing" => {
            return None;
        }
        _ if ends_in(&["int", "init", "thresh", "delay", "levelim"]) => group::INTERVAL,
        _ if ends_in(&["effort", "mineff"]) => group::EFFORT,
        _ if row.value == 0 && row.high <= 5 => group::DORMANT,
        _ if row.is_technique != 0 => group::TECHNIQUE,
        _ => return None,
    })
}
