//! Maps each of Squall's operators to Z3's API.

use super::api::{Ast, Context, Error, Result, Sort};
use crate::smt::Op;

/// `all` are the operands, and `sort` is that of the result.
pub fn apply<'a>(z: &Context<'a>, op: Op, indices: &[u32], all: &[Ast], sort: Sort) -> Result<Ast> {
    let [i, j] = std::array::from_fn(|position| indices.get(position).copied().unwrap_or(0));
    let [a, b, c, d] =
        std::array::from_fn(|position| all.get(position).copied().unwrap_or(Ast::NULL));
    type Binary<'a> = fn(&Context<'a>, Ast, Ast) -> Result<Ast>;
    let fold = |join: Binary<'a>| {
        all[1..]
            .iter()
            .try_fold(a, |left, &right| join(z, left, right))
    };
    let chain = |relate: Binary<'a>| match all {
        [_, _] => relate(z, a, b),
        _ => z.Z3_mk_and(
            &all.windows(2)
                .map(|pair| relate(z, pair[0], pair[1]))
                .collect::<Result<Vec<_>>>()?,
        ),
    };
    let not_both = |first, second| z.Z3_mk_not(z.Z3_mk_and(&[first, second])?);
    match op {
        Op::Not => z.Z3_mk_not(a),
        Op::And => z.Z3_mk_and(all),
        Op::Or => z.Z3_mk_or(all),
        Op::Xor => fold(Context::Z3_mk_xor),
        Op::Implies => all
            .iter()
            .rev()
            .skip(1)
            .try_fold(all[all.len() - 1], |then, &given| {
                z.Z3_mk_implies(given, then)
            }),
        Op::Eq => chain(Context::Z3_mk_eq),
        Op::Distinct => z.Z3_mk_distinct(all),
        Op::Ite => z.Z3_mk_ite(a, b, c),
        Op::AtMost => z.Z3_mk_atmost(all, i),
        Op::AtLeast => z.Z3_mk_atleast(all, i),

        Op::Neg => z.Z3_mk_unary_minus(a),
        Op::Add => z.Z3_mk_add(all),
        Op::Sub => z.Z3_mk_sub(all),
        Op::Mul => z.Z3_mk_mul(all),
        Op::Div | Op::IntDiv => fold(Context::Z3_mk_div),
        Op::Mod => z.Z3_mk_mod(a, b),
        Op::Rem => z.Z3_mk_rem(a, b),
        Op::Abs => z.Z3_mk_abs(a).or_else(|_| {
            z.Z3_mk_ite(
                z.Z3_mk_lt(a, z.numeral(0, sort)?)?,
                z.Z3_mk_unary_minus(a)?,
                a,
            )
        }),
        Op::Power => z.Z3_mk_power(a, b),
        Op::Divisible => {
            let zero = z.numeral(0, z.Z3_get_sort(a)?)?;
            let by = z.numeral(i, z.Z3_get_sort(a)?)?;
            // Old releases have the function, but it always fails.
            z.Z3_mk_divides(by, a)
                .or_else(|_| z.Z3_mk_eq(z.Z3_mk_mod(a, by)?, zero))
        }
        Op::Le => chain(Context::Z3_mk_le),
        Op::Lt => chain(Context::Z3_mk_lt),
        Op::Ge => chain(Context::Z3_mk_ge),
        Op::Gt => chain(Context::Z3_mk_gt),
        Op::ToReal => z.Z3_mk_int2real(a),
        Op::ToInt => z.Z3_mk_real2int(a),
        Op::IsInt => z.Z3_mk_is_int(a),

        Op::Concat => fold(Context::Z3_mk_concat),
        Op::Extract => z.Z3_mk_extract(i, j, a),
        Op::Repeat => z.Z3_mk_repeat(i, a),
        Op::ZeroExtend => z.Z3_mk_zero_ext(i, a),
        Op::SignExtend => z.Z3_mk_sign_ext(i, a),
        Op::RotateLeft => z.Z3_mk_rotate_left(i, a),
        Op::RotateRight => z.Z3_mk_rotate_right(i, a),
        Op::ExtRotateLeft => z.Z3_mk_ext_rotate_left(a, b),
        Op::ExtRotateRight => z.Z3_mk_ext_rotate_right(a, b),
        Op::BvNot => z.Z3_mk_bvnot(a),
        Op::BvNeg => z.Z3_mk_bvneg(a),
        Op::BvAnd => fold(Context::Z3_mk_bvand),
        Op::BvOr => fold(Context::Z3_mk_bvor),
        Op::BvXor => fold(Context::Z3_mk_bvxor),
        Op::BvNand => z.Z3_mk_bvnand(a, b),
        Op::BvNor => z.Z3_mk_bvnor(a, b),
        Op::BvXnor => z.Z3_mk_bvxnor(a, b),
        Op::BvComp => z.Z3_mk_ite(z.Z3_mk_eq(a, b)?, z.numeral(1, sort)?, z.numeral(0, sort)?),
        Op::BvRedAnd => z.Z3_mk_bvredand(a),
        Op::BvRedOr => z.Z3_mk_bvredor(a),
        Op::BvAdd => fold(Context::Z3_mk_bvadd),
        Op::BvSub => z.Z3_mk_bvsub(a, b),
        Op::BvMul => fold(Context::Z3_mk_bvmul),
        Op::BvUdiv => z.Z3_mk_bvudiv(a, b),
        Op::BvUrem => z.Z3_mk_bvurem(a, b),
        Op::BvSdiv => z.Z3_mk_bvsdiv(a, b),
        Op::BvSrem => z.Z3_mk_bvsrem(a, b),
        Op::BvSmod => z.Z3_mk_bvsmod(a, b),
        Op::BvShl => z.Z3_mk_bvshl(a, b),
        Op::BvLshr => z.Z3_mk_bvlshr(a, b),
        Op::BvAshr => z.Z3_mk_bvashr(a, b),
        Op::BvUlt => z.Z3_mk_bvult(a, b),
        Op::BvUle => z.Z3_mk_bvule(a, b),
        Op::BvUgt => z.Z3_mk_bvugt(a, b),
        Op::BvUge => z.Z3_mk_bvuge(a, b),
        Op::BvSlt => z.Z3_mk_bvslt(a, b),
        Op::BvSle => z.Z3_mk_bvsle(a, b),
        Op::BvSgt => z.Z3_mk_bvsgt(a, b),
        Op::BvSge => z.Z3_mk_bvsge(a, b),
        Op::BvNegO => z.Z3_mk_not(z.Z3_mk_bvneg_no_overflow(a)?),
        Op::BvUaddO => z.Z3_mk_not(z.Z3_mk_bvadd_no_overflow(a, b, false)?),
        Op::BvSaddO => not_both(
            z.Z3_mk_bvadd_no_overflow(a, b, true)?,
            z.Z3_mk_bvadd_no_underflow(a, b)?,
        ),
        Op::BvUsubO => z.Z3_mk_not(z.Z3_mk_bvsub_no_underflow(a, b, false)?),
        Op::BvSsubO => not_both(
            z.Z3_mk_bvsub_no_overflow(a, b)?,
            z.Z3_mk_bvsub_no_underflow(a, b, true)?,
        ),
        Op::BvUmulO => z.Z3_mk_not(z.Z3_mk_bvmul_no_overflow(a, b, false)?),
        Op::BvSmulO => not_both(
            z.Z3_mk_bvmul_no_overflow(a, b, true)?,
            z.Z3_mk_bvmul_no_underflow(a, b)?,
        ),
        Op::BvSdivO => z.Z3_mk_not(z.Z3_mk_bvsdiv_no_overflow(a, b)?),
        Op::BvToNat => z.Z3_mk_bv2int(a, false),
        Op::SbvToInt => z.Z3_mk_bv2int(a, true),
        Op::IntToBv => z.Z3_mk_int2bv(i, a),

        Op::Select => z.Z3_mk_select(a, b),
        Op::Store => z.Z3_mk_store(a, b, c),
        Op::ConstArray => z.Z3_mk_const_array(z.Z3_get_array_sort_domain(sort)?, a),

        Op::FpFromParts => z.Z3_mk_fpa_fp(a, b, c),
        Op::FpAbs => z.Z3_mk_fpa_abs(a),
        Op::FpNeg => z.Z3_mk_fpa_neg(a),
        Op::FpAdd => z.Z3_mk_fpa_add(a, b, c),
        Op::FpSub => z.Z3_mk_fpa_sub(a, b, c),
        Op::FpMul => z.Z3_mk_fpa_mul(a, b, c),
        Op::FpDiv => z.Z3_mk_fpa_div(a, b, c),
        Op::FpFma => z.Z3_mk_fpa_fma(a, b, c, d),
        Op::FpSqrt => z.Z3_mk_fpa_sqrt(a, b),
        Op::FpRem => z.Z3_mk_fpa_rem(a, b),
        Op::FpRoundToIntegral => z.Z3_mk_fpa_round_to_integral(a, b),
        Op::FpMin => z.Z3_mk_fpa_min(a, b),
        Op::FpMax => z.Z3_mk_fpa_max(a, b),
        Op::FpLeq => chain(Context::Z3_mk_fpa_leq),
        Op::FpLt => chain(Context::Z3_mk_fpa_lt),
        Op::FpGeq => chain(Context::Z3_mk_fpa_geq),
        Op::FpGt => chain(Context::Z3_mk_fpa_gt),
        Op::FpEq => chain(Context::Z3_mk_fpa_eq),
        Op::FpIsNormal => z.Z3_mk_fpa_is_normal(a),
        Op::FpIsSubnormal => z.Z3_mk_fpa_is_subnormal(a),
        Op::FpIsZero => z.Z3_mk_fpa_is_zero(a),
        Op::FpIsInfinite => z.Z3_mk_fpa_is_infinite(a),
        Op::FpIsNaN => z.Z3_mk_fpa_is_nan(a),
        Op::FpIsNegative => z.Z3_mk_fpa_is_negative(a),
        Op::FpIsPositive => z.Z3_mk_fpa_is_positive(a),
        Op::FpFromBits => z.Z3_mk_fpa_to_fp_bv(a, sort),
        Op::FpFromFp => z.Z3_mk_fpa_to_fp_float(a, b, sort),
        Op::FpFromReal => z.Z3_mk_fpa_to_fp_real(a, b, sort),
        Op::FpFromSbv => z.Z3_mk_fpa_to_fp_signed(a, b, sort),
        Op::FpFromUbv => z.Z3_mk_fpa_to_fp_unsigned(a, b, sort),
        Op::FpToUbv => z.Z3_mk_fpa_to_ubv(a, b, i),
        Op::FpToSbv => z.Z3_mk_fpa_to_sbv(a, b, i),
        Op::FpToReal => z.Z3_mk_fpa_to_real(a),

        Op::StrConcat | Op::SeqConcat => z.Z3_mk_seq_concat(all),
        Op::StrLen | Op::SeqLen => z.Z3_mk_seq_length(a),
        Op::StrAt | Op::SeqAt => z.Z3_mk_seq_at(a, b),
        Op::StrSubstr | Op::SeqExtract => z.Z3_mk_seq_extract(a, b, c),
        Op::StrPrefixOf | Op::SeqPrefixOf => z.Z3_mk_seq_prefix(a, b),
        Op::StrSuffixOf | Op::SeqSuffixOf => z.Z3_mk_seq_suffix(a, b),
        Op::StrContains | Op::SeqContains => z.Z3_mk_seq_contains(a, b),
        Op::StrIndexOf | Op::SeqIndexOf => z.Z3_mk_seq_index(a, b, c),
        Op::StrReplace | Op::SeqReplace => z.Z3_mk_seq_replace(a, b, c),
        Op::SeqEmpty => z.Z3_mk_seq_empty(sort),
        Op::SeqUnit => z.Z3_mk_seq_unit(a),
        Op::SeqNth => z.Z3_mk_seq_nth(a, b),
        Op::StrLt => z.Z3_mk_str_lt(a, b),
        Op::StrLe => z.Z3_mk_str_le(a, b),
        Op::StrLastIndexOf | Op::SeqLastIndexOf => z.Z3_mk_seq_last_index(a, b),
        Op::StrReplaceAll | Op::SeqReplaceAll => z.Z3_mk_seq_replace_all(a, b, c),
        Op::StrReplaceRe => z.Z3_mk_seq_replace_re(a, b, c),
        Op::StrReplaceReAll => z.Z3_mk_seq_replace_re_all(a, b, c),
        Op::StrIsDigit => Err(Error::Missing("str.is_digit")),
        Op::StrToCode => z.Z3_mk_string_to_code(a),
        Op::StrFromCode => z.Z3_mk_string_from_code(a),
        Op::StrToInt => z.Z3_mk_str_to_int(a),
        Op::StrFromInt => z.Z3_mk_int_to_str(a),
        Op::StrToRe => z.Z3_mk_seq_to_re(a),
        Op::StrInRe => z.Z3_mk_seq_in_re(a, b),
        Op::ReNone => z.Z3_mk_re_empty(sort),
        Op::ReAll => z.Z3_mk_re_full(sort),
        Op::ReAllChar => z.Z3_mk_re_allchar(sort),
        Op::ReConcat => z.Z3_mk_re_concat(all),
        Op::ReUnion => z.Z3_mk_re_union(all),
        Op::ReInter => z.Z3_mk_re_intersect(all),
        Op::ReDiff => z.Z3_mk_re_diff(a, b),
        Op::ReStar => z.Z3_mk_re_star(a),
        Op::RePlus => z.Z3_mk_re_plus(a),
        Op::ReOpt => z.Z3_mk_re_option(a),
        Op::ReComp => z.Z3_mk_re_complement(a),
        Op::ReRange => z.Z3_mk_re_range(a, b),
        Op::RePower => z.Z3_mk_re_power(a, i),
        // The API refuses crossed bounds, and takes an upper bound of 0 for none.
        Op::ReLoop if i > j => z.Z3_mk_re_empty(sort),
        Op::ReLoop if j == 0 => z.Z3_mk_seq_to_re(z.Z3_mk_string(c"")?),
        Op::ReLoop => z.Z3_mk_re_loop(a, i, j),
    }
}
