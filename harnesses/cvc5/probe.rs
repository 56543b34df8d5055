//! Finds out what a cvc5 library can do. Early releases exit on any error, so the probe asks and never tries.

use super::api::Api;
use super::operators::kind_name;
use crate::base::{Domain, OptionRole, OptionSpec, Profile, Tier};
use crate::harnesses::data::entries;
use crate::harnesses::ffi::{Result, text};
use crate::harnesses::smt_driver::basic_profile;
use crate::harnesses::text_options::set_text_option_roles;
use crate::smt::{CallKind, EngineKind, Feature, Op};
use std::ffi::{CStr, c_char};

const OPTIONS: &str = include_str!("options.txt");

/// Logics that hold more than a test needs, and so bring more of the solver into play.
const LOGICS: &str = "ALL QF_ABV QF_AUFBV QF_AUFLIA QF_UFNRA QF_UFNIA QF_BVFP QF_SLIA BV UFBV AUFLIRA AUFNIRA UFDTLIA";

pub fn probe(api: &Api) -> Result<Profile> {
    let has_kind = |op: &Op| kind_name(*op).is_some_and(|name| api.kind(name).is_ok());
    let operators = Op::ALL.iter().copied().filter(has_kind);
    let mut profile = basic_profile("cvc5", api.cvc5_get_version()?, operators);
    // Other float formats need an expert option. A recursive definition is an axiom to cvc5, so one that is endless
    // on any argument is a contradiction, and it gets only those that provably end.
    profile.allow([
        Feature::Functions,
        Feature::UninterpretedSorts,
        Feature::Datatypes,
        Feature::ParametricDatatypes,
        Feature::Quantifiers,
        Feature::Nonlinear,
        Feature::Unicode,
        Feature::Work,
        Feature::Proofs,
    ]);
    super::extensions::offer(api, &mut profile);
    profile.allow([CallKind::Reset]);
    profile.allow([EngineKind::ForLogic]);
    profile.add_logics(LOGICS.split(' '));
    profile.set_role(OptionRole::Seed, ["seed", "sat-random-seed"]);
    set_text_option_roles(&mut profile);
    add_options(api, &mut profile)?;
    // With these it checks each `unsat` itself, and aborts if that fails.
    profile.strategies = ["check-proofs", "check-unsat-cores"]
        .map(|name| vec![(name.into(), "true".into())])
        .into();
    Ok(profile)
}

/// Adds those options of `options.txt` that the library has.
fn add_options(api: &Api, profile: &mut Profile) -> Result<()> {
    let known = option_names(api)?;
    let categories = [
        ("common", Tier::Regular),
        ("regular", Tier::Regular),
        ("expert", Tier::Experimental),
    ];
    for (category, tier) in categories {
        for (name, _) in entries(OPTIONS, category) {
            if !known.iter().any(|known| known == name) {
                continue;
            }
            // Room for a `Cvc5OptionInfo`, whose layout differs between releases. Only cvc5 reads it.
            let mut info = [0; 256];
            api.cvc5_get_option_info(&text(name), info.as_mut_ptr())?;
            let description = api.cvc5_option_info_to_string(info.as_ptr())?;
            if let Some(option) = parse_option(name, tier, &description) {
                profile.options.push(option);
                profile.set_role(
                    OptionRole::AtMostOne,
                    (category == "regular").then_some(name),
                );
            }
        }
    }
    Ok(())
}

fn option_names(api: &Api) -> Result<Vec<String>> {
    // SAFETY: the function gives an array of C strings that last until its next call, and writes the array's length.
    unsafe {
        let names: Vec<*const c_char> = api
            .session
            .sized_array(None, |size| api.cvc5_get_option_names(size))?;
        let owned = |name| CStr::from_ptr(name).to_string_lossy().into_owned();
        Ok(names.into_iter().map(owned).collect())
    }
}

/// Reads `OptionInfo{ NAMES | TYPE | VALUE | default VALUE | modes: A, B }`.
fn parse_option(name: &str, tier: Tier, description: &str) -> Option<OptionSpec> {
    let parts = Vec::from_iter(description.trim_end_matches([' ', '}']).split(" | "));
    let after = |label| parts.iter().find_map(|part| part.strip_prefix(label));
    let domain = match *parts.get(1)? {
        "bool" => Domain::Bool,
        "mode" => Domain::Words(after("modes: ")?.split(", ").map(String::from).collect()),
        // The only numbers on the list are seeds.
        "uint64_t" | "int64_t" => Domain::Int { min: 0, max: 1000 },
        _ => return None,
    };
    Some(OptionSpec {
        name: name.into(),
        domain,
        default: after("default ")?.into(),
        tier,
    })
}
