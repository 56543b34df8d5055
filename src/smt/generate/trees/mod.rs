//! The instance generator and the mutator of Scott, Mora and Ganesh, "BanditFuzz: A Reinforcement-Learning based
//! Performance Fuzzer for SMT Solvers", section 2.2.
//!
//! The paper has grammars for floats and strings; here the operator table gives one for any logic. A construct's type
//! is its sort, and a subtree that it cannot take by position goes to its first free place of that sort.

mod grammar;

pub use grammar::{Grammar, Shape};

use super::values::ValueGenerator;
use crate::base::{Choices, Context};
use crate::smt::{Call, Head, Op, Program, Role, Sort, TermId, Value, rewrite};
use grammar::Slot;
use num_traits::Zero;
use std::collections::BTreeMap;

/// The chance that a leaf is a constant.
const CONSTANT_RATE: f64 = 0.2;

#[derive(Clone, Debug, PartialEq)]
enum Tree {
    Variable(Sort, usize),
    /// A string stands for its language where a regular expression is wanted.
    Constant(Value),
    /// A construct, by its index in the grammar, and its operands.
    Node(usize, Vec<Tree>),
}

/// The trees of a test. Each is asserted, and one check follows.
#[derive(Clone, Debug, PartialEq)]
pub struct Instance(Vec<Tree>);

/// An instance for a campaign: of the paper's two logics, unless the user names one.
pub fn standalone(choices: &mut Choices, context: &Context) -> Option<Program> {
    let papers = choices.one_of([["QF_FP", "QF_SLIA"], ["QF_SLIA", "QF_FP"]]);
    let grammar = papers.into_iter().find_map(|logic| {
        let shape = Shape {
            logic: context.logic.unwrap_or(logic).into(),
            variables: 5,
            assertions: 2,
            depth: 2,
            bits: 32,
            operators: Vec::new(),
            weights: BTreeMap::new(),
        };
        Grammar::new(shape, &[context.profile]).ok()
    })?;
    Some(grammar.program(&grammar.instance(choices)))
}

impl Grammar {
    /// A random instance of the grammar's shape.
    pub fn instance(&self, choices: &mut Choices) -> Instance {
        Instance(
            (0..self.shape.assertions)
                .map(|_| self.tree(&Slot::Any(Sort::Bool), self.shape.depth, choices))
                .collect(),
        )
    }

    fn tree(&self, slot: &Slot, depth: u32, choices: &mut Choices) -> Tree {
        let sort = match slot {
            Slot::Character => {
                return Tree::Constant(Value::String(vec![choices.one_of(*b"09AZabcz").into()]));
            }
            Slot::Literal(sort) => return constant(sort, choices, true),
            Slot::Any(sort) => sort,
        };
        let fits = |own: &Sort| own == sort && (depth > 0 || *sort == Sort::RoundingMode);
        let weights = Vec::from_iter(
            self.constructs
                .iter()
                .map(|own| if fits(&own.sort) { own.weight } else { 0.0 }),
        );
        if weights.iter().any(|&weight| weight > 0.0) {
            return self.node(choices.weighted(&weights), Vec::new(), depth, choices);
        }
        match sort {
            Sort::RegLan => constant(&Sort::String, choices, false),
            Sort::Array(_) | Sort::Seq(_) | Sort::Bool => self.variable(sort, choices),
            _ if choices.chance(CONSTANT_RATE) => constant(sort, choices, false),
            _ => self.variable(sort, choices),
        }
    }

    fn variable(&self, sort: &Sort, choices: &mut Choices) -> Tree {
        Tree::Variable(sort.clone(), choices.below(self.shape.variables as usize))
    }

    /// A node of this construct. Its operands are the first trees of `spare` that fit, and new trees for the rest.
    fn node(
        &self,
        construct: usize,
        mut spare: Vec<(&Slot, Tree)>,
        depth: u32,
        choices: &mut Choices,
    ) -> Tree {
        let child = |slot: &Slot| match spare.iter().position(|(own, _)| *own == slot) {
            Some(index) => spare.remove(index).1,
            None => self.tree(slot, depth.saturating_sub(1), choices),
        };
        Tree::Node(
            construct,
            self.constructs[construct].slots.iter().map(child).collect(),
        )
    }

