//! Runs the text route on a binary, and decides what an early end means.

use super::replies::{answer_in, is_refusal};
use super::{Dialect, probe};
use crate::base::{Ability, Answer, Profile};
use crate::harnesses::Log;
use crate::harnesses::command::binary::{Binary, Input, Language, Timeouts};
use crate::harnesses::command::ending::{ExitKind, ProcessEnd};
use crate::harnesses::command::repro;
use crate::harnesses::text_driver::{Batch, BatchSettings, Script};
use crate::smt::Event;

/// Gives the solver's end if that was a crash.
pub fn run(
    binary: &Binary,
    script: &Script,
    profile: &Profile,
    log: &mut dyn Log<Event>,
) -> Result<Option<ProcessEnd>, String> {
    let program = &script.program;
    let incremental = script
        .source
        .is_incremental()
        .then_some(Dialect::Incremental);
    let models = script.allows_models().then_some(Dialect::ProduceModels);
    let switches = models.into_iter().chain(incremental);
    let switches = switches.filter(|&switch| profile.supports(switch));
    let declares_sort = program
        .sorts
        .iter()
        .any(|sort| sort.constructors.is_empty());
    let settings = BatchSettings {
        options: Vec::from_iter(switches.map(|switch| (switch.key().into(), "true".into()))),
        is_argument: &|name| binary.table.lists(name),
        gives_models: models.is_some() && profile.supports(Dialect::ProduceModels),
        survives_requests: profile.supports(match declares_sort {
            true => Dialect::SurvivesErrorsWithSorts,
            false => Dialect::SurvivesErrors,
        }),
        writes_escapes: profile.supports(Dialect::Escapes),
    };
    let (mut batch, text) = Batch::new(script, &settings, log);
    let input = Input {
        options: binary.table.arguments(&program.setup.options),
        ..Input::new(Language::SmtLib, &text)
    };
    repro::record_input(batch.log(), 0, &input);
    let ending = binary.run(&input, Timeouts::UNLIMITED, &mut |line| {
        repro::record_output(batch.log(), line);
        batch.read_line(line, line);
    })?;
    repro::record_end(batch.log(), &ending);

    let output = batch.output.clone();
    let timed_out = output
        .lines()
        .any(|line| answer_in(line.trim()) == Some(Answer::Limit));
    let code = match ending.kind() {
        ExitKind::Crash => return Ok(Some(ending)),
        _ if ending.met_system_limit() => return Ok(Some(ending)),
        _ if batch.is_done() => return Ok(None),
        ExitKind::Exit(code) if !timed_out => code,
        ExitKind::Exit(_) | ExitKind::Limit => {
            batch.end_at_limit();
            return Ok(None);
        }
    };
    if !input.options.is_empty()
        && let Some(message) = probe::refusal_of(binary, profile, &input.options)?
    {
        batch.refuse(message);
        return Ok(None);
    }
    let mut lines = output.lines().chain(ending.stderr().lines()).map(str::trim);
    let by_status = code != 0 && profile.supports(Dialect::RefusesByStatus);
    let error = lines.find(|line| is_refusal(line));
    match error.or(ending.last_line().filter(|_| by_status)) {
        Some(error) => batch.end_at_error(error),
        None if batch.may_end_here() => {}
        None => return Ok(Some(ending)),
    }
    Ok(None)
}
