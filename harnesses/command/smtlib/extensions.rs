//! Finds out which extensions an SMT-LIB binary takes, and in which spelling.

use crate::base::Family;
use crate::base::Profile;
use crate::harnesses::samples::sample_extension;
use crate::smt::extensions::{EXTENSIONS, Operator};
use crate::smt::{Call, Feature, Op, Program, Smt};

const UPDATE: &str = "(declare-datatype P ((pair (l Bool))))(declare-const p P)(assert (l ((_ update l) p true)))(check-sat)";

const RECURSION: &str = "(declare-datatype N ((z) (s (less N))))
    (define-fun-rec even ((n N)) Bool (ite ((_ is s) n) (not (even (less n))) true))(assert (even (s z)))(check-sat)";

/// Adds what the solver takes to its profile. `answered` runs a program, and gives how many checks got an answer.
pub fn probe(
    profile: &mut Profile,
    answered: impl Fn(&Program, &Profile) -> Result<usize, String>,
) -> Result<(), String> {
    if !profile.logics.contains("ALL") {
        return Ok(());
    }
    let takes = |text: &str, profile: &Profile| {
        let parsed = Smt::parse(text.as_bytes()).map_err(|error| error.to_string())?;
        Ok::<bool, String>(answered(&parsed.program, profile)? > 0)
    };
    if profile.supports(Feature::Datatypes) {
        let mut alternative = profile.clone();
        alternative.allow([Feature::AlternativeSpelling]);
        if takes(UPDATE, profile)? {
            profile.allow([Feature::DatatypeUpdates]);
        } else if takes(UPDATE, &alternative)? {
            profile.allow([Feature::DatatypeUpdates, Feature::AlternativeSpelling]);
        }
        let has_recursion = takes(RECURSION, profile)?;
        profile.allow(has_recursion.then_some(Feature::TerminatingRecursion));
    }
    for extension in EXTENSIONS {
        let all = extension.operators();
        let mut operators = &all[..];
        while !operators.is_empty() {
            let mut taken = answered(&checks(operators)?, profile)?;
            // The logic that a later operator needs may be at fault.
            if taken == 0 && operators.len() > 1 {
                taken = answered(&checks(&operators[..1])?, profile)?;
            }
            // A solver that lacks a theory's first operator lacks the theory.
            if taken == 0 && operators.len() == all.len() {
                break;
            }
            profile.allow(operators[..taken].iter().copied());
            operators = &operators[taken.max(1)..];
        }
    }
    Ok(())
}

/// A program with a check on a sample of each operator.
fn checks(operators: &[Operator]) -> Result<Program, String> {
    let mut program = Program::default();
    for &operator in operators {
        let sample = sample_extension(&mut program, operator, 0);
        let formula = sample.and_then(|term| program.apply(Op::Eq, &[term, term]));
        let formula = formula.ok_or_else(|| format!("{operator:?} has no sample"))?;
        program.calls.extend([
            Call::Push,
            Call::assert(formula),
            Call::check(),
            Call::Pop(1),
        ]);
    }
    Ok(program)
}
