//! What a logic allows, and which logic a program's terms need.

mod needs;
#[cfg(test)]
mod tests;

use super::{Feature, Op, Theory};
use crate::base::{Lazy, Profile};

/// The theories and features that a logic has, or that some terms need.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Logic {
    pub quantifiers: bool,
    pub arrays: bool,
    /// Uninterpreted functions with arguments.
    pub functions: bool,
    /// Uninterpreted sorts.
    pub sorts: bool,
    pub bit_vectors: bool,
    pub floats: bool,
    pub datatypes: bool,
    pub strings: bool,
    pub ints: bool,
    pub reals: bool,
    /// Arithmetic beyond difference constraints.
    pub linear: bool,
    pub nonlinear: bool,
    /// What only `ALL` has: sequences, recursive definitions, constant arrays, operators outside the standard.
    pub extensions: bool,
}

/// The logics that `Logic::name` gives, each before those that hold it.
const STANDARD: &str = "QF_UF QF_AX QF_BV QF_IDL QF_RDL QF_LIA QF_LRA QF_NIA QF_NRA QF_LIRA QF_NIRA QF_DT QF_FP QF_S \
    QF_SLIA QF_SNIA QF_UFBV QF_ABV QF_AUFBV QF_BVFP QF_ABVFP QF_FPLRA QF_BVFPLRA QF_UFFP QF_UFIDL QF_UFLIA QF_UFLRA \
    QF_UFNIA QF_UFNRA QF_ALIA QF_ANIA QF_AUFLIA QF_AUFNIA QF_UFDT QF_UFDTLIA UF BV LIA LRA NIA NRA FP BVFP UFBV ABV \
    AUFBV UFLIA UFLRA UFNIA ALIA AUFLIA AUFLIRA AUFNIRA UFDT UFDTLIA";

impl Logic {
    /// Reads a name by its grammar: `QF_`, then `A` or `AX`, `UF`, `BV`, `FP`, `DT`, `S` and an arithmetic.
    pub fn named(name: &str) -> Option<Logic> {
        if matches!(name, "ALL" | "ALL_SUPPORTED" | "HO_ALL" | "QF_ALL") {
            let theories = Logic::named("AUFBVFPDTSNIRA")?;
            return Some(Logic {
                quantifiers: name != "QF_ALL",
                extensions: true,
                ..theories
            });
        }
        let mut logic = Logic {
            quantifiers: !name.starts_with("QF_"),
            ..Logic::default()
        };
        let theories = name.strip_prefix("QF_").unwrap_or(name);
        let mut rest = theories;
        let mut take = |part: &str| rest.strip_prefix(part).map(|after| rest = after).is_some();
        logic.sorts = take("AX");
        logic.arrays = logic.sorts || take("A");
        // Names differ on the order of these, as in `UFFPDTNIRA` and `UFBVDT`.
        for _ in 0..2 {
            logic.functions |= take("UF");
            logic.bit_vectors |= take("BV");
            logic.floats |= take("FP");
            logic.datatypes |= take("DT");
            logic.strings |= take("S");
        }
        logic.sorts |= logic.functions;
        if !matches!(
            rest,
            "" | "IDL" | "RDL" | "LIA" | "LRA" | "LIRA" | "NIA" | "NRA" | "NIRA"
        ) || theories.is_empty()
        {
            return None;
        }
        logic.ints = rest.contains('I');
        logic.reals = rest.contains('R');
        logic.linear = rest.ends_with('A');
        logic.nonlinear = rest.starts_with('N');
        Some(logic)
    }

    /// All that a solver has. One operator stands for each theory.
    pub fn of_solver(profile: &Profile) -> Logic {
        Logic {
            quantifiers: profile.supports(Feature::Quantifiers),
            arrays: profile.supports(Op::Select),
            functions: profile.supports(Feature::Functions),
            sorts: profile.supports(Feature::UninterpretedSorts),
            bit_vectors: profile.supports(Op::BvAdd),
            floats: profile.supports(Op::FpAdd),
            datatypes: profile.supports(Feature::Datatypes),
            strings: profile.supports(Op::StrConcat),
            ints: profile.supports(Op::Add),
            reals: profile.supports(Op::Div),
            linear: profile.supports(Op::Add),
            nonlinear: profile.supports(Feature::Nonlinear),
            extensions: true,
        }
    }

