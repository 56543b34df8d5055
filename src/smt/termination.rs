//! Proves that recursive definitions end on all arguments. Such definitions have exactly one solution under any
//! interpretation of the other symbols, so they add no constraint and mean the same to every solver.
//!
//! The proof is a lexicographic measure over the positions of the arguments. An argument may get structurally smaller,
//! or step towards a bound, where the conditions around the call show that it does.

use super::eval::Comparison;
use super::{Head, Op, Program, Role, SymbolId, TermId, Value};
use num_bigint::BigInt;
use num_traits::{One, Signed, Zero};
use rustc_hash::{FxHashMap, FxHashSet};

/// The most steps of one proof. A body with shared terms can have exponentially many paths to a call.
const MAX_STEPS: usize = 100_000;

/// What holds wherever a term is evaluated.
#[derive(Clone, Copy)]
enum Fact {
    Truth(TermId, bool),
    /// A `match` found this constructor.
    Constructor(TermId, u32),
    /// A `match` bound the variable to a field of the term.
    Field(SymbolId, TermId),
}

/// One call in the body of a definition.
struct RecursiveCall<'p> {
    program: &'p Program,
    caller: SymbolId,
    parameters: &'p [SymbolId],
    callee: SymbolId,
    arguments: &'p [TermId],
    facts: Vec<Fact>,
}

/// How an argument can approach an end.
#[derive(Clone, Copy, PartialEq)]
enum Measure {
    /// A datatype's value, a string, a sequence or a bit-vector gets smaller.
    Size,
    /// An integer falls while it is above a bound.
    Falling,
    /// An integer rises while it is below a bound.
    Rising,
}

impl Program {
    /// Whether every recursive definition provably ends on all arguments. It is true if there is none.
    pub fn recursion_ends(&self) -> bool {
        !self.has_recursion() || calls(self).is_some_and(have_a_measure)
    }
}

/// All calls of defined functions in the bodies of definitions; `None` if they are too many.
fn calls(program: &Program) -> Option<Vec<RecursiveCall<'_>>> {
    let mut has_call: Vec<bool> = Vec::with_capacity(program.terms.len());
    for term in &program.terms {
        let inner = term.operands.iter().any(|id| has_call[id.0 as usize]);
        has_call.push(inner || callee(program, &term.head).is_some());
    }
    let mut calls = Vec::new();
    let mut steps = 0;
    for caller in program.symbol_ids() {
        let Role::Defined {
            parameters, body, ..
        } = &program[caller].role
        else {
            continue;
        };
        let mut pending = vec![(*body, Vec::new())];
        while let Some((id, facts)) = pending.pop() {
            let term = &program[id];
            for (position, &operand) in term.operands.iter().enumerate() {
                if has_call[operand.0 as usize] {
                    let inner = [&facts[..], &facts_at(program, id, position)].concat();
                    steps += 1 + inner.len();
                    if steps > MAX_STEPS {
                        return None;
                    }
                    pending.push((operand, inner));
                }
            }
            calls.extend(callee(program, &term.head).map(|callee| RecursiveCall {
                program,
                caller,
                parameters,
                callee,
                arguments: &term.operands,
                facts,
            }));
        }
    }
    Some(calls)
}

fn callee(program: &Program, head: &Head) -> Option<SymbolId> {
    match *head {
        Head::Symbol(id) if matches!(program[id].role, Role::Defined { .. }) => Some(id),
        _ => None,
    }
}

