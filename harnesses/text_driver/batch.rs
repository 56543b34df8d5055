//! Runs a script on a front end that reads a whole text. An `echo` follows each step, so that its output can be told
//! from the next one's.

use super::model::ModelRequests;
use super::replies::{Replies, error_in};
use super::{Script, Step};
use crate::base::Answer;
use crate::harnesses::Log;
use crate::harnesses::command::MARK;
use crate::smt::parse::option_of;
use crate::smt::{CommandKind, Event, Reply, Settings, TermId};
use std::collections::VecDeque;

/// What a [`Batch`] must know of a solver.
pub struct BatchSettings<'a> {
    /// The options that judging needs.
    pub options: Settings,
    /// Whether the solver gets this option on its command line, and so not in the text.
    pub is_argument: &'a dyn Fn(&str) -> bool,
    pub gives_models: bool,
    /// Whether it goes on after a request for a model that it does not have. If not, only requests after the last
    /// check are sent.
    pub survives_requests: bool,
    /// Whether it writes the standard's escapes in strings.
    pub writes_escapes: bool,
}

/// What the output before a mark belongs to.
enum Expected {
    Option,
    Command(usize),
    /// The values of these terms, which make up the model of this command.
    Model(usize, Vec<TermId>),
}

/// Reads the output of one whole text.
pub struct Batch<'a> {
    script: &'a Script<'a>,
    replies: Replies<'a>,
    models: ModelRequests<'a>,
    /// The steps whose mark has yet to come.
    expected: VecDeque<Expected>,
    /// The output of the first of them, so far.
    pub output: String,
}

impl<'a> Batch<'a> {
    /// Gives the text for the solver too.
    pub fn new(
        script: &'a Script<'a>,
        settings: &BatchSettings,
        log: &'a mut dyn Log<Event>,
    ) -> (Batch<'a>, String) {
        let commands = &script.source.commands;
        let last_check = commands
            .iter()
            .rposition(|own| own.kind == CommandKind::Check);
        let mut models = ModelRequests::new(script);
        let mut text = String::new();
        let mut expected = VecDeque::new();
        let mut send = |command: &str, step| {
            text.extend([command, " (echo \"", MARK, "\")\n"]);
            expected.push_back(step);
        };
        let mut has_models = settings.gives_models;
        for step in script.steps(&settings.options) {
            let index = match step {
                Step::Option(command) if (settings.is_argument)(option_of(&command).0) => continue,
                Step::Option(command) => {
                    send(&command, Expected::Option);
                    continue;
                }
                Step::Command(index) => index,
            };
            let command = script.text_of(index);
            let may_ask = settings.survives_requests || Some(index) >= last_check;
            match commands[index].kind {
                CommandKind::SetOption => match option_of(&command) {
                    (name, _) if commands[index].call == 0 && (settings.is_argument)(name) => {
                        continue;
                    }
                    ("produce-models", value) => {
                        has_models = settings.gives_models && value == "true"
                    }
                    _ => {}
                },
                CommandKind::Remark if command.contains(MARK) => continue,
                kind if kind.is_request() && !may_ask => continue,
                _ => {}
            }
            send(&command, Expected::Command(index));
            if commands[index].kind == CommandKind::Check && has_models && may_ask {
                // An application that the solver does not read as Squall prints it might end the run.
                let request = models.request(index, false);
                let command = request.command.unwrap_or_default();
                send(&command, Expected::Model(index, request.terms));
            }
        }
        let mut replies = Replies::new(script, log);
        replies.writes_escapes &= settings.writes_escapes;
        let batch = Batch {
            script,
            replies,
            models,
            expected,
            output: String::new(),
        };
        (batch, text)
    }

    pub fn log(&mut self) -> &mut dyn Log<Event> {
        self.replies.log
    }

    /// `reason` is the solver's reason for `unknown`, if the caller knows one.
    pub fn read_line(&mut self, line: &str, reason: &str) {
        if self.replies.has_ended {
            return;
        }
        if line.trim().trim_matches('"') != MARK {
            if let Some(&Expected::Command(index)) = self.expected.front() {
                self.replies.read_line(index, line, reason);
            }
            return self.output.extend([line, "\n"]);
        }
        let output = std::mem::take(&mut self.output);
        match self.expected.pop_front() {
            Some(Expected::Command(index)) => self.replies.finish(index, &output),
            Some(Expected::Model(index, terms)) => {
                self.replies.model(index, &self.models, &terms, &output);
            }
            Some(Expected::Option) | None => {}
        }
    }

    /// The index of the first check that has no answer yet.
    fn unanswered_check(&self) -> Option<usize> {
        self.expected.iter().find_map(|step| match *step {
            Expected::Command(index) if self.replies.answered != Some(index) => {
                (self.script.source.commands[index].kind == CommandKind::Check).then_some(index)
            }
            _ => None,
        })
    }

    /// Whether the solver has got to the end of the text, or the run has ended for another reason.
    pub fn is_done(&self) -> bool {
        self.expected.is_empty() || self.replies.has_ended
    }

    /// Whether all that is left are requests for what the solver may not have.
    pub fn may_end_here(&self) -> bool {
        let owes_model = matches!(self.expected.front(), Some(Expected::Model(..)))
            && self.replies.answer == Some(Answer::Sat);
        self.unanswered_check().is_none() && !owes_model
    }

    /// The solver has ended with this error, which may be `(error ...)` or bare words.
    pub fn end_at_error(&mut self, error: &str) {
        let message = error_in(error).or_else(|| error_in(&format!("(error \"{error}\")")));
        let message = message.unwrap_or_default();
        match self.expected.front() {
            Some(&Expected::Command(index)) => {
                self.replies.error(index, message);
                if let Some(check) = self.unanswered_check().filter(|_| !self.replies.has_ended) {
                    self.replies.reply(check, Reply::Cancelled);
                }
            }
            // Squall's own additions are not the file's fault.
            _ => self.refuse(message),
        }
    }

    /// The solver has declined to go on, for a reason that is not in the text.
    pub fn refuse(&mut self, message: String) {
        if let Some(check) = self.unanswered_check() {
            let fatal = true;
            self.replies.reply(check, Reply::Refused { message, fatal });
        }
    }

    /// The solver has ended at a limit of its own.
    pub fn end_at_limit(&mut self) {
        if let Some(check) = self
            .unanswered_check()
            .filter(|_| !self.output.contains("timeout"))
        {
            self.replies.answer_check(check, Answer::Limit);
        }
        self.expected.retain(
            |step| matches!(step, Expected::Command(index) if Some(*index) > self.replies.answered),
        );
        if let Some(check) = self.unanswered_check() {
            self.replies.reply(check, Reply::Cancelled);
        }
    }
}
