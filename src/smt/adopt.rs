//! Readies a user's seed for a campaign, and finds it a witness as STORM does (Mansur et al., Algorithm 1): a model of
//! the assertions, or else of their negation. Unlike STORM, it falls back on default values, since any whole
//! interpretation gives known answers.

use super::judge::{Configuration, Opinion, Witness, ask, joined};
use super::logic::Logic;
use super::{Call, Interpretation, Op, Program, Scopes, Smt, TermId, rewrite, validate};
use crate::base::{Context, Reference};

pub fn adopt(seed: Program, context: &Context, reference: &mut dyn Reference<Smt>) -> Result<Program, String> {
    let mut program = rewrite::plain(&seed);
    if !program.calls.iter().any(Call::is_check) {
        program.calls.push(Call::check());
    }
    let formulas = largest_check(&program);
    if formulas.is_empty() {
        return Err("no check has an assertion or an assumption".into());
    }
    if let Some(name) = context.logic {
        let needed = Logic::of(&program);
        if !Logic::named(name).is_some_and(|allowed| needed.within(&allowed)) {
            return Err(format!("it needs {}, which is not within {name}", needed.name()));
        }
    }
    validate::validate(&program, context.profile)?;
    let start = program.witness.take().or_else(|| model(&mut program, formulas, reference)).unwrap_or_default();
    let mut witness = Witness::new(&program, start, context.profile);
    for term in program.calls.iter().flat_map(Call::terms) {
        // For the choices that this makes.
        witness.truth(&program, term);
    }
    program.witness = Some(witness.interpretation);
    Ok(rewrite::compact(&program))
}

/// The assertions and assumptions of the check that has the most.
fn largest_check(program: &Program) -> Vec<TermId> {
    let (mut scopes, mut largest) = (Scopes::default(), Vec::new());
    for (index, call) in program.calls.iter().enumerate() {
        scopes.step(index, call);
        if call.is_check() && scopes.active.len() + call.terms().len() > largest.len() {
            largest = scopes.assertions(&program.calls).chain(call.terms()).collect();
        }
    }
    largest
}

fn model(program: &mut Program, formulas: Vec<TermId>, reference: &mut dyn Reference<Smt>) -> Option<Interpretation> {
    let mut solve =
        |program: &Program, formulas| match ask(reference, program, Configuration::Default, &[formulas]).pop() {
            Some(Opinion::Sat(model)) => Some(model),
            _ => None,
        };
    solve(program, formulas.clone()).or_else(|| {
        let all = joined(program, Op::And, &formulas)?;
        let negation = program.apply(Op::Not, &[all])?;
        solve(program, vec![negation])
    })
}

#[cfg(all(test, feature = "z3"))]
mod tests {
    use super::*;
    use crate::base::Tier;
    use crate::runner::Mode;
    use crate::smt::eval::Evaluator;
    use crate::testing::{LIMITS, parse, z3};
    use crate::trial::Trial;

    fn adopted(body: &str, logic: Option<&str>) -> Result<Program, String> {
        let (seed, lineup) = (parse::<Smt>(&format!("(declare-const x Int)(declare-const y Int){body}")), z3());
        let profile = lineup.target.profile.clone();
        let context = Context { profile: &profile, logic, tier: Tier::Regular };
        adopt(seed, &context, &mut Trial::new(lineup, LIMITS, Mode::InProcess).reference())
    }

    fn truths(program: &Program) -> Vec<Option<bool>> {
        let truth = |term| Evaluator::default().truth(program, program.witness.as_ref().unwrap(), term);
        program.calls.iter().flat_map(Call::terms).map(truth).collect()
    }

    #[test]
    fn a_satisfiable_seed_gets_its_model_and_a_check_and_loses_its_options() {
        let program = adopted("(set-option :smt.relevancy 0)(assert (> x y 7))", None).unwrap();
        assert_eq!(truths(&program), [Some(true)]);
        assert_eq!((program.calls.last(), &program.setup), (Some(&Call::check()), &Default::default()));
    }

    #[test]
    fn an_unsatisfiable_seed_gets_a_whole_witness_too() {
        let program = adopted("(assert (> x x))(assert (= (div y 0) 1))(check-sat)", None).unwrap();
        assert!(matches!(truths(&program)[..], [Some(false), Some(_)]));
    }

    #[test]
    fn a_seed_of_no_use_is_refused_with_the_reason() {
        assert!(adopted("(assert (> x y))", Some("QF_BV")).unwrap_err().contains("not within QF_BV"));
        assert!(adopted("(assert (> x y))", Some("QF_LIA")).is_ok());
        assert!(adopted("(check-sat)", None).unwrap_err().contains("no check has an assertion"));
    }
}
