//! What is particular to one solver in the way that it dies. The runner reads the rest: signals,
//! stacks, sanitizer reports and the C library's `assert`.

/// The keys of findings depend on these rules, so a change to them is a change of format.
pub struct CrashRules {
    /// Reads a failed assertion that the solver printed in a format of its own. A solver may
    /// carry on after printing one.
    pub assertion: fn(output: &str) -> Option<Assertion>,
    /// The starts of the messages that it prints before it aborts.
    pub fatal_messages: &'static [&'static str],
    /// The starts of the names of functions that only report a failure. They are left out of stacks.
    pub reporting_functions: &'static [&'static str],
    /// The starts of the paths of its containers and allocators. These fail in the same way for
    /// all their callers, so a failure there is put down to the caller.
    pub utility_files: &'static [&'static str],
}

impl CrashRules {
    pub const NONE: CrashRules = CrashRules {
        assertion: |_| None,
        fatal_messages: &[],
        reporting_functions: &[],
        utility_files: &[],
    };
}

/// A failed assertion, in the words of the solver's output.
pub struct Assertion<'a> {
    pub file: &'a str,
    pub line: &'a str,
    pub condition: &'a str,
}
