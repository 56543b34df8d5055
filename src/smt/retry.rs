//! Picks the check of a test that is worth running again under a higher work limit.

use super::plain::{excerpt, restrict};
use super::{Event, Program, Reply};
use crate::base::{Answer, TestKind};

/// A check with more terms than this is seldom decided by a higher limit.
const MAX_TERMS_TO_RETRY: usize = 80;

/// The first check that met the work limit, alone and plain, if it is small enough to be worth a higher limit.
pub fn worth_retrying(program: &Program, events: &[Event]) -> Option<Program> {
    let limited = events
        .iter()
        .find(|event| matches!(event.reply, Reply::Answer(Answer::Limit, _)))?;
    let alone = restrict(excerpt(program, limited.call)?, TestKind::Plain)?;
    (alone.terms.len() <= MAX_TERMS_TO_RETRY).then_some(alone)
}