    /// Puts the construct called `name` in place of another of its type, and gives that one's name too. `None` if the
    /// instance has no such other.
    pub fn mutate(
        &self,
        instance: &Instance,
        name: &str,
        choices: &mut Choices,
    ) -> Option<(Instance, &'static str)> {
        let own =
            || (0..self.constructs.len()).filter(|&index| self.constructs[index].name == name);
        let mut places = Vec::new();
        let mut pending = Vec::from_iter((0..).zip(&instance.0).map(|(at, tree)| (vec![at], tree)));
        while let Some((path, tree)) = pending.pop() {
            let Tree::Node(old, children) = tree else {
                continue;
            };
            let old = &self.constructs[*old];
            let fitting =
                own().filter(|&new| self.constructs[new].sort == old.sort && old.name != name);
            places.extend(fitting.map(|new| (path.clone(), new)));
            pending.extend(
                (0..)
                    .zip(children)
                    .map(|(at, child)| ([&path[..], &[at]].concat(), child)),
            );
        }
        let (path, new) = choices.pick(&places)?;
        let mut mutant = instance.clone();
        let mut tree: &mut Tree = &mut mutant.0[path[0]];
        for &at in &path[1..] {
            let Tree::Node(_, children) = tree else {
                return None;
            };
            tree = &mut children[at];
        }
        let Tree::Node(old, children) = tree else {
            return None;
        };
        let old = &self.constructs[*old];
        let depth = (self.shape.depth + 1).saturating_sub(path.len() as u32);
        *tree = self.node(
            *new,
            old.slots.iter().zip(std::mem::take(children)).collect(),
            depth,
            choices,
        );
        Some((mutant, old.name))
    }

    /// The program that asserts the instance's trees.
    pub fn program(&self, instance: &Instance) -> Program {
        let mut program = Program::default();
        let mut variables = BTreeMap::new();
        for tree in &instance.0 {
            let term = self
                .term(tree, &Sort::Bool, &mut program, &mut variables)
                .expect("the grammar is well sorted");
            program.calls.push(Call::assert(term));
        }
        program.calls.push(Call::check());
        rewrite::compact(&program)
    }

    fn term(
        &self,
        tree: &Tree,
        sort: &Sort,
        program: &mut Program,
        variables: &mut Variables,
    ) -> Option<TermId> {
        match tree {
            Tree::Variable(sort, number) => {
                let declare = || program.declare(Vec::new(), sort.clone(), Role::Free);
                let symbol = *variables
                    .entry((sort.clone(), *number))
                    .or_insert_with(declare);
                program.add(Head::Symbol(symbol), &[], None)
            }
            Tree::Constant(value) => {
                let literal = program.literal(value.clone())?;
                if *sort == Sort::RegLan {
                    program.apply(Op::StrToRe, &[literal])
                } else {
                    Some(literal)
                }
            }
            Tree::Node(construct, children) => {
                let construct = &self.constructs[*construct];
                let operands =
                    construct
                        .slots
                        .iter()
                        .zip(children)
                        .map(|(slot, child)| match slot {
                            Slot::Any(sort) | Slot::Literal(sort) => {
                                self.term(child, sort, program, variables)
                            }
                            Slot::Character => self.term(child, &Sort::String, program, variables),
                        });
                let operands = operands.collect::<Option<Vec<_>>>()?;
                program.add(construct.head.clone(), &operands, Some(&construct.sort))
            }
        }
    }
}

/// The symbol of each variable, by its sort and number.
type Variables = BTreeMap<(Sort, usize), crate::smt::SymbolId>;

