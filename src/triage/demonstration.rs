//! Turns a reduced program into reproducers that prove its failure: it has the solver evaluate the witness, writes out and
//! reduces an inspection's script, and tries the text on the solver's stock binary.

use super::confirm::patient;
use super::finding::Finding;
use super::key::one_line;
use super::reduce::{self, Candidate, InputFormat, Reduction, Run, Slice, SolverTest, Test};
use super::stock::{StockResult, StockRun, StockTrial};
use super::triager::Triager;
use crate::base::{Answer, Evidence, Failure, Family, Kind, Limits, ReproducerText, WitnessCheck};
use crate::harnesses::{self, BinaryInvocation, Reproducer};
use crate::runner::Mode;
use crate::trial::Trial;
use anyhow::{Context, Result};
use std::time::{Duration, Instant};

/// The reduction of an inspection's script may take this many times a test's timeout.
const SCRIPT_TIMEOUTS: u32 = 25;
/// The calls of a hang are recorded for this many times a test's timeout, since slow calls may come before the one that hangs.
const HANG_RECORDING_TIMEOUTS: u32 = 5;

/// How many lines of Squall's evidence the smallest input quotes.
const MAX_EVIDENCE_LINES: usize = 10;

const AGREES: &str = "With the witness pinned, the solver itself finds each assertion true.";
const DISAGREES: &str = "The witness makes each assertion true. The solver does not confirm that even with it pinned, so compare another solver.";

/// What a finished finding keeps in its folder.
pub struct Demonstration {
    /// The smallest input, with all that proves its failure.
    pub text: String,
    pub stock: Option<StockRun>,
    pub reproducers: Vec<Reproducer>,
}

/// A check of the witness, and the sentence that says what the solver makes of it.
struct Proof<P> {
    check: WitnessCheck<P>,
    about: &'static str,
    /// Whether the solver answers `sat`, so that it has values to print.
    has_model: bool,
}

impl<F: Family> Triager<F> {
    pub(super) fn demonstrate(
        &self,
        finding: &Finding,
        program: &F::Program,
        failure: &Failure,
        plain: bool,
    ) -> Result<Demonstration> {
        let own = F::print(program);
        let Some(demonstrator) = F::DEMONSTRATOR else {
            return Ok(Demonstration {
                text: own,
                stock: None,
                reproducers: self.reproducers(finding, program, failure, None)?,
            });
        };
        let requesting = demonstrator.with_value_requests(program, failure);
        let mut stock = self.stock(&requesting);
        // The C program makes the calls of the reduced script, if that fails as the inspection does.
        let mut script = None;
        if let Some(stock) = stock.as_mut().filter(|stock| stock.is_script) {
            let written = reduce::one_command_a_line(stock.text.as_deref().unwrap_or_default());
            // Reducing a script cannot be paused, so it is put off until the reproducers are built.
            let reduced = match finding.reduced && failure.kind != Kind::Hang {
                true => self.reduce_script(finding, failure, &written)?,
                false => None,
            };
            script = reduced
                .as_deref()
                .and_then(|text| demonstrator.script(text));
            stock.text = reduced.or(Some(written));
        }
        let text_of = |stock: Option<BinaryInvocation>, program| {
            stock
                .and_then(|stock| stock.text)
                .unwrap_or_else(|| F::print(program))
        };
        let stock_text = text_of(stock.clone(), &requesting);
        let proof = self.proof(finding, program, failure)?;
        let proof_text = proof.as_ref().map(|Proof { check, about, .. }| {
            (*about, text_of(self.stock(&check.program), &check.program))
        });
        let compose = |notes: &[String]| {
            demonstrator.compose(&ReproducerText {
                notes,
                own: &own,
                stock: &stock_text,
                proof: proof_text.as_ref().map(|(about, text)| (*about, &**text)),
            })
        };
        let trial = StockTrial {
            solvers: &self.solvers,
            demonstrator,
            program,
            failure,
            limits: finding.limits,
            stop: &self.stop,
        };
        let file = format!("repro.{}", F::extension(program));
        let mut run = trial.run(stock.as_ref(), &file, &compose(&[]), plain)?;
        if matches!(run.result, StockResult::NotAtHand | StockResult::Unjudged) {
            let lines = Vec::from_iter(crate::smt::reproducer::commands(&stock_text));
            let judged = trial.on_text_route(&lines.join("\n"), plain)?;
            run.result = judged.unwrap_or(run.result);
        }
        run.answers = self
            .right_answers(finding, &requesting, failure)?
            .unwrap_or_default();

        let mut notes = vec![
            one_line(&format!(
                "Expected {:.100}, and got {:.100}.",
                failure.expected, failure.actual
            )),
            run.result.sentence().into(),
        ];
        if !run.command.is_empty() && !run.result.needs_api() {
            notes.push(one_line(&format!("Run: {}", run.command)));
        }
        // The solver's evaluator may share the fault, so the file names what Squall finds false.
        if matches!(
            failure.kind,
            Kind::InvalidModel | Kind::WrongSat | Kind::WrongValue
        ) {
            notes.extend(
                failure
                    .detail
                    .lines()
                    .take(MAX_EVIDENCE_LINES)
                    .map(one_line),
            );
        }
        let ran = script.as_ref().unwrap_or(program);
        let mut reproducers = self.reproducers(finding, ran, failure, proof.as_ref())?;
        for reproducer in &mut reproducers {
            if reproducer.text.starts_with("// ") {
                reproducer
                    .text
                    .insert_str(0, &format!("// {}\n", run.result.sentence()));
            }
        }
        Ok(Demonstration {
            text: compose(&notes),
            stock: Some(run),
            reproducers,
        })
    }

