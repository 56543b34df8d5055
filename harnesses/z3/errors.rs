//! Decides what an error of Z3's means: a limit, a refusal, or a failure.

use crate::harnesses::smt_driver::{ErrorKind, changes_solver};
use crate::smt::{Call, Engine, Head, Program};

/// What Z3 says when it stops at a limit.
const LIMITS: &[&str] = &[
    "cancel",
    "resource limit",
    "timeout",
    "max. memory",
    "out of memory",
    "max. steps",
    "max unfolding",
    "too large to compute",
    "interrupted",
];

/// What Z3 says before it quotes a name, which may well be `timeout`.
const COMPLAINTS_ABOUT_NAMES: &[&str] = &[
    "parameter",
    "unknown constant",
    "unknown function",
    "unknown sort",
];

/// What Z3 says when an engine lacks something, such as a parameter, or a count is 2^31 or more.
const REFUSALS: &[&str] = &[
    "support",
    "not implemented",
    "not handled",
    "not available",
    "unknown parameter",
    "must be built from",
    "non-negative integer parameter",
];

/// `call` is `None` if the terms or the solver could not be made.
pub fn kind(message: &str, program: &Program, call: Option<&Call>) -> ErrorKind {
    let may_refuse_anything = match call {
        // Nobody has checked that an opaque operator exists.
        None => program
            .terms
            .iter()
            .any(|term| matches!(term.head, Head::Opaque(_))),
        // Tactics and simplifiers throw whatever they like at a goal that is not for them.
        Some(Call::CheckUsing(_) | Call::Apply(_)) => true,
        Some(call) => {
            changes_solver(call)
                && matches!(
                    program.setup.engine,
                    Engine::Tactic(_) | Engine::Simplifiers(_)
                )
        }
    };
    if is_limit(message) {
        ErrorKind::Limit
    } else if may_refuse_anything || says(message, REFUSALS) {
        ErrorKind::Refusal
    } else {
        ErrorKind::Failure
    }
}

/// Whether an error, or a reason for `unknown`, says that Z3 stopped at a limit.
pub fn is_limit(message: &str) -> bool {
    // Later lines may list all legal parameters, or print a term.
    let first_line = message.trim_start().lines().next().unwrap_or_default();
    says(first_line, LIMITS) && !says(first_line, COMPLAINTS_ABOUT_NAMES)
}

fn says(message: &str, phrases: &[&str]) -> bool {
    phrases.iter().any(|phrase| message.contains(phrase))
}

#[cfg(test)]
mod tests {
    use super::is_limit;

    #[test]
    fn a_message_that_only_mentions_a_limit_is_none() {
        assert!(is_limit("canceled"));
        assert!(is_limit("tactic failed: max. resource limit exceeded"));
        assert!(!is_limit("unknown parameter 'timeouts'"));
        assert!(!is_limit(
            "no such option\nLegal parameters are:\n  timeout (unsigned int)"
        ));
        assert!(!is_limit(
            "(error \"line 1 column 9: unknown constant cancel\")"
        ));
    }
}