/// What holds whenever the operand at `position` matters to the term's value.
fn facts_at(program: &Program, id: TermId, position: usize) -> Vec<Fact> {
    const MAX_CONDITIONS: usize = 64;
    let term = &program[id];
    let earlier = term.operands[..position]
        .iter()
        .copied()
        .take(MAX_CONDITIONS);
    let mut pending = match &term.head {
        Head::Op(Op::Ite, _) if position > 0 => vec![(term.operands[0], position == 1)],
        Head::Op(Op::And | Op::Implies, _) => earlier.map(|id| (id, true)).collect(),
        Head::Op(Op::Or, _) => earlier.map(|id| (id, false)).collect(),
        Head::Match(cases) if position > 0 => {
            let case = &cases[position - 1];
            let matched = term.operands[0];
            let Some(constructor) = case.constructor else {
                return Vec::new();
            };
            let fields = case.variables.iter().map(|&own| Fact::Field(own, matched));
            return fields
                .chain([Fact::Constructor(matched, constructor)])
                .collect();
        }
        _ => Vec::new(),
    };
    let mut facts = Vec::new();
    for _ in 0..MAX_CONDITIONS {
        let Some((id, truth)) = pending.pop() else {
            break;
        };
        let operands = program[id].operands.iter().take(MAX_CONDITIONS);
        match (program[id].op(), truth) {
            (Some(Op::Not), _) => pending.extend(operands.map(|&id| (id, !truth))),
            (Some(Op::And), true) | (Some(Op::Or), false) => {
                pending.extend(operands.map(|&id| (id, truth)))
            }
            _ => facts.push(Fact::Truth(id, truth)),
        }
    }
    facts
}

/// Whether no endless chain of these calls exists. In each group of functions that call each other, some measure must
/// never grow. The calls that lessen it can then occur only finitely often, and the rest are examined alike.
fn have_a_measure(calls: Vec<RecursiveCall>) -> bool {
    let mut pending = vec![calls];
    let mut steps = 0;
    while let Some(calls) = pending.pop() {
        let Some(first) = calls.first().map(|call| call.caller) else {
            continue;
        };
        steps += calls.len();
        if steps > MAX_STEPS {
            return false;
        }
        let callees = reachable(first, calls.iter().map(|call| (call.caller, call.callee)));
        let callers = reachable(first, calls.iter().map(|call| (call.callee, call.caller)));
        let in_group = |id: &SymbolId| callees.contains(id) && callers.contains(id);
        let (mut group, others): (Vec<_>, Vec<_>) =
            calls.into_iter().partition(|call| in_group(&call.caller));
        pending.push(others);
        group.retain(|call| in_group(&call.callee));
        let Some(arity) = group.first().map(|call| call.arguments.len()) else {
            continue;
        };
        let is_fixed = |position| group.iter().all(|call| call.keeps(position));
        let fixed = Vec::from_iter((0..arity).filter(|&position| is_fixed(position)));
        let mut measures = (0..arity)
            .filter(|position| !fixed.contains(position))
            .flat_map(|position| {
                [Measure::Size, Measure::Falling, Measure::Rising]
                    .map(|measure| (position, measure))
            });
        let never_grows = |&(position, measure): &(usize, Measure)| {
            let mut calls = group.iter();
            calls.all(|call| call.keeps(position) || call.lessens(position, measure, &fixed))
        };
        let Some((position, _)) = measures.find(never_grows) else {
            return false;
        };
        group.retain(|call| call.keeps(position));
        pending.push(group);
    }
    true
}

/// `start`, and all that these edges lead to from it.
fn reachable(
    start: SymbolId,
    edges: impl Iterator<Item = (SymbolId, SymbolId)>,
) -> FxHashSet<SymbolId> {
    let mut successors = FxHashMap::<_, Vec<_>>::default();
    edges.for_each(|(from, to)| successors.entry(from).or_default().push(to));
    let mut reached = FxHashSet::default();
    let mut pending = vec![start];
    while let Some(id) = pending.pop() {
        reached.insert(id);
        pending.extend(successors.remove(&id).into_iter().flatten());
    }
    reached
}

