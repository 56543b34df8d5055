//! Walks a term with an explicit stack, so that depth is no limit, and decides which operands to
//! evaluate under which bindings.

use super::cache::Cached;
use super::{Domains, Evaluator};
use crate::smt::{
    Case, Head, Interpretation, Op, Program, Quantifier, Role, SymbolId, Term, TermId, Value,
};
use rustc_hash::FxHashMap;
use std::slice;
use std::sync::Arc;

/// The steps under binders that one term may take. Other steps are not counted, since each closed
/// term is visited once.
const FUEL: usize = 20_000;
/// A quantifier with up to this many instances is evaluated on all of them.
const MAX_INSTANCES: usize = 1024;
/// Any other quantifier is tried on this many instances, in search of one that decides it.
const MAX_SAMPLES: usize = 32;

/// How deeply the calls of one function may nest on an undetermined argument.
const MAX_BLIND_DEPTH: usize = 6;

/// A value, or `None` for undetermined.
pub type Slot = Option<Arc<Value>>;

/// The interpretation under which terms are evaluated.
pub enum InterpretationRef<'a> {
    Fixed(&'a Interpretation),
    /// The evaluator adds its choices for unspecified results to this one.
    Growing(&'a mut Interpretation),
}

/// The state of one call of the evaluator.
pub struct Machine<'a> {
    pub evaluator: &'a mut Evaluator,
    pub program: &'a Program,
    pub source: InterpretationRef<'a>,
    /// Each variable's bindings, innermost last, with their serial numbers.
    bindings: FxHashMap<SymbolId, Vec<(u64, Slot)>>,
    fuel: usize,
}

/// A term whose evaluation has begun.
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

