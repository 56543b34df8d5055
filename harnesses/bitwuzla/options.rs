//! Asks Bitwuzla for its options, and sets them. Its API knows an option only by its number.

use super::api::{Api, sys};
use crate::base::{Domain, OptionSpec, Tier};
use crate::harnesses::data::entries;
use crate::harnesses::ffi::{Error, Result, text};
use std::ffi::{CStr, c_char};

const TIERS: &str = include_str!("options.txt");
/// Larger values of the numeric options make no difference to inputs of a fuzzer's size.
const LARGEST_VALUE: u64 = 1000;

/// An option of `options.txt`, as this library has it.
pub struct KnownOption {
    pub spec: OptionSpec,
    number: u32,
}

pub fn list(api: &Api) -> Result<Vec<KnownOption>> {
    let mut options = Vec::new();
    for number in 0..sys::BITWUZLA_OPT_NUM_OPTS {
        // SAFETY: zeroes are a valid `BitwuzlaOptionInfo`, whose fields are numbers and pointers.
        let mut info: sys::BitwuzlaOptionInfo = unsafe { std::mem::zeroed() };
        api.bitwuzla_get_option_info(number, &raw mut info)?;
        // SAFETY: the call has just filled it in.
        let spec = unsafe { describe(&info) };
        options.extend(spec.map(|spec| KnownOption { spec, number }));
    }
    Ok(options)
}

/// # Safety
/// The last call of `bitwuzla_get_option_info` must have filled `info` in, so that its pointers are valid.
unsafe fn describe(info: &sys::BitwuzlaOptionInfo) -> Option<OptionSpec> {
    let string = |text: *const c_char| {
        // SAFETY: only the strings that the option's type has are read.
        unsafe { CStr::from_ptr(text) }
            .to_string_lossy()
            .into_owned()
    };
    let name = string(info.lng);
    let is_in = |section| entries(TIERS, section).any(|(listed, _)| listed == name);
    let tiers = [
        ("regular", Tier::Regular),
        ("experimental", Tier::Experimental),
    ];
    let (_, tier) = tiers.into_iter().find(|(section, _)| is_in(section))?;
    let numeric = &info.numeric;
    let (domain, default) = if info.is_mode {
        // SAFETY: an option with modes has an array of this length.
        let modes = unsafe { std::slice::from_raw_parts(info.mode.modes, info.mode.num_modes) };
        let mut modes = Vec::from_iter(modes.iter().copied().map(string));
        modes.sort();
        (Domain::Words(modes), string(info.mode.dflt))
    } else if numeric.max == 1 {
        (Domain::Bool, (numeric.dflt == 1).to_string())
    } else {
        let max = numeric.max.min(LARGEST_VALUE) as i64;
        (
            Domain::Int {
                min: numeric.min as i64,
                max,
            },
            numeric.dflt.to_string(),
        )
    };
    Some(OptionSpec {
        name,
        domain,
        default,
        tier,
    })
}

pub fn set(api: &Api, known: &[KnownOption], name: &str, value: &str) -> Result<()> {
    let option = known.iter().find(|option| option.spec.name == name);
    let option = option.ok_or(Error::Missing("this option"))?.number;
    api.session.statement(|| format!("// --{name}={value}"));
    match (value, value.parse()) {
        ("true" | "false", _) => api.bitwuzla_set_option(option, u64::from(value == "true")),
        (_, Ok(number)) => api.bitwuzla_set_option(option, number),
        _ => api.bitwuzla_set_option_mode(option, &text(value)),
    }
}
