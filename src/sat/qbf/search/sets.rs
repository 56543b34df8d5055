//! Holds sets of variables and of literals in `N` words of bits, so that a rule of the search takes
//! a few instructions.

use std::ops::{BitAnd, BitOr, Not};

/// Variables, by their place in the prefix.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Set<const N: usize>([u64; N]);

impl<const N: usize> Set<N> {
    pub const EMPTY: Self = Set([0; N]);

    /// The places before `end`.
    pub fn before(end: usize) -> Self {
        Set(std::array::from_fn(|word| {
            1u64.unbounded_shl(end.saturating_sub(word * 64) as u32)
                .wrapping_sub(1)
        }))
    }

    pub fn only(place: usize) -> Self {
        Self::before(place + 1) & !Self::before(place)
    }

    pub fn any(self) -> bool {
        self != Self::EMPTY
    }

    pub fn len(self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    /// The place after the last member; 0 if there is none.
    pub fn end(self) -> usize {
        self.0
            .iter()
            .rposition(|&word| word != 0)
            .map_or(0, |word| word * 64 + self.0[word].ilog2() as usize + 1)
    }

    pub fn places(self) -> impl Iterator<Item = usize> {
        self.0.into_iter().enumerate().flat_map(|(index, word)| {
            let rests = std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
            rests
                .take_while(|&rest| rest != 0)
                .map(move |rest| index * 64 + rest.trailing_zeros() as usize)
        })
    }
}

impl<const N: usize> BitAnd for Set<N> {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Set(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }
}

impl<const N: usize> BitOr for Set<N> {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Set(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }
}

impl<const N: usize> Not for Set<N> {
    type Output = Self;

    fn not(self) -> Self {
        Set(self.0.map(|word| !word))
    }
}

/// A set of literals: a clause, or an assignment.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Literals<const N: usize> {
    pub positive: Set<N>,
    pub negative: Set<N>,
}

impl<const N: usize> Literals<N> {
    pub const NONE: Self = Literals {
        positive: Set::EMPTY,
        negative: Set::EMPTY,
    };

    pub fn one(place: usize, positive: bool) -> Self {
        let lit = Literals {
            positive: Set::only(place),
            negative: Set::EMPTY,
        };
        if positive { lit } else { lit.negated() }
    }

    pub fn negated(self) -> Self {
        Literals {
            positive: self.negative,
            negative: self.positive,
        }
    }

    pub fn variables(self) -> Set<N> {
        self.positive | self.negative
    }

    /// The variables that are there with both signs.
    pub fn complementary(self) -> Set<N> {
        self.positive & self.negative
    }

    pub fn intersects(self, other: Self) -> bool {
        (self.positive & other.positive | self.negative & other.negative).any()
    }

    pub fn with(self, other: Self) -> Self {
        Literals {
            positive: self.positive | other.positive,
            negative: self.negative | other.negative,
        }
    }

    pub fn within(self, variables: Set<N>) -> Self {
        Literals {
            positive: self.positive & variables,
            negative: self.negative & variables,
        }
    }
}
