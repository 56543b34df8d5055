//! Follows real bugs of Z3 to their reproducers, and runs those as a maintainer would.

use super::stock::StockResult;
use super::*;
use crate::smt::Smt;
use crate::testing::{self, LIMITS, parse};
use crate::trial::Solvers;
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

const TOOLS: &str = concat!(env!("SQUALL_CACHE_DIR"), "/tools");

/// A reduced finding, whose reproducers are written but not built.
struct Reduced {
    dir: tempfile::TempDir,
    finding: Finding,
}

impl Reduced {
    fn of(solvers: Solvers<Smt>, text: &str) -> Reduced {
        let dir = tempfile::tempdir().unwrap();
        let program = parse::<Smt>(text);
        let failure = testing::run(&solvers, &program).verdict.failure.unwrap();
        let mut triager = Triager::new(dir.path(), solvers, Arc::default());
        triager.defer_builds();
        triager.file(&program, &failure, LIMITS, 0.0).unwrap();
        while triager.work(Duration::MAX).unwrap() {}
        let finding = list(dir.path()).unwrap().remove(0);
        Reduced { dir, finding }
    }

    fn read(&self, file: &str) -> String {
        std::fs::read_to_string(folder(self.dir.path(), &self.finding.id).join(file)).unwrap()
    }

    fn result(&self) -> StockResult {
        self.finding.stock.as_ref().unwrap().result
    }

    /// The exit status and the output of a shell line in the finding's folder, with this release of Z3 as the solver.
    fn shell(&self, release: &str, line: &str) -> (Option<i32>, String) {
        let ran = Command::new("sh")
            .args(["-c", &format!("PATH=\"$RELEASE/bin:$PATH\"; {line}")])
            .current_dir(folder(self.dir.path(), &self.finding.id))
            .env("RELEASE", format!("{TOOLS}/{release}"))
            .env("HEADERS", format!("{TOOLS}/{release}/z3/include"))
            .env("LIBRARY", format!("{TOOLS}/{release}/z3/lib/libz3.so"))
            .output()
            .unwrap();
        let output = [ran.stdout, ran.stderr].concat();
        (ran.status.code(), String::from_utf8(output).unwrap())
    }

    fn run_c(&self, release: &str) -> (Option<i32>, String) {
        let mut runs = self.finding.reproducers.iter();
        let run = runs.find(|run| run.file == "repro.c").unwrap();
        self.shell(release, &run.usage.join(" && "))
    }
}

#[test]
fn after_a_wrong_unsat_the_solver_finds_the_assertions_true_under_the_witness() {
    let reduced = Reduced::of(
        testing::open(&format!("z3:{TOOLS}/z3-4.16.0/z3/lib/libz3.so")),
        "(declare-const r Real)(assert (= ((_ to_fp 2 3) RNE r) (_ +oo 2 3)))(check-sat)",
    );
    let stock = reduced.finding.stock.as_ref().unwrap();
    assert_eq!(
        (stock.result, &stock.answers[..]),
        (StockResult::Shows, &["sat".to_string()][..])
    );
    let (_, said) = reduced.shell("z3-4.16.0", &stock.command);
    assert!(
        said.starts_with("unsat\nsat\n") && said.ends_with(" true))\n") && !said.contains("false"),
        "{said}"
    );
    assert!(
        reduced
            .shell("reference", &stock.command)
            .1
            .starts_with("sat\nsat\n")
    );

    let (status, said) = reduced.run_c("z3-4.16.0");
    assert!(
        status == Some(1) && said.contains(") is true\n") && !said.contains("false"),
        "{said}"
    );
    assert_eq!(reduced.run_c("reference").0, Some(0));
    for file in ["repro.smt2", "repro.c", "report.md"] {
        assert!(!reduced.read(file).contains(TOOLS), "{file}");
        assert!(
            reduced.read(file).contains(StockResult::Shows.sentence()),
            "{file}"
        );
    }
}