impl RecursiveCall<'_> {
    fn is_parameter(&self, id: TermId, position: usize) -> bool {
        let parameter = self.parameters.get(position);
        parameter.is_some_and(|&own| self.program[id].head == Head::Symbol(own))
    }

    /// Whether the argument at `position` is the caller's parameter at that position.
    fn keeps(&self, position: usize) -> bool {
        let argument = self.arguments.get(position);
        argument.is_some_and(|&id| self.is_parameter(id, position))
    }

    /// `fixed` are the positions that no call of the group changes.
    fn lessens(&self, position: usize, measure: Measure, fixed: &[usize]) -> bool {
        let Some(&argument) = self.arguments.get(position) else {
            return false;
        };
        if measure == Measure::Size {
            return self.is_part(argument, position) || self.is_shortened(argument, position);
        }
        let is_own = |id| self.is_parameter(id, position);
        let term = &self.program[argument];
        let step = match (term.op(), &term.operands[..]) {
            (Some(Op::Sub), &[a, b]) if is_own(a) => self.integer(b).map(|step| -step),
            (Some(Op::Add), &[a, b]) if is_own(a) => self.integer(b).cloned(),
            (Some(Op::Add), &[a, b]) if is_own(b) => self.integer(a).cloned(),
            (Some(Op::IntDiv), &[a, b]) if is_own(a) && self.is_positive(is_own) => {
                let divides = self.integer(b).is_some_and(|by| *by > BigInt::one());
                divides.then(|| (-1).into())
            }
            _ => None,
        };
        let mut comparisons = self.comparisons();
        match (step, measure) {
            (Some(step), Measure::Falling) if step.is_negative() => {
                comparisons.any(|it| is_own(it.high) && self.is_constant(it.low, fixed))
            }
            (Some(step), Measure::Rising) if step.is_positive() => {
                comparisons.any(|it| is_own(it.low) && self.is_constant(it.high, fixed))
            }
            _ => false,
        }
    }

    fn integer(&self, id: TermId) -> Option<&BigInt> {
        match &self.program[id].head {
            Head::Literal(value) if let Value::Int(number) = &**value => Some(number),
            _ => None,
        }
    }

    fn truths(&self) -> impl Iterator<Item = (TermId, bool)> {
        self.facts.iter().filter_map(|fact| match *fact {
            Fact::Truth(id, truth) => Some((id, truth)),
            _ => None,
        })
    }

    fn comparisons(&self) -> impl Iterator<Item = Comparison> {
        self.truths()
            .flat_map(|(id, truth)| Comparison::of(&self.program[id], truth))
    }

    /// Whether some term for which `is_subject` holds is known to be above 0.
    fn is_positive(&self, is_subject: impl Fn(TermId) -> bool) -> bool {
        self.comparisons().any(|it| {
            let low = self.integer(it.low);
            is_subject(it.high)
                && low.is_some_and(|low| low.is_positive() || (it.strict && low.is_zero()))
        })
    }

    /// The terms from which a term for which `is_subject` holds is known to differ.
    fn unequal(&self, is_subject: impl Fn(TermId) -> bool) -> Vec<TermId> {
        let other = |(id, truth): (TermId, bool)| match (
            self.program[id].op(),
            truth,
            &self.program[id].operands[..],
        ) {
            (Some(Op::Eq), false, &[a, b]) | (Some(Op::Distinct), true, &[a, b]) => {
                is_subject(a).then_some(b).or(is_subject(b).then_some(a))
            }
            _ => None,
        };
        self.truths().filter_map(other).collect()
    }

    /// Whether the term has one value throughout a chain of calls.
    fn is_constant(&self, id: TermId, fixed: &[usize]) -> bool {
        let program = self.program;
        let is_fixed = |variable| {
            fixed
                .iter()
                .any(|&at| self.parameters.get(at) == Some(variable))
        };
        let mut parts = program.needed([id]).into_iter();
        program[id].free.iter().all(is_fixed)
            && parts.all(|part| callee(program, &program[part].head).is_none())
    }

    /// Whether the term is a field of the parameter, or a field of such a field.
    fn is_part(&self, mut id: TermId, position: usize) -> bool {
        for _ in 0..=self.facts.len() + 8 {
            let term = &self.program[id];
            let whole = match term.head {
                // On another constructor a selector may give anything, even a larger value.
                Head::Selector(constructor, _) => {
                    Some(term.operands[0]).filter(|&whole| self.has_constructor(whole, constructor))
                }
                Head::Symbol(variable) => self.facts.iter().find_map(|fact| match *fact {
                    Fact::Field(own, whole) if own == variable => Some(whole),
                    _ => None,
                }),
                _ => None,
            };
            match whole {
                Some(whole) if self.is_parameter(whole, position) => return true,
                Some(whole) => id = whole,
                None => break,
            }
        }
        false
    }

    /// Whether two chains of selectors are the same. The reader does not merge equal terms.
    fn are_same(&self, mut a: TermId, mut b: TermId) -> bool {
        loop {
            let [first, second] = [a, b].map(|id| &self.program[id]);
            match (&first.operands[..], &second.operands[..]) {
                _ if first == second => return true,
                (&[x], &[y])
                    if matches!(first.head, Head::Selector(..)) && first.head == second.head =>
                {
                    (a, b) = (x, y)
                }
                _ => return false,
            }
        }
    }

    fn has_constructor(&self, id: TermId, constructor: u32) -> bool {
        let program = self.program;
        let is_tested = |index, wanted| {
            self.facts.iter().any(|fact| match *fact {
                Fact::Truth(test, truth) => {
                    truth == wanted
                        && program[test].head == Head::Tester(index)
                        && self.are_same(program[test].operands[0], id)
                }
                Fact::Constructor(matched, own) => {
                    wanted && own == index && self.are_same(matched, id)
                }
                Fact::Field(..) => false,
            })
        };
        let unequal = self.unequal(|other| self.are_same(other, id));
        let is_excluded = |index| {
            let is_bare = |&other: &TermId| {
                program[other].head == Head::Constructor(index)
                    && program[other].operands.is_empty()
            };
            index == constructor || is_tested(index, false) || unequal.iter().any(is_bare)
        };
        is_tested(constructor, true)
            || (0..program.constructors(&program[id].sort).len() as u32).all(is_excluded)
    }

    /// Whether the term is the parameter without its first elements, or a bit-vector parameter less one, and the
    /// parameter is not empty or zero.
    fn is_shortened(&self, id: TermId, position: usize) -> bool {
        let program = self.program;
        let is_own = |id| self.is_parameter(id, position);
        let is_length = |id: TermId| {
            matches!(program[id].op(), Some(Op::StrLen | Op::SeqLen))
                && is_own(program[id].operands[0])
        };
        let bits = |id: TermId| match &program[id].head {
            Head::Literal(value) if let Value::BitVec(_, bits) = &**value => Some(bits),
            _ => None,
        };
        let is_least = |&id: &TermId| match &program[id].head {
            Head::Literal(value) if let Value::String(text) = &**value => text.is_empty(),
            Head::Op(Op::SeqEmpty, _) => true,
            _ => bits(id).is_some_and(Zero::is_zero) || self.integer(id).is_some_and(Zero::is_zero),
        };
        let shortens = match (program[id].op(), &program[id].operands[..]) {
            (Some(Op::StrSubstr | Op::SeqExtract), &[whole, start, _]) => {
                is_own(whole) && self.integer(start).is_some_and(Signed::is_positive)
            }
            (Some(Op::BvSub), &[whole, step]) => {
                is_own(whole) && bits(step).is_some_and(One::is_one)
            }
            _ => false,
        };
        let unequal = self.unequal(|id| is_own(id) || is_length(id));
        shortens && (unequal.iter().any(is_least) || self.is_positive(is_length))
    }
}

