//! Maps the sorts and operators of the extensions to cvc5's API.

use super::api::{Api, Sort, Term};
use crate::base::{Ability, Profile};
use crate::harnesses::ffi::{Error, Result};
use crate::smt::Feature;
use crate::smt::extensions::{Operator, SortKind, Spelling};

/// The name of the operator's kind, without `CVC5_KIND_`.
fn kind_name(operator: Operator) -> Option<&'static str> {
    Some(match operator.name(Spelling::Alternative) {
        "set.empty" => "SET_EMPTY",
        "set.singleton" => "SET_SINGLETON",
        "set.union" => "SET_UNION",
        "set.inter" => "SET_INTER",
        "set.minus" => "SET_MINUS",
        "set.member" => "SET_MEMBER",
        "set.subset" => "SET_SUBSET",
        "set.card" => "SET_CARD",
        "set.insert" => "SET_INSERT",
        "set.is_empty" => "SET_IS_EMPTY",
        "set.is_singleton" => "SET_IS_SINGLETON",
        "set.choose" => "SET_CHOOSE",
        "set.map" => "SET_MAP",
        "set.filter" => "SET_FILTER",
        "set.all" => "SET_ALL",
        "set.some" => "SET_SOME",
        "set.fold" => "SET_FOLD",
        "bag.empty" => "BAG_EMPTY",
        "bag" => "BAG_MAKE",
        "bag.union_disjoint" => "BAG_UNION_DISJOINT",
        "bag.union_max" => "BAG_UNION_MAX",
        "bag.inter_min" => "BAG_INTER_MIN",
        "bag.difference_subtract" => "BAG_DIFFERENCE_SUBTRACT",
        "bag.difference_remove" => "BAG_DIFFERENCE_REMOVE",
        "bag.count" => "BAG_COUNT",
        "bag.member" => "BAG_MEMBER",
        "bag.subbag" => "BAG_SUBBAG",
        "bag.card" => "BAG_CARD",
        "bag.setof" => "BAG_SETOF",
        "bag.choose" => "BAG_CHOOSE",
        "bag.map" => "BAG_MAP",
        "bag.filter" => "BAG_FILTER",
        "bag.all" => "BAG_ALL",
        "bag.some" => "BAG_SOME",
        "bag.fold" => "BAG_FOLD",
        _ => return None,
    })
}

/// Adds to the profile the operators whose kinds the library has.
pub fn offer(api: &Api, profile: &mut Profile) {
    let has_kind =
        |operator: &Operator| kind_name(*operator).is_some_and(|name| api.kind(name).is_ok());
    profile.allow(Operator::all().filter(has_kind));
    profile.allow([
        Feature::AlternativeSpelling,
        Feature::DatatypeUpdates,
        Feature::TerminatingRecursion,
    ]);
}

pub fn sort(api: &Api, kind: SortKind, arguments: &[Sort]) -> Result<Sort> {
    match (kind.name(Spelling::Alternative), arguments) {
        ("Set", &[element]) => api.cvc5_mk_set_sort(element),
        ("Bag", &[element]) => api.cvc5_mk_bag_sort(element),
        (name, _) => Err(Error::Missing(name)),
    }
}

/// If there are `parameters`, the first operand is the body of a function. `sort` is that of the result.
pub fn apply(
    api: &Api,
    operator: Operator,
    parameters: &[Term],
    operands: &[Term],
    sort: Sort,
) -> Result<Term> {
    let make = |kind, operands: &[Term]| api.cvc5_mk_term(api.kind(kind)?, operands);
    let mut operands = operands.to_vec();
    if !parameters.is_empty() {
        operands[0] = make("LAMBDA", &[make("VARIABLE_LIST", parameters)?, operands[0]])?;
    }
    match kind_name(operator).ok_or(Error::Missing(operator.key()))? {
        "SET_EMPTY" => api.cvc5_mk_empty_set(sort),
        "BAG_EMPTY" => api.cvc5_mk_empty_bag(sort),
        kind => make(kind, &operands),
    }
}
