//! Tests what the SMT-LIB reader accepts, warns of and refuses.

use super::program;
use crate::smt::{Call, Engine, Head, Program, Sort, Tactic, print, rewrite};

const DECLARATIONS: &str =
    "(declare-const p Bool)(declare-const x Int)(declare-const r Real)(declare-const s String)
    (declare-const v (_ BitVec 8))";

pub fn read(text: &str) -> Program {
    program(text.as_bytes())
        .unwrap_or_else(|error| panic!("{error}\n{text:.2000}"))
        .program
}

/// The line and the cause.
pub fn refusal(text: &str) -> String {
    program(text.as_bytes())
        .map(drop)
        .expect_err(&format!("{text:.200}"))
        .to_string()
}

fn warnings(text: &str) -> Vec<String> {
    program(text.as_bytes())
        .unwrap()
        .warnings
        .iter()
        .map(ToString::to_string)
        .collect()
}

/// The terms of the calls, as the printer spells them.
fn terms(script: &str) -> Vec<String> {
    let program = read(script);
    program
        .calls
        .iter()
        .flat_map(Call::terms)
        .map(|term| print::term(&program, term))
        .collect()
}

fn keys(script: &str) -> String {
    read(script)
        .calls
        .iter()
        .map(Call::key)
        .collect::<Vec<_>>()
        .join(" ")
}

/// Each line is a term, `->`, and what it is read as.
fn assert_reads(table: &str) {
    for line in table.lines() {
        let (term, expected) = line.trim().split_once(" -> ").unwrap();
        assert_eq!(
            terms(&format!("{DECLARATIONS}(simplify {term})")),
            [expected],
            "{term}"
        );
    }
}

