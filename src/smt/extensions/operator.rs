//! Numbers the operators of all extensions, and applies their signatures.

use super::{Associativity, EXTENSIONS, Evaluation, Extension, OperatorSpec, SortKind, Spelling};
use crate::base::{Ability, Lazy};
use crate::smt::parse::{Expression, expressions};
use crate::smt::{Head, Program, Sort, TermId, Value};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// An operator of an extension.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Operator(u16);

/// An operator's signature, with `Sort::Parameter` for its sort variables.
pub struct Signature {
    /// The parameters of the function that it takes, if it takes one. The first operand is then that function's body.
    pub parameters: Vec<Sort>,
    pub operands: Vec<Sort>,
    pub result: Sort,
}

/// What the sort variables `A` and `B` stand for in one application, as far as that is known.
#[derive(Clone, Default)]
pub struct Arguments(pub [Option<Sort>; 2]);

static TABLE: Lazy<Vec<(&OperatorSpec, Signature)>> = Lazy::new(|| {
    let specs = EXTENSIONS.iter().flat_map(|extension| extension.operators);
    specs
        .map(|spec| (spec, signature(spec.signature)))
        .collect()
});

fn signature(text: &str) -> Signature {
    let mut sorts = expressions(text).expect("a signature is well formed");
    let mut parameters = Vec::new();
    if let [arrow, own @ .., _] = &sorts[0].items[..]
        && arrow.text == "->"
    {
        parameters = own.iter().map(pattern).collect();
        sorts[0] = sorts[0].items.pop().expect("a function has a result");
    }
    let mut operands = Vec::from_iter(sorts.iter().map(pattern));
    let result = operands.pop().expect("a signature has a result");
    Signature {
        parameters,
        operands,
        result,
    }
}

/// Reads one sort of a signature.
pub(super) fn pattern(expression: &Expression) -> Sort {
    let name = expression.items.first().unwrap_or(expression).text;
    let parts = Vec::from_iter(expression.items.iter().skip(1).map(pattern));
    match (name, &parts[..]) {
        ("A", []) => Sort::Parameter(0),
        ("B", []) => Sort::Parameter(1),
        _ => match SortKind::named(name) {
            Some(kind) => Sort::Extension(kind, parts.into()),
            None => Sort::built_in(name, &parts).expect("a signature names only known sorts"),
        },
    }
}

impl Arguments {
    /// Binds sort variables so that `pattern` becomes `sort`. If that is impossible it gives false, and may have bound
    /// some.
    pub fn unify(&mut self, pattern: &Sort, sort: &Sort) -> bool {
        match (pattern, sort) {
            (Sort::Parameter(index), _) => {
                self.0[*index as usize].get_or_insert_with(|| sort.clone()) == sort
            }
            (Sort::Extension(own, _), Sort::Extension(other, _)) if own != other => false,
            (Sort::Extension(..), Sort::Extension(..))
            | (Sort::Array(_), Sort::Array(_))
            | (Sort::Seq(_), Sort::Seq(_)) => {
                let mut parts = pattern.parts().into_iter().zip(sort.parts());
                parts.all(|(pattern, part)| self.unify(pattern, part))
            }
            _ => pattern == sort,
        }
    }

    /// The sort that `pattern` stands for; `None` if it has an unbound variable.
    pub fn resolve(&self, pattern: &Sort) -> Option<Sort> {
        let mut is_bound = true;
        let sort = pattern.map(&mut |part| match part {
            Sort::Parameter(index) => {
                let argument = self.0[index as usize].clone();
                is_bound &= argument.is_some();
                argument.unwrap_or(part)
            }
            _ => part,
        });
        is_bound.then_some(sort)
    }

    pub fn resolve_all(&self, patterns: &[Sort]) -> Option<Vec<Sort>> {
        patterns.iter().map(|own| self.resolve(own)).collect()
    }
}

impl Extension {
    pub fn operators(&self) -> Vec<Operator> {
        let named = |spec: &OperatorSpec| Operator::named(spec.name);
        self.operators.iter().filter_map(named).collect()
    }
}

impl Operator {
    pub fn all() -> impl Iterator<Item = Operator> {
        (0..TABLE.len() as u16).map(Operator)
    }

    /// The operator that has this name in any spelling.
    pub fn named(name: &str) -> Option<Operator> {
        static BY_NAME: Lazy<FxHashMap<&str, Operator>> = Lazy::new(|| {
            let names = |operator: Operator| {
                let spec = operator.spec();
                let own = [spec.name, spec.alternative_name].into_iter();
                let all = own.chain(spec.aliases.iter().copied());
                all.map(move |name| (name, operator))
            };
            Operator::all().flat_map(names).collect()
        });
        BY_NAME.get(name).copied()
    }

    pub(super) fn spec(self) -> &'static OperatorSpec {
        TABLE[usize::from(self.0)].0
    }

    pub fn name(self, spelling: Spelling) -> &'static str {
        match spelling {
            Spelling::Usual => self.spec().name,
            Spelling::Alternative => self.spec().alternative_name,
        }
    }

    pub fn signature(self) -> &'static Signature {
        &TABLE[usize::from(self.0)].1
    }

    pub fn associativity(self) -> Associativity {
        self.spec().associativity
    }

    pub fn takes_function(self) -> bool {
        !self.signature().parameters.is_empty()
    }

    /// The sort of an application whose function has these `parameters`; `None` if it is ill sorted. Only an operator
    /// without operands reads `stated`.
    pub fn result(
        self,
        parameters: &[Sort],
        operands: &[&Sort],
        stated: Option<&Sort>,
    ) -> Option<Sort> {
        let signature = self.signature();
        let mut arguments = Arguments::default();
        let mut pairs = (signature.parameters.iter().zip(parameters))
            .chain(signature.operands.iter().zip(operands.iter().copied()))
            .chain(
                stated
                    .filter(|_| operands.is_empty())
                    .map(|sort| (&signature.result, sort)),
            );
        let fits = parameters.len() == signature.parameters.len()
            && operands.len() == signature.operands.len()
            && pairs.all(|(pattern, sort)| arguments.unify(pattern, sort));
        fits.then(|| arguments.resolve(&signature.result))?
    }

    /// The sorts of the operands, if the operator takes no function and its result's sort determines them.
    pub fn operand_sorts(self, result: &Sort) -> Option<Vec<Sort>> {
        let mut arguments = Arguments::default();
        let fits = !self.takes_function() && arguments.unify(&self.signature().result, result);
        fits.then(|| arguments.resolve_all(&self.signature().operands))?
    }

    /// Its value on these operands, which are those other than its function. No element of a collection among them
    /// may hold an array, since equal arrays can differ in form.
    pub fn evaluate(self, operands: &[&Value], evaluation: &mut dyn Evaluation) -> Option<Value> {
        (self.spec().meaning)(operands, evaluation)
    }

    /// The head of an application, if it takes no function.
    pub fn head(self) -> Head {
        Head::Extension(self, Arc::new([]))
    }
}

impl Ability for Operator {
    const KIND: &'static str = "operator";

    fn key(self) -> &'static str {
        self.spec().name
    }
}

impl std::fmt::Debug for Operator {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(self.key())
    }
}

impl Program {
    /// Adds an application of the extension's operator with this name.
    pub(super) fn apply_named(&mut self, name: &str, operands: &[TermId]) -> Option<TermId> {
        self.add(Operator::named(name)?.head(), operands, None)
    }
}
