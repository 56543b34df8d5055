//! Functions that the tests of several harnesses share.

use super::Reproducer;
use crate::base::{Answer, Context, Entropy, Evidence, Failure, Family, Kind, Tier};
use crate::runner::Mode;
use crate::sat::{Sat, Verb, read};
use crate::testing::{LIMITS, run};
use crate::trial::{Solvers, Trial};
use std::process::{Command, Output};

/// One pigeon more than there are holes, unless variable 99 is true.
pub fn pigeons(holes: i32) -> String {
    let sits = |pigeon: i32, hole: i32| pigeon * holes + hole + 1;
    let mut text = String::from("p trace\n");
    for pigeon in 0..=holes {
        text += &format!(
            "add {}99 0\n",
            String::from_iter((0..holes).map(|hole| format!("{} ", sits(pigeon, hole))))
        );
        for (other, hole) in (0..pigeon).flat_map(|other| (0..holes).map(move |hole| (other, hole)))
        {
            text += &format!("add -{} -{} 0\n", sits(pigeon, hole), sits(other, hole));
        }
    }
    text
}

/// The answers to a program that passes.
pub fn answers(solvers: &Solvers<Sat>, text: &str) -> Vec<Answer> {
    assert_eq!(Sat::validate(&read(text), &solvers.target.profile), Ok(()));
    let verdict = run(solvers, &read(text)).verdict;
    assert_eq!(verdict.failure, None, "{text}");
    verdict.checks.iter().map(|check| check.answer).collect()
}

/// Runs generated programs without the `excluded` calls. All must pass; gives how often `sat` and `unsat` were proved.
pub fn proved_answers(
    solvers: &Solvers<Sat>,
    logic: &str,
    programs: usize,
    excluded: &[Verb],
) -> [usize; 2] {
    let context = Context::new(&solvers.target.profile, Some(logic), Tier::None);
    let mut trial = Trial::new(solvers.clone(), LIMITS, Mode::InProcess);
    let mut entropy = Entropy::new(1);
    let generated = Sat::GENERATORS
        .iter()
        .filter(|generator| generator.name != "hard")
        .cycle()
        .filter_map(|g| entropy.draw(|choices| (g.run)(choices, &context)));
    let mut checks = Vec::new();
    for mut program in generated.take(programs) {
        program.calls.retain(|call| !excluded.contains(&call.verb));
        assert_eq!(
            Sat::validate(&program, context.profile),
            Ok(()),
            "{program}"
        );
        let verdict = trial.run(&program).unwrap().verdict;
        assert_eq!(verdict.failure, None, "{program}");
        checks.extend(
            verdict
                .checks
                .into_iter()
                .filter(|check| check.evidence == Some(Evidence::Proved)),
        );
    }
    [Answer::Sat, Answer::Unsat]
        .map(|answer| checks.iter().filter(|check| check.answer == answer).count())
}

/// The reproducer called `file`, made from a recording run of `program`.
pub fn reproducer<F: Family>(
    solvers: &Solvers<F>,
    program: &F::Program,
    failure: &Failure,
    file: &str,
) -> Reproducer {
    let recorded = Trial::new(solvers.clone(), LIMITS, Mode::Isolated)
        .record(program)
        .unwrap();
    let all = solvers
        .target
        .harness
        .reproducers(program, failure, &recorded);
    all.into_iter()
        .find(|reproducer| reproducer.file == file)
        .unwrap()
}

/// Builds a reproducer, which must succeed, and runs it.
pub fn build_and_run(reproducer: &Reproducer) -> Output {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(&reproducer.file), &reproducer.text).unwrap();
    let execute = |words: &[String]| {
        Command::new(&words[0])
            .args(&words[1..])
            .current_dir(&folder)
            .output()
            .unwrap()
    };
    let (last, builds) = reproducer.commands.split_last().unwrap();
    for built in builds.iter().map(|words| execute(words)) {
        assert!(
            built.status.success(),
            "{}\n{}",
            reproducer.text,
            String::from_utf8_lossy(&built.stderr)
        );
    }
    execute(last)
}

/// Builds the failure's C reproducer, and says whether it fails. `library` takes the place of the one that it loads.
pub fn reproduces<F: Family>(
    solvers: &Solvers<F>,
    program: &F::Program,
    failure: &Failure,
    library: Option<&str>,
) -> bool {
    let mut reproducer = reproducer(solvers, program, failure, "repro.c");
    if let Some(library) = library {
        reproducer.commands.last_mut().unwrap()[1] = library.into();
    }
    let ran = build_and_run(&reproducer);
    let concludes = String::from_utf8_lossy(&ran.stdout).contains("the failure");
    assert!(concludes || failure.kind == Kind::Crash, "{ran:?}");
    !ran.status.success()
}
