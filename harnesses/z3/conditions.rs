//! Records, for a reproducer, the conditions under which Z3 has given the same model, core or values again.

use super::api::{Ast, Context, Model, Result, Vector};
use crate::harnesses::ffi::{Helper, ReplyKind, Scalar, quoted};

pub const HELPERS: &[Helper] = &[
    Helper {
        name: "refutes",
        code: "// Whether Z3 itself finds a formula false in a model. Prints the formula if so.
static bool refutes(Z3_context z, Z3_model model, Z3_ast formula) {
  Z3_ast value;
  return Z3_model_eval(z, model, formula, true, &value) && Z3_get_bool_value(z, value) == Z3_L_FALSE &&
         printf(\"Z3 evaluates this assertion to false in its own model:\\n%s\\n\", Z3_ast_to_string(z, formula)) > 0;
}",
    },
    Helper {
        name: "squall_propagate",
        code: include_str!("shim/propagator.cpp"),
    },
];

/// A model is as wrong as before if it is the same, or if Z3 finds one of the formulas false in it.
pub fn record_model(z: &Context, model: Model, formulas: impl FnOnce() -> Vec<Ast>) {
    let session = z.api.session;
    session.observe_that(ReplyKind::Model, || {
        let mut condition = prints_the_same(z, "model", model, || z.Z3_model_to_string(model));
        let context = session.variable(z.raw);
        let model = session.variable(model);
        for formula in formulas() {
            condition += &format!(
                " | refutes({context}, {model}, {})",
                session.variable(formula)
            );
        }
        condition
    });
}

pub fn record_core(z: &Context, core: Vector) {
    let condition = || prints_the_same(z, "ast_vector", core, || z.Z3_ast_vector_to_string(core));
    z.api.session.observe_that(ReplyKind::Core, condition);
}

pub fn record_values(z: &Context, values: &[Ast]) {
    for &value in values {
        let condition = || prints_the_same(z, "ast", value, || z.Z3_ast_to_string(value));
        z.api.session.observe_that(ReplyKind::Value, condition);
    }
}

/// The condition that `Z3_KIND_to_string` prints an object as `print` does now.
fn prints_the_same(
    z: &Context,
    kind: &str,
    object: impl Scalar,
    print: impl FnOnce() -> Result<String>,
) -> String {
    let session = z.api.session;
    let printed = session.unrecorded(print).unwrap_or_default();
    format!(
        "same_text(Z3_{kind}_to_string({}, {}), {})",
        session.variable(z.raw),
        session.variable(object),
        quoted(printed.as_bytes())
    )
}