fn constant(sort: &Sort, choices: &mut Choices, nonzero: bool) -> Tree {
    let (program, witness) = &Default::default();
    let drawn = ValueGenerator {
        choices,
        program,
        witness,
        extreme_rate: 0.0,
        unicode: false,
    }
    .of(sort);
    Tree::Constant(match drawn.expect("a sort of literals has values") {
        Value::Int(number) if nonzero && number.is_zero() => Value::Int(number + 7),
        Value::Real(number) if nonzero && number.is_zero() => {
            Value::Real(number + num_bigint::BigInt::from(7))
        }
        value => value,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::{Entropy, Family, Profile};
    use crate::smt::logic::Logic;
    use crate::smt::{CallKind, EngineKind, Feature, Smt};
    use std::collections::BTreeSet;

    fn profile() -> Profile {
        let mut profile = Profile::default();
        profile.allow(Op::ALL.iter().copied());
        profile.allow([CallKind::Assert, CallKind::Check]);
        profile.allow([EngineKind::Default]);
        profile.allow([Feature::Nonlinear, Feature::Functions]);
        profile
    }

    fn grammar(logic: &str, operators: &str) -> Result<Grammar, String> {
        let logic = logic.into();
        let operators = operators.split_whitespace().map(String::from).collect();
        let weights = BTreeMap::from([("=".into(), 3.0)]);
        Grammar::new(
            Shape {
                logic,
                variables: 5,
                assertions: 5,
                depth: 3,
                bits: 64,
                operators,
                weights,
            },
            &[&profile()],
        )
    }

    #[test]
    fn instances_and_mutants_are_legal_within_their_logic_and_every_construct_gets_in() {
        for logic in [
            "QF_FP", "QF_SLIA", "QF_S", "QF_ABV", "QF_BVFP", "QF_LIA", "QF_NRA", "QF_UF", "QF_ALL",
        ] {
            let grammar = grammar(logic, "").unwrap();
            let mut entropy = Entropy::new(1);
            // Nothing else gives an array, so `store` has no place to take.
            for name in grammar.names().into_iter().filter(|name| *name != "store") {
                let mutate = |choices: &mut Choices| {
                    grammar.mutate(&grammar.instance(choices), name, choices)
                };
                let (mutant, gone) = (0..200).find_map(|_| entropy.draw(mutate)).expect(name);
                let program = grammar.program(&mutant);
                assert_eq!(
                    Smt::validate(&program, &profile()),
                    Ok(()),
                    "{logic} {name}"
                );
                assert!(
                    Logic::of(&program).within(&Logic::named(logic).unwrap()),
                    "{}",
                    Smt::print(&program)
                );
                assert!(
                    gone != name && Smt::print(&program).contains(name),
                    "{logic} {name}"
                );
            }
        }
    }

    #[test]
    fn a_change_of_arity_drops_the_rightmost_subtree_or_grows_one() {
        let grammar = grammar("QF_FP", "fp.lt fp.isNaN").unwrap();
        let index = |name| {
            grammar
                .constructs
                .iter()
                .position(|construct| construct.name == name)
                .unwrap()
        };
        let [x, y] = [0, 1].map(|number| Tree::Variable(Sort::Bool, number));
        let mutated = |tree, name| {
            Entropy::new(1)
                .draw(|c| grammar.mutate(&Instance(vec![tree]), name, c))
                .unwrap()
                .0
                .0
        };
        let fewer = mutated(Tree::Node(index("fp.lt"), vec![x.clone(), y]), "fp.isNaN");
        assert_eq!(fewer, [Tree::Node(index("fp.isNaN"), vec![x.clone()])]);
        assert!(
            matches!(&mutated(fewer[0].clone(), "fp.lt")[0], Tree::Node(_, more) if more.len() == 2 && more[0] == x)
        );
    }

    #[test]
    fn the_users_operators_narrow_the_grammar() {
        assert_eq!(
            grammar("QF_FP", "fp.add fp.lt RTZ").unwrap().names(),
            BTreeSet::from(["RTZ", "fp.add", "fp.lt"])
        );
        assert!(
            grammar("QF_FP", "bvadd")
                .err()
                .unwrap()
                .contains("none of the constructs")
        );
        assert!(grammar("QF_FP", "fp.add").is_err() && grammar("QF_IDL", "").is_err());
    }
}
