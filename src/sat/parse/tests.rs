//! Tests what the readers of SAT and QBF files accept, warn of and refuse.

use super::*;
use crate::sat::read;

fn warnings(text: &str) -> Vec<String> {
    program(text.as_bytes())
        .unwrap()
        .warnings
        .iter()
        .map(ToString::to_string)
        .collect()
}

#[test]
fn ordinary_variants_read_like_the_clean_file() {
    let clean = Program::from_clauses([&[1, -2][..], &[2, 3, -1]]);
    for text in [
        "p cnf 3 2\n1 -2 0\n2 3 -1 0\n",
        "\u{feff}p cnf 3 2\r\n1 -2 0\r\n2 3 -1 0",
        "p cnf 3 2\r1 -2 0\r2 3 -1 0\r",
        "c squall is a fuzzer\n\n  p  cnf\t3 2 \n\t1\t-2 0 2\ncomment\n+3\n-1\n0 c done\n",
        "p cnf 3 2\n1 -2 0\n2 3 -1 0\n%\n0\n\n",
        "p cnf 3 2 c: note\n1 -2 0 c: 7 0\n2 3 comment\n-1 0 # note\n",
        "c squall trace of the bug from Monday\nc squall version two\np cnf 3 2\n1 -2 0\n2 3 -1 0\n",
        "p cnf 4000000000000000000000 2\n1 -2 0\n2 3 -1 0\n",
    ] {
        assert_eq!(
            (read(text), warnings(text)),
            (clean.clone(), vec![]),
            "{text:?}"
        );
    }
    for (text, warning) in [
        (
            "p cnf 2 2\n1 -2 0\n2 3 -1 0\n",
            "1: the header says 2 variables, but 3 is used",
        ),
        (
            "c\np cnf 3 9000000000\n1 -2 0\n2 3 -1 0\n",
            "2: the header says 9000000000 clauses, but there are 2",
        ),
        (
            "1 -2 0\n2 3 -1 0\n",
            "1: no `p cnf` header; the file is read as CNF, not as WCNF",
        ),
        (
            "c squall set elim 0\np cnf 3 2\n1 -2 0\n2 3 -1 0\n",
            "1: this line counts only after `c squall version 1`, and is a comment here",
        ),
        (
            "p cnf 3 2\n1 -2 0\n2 3 -1",
            "3: the closing 0 is missing; the file may be cut short",
        ),
        (
            "p cnf 2147483647 2\n5 -70 0\n70 2147483647 -5 0\n",
            "1: few variables up to 2147483647 are used, so they are numbered anew from 1",
        ),
    ] {
        assert_eq!(
            (read(text), warnings(text)),
            (clean.clone(), vec![warning.to_string()])
        );
    }
}

#[test]
fn free_variables_are_outermost_and_repeated_blocks_merge() {
    let clean = read("p cnf 4 1\ne 4 0\na 1 2 0\ne 3 0\n1 2 3 4 0\n");
    assert_eq!(clean.prefix.len(), 3);
    assert_eq!(
        read("p cnf 4 1\na 1 0\ne 0\na\n2\n0\ne 3 0\n1 2 3 4 0\n"),
        clean
    );
}

#[test]
fn blocks_and_clauses_may_share_a_line() {
    let clean = read("p cnf 2 2\ne 1 0\na 2 0\n1 2 0\n-1 -2 0\n");
    assert_eq!(read("p cnf 2 2\ne 1 0 a 2 0 1 2 0 -1 -2 0\n"), clean);
}

#[test]
fn utf16_reads_like_utf8() {
    let text = "\u{feff}p cnf 2 1\r\n1 -2 0\r\n";
    let bytes = Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    assert_eq!(program(&bytes).unwrap().program, read(text));
}

#[test]
fn a_comment_in_a_trace_is_not_taken_for_a_call_that_starts_with_c() {
    let noted = read("p trace\nc: note\nset check 1 c: note\n# note\nconstrain 1 0 c note\ncopy\n");
    assert_eq!(noted, read("p trace\nset check 1\nconstrain 1 0\ncopy\n"));
    assert_eq!(noted.calls.len(), 2);
}

