//! Runs the text route: gives SMT-LIB commands to a solver's own front end, and writes down its replies.
//!
//! A front end that takes one command at a time is driven by [`Script::converse`]. One that reads a whole text, as a
//! binary does, gets a [`Batch`]. Either way Squall adds only its own options and, after a check, a `get-value`.

mod batch;
mod model;
mod replies;

pub use batch::{Batch, BatchSettings};

use super::Log;
use crate::base::{Answer, Limits, Profile};
use crate::smt::extensions::spelled_for;
use crate::smt::parse::{self, with_plain_spaces};
use crate::smt::print;
use crate::smt::{CommandKind, Event, Feature, Program, Reply, Route, Settings, Source};
use model::ModelRequests;
use replies::Replies;
use std::borrow::Cow;
use std::sync::Arc;

/// The commands that a front end is to get, and the typed program to which its replies refer.
pub struct Script<'a> {
    pub program: Cow<'a, Program>,
    pub source: Arc<Source>,
    /// Whether a user wrote the commands. If Squall printed them, a complaint about one is a refusal, and ends the run.
    is_users: bool,
    /// Options that the text does not set: those of the TARGET word, or another random seed.
    added_options: Settings,
    /// Whether the solver reads and writes the standard's escapes in strings.
    has_standard_escapes: bool,
}

/// The options with which cvc5 refuses to produce models.
const WITHOUT_MODELS: [&str; 4] = [
    "global-negate",
    "unconstrained-simp",
    "sort-inference",
    "arrays-weak-equiv",
];

/// One thing to send.
enum Step {
    /// A `set-option` of Squall's own.
    Option(String),
    /// The command with this index.
    Command(usize),
}

/// What [`Script::converse`] must know of a solver.
pub struct ConversationSettings<'a> {
    /// The options that judging and the limits need.
    pub options: Settings,
    pub limits: &'a Limits,
    /// Whether its answers can be trusted after a check has met the work limit.
    pub sound_after_limit: bool,
}

impl<'a> Script<'a> {
    /// `None` if the program takes the API route on this solver.
    pub fn of(program: &'a Program, profile: &Profile) -> Option<Script<'a>> {
        if !program.takes_text_route() || !profile.supports(Feature::FrontEnd) {
            return None;
        }
        let has_standard_escapes = profile.supports(Feature::Unicode);
        if let Route::AsWritten(source) = &program.setup.route {
            let mut added_options = program.setup.options.clone();
            added_options.retain(|option| !source.options.contains(option));
            return Some(Script {
                program: Cow::Borrowed(program),
                source: source.clone(),
                is_users: true,
                added_options,
                has_standard_escapes,
            });
        }
        let spelled = spelled_for(program, profile);
        let printed = parse::as_written(print::program(&spelled).as_bytes());
        let Route::AsWritten(source) = printed.expect("a printed program reads back").setup.route
        else {
            unreachable!("a text that was read as it is written has that route");
        };
        Some(Script {
            program: Cow::Owned(print::with_printed_names(&spelled)),
            source,
            is_users: false,
            added_options: Settings::new(),
            has_standard_escapes,
        })
    }

    /// Whether Squall may switch models on. The file must not be rejected for that.
    pub fn allows_models(&self) -> bool {
        let mut options = self.program.setup.options.iter();
        !options.any(|(name, value)| value == "true" && WITHOUT_MODELS.contains(&name.as_str()))
    }

    /// The solver's message, if Squall's own text would mean something else to it.
    fn misreading(&self) -> Option<&'static str> {
        let commands = &self.source.commands;
        let has_escapes = commands.iter().any(|command| command.has_escapes);
        (!self.is_users && has_escapes && !self.has_standard_escapes)
            .then_some("its front end lacks the standard's escapes in strings")
    }

    fn text_of(&self, index: usize) -> Cow<'_, str> {
        with_plain_spaces(self.source.text_of(&self.source.commands[index]))
    }

    /// The commands, with `options` at the start and after each `reset`. The added options follow the text's own first
    /// ones, so that they win.
    fn steps<'s>(&'s self, options: &'s Settings) -> impl Iterator<Item = Step> + 's {
        use CommandKind::*;
        let set = |(name, value): &(String, String)| {
            Step::Option(format!("(set-option {})", print::setting(name, value)))
        };
        let (mut owes_own, mut owes_added) = (true, true);
        let commands = self.source.commands.iter().enumerate();
        let commands = commands.filter(|(_, command)| command.kind != Withheld);
        commands.flat_map(move |(index, command)| {
            let own = std::mem::replace(&mut owes_own, command.kind == Reset);
            let added = owes_added && !matches!(command.kind, SetOption | Remark);
            owes_added = (owes_added && !added) || command.kind == Reset;
            let own = options.iter().filter(move |_| own);
            let added = self.added_options.iter().filter(move |_| added);
            own.chain(added).map(set).chain([Step::Command(index)])
        })
    }

    /// Runs the script on a front end in this process. `evaluate` takes one command, and gives what it printed.
    pub fn converse(
        &self,
        settings: &ConversationSettings,
        log: &mut dyn Log<Event>,
        mut evaluate: impl FnMut(&str) -> String,
    ) {
        let mut replies = Replies::new(self, log);
        let mut models = ModelRequests::new(self);
        for step in self.steps(&settings.options) {
            if replies.has_ended {
                return;
            }
            let index = match step {
                Step::Option(command) => {
                    evaluate(&command);
                    continue;
                }
                Step::Command(index) => index,
            };
            let output = evaluate(&self.text_of(index));
            let is_check = self.source.commands[index].kind == CommandKind::Check;
            let gave_up = is_check && output.lines().any(|line| line == "unknown");
            let reason = gave_up.then(|| evaluate("(get-info :reason-unknown)"));
            for line in output.lines() {
                replies.read_line(index, line, reason.as_deref().unwrap_or(line));
            }
            replies.finish(index, &output);
            match replies.answer.filter(|_| is_check) {
                Some(Answer::Sat) => {
                    // The solver may not read an application as Squall prints it, and then the constants must do.
                    for with_functions in [true, false] {
                        let request = models.request(index, with_functions);
                        let output = request.command.as_deref().map(&mut evaluate);
                        if replies.model(
                            index,
                            &models,
                            &request.terms,
                            &output.unwrap_or_default(),
                        ) {
                            break;
                        }
                    }
                }
                Some(Answer::Limit) => replies.after_limit(index, settings),
                _ => {}
            }
        }
    }

    /// Ends a run whose front end could not be started.
    pub fn refuse(log: &mut dyn Log<Event>, message: String) {
        let fatal = true;
        let reply = Reply::Refused { message, fatal };
        log.event(&Event { call: 0, reply });
    }
}

/// The option that lets a solver give values, as a `Settings` entry.
pub fn produce_models() -> (String, String) {
    ("produce-models".into(), "true".into())
}
