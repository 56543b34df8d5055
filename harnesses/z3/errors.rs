//! Decides what an error of Z3's means: a limit, a refusal, or a failure.

use super::api::Error;
use crate::smt::{Call, Engine, Head, Program, Reply};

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

/// What Z3 says when an engine lacks something, or a count is 2^31 or more.
const REFUSALS: &[&str] = &[
    "support",
    "not implemented",
    "not handled",
    "not available",
    "must be built from",
    "non-negative integer parameter",
];

/// The reply if the terms or the solver cannot be made. Nobody has checked that an opaque operator exists.
pub fn unbuilt(program: &Program, error: Error) -> Reply {
    let opaque = program
        .terms
        .iter()
        .any(|term| matches!(term.head, Head::Opaque(_)));
    match error {
        Error::Z3(message) if is_limit(&message) => Reply::Cancelled,
        Error::Z3(message) if !opaque && !says(&message, REFUSALS) => Reply::Error(message),
        error => Reply::Refused {
            message: error.to_string(),
            fatal: true,
        },
    }
}

fn says(message: &str, phrases: &[&str]) -> bool {
    phrases.iter().any(|phrase| message.contains(phrase))
}

pub fn is_limit(message: &str) -> bool {
    says(message, LIMITS)
}

/// The reply to a call that failed.
pub fn failed(program: &Program, call: &Call, error: Error) -> Reply {
    let message = error.to_string();
    let harmless = !matches!(
        call,
        Call::Assert { .. }
            | Call::Push
            | Call::Pop(_)
            | Call::Reset
            | Call::SetOption(..)
            | Call::Translate
            | Call::Objective { .. }
            | Call::Soft { .. }
            | Call::Check { .. }
            | Call::Consequences { .. }
            | Call::Cubes(_)
    );
    // Tactics and simplifiers throw whatever they like at a goal that is not for them.
    let by_tactic = matches!(call, Call::CheckUsing(_) | Call::Apply(_))
        || (!harmless
            && matches!(
                program.setup.engine,
                Engine::Tactic(_) | Engine::Simplifiers(_)
            ));
    if is_limit(&message) {
        Reply::Cancelled
    } else if by_tactic || matches!(error, Error::Missing(_)) || says(&message, REFUSALS) {
        Reply::Refused {
            message,
            fatal: !harmless,
        }
    } else {
        Reply::Error(message)
    }
}
