//! What the generators should know about Z3's tactics and options, beyond the lists that the library gives.

use crate::base::{Profile, Topic};
use crate::harnesses::text_options::set_text_option_roles;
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
