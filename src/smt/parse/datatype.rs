//! Reads datatype declarations, in SMT-LIB 2.6's syntax and in the older one of Z3 and CVC4.

use super::lexer::{Token, quote};
use super::scope::Function;
use super::{ParseResult, Reader, limits};
use crate::smt::{Constructor, SortId, validate};

impl<'a> Reader<'a> {
    pub fn declare_datatype(&mut self) -> ParseResult<()> {
        let name = self.lexer.name()?;
        let start = self.lexer.clone();
        self.lexer.open()?;
        let parameters = if self.lexer.eat(Token::Word("par")) {
            self.sort_parameters()?.len()
        } else {
            0
        };
        self.lexer = start;
        let id = self.new_sort(name, parameters as u32)?;
        self.datatype(id)?;
        self.well_founded(id.0 as usize)
    }

    pub fn declare_datatypes(&mut self) -> ParseResult<()> {
        let first = self.program.sorts.len();
        let mut ahead = self.lexer.clone();
        ahead.open()?;
        if ahead.eat(Token::Open) {
            self.datatypes()?
        } else {
            self.old_datatypes()?
        }
        self.check_limit(
            self.program.sorts.len() - first,
            limits::GROUP,
            "datatypes in one declaration",
        )?;
        self.well_founded(first)
    }

    /// Reads `((List 1)) ((par (T) ((nil) (cons (hd T) (tl (List T))))))`
    fn datatypes(&mut self) -> ParseResult<()> {
        let ids = self.list(|reader| {
            reader.lexer.open()?;
            let name = reader.lexer.name()?;
            let parameters = reader.lexer.number()?;
            reader.lexer.close()?;
            reader.new_sort(name, parameters)
        })?;
        self.lexer.open()?;
        ids.into_iter().try_for_each(|id| self.datatype(id))?;
        self.lexer.close()
    }

    /// Reads `(T) ((List nil (cons (hd T) (tl List))))`
    fn old_datatypes(&mut self) -> ParseResult<()> {
        let parameters = self.sort_parameters()?;
        let start = self.lexer.clone();
        let ids = self.list(|reader| {
            reader.lexer.open()?;
            let name = reader.lexer.name()?;
            reader.lexer.skip_rest()?;
            reader.lexer.close()?;
            reader.new_sort(name, parameters.len() as u32)
        })?;
        self.lexer = start;
        self.lexer.open()?;
        for id in ids {
            self.lexer.open()?;
            self.lexer.name()?;
            self.constructors(id, &parameters)?;
        }
        self.lexer.close()
    }

    fn datatype(&mut self, id: SortId) -> ParseResult<()> {
        self.lexer.open()?;
        let parametric = self.lexer.eat(Token::Word("par"));
        let parameters = if parametric {
            self.sort_parameters()?
        } else {
            Vec::new()
        };
        let declared = &self.program.sorts[id.0 as usize];
        if parameters.len() != declared.parameters as usize {
            return self.lexer.fail(format!(
                "{} takes {} parameters",
                quote(&declared.name),
                declared.parameters
            ));
        }
        if !parametric {
            return self.constructors(id, &[]);
        }
        self.lexer.open()?;
        self.constructors(id, &parameters)?;
        self.lexer.close()
    }

    /// Reads a datatype's constructors, and the `)` that ends them.
    fn constructors(&mut self, id: SortId, parameters: &[&str]) -> ParseResult<()> {
        let mut constructors = Vec::new();
        while constructors.is_empty() || self.lexer.more() {
            let index = constructors.len() as u32;
            let enclosed = self.lexer.eat(Token::Open);
            let name = self.lexer.name()?;
            self.member(name, Function::Constructor(id, index))?;
            let mut fields = Vec::new();
            while enclosed && !self.lexer.eat(Token::Close) {
                self.lexer.open()?;
                let selector = self.lexer.name()?;
                self.member(selector, Function::Selector(id, index, fields.len() as u32))?;
                fields.push((selector.into(), self.sort_over(parameters)?));
                self.lexer.close()?;
            }
            constructors.push(Constructor {
                name: name.into(),
                fields,
            });
        }
        self.program.sorts[id.0 as usize].constructors = constructors;
        self.lexer.close()
    }

    fn member(&mut self, name: &'a str, function: Function) -> ParseResult<()> {
        self.name_function(name, function, |_, known| match (known, function) {
            (Function::Constructor(one, _), Function::Constructor(other, _))
            | (Function::Selector(one, ..), Function::Selector(other, ..)) => one == other,
            _ => false,
        })
    }

    fn well_founded(&self, first: usize) -> ParseResult<()> {
        match validate::uninhabited_datatype(&self.program.sorts, first) {
            Some(empty) => self.lexer.fail(format!(
                "the datatype {} has no finite value",
                quote(&empty.name)
            )),
            None => Ok(()),
        }
    }
}
