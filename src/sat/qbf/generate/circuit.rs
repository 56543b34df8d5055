//! Generates a random circuit over quantified inputs. Its gates give blocked clauses and sparse dependencies, which random
//! clauses lack and which QBF solvers have much code for.

use crate::base::Choices;
use crate::sat::qbf::prefix::{Prefix, blocks, literals};
use crate::sat::{Call, Lit, Program};

/// Clauses that make `output` an AND, XOR or if-then-else of some of the inputs. Now and then they say only one
/// direction of that, as the Plaisted-Greenbaum encoding does.
pub fn gate(choices: &mut Choices, output: Lit, inputs: &[Lit]) -> Vec<Call> {
    let count = choices.within(2..=3);
    let is_xor_or_ite = choices.coin();
    let mut clauses = match literals(choices, inputs, count)[..] {
        [a, b] if is_xor_or_ite => vec![
            vec![-output, a, b],
            vec![-output, -a, -b],
            vec![output, -a, b],
            vec![output, a, -b],
        ],
        [c, a, b] if is_xor_or_ite => {
            vec![
                vec![-output, -c, a],
                vec![-output, c, b],
                vec![output, -c, -a],
                vec![output, c, -b],
            ]
        }
        ref lits => {
            let all = lits.iter().map(|lit| -lit).chain([output]).collect();
            lits.iter()
                .map(|&lit| vec![-output, lit])
                .chain([all])
                .collect()
        }
    };
    if choices.chance(0.15) {
        clauses.retain(|clause| clause.contains(&-output));
    }
    clauses.iter().map(|clause| Call::add(clause)).collect()
}

pub fn generate(choices: &mut Choices) -> Program {
    let sizes = Vec::from_iter((0..choices.within(2..=6)).map(|_| choices.log_within(1..=6)));
    let mut program = Program {
        prefix: blocks(&sizes),
        ..Program::default()
    };
    let mut nodes = Prefix::new(&program.prefix).variables();
    let quantifies_early = choices.coin();
    for _ in 0..choices.log_within(2..=36) {
        let output = nodes.len() as Lit + 1;
        let clauses = gate(choices, output, &nodes);
        let prefix = Prefix::new(&program.prefix);
        let inputs = clauses
            .iter()
            .flat_map(|call| call.lits())
            .filter(|lit| lit.abs() != output);
        // A gate is quantified last, or in the first existential block that knows its inputs.
        let earliest_block = inputs
            .map(|&lit| prefix.level(lit) + usize::from(!prefix.is_existential(lit)))
            .max();
        program.prefix[earliest_block
            .filter(|_| quantifies_early)
            .unwrap_or(sizes.len() - 1)]
        .variables
        .push(output);
        program.calls.extend(clauses);
        nodes.push(output);
    }
    let existential = Prefix::new(&program.prefix).existential;
    for _ in 0..choices.within(1..=existential.len()) {
        let length = choices.within(2..=4);
        program
            .calls
            .push(Call::add(&literals(choices, &existential, length)));
    }
    program.calls.push(Call::solve());
    program
}
