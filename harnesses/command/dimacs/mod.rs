//! Drives a DIMACS or QDIMACS binary. Each check is a process of its own, in which the assumptions are unit clauses.

mod output;
mod probe;
mod proof;

use super::binary::{Binary, Input, Language, Timeouts};
use super::ending::ExitKind;
use super::repro;
use crate::base::{Answer, Failure, Limits, Profile};
use crate::harnesses::{Harness, Log, ProcessTraits, Reproducer};
use crate::sat::{Block, Event, Lit, Program, Reply, Sat, State, Verb, logic, qbf};
use output::{Output, Quirk};
use std::sync::Arc;

/// A formula that any solver answers at once.
const TRIVIAL: &str = "p cnf 2 2\n1 2 0\n-1 2 0\n";

/// The exit statuses of a run that went well. 30 is a satisfiable formula whose search space was exhausted.
const CONVENTIONAL_STATUSES: [i32; 4] = [0, 10, 20, 30];

pub struct Dimacs(pub Arc<Binary>);

fn answer_by_status(end: ExitKind) -> Option<Answer> {
    match end {
        ExitKind::Exit(10) => Some(Answer::Sat),
        ExitKind::Exit(20) => Some(Answer::Unsat),
        _ => None,
    }
}

/// The solver's message, if with these options it exits without an answer even on a trivial formula.
fn refusal_of(
    binary: &Binary,
    language: Language,
    options: &[String],
) -> Result<Option<String>, String> {
    let text = match language {
        Language::Qdimacs => TRIVIAL.replacen('\n', "\ne 1 2 0\n", 1),
        _ => TRIVIAL.into(),
    };
    let input = Input {
        options: options.into(),
        ..Input::new(language, &text)
    };
    let no_habits = Profile::default();
    let mut output = Output::default();
    let read_line = &mut |line: &str| output.read_line(line, &no_habits);
    let ending = binary.run(&input, Timeouts::PROBE, read_line)?;
    let replied = output.gave_up || output.answer.or(answer_by_status(ending.kind())).is_some();
    let refused = !replied && matches!(ending.kind(), ExitKind::Exit(_));
    Ok(refused.then(|| ending.last_line().unwrap_or("no message").into()))
}

/// An equivalent formula that has a clause, and no empty one.
fn without_emptiness(mut clauses: Vec<Vec<Lit>>, prefix: &[Block]) -> Vec<Vec<Lit>> {
    let variable = prefix.last().map_or(1, |innermost| innermost.variables[0]);
    if clauses.is_empty() {
        clauses.push(vec![variable, -variable]);
    } else if clauses.iter().any(Vec::is_empty) {
        clauses.retain(|clause| !clause.is_empty());
        clauses.extend([vec![variable], vec![-variable]]);
    }
    clauses
}

/// One check, and what has been reported of it.
struct Check<'a> {
    binary: &'a Binary,
    profile: &'a Profile,
    log: &'a mut dyn Log<Event>,
    /// The index of the program's `solve`.
    call: usize,
    /// The variables to which a model gives values.
    variables: Vec<Lit>,
    output: Output,
    answer: Option<Answer>,
    model_reported: bool,
}