/// What a frame needs next.
enum Step<'a> {
    Visit(TermId),
    /// Evaluate the term with these variables bound to these values.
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
        source: InterpretationRef<'a>,
    ) -> Machine<'a> {
        let fuel = (FUEL + program.terms.len()).min(evaluator.steps_left(program));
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
            InterpretationRef::Fixed(interpretation) => interpretation,
            InterpretationRef::Growing(interpretation) => interpretation,
        }
    }

    pub fn domains(&self) -> Domains<'_> {
        Domains {
            program: self.program,
            interpretation: self.interpretation(),
        }
    }

    pub fn run(&mut self, root: TermId) -> Slot {
        let fuel = self.fuel;
        let value = self.walk(root);
        self.evaluator.spent += fuel - self.fuel;
        value
    }

    /// Runs `evaluate` with these variables bound. It may call `walk` again, so the stack grows as needed.
    pub fn with_bound(
        &mut self,
        variables: &[SymbolId],
        slots: Vec<Slot>,
        evaluate: impl FnOnce(&mut Self) -> Slot,
    ) -> Slot {
        if self.fuel == 0 {
            return None;
        }
        self.bind(variables, slots);
        let value = stacker::maybe_grow(256 << 10, 4 << 20, || evaluate(self));
        self.unbind(variables);
        value
    }

    fn bind(&mut self, variables: &[SymbolId], slots: Vec<Slot>) {
        self.fuel -= 1;
        self.evaluator.binding_count += 1;
        for (variable, slot) in variables.iter().zip(slots) {
            self.bindings
                .entry(*variable)
                .or_default()
                .push((self.evaluator.binding_count, slot));
        }
    }

    fn unbind(&mut self, variables: &[SymbolId]) {
        for variable in variables {
            self.bindings.entry(*variable).or_default().pop();
        }
    }

    /// The value of a term under the bindings in force.
    pub fn walk(&mut self, root: TermId) -> Slot {
        let mut frames = Vec::new();
        let mut values = Vec::new();
        self.visit(root, &mut frames, &mut values);
        while let Some(frame) = frames.last_mut() {
            self.unbind(std::mem::take(&mut frame.bound));
            match self.step(frame, &values[frame.base..]) {
                Step::Visit(term) => self.visit(term, &mut frames, &mut values),
                Step::Bind(..) if self.fuel == 0 => values.push(None),
                Step::Bind(variables, slots, body) => {
                    self.bind(variables, slots);
                    frame.bound = variables;
                    self.visit(body, &mut frames, &mut values);
                }
                Step::Done(value) => {
                    let cached = Cached {
                        binding: self.binding(frame.term),
                        value: value.clone(),
                        could_choose: self.can_choose(),
                    };
                    self.evaluator.cache.insert(frame.term, cached);
                    values.truncate(frame.base);
                    values.push(value);
                    frames.pop();
                }
            }
        }
        values.pop().flatten()
    }

    fn can_choose(&self) -> bool {
        matches!(self.source, InterpretationRef::Growing(_))
    }

    fn innermost(&self, variable: SymbolId) -> Option<&(u64, Slot)> {
        self.bindings.get(&variable)?.last()
    }

    /// The number of the newest binding among the term's free variables; 0 if it has none.
    fn binding(&self, term: TermId) -> u64 {
        let serials = self.program[term]
            .free
            .iter()
            .filter_map(|&variable| self.innermost(variable));
        serials
            .map(|(binding_count, _)| *binding_count)
            .max()
            .unwrap_or(0)
    }

    fn visit(&mut self, term: TermId, frames: &mut Vec<Frame<'a>>, values: &mut Vec<Slot>) {
        let binding = self.binding(term);
        self.fuel = self.fuel.saturating_sub(usize::from(binding != 0));
        match self.evaluator.cache.get(term) {
            Some(cached)
                if cached.binding == binding
                    && (cached.value.is_some() || cached.could_choose || !self.can_choose()) =>
            {
                values.push(cached.value.clone());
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
    fn step(&mut self, frame: &mut Frame<'a>, results: &[Slot]) -> Step<'a> {
        let program = self.program;
        let term = &program[frame.term];
        match &term.head {
            Head::Opaque(_) => return Step::Done(None),
            Head::Op(Op::Ite, _) => return self.choose_branch(term, results),
            Head::Match(cases) => return match_case(term, cases, results),
            Head::Quantifier(_)
                if let Some(&truth) = self.interpretation().presumed.get(&frame.term) =>
            {
                return Step::Done(boolean(Some(truth)));
            }
            Head::Quantifier(quantifier) => return self.instantiate(frame, quantifier, results),
            Head::Lambda(variable) => return self.tabulate(frame, variable, results),
            // A `select` on a `lambda` evaluates the body at that index, so the index sort need not
            // be small.
            Head::Op(Op::Select, _)
                if let Head::Lambda(variable) = &program[term.operands[0]].head =>
            {
                return match results {
                    [] => Step::Visit(term.operands[1]),
                    [_] => Step::Bind(
                        slice::from_ref(variable),
                        results.to_vec(),
                        program[term.operands[0]].operands[0],
                    ),
                    [.., element] => Step::Done(element.clone()),
                };
            }
            Head::Op(Op::Select, _)
                if matches!(results, [None, Some(_)]) && self.evaluator.has_lambda(program) =>
            {
                return Step::Done(self.element(term.operands[0], results[1..].to_vec()));
            }
            Head::Extension(operator, parameters) => {
                let strict = &term.operands[usize::from(operator.takes_function())..];
                return match strict.get(results.len()) {
                    Some(&operand) => Step::Visit(operand),
                    None => Step::Done(self.apply_extension(term, *operator, parameters, results)),
                };
            }
            Head::Op(op @ (Op::And | Op::Or | Op::Implies), _) => {
                let is_premise = *op == Op::Implies && results.len() < term.operands.len();
                if results.last().and_then(truth) == Some(*op != Op::And && !is_premise) {
                    return Step::Done(boolean(Some(*op != Op::And)));
                } else if results.len() == term.operands.len() {
                    return Step::Done(boolean(
                        results
                            .iter()
                            .all(Option::is_some)
                            .then_some(*op == Op::And),
                    ));
                }
            }
            _ => {}
        }
        if let Some(&operand) = term.operands.get(results.len()) {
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
                    return match results.get(term.operands.len()) {
                        Some(result) => Step::Done(result.clone()),
                        None if self.recurs_blindly(parameters, results) => Step::Done(None),
                        None => Step::Bind(parameters, results.to_vec(), *body),
                    };
                }
                Role::Free => {}
            }
        }
        Step::Done(self.apply(term, results))
    }

    /// Whether a call lies deep inside calls of the same function, and has an undetermined argument. Its recursion may
    /// then never reach a base case, and would leave no steps for the rest of the term.
    fn recurs_blindly(&self, parameters: &[SymbolId], arguments: &[Slot]) -> bool {
        let depth = |parameter| self.bindings.get(parameter).map_or(0, Vec::len);
        arguments.contains(&None) && parameters.first().map(depth) > Some(MAX_BLIND_DEPTH)
    }

    fn choose_branch(&self, term: &Term, results: &[Slot]) -> Step<'a> {
        match (results.first().and_then(truth), results) {
            (Some(condition), [_]) => Step::Visit(term.operands[if condition { 1 } else { 2 }]),
            (Some(_), [_, branch]) => Step::Done(branch.clone()),
            (None, [] | [_] | [_, Some(_)]) => Step::Visit(term.operands[results.len()]),
            (None, [_, Some(first), Some(second)])
                if self.domains().equal(&term.sort, first, second) == Some(true) =>
            {
                Step::Done(Some(first.clone()))
            }
            _ => Step::Done(None),
        }
    }

    /// Evaluates a quantifier. The body is first tried with its variables undetermined: a value
    /// that it has then holds for all instances.
    fn instantiate(
        &mut self,
        frame: &mut Frame<'a>,
        quantifier: &'a Quantifier,
        results: &[Slot],
    ) -> Step<'a> {
        let variables = &quantifier.variables;
        let body = self.program[frame.term].operands[0];
        let Some((last, earlier)) = results.split_last() else {
            return Step::Bind(variables, vec![None; variables.len()], body);
        };
        if truth(last).is_some_and(|truth| earlier.is_empty() || truth != quantifier.universal) {
            return Step::Done(last.clone());
        }
        let instances = frame.instances.get_or_insert_with(|| {
            Box::new(self.instances(variables, Some((quantifier.universal, body))))
        });
        if earlier.len() == instances.count {
            let settled = instances.exhaustive && results[1..].iter().all(Option::is_some);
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
        results: &[Slot],
    ) -> Step<'a> {
        let variables = slice::from_ref(variable);
        let instances = frame
            .instances
            .get_or_insert_with(|| Box::new(self.instances(variables, None)));
        if !instances.exhaustive || results.last().is_some_and(Option::is_none) {
            return Step::Done(None);
        }
        let indices = &instances.domains[0];
        if let Some(index) = indices.get(results.len()) {
            return Step::Bind(
                variables,
                vec![Some(index.clone())],
                self.program[frame.term].operands[0],
            );
        }
        let mut entries = indices
            .iter()
            .zip(results.iter().flatten())
            .map(|(at, value)| (Value::clone(at), Value::clone(value)));
        let array = entries
            .next()
            .map(|(_, first)| Value::Array(Box::new(first), entries.collect()));
        Step::Done(array.and_then(|array| self.within_limits(array)))
    }

    /// The values to try for the variables. For a quantifier, `quantified` says whether it is
    /// universal, and gives its body, whose guard may leave few values.
    fn instances(
        &mut self,
        variables: &[SymbolId],
        quantified: Option<(bool, TermId)>,
    ) -> Instances {
        let domains = self.domains();
        let mut exhaustive = true;
        let values = variables.iter().map(|&variable| {
            let sort = &self.program[variable].sort;
            let guarded_values = quantified
                .and_then(|(universal, body)| self.guarded_values(variable, universal, body));
            let values = guarded_values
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
        exhaustive &= count <= MAX_INSTANCES;
        Instances {
            domains,
            count: if exhaustive {
                count
            } else {
                count.min(MAX_SAMPLES)
            },
            exhaustive,
        }
    }
}

fn match_case<'a>(term: &Term, cases: &'a [Case], results: &[Slot]) -> Step<'a> {
    let [Some(matched)] = results else {
        return if results.is_empty() {
            Step::Visit(term.operands[0])
        } else {
            Step::Done(results.get(1).cloned().flatten())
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
