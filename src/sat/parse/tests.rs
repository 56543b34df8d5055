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
        ("1 -2 0\n2 3 -1 0\n", "1: no `p cnf` header"),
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
fn faults_are_named_with_their_line() {
    for (text, error) in [
        (&b""[..], "1: no `p cnf` header and no clause"),
        (
            b"\x1f\x8b\x08",
            "1: the file is compressed; unpack it first",
        ),
        (
            b"p wcnf 1 1 5\n",
            "1: expected the header `p cnf VARIABLES CLAUSES` or `p trace`",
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
            "3: a quantifier block must follow the header or the 0 of another block",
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