#[test]
fn literals_have_their_values() {
    assert_reads(
        r#"0.250 -> (/ 1.0 4.0)
        -2 -> (- 2)
        (/ (- 6) 4) -> (- (/ 3.0 2.0))
        (/ 1 0) -> (/ 1.0 0.0)
        (_ bv257 8) -> #x01
        #b00101 -> #b00101
        (fp #b1 #b111 #b001) -> (_ NaN 3 4)
        roundTowardZero -> RTZ
        (_ char #x41) -> "A"
        "\u0041\u{42}""\n\u{30000}" -> "AB""\u{5c}n\u{5c}u{30000}""#,
    );
}

#[test]
fn line_ends_in_a_string_are_its_characters() {
    assert_eq!(terms("(simplify \"a\r\nb\")"), [r#""a\u{d}\u{a}b""#]);
    assert!(warnings("(simplify \"a\r\nb\")")[0].contains("a carriage return"));
    let error = program(b"(simplify \"caf\xe9\")").unwrap_err();
    assert!(error.cause.contains("not UTF-8"), "{error}");
}

#[test]
fn a_block_comment_may_stand_wherever_white_space_may() {
    assert_reads(
        r##"(+#|a|#x#||# #|#x1|#1#| ) |#) -> (+ x 1)
        "#| a |#" -> "#| a |#""##,
    );
}

#[test]
fn older_and_looser_spellings_become_the_standard_ones() {
    assert_reads(
        r#"(str.in.re s (re.++ (str.to.re "a") re.nostr)) -> (str.in_re s (re.++ (str.to_re "a") re.none))
        (int.to.str (str.to.int s)) -> (str.from_int (str.to_int s))
        (implies p (iff p (and p))) -> (=> p (= p p))
        (or) -> false
        ((_ int_to_bv 4) (ubv_to_int v)) -> ((_ int2bv 4) (bv2nat v))
        (bvsub v v v) -> (bvsub (bvsub v v) v)
        (seq.len s) -> (str.len s)
        (str.indexof s s) -> (str.indexof s s 0)
        (re.loop re.allchar 1 2) -> ((_ re.loop 1 2) re.allchar)
        (re.range "\x00" "\xff") -> (re.range "\u{0}" "\u{ff}")
        ((_ pble 2 1 3) p p) -> ((_ pble 2 1 3) p p)
        ((_ to_fp 8 24) RNE 1.5 (- 2)) -> ((_ to_fp 8 24) RNE (/ 3.0 8.0))
        (sin 1) -> (sin 1.0)"#,
    );
}

#[test]
fn integers_are_taken_for_reals_only_where_they_must_be() {
    assert_reads(
        "(+ x 1) -> (+ x 1)
        (+ x r 1) -> (+ (to_real x) r 1.0)
        (ite p 1 r) -> (ite p 1.0 r)
        (/ x 2) -> (/ (to_real x) 2.0)
        ((_ to_fp 8 24) RNE 1) -> ((_ to_fp 8 24) RNE 1.0)",
    );
    assert_eq!(terms("(set-logic QF_LRA)(assert (< 1 2))"), ["(< 1.0 2.0)"]);
    assert_eq!(
        terms("(declare-fun f (Real) Real)(define-fun c () Real 2)(simplify (= (f 1) c))"),
        ["(= (f 1.0) 2.0)"]
    );
}

#[test]
fn let_binds_in_parallel_and_inner_names_hide_outer_ones() {
    assert_reads(
        "(let ((x 1) (y x)) (let ((x (+ x y))) (- x y))) -> (- (+ 1 x) x)
        (+ (let ((x 1)) x) x) -> (+ 1 x)
        (let ((y x)) (forall ((x Int)) (< x y))) -> (forall ((x_1 Int)) (< x_1 x))",
    );
}

#[test]
fn an_overloaded_name_goes_by_its_sorts() {
    let script = "(declare-fun f (Int) Int)(declare-fun f (Real) Int)(declare-const c Int)(declare-const c Bool)";
    let used = terms(&format!(
        "{script}(assert (= (f 1) (f 1.0) (as c Int)))(assert (as c Bool))"
    ));
    assert_eq!(used, ["(= (f 1) (f_1 1.0) c)", "c_1"]);
    assert!(refusal(&format!("{script}(assert c)")).contains("`c` is ambiguous"));
    assert_eq!(
        terms("(declare-fun abs (Bool) Bool)(assert (abs (= (abs 1) 1)))"),
        ["(abs_1 (= (abs 1) 1))"]
    );
}

#[test]
fn a_name_lasts_as_long_as_its_scope() {
    let script = "(push 2)(declare-const a Bool)(assert (! a :named b))(pop 2)(assert (and a b))";
    assert_eq!(refusal(script), "1: unknown symbol `a`");
    let global = format!("(set-option :global-declarations true){script}");
    assert_eq!(
        (keys(&global), &*terms(&global)[1]),
        ("push push assert pop assert".into(), "(and a a)")
    );
    for between in ["(pop)", "(reset)", "(reset-assertions)"] {
        let again = read(&format!(
            "(push)(declare-sort S)(declare-const a S){between}(declare-const a Int)"
        ));
        assert_eq!(again.symbols[1].sort, Sort::Int);
    }
    assert_eq!(
        terms("(declare-const a Bool)(reset-assertions)(assert a)"),
        ["a"]
    );
}

#[test]
fn datatypes_read_alike_in_the_old_syntax_and_the_new() {
    let uses = "(declare-const l (L Int))(assert (and (is-cons l) (= (tl l) nil) (= l (cons 1 (as nil (L Int))))))";
    let new = read(&format!(
        "(declare-datatype L (par (T) ((nil) (cons (hd T) (tl (L T)))))){uses}"
    ));
    assert_eq!(
        read(&format!(
            "(declare-datatypes (T) ((L nil (cons (hd T) (tl L))))){uses}"
        )),
        new
    );
    assert!(new.terms.iter().any(|term| term.head == Head::Tester(1)));
}

#[test]
fn commands_become_calls() {
    let script = format!(
        r#"(set-option :produce-unsat-cores true)(set-option :smt.mbqi false)(set-info :source |a ; (|){DECLARATIONS}
        (assert (! p :named a))(echo ")")(check-sat p)(get-unsat-core)(get-model)(eval x)(set-option :a 1)
        (check-sat-using (par-or smt (try-for sat 9)))(exit) anything"#
    );
    assert_eq!(
        keys(&script),
        "assert-tracked check-core get-value set-option check-using"
    );
    let program = read(&script);
    assert_eq!(program.setup.options, [("smt.mbqi".into(), "false".into())]);
    let tactics = ["smt", "sat"].map(|name| Tactic::Named(name.into()));
    assert_eq!(
        program.calls[4],
        Call::CheckUsing(Tactic::OrElse(tactics.into()))
    );
    assert_eq!(
        read(&format!("{DECLARATIONS}(minimize x)")).setup.engine,
        Engine::Optimize
    );
}

#[test]
fn a_foreign_file_of_quantified_bit_vectors_gets_that_logics_solver() {
    let engine = |script: &str| read(script).setup.engine;
    assert_eq!(engine("(set-logic BV)"), Engine::ForLogic("BV".into()));
    for other in [
        "(set-logic QF_BV)",
        "; squall version 1\n(set-logic BV)",
        "(set-logic BV)(assert (< 1 2))",
    ] {
        assert_eq!(engine(other), Engine::Default, "{other}");
    }
}

#[test]
fn what_is_left_out_is_told_once() {
    for (script, cause) in [
        (
            "(assert (forall ((y Int)) (! (> y 0) :pattern (x))))",
            "a pattern is left out",
        ),
        ("(assert (= s \"é\"))", "outside ASCII"),
        ("(assert-soft p :id g)", "the setting `id`"),
    ] {
        let told = warnings(&format!("{DECLARATIONS}\n{script}{script}"));
        assert!(
            matches!(&told[..], [only] if only.starts_with("3: ") && only.contains(cause)),
            "{told:?}"
        );
    }
    assert_eq!(warnings(""), ["1: the file declares and asks nothing"]);
}

#[test]
fn squall_lines_count_only_behind_a_version_that_is_known() {
    assert_eq!(keys("; squall cubes 2\n; squall is a fuzzer\n"), "");
    assert_eq!(keys("; squall version 1\n; squall cubes 2\n"), "cubes");
    assert!(refusal("; squall version 2\n").contains("format version 2"));
}

#[test]
fn a_fault_is_told_with_its_line_and_cause() {
    for (script, cause) in [
        ("(assert y)", "unknown symbol `y`"),
        (
            "(assert (bvult v\n#b1))",
            "`bvult` does not apply to (_ BitVec 8), (_ BitVec 1)",
        ),
        (
            "(assert (= v ((_ extract 8 1) v)))",
            "`(_ extract 8 1)` does not apply to (_ BitVec 8)",
        ),
        (
            "(assert x)",
            "expected a Boolean term, found one of sort Int",
        ),
        ("(assert (not\np)", "this command is cut short"),
        ("(assert p))", "expected `(` and a command, found `)`"),
        ("(assert (= s \"a))\n", "this string has no closing quote"),
        ("(assert (= x 1x))", "`1x` is not a number"),
        ("(declare-const x Int)", "`x` is already declared"),
        ("(declare-const y Integer)", "unknown sort `Integer`"),
        (
            "(define-fun f () Int p)",
            "the body of `f` has sort Bool, not Int",
        ),
        (
            "(declare-datatype D ((c (d D))))",
            "the datatype `D` has no finite value",
        ),
        (
            "(declare-datatype D ((a) (b)))(assert (match a ((a p))))",
            "a case for each constructor",
        ),
        (
            "(push)(pop 2)",
            "cannot pop 2 when the open scopes number 1",
        ),
        ("(check-sta)", "unknown command `check-sta`"),
        ("(benchmark b :logic QF_BV)", "this is SMT-LIB 1"),
        ("#| (check-sat)", "this comment has no closing `|#`"),
        ("\u{7f}ELF", "not text"),
    ] {
        let told = refusal(&format!("{DECLARATIONS}\n{script}"));
        assert!(
            told.starts_with("3: ") && told.contains(cause),
            "{script} gives {told}"
        );
    }
}

#[test]
fn ordinary_variants_of_a_file_read_like_the_clean_one() {
    let clean = include_str!("../../../tests/data/tour.smt2");
    let wide = |unit: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{clean}")
            .encode_utf16()
            .flat_map(unit)
            .collect()
    };
    let texts = [
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        clean.replace('\n', " \t\n\n"),
        clean.replace(" (", "\u{a0}("),
        format!("\u{feff}{clean}\u{1a}"),
        clean.trim_end().into(),
        clean.replace("\n(", "\n#| (a \" ; |\n; squall cubes 1\n|#("),
    ];
    let latin = [b"; caf\xe9\n", clean.as_bytes()].concat();
    let expected = rewrite::compact(&read(clean));
    for variant in texts.map(Vec::from).into_iter().chain([
        wide(u16::to_le_bytes),
        wide(u16::to_be_bytes),
        latin,
    ]) {
        assert_eq!(
            rewrite::compact(&program(&variant).unwrap().program),
            expected
        );
    }
    assert_eq!(refusal("\r\n\r\n(x)"), refusal("\r\r(x)"));
}