#[test]
fn weighted_clauses_are_refused_by_name() {
    for text in [
        "p wcnf 2 1 9\n9 1 2 0\n",
        "c maxsat\n1 1 2 0\n1 -1 0\n1 -2 0\n",
        "5 1 2 0\n3 -1 0\n",
        "2 -1 0\nh 1 2 0\n",
    ] {
        let error = program(text.as_bytes()).unwrap_err();
        assert!(error.cause.contains("WCNF"), "{text}: {error}");
    }
    assert_eq!(read("5 1 2 0\n-3 -1 0\n").calls.len(), 3);
}

#[test]
fn each_cube_of_icnf_is_a_check() {
    assert_eq!(
        read("p inccnf\n1 2 0\na -1 -2 0\n-1 0 a 0\n"),
        read("p trace\nadd 1 2 0\nassume -1\nassume -2\nsolve\nadd -1 0\nsolve")
    );
    assert_eq!(read("p inccnf\n1 2 0\n"), read("p cnf 2 1\n1 2 0\n"));
}

#[test]
fn a_mobical_trace_is_read_with_or_without_its_numbers() {
    let calls = "init\nset check 1\nconfigure plain\ndeclare_more_variables 2\nadd 1\nadd 2\nadd 0\nconstrain -2\n\
        constrain 0\nlimit conflicts 7\nlimit decisions -1\nassume -1\nsolve 20\nfailed -1 1\nsimplify 2 0\n\
        flip 1 0\nreset";
    let numbered = calls
        .lines()
        .enumerate()
        .map(|(index, call)| format!("{index} {call}\n"));
    let expected = read(
        "p trace\nset check 1\nconfigure 1\ndeclare 2\nadd 1 2 0\nconstrain -2 0\nlimit-conflicts 7\nassume -1\n\
        solve\nsimplify 2\nflip 1",
    );
    for text in [
        calls.into(),
        format!("# seed 1\n{}", String::from_iter(numbered)),
    ] {
        assert_eq!(read(&text), expected);
        assert_eq!(warnings(&text), [""; 0]);
    }
    assert_eq!(
        warnings("init\nresize 4\nresize 5"),
        ["2: Mobical's call `resize` is left out"]
    );
}

#[cfg(feature = "cadical")]
#[test]
fn squalls_own_mobical_reproducer_reads_back_with_the_same_answers() {
    use crate::base::{Cause, Evidence, Failure, Family};
    use crate::runner::Mode;
    use crate::sat::Sat;
    use crate::testing::{LIMITS, cadical, run};
    use crate::trial::Trial;

    let original = read(
        "p trace\nset elim 0\nconfigure 2\ntrace 0\nopen-proof\ndeclare 2\noptimize 1\nadd 1 2 0\nadd -1 3 0\nfreeze 1\n\
        phase 2\nlimit-decisions 90\nlimit-preprocessing 1\nlimit-local-search 1\nsolve\nflippable 2\nfixed 1\n\
        assume -2\nreset-assumptions\nassume 1\npropagate\nlookahead\nsimplify 1\nmelt 1\ninspect 2\nflush-proof\n\
        assume -2\nconstrain -3 0\nsolve\nclose-proof",
    );
    let solvers = cadical();
    let last_call = original.calls.len() - 1;
    let failure = Failure::of(Cause::SatButFormulaIsRefuted, Evidence::Proved).at_call(last_call);
    let trial = Trial::new(solvers.clone(), LIMITS, Mode::Isolated);
    let recorded = trial.record(&original).unwrap();
    let mut reproducers = solvers
        .target
        .harness
        .reproducers(&original, &failure, &recorded)
        .into_iter();
    let text = reproducers
        .find(|reproducer| reproducer.file == "repro.mobical")
        .unwrap()
        .text;
    let reread = read(&text);
    assert_eq!(
        Sat::validate(&reread, &solvers.target.profile),
        Ok(()),
        "{text}"
    );
    let checks = run(&solvers, &reread).verdict.checks;
    assert_eq!(checks.len(), 2, "{text}");
    assert_eq!(checks, run(&solvers, &original).verdict.checks, "{text}");
}

