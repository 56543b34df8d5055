//! What CaDiCaL can be asked. The options come from the solver's own table.

use super::api;
use crate::base::{Domain, OptionSpec, Profile, Tier};
use crate::sat::{Verb, group};

/// Set before a program's own options. Neither changes the search: they spare output, and a system call a timer.
pub const BASE: [(&str, i32); 2] = [("quiet", 1), ("realtime", 1)];

/// These tighten the API's contract, or are for the solver's own tests.
const LEFT_ALONE: [&str; 4] = ["checkfrozen", "factorcheck", "terminateint", "exttracecalls"];

/// Above these values the solver does as told, and that takes minutes.
const CEILINGS: [(&str, i32); 7] = [
    ("congruencexorcounts", 64),
    ("elimboundmax", 256),
    ("elimboundmin", 256),
    ("walkeffort", 2000),
    ("walkmineff", 5000),
    ("backbonerounds", 1000),
    ("sweepfliprounds", 100),
];

const SLOW: [&str; 6] = ["check", "profile", "quiet", "realtime", "report", "verbose"];
const INTERVAL_ENDINGS: [&str; 5] = ["int", "init", "thresh", "delay", "levelim"];
const INTERVALS: [&str; 4] = ["compactmin", "compactlim", "radixsortlim", "reluctantmax"];

pub fn profile() -> Profile {
    let mut profile = Profile {
        solver: "CaDiCaL".into(),
        version: api::version().into(),
        build: format!("{} {}", env!("SQUALL_CADICAL_COMMIT"), env!("SQUALL_CADICAL_FLAGS")).trim().into(),
        ..Profile::default()
    };
    profile.add(group::LOGIC, [group::SAT]);
    let verbs = Verb::ALL.iter().filter(|verb| !matches!(verb, Verb::Push | Verb::Pop));
    profile.add(group::CALL, verbs.map(|verb| verb.name()));
    // By the table's own rule, an option's name starts with that of the technique it tunes.
    let dormant: Vec<_> = api::options().filter(|(_, row)| row.is_technique != 0 && row.value == 0).collect();
    for (name, row) in api::options().filter(|(name, _)| !LEFT_ALONE.contains(name)) {
        let listed = |list: &[(&str, i32)]| list.iter().find(|entry| entry.0 == name).map(|entry| entry.1);
        let max = listed(&CEILINGS).unwrap_or(row.high);
        let domain = match (row.low, max) {
            (0, 1) => Domain::Bool,
            (min, max) => Domain::Int { min: min.into(), max: max.into() },
        };
        let experimental = dormant.iter().any(|(technique, _)| name.starts_with(technique));
        let tier = if experimental { Tier::Experimental } else { Tier::Regular };
        let default = listed(&BASE).unwrap_or(row.value).to_string();
        profile.options.push(OptionSpec { name: name.into(), domain, default, tier });
        let periodic = INTERVAL_ENDINGS.iter().any(|ending| name.ends_with(ending)) && name != "preprocessinit";
        if (periodic || INTERVALS.contains(&name)) && max > 1 {
            profile.add(group::INTERVAL, [name]);
        } else if SLOW.contains(&name) {
            profile.add(group::SLOW, [name]);
        } else if name.ends_with("effort") || name.ends_with("mineff") {
            profile.add(group::EFFORT, [name]);
        }
    }
    profile
}
