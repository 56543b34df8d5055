//! Makes a program's terms in a solver. Children come before parents in a program, so nothing recurses on depth.
//!
//! A symbol's name is `s` and its id, as in `print::ById`, so that no name of the user's reaches the solver.

use crate::harnesses::ffi::{Error, Result, text};
use crate::smt::extensions::Operator;
use crate::smt::{Head, Op, Program, Quantifier, Role, Sort, SymbolId, Term, TermId, Value};
use rustc_hash::FxHashMap;
use std::ffi::{CStr, CString};

/// Makes one sort or term at a time. The driver asks for each only once, and only for what the profile lists.
pub trait TermBuilder: Sized {
    type Sort: Copy;
    type Term: Copy;
    /// A declared or defined function. In most solvers it is a term.
    type Function;

    /// `declarations.sort` gives the sorts that this one is made of.
    fn sort(&self, sort: &Sort, declarations: &mut Declarations<Self>) -> Result<Self::Sort>;

    fn literal(&self, value: &Value, sort: Self::Sort) -> Result<Self::Term>;

    /// Applies an operator, which may have more than two operands if it is variadic. `sort` is that of the result.
    fn operator(
        &self,
        op: Op,
        indices: &[u32],
        operands: &[Self::Term],
        sort: Self::Sort,
    ) -> Result<Self::Term>;

    fn constant(&self, name: &CStr, sort: Self::Sort) -> Result<Self::Term>;

    /// A variable for a quantifier or a definition to bind.
    fn variable(&self, name: &CStr, sort: Self::Sort) -> Result<Self::Term>;

    /// There is at least one argument.
    fn declare_function(
        &self,
        name: &CStr,
        arguments: &[Self::Sort],
        result: Self::Sort,
    ) -> Result<Self::Function>;

    /// There may be no parameters.
    fn define_function(
        &self,
        name: &CStr,
        parameters: &[Self::Term],
        body: Self::Term,
        result: Self::Sort,
    ) -> Result<Self::Function>;

    /// There are no operands if the function was defined without parameters.
    fn apply(&self, function: &Self::Function, operands: &[Self::Term]) -> Result<Self::Term>;

    fn quantifier(&self, _quantified: Quantified<Self::Term>) -> Result<Self::Term> {
        Err(Error::Missing("quantifiers"))
    }

    /// The array that holds the body's value at each value of the variable.
    fn lambda(&self, _variable: Self::Term, _body: Self::Term) -> Result<Self::Term> {
        Err(Error::Missing("lambdas as arrays"))
    }

    /// Applies an operator of an extension. If there are `parameters`, the first operand is the body of its function.
    fn extension(
        &self,
        _operator: Operator,
        _parameters: &[Self::Term],
        _operands: &[Self::Term],
        _sort: Self::Sort,
    ) -> Result<Self::Term> {
        Err(Error::Missing("extensions"))
    }

    /// Makes a constructor, selector, tester, update or `match` term.
    fn datatype_term(
        &self,
        _term: &Term,
        _operands: &[Self::Term],
        _declarations: &mut Declarations<Self>,
    ) -> Result<Self::Term> {
        Err(Error::Missing("datatypes"))
    }

    /// Declares a function whose body `define_recursive` gives after all terms are made.
    fn declare_recursive(
        &self,
        _name: &CStr,
        _arguments: &[Self::Sort],
        _result: Self::Sort,
    ) -> Result<Self::Function> {
        Err(Error::Missing("recursive definitions"))
    }

    fn define_recursive(
        &self,
        _function: &Self::Function,
        _parameters: &[Self::Term],
        _body: Self::Term,
    ) -> Result<()> {
        Err(Error::Missing("recursive definitions"))
    }
}

/// The parts of a quantified formula.
pub struct Quantified<'a, T> {
    pub universal: bool,
    pub variables: Vec<T>,
    pub body: T,
    /// Hints for instantiation, which a solver may ignore.
    pub patterns: Vec<&'a [T]>,
}

/// The sorts and symbols that have been made so far.
pub struct Declarations<'a, B: TermBuilder> {
    pub program: &'a Program,
    pub sorts: FxHashMap<Sort, B::Sort>,
    /// Constants and bound variables.
    leaves: FxHashMap<SymbolId, B::Term>,
    functions: FxHashMap<SymbolId, B::Function>,
}

