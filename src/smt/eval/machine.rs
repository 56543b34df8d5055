//! Walks a term with a stack of its own, and decides which operands to evaluate under which bindings.

use super::{Domains, Evaluator};
use crate::smt::{
    Case, Head, Interpretation, Op, Program, Quantifier, Role, SymbolId, Term, TermId, Value,
};
use rustc_hash::FxHashMap;
use std::slice;
use std::sync::Arc;

/// Steps under binders, for one term. Other steps are free, since each closed term is visited once.
const FUEL: usize = 20_000;
/// The most instances of a quantifier that are tried when they are all there are, and when they are only a sample.
const INSTANCES: usize = 1024;
const SAMPLES: usize = 32;

/// A value, or `None` for undetermined.
pub type Slot = Option<Arc<Value>>;

#[derive(Clone)]
pub struct Memo {
    /// The newest binding among the term's variables, which fixes all the others. 0 for a closed term.
    binding: u64,
    value: Slot,
    /// Whether choices were allowed. If not, they may yet determine the value.
    chosen: bool,
}

pub enum Source<'a> {
    Fixed(&'a Interpretation),
    Growing(&'a mut Interpretation),
}

pub struct Machine<'a> {
    pub evaluator: &'a mut Evaluator,
    pub program: &'a Program,
    pub source: Source<'a>,
    /// Each variable's bindings, innermost last, with their serial numbers.
    bindings: FxHashMap<SymbolId, Vec<(u64, Slot)>>,
    fuel: usize,
}

struct Frame<'a> {
    term: TermId,
    /// Where the values that it has asked for start, on the stack of values.
    base: usize,
    /// The variables that it has bound for the term that it is waiting for.
    bound: &'a [SymbolId],
    instances: Option<Box<Instances>>,
}

/// The values that a quantifier's variables run through.
struct Instances {
    domains: Vec<Vec<Arc<Value>>>,
    count: usize,
    exhaustive: bool,
}

enum Step<'a> {
    Visit(TermId),
    Bind(&'a [SymbolId], Vec<Slot>, TermId),
    Done(Slot),
}

pub fn truth(slot: &Slot) -> Option<bool> {
    slot.as_ref()?.as_bool()
}

fn boolean(truth: Option<bool>) -> Slot {
    truth.map(|truth| Arc::new(Value::Bool(truth)))
}