#[test]
fn faults_are_named_with_their_line() {
    for (text, error) in [
        (&b""[..], "1: no `p cnf` header and no clause"),
        (
            b"\x1f\x8b\x08",
            "1: the file is compressed; unpack it first",
        ),
        (
            b"p knf 1 1\n",
            "1: expected the header `p cnf VARIABLES CLAUSES`, `p inccnf` or `p trace`",
        ),
        (
            b"p cnf 1 1\n1 x\x1b 0\n",
            "2: expected a whole number, found `x\\u{1b}`",
        ),
        (
            b"p cnf 1 1\n-2147483648 0\n",
            "2: `-2147483648` is past the highest variable, 2147483647",
        ),
        (
            b"p cnf 1 1\n1 0\np cnf 1 1\n",
            "3: a header must come once, before the clauses",
        ),
        (
            b"p cnf 1 1\n1 0\ne 1 0\n",
            "3: a quantifier block must follow the header `p cnf` or the 0 of another block",
        ),
        (
            b"p cnf 1 1\ne 1 0\na 1 0\n",
            "3: variable 1 is quantified twice",
        ),
        (
            b"c squall version 2\n",
            "1: the file has format version 2; this Squall reads up to 1",
        ),
        (b"p trace\nadd 1 2\n", "2: `add` must end in 0"),
        (
            b"p trace\nsimplify 99\n",
            "2: `simplify` takes one number from 0 to 16",
        ),
        (b"p trace\ninit\n", "2: unknown call `init`"),
        (
            b"c squall version 1\nc squall trace of\n",
            "2: expected a whole number, found `of`",
        ),
        (
            b"p inccnf\n1 2\na 1 0\n",
            "3: the list before this `a` must end in 0",
        ),
        (
            b"0 init\n1 add 1\n2 solve\n",
            "3: the `add` before this line must end in 0",
        ),
        (
            b"init\nreset\ninit\n",
            "3: a Mobical trace may make only one solver",
        ),
        (
            b"init\nfly 1\n",
            "2: `fly 1` is not a call of a Mobical trace",
        ),
    ] {
        assert_eq!(program(text).unwrap_err().to_string(), error);
    }
}

#[test]
fn a_percent_sign_with_words_is_a_comment_and_control_z_ends_the_file() {
    let clean = crate::sat::read("p cnf 1 2\n1 0\n-1 0\n");
    assert_eq!(
        crate::sat::read("% by hand\np cnf 1 2\n1 0\n% more\n-1 0\x1a junk"),
        clean
    );
}

#[test]
fn mangled_input_is_refused_or_prints_back() {
    let samples = [
        "c squall version 1\nc note\np cnf 4 3\n1 -2 0\n2 3\n-4 0\n0\n%\n0\n",
        "p cnf 4 2\ne 4 0\na 1 2 0\ne 3 0\n1 2 3 4 0\n-3 -1 0\n",
        "p inccnf\n1 2 0\na -1 0\n-2 3 0\na 2 0\n",
        "0 init\n1 set check 1\n2 add 1\n3 add 0\n4 limit conflicts 9\n5 assume -1\n6 solve 20\n7 reset\n",
        include_str!("../../../corpus/bugs/cadical/cubes-propagator.trace"),
        include_str!("../../../corpus/bugs/cadical/congruence-lrat.trace"),
        include_str!("../../../corpus/bugs/depqbf/pure-literal-wrong-sat.trace"),
    ];
    let read = crate::testing::mangle(&samples, 10_000, |text| match program(text) {
        Ok(parsed) => {
            let printed = parsed.program.to_string();
            assert_eq!(crate::sat::read(&printed).to_string(), printed);
            true
        }
        Err(error) => {
            assert!(
                (1..=text.split(|byte| b"\r\n".contains(byte)).count()).contains(&error.line),
                "{error}"
            );
            false
        }
    });
    assert!(read > 0.1, "{read}");
}
