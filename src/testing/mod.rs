//! Real and faulty solvers for tests.

#[allow(unsafe_code)]
mod heap;
mod mangle;

pub use mangle::mangle;

use crate::base::{Failure, Family, Limits, Profile};
use crate::harnesses::{Conduct, Harness, Log, Reproducer, Shared};
use crate::runner::Mode;
use crate::trial::{Lineup, Outcome, Speaker, Trial};
use std::sync::Arc;
use std::time::Duration;

/// A campaign's work limit, with a clock so generous that a busy machine changes no result.
pub const LIMITS: Limits = Limits { timeout: Duration::from_secs(30), ..Limits::CAMPAIGN };

pub fn open<F: Speaker>(target: &str) -> Lineup<F> {
    Lineup::open(target, &[]).unwrap()
}

#[cfg(feature = "z3")]
pub fn z3() -> Lineup<crate::smt::Smt> {
    open("z3")
}

/// Z3 4.8.7, which `make test` fetches.
#[cfg(feature = "z3")]
pub fn old_z3() -> Lineup<crate::smt::Smt> {
    open(concat!("z3:", env!("SQUALL_CACHE_DIR"), "/tools/z3-4.8.7/z3/lib/libz3.so"))
}

#[cfg(feature = "cadical")]
pub fn cadical() -> Lineup<crate::sat::Sat> {
    open("cadical")
}

pub fn parse<F: Family>(text: &str) -> F::Program {
    F::parse(text.as_bytes()).unwrap().program
}

/// Runs and judges one program, with no work limit.
pub fn run<F: Family>(lineup: &Lineup<F>, program: &F::Program) -> Outcome<F> {
    Trial::new(lineup.clone(), Limits::PATIENT, Mode::Isolated).run(program).unwrap()
}

/// Checks a solver on each theory that it has, with scopes, cores and values. Its models must prove each `sat`.
/// The tour leaves out the sort `skipped`.
pub fn smt_tour(lineup: &Lineup<crate::smt::Smt>, skipped: Option<&str>) {
    use crate::base::{Answer, Evidence};
    use crate::smt::Smt;
    let theories = [
        ("Int", "", "(and (> (* 2 x) 7) (= (mod x 5) 3))"),
        ("Real", "", "(= (* 3.0 x) (- 1.0))"),
        ("(_ BitVec 5)", "", "(= (bvmul x #b00011) ((_ rotate_left 2) #b10011))"),
        ("Float32", "", "(and (fp.isSubnormal x) (fp.isNegative x))"),
        ("String", "", r#"(and (str.prefixof "ab" x) (= (str.len x) 3))"#),
        ("(Array Int Int)", "", "(> (select x 1) (select x 2) 4)"),
        ("U", "(declare-sort U 0)(declare-fun f (U) U)", "(distinct x (f x) (f (f x)))"),
        ("L", "(declare-datatype L ((nil) (cons (hd Int) (tl L))))", "(match x ((nil false) ((cons h t) (> h 3))))"),
        ("Int", "(define-fun twice ((n Int)) Int (+ n n))", "(and (= (twice x) 6) (forall ((b Bool)) (or b (> x 0))))"),
    ];
    let theories = Vec::from_iter(theories.into_iter().filter(|(sort, ..)| Some(*sort) != skipped));
    let (alone, mut tried) = (Lineup { reference: None, ..lineup.clone() }, 0);
    for (sort, declarations, formula) in &theories {
        let program = parse::<Smt>(&format!(
            "(set-option :produce-unsat-cores true){declarations}(declare-const x {sort})(declare-const p Bool)
            (assert {formula})(check-sat)(get-value (x))(push 1)(assert (! p :named a))(assert (! (not p) :named b))
            (check-sat)(get-unsat-core)(pop 1)(check-sat-assuming ((not p)))"
        ));
        if Smt::validate(&program, &lineup.target.profile).is_ok() {
            let verdict = run(&alone, &program).verdict;
            let proved = [Answer::Sat, Answer::Unsat, Answer::Sat].map(|answer| (answer, Some(Evidence::Proved)));
            let checks = Vec::from_iter(verdict.checks.iter().map(|check| (check.answer, check.evidence)));
            assert!(checks == proved && verdict.failure.is_none(), "{}: {formula}: {verdict:?}", lineup.target.name);
            assert_eq!(verdict.others, 2, "{}: {formula}", lineup.target.name);
            tried += 1;
        }
    }
    assert!(tried >= theories.len() - 1, "{}: {:?}", lineup.target.name, lineup.target.profile);
}

/// Gives the target a fault: `before` alters each program on its way in, and `after` each event on its way out. Both
/// run in the runner, so they may also crash. The reference stays sound.
pub fn faulty<F: Family>(
    mut lineup: Lineup<F>,
    before: impl Fn(&mut F::Program) + Send + Sync + 'static,
    after: impl Fn(&F::Program, &mut F::Event) + Send + Sync + 'static,
) -> Lineup<F> {
    lineup.target.harness = Arc::new(Faulty { real: lineup.target.harness, before, after });
    lineup
}

struct Faulty<F: Family, B, A> {
    real: Shared<F>,
    before: B,
    after: A,
}

impl<F: Family, B, A> Harness<F> for Faulty<F, B, A>
where
    B: Fn(&mut F::Program) + Send + Sync,
    A: Fn(&F::Program, &mut F::Event) + Send + Sync,
{
    fn probe(&self) -> Result<Profile, String> {
        self.real.probe()
    }

    fn run(&self, program: &F::Program, profile: &Profile, limits: &Limits, log: &mut dyn Log<F::Event>) {
        let mut altered = program.clone();
        (self.before)(&mut altered);
        self.real.run(&altered, profile, limits, &mut Tampered { log, alter: &|event| (self.after)(program, event) });
    }

    fn conduct(&self) -> Conduct {
        self.real.conduct()
    }

    fn reproducers(&self, program: &F::Program, failure: &Failure, recorded: &str) -> Vec<Reproducer> {
        self.real.reproducers(program, failure, recorded)
    }
}

struct Tampered<'a, E> {
    log: &'a mut dyn Log<E>,
    alter: &'a dyn Fn(&mut E),
}

impl<E: Clone> Log<E> for Tampered<'_, E> {
    fn event(&mut self, event: &E) {
        let mut event = event.clone();
        (self.alter)(&mut event);
        self.log.event(&event);
    }

    fn recording(&self) -> bool {
        self.log.recording()
    }

    fn record(&mut self, text: &str) {
        self.log.record(text);
    }
}