impl<'a> Machine<'a> {
    pub fn new(
        evaluator: &'a mut Evaluator,
        program: &'a Program,
        source: Source<'a>,
    ) -> Machine<'a> {
        let fuel = (FUEL + program.terms.len()).min(evaluator.credit(program));
        Machine {
            evaluator,
            program,
            source,
            bindings: FxHashMap::default(),
            fuel,
        }
    }

    pub fn interpretation(&self) -> &Interpretation {
        match &self.source {
            Source::Fixed(interpretation) => interpretation,
            Source::Growing(interpretation) => interpretation,
        }
    }

    pub fn domains(&self) -> Domains<'_> {
        Domains {
            program: self.program,
            interpretation: self.interpretation(),
        }
    }

    pub fn run(&mut self, root: TermId) -> Slot {
        let (mut frames, mut values, fuel) = (Vec::new(), Vec::new(), self.fuel);
        self.visit(root, &mut frames, &mut values);
        while let Some(frame) = frames.last_mut() {
            for variable in std::mem::take(&mut frame.bound) {
                self.bindings.entry(*variable).or_default().pop();
            }
            match self.step(frame, &values[frame.base..]) {
                Step::Visit(term) => self.visit(term, &mut frames, &mut values),
                Step::Bind(..) if self.fuel == 0 => values.push(None),
                Step::Bind(variables, slots, body) => {
                    self.fuel -= 1;
                    self.evaluator.serial += 1;
                    for (variable, slot) in variables.iter().zip(slots) {
                        self.bindings
                            .entry(*variable)
                            .or_default()
                            .push((self.evaluator.serial, slot));
                    }
                    frame.bound = variables;
                    self.visit(body, &mut frames, &mut values);
                }
                Step::Done(value) => {
                    let memo = Memo {
                        binding: self.binding(frame.term),
                        value: value.clone(),
                        chosen: self.chooses(),
                    };
                    self.evaluator.memo[frame.term.0 as usize] = Some(memo);
                    values.truncate(frame.base);
                    values.push(value);
                    frames.pop();
                }
            }
        }
        self.evaluator.spent += fuel - self.fuel;
        values.pop().flatten()
    }

    fn chooses(&self) -> bool {
        matches!(self.source, Source::Growing(_))
    }

    fn innermost(&self, variable: SymbolId) -> Option<&(u64, Slot)> {
        self.bindings.get(&variable)?.last()
    }

    fn binding(&self, term: TermId) -> u64 {
        let serials = self.program[term]
            .free
            .iter()
            .filter_map(|&variable| self.innermost(variable));
        serials.map(|(serial, _)| *serial).max().unwrap_or(0)
    }

    fn visit(&mut self, term: TermId, frames: &mut Vec<Frame<'a>>, values: &mut Vec<Slot>) {
        let binding = self.binding(term);
        self.fuel = self.fuel.saturating_sub(usize::from(binding != 0));
        match &self.evaluator.memo[term.0 as usize] {
            Some(memo)
                if memo.binding == binding
                    && (memo.value.is_some() || memo.chosen || !self.chooses()) =>
            {
                values.push(memo.value.clone());
            }
            _ => frames.push(Frame {
                term,
                base: values.len(),
                bound: &[],
                instances: None,
            }),
        }
    }

    /// What a frame does next, given the values that it has so far.
    fn step(&mut self, frame: &mut Frame<'a>, got: &[Slot]) -> Step<'a> {
        let program = self.program;
        let term = &program[frame.term];
        match &term.head {
            Head::Opaque(_) => return Step::Done(None),
            Head::Op(Op::Ite, _) => return self.choose_branch(term, got),
            Head::Match(cases) => return match_case(term, cases, got),
            Head::Quantifier(_)
                if let Some(&truth) = self.interpretation().presumed.get(&frame.term) =>
            {
                return Step::Done(boolean(Some(truth)));
            }
            Head::Quantifier(quantifier) => return self.instantiate(frame, quantifier, got),
            Head::Lambda(variable) => return self.tabulate(frame, variable, got),
            // This way the index sort need not be small.
            Head::Op(Op::Select, _)
                if let Head::Lambda(variable) = &program[term.operands[0]].head =>
            {
                return match got {
                    [] => Step::Visit(term.operands[1]),
                    [_] => Step::Bind(
                        slice::from_ref(variable),
                        got.to_vec(),
                        program[term.operands[0]].operands[0],
                    ),
                    [.., element] => Step::Done(element.clone()),
                };
            }
            Head::Op(op @ (Op::And | Op::Or | Op::Implies), _) => {
                let is_premise = *op == Op::Implies && got.len() < term.operands.len();
                if got.last().and_then(truth) == Some(*op != Op::And && !is_premise) {
                    return Step::Done(boolean(Some(*op != Op::And)));
                } else if got.len() == term.operands.len() {
                    return Step::Done(boolean(
                        got.iter().all(Option::is_some).then_some(*op == Op::And),
                    ));
                }
            }
            _ => {}
        }
        if let Some(&operand) = term.operands.get(got.len()) {
            return Step::Visit(operand);
        }
        if let Head::Symbol(symbol) = term.head {
            match &program[symbol].role {
                Role::Bound => {
                    return Step::Done(self.innermost(symbol).and_then(|(_, slot)| slot.clone()));
                }
                Role::Defined {
                    parameters, body, ..
                } => {
                    return match got.get(term.operands.len()) {
                        Some(result) => Step::Done(result.clone()),
                        None => Step::Bind(parameters, got.to_vec(), *body),
                    };
                }
                Role::Free => {}
            }
        }
        Step::Done(self.apply(term, got))
    }

    fn choose_branch(&self, term: &Term, got: &[Slot]) -> Step<'a> {
        match (got.first().and_then(truth), got) {
            (Some(condition), [_]) => Step::Visit(term.operands[if condition { 1 } else { 2 }]),
            (Some(_), [_, branch]) => Step::Done(branch.clone()),
            (None, [] | [_] | [_, Some(_)]) => Step::Visit(term.operands[got.len()]),
            (None, [_, Some(first), Some(second)])
                if self.domains().equal(&term.sort, first, second) == Some(true) =>
            {
                Step::Done(Some(first.clone()))
            }
            _ => Step::Done(None),
        }
    }

    /// First tries the body with its variables undetermined, which settles it for all values or for none.
    fn instantiate(
        &mut self,
        frame: &mut Frame<'a>,
        quantifier: &'a Quantifier,
        got: &[Slot],
    ) -> Step<'a> {
        let (variables, body) = (&quantifier.variables, self.program[frame.term].operands[0]);
        let Some((last, earlier)) = got.split_last() else {
            return Step::Bind(variables, vec![None; variables.len()], body);
        };
        if truth(last).is_some_and(|truth| earlier.is_empty() || truth != quantifier.universal) {
            return Step::Done(last.clone());
        }
        let instances = frame.instances.get_or_insert_with(|| {
            Box::new(self.instances(variables, Some((quantifier.universal, body))))
        });
        if earlier.len() == instances.count {
            let settled = instances.exhaustive && got[1..].iter().all(Option::is_some);
            return Step::Done(boolean(settled.then_some(quantifier.universal)));
        } else if self.fuel == 0 {
            return Step::Done(None);
        }
        let mut rest = earlier.len();
        let slots = instances.domains.iter().map(|domain| {
            let digit = rest.checked_rem(domain.len())?;
            rest /= domain.len();
            Some(domain[digit].clone())
        });
        Step::Bind(variables, slots.collect(), body)
    }

    /// A lambda has a value if its body has one at every index.
    fn tabulate(
        &mut self,
        frame: &mut Frame<'a>,
        variable: &'a SymbolId,
        got: &[Slot],
    ) -> Step<'a> {
        let variables = slice::from_ref(variable);
        let instances = frame
            .instances
            .get_or_insert_with(|| Box::new(self.instances(variables, None)));
        if !instances.exhaustive || got.last().is_some_and(Option::is_none) {
            return Step::Done(None);
        }
        let indices = &instances.domains[0];
        if let Some(index) = indices.get(got.len()) {
            return Step::Bind(
                variables,
                vec![Some(index.clone())],
                self.program[frame.term].operands[0],
            );
        }
        let mut entries = indices
            .iter()
            .zip(got.iter().flatten())
            .map(|(at, value)| (Value::clone(at), Value::clone(value)));
        let array = entries
            .next()
            .map(|(_, first)| Value::Array(Box::new(first), entries.collect()));
        Step::Done(array.and_then(|array| self.afford(array)))
    }

    /// `quantified` is whether the variables are universal, and the body, whose guard may leave them few values.
    fn instances(
        &mut self,
        variables: &[SymbolId],
        quantified: Option<(bool, TermId)>,
    ) -> Instances {
        let (domains, mut exhaustive) = (self.domains(), true);
        let values = variables.iter().map(|&variable| {
            let sort = &self.program[variable].sort;
            let guarded =
                quantified.and_then(|(universal, body)| self.guarded(variable, universal, body));
            let values = guarded
                .or_else(|| domains.members(sort))
                .unwrap_or_else(|| {
                    exhaustive = false;
                    domains.samples(sort)
                });
            values.into_iter().map(Arc::new).collect()
        });
        let domains: Vec<Vec<_>> = values.collect();
        self.fuel = self.fuel.saturating_sub(domains.iter().map(Vec::len).sum());
        let count = domains.iter().fold(1usize, |count, domain| {
            count.saturating_mul(domain.len().max(1))
        });
        exhaustive &= count <= INSTANCES;
        Instances {
            domains,
            count: if exhaustive {
                count
            } else {
                count.min(SAMPLES)
            },
            exhaustive,
        }
    }
}

fn match_case<'a>(term: &Term, cases: &'a [Case], got: &[Slot]) -> Step<'a> {
    let [Some(matched)] = got else {
        return if got.is_empty() {
            Step::Visit(term.operands[0])
        } else {
            Step::Done(got.get(1).cloned().flatten())
        };
    };
    let Value::Data(constructor, fields) = &**matched else {
        return Step::Done(None);
    };
    let mut bodies = cases.iter().zip(&term.operands[1..]);
    let Some((case, &body)) =
        bodies.find(|(case, _)| case.constructor.is_none_or(|own| own == *constructor))
    else {
        return Step::Done(None);
    };
    let slots = match case.constructor {
        Some(_) => fields
            .iter()
            .map(|field| Some(Arc::new(field.clone())))
            .collect(),
        None => vec![Some(matched.clone())],
    };
    Step::Bind(&case.variables, slots, body)
}
