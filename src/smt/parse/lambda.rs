//! Reads the terms that stand for functions. A function of several arguments is an array of arrays, and `(_ map f)` and
//! `(_ as-array f)` are lambdas.

use super::apply::Identifier;
use super::lexer::Token;
use super::scope::Function;
use super::{ParseResult, Reader, limits};
use crate::smt::{Head, Op, Sort, SymbolId, TermId};

/// The parameters of a function, and its body.
pub type Abstraction = (Vec<SymbolId>, TermId);

impl Reader<'_> {
    /// Reads the variables that follow `lambda`, and brings them into scope.
    pub fn lambda_variables(&mut self) -> ParseResult<Vec<SymbolId>> {
        let variables = self.variables()?;
        if variables.is_empty() {
            return self.lexer.fail("`lambda` needs a variable");
        }
        self.check_limit(variables.len(), limits::SORT_DEPTH, "variables of a lambda")?;
        Ok(self.bind(&variables))
    }

    pub fn lambda(&mut self, variables: &[SymbolId], body: TermId) -> ParseResult<TermId> {
        variables.iter().try_rfold(body, |body, &variable| {
            let lambda = self.add(Head::Lambda(variable), &[body], None)?;
            Ok(lambda.expect("a lambda may have any body"))
        })
    }

    /// The declared or defined function with this name, if there is just one, applied to new variables.
    fn named_function(&mut self, name: &str) -> ParseResult<Option<Abstraction>> {
        let [Function::Symbol(function)] = *self.scope.functions(name) else {
            return Ok(None);
        };
        let sorts = self.program[function].arguments.clone();
        if sorts.is_empty() {
            return Ok(None);
        }
        self.check_limit(sorts.len(), limits::SORT_DEPTH, "variables of a lambda")?;
        let variables = Vec::from_iter(sorts.into_iter().map(|sort| self.variable("", sort).1));
        let operands = Vec::from_iter(variables.iter().map(|&variable| self.constant(variable)));
        let body = self.add(Head::Symbol(function), &operands, None)?;
        Ok(body.map(|body| (variables, body)))
    }

    /// Reads the name of a function, if that comes next.
    pub fn eat_function_name(&mut self) -> ParseResult<Option<Abstraction>> {
        let function = match self.lexer.peek()? {
            Token::Word(name) | Token::Quoted(name) if self.scope.local(name).is_none() => {
                self.named_function(name)?
            }
            _ => None,
        };
        if function.is_some() {
            self.lexer.next()?;
        }
        Ok(function)
    }

    /// An array as a function of `count` arguments.
    pub fn parameters_and_body(
        &mut self,
        array: TermId,
        count: usize,
    ) -> ParseResult<Option<Abstraction>> {
        let mut variables = Vec::new();
        let mut body = array;
        for _ in 0..count {
            let term = self.program[body].clone();
            match (term.head, term.sort) {
                (Head::Lambda(variable), _) => {
                    variables.push(variable);
                    body = term.operands[0];
                }
                (_, Sort::Array(pair)) => {
                    let (_, variable) = self.variable("", pair.0.clone());
                    let index = self.constant(variable);
                    variables.push(variable);
                    body = self
                        .select(body, &[index])?
                        .expect("the index has its sort");
                }
                _ => return Ok(None),
            }
        }
        Ok(Some((variables, body)))
    }

    /// `select` with any number of indices.
    pub fn select(&mut self, array: TermId, indices: &[TermId]) -> ParseResult<Option<TermId>> {
        indices
            .iter()
            .try_fold(Some(array), |array, &index| match array {
                Some(array) => self.op(Op::Select, &[array, index]),
                None => Ok(None),
            })
    }

    /// `store` with any number of indices.
    pub fn store(
        &mut self,
        array: TermId,
        indices: &[TermId],
        element: TermId,
    ) -> ParseResult<Option<TermId>> {
        self.check_limit(indices.len(), limits::SORT_DEPTH, "indices of an array")?;
        let (stored, index) = match indices {
            [] => return Ok(None),
            [index] => (Some(element), *index),
            [index, later @ ..] => match self.select(array, &[*index])? {
                Some(row) => (self.store(row, later, element)?, *index),
                None => return Ok(None),
            },
        };
        stored.map_or(Ok(None), |stored| {
            self.op(Op::Store, &[array, index, stored])
        })
    }

    /// The array of this sort that holds `element` at all indices, of which it may take several.
    pub fn constant_array(&mut self, sort: &Sort, element: TermId) -> ParseResult<Option<TermId>> {
        let Sort::Array(pair) = sort else {
            return Ok(None);
        };
        let element = self.coerce(element, &pair.1)?;
        let row = if self.program[element].sort == pair.1 {
            Some(element)
        } else {
            self.constant_array(&pair.1, element)?
        };
        let head = Head::Op(Op::ConstArray, [0, 0]);
        row.map_or(Ok(None), |row| self.add(head, &[row], Some(sort)))
    }

    /// Reads `(_ as-array f)`, and `(_ map f)` on arrays.
    pub fn lifted(
        &mut self,
        identifier: &Identifier,
        operands: &[TermId],
    ) -> ParseResult<Option<TermId>> {
        let function = match (identifier.name, &identifier.indices[..], operands) {
            ("as-array", [name], []) => self.named_function(name)?,
            ("map", [name], [first, ..]) if let Sort::Array(pair) = &self.program[*first].sort => {
                let (_, variable) = self.variable("", pair.0.clone());
                let index = self.constant(variable);
                let elements = operands.iter().map(|&array| self.select(array, &[index]));
                match elements.collect::<ParseResult<Option<Vec<_>>>>()? {
                    Some(elements) => Some((
                        vec![variable],
                        self.apply(&Identifier::plain(name), &elements)?,
                    )),
                    None => None,
                }
            }
            _ => None,
        };
        let lambda = function.map(|(variables, body)| self.lambda(&variables, body));
        lambda.transpose()
    }
}
