//! Lists the names that the operator table lacks: other spellings of its operators, and operators
//! that Squall cannot evaluate.

use crate::base::Lazy;
use crate::smt::Ty::{self, Array, Bool, Bv, Element, Int, Re, Real, Seq, Str};
use crate::smt::extensions::Operator;
use crate::smt::{Op, Rounding};
use rustc_hash::FxHashMap;

/// Spellings from before SMT-LIB 2.6. Every Z3 reads them, and Z3 4.8.7 reads no others.
pub const OLD: &[(&str, Op)] = &[
    ("str.in.re", Op::StrInRe),
    ("str.to.re", Op::StrToRe),
    ("str.to.int", Op::StrToInt),
    ("int.to.str", Op::StrFromInt),
    ("re.nostr", Op::ReNone),
    ("re.complement", Op::ReComp),
];

/// SMT-LIB 2.7's names, and those of single solvers. Z3 takes a string for a sequence.
const ALIASES: &[(&str, Op)] = &[
    ("ubv_to_int", Op::BvToNat),
    ("bv2int", Op::BvToNat),
    ("int_to_bv", Op::IntToBv),
    ("nat2bv", Op::IntToBv),
    ("implies", Op::Implies),
    ("iff", Op::Eq),
    ("if", Op::Ite),
    ("~", Op::Neg),
    ("str.in-re", Op::StrInRe),
    ("str.to-re", Op::StrToRe),
    ("str.to-int", Op::StrToInt),
    ("str.from-int", Op::StrFromInt),
    ("str.replaceall", Op::StrReplaceAll),
    ("str.code", Op::StrToCode),
    ("re.empty", Op::ReNone),
    ("seq.++", Op::StrConcat),
    ("seq.len", Op::StrLen),
    ("seq.at", Op::StrAt),
    ("seq.extract", Op::StrSubstr),
    ("seq.prefixof", Op::StrPrefixOf),
    ("seq.suffixof", Op::StrSuffixOf),
    ("seq.contains", Op::StrContains),
    ("seq.indexof", Op::StrIndexOf),
    ("seq.replace", Op::StrReplace),
    ("seq.replace_all", Op::StrReplaceAll),
    ("seq.in.re", Op::StrInRe),
    ("seq.to.re", Op::StrToRe),
];

/// The short and the long name of each rounding mode, in the order of `Rounding::ALL`.
pub const ROUNDINGS: [[&str; 2]; 5] = [
    ["RNE", "roundNearestTiesToEven"],
    ["RNA", "roundNearestTiesToAway"],
    ["RTP", "roundTowardPositive"],
    ["RTN", "roundTowardNegative"],
    ["RTZ", "roundTowardZero"],
];

pub fn rounding(name: &str) -> Option<Rounding> {
    ROUNDINGS
        .iter()
        .position(|names| names.contains(&name))
        .map(|index| Rounding::ALL[index])
}

/// The operators that a name can mean.
pub fn operators(name: &str) -> &'static [Op] {
    static BY_NAME: Lazy<FxHashMap<&str, Vec<Op>>> = Lazy::new(|| {
        let mut by_name = FxHashMap::<_, Vec<_>>::default();
        for (name, op) in Op::ALL
            .iter()
            .map(|&op| (op.info().name, op))
            .chain([OLD, ALIASES].concat())
        {
            by_name.entry(name).or_default().push(op);
        }
        by_name
    });
    BY_NAME.get(name).map_or(&[], Vec::as_slice)
}

/// Operators that Squall cannot evaluate. Each row has names, the number of indices, the operands'
/// sorts and the result's.
const OPAQUE: &[(&str, usize, &[Ty], Ty)] = &[
    ("pi euler real.pi", 0, &[], Real),
    (
        "sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh exp log ln sqrt",
        0,
        &[Real],
        Real,
    ),
    (
        "sec csc cot arcsin arccos arctan arcsec arccsc arccot",
        0,
        &[Real],
        Real,
    ),
    ("atan2 /0", 0, &[Real, Real], Real),
    ("** div0 mod0", 0, &[Int, Int], Int),
    ("^", 0, &[Int, Int], Real),
    ("int.pow2 int.log2", 0, &[Int], Int),
    ("iand", 1, &[Int, Int], Int),
    (
        "bvumul_noovfl bvsmul_noovfl bvsmul_noudfl",
        0,
        &[Bv, Bv],
        Bool,
    ),
    (
        "bvudiv_i bvsdiv_i bvurem_i bvsrem_i bvsmod_i",
        0,
        &[Bv, Bv],
        Bv,
    ),
    ("bvudiv0 bvsdiv0 bvurem0 bvsrem0 bvsmod0", 0, &[Bv], Bv),
    ("bit2bool", 1, &[Bv], Bool),
    ("str.from_ubv str.from_sbv", 0, &[Bv], Str),
    ("str.rev str.to_lower str.to_upper", 0, &[Str], Str),
    ("str.update", 0, &[Str, Int, Str], Str),
    ("str.indexof_re", 0, &[Str, Re, Int], Int),
    ("seq.rev", 0, &[Seq], Seq),
    ("seq.update", 0, &[Seq, Int, Seq], Seq),
    ("re.reverse", 0, &[Re], Re),
    ("default", 0, &[Array], Element),
    // On arrays to Bool, these five are read as operators of an extension.
    ("union intersection setminus", 0, &[Array, Array], Array),
    ("complement", 0, &[Array], Array),
    ("subset", 0, &[Array, Array], Bool),
];

/// Z3's weighted counting constraints: a bound, then an index for each Boolean operand.
pub const PSEUDO_BOOLEAN: [&str; 3] = ["pble", "pbge", "pbeq"];
/// Z3's conversion of a float to its bits.
pub const FLOAT_BITS: [&str; 2] = ["fp.to_ieee_bv", "to_ieee_bv"];

/// The signatures of an operator outside the table.
pub fn opaque(name: &str) -> &'static [(usize, &'static [Ty], Ty)] {
    type Signatures = Vec<(usize, &'static [Ty], Ty)>;
    static BY_NAME: Lazy<FxHashMap<&str, Signatures>> = Lazy::new(|| {
        let mut by_name = FxHashMap::<_, Signatures>::default();
        for &(names, indices, operands, result) in OPAQUE {
            for name in names.split(' ') {
                by_name
                    .entry(name)
                    .or_default()
                    .push((indices, operands, result));
            }
        }
        by_name
    });
    BY_NAME.get(name).map_or(&[], Vec::as_slice)
}

/// Whether the reader gives this name a meaning of its own.
pub fn is_built_in(name: &str) -> bool {
    !operators(name).is_empty()
        || !opaque(name).is_empty()
        || Operator::named(name).is_some()
        || rounding(name).is_some()
        || PSEUDO_BOOLEAN.contains(&name)
        || FLOAT_BITS.contains(&name)
}
