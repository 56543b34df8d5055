//! Makes the inputs of a search, and their mutants. An input is the paper's random trees, a program from one of the
//! campaign's generators, or one of the user's seeds.

use crate::base::{Choices, Context, Entropy, Family, NoReference, Tier};
use crate::campaign::find_seeds;
use crate::runner::Solver;
use crate::smt::generate::trees::{Grammar, Instance, Shape};
use crate::smt::logic::{self, Logic};
use crate::smt::mutate::construct;
use crate::smt::{Call, Op, Program, Smt, rewrite};
use anyhow::{Result, anyhow, bail, ensure};
use std::collections::BTreeSet;
use std::path::PathBuf;

/// A solver that can run none of this many random trees is refused.
const FIT_SAMPLES: usize = 20;
/// How many times the generators are asked for one input that every solver can run.
const MAX_GENERATOR_TRIES: usize = 1000;
/// The campaign's generators that make problems to solve. The others make tiny questions, or test the API.
const GENERATORS: [&str; 10] = [
    "layered",
    "terms",
    "linear",
    "difference",
    "polynomial",
    "counting",
    "words",
    "axioms",
    "prenex",
    "scheduling",
];

#[derive(Clone)]
pub struct Input {
    pub program: Program,
    origin: Origin,
}

/// Decides how an input is mutated.
#[derive(Clone)]
enum Origin {
    Trees(Instance),
    /// A seed or a generated program, whose mutants keep to this logic.
    Program(Logic),
}

pub struct Inputs {
    solvers: Vec<Solver<Smt>>,
    /// Present if random trees are drawn.
    grammar: Option<Grammar>,
    /// Present if the campaign's generators are used, for what trees lack in this logic.
    generated_logic: Option<String>,
    /// If there are any, nothing is generated.
    pub seeds: Vec<Input>,
    /// Why each seed that is left out is of no use.
    pub skipped_seeds: Vec<String>,
    /// The operators that may go into an input that is not trees.
    operators: Vec<Op>,
}

impl Inputs {
    /// An error is one of usage.
    pub fn new(shape: &Shape, seeds: &[PathBuf], solvers: Vec<Solver<Smt>>) -> Result<Inputs> {
        let profiles = Vec::from_iter(solvers.iter().map(|solver| &*solver.profile));
        for profile in &profiles {
            logic::check(&shape.logic, profile).map_err(|reason| anyhow!(reason))?;
        }
        let logic = Logic::named(&shape.logic).unwrap_or_default();
        let is_difference = (logic.ints || logic.reals) && !logic.linear;
        let grammar = (seeds.is_empty() && !is_difference)
            .then(|| Grammar::new(shape.clone(), &profiles).map_err(|reason| anyhow!(reason)))
            .transpose()?;
        let is_beyond_trees = logic.quantifiers || logic.sorts || logic.datatypes;
        // The generators cannot keep to a list of operators.
        let generates = is_difference || (is_beyond_trees && shape.operators.is_empty());
        let mut inputs = Inputs {
            solvers,
            grammar,
            generated_logic: (generates && seeds.is_empty()).then(|| shape.logic.clone()),
            seeds: Vec::new(),
            skipped_seeds: Vec::new(),
            operators: Vec::new(),
        };
        if !seeds.is_empty() {
            inputs.read_seeds(seeds, &shape.logic)?;
        }
        match &inputs.grammar {
            Some(grammar) => {
                let mut solvers = inputs.solvers.iter();
                solvers.try_for_each(|solver| check_fit(grammar, solver))?
            }
            None => ensure!(
                shape.weights.is_empty(),
                "--weight is for random trees, which seeds and difference logic do without"
            ),
        }
        if inputs.grammar.is_none() || generates {
            inputs.operators = inputs.usable_operators(&logic, &shape.operators)?;
        }
        Entropy::new(0).draw(|choices| inputs.fresh(|_| 1.0, choices))?;
        Ok(inputs)
    }

