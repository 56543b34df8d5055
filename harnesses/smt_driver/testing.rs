//! Tests that every SMT backend should pass.

use crate::base::{Ability, Answer, Context, Entropy, Family, Profile, Tier};
use crate::harnesses::samples::{sample_extension, sample_over};
use crate::runner::Mode;
use crate::smt::eval::Evaluator;
use crate::smt::extensions::Operator;
use crate::smt::{Call, Format, Op, Program, Reply, Smt, Sort, Ty, Value, rewrite};
use crate::testing::LIMITS;
use crate::trial::{Solvers, Trial};

/// Asks the solver for the value of a ground application of each operator in its profile, and compares that with the
/// evaluator's. Gives the operators whose application needs something that the solver lacks.
pub fn compare_operators_with_evaluator(solvers: &Solvers<Smt>, format: Format) -> Vec<Op> {
    let profile = &solvers.target.profile;
    let any = if profile.supports(Op::Add) {
        Ty::Int
    } else {
        Ty::Bv
    };
    let mut trial = Trial::new(solvers.clone(), LIMITS, Mode::InProcess);
    let mut skipped = Vec::new();
    for &op in Op::ALL.iter().filter(|&&op| profile.supports(op)) {
        let mut program = Program::default();
        let mut term = sample_over(&mut program, op, format, any).unwrap();
        if program[term].sort == Sort::RegLan {
            let word = program.literal(Value::String(vec![b'7'.into()])).unwrap();
            term = program.apply(Op::StrInRe, &[word, term]).unwrap();
        }
        let expected = Evaluator::default().value(&program, &Default::default(), term);
        program.calls = vec![Call::check(), Call::GetValue(vec![term])];
        let program = rewrite::compact(&program);
        if Smt::validate(&program, profile).is_err() {
            skipped.push(op);
            continue;
        }
        let events = trial.run(&program).unwrap().events;
        assert_eq!(
            events.last().unwrap().reply,
            Reply::Values(vec![expected]),
            "{op:?}"
        );
    }
    skipped
}

/// The operators in a profile that no call needs in many generated programs. With `compare_operators_with_evaluator`,
/// an empty list shows that a campaign really sends each operator to the solver.
pub fn operators_never_generated(profile: &Profile) -> Vec<Op> {
    const MAX_PROGRAMS: usize = 30_000;
    let context = Context::new(profile, None, Tier::Regular);
    let mut entropy = Entropy::new(1);
    let mut missing = Vec::from_iter(Op::ALL.iter().copied().filter(|&op| profile.supports(op)));
    for generator in Smt::GENERATORS.iter().cycle().take(MAX_PROGRAMS) {
        let program = entropy.draw(|choices| (generator.run)(choices, &context));
        let Some(program) = program.filter(|program| Smt::validate(program, profile).is_ok())
        else {
            continue;
        };
        for id in program.needed(program.calls.iter().flat_map(Call::terms)) {
            missing.retain(|&op| program[id].op() != Some(op));
        }
        if missing.is_empty() {
            break;
        }
    }
    missing
}

/// Asks, for ground applications of each extension's operator in the profile, whether the result can differ from the
/// evaluator's. Gives the operators on which the solver fails, or never says `unsat`.
pub fn compare_extensions_with_evaluator(
    solvers: &Solvers<Smt>,
    through_text: bool,
) -> Vec<&'static str> {
    let mut trial = Trial::new(solvers.clone(), LIMITS, Mode::Isolated);
    let mut is_confirmed = |operator| {
        let mut program = Program::default();
        program.setup.through_text = through_text;
        for variant in 0..8 {
            let term = sample_extension(&mut program, operator, variant).unwrap();
            let Some(value) = Evaluator::default().value(&program, &Default::default(), term)
            else {
                continue;
            };
            let sort = program[term].sort.clone();
            let expected = rewrite::value_term(&mut program, &sort, &value).unwrap();
            let differs = program.apply(Op::Distinct, &[term, expected]).unwrap();
            program.calls.extend([
                Call::Push,
                Call::assert(differs),
                Call::check(),
                Call::Pop(1),
            ]);
        }
        let verdict = trial.run(&rewrite::compact(&program)).unwrap().verdict;
        assert_eq!(verdict.rejected, None, "{operator:?}");
        verdict.failure.is_none()
            && verdict
                .checks
                .iter()
                .any(|check| check.answer == Answer::Unsat)
    };
    let profile = &solvers.target.profile;
    Operator::all()
        .filter(|&operator| profile.supports(operator) && !is_confirmed(operator))
        .map(Operator::key)
        .collect()
}