#[test]
fn an_invalid_model_under_a_simplifier_is_shown_by_commands_and_names_the_false_assertion() {
    let reduced = Reduced::of(
        testing::z3(),
        "; squall version 1\n; squall engine simplifiers bit-blast\n(declare-const a (_ BitVec 1))\
         (assert (not (= a #b0)))(push 1)(assert (= a #b1))(check-sat)",
    );
    let text = reduced.read("repro.smt2");
    assert!(
        text.contains("\n(set-simplifier bit-blast)\n") && text.contains("\n(get-value ("),
        "{text}"
    );
    assert_eq!(reduced.result(), StockResult::ShowsInProcess);
    assert!(
        reduced
            .finding
            .stock
            .as_ref()
            .unwrap()
            .output
            .contains(" false)")
    );
    assert!(
        reduced
            .read("repro.c")
            .contains("puts(\"False under the model:\")")
    );
}

#[test]
fn a_failure_that_needs_the_api_says_so_in_its_title() {
    let reduced = Reduced::of(
        testing::z3(),
        "; squall version 1\n; squall engine tactic smt\n(set-option :produce-unsat-cores true)\
         (assert (! false :named f))\n; squall translate\n(check-sat)",
    );
    assert_eq!(reduced.result(), StockResult::NeedsApiCall);
    let report = reduced.read("report.md");
    assert!(
        report.starts_with("# wrong-sat: `API only: ") && report.contains("\n; squall translate\n"),
        "{report}"
    );
}

#[test]
fn the_script_of_an_inspection_is_written_out_and_reduced() {
    let solvers = testing::z3();
    let program = parse::<Smt>(include_str!("../../tests/data/inspection-crash.smt2"));
    let failure = testing::run(&solvers, &program).verdict.failure.unwrap();
    let dir = tempfile::tempdir().unwrap();
    let triager = Triager::new(dir.path(), solvers, Arc::default());
    let mut finding = triager.draft(&program, &failure, 0, 0.0);
    finding.limits = LIMITS;
    let [whole, reduced] = [false, true].map(|is_reduced| {
        finding.reduced = is_reduced;
        let shown = triager
            .demonstrate(&finding, &program, &failure, false)
            .unwrap();
        assert_eq!(parse::<Smt>(&shown.text), program);
        finding.stock = shown.stock;
        assert_eq!(
            finding.stock.as_ref().unwrap().result,
            StockResult::ShowsInProcess
        );
        (
            shown_input(&finding, &shown.text),
            shown.reproducers[0].text.len(),
        )
    });
    assert!(whole.0.starts_with("(set-option :rlimit"), "{whole:?}");
    assert!(
        reduced.0.starts_with("(assert (forall ")
            && reduced.0.ends_with(")\n(apply collect-statistics)\n"),
        "{reduced:?}"
    );
    assert!(reduced.1 < whole.1);
}

#[test]
fn the_c_program_of_a_hang_goes_on_past_a_slow_call() {
    use crate::base::{Answer, Evidence, Failure, Kind, Limits};
    use crate::smt::Reply;
    let timeout = Duration::from_secs(1);
    let solvers = testing::faulty(
        testing::z3(),
        |_| {},
        move |_, event| match event.reply {
            Reply::Answer(Answer::Sat, _) => std::thread::sleep(timeout),
            Reply::Answer(Answer::Unsat, _) => std::thread::sleep(Duration::MAX),
            _ => {}
        },
    );
    let program = parse::<Smt>("(check-sat)(assert false)(check-sat)");
    let failure = Failure::new(Kind::Hang, Evidence::Observed, "no answer");
    let dir = tempfile::tempdir().unwrap();
    let triager = Triager::new(dir.path(), solvers, Arc::default());
    let mut finding = triager.draft(&program, &failure, 0, 0.0);
    finding.limits = Limits { timeout, ..LIMITS };
    let shown = triager.demonstrate(&finding, &program, &failure, false);
    let c_program = &shown.unwrap().reproducers[0].text;
    assert_eq!(
        c_program.matches("Z3_solver_check").count(),
        2,
        "{c_program}"
    );
}
