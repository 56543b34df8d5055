//! Tests that every SMT backend should pass.

use crate::base::Family;
use crate::harnesses::samples::sample_over;
use crate::runner::Mode;
use crate::smt::eval::Evaluator;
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
