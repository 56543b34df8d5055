//! Implements the three SAT generators of Brummayer, Lonsing and Biere, "Automated Testing and Debugging of SAT and QBF Solvers"
//! (SAT 2010), section 2.1.

use crate::base::Choices;
use crate::sat::{Lit, Lits};
use smallvec::smallvec;
use std::ops::RangeInclusive;

fn real(choices: &mut Choices, range: &RangeInclusive<f64>) -> f64 {
    range.start() + choices.fraction() * (range.end() - range.start())
}

fn signed(choices: &mut Choices, variable: usize) -> Lit {
    variable as Lit * choices.one_of([1, -1])
}

fn uniform_clause(choices: &mut Choices, variables: usize, length: usize) -> Lits {
    let mut literal = || {
        let variable = choices.within(1..=variables);
        signed(choices, variable)
    };
    (0..length).map(|_| literal()).collect()
}

/// 3SATGen: uniform ternary clauses, around the hardness threshold.
pub struct ThreeSat {
    pub variables: RangeInclusive<usize>,
    pub ratio: RangeInclusive<f64>,
}

impl ThreeSat {
    pub const PAPER: ThreeSat = ThreeSat {
        variables: 10..=400,
        ratio: 3.0..=5.0,
    };

    pub fn clauses(&self, choices: &mut Choices) -> Vec<Lits> {
        let variables = choices.within(self.variables.clone());
        let count = (variables as f64 * real(choices, &self.ratio)) as usize;
        (0..count)
            .map(|_| uniform_clause(choices, variables, 3))
            .collect()
    }
}

/// CNFuzz: layers of variables, whose clauses reach into lower layers ever more rarely.
pub struct CnFuzz {
    pub layers: RangeInclusive<usize>,
    /// The range of the maximum width. Its start is also the least width of a layer.
    pub width: RangeInclusive<usize>,
    pub ratio: RangeInclusive<f64>,
}

struct Layer {
    variables: RangeInclusive<usize>,
    /// The variables that no clause has yet.
    unused: Vec<usize>,
}

impl CnFuzz {
    pub const PAPER: CnFuzz = CnFuzz {
        layers: 1..=20,
        width: 10..=70,
        ratio: 3.0..=4.5,
    };

    pub fn clauses(&self, choices: &mut Choices) -> Vec<Lits> {
        let width = choices.within(self.width.clone());
        let mut layers: Vec<Layer> = Vec::new();
        let mut clauses = Vec::new();
        for top in 0..choices.within(self.layers.clone()) {
            let below = layers.last().map_or(0, |layer| *layer.variables.end());
            let size = choices.within(*self.width.start()..=width);
            let mut unused = Vec::from_iter(below + 1..=below + size);
            choices.shuffle(&mut unused);
            layers.push(Layer {
                variables: below + 1..=below + size,
                unused,
            });
            for _ in 0..(size as f64 * real(choices, &self.ratio)) as usize {
                let mut clause = Lits::new();
                while clause.len() < 3 || choices.chance(1.0 / 3.0) {
                    let descent = (0..top).take_while(|_| choices.coin()).count();
                    let Layer { variables, unused } = &mut layers[top - descent];
                    let variable = unused
                        .pop()
                        .unwrap_or_else(|| choices.within(variables.clone()));
                    clause.push(signed(choices, variable));
                }
                clauses.push(clause);
            }
        }
        clauses
    }
}

/// FuzzSAT: the Tseitin encoding of a random circuit with one root, and a few random clauses.
pub struct FuzzSat {
    pub inputs: RangeInclusive<usize>,
    /// How often each input is an operand at least.
    pub references: usize,
    /// Random clauses for each clause of the circuit.
    pub noise: RangeInclusive<f64>,
    pub noise_length: RangeInclusive<usize>,
}

impl FuzzSat {
    pub const PAPER: FuzzSat = FuzzSat {
        inputs: 1..=100,
        references: 1,
        noise: 0.01..=0.1,
        noise_length: 2..=6,
    };
    /// An input may never be drawn, so beyond this many nodes the unused inputs are picked on
    /// purpose.
    const MAX_NODES: usize = 20_000;

    pub fn clauses(&self, choices: &mut Choices) -> Vec<Lits> {
        let inputs = choices.within(self.inputs.clone());
        // By node, counted from 1.
        let mut uses = vec![0; inputs + 1];
        let mut clauses = Vec::new();
        let mut lacking = inputs * self.references;
        while lacking > 0 {
            let left = || (1..=inputs).find(|&input| uses[input] < self.references);
            let forced = if uses.len() > Self::MAX_NODES {
                left()
            } else {
                None
            };
            let operands = [forced, None]
                .map(|node| node.unwrap_or_else(|| choices.within(1..=uses.len() - 1)));
            for node in operands {
                lacking -= usize::from(node <= inputs && uses[node] < self.references);
                uses[node] += 1;
            }
            operator(choices, uses.len(), operands, &mut clauses);
            uses.push(0);
        }
        let mut nodes = uses.len() - 1;
        let mut roots = Vec::from_iter((inputs + 1..=nodes).filter(|&node| uses[node] == 0));
        while roots.len() > 1 {
            let operands = [(); 2].map(|()| roots.swap_remove(choices.below(roots.len())));
            nodes += 1;
            operator(choices, nodes, operands, &mut clauses);
            roots.push(nodes);
        }
        clauses.push(smallvec![nodes as Lit]);
        for _ in 0..(clauses.len() as f64 * real(choices, &self.noise)) as usize {
            let length = choices.within(self.noise_length.clone());
            clauses.push(uniform_clause(choices, nodes, length));
        }
        clauses
    }
}

