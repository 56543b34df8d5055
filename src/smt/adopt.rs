//! Readies a user's seed for a campaign, and finds it a witness as STORM does (Mansur et al., Algorithm 1): a model of
//! the assertions, or else of their negation. Unlike STORM, it falls back on default values, since any whole
//! interpretation gives known answers.

use super::judge::{Configuration, ReferenceAnswer, Witness, ask, pin};
use super::logic::Logic;
use super::{Call, Head, Interpretation, Op, Program, Scopes, Smt, TermId, rewrite, validate};
use crate::base::{Context, Reference};

/// The most quantifiers of one seed that the reference is asked about.
const MAX_ATOMS: usize = 32;
/// After this many quantifiers that the reference cannot decide, it is asked about no more.
const MAX_UNDECIDED: usize = 2;

/// The seed in portable calls and with a witness, or the reason why the campaign cannot use it.
pub fn adopt(
    mut seed: Program,
    context: &Context,
    reference: &mut dyn Reference<Smt>,
) -> Result<Program, String> {
    super::parse::fit_to_solver(&mut seed, context.profile);
    let mut program = rewrite::portable(&seed);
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
            return Err(format!(
                "it needs {}, which is not within {name}",
                needed.name()
            ));
        }
    }
    validate::validate(&program, context.profile)?;
    let start = program
        .witness
        .take()
        .or_else(|| model(&mut program, formulas.clone(), reference))
        .unwrap_or_default();
    let mut witness = Witness::of_model(&program, &start, &formulas, context.profile);
    let mut open = Vec::from_iter(program.calls.iter().flat_map(Call::terms));
    open.retain(|&term| witness.truth(&program, term).is_none());
    let atoms = open_quantifiers(&program, &open, &mut witness);
    let mut witness = witness.interpretation;
    presume(&mut program, &atoms, &mut witness, reference);
    program.witness = Some(witness);
    Ok(rewrite::compact(&program))
}

/// The assertions and assumptions of the check that has the most.
fn largest_check(program: &Program) -> Vec<TermId> {
    let mut scopes = Scopes::default();
    let sizes = program
        .calls
        .iter()
        .enumerate()
        .filter_map(|(index, call)| {
            scopes.step(index, call);
            call.is_check()
                .then(|| (scopes.active.len() + call.terms().len(), index))
        });
    sizes
        .max()
        .map(|(_, index)| program.goals(index))
        .unwrap_or_default()
}

/// The closed quantifiers in these formulas that the witness leaves undetermined, inner ones first.
fn open_quantifiers(program: &Program, formulas: &[TermId], witness: &mut Witness) -> Vec<TermId> {
    let is_atom =
        |id: TermId| program[id].closed() && matches!(program[id].head, Head::Quantifier(_));
    let atoms = program
        .needed(formulas.iter().copied())
        .into_iter()
        .filter(|&id| is_atom(id));
    atoms
        .filter(|&atom| witness.truth(program, atom).is_none())
        .take(MAX_ATOMS)
        .collect()
}

/// Records the truth values of quantified atoms in the witness. An atom has one if the reference finds the opposite
/// unsatisfiable while all symbols are fixed to their values.
fn presume(
    program: &mut Program,
    atoms: &[TermId],
    witness: &mut Interpretation,
    reference: &mut dyn Reference<Smt>,
) {
    let mut undecided = 0;
    for &atom in atoms {
        let pins = pin(program, &[atom], witness, true);
        let truth = [true, false].into_iter().find(|&truth| {
            let opposite = if truth {
                program.apply(Op::Not, &[atom])
            } else {
                Some(atom)
            };
            let question = pins.iter().copied().chain(opposite).collect();
            ask(reference, program, Configuration::Default, &[question]) == [ReferenceAnswer::Unsat]
        });
        witness.presumed.extend(truth.map(|truth| (atom, truth)));
        undecided += usize::from(truth.is_none());
        if undecided == MAX_UNDECIDED {
            return;
        }
    }
}

