//! Makes the terms that a program's calls need: through the API, or through Z3's parser.

use super::api::{Api, App, Ast, Context, Error, Function, Result, text};
use super::sorts::Sorts;
use super::{literals, operators, repro};
use crate::base::Profile;
use crate::smt::print::ById;
use crate::smt::{Call, Case, Head, Op, Program, Quantifier, Role, Sort, SymbolId, Term, TermId, feature, group};
use rustc_hash::FxHashMap;
use std::fmt::Write;

/// The parser gets each site as a term of its own, so their number is limited.
const MOST_PARSED_SITES: usize = 64;

pub struct Terms {
    asts: Vec<Option<Ast>>,
    /// The free constants in use, with a term for each.
    pub constants: Vec<(SymbolId, TermId)>,
    /// Applications of free functions, and of those that the standard leaves partly open.
    pub sites: Vec<TermId>,
}

impl Terms {
    /// The terms in a new context. What the API cannot say goes through the parser, in a context that is not yet
    /// littered with half of the definitions.
    pub fn with_context<'a>(api: &'a Api<'a>, program: &Program, profile: &Profile) -> Result<(Context<'a>, Terms)> {
        let attempt = |through_text| {
            let z = api.context()?;
            let terms = Terms::new(&z, program, profile, through_text).inspect_err(|_| repro::note_error(&z))?;
            Ok((z, terms))
        };
        match attempt(program.setup.through_text) {
            Err(Error::Missing(_)) if !program.setup.through_text => attempt(true),
            done => done,
        }
    }

    pub fn new(z: &Context, program: &Program, profile: &Profile, through_text: bool) -> Result<Terms> {
        let used = program.used();
        let used: Vec<TermId> = program.term_ids().filter(|id| used[id.0 as usize]).collect();
        let mut terms = Terms { asts: vec![None; program.terms.len()], constants: Vec::new(), sites: Vec::new() };
        for &id in &used {
            match program[id].head {
                Head::Symbol(symbol) if program[symbol].role != Role::Free => {}
                Head::Symbol(symbol) if program[id].operands.is_empty() => terms.constants.push((symbol, id)),
                Head::Symbol(_) | Head::Selector(..) => terms.sites.push(id),
                Head::Op(op, _) if is_partial(op) => terms.sites.push(id),
                _ => {}
            }
        }
        terms.constants.sort_unstable();
        terms.constants.dedup_by_key(|constant| constant.0);
        let opaque = used.iter().any(|&id| matches!(program[id].head, Head::Opaque(_)));
        if through_text || opaque {
            terms.parse(z, program, profile)?;
        } else {
            let (sorts, functions) = (Sorts::new(z, program), FxHashMap::default());
            Builder { z, program, sorts, functions, asts: &mut terms.asts }.build(&used)?;
        }
        Ok(terms)
    }

    /// Any term of a call, any constant, and any site and its operands.
    pub fn get(&self, id: TermId) -> Result<Ast> {
        self.asts[id.0 as usize].ok_or(Error::Missing("a term that no call needs"))
    }

    pub fn translate(&mut self, from: &Context, to: &Context) -> Result<()> {
        let old: Vec<Ast> = self.asts.iter().flatten().copied().collect();
        let new = from.api.Z3_ast_vector_translate(from.raw, from.vector(&old)?, to.raw);
        let new = to.items(from.hand(new, to)?)?;
        self.asts.iter_mut().flatten().zip(new).for_each(|(ast, new)| *ast = new);
        Ok(())
    }

    /// Parses one script that asserts each term, so that everything is declared once.
    fn parse(&mut self, z: &Context, program: &Program, profile: &Profile) -> Result<()> {
        self.sites.retain(|&id| program[id].closed());
        self.sites.truncate(MOST_PARSED_SITES);
        let mut roots: Vec<TermId> = program.calls.iter().flat_map(Call::terms).collect();
        roots.extend(self.constants.iter().map(|constant| constant.1));
        roots.extend(self.sites.iter().flat_map(|&id| program[id].operands.iter().copied().chain([id])));
        roots.sort_unstable();
        roots.dedup();
        let printer = ById { program, old: true };
        let mut script = printer.declarations();
        for &id in &roots {
            let _ = match program[id].sort {
                Sort::Bool => writeln!(script, "(assert {})", printer.term(id)),
                _ => writeln!(script, "(assert (let ((t {})) (= t t)))", printer.term(id)),
            };
        }
        let parsed = z.items(z.Z3_parse_smtlib2_string(&text(&escaped(script, profile)), &[], &[], &[], &[])?)?;
        if parsed.len() != roots.len() {
            return Err(Error::Z3("the parser lost or added an assertion".into()));
        }
        for (id, ast) in roots.into_iter().zip(parsed) {
            let ast = if program[id].sort == Sort::Bool { ast } else { z.Z3_get_app_arg(App(ast), 0)? };
            self.asts[id.0 as usize] = Some(ast);
        }
        Ok(())
    }
}

/// Text from `ById`, with the string escapes that this release reads.
pub fn escaped(script: String, profile: &Profile) -> String {
    if profile.has(group::FEATURE, feature::UNICODE) { script } else { ById::with_byte_escapes(&script) }
}

fn is_partial(op: Op) -> bool {
    use Op::*;
    matches!(op, Div | IntDiv | Mod | Rem | Power | FpMin | FpMax | FpToUbv | FpToSbv | FpToReal | SeqNth)
}

