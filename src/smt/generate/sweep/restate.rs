//! Wraps a term in other constructs that keep its value, so that a solver must reach the same answer by other code.

use super::pins::PinEncoding;
use super::{Sweep, TermUnderTest};
use crate::smt::eval::Domains;
use crate::smt::{
    Case, Constructor, Feature, Head, Op, Quantifier, Role, Sort, SortDecl, SortId, SymbolId,
    TermId, Value,
};
use std::sync::Arc;

/// A term in which a new bound variable stands for one of its constants.
struct Abstraction {
    variable: SymbolId,
    /// The variable, as a term.
    bound: TermId,
    body: TermId,
    /// The constant that it stands for.
    argument: TermId,
}

/// Wraps the term in one more construct, and adds to its facts what that needs.
type EquivalentRewrite<'a, 'c> = fn(&mut Sweep<'a, 'c>, &mut TermUnderTest) -> Option<TermId>;

impl<'a, 'c> Sweep<'a, 'c> {
    /// The subject wrapped one to three times.
    pub(super) fn restated(&mut self, mut subject: TermUnderTest) -> Option<TermUnderTest> {
        let ways: [EquivalentRewrite<'a, 'c>; 9] = [
            Self::through_ite_branch,
            Self::through_array,
            Self::through_sequence,
            Self::through_datatype,
            Self::through_lambda,
            Self::through_recursion,
            Self::through_recursion,
            Self::through_quantifier,
            Self::through_quantifier,
        ];
        for _ in 0..self.builder.choices.one_of([1, 1, 1, 2, 2, 3]) {
            subject.term =
                (0..8).find_map(|_| self.builder.choices.one_of(ways)(self, &mut subject))?;
        }
        Some(subject)
    }

    /// A literal with this value, or a constant that the subject's facts hold to it.
    fn known(&mut self, subject: &mut TermUnderTest, sort: &Sort, value: Value) -> Option<TermId> {
        if self.builder.choices.chance(0.4) {
            return self.builder.term_with_value(sort, &value);
        }
        let constant = self.builder.fresh_constant(sort, value.clone())?;
        let how = self.builder.choices.one_of([
            PinEncoding::Equality,
            PinEncoding::Inequalities,
            PinEncoding::Inequalities,
        ]);
        subject.facts.extend(self.pin(constant, &value, how)?);
        Some(constant)
    }

    /// A term for any value of the sort, for a place that does not affect the result.
    pub(super) fn any_value(&mut self, sort: &Sort) -> Option<TermId> {
        self.boundary_value(sort, true)
            .and_then(|value| self.builder.term_with_value(sort, &value))
    }

    /// The term is the branch that an `ite` takes.
    fn through_ite_branch(&mut self, subject: &mut TermUnderTest) -> Option<TermId> {
        let (condition, facts) = self.hidden_truth()?;
        subject.facts.extend(facts);
        let other = self.any_value(&self.builder.sort_of(subject.term))?;
        let negated = self.builder.negate(condition)?;
        let operands = self.builder.choices.one_of([
            [condition, subject.term, other],
            [negated, other, subject.term],
        ]);
        self.builder.apply(Op::Ite, &operands)
    }

    /// The term is read back from a constant array or from a store, past another store.
    fn through_array(&mut self, subject: &mut TermUnderTest) -> Option<TermId> {
        let element = self.builder.sort_of(subject.term);
        let index = self.component();
        let sort = Some(Sort::array(index.clone(), element.clone()))
            .filter(|sort| self.allows(sort) && self.builder.swarm.logic.extensions)?;
        let [here, elsewhere] = [
            self.boundary_value(&index, true)?,
            self.boundary_value(&index, false)?,
        ];
        let other = self.any_value(&element)?;
        let stored = self.builder.choices.coin();
        let mut array = self.builder.add(
            Head::Op(Op::ConstArray, [0, 0]),
            &[if stored { other } else { subject.term }],
            Some(&sort),
        )?;
        if stored {
            let at = self.known(subject, &index, here.clone())?;
            array = self.builder.apply(Op::Store, &[array, at, subject.term])?;
        }
        if here != elsewhere && self.builder.choices.coin() {
            let at = self.known(subject, &index, elsewhere)?;
            array = self.builder.apply(Op::Store, &[array, at, other])?;
        }
        let at = self.known(subject, &index, here)?;
        self.builder.apply(Op::Select, &[array, at])
    }

    /// The term is read back from a short sequence.
    fn through_sequence(&mut self, subject: &mut TermUnderTest) -> Option<TermId> {
        if !self.builder.swarm.sequences {
            return None;
        }
        let other = self.any_value(&self.builder.sort_of(subject.term))?;
        let mut elements = vec![other; self.builder.choices.within(1..=3)];
        let place = self.builder.choices.below(elements.len());
        elements[place] = subject.term;
        let units = elements
            .into_iter()
            .map(|element| self.builder.apply(Op::SeqUnit, &[element]))
            .collect::<Option<Vec<_>>>()?;
        let sequence = self.builder.apply(Op::SeqConcat, &units)?;
        let at = self.known(subject, &Sort::Int, Value::Int(place.into()))?;
        self.builder.apply(Op::SeqNth, &[sequence, at])
    }

