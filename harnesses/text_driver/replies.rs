//! Reads what a front end prints for each command, and logs it as replies.

use super::model::ModelRequests;
use super::{ConversationSettings, Script};
use crate::base::Answer;
use crate::harnesses::Log;
use crate::harnesses::command::answer_in;
use crate::smt::parse::{Expression, ValueReader, expressions, name_of_assertion};
use crate::smt::{Call, Command, CommandKind, ComplaintKind, Event, Reply, Scopes, TermId, Value};
use rustc_hash::FxHashMap;

/// Parts of the reasons for `unknown` that name a limit, in lower case.
const LIMIT_REASONS: [&str; 5] = ["timeout", "cancel", "resource", "mem", "interrupt"];
/// The whole messages of errors that only report a limit.
const LIMIT_ERRORS: [&str; 6] = [
    "canceled",
    "push canceled",
    "timeout",
    "max. resource limit exceeded",
    "max. memory exceeded",
    "out of memory",
];
/// The starts of errors in which a solver reports a fault of its own.
const OWN_FAULTS: [&str; 3] = [
    "Internal error",
    "Fatal failure",
    "an invalid model was generated",
];
const MAX_MESSAGE_CHARACTERS: usize = 300;

pub struct Replies<'a> {
    script: &'a Script<'a>,
    pub log: &'a mut dyn Log<Event>,
    /// The answer to the last check, until something changes.
    pub answer: Option<Answer>,
    /// The index of the last command that was answered.
    pub answered: Option<usize>,
    /// Reads the values of the last check's model.
    values: ValueReader<'a>,
    pub writes_escapes: bool,
    /// The call of the latest tracked assertion with each name.
    tracked: FxHashMap<&'a str, usize>,
    /// Whether the run is over, since the solver's state is unknown or a campaign has seen enough.
    pub has_ended: bool,
}

/// The first line of the first error in a command's output. The position that it names is left out, since the solver
/// does not count the file's lines.
pub fn error_in(output: &str) -> Option<String> {
    let line = output
        .lines()
        .find_map(|line| line.trim().strip_prefix("(error"))?;
    let line = line.trim().trim_start_matches('"');
    let mut message = line.strip_suffix("\")").unwrap_or(line);
    message = message.strip_prefix("Parse Error: ").unwrap_or(message);
    if let Some((place, rest)) = message.split_once(": ")
        && place.ends_with(|c: char| c.is_ascii_digit())
        && (place.starts_with("line ") || place.contains(':'))
    {
        message = rest;
    }
    let printable = message
        .chars()
        .map(|c| if c.is_control() { ' ' } else { c });
    Some(printable.take(MAX_MESSAGE_CHARACTERS).collect())
}

/// The first list in a command's output, unless there is an error.
fn list_in(output: &str) -> Option<Expression<'_>> {
    let mut all = expressions(output)
        .filter(|_| error_in(output).is_none())?
        .into_iter();
    all.find(|reply| reply.text.starts_with('('))
}

impl<'a> Replies<'a> {
    pub fn new(script: &'a Script<'a>, log: &'a mut dyn Log<Event>) -> Replies<'a> {
        let misreading = script.misreading();
        if let Some(message) = misreading {
            Script::refuse(log, message.into());
        }
        Replies {
            script,
            log,
            answer: None,
            answered: None,
            values: ValueReader::new(&script.program, false),
            writes_escapes: script.has_standard_escapes,
            tracked: FxHashMap::default(),
            has_ended: misreading.is_some(),
        }
    }

    fn command(&self, index: usize) -> &'a Command {
        &self.script.source.commands[index]
    }

    pub fn reply(&mut self, index: usize, reply: Reply) {
        let call = self.command(index).call as usize;
        self.log.event(&Event { call, reply });
    }

    /// Logs an answer at once, so that it is judged even if the solver then hangs. `reason` is that for `unknown`.
    pub fn read_line(&mut self, index: usize, line: &str, reason: &str) {
        let Some(mut answer) = answer_in(line.trim()) else {
            return;
        };
        let is_limit = |word| reason.to_lowercase().contains(word);
        if answer == Answer::Unknown && LIMIT_REASONS.into_iter().any(is_limit) {
            answer = Answer::Limit;
        }
        match self.command(index).kind {
            CommandKind::Check if self.answered != Some(index) => self.answer_check(index, answer),
            CommandKind::Unknown => {
                let command = index;
                self.reply(index, Reply::OtherAnswer { command, answer });
            }
            _ => {}
        }
    }

    pub fn answer_check(&mut self, index: usize, answer: Answer) {
        self.answer = Some(answer);
        self.answered = Some(index);
        self.values = ValueReader::new(&self.script.program, self.writes_escapes).with_own_names();
        self.reply(index, Reply::Answer(answer, String::new()));
    }

    /// Reads the whole output of a command, whose lines `read_line` has had.
    pub fn finish(&mut self, index: usize, output: &str) {
        let command = self.command(index);
        let text = self.script.source.text_of(command);
        let was_answered = self.answered == Some(index);
        if !command.kind.keeps_result() && !was_answered {
            self.answer = None;
        }
        if text.starts_with("(echo") {
            return;
        }
        if let Some(message) = error_in(output) {
            return self.error(index, message);
        }
        if output.lines().any(|line| line.trim() == "unsupported") {
            let start = text.lines().next().unwrap_or_default();
            let message = format!("`{start:.60}` is unsupported");
            return self.complain(index, ComplaintKind::NotCarriedOut, message);
        }
        let call = self.script.program.calls.get(command.call as usize);
        match (command.kind, call.filter(|_| command.opaque.is_none())) {
            (CommandKind::Check, _) if !was_answered => {
                self.complain(index, ComplaintKind::NotCarriedOut, "no answer came".into());
                self.answer_check(index, Answer::Unknown);
            }
            (CommandKind::Assertion, Some(Call::Assert { tracked: true, .. })) => {
                let name = name_of_assertion(text);
                self.tracked
                    .extend(name.map(|name| (name, command.call as usize)));
            }
            (CommandKind::GetValue, Some(Call::GetValue(terms))) => {
                if let Some(values) = self.values(output, terms) {
                    self.reply(index, Reply::Values(values));
                }
            }
            (CommandKind::GetCore, _) => _ = self.core(index, output),
            _ => {}
        }
    }

