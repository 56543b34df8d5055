//! The generator of long incremental sessions, for the bugs that show only after many checks on one solver.

use super::common::finish_with_setup;
use super::{Builder, Script, SwarmConfig, finish};
use crate::base::{Choices, Context};
use crate::smt::{Call, Engine, Program};

/// A few assertions that change now and then, and many cheap checks on them.
pub fn session(choices: &mut Choices, context: &Context) -> Option<Program> {
    let logics = [
        "QF_UF", "QF_BV", "QF_LIA", "QF_LRA", "QF_IDL", "QF_AX", "QF_DT", "QF_UFLIA", "QF_ABV",
        "QF_UFLRA",
    ];
    let mut swarm = SwarmConfig::for_one_of(choices, context, &logics)?.without_random_ops(choices);
    swarm.max_width = swarm.max_width.min(6);
    let mut builder = Builder::new(choices, context, swarm, Program::default());
    let (max, depth) = builder.choices.one_of([(2, 1), (3, 0), (3, 1)]);
    builder.inputs(max);
    let mut script = Script::incremental(&mut builder);
    for _ in 0..builder.choices.within(2..=5) {
        let atoms =
            Vec::from_iter((0..builder.choices.within(4..=8)).filter_map(|_| builder.atom(depth)));
        script.rescope(&mut builder);
        for _ in 0..builder.choices.within(1..=3) {
            let clause = builder
                .clause(&atoms)
                .and_then(|clause| builder.with_truth(clause, true));
            script.calls.extend(clause.map(Call::assert));
        }
        let count = builder.choices.within(10..=40);
        script.quick_checks(&mut builder, count, &atoms);
    }
    let mut program = finish_with_setup(builder, script.calls)?;
    // These engines would process all the assertions again at each check.
    if matches!(
        program.setup.engine,
        Engine::Tactic(_) | Engine::Simplifiers(_)
    ) {
        program.setup.engine = Engine::Default;
    }
    finish(program, context)
}
