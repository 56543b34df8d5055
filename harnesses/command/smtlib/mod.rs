//! Drives an SMT-LIB binary: writes a program as a script, runs it, and decides what an early end means.

mod extensions;
mod probe;
mod replies;
mod script;
mod text;

pub use replies::answer_in;
pub use script::{Dialect, MARK};

use super::binary::{Binary, Input, Language, Timeouts};
use super::ending::{ExitKind, ProcessEnd};
use super::{OptionTable, repro};
use crate::base::{Answer, Failure, Limits, Profile};
use crate::harnesses::readback::Readback;
use crate::harnesses::text_driver::Script;
use crate::harnesses::{Harness, Log, ProcessTraits, Reproducer};
use crate::smt::{Event, Program, Reply, Smt};
use replies::{ReplyReader, is_refusal};
use script::scripts;
use std::sync::Arc;

pub struct SmtLib(pub Arc<Binary>);

impl Harness<Smt> for SmtLib {
    fn probe(&self) -> Result<Profile, String> {
        probe::probe(&self.0)
    }

    fn run(&self, program: &Program, profile: &Profile, _: &Limits, log: &mut dyn Log<Event>) {
        let ran = match Script::of(program, profile) {
            Some(script) => text::run(&self.0, &script, profile, log),
            None => run_scripts(&self.0, program, profile, Timeouts::UNLIMITED, log),
        };
        match ran {
            Ok(Some(crash)) => crash.end_runner(),
            Ok(None) => {}
            Err(fault) => panic!("{fault}"),
        }
    }

    fn process_traits(&self) -> ProcessTraits {
        ProcessTraits::of_binary()
    }

    fn reproducers(&self, _: &Program, failure: &Failure, recorded: &str) -> Vec<Reproducer> {
        Vec::from_iter(repro::reproducer(&self.0, failure, recorded))
    }
}

/// Runs a program. Gives the solver's end if that was a crash.
fn run_scripts(
    binary: &Binary,
    program: &Program,
    profile: &Profile,
    timeouts: Timeouts,
    log: &mut dyn Log<Event>,
) -> Result<Option<ProcessEnd>, String> {
    let readback = &Readback::new(program);
    for script in scripts(program, profile, &binary.table, readback) {
        let input = Input {
            options: binary.table.arguments(&program.setup.options),
            ..Input::new(Language::SmtLib, &script.text)
        };
        repro::record_input(log, script.steps.first().map_or(0, |step| step.0), &input);
        let mut reader = ReplyReader::new(program, profile, readback, &script.steps, log);
        let ending = binary.run(&input, timeouts, &mut |line| reader.read_line(line))?;
        repro::record_end(reader.log, &ending);

        let last_lines = || reader.output.lines().map(str::trim);
        let timed_out = last_lines().any(|line| answer_in(line) == Some(Answer::Limit));
        match ending.kind() {
            ExitKind::Crash => return Ok(Some(ending)),
            _ if ending.met_system_limit() => return Ok(Some(ending)),
            _ if reader.refused => break,
            // A solver may stop when it is asked for a model that it does not have.
            _ if reader.unanswered_check().is_none() && !reader.owes_model() => continue,
            ExitKind::Exit(code) if !timed_out => {
                let mut lines = last_lines().chain(ending.stderr().lines());
                let by_status = code != 0 && profile.supports(Dialect::RefusesByStatus);
                let mut refusal = lines.find(|line| is_refusal(line)).map(String::from);
                refusal = refusal.or(ending.last_line().filter(|_| by_status).map(String::from));
                if refusal.is_none() && !input.options.is_empty() {
                    refusal = probe::refusal_of(binary, profile, &input.options)?;
                }
                match refusal {
                    None => return Ok(Some(ending)),
                    Some(_) if reader.unanswered_check().is_none() => continue,
                    Some(message) => reader.refuse(&message),
                }
            }
            ExitKind::Exit(_) | ExitKind::Limit => {
                if let Some(call) = reader.unanswered_check() {
                    let reply = Reply::Answer(Answer::Limit, String::new());
                    reader.log.event(&Event { call, reply });
                }
            }
        }
        break;
    }
    Ok(None)
}

/// Runs a program through a front end in this process. `evaluate` takes commands and gives their output.
pub fn converse_in_process(
    program: &Program,
    profile: &Profile,
    log: &mut dyn Log<Event>,
    mut evaluate: impl FnMut(&str) -> String,
) {
    let readback = &Readback::new(program);
    let end_of_step = format!("(echo \"{MARK}\")\n");
    for script in scripts(program, profile, &OptionTable::default(), readback) {
        let mut reader = ReplyReader::new(program, profile, readback, &script.steps, log);
        for commands in script.text.split_terminator(&end_of_step) {
            for line in evaluate(commands).lines().chain([MARK]) {
                reader.read_line(line);
            }
            if reader.refused {
                return;
            }
        }
    }
}
