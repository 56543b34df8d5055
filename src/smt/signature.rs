//! Applies the operator table's signatures: the sort of an application, if it has one.

use super::{Format, Op, Program, Sort, Ty, Unspecified};

/// Wider bit-vectors are refused.
pub const MAX_WIDTH: u32 = 1 << 20;

/// The place of operand `position`; the last place repeats.
pub fn place(op: Op, position: usize) -> Option<Ty> {
    let operands = op.info().operands;
    operands.get(position).or(operands.last()).copied()
}

/// Whether `sort` can stand in `place`, whatever the other operands are.
pub fn admits(place: Ty, sort: &Sort) -> bool {
    match place {
        Ty::Any | Ty::Index | Ty::Element | Ty::Computed | Ty::Stated => true,
        Ty::Num => matches!(sort, Sort::Int | Sort::Real),
        Ty::Bv | Ty::AnyBv => matches!(sort, Sort::BitVec(_)),
        Ty::Fp => matches!(sort, Sort::Float(_)),
        Ty::Array => matches!(sort, Sort::Array(_)),
        Ty::Seq => matches!(sort, Sort::Seq(_)),
        _ => determined(place, None).as_ref() == Some(sort),
    }
}

/// Whether `place` is the variable of its signature. No signature has two.
pub fn is_variable(place: Ty) -> bool {
    matches!(
        place,
        Ty::Any | Ty::Num | Ty::Bv | Ty::Fp | Ty::Array | Ty::Seq
    )
}

/// The one sort that `place` can have once the signature's variable is `variable`.
pub fn determined(place: Ty, variable: Option<&Sort>) -> Option<Sort> {
    match (place, variable) {
        (Ty::Bool, _) => Some(Sort::Bool),
        (Ty::Int, _) => Some(Sort::Int),
        (Ty::Real, _) => Some(Sort::Real),
        (Ty::Rm, _) => Some(Sort::RoundingMode),
        (Ty::Str, _) => Some(Sort::String),
        (Ty::Re, _) => Some(Sort::RegLan),
        (Ty::Index, Some(Sort::Array(pair))) => Some(pair.0.clone()),
        (Ty::Element, Some(Sort::Array(pair))) => Some(pair.1.clone()),
        (Ty::Element, Some(Sort::Seq(element))) => Some(Sort::clone(element)),
        _ => variable.filter(|_| is_variable(place)).cloned(),
    }
}

/// The sort of `op` applied to `operands`. Only operators with a `Stated` result read `stated`.
pub fn result(
    op: Op,
    indices: [u32; 2],
    operands: &[&Sort],
    stated: Option<&Sort>,
) -> Option<Sort> {
    let info = op.info();
    let count_fits = operands.len() == info.operands.len()
        || (info.variadic && operands.len() > info.operands.len());
    if !count_fits || indices[info.indices..].iter().any(|&index| index != 0) {
        return None;
    }
    let mut variable = stated.filter(|_| info.result == Ty::Stated);
    for (position, &sort) in operands.iter().enumerate() {
        let place = place(op, position)?;
        if is_variable(place) {
            variable.get_or_insert(sort);
        }
        if !admits(place, sort)
            || (place != Ty::AnyBv && determined(place, variable).as_ref() != Some(sort))
        {
            return None;
        }
    }
    match (op, info.result) {
        (Op::Divisible, _) if indices[0] == 0 => None,
        (Op::ConstArray, _) => stated.filter(|sort| admits(Ty::Array, sort)).cloned(),
        (Op::SeqEmpty, _) => stated.filter(|sort| admits(Ty::Seq, sort)).cloned(),
        (_, Ty::Computed) => computed(op, indices, operands),
        (_, place) => determined(place, variable),
    }
}

impl Unspecified {
    /// The sorts of the function's arguments and result; `None` if it is ill sorted.
    pub fn signature(&self, program: &Program) -> Option<(Vec<Sort>, Sort)> {
        match self {
            Unspecified::Op(op, indices, sorts) => Some((
                sorts.clone(),
                result(*op, *indices, &sorts.iter().collect::<Vec<_>>(), None)?,
            )),
            Unspecified::Selector(sort, index, field) => Some((
                vec![sort.clone()],
                program
                    .fields(sort, *index)?
                    .into_iter()
                    .nth(*field as usize)?,
            )),
        }
    }
}

/// The bit-vector sort of this width, if there is one.
pub fn bit_vector(width: u64) -> Option<Sort> {
    (1..=u64::from(MAX_WIDTH))
        .contains(&width)
        .then_some(Sort::BitVec(width as u32))
}

/// The floating-point sort with these widths, if there is one.
pub fn float(exponent: u32, significand: u32) -> Option<Sort> {
    let fits = (2..=62).contains(&exponent) && (2..=MAX_WIDTH).contains(&significand);
    fits.then_some(Sort::Float(Format {
        exponent,
        significand,
    }))
}

/// The result sort of an operator whose result is `Ty::Computed`.
fn computed(op: Op, indices: [u32; 2], operands: &[&Sort]) -> Option<Sort> {
    let width = |position: usize| operands[position].width().map_or(0, u64::from);
    let [first, second] = indices.map(u64::from);
    match op {
        Op::Concat => bit_vector((0..operands.len()).map(width).sum()),
        Op::Extract if second <= first && first < width(0) => bit_vector(first - second + 1),
        Op::Repeat => bit_vector(width(0) * first),
        Op::ZeroExtend | Op::SignExtend => bit_vector(width(0) + first),
        Op::BvComp | Op::BvRedAnd | Op::BvRedOr => bit_vector(1),
        Op::IntToBv | Op::FpToUbv | Op::FpToSbv => bit_vector(first),
        Op::FpFromParts if width(0) == 1 => float(width(1) as u32, width(2) as u32 + 1),
        Op::FpFromBits if width(0) == first + second => float(indices[0], indices[1]),
        Op::FpFromFp | Op::FpFromReal | Op::FpFromSbv | Op::FpFromUbv => {
            float(indices[0], indices[1])
        }
        Op::SeqUnit => Some(Sort::seq(operands[0].clone())),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use Sort::{BitVec, Bool, Int, Real};

    #[test]
    fn well_sorted_applications_get_their_sort() {
        let array = Sort::array(Int, Bool);
        assert_eq!(
            result(Op::Extract, [5, 2], &[&BitVec(8)], None),
            Some(BitVec(4))
        );
        assert_eq!(
            result(
                Op::Concat,
                [0, 0],
                &[&BitVec(8), &BitVec(1), &BitVec(2)],
                None
            ),
            Some(BitVec(11))
        );
        assert_eq!(
            result(Op::Select, [0, 0], &[&array, &Int], None),
            Some(Bool)
        );
        assert_eq!(
            result(Op::ConstArray, [0, 0], &[&Bool], Some(&array)),
            Some(array)
        );
    }

    #[test]
    fn ill_sorted_applications_get_none() {
        assert_eq!(result(Op::Extract, [8, 2], &[&BitVec(8)], None), None);
        assert_eq!(result(Op::Add, [0, 0], &[&Int, &Real], None), None);
        assert_eq!(result(Op::BvAdd, [0, 0], &[&BitVec(8)], None), None);
        assert_eq!(
            result(Op::Select, [0, 0], &[&Sort::array(Int, Bool), &Bool], None),
            None
        );
        assert_eq!(result(Op::Repeat, [u32::MAX, 0], &[&BitVec(8)], None), None);
    }
}