/// Defines `node` as AND, OR, XOR or IFF of the operands, each negated half of the time.
fn operator(choices: &mut Choices, node: usize, operands: [usize; 2], clauses: &mut Vec<Lits>) {
    let x = node as Lit;
    let [a, b] = operands.map(|operand| signed(choices, operand));
    let and =
        |x: Lit, a: Lit, b: Lit| vec![smallvec![-x, a], smallvec![-x, b], smallvec![x, -a, -b]];
    let xor = |x: Lit| {
        vec![
            smallvec![-x, a, b],
            smallvec![-x, -a, -b],
            smallvec![x, -a, b],
            smallvec![x, a, -b],
        ]
    };
    clauses.extend(match choices.below(4) {
        0 => and(x, a, b),
        1 => and(-x, -a, -b),
        2 => xor(x),
        _ => xor(-x),
    });
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Entropy;
    use std::collections::BTreeSet;

    fn samples(clauses: impl Fn(&mut Choices) -> Vec<Lits>) -> Vec<Vec<Lits>> {
        let mut entropies = [1, 2, 3, 4].map(Entropy::new);
        (0..60)
            .map(|index| entropies[index % 4].draw(&clauses))
            .collect()
    }

    fn variables(clauses: &[Lits]) -> BTreeSet<Lit> {
        clauses.iter().flatten().map(|lit| lit.abs()).collect()
    }

    #[test]
    fn three_sat_is_ternary_and_around_the_threshold() {
        let all = samples(|c| ThreeSat::PAPER.clauses(c));
        let highest = |clauses: &[Lits]| *variables(clauses).last().unwrap();
        for clauses in &all {
            assert!(
                clauses.iter().all(|clause| clause.len() == 3)
                    && (10..=400).contains(&highest(clauses))
            );
            assert!((2.9..5.1).contains(&(clauses.len() as f64 / f64::from(highest(clauses)))));
        }
        assert!(
            all.iter().any(|clauses| highest(clauses) < 50)
                && all.iter().any(|clauses| highest(clauses) > 350)
        );
    }

    #[test]
    fn cnfuzz_thins_out_by_length_and_by_layer() {
        let all = samples(|c| {
            CnFuzz {
                layers: 4..=4,
                width: 10..=10,
                ratio: 4.0..=4.0,
            }
            .clauses(c)
        });
        let share = |items: &[usize], of| {
            items.iter().filter(|&&item| item == of).count() as f64 / items.len() as f64
        };
        let lengths = Vec::from_iter(all.iter().flatten().map(Lits::len));
        for (length, expected) in [(2, 0.0), (3, 2.0 / 3.0), (4, 2.0 / 9.0), (5, 2.0 / 27.0)] {
            assert!(
                (share(&lengths, length) - expected).abs() < 0.02,
                "length {length}"
            );
        }
        let top = all.iter().flat_map(|clauses| &clauses[120..]).flatten();
        let layers = Vec::from_iter(top.map(|lit| (lit.unsigned_abs() as usize - 1) / 10));
        for (layer, expected) in [(3, 0.5), (2, 0.25), (1, 0.125), (0, 0.125)] {
            assert!(
                (share(&layers, layer) - expected).abs() < 0.02,
                "layer {layer}"
            );
        }
        // Unused variables come first, so the first ten picks differ.
        assert!(all.iter().all(|c| {
            BTreeSet::from_iter(c.iter().flatten().take(10).map(|l| l.abs())).len() == 10
        }));
    }

    #[test]
    fn fuzzsat_is_a_circuit_with_one_root_that_uses_every_input() {
        let quiet = FuzzSat {
            inputs: 6..=6,
            noise: 0.0..=0.0,
            ..FuzzSat::PAPER
        };
        for clauses in samples(|c| quiet.clauses(c)) {
            let (root, gates) = clauses.split_last().unwrap();
            let operands = BTreeSet::from_iter(
                gates
                    .iter()
                    .flat_map(|clause| &clause[1..])
                    .map(|lit| lit.abs()),
            );
            assert_eq!(operands, BTreeSet::from_iter(1..root[0]));
            // The clauses of each node leave it exactly one value.
            let mut true_lits = BTreeSet::from([1, -2, 3, 4, -5, -6]);
            for gate in gates.chunk_by(|one, next| one[0].abs() == next[0].abs()) {
                let open = gate
                    .iter()
                    .filter(|clause| !clause[1..].iter().any(|lit| true_lits.contains(lit)));
                let forced = BTreeSet::from_iter(open.map(|clause| clause[0]));
                assert_eq!(forced.len(), 1);
                true_lits.extend(forced);
            }
        }
        for clauses in samples(|c| FuzzSat::PAPER.clauses(c)) {
            let circuit = 1 + clauses.iter().position(|clause| clause.len() == 1).unwrap();
            assert!((circuit / 100..=circuit / 10).contains(&(clauses.len() - circuit)));
            assert!(
                clauses[circuit..]
                    .iter()
                    .all(|clause| (2..=6).contains(&clause.len()))
            );
        }
    }
}
