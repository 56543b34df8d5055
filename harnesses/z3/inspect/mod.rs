//! Inspections: legal calls on a program's terms, in which only a crash is a failure.

use super::run::Run;
use crate::base::Profile;
use crate::smt::TermId;

pub fn names(_: &Profile) -> Vec<&'static str> {
    vec!["print"]
}

pub fn run(run: &Run, _name: &str, terms: &[TermId]) {
    for term in run.asts(terms).unwrap_or_default() {
        let _ = run.z.Z3_ast_to_string(term);
    }
}
