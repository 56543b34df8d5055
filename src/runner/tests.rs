//! A faulty solver for each way to die. Each costs one test, and the next runs as usual.

use super::*;
use crate::base::{Kind, NoReference};
use crate::sat::Sat;
use crate::testing::{LIMITS, cadical, faulty, parse};
use std::hint::black_box;

const FINE: &str = "p cnf 1 1\n1 0\n";
const FATAL: &str = "p cnf 2 2\n1 0\n2 0\n";

/// The end of `FATAL` on a CaDiCaL that has `fault` there, between two runs of `FINE`.
fn end_with(fault: fn(), limits: Limits) -> End {
    let fatal = parse::<Sat>(FATAL);
    let solvers = faulty(
        cadical(),
        move |program| (*program == fatal).then(fault).unwrap_or(()),
        |_, _| {},
    );
    let mut runner = Runner::new(solvers.target, Mode::InProcess);
    assert_sound(&mut runner);
    let end = runner.run(&parse::<Sat>(FATAL), &limits).unwrap().end;
    assert_sound(&mut runner);
    end
}

fn assert_sound(runner: &mut Runner<Sat>) {
    let program = parse::<Sat>(FINE);
    let run = runner.run(&program, &LIMITS).unwrap();
    let verdict = Sat::judge(
        &program,
        &run.events,
        &runner.solver.profile,
        &mut NoReference,
    );
    assert_eq!(
        (run.end, verdict.checks.len(), verdict.failure),
        (End::Finished, 1, None)
    );
    assert!(!run.edges.is_empty());
}

