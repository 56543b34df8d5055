//! Writes JUnit XML, the format in which CI services take test results.

use crate::base::write_atomic;
use anyhow::Result;
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};
use std::path::Path;
use std::time::Duration;

/// One line of a CI service's list of tests.
pub struct Case {
    pub name: String,
    pub outcome: Outcome,
}

pub enum Outcome {
    Passed {
        output: String,
    },
    /// It shows a bug, or proves nothing, but does not fail the job.
    Skipped {
        reason: String,
    },
    Failed {
        kind: String,
        title: String,
        details: String,
    },
    /// It could not be run or read.
    Error {
        reason: String,
    },
}

/// Writes a file with one test suite.
pub fn write(path: &Path, suite_name: &str, time: Duration, cases: Vec<Case>) -> Result<()> {
    let mut suite = TestSuite::new(suite_name);
    suite.set_time(time);
    for case in cases {
        let mut test = TestCase::new(case.name, TestCaseStatus::success());
        test.set_classname(suite_name);
        match case.outcome {
            Outcome::Passed { output } => _ = test.set_system_out(output),
            Outcome::Skipped { reason } => {
                test.status = TestCaseStatus::skipped();
                test.status.set_message(reason);
            }
            Outcome::Failed {
                kind,
                title,
                details,
            } => {
                test.status = TestCaseStatus::non_success(NonSuccessKind::Failure);
                test.status
                    .set_type(kind)
                    .set_message(title)
                    .set_description(details);
            }
            Outcome::Error { reason } => {
                test.status = TestCaseStatus::non_success(NonSuccessKind::Error);
                test.status.set_message(reason);
            }
        }
        suite.add_test_case(test);
    }
    let mut report = Report::new("squall");
    report.add_test_suite(suite);
    // XML forbids these two characters, and `quick_junit` removes only the control characters.
    write_atomic(
        path,
        report
            .to_string()?
            .replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}"),
    )
}
