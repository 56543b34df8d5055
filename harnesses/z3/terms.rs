//! Makes the terms that a program's calls need: through the API, or through Z3's parser.

use super::api::{Api, App, Ast, Context, Error, Result, text};
use super::builder::Builder;
use crate::base::Profile;
use crate::harnesses::smt_driver;
use crate::smt::extensions::spelled_for;
use crate::smt::print::ById;
use crate::smt::{Call, Feature, Head, Op, Program, Role, Sort, SymbolId, TermId};
use std::cell::Cell;
use std::collections::BTreeMap;
use std::fmt::Write;

/// The parser gets each of `Unknowns::applications` as a term of its own, so their number is limited.
const MAX_PARSED_APPLICATIONS: usize = 64;

/// Z3's term for each term that a call or a model needs.
pub type Terms = smt_driver::Terms<Ast>;

/// The terms whose values a model decides.
#[derive(Clone, Default)]
pub struct Unknowns {
    /// The free constants in use, with a term for each.
    pub constants: BTreeMap<SymbolId, TermId>,
    /// The applications of free functions, and of those that the standard leaves partly open, in ascending order.
    pub applications: Vec<TermId>,
}

impl Unknowns {
    /// `terms` are in ascending order.
    fn among(program: &Program, terms: &[TermId]) -> Unknowns {
        let mut unknowns = Unknowns::default();
        for &id in terms {
            match program[id].head {
                Head::Symbol(symbol) if program[symbol].role != Role::Free => {}
                Head::Symbol(symbol) if program[id].operands.is_empty() => {
                    unknowns.constants.entry(symbol).or_insert(id);
                }
                Head::Symbol(_) | Head::Selector(..) => unknowns.applications.push(id),
                Head::Op(op, _) if is_partial(op) => unknowns.applications.push(id),
                _ => {}
            }
        }
        unknowns
    }

    /// Those that `roots` need.
    pub fn needed_by(
        &self,
        program: &Program,
        roots: impl IntoIterator<Item = TermId>,
    ) -> Unknowns {
        let mut needed = Unknowns::among(program, &program.needed(roots));
        for (symbol, term) in &mut needed.constants {
            *term = self.constants[symbol];
        }
        needed
            .applications
            .retain(|id| self.applications.binary_search(id).is_ok());
        needed
    }
}

/// Makes a context with the program's terms. What the API cannot say goes through the parser, in a second context that
/// does not hold half of the definitions already.
pub fn in_new_context<'a>(
    api: &'a Api<'a>,
    program: &Program,
    profile: &Profile,
) -> Result<(Context<'a>, Terms, Unknowns)> {
    let attempt = |through_text| {
        let z = api.context()?;
        let (terms, unknowns) = make(&z, program, profile, through_text)?;
        Ok((z, terms, unknowns))
    };
    match attempt(program.setup.through_text) {
        Err(Error::Missing(_)) if !program.setup.through_text => attempt(true),
        done => done,
    }
}

pub fn make(
    z: &Context,
    program: &Program,
    profile: &Profile,
    through_text: bool,
) -> Result<(Terms, Unknowns)> {
    let used = program.needed(program.calls.iter().flat_map(Call::terms));
    let mut unknowns = Unknowns::among(program, &used);
    let terms = if through_text
        || used
            .iter()
            .any(|&id| matches!(program[id].head, Head::Opaque(_)))
    {
        unknowns.applications.retain(|&id| program[id].closed());
        unknowns.applications.truncate(MAX_PARSED_APPLICATIONS);
        parse(z, program, profile, &unknowns)?
    } else {
        let instances = Cell::new(0);
        Terms::build(&Builder { z, instances }, program)?
    };
    Ok((terms, unknowns))
}

/// Moves all terms to another context.
pub fn translate(terms: &mut Terms, from: &Context, to: &Context) -> Result<()> {
    let old = from.vector(&Vec::from_iter(terms.0.iter().flatten().copied()))?;
    let new = from.hand(from.api.Z3_ast_vector_translate(from.raw, old, to.raw), to)?;
    for (term, new) in terms.0.iter_mut().flatten().zip(to.items(new)?) {
        *term = new;
    }
    Ok(())
}

/// Parses one script that asserts each term, so that everything is declared once.
fn parse(z: &Context, program: &Program, profile: &Profile, unknowns: &Unknowns) -> Result<Terms> {
    let with_operands = |&id: &TermId| program[id].operands.iter().copied().chain([id]);
    let mut roots: Vec<TermId> = program.calls.iter().flat_map(Call::terms).collect();
    roots.extend(unknowns.constants.values());
    roots.extend(unknowns.applications.iter().flat_map(with_operands));
    roots.sort_unstable();
    roots.dedup();
    let printer = ById {
        program: &spelled_for(program, profile),
        old: true,
    };
    let mut script = printer.declarations();
    for &id in &roots {
        let _ = match program[id].sort {
            Sort::Bool => writeln!(script, "(assert {})", printer.term(id)),
            _ => writeln!(script, "(assert (let ((t {})) (= t t)))", printer.term(id)),
        };
    }
    let script = text(&escaped(script, profile));
    let assertions = z.items(z.Z3_parse_smtlib2_string(&script, &[], &[], &[], &[])?)?;
    if assertions.len() != roots.len() {
        return Err(Error::Solver(
            "the parser lost or added an assertion".into(),
        ));
    }
    let mut terms = vec![None; program.terms.len()];
    for (id, assertion) in roots.into_iter().zip(assertions) {
        terms[id.0 as usize] = Some(match program[id].sort {
            Sort::Bool => assertion,
            _ => z.Z3_get_app_arg(App(assertion), 0)?,
        });
    }
    Ok(smt_driver::Terms(terms))
}

/// Text from `ById`, with the string escapes that this release reads.
pub fn escaped(script: String, profile: &Profile) -> String {
    if profile.supports(Feature::Unicode) {
        script
    } else {
        ById::with_byte_escapes(&script)
    }
}

/// Whether the standard leaves the operator's value open on some operands.
fn is_partial(op: Op) -> bool {
    use Op::*;
    matches!(
        op,
        Div | IntDiv | Mod | Rem | Power | FpMin | FpMax | FpToUbv | FpToSbv | FpToReal | SeqNth
    )
}
