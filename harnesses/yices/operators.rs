//! The function with which Yices makes each operator that it has.

use super::api::{Api, Term};
use crate::harnesses::ffi::Result;
use crate::smt::Op::{self, *};

type Binary<'a> = fn(&Api<'a>, Term, Term) -> Result<Term>;

/// A function of the API, by how it takes an operator's operands.
pub enum Constructor<'a> {
    Unary(fn(&Api<'a>, Term) -> Result<Term>),
    /// It takes the operand, and then the operator's index.
    Indexed(fn(&Api<'a>, Term, u32) -> Result<Term>),
    /// Further operands associate to the left.
    Binary(Binary<'a>),
    /// It compares each operand with the next.
    Chain(Binary<'a>),
    List(fn(&Api<'a>, &[Term]) -> Result<Term>),
    /// It takes the operands and the indices, and arranges them itself.
    Other(fn(&Api<'a>, &[Term], &[u32]) -> Result<Term>),
}

pub fn constructor<'a>(op: Op) -> Option<Constructor<'a>> {
    use Constructor::{Binary, Chain, Indexed, List, Other, Unary};
    Some(match op {
        Not => Unary(Api::yices_not),
        And => List(|api, terms| api.yices_and(&mut terms.to_vec())),
        Or => List(|api, terms| api.yices_or(&mut terms.to_vec())),
        Xor => List(|api, terms| api.yices_xor(&mut terms.to_vec())),
        Distinct => List(|api, terms| api.yices_distinct(&mut terms.to_vec())),
        Implies => List(|api, terms| {
            let (premises, conclusion) = terms.split_at(terms.len() - 1);
            let mut premises = premises.iter();
            premises.try_rfold(conclusion[0], |rest, &premise| {
                api.yices_implies(premise, rest)
            })
        }),
        Eq => Chain(Api::yices_eq),
        Ite => List(|api, terms| api.yices_ite(terms[0], terms[1], terms[2])),

        Neg => Unary(Api::yices_neg),
        Add => List(Api::yices_sum),
        Sub => Binary(Api::yices_sub),
        Mul => List(Api::yices_product),
        Div => Binary(Api::yices_division),
        IntDiv => Binary(Api::yices_idiv),
        Mod => Binary(Api::yices_imod),
        Abs => Unary(Api::yices_abs),
        Divisible => {
            Indexed(|api, term, divisor| api.yices_divides_atom(api.number(&divisor)?, term))
        }
        Le => Chain(Api::yices_arith_leq_atom),
        Lt => Chain(Api::yices_arith_lt_atom),
        Ge => Chain(Api::yices_arith_geq_atom),
        Gt => Chain(Api::yices_arith_gt_atom),
        // In Yices the integers are a subtype of the reals.
        ToReal => Unary(|_, term| Ok(term)),
        ToInt => Unary(Api::yices_floor),
        IsInt => Unary(Api::yices_is_int_atom),

        Concat => List(Api::yices_bvconcat),
        Extract => Other(|api, terms, bounds| api.yices_bvextract(terms[0], bounds[1], bounds[0])),
        Repeat => Indexed(Api::yices_bvrepeat),
        ZeroExtend => Indexed(Api::yices_zero_extend),
        SignExtend => Indexed(Api::yices_sign_extend),
        // Yices takes no rotation by more than the width.
        RotateLeft => Indexed(|api, term, count| {
            api.yices_rotate_left(term, count % api.yices_term_bitsize(term)?)
        }),
        RotateRight => Indexed(|api, term, count| {
            api.yices_rotate_right(term, count % api.yices_term_bitsize(term)?)
        }),
        BvNot => Unary(Api::yices_bvnot),
        BvNeg => Unary(Api::yices_bvneg),
        BvAnd => List(Api::yices_bvand),
        BvOr => List(Api::yices_bvor),
        BvXor => List(Api::yices_bvxor),
        BvNand => Binary(Api::yices_bvnand),
        BvNor => Binary(Api::yices_bvnor),
        BvXnor => Binary(Api::yices_bvxnor),
        BvComp => Binary(Api::yices_redcomp),
        BvRedAnd => Unary(Api::yices_redand),
        BvRedOr => Unary(Api::yices_redor),
        BvAdd => List(Api::yices_bvsum),
        BvSub => Binary(Api::yices_bvsub),
        BvMul => List(Api::yices_bvproduct),
        BvUdiv => Binary(Api::yices_bvdiv),
        BvUrem => Binary(Api::yices_bvrem),
        BvSdiv => Binary(Api::yices_bvsdiv),
        BvSrem => Binary(Api::yices_bvsrem),
        BvSmod => Binary(Api::yices_bvsmod),
        BvShl => Binary(Api::yices_bvshl),
        BvLshr => Binary(Api::yices_bvlshr),
        BvAshr => Binary(Api::yices_bvashr),
        BvUlt => Binary(Api::yices_bvlt_atom),
        BvUle => Binary(Api::yices_bvle_atom),
        BvUgt => Binary(Api::yices_bvgt_atom),
        BvUge => Binary(Api::yices_bvge_atom),
        BvSlt => Binary(Api::yices_bvslt_atom),
        BvSle => Binary(Api::yices_bvsle_atom),
        BvSgt => Binary(Api::yices_bvsgt_atom),
        BvSge => Binary(Api::yices_bvsge_atom),

        // An array is a function of one argument.
        Select => List(|api, terms| api.yices_application(terms[0], &terms[1..])),
        Store => List(|api, terms| api.yices_update1(terms[0], terms[1], terms[2])),
        _ => return None,
    })
}