    fn stock(&self, program: &F::Program) -> Option<BinaryInvocation> {
        let target = &self.solvers.target;
        target.harness.stock(program, &target.profile)
    }

    fn trial(&self, finding: &Finding) -> Trial<F> {
        let limits = match finding.kind {
            Kind::Hang => Limits {
                timeout: finding.limits.timeout * HANG_RECORDING_TIMEOUTS,
                ..finding.limits
            },
            _ => patient(finding.limits),
        };
        Trial::new(self.solvers.clone(), limits, Mode::Isolated)
    }

    /// The harness's reproducers. Those in C go on to make the calls of the proof.
    fn reproducers(
        &self,
        finding: &Finding,
        program: &F::Program,
        failure: &Failure,
        proof: Option<&Proof<F::Program>>,
    ) -> Result<Vec<Reproducer>> {
        let trial = self.trial(finding);
        let mut recorded = trial.record(program)?;
        if let Some(Proof { check, about, .. }) = proof.filter(|proof| proof.has_model) {
            let calls = trial.record(&check.program)?;
            recorded = harnesses::with_proof(&recorded, &calls, about, &check.assertions);
        }
        Ok(self
            .solvers
            .target
            .harness
            .reproducers(program, failure, &recorded))
    }

    /// For a wrong `unsat`: the first check of the witness that the solver agrees with, or else the first of all.
    fn proof(
        &self,
        finding: &Finding,
        program: &F::Program,
        failure: &Failure,
    ) -> Result<Option<Proof<F::Program>>> {
        let Some(demonstrator) = F::DEMONSTRATOR else {
            return Ok(None);
        };
        let mut trial = self.trial(finding);
        let proved = F::prove(program, failure, &mut trial.reference());
        let mut first = None;
        for check in demonstrator.witness_checks(proved.as_ref().unwrap_or(program), failure) {
            if F::validate(&check.program, trial.profile()).is_err() {
                continue;
            }
            let agrees = demonstrator.agrees(&trial.run(&check.program)?.events);
            let proof = Proof {
                check,
                about: if agrees == Some(true) {
                    AGREES
                } else {
                    DISAGREES
                },
                has_model: agrees.is_some(),
            };
            if agrees == Some(true) {
                return Ok(Some(proof));
            }
            first.get_or_insert(proof);
        }
        // Only a witness that Squall has evaluated can be held against the solver.
        Ok(first.filter(|_| failure.evidence == Evidence::Proved))
    }