    /// Declares a datatype whose first constructor has a first field of this sort.
    pub(super) fn record(&mut self, field: &Sort) -> Option<Sort> {
        if !self.builder.swarm.logic.datatypes {
            return None;
        }
        let sort = Sort::declared(SortId(self.builder.program.sorts.len() as u32));
        let mut shapes = vec![vec![field.clone()]];
        match self.builder.choices.below(6) {
            0 => shapes[0].push(Sort::Bool),
            1 => shapes.push(Vec::new()),
            2 => shapes.push(vec![field.clone()]),
            3 => {
                shapes[0].push(sort.clone());
                shapes.push(Vec::new());
            }
            _ => {}
        }
        let constructor = |fields: Vec<Sort>| Constructor {
            name: Arc::default(),
            fields: fields
                .into_iter()
                .map(|sort| (Arc::default(), sort))
                .collect(),
        };
        let constructors = shapes.into_iter().map(constructor).collect();
        self.builder.program.sorts.push(SortDecl {
            name: Arc::default(),
            parameters: 0,
            constructors,
        });
        Some(sort)
    }

    /// The first constructor of a `record`, on the term and on the simplest values.
    pub(super) fn constructed(&mut self, record: &Sort, term: TermId) -> Option<TermId> {
        let mut fields = vec![term];
        for sort in &self.builder.program.fields(record, 0)?[1..] {
            let value = crate::smt::eval::default_value(&self.builder.program, sort)?;
            fields.push(self.builder.term_with_value(sort, &value)?);
        }
        self.builder
            .add(Head::Constructor(0), &fields, Some(record))
    }

    /// The term is read back from a constructor, by a selector or a `match`.
    fn through_datatype(&mut self, subject: &mut TermUnderTest) -> Option<TermId> {
        let sort = self.builder.sort_of(subject.term);
        let record = self.record(&sort)?;
        let mut whole = self.constructed(&record, subject.term)?;
        // Otherwise the rewriter takes the field straight out again.
        if self.builder.choices.chance(0.7) {
            let mut inner = TermUnderTest {
                term: whole,
                variables: Vec::new(),
                facts: Vec::new(),
            };
            whole = self.through_ite_branch(&mut inner)?;
            subject.facts.extend(inner.facts);
        }
        if self.builder.choices.chance(0.7) {
            return self.builder.add(Head::Selector(0, 0), &[whole], None);
        }
        let fields = self.builder.program.fields(&record, 0)?;
        let variables = Vec::from_iter(
            fields
                .into_iter()
                .map(|sort| self.builder.program.declare(Vec::new(), sort, Role::Bound)),
        );
        let first = self.builder.call(variables[0], &[])?;
        let rest = Case {
            constructor: None,
            variables: vec![
                self.builder
                    .program
                    .declare(Vec::new(), record, Role::Bound),
            ],
        };
        let otherwise = self.any_value(&sort)?;
        let cases = [
            Case {
                constructor: Some(0),
                variables,
            },
            rest,
        ];
        self.builder
            .add(Head::Match(cases.into()), &[whole, first, otherwise], None)
    }

    /// Replaces one of `variables` in the term by a new bound variable.
    fn abstraction(&mut self, term: TermId, variables: &[TermId]) -> Option<Abstraction> {
        let argument = *self.builder.choices.pick(variables)?;
        let variable =
            self.builder
                .program
                .declare(Vec::new(), self.builder.sort_of(argument), Role::Bound);
        let bound = self.builder.call(variable, &[])?;
        Some(Abstraction {
            variable,
            bound,
            body: self.substituted(term, argument, bound)?,
            argument,
        })
    }

    fn substituted(&mut self, term: TermId, old: TermId, new: TermId) -> Option<TermId> {
        if term == old {
            return Some(new);
        }
        let own = self.builder.program[term].clone();
        let operands = own
            .operands
            .iter()
            .map(|&operand| self.substituted(operand, old, new))
            .collect::<Option<Vec<_>>>()?;
        if operands[..] == own.operands[..] {
            Some(term)
        } else {
            self.builder.add(own.head, &operands, Some(&own.sort))
        }
    }

    /// The term is read back from a lambda over one of its variables.
    fn through_lambda(&mut self, subject: &mut TermUnderTest) -> Option<TermId> {
        let logic = self.builder.swarm.logic;
        if !(logic.extensions
            && logic.quantifiers
            && logic.arrays
            && self.builder.supports(Feature::Lambdas))
        {
            return None;
        }
        let Abstraction {
            variable,
            body,
            argument,
            ..
        } = self.abstraction(subject.term, &subject.variables)?;
        let sort = Sort::array(self.builder.sort_of(argument), self.builder.sort_of(body));
        if !self.builder.swarm.allows_sort(&sort) {
            return None;
        }
        let mut array = self.builder.add(Head::Lambda(variable), &[body], None)?;
        // A store hides the lambda from the rewriter. The evaluator then needs all of the array, so its index is small.
        if self.is_small(&self.builder.sort_of(argument)) && self.builder.choices.chance(0.7) {
            let at = self.any_value(&self.builder.sort_of(argument))?;
            let element = self.any_value(&self.builder.sort_of(body))?;
            array = self.builder.apply(Op::Store, &[array, at, element])?;
        }
        self.builder.apply(Op::Select, &[array, argument])
    }

