//! On CaDiCaL 1.9.5, which `make test` builds, and on libraries made to fail.

use crate::base::Answer::{Limit, Sat as Yes, Unsat as No};
use crate::base::{Evidence, Failure, Kind};
use crate::harnesses::testing::{answers, pigeons, proved_answers, reproduces};
use crate::sat::{Reply, Sat, read};
use crate::testing::{faulty, open, run};
use crate::trial::Solvers;

const LIBRARY: &str = concat!(env!("SQUALL_CACHE_DIR"), "/tools/ipasir/libipasir.so");

fn cadical() -> Solvers<Sat> {
    open(&format!("ipasir:{LIBRARY}"))
}

/// Builds a library from a file in this folder.
fn compile(source: &str, defines: &[String], library: &str) {
    let mut cc = std::process::Command::new("cc");
    cc.args(["-shared", "-fPIC", "-o", library]).args(defines);
    cc.arg(format!(
        "{}/harnesses/ipasir/{source}",
        env!("CARGO_MANIFEST_DIR")
    ));
    assert!(cc.status().unwrap().success());
}

#[test]
fn assumptions_and_the_terminator_last_for_one_check() {
    let solver = cadical();
    let calls = "assume -99\nterminate 0\nsolve\nassume -99\nsolve\nsolve";
    assert_eq!(
        (
            &*solver.target.profile.solver,
            &*solver.target.profile.version
        ),
        ("cadical", "1.9.5")
    );
    assert_eq!(answers(&solver, &(pigeons(6) + calls)), [Limit, No, Yes]);
}

#[test]
fn generated_programs_pass() {
    let [sat, unsat] = proved_answers(&cadical(), "SAT", 30, &[]);
    // Without the built-in CaDiCaL, nothing proves `unsat`.
    assert!(
        sat > 10 && (unsat > 5 || !cfg!(feature = "cadical")),
        "{sat} {unsat}"
    );
}

#[test]
fn learned_clauses_are_judged_and_reproduced() {
    let program = read(&(pigeons(4) + "learn 100\nassume -99\nsolve"));
    let outcome = run(&cadical(), &program);
    assert!(
        outcome
            .events
            .iter()
            .any(|event| matches!(&event.reply, Reply::Learned(lits) if lits.len() > 9))
    );
    assert_eq!(outcome.verdict.failure, None);
    let spoil = |reply: &mut Reply| {
        if let Reply::Learned(lits) = reply {
            lits.extend([-99, 0]);
        }
    };
    let failure = run(
        &faulty(cadical(), |_| {}, move |_, event| spoil(&mut event.reply)),
        &program,
    )
    .verdict
    .failure;
    assert_eq!(
        failure.map(|failure| failure.kind),
        cfg!(feature = "cadical").then_some(Kind::WrongValue)
    );
    let failure = Failure {
        call: Some(program.calls.len() - 1),
        ..Failure::new(Kind::WrongValue, Evidence::Proved, "")
    };
    assert!(reproduces(&cadical(), &program, &failure, None));
}

#[test]
fn a_faulty_library_is_caught_and_only_it_fails_the_reproducer() {
    let folder = tempfile::tempdir().unwrap();
    let program = read("p trace\nwitness 1 -2 0\nadd 1 0\nadd -1 -2 0\nsolve");
    let cases = [
        ("20", "0", Kind::WrongUnsat),
        ("10", "lit", Kind::InvalidModel),
        ("0", "0", Kind::Incomplete),
        ("7", "0", Kind::WrongValue),
        ("(__builtin_trap(), 0)", "0", Kind::Crash),
    ];
    for (answer, value, kind) in cases {
        // A name that a shell or C would trip over.
        let library = format!("{}/{kind} \"$x'.so", folder.path().display());
        let defines = [format!("-DANSWER={answer}"), format!("-DVALUE={value}")];
        compile("faulty.c", &defines, &library);
        let solver = open::<Sat>(&format!("ipasir:{library}"));
        let failure = run(&solver, &program).verdict.failure.unwrap();
        assert_eq!(failure.kind, kind);
        assert!(reproduces(&solver, &program, &failure, None), "{kind}");
        assert!(
            !reproduces(&solver, &program, &failure, Some(LIBRARY)),
            "{kind}"
        );
    }
}

#[test]
fn a_library_that_solves_only_once_gets_a_new_solver_for_each_check() {
    let folder = tempfile::tempdir().unwrap();
    let library = format!("{}/once.so", folder.path().display());
    compile("once.c", &[], &library);
    let solver = open::<Sat>(&format!("ipasir:{library}"));
    assert!(solver.target.profile.notes[0].contains("solves only once"));
    assert_eq!(cadical().target.profile.notes, [""; 0]);
    let text = "p trace\nadd 1 2 0\nsolve\nadd -1 0\nassume -2\nsolve\nsolve";
    assert_eq!(answers(&solver, text), [Yes, No, Yes]);
    let failure = Failure::new(Kind::WrongUnsat, Evidence::Proved, "").at_call(4);
    assert!(reproduces(&solver, &read(text), &failure, None));
}

#[test]
fn another_library_is_refused() {
    let refusal = |target| crate::harnesses::open(target, None).err().unwrap();
    assert_eq!(
        refusal("ipasir:libm.so.6"),
        "libm.so.6 is not an IPASIR library: it has no ipasir_signature"
    );
    assert!(refusal("ipasir:/no/such.so").starts_with("cannot load /no/such.so"));
}