#[cfg(test)]
mod tests {
    use crate::smt::Smt;
    use crate::testing::parse;

    fn ends(definition: &str) -> bool {
        let list = "(declare-datatype L ((nil) (one (only Int)) (cons (hd Int) (tl L))))(declare-const c Int)";
        parse::<Smt>(&format!("{list}{definition}")).recursion_ends()
    }

    #[test]
    fn a_measure_is_found() {
        for definition in [
            "((n Int)) Int (ite (<= n c) 0 (+ (f (- n 1)) (f (+ n (- 2)))))",
            "((i Int) (end Int)) Bool (or (>= i end) (f (+ i 1) end))",
            "((n Int)) Int (ite (> n 0) (f (div n 2)) 0)",
            "((m Int) (n Int)) Int (ite (<= m 0) n (ite (<= n 0) (f (- m 1) 1) (f (- m 1) (f m (- n 1)))))",
            "((l L)) Int (match l (((cons h t) (f t)) (other 0)))",
            "((l L)) Bool (and ((_ is cons) l) ((_ is cons) (tl l)) (f (tl (tl l))))",
            "((l L)) Int (ite (or (= l nil) ((_ is one) l)) 0 (f (tl l)))",
            "((l L)) Bool (=> ((_ is cons) l) (forall ((k Int)) (or (< k 0) (f (tl l)))))",
            "((s String)) Int (ite (= s \"\") 0 (f (str.substr s 1 c)))",
            "((s (Seq Int))) Int (ite (> (seq.len s) 0) (f (seq.extract s 1 9)) 0)",
            "((b (_ BitVec 8))) Int (ite (= b #x00) 0 (f (bvsub b #x01)))",
        ] {
            assert!(
                ends(&format!("(define-fun-rec f {definition})")),
                "{definition}"
            );
        }
        assert!(ends(
            "(define-funs-rec ((f ((n Int)) Int) (g ((n Int)) Int)) ((g n) (ite (< n 1) 0 (f (- n 1)))))
             (define-fun-rec h ((i Int)) Int (ite (< i 9) (+ (f i) (h (+ i 1))) 0))"
        ));
    }

