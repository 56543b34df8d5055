//! Finds what an identifier means for its operands, among the file's own functions first.

use super::extension::is_update;
use super::lexer::{Token, quote};
use super::scope::Function;
use super::{ParseResult, Reader, spelling};
use crate::smt::{Head, Op, Operands, Sort, SortId, TermId, Value, print};
use smallvec::SmallVec;
use std::fmt;

#[derive(Default)]
pub struct Identifier<'a> {
    pub name: &'a str,
    pub indices: SmallVec<[&'a str; 2]>,
    /// The sort that `as` gives it.
    pub stated: Option<Sort>,
}

impl<'a> Identifier<'a> {
    pub fn plain(name: &'a str) -> Identifier<'a> {
        Identifier {
            name,
            ..Identifier::default()
        }
    }
}

impl fmt::Display for Identifier<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.indices[..] {
            [] => f.write_str(self.name),
            indices => write!(f, "(_ {} {})", self.name, indices.join(" ")),
        }
    }
}

/// Learns a datatype's arguments from the sort of one field and of its operand.
fn infer(field: &Sort, operand: &Sort, arguments: &mut [Option<Sort>]) {
    match field {
        Sort::Parameter(index) => {
            _ = arguments[*index as usize].get_or_insert_with(|| operand.clone())
        }
        _ => field
            .parts()
            .into_iter()
            .zip(operand.parts())
            .for_each(|(field, part)| infer(field, part, arguments)),
    }
}

