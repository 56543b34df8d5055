//! Reads an SMT-LIB solver's output, one step of its script at a time, and logs the replies.

use super::script::{Dialect, MARK, Step};
use crate::base::{Answer, Profile};
use crate::harnesses::Log;
use crate::harnesses::command::repro;
use crate::harnesses::readback::Readback;
use crate::smt::parse::{Expression, ValueReader, expressions};
use crate::smt::{Call, Event, Program, Reply, TermId};

pub struct ReplyReader<'a> {
    program: &'a Program,
    profile: &'a Profile,
    readback: &'a Readback<'a>,
    pub log: &'a mut dyn Log<Event>,
    /// The steps whose mark has yet to come.
    steps: &'a [(usize, Step)],
    /// The output of the first of them, so far.
    pub output: String,
    /// Whether the first of them is a check that has been answered.
    answered: bool,
    /// The answer to the last check.
    answer: Option<Answer>,
    values: ValueReader<'a>,
    /// Whether the solver refused a command, so that its state is no longer known.
    pub refused: bool,
}

/// Whether a line is the standard's reply to a command that the solver cannot carry out.
pub fn is_refusal(line: &str) -> bool {
    line.starts_with("(error") || line == "unsupported"
}

pub fn answer_in(line: &str) -> Option<Answer> {
    match line.split(' ').next()? {
        "sat" if line == "sat" => Some(Answer::Sat),
        "unsat" if line == "unsat" => Some(Answer::Unsat),
        "unknown" => Some(Answer::Unknown),
        // Z3 says this at its own time limit.
        "timeout" if line == "timeout" => Some(Answer::Limit),
        _ => None,
    }
}

fn value_reader<'a>(program: &'a Program, profile: &Profile) -> ValueReader<'a> {
    ValueReader::new(program, profile.supports(Dialect::Escapes))
}

impl<'a> ReplyReader<'a> {
    pub fn new(
        program: &'a Program,
        profile: &'a Profile,
        readback: &'a Readback<'a>,
        steps: &'a [(usize, Step)],
        log: &'a mut dyn Log<Event>,
    ) -> Self {
        ReplyReader {
            program,
            profile,
            readback,
            log,
            steps,
            output: String::new(),
            answered: false,
            answer: None,
            values: value_reader(program, profile),
            refused: false,
        }
    }

    /// The call of the first check that has no answer yet.
    pub fn unanswered_check(&self) -> Option<usize> {
        let mut open = self.steps.iter().skip(usize::from(self.answered));
        let check = open.find(|(_, step)| matches!(step, Step::Check));
        check.map(|&(call, _)| call)
    }

    /// Whether the solver said `sat`, and has yet to give the model.
    pub fn owes_model(&self) -> bool {
        let mut open = self.steps.iter();
        self.answer == Some(Answer::Sat) && open.any(|(_, step)| matches!(step, Step::Model(_)))
    }

    pub fn read_line(&mut self, line: &str) {
        repro::record_output(self.log, line);
        let Some(((_, step), later)) = self.steps.split_first().filter(|_| !self.refused) else {
            return;
        };
        let trimmed = line.trim();
        if trimmed.trim_matches('"') == MARK {
            let output = std::mem::take(&mut self.output);
            self.finish(step, &output);
            self.steps = later;
            self.answered = false;
            return;
        }
        self.output.extend([line, "\n"]);
        match step {
            Step::Change if is_refusal(trimmed) => self.refuse(trimmed),
            Step::Check if !self.answered && is_refusal(trimmed) => self.refuse(trimmed),
            // An answer is logged at once, so that it is judged even if the solver then hangs.
            Step::Check
                if !self.answered
                    && let Some(answer) = answer_in(trimmed) =>
            {
                self.answered = true;
                self.answer = Some(answer);
                self.values = value_reader(self.program, self.profile);
                self.reply(Reply::Answer(answer, String::new()));
            }
            _ => {}
        }
    }

    pub fn refuse(&mut self, message: &str) {
        self.refused = true;
        self.reply(Reply::Refused {
            message: message.into(),
            fatal: true,
        });
    }

    fn reply(&mut self, reply: Reply) {
        let call = self.steps[0].0;
        self.log.event(&Event { call, reply });
    }

    /// Reads the whole output of a step.
    fn finish(&mut self, step: &Step, output: &str) {
        let list = || {
            let mut all = expressions(output).into_iter().flatten();
            let first = all.find(|reply| reply.text.starts_with('('));
            first.filter(|list| !is_refusal(list.text))
        };
        let reply = match (step, self.answer) {
            (Step::Check, _) if !self.answered => return self.refuse("no answer"),
            (Step::Model(wanted), Some(Answer::Sat)) => {
                let values = self.values.pairs(list(), wanted);
                values.map(|values| Reply::Model(self.readback.model(wanted, values)))
            }
            (Step::Values { all, asked }, Some(Answer::Sat)) => {
                self.values.pairs(list(), asked).map(|values| {
                    let mut values = values.into_iter();
                    let value = |id| asked.contains(id).then(|| values.next())??;
                    Reply::Values(all.iter().map(value).collect())
                })
            }
            (Step::Core(assumptions), Some(Answer::Unsat)) => {
                list().map(|core| self.core(&core, assumptions))
            }
            _ => None,
        };
        if let Some(reply) = reply {
            self.reply(reply);
        }
    }

    /// Solvers differ on whether a core names assumptions, and how, so all of them count as named.
    fn core(&self, core: &Expression, assumptions: &[TermId]) -> Reply {
        let is_tracked = |&index: &usize| {
            let call = self.program.calls.get(index);
            matches!(call, Some(Call::Assert { tracked: true, .. }))
        };
        let index = |name: &Expression| name.text.trim_matches('|').strip_prefix('t')?.parse().ok();
        Reply::Core {
            assertions: core
                .items
                .iter()
                .filter_map(index)
                .filter(is_tracked)
                .collect(),
            assumptions: assumptions.to_vec(),
            unknown_names: Vec::new(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::{Family, NoReference};
    use crate::harnesses::command::smtlib::script::scripts;
    use crate::smt::Smt;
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
        let profile = open::<Smt>("cmd:z3").target.profile;
        let readback = Readback::new(&program);
        let script = scripts(&program, &profile, &Default::default(), &readback)
            .next()
            .unwrap();
        let input = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&input, &script.text).unwrap();
        let real = std::process::Command::new("z3")
            .arg("-smt2")
            .arg(input.path())
            .output()
            .unwrap()
            .stdout;
        let modelled = mangle(&[&String::from_utf8(real).unwrap()], 3000, |text| {
            let mut events = Vec::<Event>::new();
            let mut reader =
                ReplyReader::new(&program, &profile, &readback, &script.steps, &mut events);
            String::from_utf8_lossy(text)
                .lines()
                .for_each(|line| reader.read_line(line));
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