/// The reference's model of the formulas, or else of the negation of their conjunction.
fn model(
    program: &mut Program,
    formulas: Vec<TermId>,
    reference: &mut dyn Reference<Smt>,
) -> Option<Interpretation> {
    let mut solve = |program: &Program, formulas| match ask(
        reference,
        program,
        Configuration::Default,
        &[formulas],
    )
    .pop()
    {
        Some(ReferenceAnswer::Sat(model)) => Some(model),
        _ => None,
    };
    solve(program, formulas.clone()).or_else(|| {
        let all = program.join(Op::And, &formulas)?;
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
    use crate::smt::print;
    use crate::testing::{LIMITS, parse, z3};
    use crate::trial::Trial;

    fn adopted(body: &str, logic: Option<&str>) -> Result<Program, String> {
        let seed = parse::<Smt>(&format!("(declare-const x Int)(declare-const y Int){body}"));
        let solvers = z3();
        let profile = solvers.target.profile.clone();
        let context = Context::new(&profile, logic, Tier::Regular);
        adopt(
            seed,
            &context,
            &mut Trial::new(solvers, LIMITS, Mode::InProcess).reference(),
        )
    }

    fn truths(program: &Program) -> Vec<Option<bool>> {
        let truth =
            |term| Evaluator::default().truth(program, program.witness.as_ref().unwrap(), term);
        program
            .calls
            .iter()
            .flat_map(Call::terms)
            .map(truth)
            .collect()
    }

    #[test]
    fn a_satisfiable_seed_gets_its_model_and_a_check_and_loses_its_options() {
        let program = adopted("(set-option :smt.relevancy 0)(assert (> x y 7))", None).unwrap();
        assert_eq!(truths(&program), [Some(true)]);
        assert_eq!(
            (program.calls.last(), &program.setup),
            (Some(&Call::check()), &Default::default())
        );
    }

    #[test]
    fn an_unsatisfiable_seed_gets_a_whole_witness_too() {
        let program = adopted("(assert (> x x))(assert (= (div y 0) 1))(check-sat)", None).unwrap();
        assert!(matches!(truths(&program)[..], [Some(false), Some(_)]));
    }

    #[test]
    fn quantified_atoms_get_their_truth_from_the_reference_and_keep_it_in_text() {
        let body = "(assert (= x 3))(assert (forall ((z Int)) (> (+ 4 (abs z)) x)))
            (assert (not (exists ((z Int)) (= (* 2 z) x))))";
        let program = adopted(body, None).unwrap();
        assert_eq!(truths(&program), [Some(true); 3]);
        assert_eq!(
            truths(&parse::<Smt>(&print::program(&program))),
            [Some(true); 3]
        );
        assert_eq!(
            Vec::from_iter(program.witness.unwrap().presumed.into_values()),
            [true, false]
        );
    }

    /// Table 2 of the paper.
    const STORM_LOGICS: &str = "ALIA AUFNIA LRA QF_ALIA QF_AUFNIA QF_DT QF_LRA QF_RDL QF_UFIDL QF_UFNRA UFDTLIA \
        AUFDTLIA AUFNIRA NIA QF_ANIA QF_AX QF_FP QF_NIA QF_S QF_UFLIA UFLIA AUFLIA BV NRA QF_AUFBV QF_BV QF_IDL \
        QF_NIRA QF_UF QF_UFLRA UF UFLRA AUFLIRA LIA QF_ABV QF_AUFLIA QF_BVFP QF_LIA QF_NRA QF_UFBV QF_UFNIA UFDT UFNIA";

    /// A satisfiable seed that uses each of the logic's theories.
    fn seed_in(name: &str) -> String {
        let logic = Logic::named(name).unwrap();
        let number = if logic.ints { "Int" } else { "Real" };
        let numbers = logic.ints || logic.reals;
        let (sort, quantified) = match () {
            _ if numbers => (number, "(or (> q a) (< q b) (= q b))"),
            _ if logic.bit_vectors => ("(_ BitVec 16)", "(bvule (bvand q a) a)"),
            _ if logic.sorts => ("U", "(or (= q a) (= q b))"),
            _ => ("Bool", "true"),
        };
        let parts = [
            (logic.sorts, "(declare-sort U 0)"),
            (
                true,
                "(declare-const a $)(declare-const b $)(assert (distinct a b))",
            ),
            (numbers, "(assert (< (- a b) 3))"),
            (logic.linear, "(assert (> (+ a (* 2 b)) 7))"),
            (logic.nonlinear, "(assert (= (* a b) 12))"),
            (
                logic.ints && logic.reals,
                "(declare-const r Real)(assert (= (to_int r) a))",
            ),
            (logic.functions, "(declare-fun f ($) $)(assert (= (f a) b))"),
            (
                logic.arrays,
                "(declare-const m (Array $ $))(assert (distinct m (store m a b)))",
            ),
            (
                logic.floats,
                "(declare-const v Float32)(assert (fp.isSubnormal v))",
            ),
            (
                logic.strings,
                "(declare-const s String)(assert (str.prefixof \"ab\" s))",
            ),
            (
                logic.datatypes,
                "(declare-datatype L ((nil) (cons (hd $) (tl L))))(declare-const l L)",
            ),
            (logic.datatypes, "(assert (= (tl l) (cons a nil)))"),
            (
                logic.quantifiers,
                &format!("(assert (forall ((q $)) {quantified}))"),
            ),
        ];
        let parts: String = parts
            .iter()
            .filter(|(wanted, _)| *wanted)
            .map(|(_, text)| *text)
            .collect();
        format!("(set-logic {name}){}(check-sat)", parts.replace('$', sort))
    }

    #[test]
    fn a_seed_in_each_of_storms_logics_gets_a_whole_witness() {
        let solvers = z3();
        let profile = solvers.target.profile.clone();
        let mut trial = Trial::new(solvers, LIMITS, Mode::InProcess);
        assert_eq!(STORM_LOGICS.split(' ').count(), 43);
        for name in STORM_LOGICS.split(' ') {
            let context = Context::new(&profile, Some(name), Tier::Regular);
            let program = adopt(
                parse::<Smt>(&seed_in(name)),
                &context,
                &mut trial.reference(),
            )
            .unwrap();
            assert!(
                truths(&program).iter().all(|truth| *truth == Some(true)),
                "{}",
                print::program(&program)
            );
        }
    }

    #[test]
    fn a_seed_of_no_use_is_refused_with_the_reason() {
        assert!(
            adopted("(assert (> x y))", Some("QF_BV"))
                .unwrap_err()
                .contains("not within QF_BV")
        );
        assert!(adopted("(assert (> x y))", Some("QF_LIA")).is_ok());
        assert!(
            adopted("(check-sat)", None)
                .unwrap_err()
                .contains("no check has an assertion")
        );
    }
}