    fn read_seeds(&mut self, paths: &[PathBuf], logic: &str) -> Result<()> {
        let profile = self.solvers[0].profile.clone();
        let context = Context::new(&profile, Some(logic), Tier::None);
        // Only the user's seeds have an id.
        for seed in find_seeds::<Smt>(paths, &context)?
            .iter()
            .filter(|seed| seed.id.is_some())
        {
            let read = seed
                .adopt::<Smt>(&context, &mut NoReference)
                .and_then(|program| {
                    let program = plain(&program);
                    self.check_all_can_run(&program)
                        .map_err(|reason| anyhow!("{}: {reason}", seed.path.display()))?;
                    Ok(program)
                });
            match read {
                Ok(program) => {
                    let needed = Logic::of(&program);
                    let origin = Origin::Program(Logic::named(&needed.name()).unwrap_or(needed));
                    self.seeds.push(Input { program, origin })
                }
                Err(reason) => self.skipped_seeds.push(format!("{reason:#}")),
            }
        }
        if let ([], [first, ..]) = (&self.seeds[..], &self.skipped_seeds[..]) {
            bail!("no seed is usable; the first is {first}");
        }
        Ok(())
    }

    /// The operators that all the solvers have, and that the logic or some seed's logic allows. If any are `named`, only those.
    fn usable_operators(&self, logic: &Logic, named: &[String]) -> Result<Vec<Op>> {
        let suits_a_seed = |op| {
            let mut origins = self.seeds.iter().map(|seed| &seed.origin);
            origins.any(|origin| matches!(origin, Origin::Program(own) if own.allows(op)))
        };
        let mut operators = Vec::from_iter(Op::ALL.iter().copied().filter(|&op| {
            logic.allows(op)
                && (self.seeds.is_empty() || suits_a_seed(op))
                && self
                    .solvers
                    .iter()
                    .all(|solver| solver.profile.supports(op))
        }));
        let known = BTreeSet::from_iter(operators.iter().map(|op| op.info().name));
        if let Some(name) = named.iter().find(|name| !known.contains(name.as_str())) {
            let known = Vec::from_iter(known).join(" ");
            bail!("`{name}` is none of the constructs here: {known}");
        }
        operators.retain(|op| named.is_empty() || named.iter().any(|name| name == op.info().name));
        Ok(operators)
    }

    fn check_all_can_run(&self, program: &Program) -> Result<(), String> {
        self.solvers.iter().try_for_each(|solver| {
            Smt::validate(program, &solver.profile)
                .map_err(|reason| format!("{} cannot run it: {reason}", solver.name))
        })
    }

    /// The names of the constructs that mutations put in.
    pub fn names(&self) -> BTreeSet<&'static str> {
        let operators = self.operators.iter().map(|op| op.info().name);
        operators
            .chain(self.grammar.iter().flat_map(Grammar::names))
            .collect()
    }

    /// An input that owes nothing to earlier ones. `weight` scales how often trees have each construct.
    pub fn fresh(&self, weight: impl Fn(&str) -> f64, choices: &mut Choices) -> Result<Input> {
        if let Some(seed) = choices.pick(&self.seeds) {
            return Ok(seed.clone());
        }
        let generated = match &self.generated_logic {
            Some(logic) if self.grammar.is_none() || choices.coin() => {
                (0..MAX_GENERATOR_TRIES).find_map(|_| self.generate(logic, choices))
            }
            _ => None,
        };
        match (generated, &self.grammar) {
            (Some(input), _) => Ok(input),
            (None, Some(grammar)) => Ok(Input::of_trees(
                grammar,
                grammar.reweighted(weight).instance(choices),
            )),
            (None, None) => bail!("the solvers can run no generated input of this --logic"),
        }
    }

    fn generate(&self, logic: &str, choices: &mut Choices) -> Option<Input> {
        let name = choices.one_of(GENERATORS);
        let generator = Smt::GENERATORS.iter().find(|own| own.name == name)?;
        let context = Context::new(&self.solvers[0].profile, Some(logic), Tier::None);
        let program = plain(&(generator.run)(choices, &context)?);
        let origin = Origin::Program(Logic::named(logic)?);
        (program.calls.iter().any(Call::is_check) && self.check_all_can_run(&program).is_ok())
            .then_some(Input { program, origin })
    }

    /// Puts the construct called `name` in place of another, and gives that one's name too.
    pub fn mutate(
        &self,
        parent: &Input,
        name: &str,
        choices: &mut Choices,
    ) -> Option<(Input, &'static str)> {
        match &parent.origin {
            Origin::Trees(instance) => {
                let grammar = self.grammar.as_ref()?;
                let (mutant, removed) = grammar.mutate(instance, name, choices)?;
                Some((Input::of_trees(grammar, mutant), removed))
            }
            Origin::Program(logic) => {
                let named = |op: &&Op| op.info().name == name && logic.allows(**op);
                let op = **choices.pick(&Vec::from_iter(self.operators.iter().filter(named)))?;
                let (program, removed) = construct::insert(&parent.program, op, choices)?;
                let origin = parent.origin.clone();
                (Logic::of(&program).within(logic) && self.check_all_can_run(&program).is_ok())
                    .then_some((Input { program, origin }, removed.info().name))
            }
        }
    }
}