impl<'a> Reader<'a> {
    /// Reads what follows `(_`, up to the `)`.
    pub fn indexed(&mut self) -> ParseResult<Identifier<'a>> {
        let mut identifier = Identifier::plain(self.lexer.name()?);
        while identifier.indices.is_empty() || self.lexer.more() {
            match self.lexer.next()? {
                Token::Word(index) | Token::Quoted(index) => identifier.indices.push(index),
                // Z3 prints a tester as `(_ is (cons (Int List) List))`, and takes any function in that form.
                Token::Open if matches!(identifier.name, "is" | "map" | "update-field") => {
                    identifier.indices.push(self.lexer.name()?);
                    self.lexer.skip_rest()?;
                    self.lexer.close()?;
                }
                other => return self.lexer.expected("an index", other),
            }
        }
        Ok(identifier)
    }

    /// Reads what follows `(_` or `(as`, through the `)`.
    pub fn qualified(&mut self, mark: &str) -> ParseResult<Identifier<'a>> {
        let mut identifier = match mark {
            "_" => self.indexed()?,
            _ if self.lexer.eat(Token::Open) => self
                .lexer
                .expect(Token::Word("_"))
                .and_then(|()| self.qualified("_"))?,
            _ => Identifier::plain(self.lexer.name()?),
        };
        if mark == "as" {
            identifier.stated = Some(self.sort()?);
        }
        self.lexer.close().map(|()| identifier)
    }

    pub fn apply(&mut self, identifier: &Identifier, operands: &[TermId]) -> ParseResult<TermId> {
        let name = identifier.name;
        let stated = identifier.stated.as_ref();
        let local = if stated.is_some() && operands.is_empty() {
            self.scope.local(name)
        } else {
            None
        };
        let mut term = local;
        if term.is_none() && identifier.indices.is_empty() {
            term = self.declared(name, operands, stated)?;
        }
        if term.is_none() {
            term = self.tester(identifier, operands)?;
        }
        for read in [Self::extension, Self::update, Self::lifted, Self::built_in] {
            if term.is_none() {
                term = read(self, identifier, operands)?;
            }
        }
        if let Some(term) =
            term.filter(|&term| stated.is_none_or(|sort| *sort == self.program[term].sort))
        {
            return Ok(term);
        }
        let functions = self.scope.functions(name);
        let known = local.is_some()
            || !functions.is_empty()
            || spelling::is_built_in(name)
            || name == "is"
            || (!identifier.indices.is_empty() && (is_update(name) || name == "map"));
        let name = quote(&identifier.to_string());
        self.lexer.fail(match (stated, operands) {
            _ if !known => format!("unknown symbol {name}"),
            (Some(sort), _) => format!(
                "{name} cannot have sort {} here",
                print::sort(&self.program, sort)
            ),
            (None, []) => format!("{name} needs arguments, or `as` and a sort"),
            (None, _) => format!("{name} does not apply to {}", self.sorts_of(operands)),
        })
    }

    /// Applies one of the file's own functions. An integer is converted to a real only if no
    /// meaning of the name fits without that.
    fn declared(
        &mut self,
        name: &str,
        operands: &[TermId],
        stated: Option<&Sort>,
    ) -> ParseResult<Option<TermId>> {
        let functions = SmallVec::<[Function; 2]>::from_slice(self.scope.functions(name));
        self.spend(8 * functions.len().saturating_sub(1), "overloaded names")?;
        for lenient in [false, true] {
            let mut found = None;
            for &function in &functions {
                let Some((head, arguments, sort)) = self.instance(function, operands, stated)
                else {
                    continue;
                };
                if arguments.len() != operands.len() || stated.is_some_and(|stated| *stated != sort)
                {
                    continue;
                }
                let mut fitted = Operands::from_slice(operands);
                for (operand, argument) in fitted.iter_mut().zip(&arguments).filter(|_| lenient) {
                    *operand = self.coerce(*operand, argument)?;
                }
                if fitted
                    .iter()
                    .map(|&id| &self.program[id].sort)
                    .eq(&arguments)
                    && found.replace((function, head, fitted, sort)).is_some()
                {
                    return self.lexer.fail(format!(
                        "{} is ambiguous here: give its sort with `as`",
                        quote(name)
                    ));
                }
            }
            match found {
                Some((Function::Term(term), ..)) => return Ok(Some(term)),
                Some((Function::Symbol(symbol), ..)) if operands.is_empty() => {
                    return Ok(Some(self.constant(symbol)));
                }
                Some((_, Some(head), fitted, sort)) => return self.add(head, &fitted, Some(&sort)),
                _ => {}
            }
        }
        Ok(None)
    }

    /// A function's head, arguments and sort, with its parameters chosen to suit the operands.
    fn instance(
        &self,
        function: Function,
        operands: &[TermId],
        stated: Option<&Sort>,
    ) -> Option<(Option<Head>, Vec<Sort>, Sort)> {
        let program = &self.program;
        let of = |datatype: SortId, sort: &Sort| matches!(sort, Sort::Declared(id, _) if *id == datatype);
        Some(match function {
            Function::Term(term) => (None, Vec::new(), program[term].sort.clone()),
            Function::Symbol(id) => (
                Some(Head::Symbol(id)),
                program[id].arguments.clone(),
                program[id].sort.clone(),
            ),
            Function::Constructor(id, index) => {
                let sort = stated
                    .cloned()
                    .or_else(|| self.constructed(id, index, operands))
                    .filter(|s| of(id, s))?;
                (
                    Some(Head::Constructor(index)),
                    program.fields(&sort, index)?,
                    sort,
                )
            }
            Function::Selector(id, constructor, field) => {
                let sort = Some(&program[*operands.first()?].sort).filter(|sort| of(id, sort))?;
                let result = program
                    .fields(sort, constructor)?
                    .swap_remove(field as usize);
                (
                    Some(Head::Selector(constructor, field)),
                    vec![sort.clone()],
                    result,
                )
            }
        })
    }

    /// The sort that a constructor makes of these operands. Where they do not tell, as for `nil`, Z3 takes the only
    /// instance that the file has named.
    fn constructed(&self, id: SortId, index: u32, operands: &[TermId]) -> Option<Sort> {
        let declared = &self.program.sorts[id.0 as usize];
        let mut arguments = vec![None; declared.parameters as usize];
        // From the last, so that in `(cons 1 reals)` the list decides.
        for ((_, field), &operand) in declared.constructors[index as usize]
            .fields
            .iter()
            .zip(operands)
            .rev()
        {
            infer(field, &self.program[operand].sort, &mut arguments);
        }
        match arguments.into_iter().collect() {
            Some(arguments) => Some(Sort::Declared(id, arguments)),
            None => self.instances.get(&id)?.clone(),
        }
    }

    /// The index of the constructor of `sort` that has this name.
    pub fn constructor_of(&self, name: &str, sort: &Sort) -> Option<u32> {
        self.scope
            .functions(name)
            .iter()
            .find_map(|function| match (function, sort) {
                (Function::Constructor(id, index), Sort::Declared(own, _)) if id == own => {
                    Some(*index)
                }
                _ => None,
            })
    }

    /// Reads `(_ is cons)` and `is-cons`.
    fn tester(
        &mut self,
        identifier: &Identifier,
        operands: &[TermId],
    ) -> ParseResult<Option<TermId>> {
        let name = match (identifier.name, &identifier.indices[..]) {
            ("is", [name]) => Some(*name),
            (name, []) => name.strip_prefix("is-"),
            _ => None,
        };
        let tested = name
            .zip(operands.first())
            .and_then(|(name, &id)| self.constructor_of(name, &self.program[id].sort));
        tested.map_or(Ok(None), |index| {
            self.add(Head::Tester(index), operands, None)
        })
    }

    /// The term as a real if `sort` asks for that, or a whole literal as an integer. Otherwise the term itself.
    pub fn coerce(&mut self, id: TermId, sort: &Sort) -> ParseResult<TermId> {
        let term = &self.program[id];
        let value = if let Head::Literal(value) = &term.head {
            Some(&**value)
        } else {
            None
        };
        Ok(match (value, &term.sort, sort) {
            (Some(Value::Int(number)), _, Sort::Real) => {
                self.literal(Value::Real(number.clone().into()))
            }
            (Some(Value::Real(number)), _, Sort::Int)
                if self.mode.real_numerals && number.is_integer() =>
            {
                self.literal(Value::Int(number.to_integer()))
            }
            (_, Sort::Int, Sort::Real) => self
                .add(Head::Op(Op::ToReal, [0, 0]), &[id], None)?
                .unwrap_or(id),
            _ => id,
        })
    }
}
