//! Makes the terms that a program's calls need: through the API, or through Z3's parser.

use super::api::{Api, App, Ast, Context, Error, Result, text};
use super::{builder, repro};
use crate::base::Profile;
use crate::smt::print::ById;
use crate::smt::{Call, Head, Op, Program, Role, Sort, SymbolId, TermId, feature, group};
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
    pub fn with_context<'a>(
        api: &'a Api<'a>,
        program: &Program,
        profile: &Profile,
    ) -> Result<(Context<'a>, Terms)> {
        let attempt = |through_text| {
            let z = api.context()?;
            let terms = Terms::new(&z, program, profile, through_text)
                .inspect_err(|_| repro::note_error(&z))?;
            Ok((z, terms))
        };
        match attempt(program.setup.through_text) {
            Err(Error::Missing(_)) if !program.setup.through_text => attempt(true),
            done => done,
        }
    }

    pub fn new(
        z: &Context,
        program: &Program,
        profile: &Profile,
        through_text: bool,
    ) -> Result<Terms> {
        let used = program.used();
        let used: Vec<TermId> = program
            .term_ids()
            .filter(|id| used[id.0 as usize])
            .collect();
        let mut terms = Terms {
            asts: vec![None; program.terms.len()],
            constants: Vec::new(),
            sites: Vec::new(),
        };
        for &id in &used {
            match program[id].head {
                Head::Symbol(symbol) if program[symbol].role != Role::Free => {}
                Head::Symbol(symbol) if program[id].operands.is_empty() => {
                    terms.constants.push((symbol, id))
                }
                Head::Symbol(_) | Head::Selector(..) => terms.sites.push(id),
                Head::Op(op, _) if is_partial(op) => terms.sites.push(id),
                _ => {}
            }
        }
        terms.constants.sort_unstable();
        terms.constants.dedup_by_key(|constant| constant.0);
        let opaque = used
            .iter()
            .any(|&id| matches!(program[id].head, Head::Opaque(_)));
        if through_text || opaque {
            terms.parse(z, program, profile)?;
        } else {
            builder::build(z, program, &used, &mut terms.asts)?;
        }
        Ok(terms)
    }

    /// Any term of a call, any constant, and any site and its operands.
    pub fn get(&self, id: TermId) -> Result<Ast> {
        self.asts[id.0 as usize].ok_or(Error::Missing("a term that no call needs"))
    }

    pub fn translate(&mut self, from: &Context, to: &Context) -> Result<()> {
        let old: Vec<Ast> = self.asts.iter().flatten().copied().collect();
        let new = from
            .api
            .Z3_ast_vector_translate(from.raw, from.vector(&old)?, to.raw);
        let new = to.items(from.hand(new, to)?)?;
        self.asts
            .iter_mut()
            .flatten()
            .zip(new)
            .for_each(|(ast, new)| *ast = new);
        Ok(())
    }

    /// Parses one script that asserts each term, so that everything is declared once.
    fn parse(&mut self, z: &Context, program: &Program, profile: &Profile) -> Result<()> {
        self.sites.retain(|&id| program[id].closed());
        self.sites.truncate(MOST_PARSED_SITES);
        let mut roots: Vec<TermId> = program.calls.iter().flat_map(Call::terms).collect();
        roots.extend(self.constants.iter().map(|constant| constant.1));
        roots.extend(
            self.sites
                .iter()
                .flat_map(|&id| program[id].operands.iter().copied().chain([id])),
        );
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
        let parsed = z.items(z.Z3_parse_smtlib2_string(
            &text(&escaped(script, profile)),
            &[],
            &[],
            &[],
            &[],
        )?)?;
        if parsed.len() != roots.len() {
            return Err(Error::Z3("the parser lost or added an assertion".into()));
        }
        for (id, ast) in roots.into_iter().zip(parsed) {
            let ast = if program[id].sort == Sort::Bool {
                ast
            } else {
                z.Z3_get_app_arg(App(ast), 0)?
            };
            self.asts[id.0 as usize] = Some(ast);
        }
        Ok(())
    }
}

/// Text from `ById`, with the string escapes that this release reads.
pub fn escaped(script: String, profile: &Profile) -> String {
    if profile.has(group::FEATURE, feature::UNICODE) {
        script
    } else {
        ById::with_byte_escapes(&script)
    }
}

fn is_partial(op: Op) -> bool {
    use Op::*;
    matches!(
        op,
        Div | IntDiv | Mod | Rem | Power | FpMin | FpMax | FpToUbv | FpToSbv | FpToReal | SeqNth
    )
}
