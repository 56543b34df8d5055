//! Reads sorts, and the commands that declare and define them.

use super::lexer::{Token, quote};
use super::scope::SortName;
use super::{ParseResult, Reader, limits};
use crate::smt::signature::{self, MAX_WIDTH};
use crate::smt::{Format, Sort, SortDecl, SortId};

fn is_ground(sort: &Sort) -> bool {
    !matches!(sort, Sort::Parameter(_)) && sort.parts().into_iter().all(is_ground)
}

impl<'a> Reader<'a> {
    pub fn sort(&mut self) -> ParseResult<Sort> {
        self.sort_over(&[])
    }

    /// A sort in which these names are parameters.
    pub fn sort_over(&mut self, parameters: &[&str]) -> ParseResult<Sort> {
        self.nested_sort(parameters, 1)
    }

    fn nested_sort(&mut self, parameters: &[&str], depth: usize) -> ParseResult<Sort> {
        self.check_limit(depth, limits::SORT_DEPTH, "levels in a sort")?;
        let name = match self.lexer.next()? {
            Token::Word(name) | Token::Quoted(name) => name,
            Token::Open => {
                let name = self.lexer.name()?;
                let sort = if name == "_" {
                    self.indexed_sort()?
                } else {
                    let arguments =
                        self.items(|reader| reader.nested_sort(parameters, depth + 1))?;
                    self.named_sort(name, &arguments)?
                };
                return self.lexer.close().map(|()| sort);
            }
            other => return self.lexer.expected("a sort", other),
        };
        if let Some(index) = parameters.iter().position(|&parameter| parameter == name) {
            return Ok(Sort::Parameter(index as u32));
        }
        match self.scope.sort(name) {
            // The old syntax for datatypes leaves out the arguments of a recursive use.
            Some(known) if known.parameters > 0 && known.parameters == parameters.len() => {
                Ok(known.sort.clone())
            }
            _ => self.named_sort(name, &[]),
        }
    }

    fn named_sort(&mut self, name: &str, arguments: &[Sort]) -> ParseResult<Sort> {
        let sort = match self.scope.sort(name) {
            Some(known) if known.parameters != arguments.len() => {
                return self.lexer.fail(format!(
                    "the sort {} takes {} arguments",
                    quote(name),
                    known.parameters
                ));
            }
            Some(known) if arguments.is_empty() => known.sort.clone(),
            Some(known) => known.sort.instantiate(arguments),
            None if arguments.len() > limits::SORT_DEPTH => {
                return self
                    .lexer
                    .fail(format!("the sort {} has too many arguments", quote(name)));
            }
            None => Sort::built_in(name, arguments)
                .or_else(|| self.extension_sort(name, arguments))
                .ok_or_else(|| match arguments.len() {
                    0 => self.lexer.error(format!("unknown sort {}", quote(name))),
                    count => self.lexer.error(format!(
                        "unknown sort {} with {count} arguments",
                        quote(name)
                    )),
                })?,
        };
        self.check_sort_size(&sort)?;
        if let Sort::Declared(id, own) = &sort
            && !own.is_empty()
            && is_ground(&sort)
        {
            self.instances
                .entry(*id)
                .or_insert_with(|| Some(sort.clone()))
                .take_if(|only| *only != sort);
        }
        Ok(sort)
    }

    fn indexed_sort(&mut self) -> ParseResult<Sort> {
        let identifier = self.indexed()?;
        match (identifier.name, &identifier.indices[..]) {
            ("BitVec", [width]) => self.width(width).map(Sort::BitVec),
            ("FloatingPoint", [exponent, significand]) => {
                self.format(exponent, significand).map(Sort::Float)
            }
            _ => self
                .lexer
                .fail(format!("unknown sort {}", quote(&identifier.to_string()))),
        }
    }

    pub fn width(&self, word: &str) -> ParseResult<u32> {
        let width = word
            .parse()
            .ok()
            .and_then(signature::bit_vector)
            .and_then(|sort| sort.width());
        width.ok_or_else(|| {
            self.lexer.error(format!(
                "a bit-vector has 1 to {MAX_WIDTH} bits, not {}",
                quote(word)
            ))
        })
    }

    pub fn format(&self, exponent: &str, significand: &str) -> ParseResult<Format> {
        match signature::float(
            self.lexer.parse_u32(exponent)?,
            self.lexer.parse_u32(significand)?,
        ) {
            Some(Sort::Float(format)) => Ok(format),
            _ => self.lexer.fail(format!(
                "a float has 2 to 62 exponent bits and 2 to {MAX_WIDTH} significand bits"
            )),
        }
    }

    pub fn sort_parameters(&mut self) -> ParseResult<Vec<&'a str>> {
        let parameters = self.list(|reader| reader.lexer.name())?;
        self.check_limit(parameters.len(), limits::GROUP, "parameters of a sort")?;
        Ok(parameters)
    }

    /// Adds a sort that has no constructors yet.
    pub fn new_sort(&mut self, name: &'a str, parameters: u32) -> ParseResult<SortId> {
        self.check_limit(parameters as usize, limits::GROUP, "parameters of a sort")?;
        self.spend(32 * parameters as usize, "sorts")?;
        let id = SortId(self.program.sorts.len() as u32);
        self.program.sorts.push(SortDecl {
            name: name.into(),
            parameters,
            constructors: Vec::new(),
        });
        self.name_sort(
            name,
            parameters as usize,
            Sort::Declared(id, (0..parameters).map(Sort::Parameter).collect()),
        )?;
        Ok(id)
    }

    fn name_sort(&mut self, name: &'a str, parameters: usize, sort: Sort) -> ParseResult<()> {
        self.scope.replace(name, false);
        if self.scope.sort(name).is_some() {
            return self
                .lexer
                .fail(format!("the sort {} is already declared", quote(name)));
        }
        self.scope.add_sort(name, SortName { parameters, sort });
        Ok(())
    }

    pub fn declare_sort(&mut self) -> ParseResult<()> {
        let name = self.lexer.name()?;
        let parameters = if self.lexer.more() {
            self.lexer.number()?
        } else {
            0
        };
        self.new_sort(name, parameters).map(drop)
    }

    pub fn define_sort(&mut self) -> ParseResult<()> {
        let name = self.lexer.name()?;
        let parameters = self.sort_parameters()?;
        let sort = self.sort_over(&parameters)?;
        self.name_sort(name, parameters.len(), sort)
    }
}
