use crate::{folder, squall};

const OLD_Z3: &str = concat!("z3:", env!("SQUALL_CACHE_DIR"), "/tools/z3-4.8.7/z3/lib/libz3.so");

#[test]
fn prints_a_line_a_check() {
    let script =
        "(declare-const x Int)(assert (> x 0))(check-sat)(push 1)(assert (< x 0))(check-sat)(pop 1)(check-sat)";
    let ran = squall(folder(&[("a.smt2", script)]).path(), "check a.smt2");
    assert_eq!((ran.status, ran.out.as_str(), ran.err.as_str()), (0, "sat\nunsat\nsat\n", ""));
}

#[test]
fn tells_the_families_apart_without_an_extension() {
    let folder = folder(&[("a", "c comment\np cnf 1 2\n1 0\n-1 0\n"), ("b", "; comment\n(check-sat)")]);
    assert_eq!(squall(folder.path(), "check a").out, "unsat\n");
    assert_eq!(squall(folder.path(), "check b").out, "sat\n");
}

#[test]
fn a_wrong_answer_of_an_old_release_is_a_failure() {
    let script = r#"(declare-const s String)(assert (str.< "p" s))(assert (str.< s "q"))(check-sat)"#;
    let ran = squall(folder(&[("a.smt2", script)]).path(), &format!("check a.smt2 --target {OLD_Z3}"));
    assert_eq!((ran.status, ran.out.as_str()), (1, "unsat\nfailure: wrong-unsat\n"));
    assert!(ran.err.contains("(proved)"), "{}", ran.err);
}

#[test]
fn bad_input_names_file_line_and_cause() {
    let folder = folder(&[("a.smt2", "(check-sat)\n(assert y)\n")]);
    let ran = squall(folder.path(), "check a.smt2");
    assert_eq!((ran.status, ran.out.as_str()), (2, ""));
    assert!(ran.err.starts_with("squall: a.smt2:2: ") && ran.err.contains('y'), "{}", ran.err);
    assert_eq!(squall(folder.path(), "check missing.smt2").status, 2);
}

#[test]
fn a_file_past_the_size_limit_is_refused_unread() {
    let folder = folder(&[]);
    std::fs::File::create(folder.path().join("a.smt2")).unwrap().set_len(1 << 32).unwrap();
    let ran = squall(folder.path(), "check a.smt2");
    assert!(ran.status == 2 && ran.err.contains("256 MiB"), "{}", ran.err);
}

#[cfg(feature = "cadical")]
#[test]
fn every_kind_that_gen_lists_repeats_by_its_seed() {
    let folder = folder(&[]);
    let listing = squall(folder.path(), "gen list").out;
    let kinds: Vec<_> = listing.split_whitespace().filter(|word| !word.ends_with(':')).collect();
    assert!(kinds.contains(&"storm") && kinds.contains(&"cnfuzz"), "{listing}");
    for kind in kinds {
        let [first, second] = [0, 1].map(|_| squall(folder.path(), &format!("gen {kind} --seed 5 --options regular")));
        assert!(first.status == 0 && !first.out.is_empty() && first.out == second.out, "{kind}: {}", first.err);
    }
    assert_eq!(squall(folder.path(), "gen nothing").status, 2);
}
