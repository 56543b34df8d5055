//! Lists the options in users' files that need care on every SMT solver, since any may be given a file written for another.

use crate::base::{OptionRole, Profile};

/// The options that change what a formula, a model or an optimum means. Right answers would then look wrong.
/// Those with hyphens are cvc5's, and the others Z3's.
const CHANGE_MEANING: &str = "encoding unicode rewriter.hi_div0 rewriter.hi_fp_unspecified rewriter.elim_to_real \
    smt.arith.ignore_int smt.arith.epsilon smt.array.extensional smt.array.weak smt.bv.enable_int2bv smt.bv.reflect \
    smt.candidate_models smt.logic model.partial model.user_functions model_evaluator.completion opt.priority \
    opt.incremental opt.optsmt_lex_after_unbounded algebraic.zero_accuracy sat.override_incremental solver.slice \
    strings-alpha-card global-negate arith-no-partial-fun \
    tactic.default_tactic";

/// Marks the options that are left out of a user's file.
pub fn set_text_option_roles(profile: &mut Profile) {
    profile.set_role(
        OptionRole::ChangesMeaning,
        CHANGE_MEANING.split_whitespace(),
    );
    // Without `model`, the API gives an empty model where a front end gives none.
    profile.set_role(
        OptionRole::FrontEnd,
        ["pp.", "model", "smtlib2_compliant", "int-real-coercions"],
    );
}
