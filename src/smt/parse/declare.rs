//! Reads declarations and definitions of functions.

use super::lexer::quote;
use super::scope::Function;
use super::{ParseResult, Reader};
use crate::smt::{Program, Role, Sort, Symbol, SymbolId, TermId, print};

/// A bound variable, with its name as the text has it.
pub type Variable<'a> = (&'a str, SymbolId);

/// The arguments and sort of anything but a part of a datatype.
fn signature(program: &Program, function: Function) -> Option<(&[Sort], &Sort)> {
    match function {
        Function::Symbol(id) => Some((&program[id].arguments, &program[id].sort)),
        Function::Term(id) => Some((&[], &program[id].sort)),
        Function::Constructor(..) | Function::Selector(..) => None,
    }
}

impl<'a> Reader<'a> {
    /// Gives a name one more meaning, unless that `clashes` with one that it has.
    pub fn name_function(
        &mut self,
        name: &'a str,
        function: Function,
        clashes: impl Fn(&Program, Function) -> bool,
    ) -> ParseResult<()> {
        self.scope.replace(name, true);
        self.spend(4 * self.scope.functions(name).len(), "overloaded names")?;
        if self
            .scope
            .functions(name)
            .iter()
            .any(|&known| clashes(&self.program, known))
        {
            return self
                .lexer
                .fail(format!("{} is already declared", quote(name)));
        }
        self.scope.add_function(name, function);
        Ok(())
    }

    pub fn overload(&mut self, name: &'a str, function: Function) -> ParseResult<()> {
        self.name_function(name, function, |program, known| {
            signature(program, known) == signature(program, function)
        })
    }

    fn new_symbol(&mut self, name: &str, arguments: Vec<Sort>, sort: Sort, role: Role) -> SymbolId {
        self.program.symbols.push(Symbol {
            name: name.into(),
            arguments,
            sort,
            role,
        });
        SymbolId(self.program.symbols.len() as u32 - 1)
    }

    pub fn variable(&mut self, name: &'a str, sort: Sort) -> Variable<'a> {
        (name, self.new_symbol(name, Vec::new(), sort, Role::Bound))
    }

    /// Reads `((x Int) (y Int))`.
    pub fn variables(&mut self) -> ParseResult<Vec<Variable<'a>>> {
        self.list(|reader| {
            reader.lexer.open()?;
            let name = reader.lexer.name()?;
            let sort = reader.sort()?;
            reader.lexer.close()?;
            Ok(reader.variable(name, sort))
        })
    }

    /// Brings variables into scope.
    pub fn bind(&mut self, variables: &[Variable<'a>]) -> Vec<SymbolId> {
        for &(name, symbol) in variables {
            let term = self.constant(symbol);
            self.scope.bind(name, term);
        }
        variables.iter().map(|&(_, symbol)| symbol).collect()
    }

    pub fn declare_function(&mut self, has_arguments: bool) -> ParseResult<()> {
        let name = self.lexer.name()?;
        let arguments = if has_arguments {
            self.list(Self::sort)?
        } else {
            Vec::new()
        };
        let sort = self.sort()?;
        let symbol = self.new_symbol(name, arguments, sort, Role::Free);
        self.overload(name, Function::Symbol(symbol))
    }

    /// A definition with no parameters is only a name for its body.
    pub fn define_function(&mut self, has_parameters: bool) -> ParseResult<()> {
        let name = self.lexer.name()?;
        let parameters = if has_parameters {
            self.variables()?
        } else {
            Vec::new()
        };
        let sort = self.sort()?;
        let (parameters, body) = self.body(name, &parameters, &sort)?;
        if !std::mem::take(&mut self.mode.keep_definition) && parameters.is_empty() {
            return self.overload(name, Function::Term(body));
        }
        let arguments = parameters
            .iter()
            .map(|&id| self.program[id].sort.clone())
            .collect();
        let symbol = self.new_symbol(
            name,
            arguments,
            sort,
            Role::Defined {
                parameters,
                body,
                recursive: false,
            },
        );
        self.overload(name, Function::Symbol(symbol))
    }

    pub fn define_recursive(&mut self) -> ParseResult<()> {
        let (symbol, parameters) = self.recursive_signature()?;
        self.recursive_body(symbol, &parameters)
    }

    pub fn define_mutually_recursive(&mut self) -> ParseResult<()> {
        let signatures = self.list(|reader| {
            reader.lexer.open()?;
            let signature = reader.recursive_signature()?;
            reader.lexer.close().map(|()| signature)
        })?;
        self.lexer.open()?;
        signatures
            .iter()
            .try_for_each(|(symbol, parameters)| self.recursive_body(*symbol, parameters))?;
        self.lexer.close()
    }

    /// Declares a recursive function. Its symbol counts as free until its body is read.
    fn recursive_signature(&mut self) -> ParseResult<(SymbolId, Vec<Variable<'a>>)> {
        let name = self.lexer.name()?;
        let parameters = self.variables()?;
        let sort = self.sort()?;
        let arguments = parameters
            .iter()
            .map(|&(_, id)| self.program[id].sort.clone())
            .collect();
        let symbol = self.new_symbol(name, arguments, sort, Role::Free);
        self.overload(name, Function::Symbol(symbol))?;
        Ok((symbol, parameters))
    }

    fn recursive_body(&mut self, symbol: SymbolId, parameters: &[Variable<'a>]) -> ParseResult<()> {
        let Symbol { name, sort, .. } = self.program[symbol].clone();
        let (parameters, body) = self.body(&name, parameters, &sort)?;
        self.program.symbols[symbol.0 as usize].role = Role::Defined {
            parameters,
            body,
            recursive: true,
        };
        Ok(())
    }

    fn body(
        &mut self,
        name: &str,
        parameters: &[Variable<'a>],
        sort: &Sort,
    ) -> ParseResult<(Vec<SymbolId>, TermId)> {
        let parameters = self.bind(parameters);
        let body = self.term()?;
        self.scope.unbind(parameters.len());
        let body = self.coerce(body, sort)?;
        if self.program[body].sort != *sort {
            let found = self.sorts_of(&[body]);
            let sort = print::sort(&self.program, sort);
            return self.lexer.fail(format!(
                "the body of {} has sort {found}, not {sort}",
                quote(name)
            ));
        }
        Ok((parameters, body))
    }
}
