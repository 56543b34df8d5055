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
    if cfg!(feature = "asan") {
        [env!("SQUALL_CC")]
            .into_iter()
            .chain(sanitizer_flags())
            .collect()
    } else {
        vec!["cc"]
    }
}

/// Empty unless this build has sanitizers.
pub fn sanitizer_flags() -> impl Iterator<Item = &'static str> {
    option_env!("SQUALL_SANITIZER_FLAGS")
        .unwrap_or_default()
        .split_whitespace()
}

/// The commit and the compiler flags of a linked solver.
#[cfg(any(feature = "z3", feature = "cadical"))]
macro_rules! linked_build {
    ($name:literal) => {{
        unsafe extern "C" {
            #[link_name = concat!("squall_", $name, "_build")]
            static TEXT: std::ffi::c_char;
        }
        // SAFETY: `vendor/link.rs` defines it as a C string.
        unsafe { std::ffi::CStr::from_ptr(&raw const TEXT) }
            .to_string_lossy()
            .into_owned()
    }};
}
#[cfg(any(feature = "z3", feature = "cadical"))]
pub(super) use linked_build;
