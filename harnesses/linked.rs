//! What this build of Squall was made with.

/// A solver that is part of the binary.
pub struct Linked {
    pub name: &'static str,
    pub version: &'static str,
    pub licence: &'static str,
}

pub const LINKED: &[Linked] = &[
    #[cfg(feature = "z3")]
    Linked {
        name: "Z3",
        version: env!("SQUALL_Z3_VERSION"),
        licence: include_str!(concat!(env!("OUT_DIR"), "/z3.licence")),
    },
    #[cfg(feature = "cadical")]
    Linked {
        name: "CaDiCaL",
        version: env!("SQUALL_CADICAL_VERSION"),
        licence: include_str!(concat!(env!("OUT_DIR"), "/cadical.licence")),
    },
];

/// The compiler and flags for a program that loads a library. A sanitized library needs its runtime in the program.
pub fn c_compiler() -> Vec<&'static str> {
    if cfg!(feature = "asan") { [env!("SQUALL_CC")].into_iter().chain(sanitizer_flags()).collect() } else { vec!["cc"] }
}

/// Empty unless this build has sanitizers.
pub fn sanitizer_flags() -> impl Iterator<Item = &'static str> {
    option_env!("SQUALL_SANITIZER_FLAGS").unwrap_or_default().split_whitespace()
}