/// A bound variable is a constant until its binder abstracts or replaces it.
struct Builder<'a> {
    z: &'a Context<'a>,
    program: &'a Program,
    sorts: Sorts<'a>,
    functions: FxHashMap<SymbolId, Function>,
    asts: &'a mut [Option<Ast>],
}

impl Builder<'_> {
    fn build(mut self, used: &[TermId]) -> Result<()> {
        let program = self.program;
        for &id in used {
            self.asts[id.0 as usize] = Some(self.term(&program[id])?);
        }
        for id in program.symbol_ids() {
            if let (Role::Defined { parameters, body, .. }, Some(&function)) =
                (&program[id].role, self.functions.get(&id))
            {
                self.z.Z3_add_rec_def(function, &mut self.variables(parameters)?, self.made(*body)?)?;
            }
        }
        Ok(())
    }

    fn made(&self, id: TermId) -> Result<Ast> {
        self.asts[id.0 as usize].ok_or(Error::Missing("a term that is used before it is made"))
    }

    fn term(&mut self, term: &Term) -> Result<Ast> {
        let (z, program) = (self.z, self.program);
        let operands = term.operands.iter().map(|&id| self.made(id)).collect::<Result<Vec<_>>>()?;
        let sort = self.sorts.get(&term.sort)?;
        let mut datatype = || self.sorts.get(&program[term.operands[0]].sort);
        let function = match &term.head {
            Head::Literal(value) => return literals::make(z, value, sort),
            Head::Op(op, indices) => return operators::apply(z, *op, *indices, &operands, sort),
            Head::Match(cases) => return self.matching(term, cases, &operands),
            Head::Quantifier(quantifier) => return self.quantifier(quantifier, &operands),
            Head::Opaque(_) => return Err(Error::Missing("an opaque operator")),
            Head::Constructor(index) => z.Z3_get_datatype_sort_constructor(sort, *index),
            Head::Selector(index, field) => z.Z3_get_datatype_sort_constructor_accessor(datatype()?, *index, *field),
            Head::Tester(index) => z.Z3_get_datatype_sort_recognizer(datatype()?, *index),
            Head::Symbol(id) => match &program[*id].role {
                Role::Defined { parameters, body, recursive: false } => {
                    return self.replace(self.made(*body)?, parameters, &operands);
                }
                Role::Free | Role::Bound if operands.is_empty() => return z.constant(&format!("s{}", id.0), sort),
                _ => self.function(*id),
            },
        };
        z.Z3_mk_app(function?, &operands)
    }

    fn function(&mut self, id: SymbolId) -> Result<Function> {
        if let Some(&function) = self.functions.get(&id) {
            return Ok(function);
        }
        let symbol = &self.program[id];
        let arguments = symbol.arguments.iter().map(|sort| self.sorts.get(sort)).collect::<Result<Vec<_>>>()?;
        let declare = if symbol.role == Role::Free { Context::Z3_mk_func_decl } else { Context::Z3_mk_rec_func_decl };
        let function =
            declare(self.z, self.z.symbol(&format!("s{}", id.0))?, &arguments, self.sorts.get(&symbol.sort)?)?;
        self.functions.insert(id, function);
        Ok(function)
    }

    fn variables(&mut self, ids: &[SymbolId]) -> Result<Vec<Ast>> {
        ids.iter().map(|&id| self.z.constant(&format!("s{}", id.0), self.sorts.get(&self.program[id].sort)?)).collect()
    }

    fn replace(&mut self, body: Ast, variables: &[SymbolId], by: &[Ast]) -> Result<Ast> {
        if variables.is_empty() { Ok(body) } else { self.z.Z3_substitute(body, &self.variables(variables)?, by) }
    }

    /// The API has no `match`, so it becomes tests and selectors.
    fn matching(&mut self, term: &Term, cases: &[Case], operands: &[Ast]) -> Result<Ast> {
        let (z, matched) = (self.z, &operands[..1]);
        let sort = self.sorts.get(&self.program[term.operands[0]].sort)?;
        let mut rest = None;
        for (case, &body) in cases.iter().zip(&operands[1..]).rev() {
            let Some(index) = case.constructor else {
                rest = Some(self.replace(body, &case.variables, matched)?);
                continue;
            };
            let select = |field| z.Z3_mk_app(z.Z3_get_datatype_sort_constructor_accessor(sort, index, field)?, matched);
            let fields = (0..case.variables.len() as u32).map(select).collect::<Result<Vec<_>>>()?;
            let body = self.replace(body, &case.variables, &fields)?;
            let test = || z.Z3_mk_app(z.Z3_get_datatype_sort_recognizer(sort, index)?, matched);
            rest = Some(rest.map_or(Ok(body), |rest| z.Z3_mk_ite(test()?, body, rest))?);
        }
        rest.ok_or(Error::Missing("a match with no case"))
    }

    fn quantifier(&mut self, quantifier: &Quantifier, operands: &[Ast]) -> Result<Ast> {
        let z = self.z;
        let bound: Vec<App> = self.variables(&quantifier.variables)?.into_iter().map(App).collect();
        let mut rest = &operands[1..];
        let patterns = quantifier.patterns.iter().map(|&length| rest.split_off(..length as usize).unwrap_or_default());
        let patterns: Vec<_> = patterns.filter_map(|terms| z.Z3_mk_pattern(terms).ok()).collect();
        let make = |patterns| z.Z3_mk_quantifier_const(quantifier.universal, 1, &bound, patterns, operands[0]);
        // Patterns are hints, and Z3's parser too drops those that it cannot use.
        make(&patterns).or_else(|_| make(&[]))
    }
}