    #[test]
    fn an_endless_definition_has_none() {
        for definition in [
            "((n Int)) Int (+ 1 (f n))",
            "() Int (+ 1 f)",
            "((n Int)) Int (ite (= n 0) 0 (+ 1 (f (- n 1))))",
            "((n Int)) Int (ite (<= n 0) (f (- n 1)) 0)",
            "((n Int)) Int (ite (<= n 0) 0 (f (- n 0)))",
            "((n Int)) Int (ite (>= n 0) (f (div n 2)) 0)",
            "((n Int)) Int (ite (< 0 n 9) (+ (f (- n 1)) (f (+ n 1))) 0)",
            "((i Int) (end Int)) Int (ite (< i end) (f (+ i 1) (+ end 1)) 0)",
            "((i Int)) Bool (forall ((k Int)) (=> (< i k) (f (+ i 1))))",
            "((n Int)) Bool (and (not (f (- n 1))) (xor (> n 0) true))",
            "((m Int) (n Int)) Int (ite (and (> m 0) (> n 0)) (+ (f (- m 1) (+ n 1)) (f (+ m 1) (- n 1))) 0)",
            "((l L)) Int (ite (= l nil) 0 (+ 1 (f (tl l))))",
            "((l L)) Int (ite ((_ is cons) l) (f (tl (tl l))) 0)",
            "((l L)) Int (match l ((nil 0) (other (f other))))",
            "((s String)) Int (ite (= s \"a\") 0 (f (str.substr s 1 c)))",
            "((b (_ BitVec 8))) Int (ite (= b #x00) 0 (f (bvsub b #x02)))",
        ] {
            assert!(
                !ends(&format!("(define-fun-rec f {definition})")),
                "{definition}"
            );
        }
        assert!(!ends(
            "(define-funs-rec ((f ((n Int)) Int) (g ((n Int)) Int)) ((g (+ n 1)) (ite (< n 1) 0 (f (- n 1)))))"
        ));
    }
}
