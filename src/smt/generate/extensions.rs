//! The generators for the extensions, for lambdas and for updates of datatypes, and the terms that only they make.

use super::common::{Atom, finish_with_setup, rounds};
use super::swarm::allowed_logic;
use super::{Builder, SwarmConfig};
use crate::base::{Choices, Context, Profile};
use crate::smt::extensions::{Arguments, EXTENSIONS, Operator};
use crate::smt::logic::Logic;
use crate::smt::{Feature, Head, Program, Sort, TermId, Theory};

/// The logics from which elements and indices come.
const ELEMENT_LOGICS: &[&str] = &[
    "QF_LIA", "QF_LIA", "QF_LIA", "QF_LIA", "QF_LIA", "QF_UFLIA", "QF_LIRA", "QF_SLIA", "QF_BVLIA",
    "QF_DTLIA",
];

/// What a test may use beyond the operator table. It is empty unless a generator of this file made the test or its
/// parent.
#[derive(Clone, Default)]
pub struct Extras {
    pub operators: Vec<Operator>,
    lambdas: bool,
    updates: bool,
}

impl Extras {
    /// Allows more of what the program has already, as far as the solver has it.
    pub fn add_those_of(&mut self, program: &Program, profile: &Profile) {
        for term in &program.terms {
            match term.head {
                Head::Extension(operator, _) if !self.operators.contains(&operator) => {
                    let theories = EXTENSIONS.iter().map(|extension| extension.operators());
                    let own = theories.filter(|all| all.contains(&operator)).flatten();
                    self.operators
                        .extend(own.filter(|&own| profile.supports(own)));
                }
                Head::Lambda(_) => self.lambdas = profile.supports(Feature::Lambdas),
                Head::Update(..) => self.updates = profile.supports(Feature::DatatypeUpdates),
                _ => {}
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.operators.is_empty() && !self.lambdas && !self.updates
    }
}

/// A builder for one of `logics` together with `needed`, which has variables of a few sorts.
fn start<'a, 'c>(
    choices: &'a mut Choices<'c>,
    context: &Context<'a>,
    logics: &[&str],
    needed: Logic,
) -> Option<Builder<'a, 'c>> {
    let needed = Logic {
        extensions: true,
        ..needed
    };
    if !needed.within(&allowed_logic(context)) {
        return None;
    }
    let own = SwarmConfig::for_one_of(choices, context, logics)?.logic;
    let logic = own.zip(needed, |a, b| a || b);
    let mut swarm = SwarmConfig::for_logic(choices, context, logic).without_random_ops(choices);
    // Sequences come only together with strings, which are then taken out again.
    swarm.sequences = needed.strings;
    swarm.logic.strings = own.strings;
    swarm
        .ops
        .retain(|op| own.strings || op.info().theory != Theory::Strings);
    swarm.max_width = swarm.max_width.min(4);
    let mut builder = Builder::new(choices, context, swarm, Program::default());
    builder.inputs(2);
    Some(builder)
}

fn finish(mut builder: Builder) -> Option<Program> {
    let atom: Atom = if builder.choices.chance(0.7) {
        |builder| builder.atom(1)
    } else {
        |builder| builder.atom(2)
    };
    let calls = rounds(&mut builder, Vec::new(), atom);
    finish_with_setup(builder, calls)
}

/// Formulas over the operators of one extension, on two sorts of elements.
pub fn extensions(choices: &mut Choices, context: &Context) -> Option<Program> {
    let mut theories = Vec::from_iter(EXTENSIONS.iter().map(|extension| extension.operators()));
    for operators in &mut theories {
        operators.retain(|&operator| context.profile.supports(operator));
    }
    theories.retain(|operators| !operators.is_empty());
    let mut operators = choices.pick(&theories)?.clone();
    choices.shuffle(&mut operators);
    operators.truncate(choices.within(2..=8));
    let signatures = operators.iter().map(|operator| operator.signature());
    let patterns = signatures.flat_map(|own| own.operands.iter().chain([&own.result]));
    let patterns = Vec::from_iter(patterns.filter(|pattern| !pattern.parts().is_empty()));
    let needs = |theory| patterns.iter().any(|pattern| pattern.belongs_to(theory));
    let needed = Logic {
        arrays: needs(Theory::Arrays),
        strings: needs(Theory::Sequences),
        ..Logic::default()
    };
    let mut builder = start(choices, context, ELEMENT_LOGICS, needed)?;
    builder.swarm.extras.operators = operators;
    let is_element =
        |sort: &Sort| sort.parts().is_empty() && !matches!(sort, Sort::Bool | Sort::RegLan);
    let first = builder.sort_where(is_element)?;
    let second = match builder.choices.below(8) {
        0 => Sort::Bool,
        1 => builder
            .choices
            .pick(&patterns)?
            .instantiate(&[first.clone(), first.clone()]),
        2 | 3 => builder.sort_where(is_element)?,
        _ => first.clone(),
    };
    for arguments in [[first.clone(), second.clone()], [second, first]] {
        for sort in patterns
            .iter()
            .map(|pattern| pattern.instantiate(&arguments))
        {
            if !builder.sorts.contains(&sort) && builder.swarm.allows_sort(&sort) {
                builder.favour(&sort);
            }
        }
    }
    finish(builder)
}

/// Formulas over arrays, some of which are lambdas.
pub fn lambdas(choices: &mut Choices, context: &Context) -> Option<Program> {
    context.profile.supports(Feature::Lambdas).then_some(())?;
    let needed = Logic {
        arrays: true,
        quantifiers: true,
        ..Logic::default()
    };
    let mut builder = start(
        choices,
        context,
        &["QF_LIA", "QF_BV", "QF_BV", "QF_UFLIA", "QF_DT"],
        needed,
    )?;
    builder.swarm.logic.quantifiers = false;
    builder.swarm.extras.lambdas = true;
    finish(builder)
}

/// Formulas over datatypes, with updates of their fields.
pub fn updates(choices: &mut Choices, context: &Context) -> Option<Program> {
    context
        .profile
        .supports(Feature::DatatypeUpdates)
        .then_some(())?;
    let mut builder = start(
        choices,
        context,
        &["QF_DT", "QF_DTLIA", "QF_UFDTLIA", "QF_BVDT"],
        Logic::default(),
    )?;
    builder.swarm.extras.updates = true;
    finish(builder)
}

impl Builder<'_, '_> {
    /// Declares variables of the sort, and makes it likelier than the sorts of its elements.
    fn favour(&mut self, sort: &Sort) {
        for _ in 0..self.choices.within(2..=3) {
            self.fresh_variable(sort);
        }
        self.sorts.extend([sort.clone(), sort.clone()]);
    }

    /// Like `compound`, for what the swarm configuration's extras allow.
    pub(super) fn extra_term(
        &mut self,
        sort: &Sort,
        given: &[TermId],
        depth: usize,
    ) -> Option<TermId> {
        let Extras {
            lambdas, updates, ..
        } = self.swarm.extras;
        match sort {
            Sort::Array(pair) if lambdas && self.choices.coin() => {
                let index = std::slice::from_ref(&pair.0);
                let (variables, body) =
                    self.binding(index, &mut |builder| builder.body(&pair.1, depth))?;
                self.add(Head::Lambda(variables[0]), &[body], None)
            }
            Sort::Declared(..) if updates && self.choices.chance(0.7) => {
                let constructor = self.choices.below(self.program.constructors(sort).len()) as u32;
                let fields = self.program.fields(sort, constructor)?;
                let field = self.choices.below(fields.len());
                let operands =
                    self.operands(&[sort.clone(), fields.get(field)?.clone()], given, depth)?;
                self.add(Head::Update(constructor, field as u32), &operands, None)
            }
            _ => {
                let mut operators = self.swarm.extras.operators.clone();
                self.choices.shuffle(&mut operators);
                operators
                    .into_iter()
                    .find_map(|operator| self.extension(operator, sort, given, depth))
            }
        }
    }

    /// The body of a function, which mostly uses the last of its parameters.
    fn body(&mut self, sort: &Sort, depth: usize) -> Option<TermId> {
        let parameter = *self.scope.last()?;
        let body = if *sort == Sort::Bool {
            self.predicate(parameter, 0)
        } else {
            self.compound(sort, &[parameter], 0)
        };
        body.filter(|_| self.choices.chance(0.85))
            .or_else(|| self.term(sort, depth.min(1)))
    }

    /// An application of the operator with this sort. Its collections have sorts that the test has already, so sorts do
    /// not nest ever deeper.
    fn extension(
        &mut self,
        operator: Operator,
        sort: &Sort,
        given: &[TermId],
        depth: usize,
    ) -> Option<TermId> {
        let signature = operator.signature();
        let mut arguments = Arguments::default();
        // Each function may hold further ones, so the variables in scope bound their nesting.
        if !arguments.unify(&signature.result, sort)
            || (operator.takes_function() && self.scope.len() > 2)
        {
            return None;
        }
        for pattern in signature
            .operands
            .iter()
            .filter(|pattern| !pattern.parts().is_empty())
        {
            let fits = |sort: &Sort| arguments.clone().unify(pattern, sort);
            let of_given = given.iter().map(|&term| self.sort_of(term)).find(fits);
            let chosen = of_given.or_else(|| self.sort_where(fits))?;
            arguments.unify(pattern, &chosen);
        }
        let sorts = arguments.resolve_all(&signature.operands)?;
        let (function, others) = sorts.split_at(usize::from(operator.takes_function()));
        if given
            .first()
            .is_some_and(|&first| !others.contains(&self.program[first].sort))
        {
            return None;
        }
        let mut operands = self.operands(others, given, depth)?;
        let mut variables = Vec::new();
        if let [result] = function {
            let parameters = arguments.resolve_all(&signature.parameters)?;
            let (own, body) =
                self.binding(&parameters, &mut |builder| builder.body(result, depth))?;
            variables = own;
            operands.insert(0, body);
        }
        self.add(
            Head::Extension(operator, variables.into()),
            &operands,
            Some(sort),
        )
    }
}