impl Check<'_> {
    fn reply(&mut self, reply: Reply) {
        let call = self.call;
        self.log.event(&Event { call, reply });
    }

    fn report_answer(&mut self, answer: Option<Answer>) {
        if let (None, Some(answer)) = (self.answer, answer) {
            self.answer = Some(answer);
            self.reply(Reply::Answer(answer));
        }
    }

    fn report_model(&mut self) {
        let has = |quirk| self.profile.supports(quirk);
        if !std::mem::replace(&mut self.model_reported, true)
            && let Some(model) = self.output.model(has, &self.variables)
        {
            self.reply(Reply::Model(model));
        }
    }

    /// A whole answer or model is reported at once, so that it is judged even if the solver then hangs.
    fn read_line(&mut self, line: &str) {
        repro::record_output(self.log, line);
        self.output.read_line(line, self.profile);
        self.report_answer(self.output.answer);
        let has = |quirk| self.profile.supports(quirk);
        if self.answer.is_some()
            && !self.model_reported
            && self.output.model_is_whole(has, &self.variables)
        {
            self.report_model();
        }
    }

    /// Says whether the program can go on.
    fn run(&mut self, input: &Input) -> Result<bool, String> {
        let binary = self.binary;
        repro::record_input(self.log, self.call, input);
        let ending = binary.run(input, Timeouts::UNLIMITED, &mut |line| self.read_line(line))?;
        repro::record_end(self.log, &ending);
        let by_status = answer_by_status(ending.kind());
        self.report_answer(by_status);
        let has = |quirk| self.profile.supports(quirk);
        match (ending.kind(), self.answer) {
            (ExitKind::Exit(code), Some(answer))
                if CONVENTIONAL_STATUSES.contains(&code) || has(Quirk::OwnStatuses) =>
            {
                if answer == Answer::Unsat && binary.writes_proofs() {
                    let proof = proof::read(binary)?;
                    repro::record_proof(self.log, &proof);
                    self.reply(proof);
                }
                self.report_model();
                if !self.output.enumerates && by_status.is_some_and(|other| other != answer) {
                    let broken = "the exit status contradicts the answer";
                    self.reply(Reply::Broken(broken.into()));
                }
                return Ok(true);
            }
            _ if ending.met_system_limit() => ending.end_runner(),
            (ExitKind::Limit, _) => self.report_answer(Some(Answer::Limit)),
            (ExitKind::Exit(code), None)
                if self.output.gave_up || (code == 0 && has(Quirk::StatusOnly)) =>
            {
                self.report_answer(Some(Answer::Limit))
            }
            // The formula is valid, so only the options can be refused.
            (ExitKind::Exit(_), None)
                if !input.options.is_empty()
                    && let Some(message) = refusal_of(binary, input.language, &input.options)? =>
            {
                self.reply(Reply::Declined(message))
            }
            (ExitKind::Exit(_) | ExitKind::Crash, _) => ending.end_runner(),
        }
        Ok(false)
    }
}

/// The formula that a check in this state asks about.
fn formula(state: &State, prefix: &[Block], profile: &Profile) -> Program {
    let clauses = state.clauses.iter().copied();
    let clauses = clauses.chain(state.assumptions.chunks(1));
    let mut clauses = Vec::from_iter(clauses.map(<[Lit]>::to_vec));
    if profile.supports(Quirk::NothingEmpty) {
        clauses = without_emptiness(clauses, prefix);
    }
    Program {
        prefix: prefix.into(),
        ..Program::from_clauses(clauses)
    }
}

impl Harness<Sat> for Dimacs {
    fn probe(&self) -> Result<Profile, String> {
        probe::probe(&self.0)
    }

    fn run(&self, program: &Program, profile: &Profile, _: &Limits, log: &mut dyn Log<Event>) {
        let (language, prefix) = if profile.logics.contains(logic::QBF) {
            (Language::Qdimacs, qbf::prefix_of(program))
        } else {
            (Language::Dimacs, Vec::new())
        };
        let mut state = State::default();
        for (index, call) in program.calls.iter().enumerate() {
            if call.verb == Verb::Solve {
                let formula = formula(&state, &prefix, profile);
                let input = Input {
                    language,
                    text: formula.to_string(),
                    options: self.0.table.arguments(&program.options),
                    result_file: profile.supports(Quirk::ResultFile),
                };
                let mut check = Check {
                    binary: &self.0,
                    profile,
                    log: &mut *log,
                    call: index,
                    variables: match prefix.first() {
                        Some(outermost) => outermost.variables.to_vec(),
                        None => Vec::from_iter(1..=formula.max_variable()),
                    },
                    output: Output::default(),
                    answer: None,
                    model_reported: false,
                };
                if !check.run(&input).unwrap_or_else(|fault| panic!("{fault}")) {
                    return;
                }
            }
            state.step(call);
        }
    }

    fn process_traits(&self) -> ProcessTraits {
        ProcessTraits::of_binary()
    }

    fn reproducers(&self, _: &Program, failure: &Failure, recorded: &str) -> Vec<Reproducer> {
        Vec::from_iter(repro::reproducer(&self.0, failure, recorded))
    }
}
