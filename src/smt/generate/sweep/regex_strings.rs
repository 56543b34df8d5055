//! Draws words that lie in or next to a regular language. Few random words do, and a bug at the border of a language
//! shows on no other.

use super::Sweep;
use crate::smt::{Op, Sort, TermId, Value};

/// Longer words are cut, since solvers are slow on them.
const MAX_LENGTH: usize = 12;

impl Sweep<'_, '_> {
    /// A word that follows the regular expression, with each count of repetitions at or just beyond one of its bounds.
    pub(super) fn word_near(&mut self, language: TermId) -> Vec<u32> {
        let term = self.builder.program[language].clone();
        let crate::smt::Head::Op(op, [min, max]) = term.head else {
            return Vec::new();
        };
        let mut word = match op {
            Op::StrToRe | Op::ReRange => {
                let bound = self
                    .builder
                    .choices
                    .pick(&term.operands)
                    .and_then(|&bound| self.builder.value(bound));
                if let Some(Value::String(word)) = bound {
                    word
                } else {
                    Vec::new()
                }
            }
            Op::ReConcat => term
                .operands
                .iter()
                .flat_map(|&part| self.word_near(part))
                .collect(),
            Op::ReStar | Op::RePlus | Op::ReOpt | Op::RePower | Op::ReLoop => {
                let bound = self
                    .builder
                    .choices
                    .one_of([min, max, 1])
                    .min(MAX_LENGTH as u32) as usize;
                let times =
                    (bound + self.builder.choices.one_of([0, 1, 1, 1, 2])).saturating_sub(1);
                (0..times)
                    .flat_map(|_| self.word_near(term.operands[0]))
                    .collect()
            }
            Op::ReAll | Op::ReAllChar => vec![self.builder.values().character()],
            _ => {
                let parts = Vec::from_iter(
                    term.operands
                        .iter()
                        .filter(|&&part| self.builder.program[part].sort == Sort::RegLan),
                );
                self.builder
                    .choices
                    .pick(&parts)
                    .map_or(Vec::new(), |&&part| self.word_near(part))
            }
        };
        word.truncate(MAX_LENGTH);
        word
    }
}