    /// The logic in which each flag is `combine` of the two logics' flags.
    pub fn zip(self, other: Logic, mut combine: impl FnMut(bool, bool) -> bool) -> Logic {
        Logic {
            quantifiers: combine(self.quantifiers, other.quantifiers),
            arrays: combine(self.arrays, other.arrays),
            functions: combine(self.functions, other.functions),
            sorts: combine(self.sorts, other.sorts),
            bit_vectors: combine(self.bit_vectors, other.bit_vectors),
            floats: combine(self.floats, other.floats),
            datatypes: combine(self.datatypes, other.datatypes),
            strings: combine(self.strings, other.strings),
            ints: combine(self.ints, other.ints),
            reals: combine(self.reals, other.reals),
            linear: combine(self.linear, other.linear),
            nonlinear: combine(self.nonlinear, other.nonlinear),
            extensions: combine(self.extensions, other.extensions),
        }
    }

    /// Whether `other` has all that this logic has.
    pub fn within(&self, other: &Logic) -> bool {
        self.zip(*other, |needed, given| needed && given) == *self
    }

    /// Whether the operator can occur, on some operands. Its sorts, and the shape of a product, are another matter.
    pub fn allows(&self, op: Op) -> bool {
        let theory = match op.info().theory {
            Theory::Core | Theory::Cardinality | Theory::Sequences => true,
            Theory::Arithmetic => self.ints || self.reals,
            Theory::BitVectors => self.bit_vectors,
            Theory::Arrays => self.arrays,
            Theory::Floats => self.floats,
            Theory::Strings => self.strings,
        };
        theory && Logic::of_operator(op).within(self)
    }

    /// The smallest standard logic that holds it, else `ALL`.
    pub fn name(&self) -> String {
        static LOGICS: Lazy<Vec<(&str, Logic)>> = Lazy::new(|| {
            STANDARD
                .split(' ')
                .filter_map(|name| Some((name, Logic::named(name)?)))
                .collect()
        });
        LOGICS
            .iter()
            .find(|(_, logic)| self.within(logic))
            .map_or("ALL", |(name, _)| name)
            .into()
    }

    /// Whether a solver is expected to decide it. Decidable mixtures on which solvers may give up are left out.
    pub fn decidable(&self) -> bool {
        static COMPLETE: Lazy<[Option<Logic>; 5]> = Lazy::new(|| {
            [
                "QF_AUFBVFP",
                "QF_AUFLIA",
                "QF_AUFLRA",
                "QF_UFDTLIA",
                "QF_UFBVDT",
            ]
            .map(Logic::named)
        });
        COMPLETE.iter().flatten().any(|logic| self.within(logic))
    }
}

/// Whether `name` is a logic whose theories the solver has.
pub fn check(name: &str, profile: &Profile) -> Result<(), String> {
    let Some(logic) = Logic::named(name) else {
        let capitals = name.to_uppercase();
        return Err(match Logic::named(&capitals) {
            Some(_) => format!("unknown logic {name:?}: write it as {capitals}"),
            None => format!(
                "unknown logic {name:?}: expected an SMT-LIB name such as QF_BV, QF_SLIA, UFNIA or ALL"
            ),
        });
    };
    let solver = Logic::of_solver(profile);
    let parts = [
        (logic.quantifiers, solver.quantifiers, "quantifiers"),
        (logic.arrays, solver.arrays, "arrays"),
        (logic.functions, solver.functions, "uninterpreted functions"),
        (logic.bit_vectors, solver.bit_vectors, "bit-vectors"),
        (logic.floats, solver.floats, "floating point"),
        (logic.datatypes, solver.datatypes, "datatypes"),
        (logic.strings, solver.strings, "strings"),
        (logic.ints || logic.reals, solver.linear, "arithmetic"),
        (logic.nonlinear, solver.nonlinear, "nonlinear arithmetic"),
    ];
    // `ALL` is all that the solver has.
    match parts
        .iter()
        .find(|(needed, present, _)| *needed && !present && !logic.extensions)
    {
        Some((.., what)) => Err(format!(
            "{name} needs {what}, which {} lacks",
            profile.solver
        )),
        None => Ok(()),
    }
}
