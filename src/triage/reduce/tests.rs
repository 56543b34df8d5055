//! The loop, on text and with made-up tests. Real solvers drive it in the triager's tests.

use super::*;
use crate::base::{Evidence, Kind};
use std::sync::atomic::{AtomicUsize, Ordering};

/// Gets the text and whether the process is fresh; gives the site of the crash.
type Behaviour = Arc<dyn Fn(&str, bool) -> Option<&'static str> + Send + Sync>;

struct Fake(Behaviour);

fn crash(site: &str) -> Failure {
    Failure::new(Kind::Crash, Evidence::Observed, site)
}

impl Test<String> for Fake {
    fn confirm(&mut self, candidate: &Candidate<String>) -> Result<Run> {
        self.probe(candidate, Duration::MAX, true)
    }

    fn probe(&mut self, candidate: &Candidate<String>, _: Duration, isolated: bool) -> Result<Run> {
        Ok(Run {
            failure: self.0(&candidate.text, isolated).map(crash),
            elapsed: Duration::ZERO,
            edges: Vec::new(),
        })
    }
}

/// A reduction of the numbers 100 to 199, which crash at `here`.
fn numbers() -> Reduction<String> {
    let form = InputFormat::text();
    let start = form
        .candidate((100..200).map(|number| format!("{number} ")).collect())
        .unwrap();
    Reduction::new(form, start, crash("here"))
}

fn run_slice(
    reduction: &mut Reduction<String>,
    behaviour: &Behaviour,
    jobs: usize,
    stop: &AtomicBool,
) -> ReductionOutcome {
    let tests = || -> Result<Box<dyn Test<String>>> { Ok(Box::new(Fake(behaviour.clone()))) };
    let slack = Duration::ZERO;
    reduction
        .run(Slice {
            tests: &tests,
            jobs,
            slack,
            deadline: None,
            stop,
            checkpoint: &mut |_| Ok(()),
        })
        .unwrap()
}

fn reduced(
    jobs: usize,
    behaviour: impl Fn(&str, bool) -> Option<&'static str> + Send + Sync + 'static,
) -> String {
    let mut reduction = numbers();
    let behaviour: Behaviour = Arc::new(behaviour);
    assert_eq!(
        run_slice(&mut reduction, &behaviour, jobs, &AtomicBool::new(false)),
        ReductionOutcome::Done
    );
    reduction.best.text.trim().into()
}

fn pair(text: &str) -> bool {
    text.contains("123") && text.contains("177")
}

#[test]
fn it_never_slides_to_another_bug() {
    for jobs in [1, 3] {
        assert_eq!(
            reduced(jobs, |text, _| Some(if pair(text) {
                "here"
            } else {
                "elsewhere"
            })),
            "123 177"
        );
    }
}

#[test]
fn no_candidate_runs_twice() {
    let seen = std::sync::Mutex::new(FxHashSet::default());
    reduced(2, move |text, isolated| {
        assert!(
            isolated || seen.lock().unwrap().insert(text.to_string()),
            "{text}"
        );
        pair(text).then_some("here")
    });
}

#[test]
fn a_reused_process_that_misleads_is_given_up() {
    assert_eq!(
        reduced(1, |text, isolated| (pair(text) || !isolated)
            .then_some("here")),
        "123 177"
    );
    assert_eq!(
        reduced(1, |text, isolated| (pair(text) && isolated)
            .then_some("here")),
        "123 177"
    );
}

#[test]
fn a_failure_that_comes_one_time_in_three_is_reduced() {
    let runs = AtomicUsize::new(0);
    let flaky = move |text: &str, _| {
        (pair(text) && runs.fetch_add(1, Ordering::Relaxed).is_multiple_of(3)).then_some("here")
    };
    assert_eq!(reduced(1, flaky), "123 177");
}

#[test]
fn an_input_that_passes_is_refused() {
    let passes: Behaviour = Arc::new(|_, _| None);
    assert_eq!(
        run_slice(&mut numbers(), &passes, 1, &AtomicBool::new(false)),
        ReductionOutcome::NoFailure
    );
}

#[test]
fn a_stopped_reduction_goes_on_later() {
    let stop = Arc::new(AtomicBool::new(false));
    let runs = AtomicUsize::new(1);
    let flag = stop.clone();
    let behaviour: Behaviour = Arc::new(move |text, _| {
        flag.fetch_or(runs.fetch_add(1, Ordering::Relaxed) == 9, Ordering::Relaxed);
        pair(text).then_some("here")
    });
    let mut reduction = numbers();
    assert_eq!(
        run_slice(&mut reduction, &behaviour, 1, &stop),
        ReductionOutcome::Paused
    );
    assert!(pair(&reduction.best.text));
    assert_eq!(
        run_slice(&mut reduction, &behaviour, 1, &AtomicBool::new(false)),
        ReductionOutcome::Done
    );
    assert_eq!(reduction.best.text.trim(), "123 177");
}
