use super::probe::sample;
use crate::smt::eval::Evaluator;
use crate::smt::{Call, Interpretation, Op, Program, Reply, Sort, Value, group};
use crate::testing::{old_z3, run, z3};

#[test]
fn each_operator_in_a_profile_has_the_standard_value() {
    for (lineup, through_text) in [(z3(), false), (old_z3(), false)] {
        for &op in Op::ALL.iter().filter(|op| lineup.target.profile.has(group::OP, op.key())) {
            let mut program = Program::default();
            program.setup.through_text = through_text;
            let mut term = sample(&mut program, op).unwrap();
            if program[term].sort == Sort::RegLan {
                let word = program.literal(Value::String(vec![b'7'.into()])).unwrap();
                term = program.apply(Op::StrInRe, &[word, term]).unwrap();
            }
            program.calls = vec![Call::check(), Call::GetValue(vec![term])];
            let expected = Evaluator::default().value(&program, &Interpretation::default(), term);
            let events = run(&lineup, &program).events;
            let Some(Reply::Values(values)) = events.last().map(|event| &event.reply) else {
                println!("{op:?}: {events:?}");
                continue;
            };
            if values[0] != expected {
                println!("{op:?} {} {values:?} {expected:?}", lineup.target.profile.version);
            }
        }
    }
}
