//! Applies built-in operators: those of the table, the looser forms of them that solvers take, and opaque ones.

use super::apply::Identifier;
use super::{ParseResult, Reader, literal, spelling};
use crate::smt::{Head, Op, Operands, Sort, TermId, Ty, Value, signature};
use num_rational::BigRational;
use num_traits::Signed;

impl Reader<'_> {
    pub fn built_in(
        &mut self,
        identifier: &Identifier,
        operands: &[TermId],
    ) -> ParseResult<Option<TermId>> {
        let ops = spelling::operators(identifier.name);
        if ops.is_empty() && !spelling::is_built_in(identifier.name) {
            return Ok(None);
        }
        let indices = identifier
            .indices
            .iter()
            .map(|index| self.lexer.parse_u32(index))
            .collect::<ParseResult<Vec<u32>>>()?;
        // Releases of one solver differ on whether a power of integers is an integer. Only a positive exponent gives the
        // same value either way.
        if let ("^", &[base, exponent]) = (identifier.name, operands)
            && self.program[base].sort == Sort::Int
            && self.program[exponent].sort == Sort::Int
            && !matches!(self.value_of(exponent), Some(Value::Int(number)) if number.is_positive())
        {
            return self.opaque(identifier, &indices, operands);
        }
        let stated = identifier.stated.as_ref();
        for lenient in [false, true] {
            for &op in ops.iter().filter(|op| op.info().indices == indices.len()) {
                let head = Head::Op(op, [0, 1].map(|at| indices.get(at).copied().unwrap_or(0)));
                let fitted = match op {
                    Op::ReRange => self.range_bounds(operands),
                    _ if lenient => self.coerce_operands(op.info().operands, operands, stated)?,
                    _ => operands.into(),
                };
                if let Some(term) = self.add(head, &fitted, stated)? {
                    return Ok(Some(term));
                }
            }
        }
        for &op in ops {
            if let Some(term) = self.nonstandard_form(op, &indices, operands, stated)? {
                return Ok(Some(term));
            }
        }
        self.opaque(identifier, &indices, operands)
    }

    /// The sort of a signature's variable. Of integers and reals together, it is Real.
    fn sort_variable(&self, places: &[Ty], operands: &[TermId]) -> Option<Sort> {
        let sorts = operands
            .iter()
            .zip(repeating(places))
            .filter(|(_, place)| signature::is_variable(*place));
        let mut sorts = sorts.map(|(&id, _)| &self.program[id].sort);
        let first = sorts.next()?;
        Some(
            if *first == Sort::Int && sorts.any(|sort| *sort == Sort::Real) {
                Sort::Real
            } else {
                first.clone()
            },
        )
    }

    /// Converts integer operands to reals where the signature asks for reals.
    fn coerce_operands(
        &mut self,
        places: &[Ty],
        operands: &[TermId],
        stated: Option<&Sort>,
    ) -> ParseResult<Operands> {
        let variable = self
            .sort_variable(places, operands)
            .or_else(|| stated.cloned());
        let mut fitted = Operands::from_slice(operands);
        for (operand, place) in fitted.iter_mut().zip(repeating(places)) {
            if let Some(sort) = signature::determined(place, variable.as_ref()) {
                *operand = self.coerce(*operand, &sort)?;
            }
        }
        Ok(fitted)
    }

    /// Reads `"\x41"` as the old escape in the bounds of `re.range`, since a bound must be one
    /// character.
    fn range_bounds(&mut self, operands: &[TermId]) -> Operands {
        let may_be_old = !self.mode.has_version && self.mode.old_standard.is_none();
        let bound = |&id: &TermId| match self.value_of(id) {
            Some(Value::String(codes)) if may_be_old => literal::lone_byte_escape(codes)
                .map_or(id, |code| self.literal(Value::String(vec![code]))),
            _ => id,
        };
        operands.iter().map(bound).collect()
    }

    fn value_of(&self, id: TermId) -> Option<&Value> {
        if let Head::Literal(value) = &self.program[id].head {
            Some(value)
        } else {
            None
        }
    }

    pub fn op(&mut self, op: Op, operands: &[TermId]) -> ParseResult<Option<TermId>> {
        self.add(Head::Op(op, [0, 0]), operands, None)
    }

    /// Applies an operator in a form that only some solvers take, with fewer or more operands or
    /// indices than the standard's.
    fn nonstandard_form(
        &mut self,
        op: Op,
        indices: &[u32],
        operands: &[TermId],
        stated: Option<&Sort>,
    ) -> ParseResult<Option<TermId>> {
        use Op::*;
        let fits = |id: TermId| signature::admits(op.info().operands[0], &self.program[id].sort);
        match (op, indices, operands) {
            (And | Or, [], []) => Ok(Some(self.literal(Value::Bool(op == And)))),
            (Distinct, [], [_]) => Ok(Some(self.literal(Value::Bool(true)))),
            (
                And | Or | Xor | Add | Mul | Concat | BvAnd | BvOr | BvXor | BvAdd | BvMul,
                [],
                &[only],
            )
            | (StrConcat | SeqConcat | ReConcat | ReUnion | ReInter, [], &[only]) => {
                Ok(fits(only).then_some(only))
            }
            (Select, [], [array, indices @ ..]) if indices.len() > 1 => {
                self.select(*array, indices)
            }
            (Store, [], [array, indices @ .., element]) if indices.len() > 1 => {
                self.store(*array, indices, *element)
            }
            (ConstArray, [], &[element]) if let Some(sort) = stated => {
                self.constant_array(sort, element)
            }
            (ToReal, [], &[only]) => Ok((self.program[only].sort == Sort::Real).then_some(only)),
            (SeqEmpty, [], []) if stated == Some(&Sort::String) => {
                Ok(Some(self.literal(Value::String(Vec::new()))))
            }
            (BvSub | BvXnor | ReDiff, [], &[first, _, _, ..]) => {
                let step = |left: Option<TermId>, &right| {
                    left.map_or(Ok(None), |left| self.op(op, &[left, right]))
                };
                operands[1..].iter().try_fold(Some(first), step)
            }
            (StrLt | StrLe, [], [_, _, _, ..]) => {
                let links = operands
                    .windows(2)
                    .map(|pair| self.op(op, pair))
                    .collect::<ParseResult<Option<Vec<_>>>>()?;
                links.map_or(Ok(None), |links| self.op(And, &links))
            }
            (StrIndexOf | SeqIndexOf, [], &[whole, part]) => {
                let start = self.literal(Value::Int(0.into()));
                self.op(op, &[whole, part, start])
            }
            (FpFromReal, &[exponent, significand], &[mode, factor, power]) => {
                let Some(number) = self.scaled(factor, power)? else {
                    return Ok(None);
                };
                self.add(Head::Op(op, [exponent, significand]), &[mode, number], None)
            }
            (ReLoop, &[least], &[language]) => self.repetition(language, &[least]),
            (ReLoop, [], [language, bounds @ ..]) => {
                let bound =
                    |&id| u32::try_from(literal::rational(self.value_of(id)?)?.to_integer()).ok();
                let bounds: Option<Vec<u32>> = bounds.iter().map(bound).collect();
                bounds.map_or(Ok(None), |bounds| self.repetition(*language, &bounds))
            }
            _ => Ok(None),
        }
    }

    /// Z3's `to_fp` also takes a real literal and the power of two that scales it.
    fn scaled(&mut self, factor: TermId, power: TermId) -> ParseResult<Option<TermId>> {
        let [factor, power] =
            [factor, power].map(|id| self.value_of(id).and_then(literal::rational));
        let power = power
            .filter(BigRational::is_integer)
            .and_then(|power| i16::try_from(power.to_integer()).ok());
        let Some((factor, power)) = factor.zip(power) else {
            return Ok(None);
        };
        self.spend(usize::from(power.unsigned_abs()).pow(2) / 512, "numbers")?;
        Ok(Some(self.literal(Value::Real(
            factor * BigRational::from_integer(2.into()).pow(power.into()),
        ))))
    }

    /// `re.loop` with both bounds, or with only the lower one.
    fn repetition(&mut self, language: TermId, bounds: &[u32]) -> ParseResult<Option<TermId>> {
        match *bounds {
            [least, most] => self.add(Head::Op(Op::ReLoop, [least, most]), &[language], None),
            [least] => {
                let parts = self
                    .repetition(language, &[least, least])?
                    .zip(self.op(Op::ReStar, &[language])?);
                parts.map_or(Ok(None), |(first, rest)| {
                    self.op(Op::ReConcat, &[first, rest])
                })
            }
            _ => Ok(None),
        }
    }

    fn opaque(
        &mut self,
        identifier: &Identifier,
        indices: &[u32],
        operands: &[TermId],
    ) -> ParseResult<Option<TermId>> {
        let head = Head::Opaque(identifier.to_string().into());
        let sorts: Vec<Sort> = operands
            .iter()
            .map(|&id| self.program[id].sort.clone())
            .collect();
        if spelling::PSEUDO_BOOLEAN.contains(&identifier.name) {
            let fits =
                indices.len() == sorts.len() + 1 && sorts.iter().all(|sort| *sort == Sort::Bool);
            return self.add(head, operands, fits.then_some(&Sort::Bool));
        }
        if let (true, [], [Sort::Float(format)]) = (
            spelling::FLOAT_BITS.contains(&identifier.name),
            indices,
            &*sorts,
        ) {
            let bits = signature::bit_vector(u64::from(format.exponent + format.significand));
            return self.add(head, operands, bits.as_ref());
        }
        for &(index_count, places, result) in spelling::opaque(identifier.name) {
            let fitted = self.coerce_operands(places, operands, None)?;
            let variable = self.sort_variable(places, &fitted);
            let sort_of = |place| signature::determined(place, variable.as_ref());
            let fits = |(&id, &place): (&TermId, &Ty)| {
                let sort = &self.program[id].sort;
                signature::admits(place, sort) && sort_of(place).as_ref() == Some(sort)
            };
            if (index_count, places.len()) == (indices.len(), fitted.len())
                && fitted.iter().zip(places).all(fits)
            {
                return self.add(head, &fitted, sort_of(result).as_ref());
            }
        }
        Ok(None)
    }
}

/// The operand types of a signature, with the last one repeated without end.
fn repeating(places: &[Ty]) -> impl Iterator<Item = Ty> {
    places
        .iter()
        .chain(places.last().into_iter().cycle())
        .copied()
}
