//! An SMT-LIB binary: reads its output step by step.

use super::binary::{Binary, Input};
use super::ending::{Cause, Ending};
use super::script::{DIALECT, ESCAPES, MARK, Step, scripts};
use super::{probe, repro};
use crate::base::{Answer, Failure, Limits, Profile};
use crate::harnesses::readback::Readback;
use crate::harnesses::{Harness, Log, ProcessTraits, Reproducer};
use crate::smt::parse::{Expression, ValueReader, expressions};
use crate::smt::{Call, Event, Program, Reply, Smt, TermId, Value};
use std::sync::Arc;
use std::time::Duration;

pub struct SmtLib(pub Arc<Binary>);

impl Harness<Smt> for SmtLib {
    fn probe(&self) -> Result<Profile, String> {
        probe::probe(&self.0)
    }

    fn run(&self, program: &Program, profile: &Profile, _: &Limits, log: &mut dyn Log<Event>) {
        match converse(&self.0, program, profile, None, log) {
            Ok(Some(death)) => death.die(),
            Ok(None) => {}
            Err(fault) => panic!("{fault}"),
        }
    }

    fn process_traits(&self) -> ProcessTraits {
        ProcessTraits::of_binary()
    }

    fn reproducers(&self, _: &Program, failure: &Failure, recorded: &str) -> Vec<Reproducer> {
        repro::reproducer(&self.0, failure, recorded)
            .into_iter()
            .collect()
    }
}