    /// Decides what an error in a command means.
    pub fn error(&mut self, index: usize, message: String) {
        let command = self.command(index);
        let was_answered = self.answered == Some(index);
        let last_call = self.script.program.calls.len().checked_sub(1);
        if let Some(last_call) = last_call
            && OWN_FAULTS.iter().any(|fault| message.starts_with(fault))
        {
            self.has_ended = true;
            let call = last_call.min(command.call as usize);
            let reply = Reply::Error(message);
            return self.log.event(&Event { call, reply });
        }
        let is_limit = LIMIT_ERRORS.contains(&message.trim_start_matches("tactic failed: "));
        // With a model at hand, a request that Squall cannot type either is at fault itself.
        let is_ill_formed = command.opaque.is_some()
            && self.answer == Some(Answer::Sat)
            && command.kind == CommandKind::GetValue
            && !message.contains("model");
        let kind = match command.kind {
            _ if was_answered => ComplaintKind::Remark,
            CommandKind::Check if is_limit => return self.answer_check(index, Answer::Limit),
            kind if kind.is_request() && !is_ill_formed => ComplaintKind::Remark,
            _ if is_limit => ComplaintKind::NotCarriedOut,
            _ => ComplaintKind::Rejected,
        };
        self.complain(index, kind, message);
    }

    fn complain(&mut self, command: usize, kind: ComplaintKind, message: String) {
        let reply = match kind {
            _ if self.script.is_users => Reply::Complaint {
                command,
                kind,
                message,
            },
            ComplaintKind::Remark => return,
            ComplaintKind::Rejected | ComplaintKind::NotCarriedOut => {
                self.has_ended = true;
                let fatal = true;
                Reply::Refused { message, fatal }
            }
        };
        self.reply(command, reply);
    }

    /// A user's file goes on after a check that met a limit. For a campaign the rest is seldom worth its time.
    pub fn after_limit(&mut self, index: usize, settings: &ConversationSettings) {
        let limits = settings.limits;
        let is_unsound = !settings.sound_after_limit && limits.work.is_some();
        if !self.script.is_users {
            self.has_ended |= is_unsound || (limits.ends_early && !limits.brief);
        } else if is_unsound {
            let message = "the work limit stopped this check, which may spoil later answers";
            self.complain(index, ComplaintKind::NotCarriedOut, message.into());
        }
    }

    /// Logs the model of the check `index`. Gives false if `output` holds none.
    pub fn model(
        &mut self,
        index: usize,
        requests: &ModelRequests,
        terms: &[TermId],
        output: &str,
    ) -> bool {
        let Some(values) = self.values(output, terms) else {
            return false;
        };
        self.reply(index, Reply::Model(requests.readback.model(terms, values)));
        true
    }

    /// Reads the reply to a `get-value` on `terms`, if it follows `sat`.
    fn values(&mut self, output: &str, terms: &[TermId]) -> Option<Vec<Option<Value>>> {
        self.answer.filter(|answer| *answer == Answer::Sat)?;
        self.values.pairs(list_in(output), terms)
    }

    /// Logs a core, if all that it names is known. Solvers differ on whether a core names assumptions, so all of them
    /// count as named.
    fn core(&mut self, index: usize, output: &str) -> Option<()> {
        let check = self
            .answered
            .filter(|_| self.answer == Some(Answer::Unsat))?;
        let call = self.command(check).call as usize;
        let follows_check = self.command(index).call as usize == call + 1;
        let assumptions = self.script.program.calls[call].assumptions();
        let check_text = self.script.source.text_of(self.command(check));
        let mut assertions = Vec::new();
        let mut in_force = None;
        for name in list_in(output).filter(|_| follows_check)?.items {
            match self.tracked.get(name.text.trim_matches('|')) {
                // An assumption may have the name of an assertion that was popped.
                Some(&assertion) if check_text.contains(name.text) && !assumptions.is_empty() => {
                    let calls = &self.script.program.calls[..call];
                    let scopes = in_force.get_or_insert_with(|| Scopes::after(calls));
                    assertions.extend(scopes.active.contains(&assertion).then_some(assertion));
                }
                Some(&assertion) => assertions.push(assertion),
                None if !assumptions.is_empty() && check_text.contains(name.text) => {}
                None => return None,
            }
        }
        let core = Reply::Core {
            assertions,
            assumptions: assumptions.to_vec(),
            unknown_names: Vec::new(),
        };
        self.reply(check, core);
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use super::error_in;

    #[test]
    fn an_error_loses_its_position_and_keeps_its_words() {
        for (output, message) in [
            (
                "(error \"line 1 column 9: unknown constant y\")",
                "unknown constant y",
            ),
            (
                "sat\n(error \"Parse Error: /tmp/1.smt2:3.9: no y\n  ^\n\")",
                "no y",
            ),
            (
                "(error \"tactic failed: canceled\")",
                "tactic failed: canceled",
            ),
        ] {
            assert_eq!(error_in(output).as_deref(), Some(message));
        }
    }
}