    /// Whether the sort has few enough values to go through them all.
    pub(super) fn is_small(&self, sort: &Sort) -> bool {
        let domains = Domains {
            program: &self.builder.program,
            interpretation: &self.builder.witness,
        };
        domains.cardinality(sort).is_some_and(|count| count <= 32)
    }

    /// A function that counts down to zero and then gives the term. Its body may name the term's constants itself.
    fn through_recursion(&mut self, subject: &mut TermUnderTest) -> Option<TermId> {
        let logic = self.builder.swarm.logic;
        if !(logic.extensions && logic.ints && logic.linear && self.builder.takes_recursion()) {
            return None;
        }
        let abstraction = self
            .abstraction(subject.term, &subject.variables)
            .filter(|_| self.builder.choices.coin());
        let steps = Value::Int(self.builder.choices.below(4).into());
        let mut arguments = vec![self.known(subject, &Sort::Int, steps)?];
        let counter = self
            .builder
            .program
            .declare(Vec::new(), Sort::Int, Role::Bound);
        let count = self.builder.call(counter, &[])?;
        let zero = self.builder.number(&Sort::Int, 0)?;
        let one = self.builder.number(&Sort::Int, 1)?;
        let mut parameters = vec![counter];
        let mut next = vec![self.builder.apply(Op::Sub, &[count, one])?];
        let mut last = subject.term;
        if let Some(Abstraction {
            variable,
            bound,
            body,
            argument,
        }) = abstraction
        {
            parameters.push(variable);
            next.push(bound);
            arguments.push(argument);
            last = body;
        }
        let sorts = arguments
            .iter()
            .map(|&argument| self.builder.sort_of(argument))
            .collect();
        let function = self
            .builder
            .program
            .declare(sorts, self.builder.sort_of(last), Role::Free);
        let again = self.builder.call(function, &next)?;
        let done = self.builder.apply(Op::Le, &[count, zero])?;
        let body = self.builder.apply(Op::Ite, &[done, last, again])?;
        self.builder.program.symbols[function.0 as usize].role = Role::Defined {
            parameters,
            body,
            recursive: true,
        };
        self.builder.call(function, &arguments)
    }

    /// A formula about the term, with one variable quantified over a small sort or behind a guard.
    fn through_quantifier(&mut self, subject: &mut TermUnderTest) -> Option<TermId> {
        if !self.builder.swarm.logic.quantifiers {
            return None;
        }
        let value = self.builder.value(subject.term)?;
        let truth = self.builder.choices.coin();
        let formula = self.claim(subject.term, &value, truth)?;
        let Abstraction {
            variable,
            bound,
            mut body,
            argument,
        } = self.abstraction(formula, &subject.variables)?;
        let universal = self.builder.choices.chance(0.6);
        if !self.is_small(&self.builder.sort_of(bound)) || self.builder.choices.coin() {
            let guard = self.guard(bound, argument)?;
            body = self.builder.apply(
                if universal { Op::Implies } else { Op::And },
                &[guard, body],
            )?;
        }
        let quantifier = Quantifier {
            universal,
            variables: vec![variable],
            patterns: Vec::new(),
        };
        self.builder
            .add(Head::Quantifier(quantifier.into()), &[body], None)
    }

    /// A formula that confines the bound variable to the constant, or to a few values from the constant's value in the
    /// witness upwards.
    fn guard(&mut self, bound: TermId, constant: TermId) -> Option<TermId> {
        let sort = self.builder.sort_of(bound);
        let order = match sort {
            _ if self.builder.choices.chance(0.25) => None,
            Sort::Int | Sort::Real => Some(Op::Le),
            Sort::BitVec(_) => Some(self.builder.choices.one_of([Op::BvUle, Op::BvSle])),
            _ => None,
        };
        let Some(order) = order else {
            return self.builder.apply(Op::Eq, &[bound, constant]);
        };
        let mut ends = [constant; 2];
        if sort != Sort::Real && self.builder.choices.coin() {
            let low = self.builder.value(constant)?;
            let high = (0..4).fold(low.clone(), |value, _| {
                self.builder.values().near(value.clone()).max(value)
            });
            ends = [self.builder.literal(low)?, self.builder.literal(high)?];
        }
        let sides = [
            self.builder.apply(order, &[ends[0], bound])?,
            self.builder.apply(order, &[bound, ends[1]])?,
        ];
        self.builder.apply(Op::And, &sides)
    }
}