impl<B: TermBuilder> Declarations<'_, B> {
    /// The solver's sort, which is made on first use.
    pub fn sort(&mut self, builder: &B, sort: &Sort) -> Result<B::Sort> {
        if let Some(&made) = self.sorts.get(sort) {
            return Ok(made);
        }
        let made = builder.sort(sort, self)?;
        self.sorts.insert(sort.clone(), made);
        Ok(made)
    }

    /// The solver's bound variables, which are made on first use.
    pub fn variables(&mut self, builder: &B, ids: &[SymbolId]) -> Result<Vec<B::Term>> {
        ids.iter().map(|&id| self.leaf(builder, id)).collect()
    }

    fn leaf(&mut self, builder: &B, id: SymbolId) -> Result<B::Term> {
        if let Some(&made) = self.leaves.get(&id) {
            return Ok(made);
        }
        let symbol = &self.program[id];
        let sort = self.sort(builder, &symbol.sort)?;
        let made = match symbol.role {
            Role::Bound => builder.variable(&name(id), sort),
            _ => builder.constant(&name(id), sort),
        }?;
        self.leaves.insert(id, made);
        Ok(made)
    }

    fn function(
        &mut self,
        builder: &B,
        id: SymbolId,
        terms: &Terms<B::Term>,
    ) -> Result<&B::Function> {
        if !self.functions.contains_key(&id) {
            let symbol = &self.program[id];
            let arguments = symbol.arguments.iter().map(|sort| self.sort(builder, sort));
            let arguments = arguments.collect::<Result<Vec<_>>>()?;
            let result = self.sort(builder, &symbol.sort)?;
            let made = match &symbol.role {
                Role::Defined {
                    recursive: true, ..
                } => builder.declare_recursive(&name(id), &arguments, result),
                Role::Defined {
                    parameters, body, ..
                } => {
                    let parameters = self.variables(builder, parameters)?;
                    builder.define_function(&name(id), &parameters, terms.get(*body)?, result)
                }
                _ => builder.declare_function(&name(id), &arguments, result),
            }?;
            self.functions.insert(id, made);
        }
        Ok(&self.functions[&id])
    }

    fn term(&mut self, builder: &B, term: &Term, terms: &Terms<B::Term>) -> Result<B::Term> {
        let operands = terms.all(&term.operands)?;
        let sort = self.sort(builder, &term.sort)?;
        match &term.head {
            Head::Literal(value) => builder.literal(value, sort),
            Head::Op(op, indices) => {
                builder.operator(*op, &indices[..op.info().indices], &operands, sort)
            }
            Head::Symbol(id) => match self.program[*id].role {
                Role::Free | Role::Bound if operands.is_empty() => self.leaf(builder, *id),
                _ => builder.apply(self.function(builder, *id, terms)?, &operands),
            },
            Head::Quantifier(quantifier) => self.quantifier(builder, quantifier, &operands),
            Head::Lambda(variable) => builder.lambda(self.leaf(builder, *variable)?, operands[0]),
            Head::Extension(operator, parameters) => builder.extension(
                *operator,
                &self.variables(builder, parameters)?,
                &operands,
                sort,
            ),
            Head::Constructor(_)
            | Head::Selector(..)
            | Head::Tester(_)
            | Head::Update(..)
            | Head::Match(_) => builder.datatype_term(term, &operands, self),
            Head::Opaque(_) => Err(Error::Missing("an opaque operator")),
        }
    }

    fn quantifier(
        &mut self,
        builder: &B,
        quantifier: &Quantifier,
        operands: &[B::Term],
    ) -> Result<B::Term> {
        let mut rest = &operands[1..];
        let pattern = |&length: &u32| rest.split_off(..length as usize).unwrap_or_default();
        builder.quantifier(Quantified {
            universal: quantifier.universal,
            variables: self.variables(builder, &quantifier.variables)?,
            body: operands[0],
            patterns: quantifier.patterns.iter().map(pattern).collect(),
        })
    }
}

fn name(id: SymbolId) -> CString {
    text(&format!("s{}", id.0))
}

/// The solver's term for each of a program's terms that a call needs, by id.
pub struct Terms<T>(pub Vec<Option<T>>);

impl<T: Copy> Terms<T> {
    pub fn build<B: TermBuilder<Term = T>>(builder: &B, program: &Program) -> Result<Terms<T>> {
        let mut declarations = Declarations {
            program,
            sorts: FxHashMap::default(),
            leaves: FxHashMap::default(),
            functions: FxHashMap::default(),
        };
        let mut terms = Terms(vec![None; program.terms.len()]);
        for (index, used) in program.used().into_iter().enumerate() {
            if used {
                terms.0[index] = Some(declarations.term(builder, &program.terms[index], &terms)?);
            }
        }
        for id in program.symbol_ids() {
            if let Role::Defined {
                parameters,
                body,
                recursive: true,
            } = &program[id].role
                && declarations.functions.contains_key(&id)
            {
                let parameters = declarations.variables(builder, parameters)?;
                builder.define_recursive(
                    &declarations.functions[&id],
                    &parameters,
                    terms.get(*body)?,
                )?;
            }
        }
        Ok(terms)
    }

    pub fn get(&self, id: TermId) -> Result<T> {
        self.0[id.0 as usize].ok_or(Error::Missing("a term that no call needs"))
    }

    pub fn all(&self, ids: &[TermId]) -> Result<Vec<T>> {
        ids.iter().map(|&id| self.get(id)).collect()
    }
}
