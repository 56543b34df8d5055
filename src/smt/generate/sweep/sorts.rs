//! Draws the sorts for the sweeps. They are small and unusual, since most solver code is written with a few usual
//! widths and formats in mind.

use super::Sweep;
use crate::smt::{Feature, Format, Sort};

impl Sweep<'_, '_> {
    /// Draws the sorts that the next term is made of: one or two of each kind.
    pub(super) fn draw_sorts(&mut self) {
        let mut sorts = vec![
            Sort::Bool,
            Sort::Int,
            Sort::Real,
            Sort::String,
            Sort::RegLan,
            Sort::RoundingMode,
        ];
        for _ in 0..2 {
            sorts.extend([Sort::BitVec(self.width()), Sort::Float(self.format())]);
        }
        sorts.push(Sort::BitVec(1));
        sorts.push(Sort::array(self.component(), self.component()));
        sorts.push(Sort::seq(if self.builder.choices.coin() {
            Sort::Int
        } else {
            self.component()
        }));
        sorts.retain(|sort| self.allows(sort));
        self.builder.sorts = sorts;
    }

    /// Whether terms may have this sort and each sort in it.
    pub(super) fn allows(&self, sort: &Sort) -> bool {
        self.builder.swarm.allows_sort(sort)
            && sort.parts().into_iter().all(|part| self.allows(part))
    }

    /// A sort to put in a container. Most have few values.
    pub(super) fn component(&mut self) -> Sort {
        let sort = match self.builder.choices.below(12) {
            0 | 1 => Sort::Bool,
            2..=4 => Sort::BitVec(self.builder.choices.one_of([1, 1, 2, 2, 3, 8])),
            5 | 6 => Sort::Int,
            7 => Sort::Real,
            8 => Sort::String,
            9 => Sort::RoundingMode,
            _ => Sort::Float(self.format()),
        };
        // The standard's logics have arrays of one theory's sorts only.
        let swarm = &self.builder.swarm;
        let only_bits = !swarm.logic.extensions && swarm.logic.bit_vectors;
        if only_bits {
            Sort::BitVec(self.builder.choices.within(1..=3) as u32)
        } else if self.allows(&sort) {
            sort
        } else if swarm.logic.bit_vectors && self.builder.choices.chance(0.7) {
            Sort::BitVec(self.builder.choices.within(1..=4) as u32)
        } else {
            Sort::Bool
        }
    }

    fn width(&mut self) -> u32 {
        let choices = &mut *self.builder.choices;
        match choices.below(10) {
            0..=5 => choices.within(1..=8) as u32,
            6 | 7 => choices.within(9..=24) as u32,
            _ => choices.one_of([31, 32, 33, 63, 64, 65]),
        }
    }

    /// A floating-point format with any mix of exponent and significand width that the solver has.
    fn format(&mut self) -> Format {
        if !self.builder.supports(Feature::AnyFloatFormat) {
            return self.builder.standard_format();
        }
        let choices = &mut *self.builder.choices;
        let (exponent, significand) = match choices.below(20) {
            0..=12 => (
                choices.one_of([2, 2, 2, 3, 3, 4]),
                choices.one_of([3, 3, 4, 4, 5, 6, 7, 8]),
            ),
            13 => (choices.within(9..=15), choices.within(3..=8)),
            14 | 15 => (choices.within(4..=8), choices.within(3..=8)),
            16 | 17 => (choices.within(2..=5), choices.log_within(8..=66)),
            _ => choices.one_of([(5, 11), (5, 11), (8, 24), (8, 24), (11, 53)]),
        };
        Format::new(exponent as u32, significand as u32)
    }
}