/// Runs a program. Gives the solver's end if that was a failure.
pub fn converse(
    binary: &Binary,
    program: &Program,
    profile: &Profile,
    deadline: Option<Duration>,
    log: &mut dyn Log<Event>,
) -> Result<Option<Ending>, String> {
    let readback = &Readback::new(program);
    for script in scripts(program, profile, readback) {
        let input = Input {
            text: &script.text,
            extension: "smt2",
            result_file: false,
            deadline,
        };
        repro::record_input(log, script.steps.first().map_or(0, |step| step.0), &input);
        let mut listener = Listener::new(program, profile, readback, &script.steps, log);
        let ending = binary.run(&input, &mut |line| listener.hear(line))?;
        // What follows the last check only reads its model, and a solver may stop at being asked for none.
        let pending = listener
            .steps
            .iter()
            .find(|(_, step)| matches!(step, Step::Check));
        match (ending.cause(Some(&listener.said)), pending) {
            (Cause::Death, _)
                if ending.is_violent() || (pending.is_some() && !listener.refused) =>
            {
                return Ok(Some(ending));
            }
            _ if listener.refused => break,
            (_, None) => continue,
            (Cause::Refusal(message), Some(_)) => listener.reply(Reply::Refused {
                message,
                fatal: true,
            }),
            (_, Some(&(call, _))) => listener.log.event(&Event {
                call,
                reply: Reply::Answer(Answer::Limit, String::new()),
            }),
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
    let (readback, end_of_step) = (&Readback::new(program), format!("(echo \"{MARK}\")\n"));
    for script in scripts(program, profile, readback) {
        let mut listener = Listener::new(program, profile, readback, &script.steps, log);
        for commands in script.text.split_terminator(&end_of_step) {
            evaluate(commands)
                .lines()
                .chain([MARK])
                .for_each(|line| listener.hear(line));
            if listener.refused {
                return;
            }
        }
    }
}

struct Listener<'a> {
    program: &'a Program,
    readback: &'a Readback<'a>,
    escapes: bool,
    log: &'a mut dyn Log<Event>,
    /// Those whose mark has yet to come.
    steps: &'a [(usize, Step)],
    /// The output of the first of them.
    said: String,
    /// The last check's.
    answer: Option<Answer>,
    values: ValueReader<'a>,
    /// The solver's state is no longer known.
    refused: bool,
}

impl<'a> Listener<'a> {
    fn new(
        program: &'a Program,
        profile: &Profile,
        readback: &'a Readback<'a>,
        steps: &'a [(usize, Step)],
        log: &'a mut dyn Log<Event>,
    ) -> Self {
        let escapes = profile.has(DIALECT, ESCAPES);
        let values = ValueReader::new(program, escapes);
        Listener {
            program,
            readback,
            escapes,
            log,
            steps,
            said: String::new(),
            answer: None,
            values,
            refused: false,
        }
    }

    fn hear(&mut self, line: &str) {
        repro::record_output(self.log, line);
        if line.trim().trim_matches('"') != MARK {
            return self.said.extend([line, "\n"]);
        }
        let said = std::mem::take(&mut self.said);
        let Some((first, rest)) = self.steps.split_first() else {
            return;
        };
        if !self.refused {
            self.step(&first.1, &said);
        }
        self.steps = rest;
    }

    fn reply(&mut self, reply: Reply) {
        self.refused |= matches!(reply, Reply::Refused { .. });
        self.log.event(&Event {
            call: self.steps[0].0,
            reply,
        });
    }

    fn step(&mut self, step: &Step, said: &str) {
        let mut lines = said.lines().map(str::trim);
        let is_complaint = |line: &str| line.starts_with("(error") || line == "unsupported";
        let refusal = |message: &str| Reply::Refused {
            message: message.into(),
            fatal: true,
        };
        let lists = || {
            expressions(said)
                .into_iter()
                .flatten()
                .find(|reply| reply.text.starts_with('('))
        };
        let list = || lists().filter(|list| !is_complaint(list.text));
        let reply = match (step, self.answer) {
            (Step::Change, _) => lines.find(|line| is_complaint(line)).map(refusal),
            (Step::Check, _) => {
                let line = lines
                    .find(|line| is_complaint(line) || answer(line).is_some())
                    .unwrap_or("no answer");
                (self.answer, self.values) =
                    (answer(line), ValueReader::new(self.program, self.escapes));
                Some(self.answer.map_or_else(
                    || refusal(line),
                    |answer| Reply::Answer(answer, String::new()),
                ))
            }
            (Step::Model(wanted), Some(Answer::Sat)) => {
                let values = if wanted.is_empty() {
                    Some(Vec::new())
                } else {
                    self.values(list(), wanted)
                };
                values.map(|values| Reply::Model(self.readback.model(wanted, values)))
            }
            (Step::Values(terms), Some(Answer::Sat)) => {
                let asked =
                    Vec::from_iter(terms.iter().filter(|(_, asked)| *asked).map(|(id, _)| *id));
                self.values(list(), &asked)
                    .map(Vec::into_iter)
                    .map(|mut values| {
                        Reply::Values(
                            terms
                                .iter()
                                .map(|(_, asked)| asked.then(|| values.next())??)
                                .collect(),
                        )
                    })
            }
            (Step::Core(assumptions), Some(Answer::Unsat)) => {
                list().map(|core| self.core(&core, assumptions))
            }
            _ => None,
        };
        reply.into_iter().for_each(|reply| self.reply(reply));
    }

    fn values(
        &mut self,
        pairs: Option<Expression>,
        terms: &[TermId],
    ) -> Option<Vec<Option<Value>>> {
        let pairs = pairs.filter(|pairs| pairs.items.len() == terms.len())?;
        let value = |(pair, &id): (&Expression, &TermId)| match &pair.items[..] {
            [_, value] => self.values.value(value, &self.program[id].sort),
            _ => None,
        };
        Some(pairs.items.iter().zip(terms).map(value).collect())
    }

    /// Solvers differ on whether a core names assumptions, and how, so all of them count as named.
    fn core(&self, core: &Expression, assumptions: &[TermId]) -> Reply {
        let tracked = |&index: &usize| {
            matches!(
                self.program.calls.get(index),
                Some(Call::Assert { tracked: true, .. })
            )
        };
        let assertions = core
            .items
            .iter()
            .filter_map(|name| name.text.trim_matches('|').strip_prefix('t')?.parse().ok())
            .filter(tracked);
        Reply::Core {
            assertions: assertions.collect(),
            assumptions: assumptions.to_vec(),
            strangers: Vec::new(),
        }
    }
}

fn answer(line: &str) -> Option<Answer> {
    match line.split(' ').next()? {
        "sat" if line == "sat" => Some(Answer::Sat),
        "unsat" if line == "unsat" => Some(Answer::Unsat),
        "unknown" => Some(Answer::Unknown),
        "timeout" => Some(Answer::Limit),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::{Family, NoReference};
    use crate::testing::{mangle, open, parse};

    #[test]
    fn mangled_output_is_read_and_judged() {
        let program = parse::<Smt>(
            r#"(set-option :produce-unsat-cores true)(declare-sort U 0)(declare-datatype L ((nil) (cons (hd U) (tl L))))
            (declare-const l L)(declare-const m (Array Int Real))(declare-const s String)(declare-const f Float32)
            (declare-const v (_ BitVec 9))(declare-const q (Seq Int))
            (assert (and ((_ is cons) l) (< (select m 1) (select m 2) (- 0.5)) (= (str.len s) (seq.len q) 2) (fp.isNormal f)))
            (check-sat)(get-value ((bvnot v) l))(assert (! (= l nil) :named a))(check-sat)(get-unsat-core)"#,
        );
        let (profile, readback) = (
            open::<Smt>("cmd:z3").target.profile,
            Readback::new(&program),
        );
        let (script, input) = (
            scripts(&program, &profile, &readback).next().unwrap(),
            tempfile::NamedTempFile::new().unwrap(),
        );
        std::fs::write(&input, &script.text).unwrap();
        let real = std::process::Command::new("z3")
            .arg("-smt2")
            .arg(input.path())
            .output()
            .unwrap()
            .stdout;
        let modelled = mangle(&[&String::from_utf8(real).unwrap()], 3000, |text| {
            let mut events = Vec::<Event>::new();
            let mut listener =
                Listener::new(&program, &profile, &readback, &script.steps, &mut events);
            String::from_utf8_lossy(text)
                .lines()
                .for_each(|line| listener.hear(line));
            assert!(
                Smt::judge(&program, &events, &profile, &mut NoReference)
                    .checks
                    .len()
                    <= 2
            );
            events
                .iter()
                .any(|event| matches!(event.reply, Reply::Model(_)))
        });
        assert!(modelled > 0.1, "{modelled}");
    }
}
