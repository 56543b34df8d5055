//! Mutates the bytes by which an inspection makes its decisions.

use crate::base::{Choices, Context};
use crate::smt::{Call, Program, inspection};

/// Changes a few bytes, shifts some, draws the tail anew, or takes it from the donor's inspection of the same name.
pub fn choices(
    parent: &Program,
    donor: &Program,
    choices: &mut Choices,
    context: &Context,
) -> Option<Program> {
    // In a program with terms, the other mutators find more.
    if !parent.terms.is_empty() && (parent.terms.len() > super::MAX_TERMS || choices.chance(0.9)) {
        return None;
    }
    let places = Vec::from_iter(
        (0..parent.calls.len())
            .filter(|&index| matches!(parent.calls[index], Call::Inspect { .. })),
    );
    let place = *choices.pick(&places)?;
    let mut child = parent.clone();
    let Call::Inspect {
        name,
        choices: bytes,
        ..
    } = &mut child.calls[place]
    else {
        return None;
    };
    let donated = donor.calls.iter().find_map(|call| match call {
        Call::Inspect {
            name: own, choices, ..
        } if own == name => Some(choices),
        _ => None,
    });
    // An inspection seldom reads all its bytes, so the early ones matter most.
    let length = bytes.len();
    let kind = choices.below(6);
    let early = |choices: &mut Choices| {
        let reach = choices.log_within(length.min(16)..=length);
        choices.below(reach)
    };
    let start = early(choices);
    match (kind, donated) {
        (0 | 1, Some(donated)) => bytes
            .iter_mut()
            .zip(donated)
            .skip(start)
            .for_each(|(own, other)| *own = *other),
        (0 | 1, None) => bytes[start..].fill_with(|| choices.word() as u8),
        (2, _) => bytes[start..].rotate_left(choices.within(1..=8).min(length - start)),
        _ => {
            for _ in 0..choices.log_within(2..=12) {
                *bytes.get_mut(early(choices))? = choices.word() as u8;
            }
        }
    }
    let is_allowed = |call| inspection::is_allowed(call, context.profile, context.tier);
    (child != *parent && child.calls.iter().all(is_allowed)).then_some(child)
}
