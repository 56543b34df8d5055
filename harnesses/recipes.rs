//! The registry of the solvers that Squall can build from source. This file is part of `build.rs`.

#[path = "bitwuzla/recipe.rs"]
mod bitwuzla;
#[path = "cadical/recipe.rs"]
mod cadical;
#[path = "kissat/recipe.rs"]
mod kissat;
#[path = "z3/recipe.rs"]
mod z3;

pub const RECIPES: &[crate::vendor::Recipe] = &[
    cadical::RECIPE,
    kissat::RECIPE,
    bitwuzla::RECIPE,
    z3::RECIPE,
];
