//! What the generators should know about Z3's tactics and options, beyond the lists that the library gives.

use crate::base::{OptionRole, Profile, Topic};
use crate::smt::Feature;

/// Fragments of the names of the options, tactics and probes on each topic.
const KEYWORDS: &[(Topic, &str)] = &[
    (Topic::Propositional, "sat pb card cnf fd"),
    (Topic::BitVectors, "bv bit sat aig sls"),
    (Topic::Floats, "fpa qffp"),
    (Topic::Strings, "seq str"),
    (Topic::Arrays, "array store"),
    (Topic::Functions, "uf ackerm dack"),
    (Topic::Datatypes, "dt"),
    (Topic::Integers, "arith lia pb bounds idl"),
    (Topic::Reals, "arith lra ineq fm"),
    (Topic::Nonlinear, "nl nra nia factor degree"),
    (Topic::Quantifiers, "qe qsat mbqi qi. macro nnf"),
    (Topic::Optimization, "opt."),
    (Topic::Rewriter, "rewriter."),
];

/// The notes in the headers of these tactics rule out cores or proofs. Most others with such a note refuse by themselves.
const WITHOUT_CORES: &str = "lia2card injectivity cofactor-term-ite";
const WITHOUT_PROOFS: &str = "lia2card injectivity cofactor-term-ite eq2bv card2bv elim-predicates pb-preprocess \
    reduce-args";

/// Adds the hints to a profile whose tactics are already listed.
pub fn add(profile: &mut Profile) {
    for &(topic, words) in KEYWORDS {
        let words = words.split(' ').map(String::from).collect();
        profile.keywords.insert(topic, words);
    }
    set_text_option_roles(profile);
    let tactics = &mut profile.tactics;
    tactics.solve = tactics.names.get("smt").cloned();
    tactics.rewrite = tactics.names.get("simplify").cloned();
    tactics.skip = tactics.names.get("skip").cloned();
    let names = |list: &str| list.split_whitespace().map(String::from).collect();
    tactics.without_cores = names(WITHOUT_CORES);
    tactics.without_proofs = names(WITHOUT_PROOFS);
    // They share their code with `qsat`.
    tactics.losing_cores = names("qe2 qe_rec nlqsat");
    // Spacer checks its lemmas and proofs with the solver's own resource limit.
    profile.cancellable_checks = ["pc.check(", ".check_inductive("].map(String::from).into();
    // Z3 documents that it does not support optimization under quantifiers.
    profile.forbid([Feature::QuantifiedOptimization]);
}

/// The options that change what a formula, a model or an optimum means. Right answers would then look wrong.
/// Those with hyphens are cvc5's.
const CHANGE_MEANING: &str = "encoding unicode rewriter.hi_div0 rewriter.hi_fp_unspecified rewriter.elim_to_real \
    smt.arith.ignore_int smt.arith.epsilon smt.array.extensional smt.array.weak smt.bv.enable_int2bv smt.bv.reflect \
    smt.candidate_models smt.logic model.partial model.user_functions model_evaluator.completion opt.priority \
    opt.incremental opt.optsmt_lex_after_unbounded algebraic.zero_accuracy sat.override_incremental solver.slice \
    strings-alpha-card global-negate arith-no-partial-fun \
    tactic.default_tactic";

/// Marks the options of Z3's that are left out of a user's file. Any solver may be given a file written for Z3.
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
