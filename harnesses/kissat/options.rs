//! Reads Kissat's own table of options, and says how each is drawn.

use super::api::sys;
use crate::base::{Domain, OptionRole, OptionSpec, Profile, Tier};
use crate::harnesses::sat_driver::assign_option_roles;
use std::ffi::CStr;

/// Set before a program's own options. None changes the search: they spare output, timers, and Kissat's own proof
/// checker, whose work Squall's does.
pub const BASE_OPTIONS: [(&str, i32); 3] = [("quiet", 1), ("profile", 0), ("check", 0)];

/// A switch of Squall's own: whether the proof is binary, as Kissat's binary writes it by default.
pub const BINARY_PROOF: &str = "binary";
/// A switch of Squall's own: whether the variables are reserved before the first clause, as Kissat's parser does.
pub const RESERVE: &str = "reserve";

/// The highest values that are drawn for these options. A limit on conflicts bounds none of this work.
const MAX_VALUES: [(&str, i32); 8] = [
    ("backbonerounds", 1000),
    ("congruencexorcounts", 64),
    ("eliminatebound", 256),
    ("factorcandrounds", 64),
    ("mineffort", 10),
    ("preprocessrounds", 16),
    ("sweepfliprounds", 8),
    ("walkeffort", 100),
];

/// These would turn most techniques off at once, so they are drawn as seldom as options without a role.
const MASTER_SWITCHES: [&str; 4] = ["preprocess", "preprocessprobe", "probe", "simplify"];

pub fn add_to(profile: &mut Profile) {
    profile.options.extend(table().iter().map(option_of));
    let own = [BINARY_PROOF, RESERVE].map(|name| OptionSpec {
        name: name.into(),
        domain: Domain::Bool,
        default: "1".into(),
        tier: Tier::Regular,
    });
    profile.options.extend(own);
    assign_option_roles(profile);
    profile.set_role(OptionRole::LiftsWorkLimit, ["sweepcomplete"]);
    for names in profile.roles.values_mut() {
        names.retain(|name| !MASTER_SWITCHES.contains(&name.as_str()));
    }
}

fn table() -> &'static [sys::opt] {
    // SAFETY: the two pointers bound one static array, and nothing writes to them or to it.
    unsafe {
        let length = sys::kissat_options_end.offset_from_unsigned(sys::kissat_options_begin);
        std::slice::from_raw_parts(sys::kissat_options_begin, length)
    }
}

fn option_of(row: &sys::opt) -> OptionSpec {
    // SAFETY: each name is a string literal.
    let name = unsafe { CStr::from_ptr(row.name) }.to_string_lossy();
    let value_in = |list: &[(&str, i32)]| {
        let entry = list.iter().find(|(listed, _)| *listed == name);
        entry.map(|&(_, value)| value)
    };
    OptionSpec {
        domain: Domain::Int {
            min: row.low.into(),
            max: value_in(&MAX_VALUES).unwrap_or(row.high).into(),
        },
        default: value_in(&BASE_OPTIONS).unwrap_or(row.value).to_string(),
        name: name.into(),
        // Kissat marks no option as experimental.
        tier: Tier::Regular,
    }
}