impl Input {
    fn of_trees(grammar: &Grammar, instance: Instance) -> Input {
        Input {
            program: grammar.program(&instance),
            origin: Origin::Trees(instance),
        }
    }
}

/// Only the assertions, scopes and checks of a program. Its witness would not survive a mutation.
fn plain(program: &Program) -> Program {
    rewrite::compact(&Program {
        witness: None,
        ..rewrite::portable(program)
    })
}

/// Checks that a solver can run the grammar's inputs. The grammar keeps to the operators that all solvers have, but one
/// may lack its sorts.
fn check_fit(grammar: &Grammar, solver: &Solver<Smt>) -> Result<()> {
    let mut entropy = Entropy::new(0);
    let sample = |_| {
        Smt::validate(
            &grammar.program(&entropy.draw(|choices| grammar.instance(choices))),
            &solver.profile,
        )
    };
    let fit = (0..FIT_SAMPLES)
        .map(sample)
        .reduce(Result::or)
        .unwrap_or(Ok(()));
    let Shape { logic, bits, .. } = &grammar.shape;
    fit.map_err(|reason| {
        anyhow!(
            "{} can run no input of --logic {logic} with --bits {bits}: {reason}",
            solver.name
        )
    })
}

#[cfg(all(test, feature = "z3"))]
mod tests {
    use super::super::tests::shape;
    use super::*;
    use crate::testing::z3;

    #[test]
    fn inputs_use_what_trees_lack_and_their_mutants_keep_to_the_logic() {
        let exists = |name: &&str| Smt::GENERATORS.iter().any(|own| own.name == *name);
        assert!(GENERATORS.iter().all(exists));
        let solver = z3().target;
        type Feature = fn(Logic) -> bool;
        let logics: [(&str, Feature); 4] = [
            ("QF_IDL", |logic| logic.ints),
            ("QF_UFBV", |logic| logic.functions),
            ("QF_DT", |logic| logic.datatypes),
            ("LRA", |logic| logic.quantifiers),
        ];
        for (name, has_feature) in logics {
            let inputs = Inputs::new(&shape(name), &[], vec![solver.clone()]).unwrap();
            let mut entropy = Entropy::new(1);
            let mut mutants = Vec::new();
            for _ in 0..30 {
                entropy.draw(|choices| {
                    let parent = inputs.fresh(|_| 1.0, choices).unwrap();
                    let mutant = inputs.mutate(&parent, "or", choices);
                    mutants.extend(mutant.map(|(mutant, _)| Logic::of(&mutant.program)));
                });
            }
            let logic = Logic::named(name).unwrap();
            assert!(mutants.iter().all(|own| own.within(&logic)), "{name}");
            assert!(mutants.into_iter().any(has_feature), "{name}");
        }
    }
}
