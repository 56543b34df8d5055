//! Maps the operators of the extensions to Z3's API. One that is not here goes through Z3's parser.

use super::api::{App, Ast, Context, Error, Result, Sort};
use crate::base::Ability;
use crate::smt::extensions::{Operator, SortKind, Spelling};

pub fn sort(z: &Context, kind: SortKind, arguments: &[Sort]) -> Result<Sort> {
    match (kind.name(Spelling::Usual), arguments) {
        ("FiniteSet", &[element]) => z.Z3_mk_finite_set_sort(element),
        (name, _) => Err(Error::Missing(name)),
    }
}

/// If there are `parameters`, the first operand is the body of a function. `sort` is that of the result.
pub fn apply(
    z: &Context,
    operator: Operator,
    parameters: &[Ast],
    operands: &[Ast],
    sort: Sort,
) -> Result<Ast> {
    let [mut a, b, c, d] = std::array::from_fn(|at| operands.get(at).copied().unwrap_or(Ast::NULL));
    if !parameters.is_empty() {
        a = z.Z3_mk_lambda_const(&Vec::from_iter(parameters.iter().copied().map(App)), a)?;
    }
    match operator.key() {
        "set.empty" => z.Z3_mk_finite_set_empty(sort),
        "set.singleton" => z.Z3_mk_finite_set_singleton(a),
        "set.union" => z.Z3_mk_finite_set_union(a, b),
        "set.intersect" => z.Z3_mk_finite_set_intersect(a, b),
        "set.difference" => z.Z3_mk_finite_set_difference(a, b),
        "set.in" => z.Z3_mk_finite_set_member(a, b),
        "set.subset" => z.Z3_mk_finite_set_subset(a, b),
        "set.size" => z.Z3_mk_finite_set_size(a),
        "set.range" => z.Z3_mk_finite_set_range(a, b),
        "set.map" => z.Z3_mk_finite_set_map(a, b),
        "set.filter" => z.Z3_mk_finite_set_filter(a, b),
        "seq.map" => z.Z3_mk_seq_map(a, b),
        "seq.mapi" => z.Z3_mk_seq_mapi(a, b, c),
        "seq.foldl" => z.Z3_mk_seq_foldl(a, b, c),
        "seq.foldli" => z.Z3_mk_seq_foldli(a, b, c, d),
        "union" => z.Z3_mk_set_union(operands),
        "intersection" => z.Z3_mk_set_intersect(operands),
        "setminus" => z.Z3_mk_set_difference(a, b),
        "complement" => z.Z3_mk_set_complement(a),
        "subset" => z.Z3_mk_set_subset(a, b),
        name => Err(Error::Missing(name)),
    }
}
