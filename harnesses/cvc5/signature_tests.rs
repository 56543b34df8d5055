//! Checks the declarations of `api.rs` against the library, which comes without headers.
//!
//! Most of cvc5's C functions name themselves in their error messages, by the whole signature as the compiler saw it. So
//! the library holds those signatures as text, and for those functions the check is as good as a header. The others are
//! checked only by their behaviour: a run that calls each gives the right replies. That would miss a wrong integer width.

use super::api::Table;
use super::tests::{RELEASES, cvc5, library};
use crate::base::Evidence;
use crate::harnesses::ffi::{Step, Trace};
use crate::runner::Mode;
use crate::smt::{Reply, Smt};
use crate::testing::{LIMITS, parse};
use crate::trial::Trial;
use std::collections::BTreeSet;

/// The compiler's spelling of a type, and ours.
const SPELLINGS: &[(&str, &str)] = &[
    ("cvc5_term_t* const* cvc5", "void * cvc5"),
    ("cvc5_sort_t* const* cvc5", "void * cvc5"),
    ("const char** cvc5", "void * cvc5"),
    ("const Cvc5OptionInfo*", "void *"),
    ("Cvc5OptionInfo*", "void *"),
    ("cvc5_term_t*", "Cvc5Term"),
    ("cvc5_sort_t*", "Cvc5Sort"),
    ("cvc5_op_t*", "Cvc5Op"),
    ("cvc5_result_t*", "Cvc5Result"),
    ("cvc5_stats_t*", "Cvc5Statistics"),
    ("cvc5_stat_t*", "Cvc5Stat"),
    ("cvc5_dt_decl_t*", "Cvc5DatatypeDecl"),
    ("cvc5_dt_cons_decl_t*", "Cvc5DatatypeConstructorDecl"),
    ("Cvc5Kind", "int"),
    ("Cvc5RoundingMode", "unsigned"),
    ("uint32_t", "unsigned"),
];

/// A reproducer never calls these, so no trace shows them. Without them no term could be made and no error read.
const UNRECORDED: [&str; 3] = [
    "cvc5_kind_to_string",
    "cvc5_has_error",
    "cvc5_get_error_message",
];

/// The signature that the library's text gives a function.
fn stated_signature(contents: &[u8], name: &str) -> Option<String> {
    let position = memchr::memmem::find(contents, format!(" {name}(").as_bytes())?;
    let start = memchr::memrchr(0, &contents[..position])? + 1;
    let end = position + memchr::memchr(0, &contents[position..])?;
    let stated = String::from_utf8_lossy(&contents[start..end]).into_owned();
    Some(
        SPELLINGS
            .iter()
            .fold(stated, |text, (theirs, ours)| text.replace(theirs, ours)),
    )
}

fn without_const_and_spaces(signature: &str) -> String {
    signature
        .replace("const ", "")
        .replace(" const", "")
        .replace(' ', "")
}

/// Compares the signatures that the library states, and gives the functions for which it states none.
fn compare_stated_signatures(release: &str) -> BTreeSet<&'static str> {
    let contents = std::fs::read(library(release)).unwrap();
    let mut unstated = BTreeSet::new();
    for declaration in Table::DECLARATIONS {
        let name = declaration.name;
        let Some(stated) = stated_signature(&contents, name) else {
            unstated.insert(name);
            continue;
        };
        let ours = (declaration.signature)();
        let ours = format!("{} {name}({})", ours.result, ours.parameters.join(", "));
        assert_eq!(
            without_const_and_spaces(&ours),
            without_const_and_spaces(&stated),
            "{release}"
        );
    }
    unstated
}

#[test]
fn each_function_has_the_signature_that_the_library_states_or_else_behaves_as_declared() {
    let mut program = parse::<Smt>(
        "(set-option :produce-unsat-cores true)
        (declare-datatype L (par (T) ((nil) (cons (hd T) (tl (L T)))))) (declare-datatype P ((no) (pair (a Int) (b Int))))
        (declare-const l (L Int)) (declare-const p P) (declare-const s (Seq Int))
        (assert (and ((_ is cons) l) (= l (cons 5 (as nil (L Int)))) (= p (pair 1 (hd l)) ((_ update a) p 1)) (= s (as seq.empty (Seq Int)))))
        (check-sat) (assert (! (= (b p) 6) :named six)) (check-sat) (get-unsat-core)",
    );
    program.setup.reports_work = true;
    for release in RELEASES {
        let mut unstated = compare_stated_signatures(release);
        assert!(unstated.len() <= 19, "{unstated:?}");
        let mut trial = Trial::new(cvc5(release), LIMITS, Mode::Isolated);
        let outcome = trial.run(&program).unwrap();
        assert_eq!(outcome.verdict.failure, None);
        assert_eq!(outcome.verdict.checks[0].evidence, Some(Evidence::Proved));
        let replies = Vec::from_iter(outcome.events.iter().map(|event| &event.reply));
        let [
            _,
            Reply::Work(work),
            _,
            _,
            _,
            Reply::Core { assertions, .. },
        ] = replies[..]
        else {
            panic!("{replies:?}");
        };
        assert!(0.0 < *work && *work < 1.0, "{work}");
        assert_eq!(assertions, &[2]);
        for step in Trace::parse(&trial.record(&program).unwrap()).steps {
            if let Step::Call(call) = step {
                unstated.remove(call.function.as_str());
            }
        }
        assert_eq!(unstated, UNRECORDED.into());
    }
}
