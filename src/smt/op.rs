//! The table of operators. The parser, the printer, the generators and the mutators all work from it.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Theory {
    Core,
    /// Counting constraints over Booleans.
    Cardinality,
    /// Integers and reals.
    Arithmetic,
    BitVectors,
    Arrays,
    Floats,
    /// Strings and regular expressions.
    Strings,
    Sequences,
}

/// What may stand in one place of a signature. `Any`, `Num`, `Bv`, `Fp`, `Array` and `Seq` are sort variables: in one
/// application, all places with the variable have the same sort.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ty {
    Bool,
    Int,
    Real,
    /// A rounding mode.
    Rm,
    Str,
    /// A regular expression.
    Re,
    /// Any sort.
    Any,
    /// Int or Real.
    Num,
    /// A bit-vector.
    Bv,
    /// A bit-vector whose width may differ from those of the other operands.
    AnyBv,
    /// A floating-point number.
    Fp,
    Array,
    /// The index sort of the `Array`.
    Index,
    Seq,
    /// The element sort of the `Array` or `Seq`.
    Element,
    /// A result that `signature::result` computes from the indices and operands.
    Computed,
    /// A result that the text states, with `as`.
    Stated,
}

#[derive(Debug)]
pub struct OpInfo {
    /// The SMT-LIB name, which several operators may share.
    pub name: &'static str,
    pub theory: Theory,
    /// How many numerals follow the name in `(_ name ...)`.
    pub indices: usize,
    pub operands: &'static [Ty],
    /// Whether the last operand may repeat: the operator is associative, chainable or pairwise.
    pub variadic: bool,
    pub result: Ty,
}

macro_rules! operators {
    (@given) => { false };
    (@given $mark:tt) => { true };
    ($($theory:ident { $($op:ident $name:literal $([$indices:literal])? ($($operand:ident)* $(; $more:tt)?) $result:ident,)* })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub enum Op { $($($op,)*)* }

        impl Op {
            pub const ALL: &'static [Op] = &[$($(Op::$op,)*)*];

            /// A name that no other operator has, by which profiles list it.
            pub fn key(self) -> &'static str {
                [$($(stringify!($op),)*)*][self as usize]
            }
        }

        static TABLE: &[OpInfo] = &[$($(OpInfo {
            name: $name,
            theory: Theory::$theory,
            indices: 0 $(+ $indices)?,
            operands: &[$(Ty::$operand),*],
            variadic: operators!(@given $($more)?),
            result: Ty::$result,
        },)*)*];
    };
}

impl Op {
    pub fn info(self) -> &'static OpInfo {
        &TABLE[self as usize]
    }
}

impl Theory {
    pub fn ops(self) -> impl Iterator<Item = Op> {
        let all = Op::ALL.iter().copied();
        all.filter(move |op| op.info().theory == self)
    }
}