fn death(fault: fn()) -> (Kind, String) {
    match end_with(fault, LIMITS) {
        End::Died(failure) => (failure.kind, failure.title),
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_solver_leaves_no_file_in_the_users_folder() {
    assert_eq!(
        end_with(|| _ = std::fs::write("lemma-dump.smt2", ""), LIMITS),
        End::Finished
    );
    assert!(std::fs::remove_file("lemma-dump.smt2").is_err());
}

#[test]
fn an_abort_is_a_crash() {
    assert_eq!(
        death(|| std::process::abort()),
        (Kind::Crash, "SIGABRT".into())
    );
}

#[test]
fn a_failed_assertion_is_named() {
    unsafe extern "C" {
        safe fn __assert_fail(condition: &u8, file: &u8, line: u32, function: &u8) -> !;
    }
    let fault = || __assert_fail(&b"a < b\0"[0], &b"/x/src/f.cpp\0"[0], 12, &b"void f()\0"[0]);
    assert_eq!(
        death(fault),
        (Kind::Assertion, "src/f.cpp:12: a < b".into())
    );
}

#[test]
fn an_exit_is_a_crash_even_with_status_0() {
    // SAFETY: ends the runner, as a solver might.
    let exit = || unsafe { libc::exit(0) };
    assert_eq!(death(exit), (Kind::Crash, "exit status 0".into()));
}

#[test]
fn a_stack_overflow_is_a_crash() {
    fn dive(depth: u64) -> u64 {
        if black_box(true) {
            black_box([depth; 64])[0] + dive(depth + 1)
        } else {
            0
        }
    }
    assert_eq!(
        death(|| _ = black_box(dive(0))),
        (Kind::Crash, "SIGSEGV".into())
    );
}

#[test]
fn a_kill_or_a_limit_of_the_system_is_no_crash() {
    // SAFETY: the runner signals itself.
    let killed = || _ = unsafe { libc::raise(libc::SIGKILL) };
    assert_eq!(end_with(killed, LIMITS), End::OutOfMemory);
    // SAFETY: as above.
    let out_of_cpu_time = || _ = unsafe { libc::raise(libc::SIGXCPU) };
    assert_eq!(end_with(out_of_cpu_time, LIMITS), End::OutOfTime);
}

#[test]
fn a_program_too_large_for_the_first_runner_gets_a_larger_one() {
    let clauses = 4_000_000;
    let text = format!("p cnf 3 {clauses}\n{}", "1 -1 2 3 0\n".repeat(clauses));
    let program = parse::<Sat>(&text);
    let mut runner = Runner::new(cadical().target, Mode::InProcess);
    let run = runner.run(&program, &Limits::PATIENT).unwrap();
    assert_eq!(run.end, End::Finished);
    assert!(runner.capacity != Capacity::SMALLEST && !run.events.is_empty());
}

#[test]
fn a_signal_from_outside_is_no_crash() {
    // SAFETY: the runner signals itself.
    let terminate = || _ = unsafe { libc::raise(libc::SIGTERM) };
    assert_eq!(end_with(terminate, LIMITS), End::Finished);
    let folder = tempfile::tempdir().unwrap();
    let mark = folder.path().join("killed");
    let once = move |_: &mut _| {
        // SAFETY: as above.
        _ = std::fs::create_dir(&mark).map(|()| unsafe { libc::raise(libc::SIGKILL) })
    };
    assert_sound(&mut Runner::new(
        faulty(cadical(), once, |_, _| {}).target,
        Mode::Isolated,
    ));
    assert!(folder.path().join("killed").exists());
}

#[test]
fn an_endless_loop_runs_out_of_time() {
    let limits = Limits {
        timeout: Duration::from_millis(100),
        ..LIMITS
    };
    assert_eq!(
        end_with(|| while black_box(true) {}, limits),
        End::OutOfTime
    );
}

#[test]
fn a_solver_that_keeps_allocating_runs_out_of_memory() {
    let eat = || {
        (0..512).for_each(|_| std::mem::forget(black_box(vec![1u8; 1 << 20])));
        std::thread::sleep(LIMITS.timeout);
    };
    assert_eq!(
        end_with(
            eat,
            Limits {
                memory_mb: 64,
                ..LIMITS
            }
        ),
        End::OutOfMemory
    );
}

#[test]
fn a_panic_in_our_harness_is_an_error_and_no_finding() {
    let solvers = faulty(
        cadical(),
        |_| std::panic::resume_unwind(Box::new("our own bug")),
        |_, _| {},
    );
    let error = Runner::new(solvers.target, Mode::Isolated)
        .run(&parse::<Sat>(FINE), &LIMITS)
        .err()
        .unwrap();
    assert!(error.to_string().contains("our own bug"), "{error}");
}

#[test]
fn a_runner_killed_between_tests_costs_none() {
    let mut runner = Runner::new(cadical().target, Mode::InProcess);
    assert_sound(&mut runner);
    runner.process.as_mut().unwrap().child.end();
    assert_sound(&mut runner);
}

#[test]
fn only_an_isolated_runner_forgets_the_last_test() {
    static SEEN: std::sync::atomic::AtomicBool = std::sync::atomic::AtomicBool::new(false);
    let second_time = |_: &mut _| {
        if SEEN.swap(true, std::sync::atomic::Ordering::Relaxed) {
            std::process::abort();
        }
    };
    let solver = faulty(cadical(), second_time, |_, _| {}).target;
    for (mode, survives) in [(Mode::Isolated, true), (Mode::InProcess, false)] {
        let mut runner = Runner::new(solver.clone(), mode);
        let ends =
            [0, 1].map(|_| runner.run(&parse::<Sat>(FINE), &LIMITS).unwrap().end == End::Finished);
        assert_eq!(ends, [true, survives]);
    }
}

#[test]
fn edges_have_places_in_the_solvers_source() {
    let solver = cadical().target;
    let symbols = Symbols::new(solver.counters());
    let run = Runner::new(solver, Mode::Isolated)
        .run(&parse::<Sat>(FINE), &LIMITS)
        .unwrap();
    let mut frames = run.edges.iter().flat_map(|hit| symbols.edge(hit.edge()));
    assert!(
        frames
            .any(|frame| frame.function == "CaDiCaL::Solver::solve"
                && frame.file == "src/solver.cpp")
    );
}
