//! Says which calls and options the built-in CaDiCaL takes. The options come from the solver's own table.

use super::api::{Api, IS_RECENT, OptionRow};
use crate::base::{Domain, OptionRole, OptionSpec, Profile, Tier};
use crate::harnesses::sat_driver::guess_role;
use crate::sat::{Verb, logic};

/// Set before a program's own options. None changes the search: they spare output and timers.
pub const BASE_OPTIONS: [(&str, i32); 3] = [("quiet", 1), ("realtime", 1), ("profile", 0)];

/// Never fuzzed, since they tighten the API's contract or are for the solver's own tests.
const EXCLUDED_OPTIONS: [&str; 4] = [
    "checkfrozen",
    "factorcheck",
    "terminateint",
    "exttracecalls",
];

/// The highest values that are drawn for these options. Above them the solver does as told, and that takes minutes.
const MAX_VALUES: [(&str, i32); 7] = [
    ("congruencexorcounts", 64),
    ("elimboundmax", 256),
    ("elimboundmin", 256),
    ("walkeffort", 400),
    ("walkmineff", 2000),
    ("backbonerounds", 1000),
    ("sweepfliprounds", 8),
];

/// The calls that need the API of release 2.2 or later.
const RECENT_VERBS: [Verb; 14] = [
    Verb::Propagate,
    Verb::Cubes,
    Verb::Declare,
    Verb::LimitTicks,
    Verb::Listen,
    Verb::Connect,
    Verb::Disconnect,
    Verb::Observe,
    Verb::Unobserve,
    Verb::Lemma,
    Verb::LazyLemma,
    Verb::ReasonLemma,
    Verb::Decide,
    Verb::Backtrack,
];

pub fn profile() -> Profile {
    let api = Api::without_log();
    let mut profile = Profile {
        solver: "CaDiCaL".into(),
        version: api.squall_cadical_version().unwrap_or_default(),
        build: crate::harnesses::linked::linked_build!("cadical"),
        ..Profile::default()
    };
    profile.add_logics([logic::SAT]);
    profile.allow(Verb::ALL.iter().copied());
    profile.forbid([Verb::Push, Verb::Pop]);
    if !*IS_RECENT {
        profile.forbid(RECENT_VERBS);
        profile.notes.push(format!(
            "This CaDiCaL is older than release 2.2, so these calls are left out: {}.",
            RECENT_VERBS.map(Verb::name).join(", ")
        ));
    }
    for row in api.options() {
        if EXCLUDED_OPTIONS.contains(&row.name.as_str()) {
            continue;
        }
        let option = option_of(&row);
        if let Some(role) = role_of(&option, &row) {
            profile.set_role(role, [&row.name]);
        }
        profile.options.push(option);
    }
    profile.set_role(OptionRole::ProofChecker, ["check", "checkproof"]);
    profile.set_role(OptionRole::LiftsWorkLimit, ["sweepcomplete"]);
    profile
}

fn option_of(row: &OptionRow) -> OptionSpec {
    let value_in = |list: &[(&str, i32)]| {
        let entry = list.iter().find(|(name, _)| *name == row.name);
        entry.map(|&(_, value)| value)
    };
    let domain = match (row.low, value_in(&MAX_VALUES).unwrap_or(row.high)) {
        (0, 1) => Domain::Bool,
        (min, max) => Domain::Int {
            min: min.into(),
            max: max.into(),
        },
    };
    OptionSpec {
        name: row.name.clone(),
        domain,
        default: value_in(&BASE_OPTIONS).unwrap_or(row.default).to_string(),
        // CaDiCaL marks no option as experimental, and its own tester sets them all.
        tier: Tier::Regular,
    }
}

fn role_of(option: &OptionSpec, row: &OptionRow) -> Option<OptionRole> {
    match option.name.as_str() {
        "frat" | "idrup" | "lidrup" | "lrat" | "veripb" => Some(OptionRole::ProofFormat),
        "compactmin" | "compactlim" | "radixsortlim" | "reluctantmax" => Some(OptionRole::Interval),
        "backbone" => Some(OptionRole::Technique),
        // These cost much time.
        "preprocessinit" | "sweepcomplete" | "walkfullocc" => None,
        // These would turn most techniques off at once.
        "inprocessing" | "inprobing" => None,
        _ => {
            // CaDiCaL's table says which options are techniques, so that needs no guess.
            let guess = guess_role(option).filter(|&role| role != OptionRole::Technique);
            guess.or(row.is_technique.then_some(OptionRole::Technique))
        }
    }
}
