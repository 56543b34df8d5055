//! Finds out what a cvc5 library can do. Early releases exit on any error, so this asks and never tries.

use super::api::{Api, Result};
use super::operators::kind_name;
use super::types::{Handle, OptionInfo};
use crate::base::{Domain, OptionSpec, Profile, Tier};
use crate::harnesses::c_text::text;
use crate::harnesses::data::entries;
use crate::smt::feature::{
    DATATYPES, FUNCTIONS, NONLINEAR, PARAMETRIC_DATATYPES, PROOFS, QUANTIFIERS, UNICODE,
    UNINTERPRETED_SORTS, WORK,
};
use crate::smt::{Op, group};
use std::cell::Cell;

const OPTIONS: &str = include_str!("options.txt");
const CALLS: &str =
    "assert assert-tracked push pop reset check check-assuming check-core get-value";
/// Logics that hold more than a test needs, and so bring more of the solver into play.
const LOGICS: &str = "ALL QF_ABV QF_AUFBV QF_AUFLIA QF_UFNRA QF_UFNIA QF_BVFP QF_SLIA BV UFBV AUFLIRA AUFNIRA UFDTLIA";

pub fn probe(api: &Api, build: String) -> Result<Profile> {
    let solver = api.cvc5_new(api.cvc5_term_manager_new()?)?;
    let mut profile = Profile {
        solver: "cvc5".into(),
        version: api.cvc5_get_version(solver)?,
        build,
        ..Profile::default()
    };
    let known = |op: &&Op| kind_name(**op).is_some_and(|name| api.kind(name).is_ok());
    profile.add(group::OP, Op::ALL.iter().filter(known).map(|op| op.key()));
    // Other float formats need an expert option. A recursive definition is an axiom to cvc5, so one that is endless
    // on any argument is a contradiction, and `unsat` could not be judged.
    let features = [
        FUNCTIONS,
        UNINTERPRETED_SORTS,
        DATATYPES,
        PARAMETRIC_DATATYPES,
        QUANTIFIERS,
        NONLINEAR,
        UNICODE,
        WORK,
    ];
    profile.add(group::FEATURE, features.into_iter().chain([PROOFS]));
    profile.add(group::CALL, CALLS.split(' '));
    profile.add(group::ENGINE, ["default", "for-logic"]);
    profile.add(group::LOGIC, LOGICS.split(' '));
    profile.add(group::SEED, ["seed", "sat-random-seed"]);
    options(api, solver, &mut profile)?;
    Ok(profile)
}

fn options(api: &Api, solver: Handle, profile: &mut Profile) -> Result<()> {
    let count = Cell::new(0);
    let names = api.cvc5_get_option_names(solver, &count)?;
    let names = Vec::from_iter(
        api.items(names, count.get())
            .into_iter()
            .map(|name| api.string(name)),
    );
    for (category, tier) in [
        ("common", Tier::Regular),
        ("regular", Tier::Regular),
        ("expert", Tier::Experimental),
    ] {
        for (name, _) in
            entries(OPTIONS, category).filter(|(name, _)| names.iter().any(|own| own == name))
        {
            let info = OptionInfo::default();
            api.cvc5_get_option_info(solver, &text(name), &info)?;
            if let Some((domain, default)) = described(&api.cvc5_option_info_to_string(&info)?) {
                profile.options.push(OptionSpec {
                    name: name.into(),
                    domain,
                    default,
                    tier,
                });
                profile.add(group::SOLITARY, (category == "regular").then_some(name));
            }
        }
    }
    Ok(())
}

/// Reads `OptionInfo{ NAMES | TYPE | VALUE | default VALUE | modes: A, B }`.
fn described(info: &str) -> Option<(Domain, String)> {
    let parts = Vec::from_iter(info.trim_end_matches([' ', '}']).split(" | "));
    let after = |label| parts.iter().find_map(|part| part.strip_prefix(label));
    let domain = match *parts.get(1)? {
        "bool" => Domain::Bool,
        "mode" => Domain::Words(after("modes: ")?.split(", ").map(String::from).collect()),
        // The only numbers on the list are seeds.
        "uint64_t" | "int64_t" => Domain::Int { min: 0, max: 1000 },
        _ => return None,
    };
    Some((domain, after("default ")?.into()))
}
