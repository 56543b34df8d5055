//! What this build of Squall was made with.

use crate::base::Lazy;

/// A solver that is part of the binary.
pub struct Linked {
    pub name: &'static str,
    pub version: &'static str,
    pub licence: &'static str,
}

/// The solvers that are part of this binary.
pub static LINKED: Lazy<Vec<&Linked>> = Lazy::new(|| {
    let targets = super::TARGETS.iter();
    targets
        .filter_map(|target| target.linked.as_ref())
        .collect()
});

/// The `Linked` of the solver with this cargo feature and title, if the feature is on.
macro_rules! linked_solver {
    ($feature:literal, $title:literal) => {{
        #[cfg(feature = $feature)]
        let linked = Some($crate::harnesses::Linked {
            name: $title,
            version: include_str!(concat!(env!("OUT_DIR"), "/", $feature, ".version")),
            licence: include_str!(concat!(env!("OUT_DIR"), "/", $feature, ".licence")),
        });
        #[cfg(not(feature = $feature))]
        let linked = None;
        linked
    }};
}
pub(super) use linked_solver;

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

/// The command that builds `repro.c` against a built-in solver. `libraries` names its archive and what that needs.
#[cfg(any_linked_solver)]
#[allow(dead_code, reason = "a solver with a C++ API has a command of its own")]
pub fn reproducer_command(headers: &str, libraries: &[&str]) -> Vec<String> {
    let compile = [env!("SQUALL_CXX"), "-g", "-I", headers];
    // The program is C, and the solver needs the C++ runtime.
    let source = ["-x", "c", "repro.c", "-x", "none"];
    let link = ["-stdlib=libc++", "-pthread", "-o", "repro"];
    let words = [&compile[..], &source, libraries, &link].concat();
    let flags = sanitizer_flags().chain(option_env!("SQUALL_FAST_LINKER"));
    let words = words.into_iter().map(String::from);
    words.chain(flags.map(String::from)).collect()
}

/// Empty unless this build has sanitizers.
pub fn sanitizer_flags() -> impl Iterator<Item = &'static str> {
    option_env!("SQUALL_SANITIZER_FLAGS")
        .unwrap_or_default()
        .split_whitespace()
}

/// The commit and the compiler flags of a linked solver.
#[cfg(any_linked_solver)]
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
#[cfg(any_linked_solver)]
pub(super) use linked_build;
