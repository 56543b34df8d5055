//! Reads the sorts and operators of the extensions, and updates of datatypes.

use super::apply::Identifier;
use super::lexer::{Lexer, Token};
use super::scope::Function;
use super::{ParseResult, Reader};
use crate::smt::extensions::{Arguments, Associativity, Operator, SortKind, Spelling};
use crate::smt::{Head, Operands, Sort, SymbolId, TermId};

impl Reader<'_> {
    /// Takes the file to be in the alternative spelling if only that has `name`. `spell` gives the name in each.
    fn note_spelling(&mut self, name: &str, spell: impl Fn(Spelling) -> &'static str) {
        if name != spell(Spelling::Usual) && name == spell(Spelling::Alternative) {
            self.program.spelling = Spelling::Alternative;
        }
    }

    pub fn extension_sort(&mut self, name: &str, arguments: &[Sort]) -> Option<Sort> {
        let kind = SortKind::named(name).filter(|kind| kind.arity() == arguments.len())?;
        if name == "Set" && !self.sets_are_finite() {
            return Some(Sort::array(arguments[0].clone(), Sort::Bool));
        }
        self.note_spelling(name, |spelling| kind.name(spelling));
        Some(Sort::Extension(kind, arguments.into()))
    }

    /// `Set` is a finite set to cvc5, and an array to Bool to Z3. It is finite in Squall's own files, and in a file
    /// that has operators on finite sets and no name for them that only Z3 has.
    fn sets_are_finite(&mut self) -> bool {
        let mut lexer = Lexer::new(self.text);
        let scan = || {
            let mut has_operator = false;
            while let Some(token) = lexer.next().ok().filter(|token| *token != Token::End) {
                match token {
                    Token::Word("FiniteSet") => return false,
                    Token::Word(name) if name.starts_with("set.") => {
                        let operator = Operator::named(name);
                        if operator.is_some_and(|own| own.name(Spelling::Alternative) != name) {
                            return false;
                        }
                        has_operator = true;
                    }
                    _ => {}
                }
            }
            has_operator
        };
        self.mode.has_version || *self.mode.finite_sets.get_or_insert_with(scan)
    }

    /// Applies an extension's operator. If it takes a function, the first operand is that function as an array.
    pub fn extension(
        &mut self,
        identifier: &Identifier,
        operands: &[TermId],
    ) -> ParseResult<Option<TermId>> {
        let name = identifier.name;
        let Some(operator) = Operator::named(name).filter(|_| identifier.indices.is_empty()) else {
            return Ok(None);
        };
        self.note_spelling(name, |spelling| operator.name(spelling));
        match (operands, operator.associativity()) {
            ([function, rest @ ..], _) if operator.takes_function() => {
                let count = operator.signature().parameters.len();
                let Some((variables, body)) = self.parameters_and_body(*function, count)? else {
                    return Ok(None);
                };
                self.add_extension(operator, &variables, &[&[body], rest].concat(), None)
            }
            ([first, rest @ ..], Associativity::Left) if rest.len() > 1 => {
                rest.iter()
                    .try_fold(Some(*first), |left, &right| match left {
                        Some(left) => self.add_extension(operator, &[], &[left, right], None),
                        None => Ok(None),
                    })
            }
            ([rest @ .., last], Associativity::Right) if rest.len() > 1 => {
                rest.iter()
                    .try_rfold(Some(*last), |right, &left| match right {
                        Some(right) => self.add_extension(operator, &[], &[left, right], None),
                        None => Ok(None),
                    })
            }
            _ => self.add_extension(operator, &[], operands, identifier.stated.as_ref()),
        }
    }

    /// Adds an application, with integer operands converted where the other operands ask for reals.
    pub fn add_extension(
        &mut self,
        operator: Operator,
        variables: &[SymbolId],
        operands: &[TermId],
        stated: Option<&Sort>,
    ) -> ParseResult<Option<TermId>> {
        let signature = operator.signature();
        let mut arguments = Arguments::default();
        for (pattern, &variable) in signature.parameters.iter().zip(variables) {
            arguments.unify(pattern, &self.program[variable].sort);
        }
        let mut fitted = Operands::from_slice(operands);
        // From the last, so that the collection decides the sort of an element.
        for (pattern, operand) in signature.operands.iter().zip(&mut fitted).rev() {
            if let Some(sort) = arguments.resolve(pattern) {
                *operand = self.coerce(*operand, &sort)?;
            }
            arguments.unify(pattern, &self.program[*operand].sort);
        }
        self.add(Head::Extension(operator, variables.into()), &fitted, stated)
    }

    /// Reads `(_ update FIELD)` and `(_ update-field FIELD)`.
    pub fn update(
        &mut self,
        identifier: &Identifier,
        operands: &[TermId],
    ) -> ParseResult<Option<TermId>> {
        let name = identifier.name;
        let (true, [selector], &[subject, value]) =
            (is_update(name), &identifier.indices[..], operands)
        else {
            return Ok(None);
        };
        let sort = &self.program[subject].sort;
        let own_field = |function: &Function| match (*function, sort) {
            (Function::Selector(id, constructor, field), Sort::Declared(own, _)) if id == *own => {
                let field_sort = self
                    .program
                    .fields(sort, constructor)?
                    .swap_remove(field as usize);
                Some((Head::Update(constructor, field), field_sort))
            }
            _ => None,
        };
        let Some((head, field)) = self.scope.functions(selector).iter().find_map(own_field) else {
            return Ok(None);
        };
        self.note_spelling(name, Spelling::update);
        let value = self.coerce(value, &field)?;
        self.add(head, &[subject, value], None)
    }
}

pub fn is_update(name: &str) -> bool {
    name == Spelling::Usual.update() || name == Spelling::Alternative.update()
}