// Each row: variant, name, [indices], (operands; `..` if the last repeats), result.
operators! {
    Core {
        Not "not" (Bool) Bool,
        And "and" (Bool Bool; ..) Bool,
        Or "or" (Bool Bool; ..) Bool,
        Xor "xor" (Bool Bool; ..) Bool,
        Implies "=>" (Bool Bool; ..) Bool,
        Eq "=" (Any Any; ..) Bool,
        Distinct "distinct" (Any Any; ..) Bool,
        Ite "ite" (Bool Any Any) Any,
    }
    Cardinality {
        AtMost "at-most" [1] (Bool; ..) Bool,
        AtLeast "at-least" [1] (Bool; ..) Bool,
    }
    Arithmetic {
        Neg "-" (Num) Num,
        Add "+" (Num Num; ..) Num,
        Sub "-" (Num Num; ..) Num,
        Mul "*" (Num Num; ..) Num,
        Div "/" (Real Real; ..) Real,
        IntDiv "div" (Int Int; ..) Int,
        Mod "mod" (Int Int) Int,
        Rem "rem" (Int Int) Int,
        Abs "abs" (Num) Num,
        Power "^" (Real Real) Real,
        Divisible "divisible" [1] (Int) Bool,
        Le "<=" (Num Num; ..) Bool,
        Lt "<" (Num Num; ..) Bool,
        Ge ">=" (Num Num; ..) Bool,
        Gt ">" (Num Num; ..) Bool,
        ToReal "to_real" (Int) Real,
        ToInt "to_int" (Real) Int,
        IsInt "is_int" (Real) Bool,
    }
    BitVectors {
        Concat "concat" (AnyBv AnyBv; ..) Computed,
        Extract "extract" [2] (Bv) Computed,
        Repeat "repeat" [1] (Bv) Computed,
        ZeroExtend "zero_extend" [1] (Bv) Computed,
        SignExtend "sign_extend" [1] (Bv) Computed,
        RotateLeft "rotate_left" [1] (Bv) Bv,
        RotateRight "rotate_right" [1] (Bv) Bv,
        ExtRotateLeft "ext_rotate_left" (Bv Bv) Bv,
        ExtRotateRight "ext_rotate_right" (Bv Bv) Bv,
        BvNot "bvnot" (Bv) Bv,
        BvNeg "bvneg" (Bv) Bv,
        BvAnd "bvand" (Bv Bv; ..) Bv,
        BvOr "bvor" (Bv Bv; ..) Bv,
        BvXor "bvxor" (Bv Bv; ..) Bv,
        BvNand "bvnand" (Bv Bv) Bv,
        BvNor "bvnor" (Bv Bv) Bv,
        BvXnor "bvxnor" (Bv Bv) Bv,
        BvComp "bvcomp" (Bv Bv) Computed,
        BvRedAnd "bvredand" (Bv) Computed,
        BvRedOr "bvredor" (Bv) Computed,
        BvAdd "bvadd" (Bv Bv; ..) Bv,
        BvSub "bvsub" (Bv Bv) Bv,
        BvMul "bvmul" (Bv Bv; ..) Bv,
        BvUdiv "bvudiv" (Bv Bv) Bv,
        BvUrem "bvurem" (Bv Bv) Bv,
        BvSdiv "bvsdiv" (Bv Bv) Bv,
        BvSrem "bvsrem" (Bv Bv) Bv,
        BvSmod "bvsmod" (Bv Bv) Bv,
        BvShl "bvshl" (Bv Bv) Bv,
        BvLshr "bvlshr" (Bv Bv) Bv,
        BvAshr "bvashr" (Bv Bv) Bv,
        BvUlt "bvult" (Bv Bv) Bool,
        BvUle "bvule" (Bv Bv) Bool,
        BvUgt "bvugt" (Bv Bv) Bool,
        BvUge "bvuge" (Bv Bv) Bool,
        BvSlt "bvslt" (Bv Bv) Bool,
        BvSle "bvsle" (Bv Bv) Bool,
        BvSgt "bvsgt" (Bv Bv) Bool,
        BvSge "bvsge" (Bv Bv) Bool,
        BvNegO "bvnego" (Bv) Bool,
        BvUaddO "bvuaddo" (Bv Bv) Bool,
        BvSaddO "bvsaddo" (Bv Bv) Bool,
        BvUsubO "bvusubo" (Bv Bv) Bool,
        BvSsubO "bvssubo" (Bv Bv) Bool,
        BvUmulO "bvumulo" (Bv Bv) Bool,
        BvSmulO "bvsmulo" (Bv Bv) Bool,
        BvSdivO "bvsdivo" (Bv Bv) Bool,
        BvToNat "bv2nat" (Bv) Int,
        SbvToInt "sbv_to_int" (Bv) Int,
        IntToBv "int2bv" [1] (Int) Computed,
    }
    Arrays {
        Select "select" (Array Index) Element,
        Store "store" (Array Index Element) Array,
        ConstArray "const" (Element) Stated,
    }
    Floats {
        FpFromParts "fp" (AnyBv AnyBv AnyBv) Computed,
        FpAbs "fp.abs" (Fp) Fp,
        FpNeg "fp.neg" (Fp) Fp,
        FpAdd "fp.add" (Rm Fp Fp) Fp,
        FpSub "fp.sub" (Rm Fp Fp) Fp,
        FpMul "fp.mul" (Rm Fp Fp) Fp,
        FpDiv "fp.div" (Rm Fp Fp) Fp,
        FpFma "fp.fma" (Rm Fp Fp Fp) Fp,
        FpSqrt "fp.sqrt" (Rm Fp) Fp,
        FpRem "fp.rem" (Fp Fp) Fp,
        FpRoundToIntegral "fp.roundToIntegral" (Rm Fp) Fp,
        FpMin "fp.min" (Fp Fp) Fp,
        FpMax "fp.max" (Fp Fp) Fp,
        FpLeq "fp.leq" (Fp Fp; ..) Bool,
        FpLt "fp.lt" (Fp Fp; ..) Bool,
        FpGeq "fp.geq" (Fp Fp; ..) Bool,
        FpGt "fp.gt" (Fp Fp; ..) Bool,
        FpEq "fp.eq" (Fp Fp; ..) Bool,
        FpIsNormal "fp.isNormal" (Fp) Bool,
        FpIsSubnormal "fp.isSubnormal" (Fp) Bool,
        FpIsZero "fp.isZero" (Fp) Bool,
        FpIsInfinite "fp.isInfinite" (Fp) Bool,
        FpIsNaN "fp.isNaN" (Fp) Bool,
        FpIsNegative "fp.isNegative" (Fp) Bool,
        FpIsPositive "fp.isPositive" (Fp) Bool,
        FpFromBits "to_fp" [2] (Bv) Computed,
        FpFromFp "to_fp" [2] (Rm Fp) Computed,
        FpFromReal "to_fp" [2] (Rm Real) Computed,
        FpFromSbv "to_fp" [2] (Rm Bv) Computed,
        FpFromUbv "to_fp_unsigned" [2] (Rm Bv) Computed,
        FpToUbv "fp.to_ubv" [1] (Rm Fp) Computed,
        FpToSbv "fp.to_sbv" [1] (Rm Fp) Computed,
        FpToReal "fp.to_real" (Fp) Real,
    }
    Strings {
        StrConcat "str.++" (Str Str; ..) Str,
        StrLen "str.len" (Str) Int,
        StrLt "str.<" (Str Str) Bool,
        StrLe "str.<=" (Str Str) Bool,
        StrAt "str.at" (Str Int) Str,
        StrSubstr "str.substr" (Str Int Int) Str,
        StrPrefixOf "str.prefixof" (Str Str) Bool,
        StrSuffixOf "str.suffixof" (Str Str) Bool,
        StrContains "str.contains" (Str Str) Bool,
        StrIndexOf "str.indexof" (Str Str Int) Int,
        StrLastIndexOf "seq.last_indexof" (Str Str) Int,
        StrReplace "str.replace" (Str Str Str) Str,
        StrReplaceAll "str.replace_all" (Str Str Str) Str,
        StrReplaceRe "str.replace_re" (Str Re Str) Str,
        StrReplaceReAll "str.replace_re_all" (Str Re Str) Str,
        StrIsDigit "str.is_digit" (Str) Bool,
        StrToCode "str.to_code" (Str) Int,
        StrFromCode "str.from_code" (Int) Str,
        StrToInt "str.to_int" (Str) Int,
        StrFromInt "str.from_int" (Int) Str,
        StrToRe "str.to_re" (Str) Re,
        StrInRe "str.in_re" (Str Re) Bool,
        ReNone "re.none" () Re,
        ReAll "re.all" () Re,
        ReAllChar "re.allchar" () Re,
        ReConcat "re.++" (Re Re; ..) Re,
        ReUnion "re.union" (Re Re; ..) Re,
        ReInter "re.inter" (Re Re; ..) Re,
        ReDiff "re.diff" (Re Re) Re,
        ReStar "re.*" (Re) Re,
        RePlus "re.+" (Re) Re,
        ReOpt "re.opt" (Re) Re,
        ReComp "re.comp" (Re) Re,
        ReRange "re.range" (Str Str) Re,
        RePower "re.^" [1] (Re) Re,
        ReLoop "re.loop" [2] (Re) Re,
    }
    Sequences {
        SeqEmpty "seq.empty" () Stated,
        SeqUnit "seq.unit" (Any) Computed,
        SeqConcat "seq.++" (Seq Seq; ..) Seq,
        SeqLen "seq.len" (Seq) Int,
        SeqAt "seq.at" (Seq Int) Seq,
        SeqNth "seq.nth" (Seq Int) Element,
        SeqExtract "seq.extract" (Seq Int Int) Seq,
        SeqPrefixOf "seq.prefixof" (Seq Seq) Bool,
        SeqSuffixOf "seq.suffixof" (Seq Seq) Bool,
        SeqContains "seq.contains" (Seq Seq) Bool,
        SeqIndexOf "seq.indexof" (Seq Seq Int) Int,
        SeqLastIndexOf "seq.last_indexof" (Seq Seq) Int,
        SeqReplace "seq.replace" (Seq Seq Seq) Seq,
        SeqReplaceAll "seq.replace_all" (Seq Seq Seq) Seq,
    }
}