    /// The right answer to each check of the program, whose last check is the one that fails.
    fn right_answers(
        &self,
        finding: &Finding,
        program: &F::Program,
        failure: &Failure,
    ) -> Result<Option<Vec<String>>> {
        let mut solvers = self.solvers.clone();
        let mut program = program.clone();
        let last = match (failure.kind, &solvers.reference) {
            (Kind::WrongUnsat | Kind::InvalidModel, _) => Some(Answer::Sat),
            (Kind::WrongSat, _) => Some(Answer::Unsat),
            (Kind::Crash | Kind::Assertion | Kind::Sanitizer, Some(reference)) => {
                program = F::portable(&program);
                solvers.target = reference.clone();
                None
            }
            _ => return Ok(None),
        };
        if F::validate(&program, &solvers.target.profile).is_err() {
            return Ok(None);
        }
        let mut trial = Trial::new(solvers, patient(finding.limits), Mode::Isolated);
        let verdict = trial.rerun(&program)?.verdict;
        if verdict.failure.is_some() != last.is_some() || verdict.rejected.is_some() {
            return Ok(None);
        }
        let checked = verdict
            .checks
            .iter()
            .map(|check| check.evidence.map(|_| check.answer));
        let mut answers = Vec::from_iter(checked);
        if let Some((own, right)) = answers.last_mut().zip(last) {
            *own = Some(right);
        }
        let word = |answer| match answer? {
            Answer::Sat => Some("sat".to_string()),
            Answer::Unsat => Some("unsat".to_string()),
            Answer::Unknown | Answer::Limit => None,
        };
        Ok(answers.into_iter().map(word).collect())
    }

    /// The smallest part of the script that still fails. `None` if the script alone does not fail in this way.
    fn reduce_script(
        &self,
        finding: &Finding,
        failure: &Failure,
        script: &str,
    ) -> Result<Option<String>> {
        let form = InputFormat::text();
        let Some(start) = form.candidate(script.into()) else {
            return Ok(None);
        };
        let solvers = &self.solvers;
        let tests = || -> Result<Box<dyn Test<String>>> {
            let test = SolverTest::new(solvers, patient(finding.limits), failure, false);
            Ok(Box::new(ScriptTest(test)))
        };
        let mut reduction = Reduction::new(form, start, failure.clone());
        let outcome = reduction.run(Slice {
            tests: &tests,
            jobs: 1,
            slack: reduce::slack(finding.limits),
            deadline: Some(Instant::now() + finding.limits.timeout * SCRIPT_TIMEOUTS),
            stop: &self.stop,
            checkpoint: &mut |_| Ok(()),
        })?;
        let fails = outcome != reduce::ReductionOutcome::NoFailure;
        Ok(fails.then(|| reduce::one_command_a_line(&reduction.best.text)))
    }
}

/// Runs each candidate as a script for the solver's front end.
struct ScriptTest<F: Family>(SolverTest<F>);

impl<F: Family> ScriptTest<F> {
    fn program(script: &Candidate<String>) -> Result<Candidate<F::Program>> {
        let program = F::DEMONSTRATOR.and_then(|demonstrator| demonstrator.script(&script.text));
        Ok(Candidate {
            program: program.context("this family has no scripts")?.into(),
            text: script.text.clone(),
        })
    }
}

impl<F: Family> Test<String> for ScriptTest<F> {
    fn confirm(&mut self, script: &Candidate<String>) -> Result<Run> {
        self.0.confirm(&Self::program(script)?)
    }

    fn probe(
        &mut self,
        script: &Candidate<String>,
        limit: Duration,
        isolated: bool,
    ) -> Result<Run> {
        self.0.probe(&Self::program(script)?, limit, isolated)
    }
}
