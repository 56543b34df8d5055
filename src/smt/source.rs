//! The routes by which a program reaches a solver, and a user's file as it is written.
//!
//! On the text route the solver's own front end reads the commands. The typed program then only serves judging: it holds
//! what Squall understands of them, and every other command is opaque.

use super::{Call, Engine, Program, Settings};
use serde::{Deserialize, Serialize};
use std::ops::Range;
use std::sync::Arc;

/// How a program reaches the solver.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Route {
    /// A harness makes the program's calls.
    #[default]
    Api,
    /// The solver's front end reads the program as Squall prints it. The text declares `logic` if the terms lie in it,
    /// and a quantified variable keeps its name even if that hides an outer one.
    FrontEnd { logic: String },
    /// The solver's front end reads the file that the program came from.
    AsWritten(Arc<Source>),
}

/// An SMT-LIB text, split into commands.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Source {
    pub text: String,
    pub commands: Vec<Command>,
    /// The options of `Setup` that come from the text. Any others were added to the program later.
    pub options: Settings,
    /// The last logic that it declares.
    pub logic: Option<String>,
    /// Whether it has the line `; squall version`.
    pub is_squalls_own: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Command {
    /// Where it stands in `Source::text`.
    pub span: Range<u32>,
    pub line: u32,
    /// The index of the first call that it or a later command makes. A check always makes one.
    pub call: u32,
    pub kind: CommandKind,
    /// Why Squall does not understand it, if it does not.
    pub opaque: Option<Arc<str>>,
    /// Whether a string in it has a backslash, which solvers from before SMT-LIB 2.6 read in their own way.
    pub has_escapes: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum CommandKind {
    /// The solver does not get it: it would redirect the replies, or make the solver end at an error or at an answer
    /// that differs from `:status`.
    Withheld,
    /// `echo` and `set-info`, whose output means nothing.
    Remark,
    SetOption,
    SetLogic,
    /// A declaration, or a definition that is not recursive. It adds names, and constrains nothing.
    Declaration,
    RecursiveDefinition,
    Assertion,
    /// An objective or a soft assertion, which has no bearing on satisfiability.
    Objective,
    /// `push`, `pop` and `reset-assertions`.
    Scope,
    Reset,
    Check,
    GetValue,
    GetCore,
    /// Any other request for what the solver knows, such as `get-model`.
    Request,
    /// `simplify` and `apply`, which print a result and change nothing.
    Rewrite,
    /// It may do anything, and may print an answer.
    Unknown,
}

impl CommandKind {
    pub fn is_request(self) -> bool {
        matches!(self, Self::GetValue | Self::GetCore | Self::Request)
    }

    /// Whether the last check's model and core outlast the command.
    pub fn keeps_result(self) -> bool {
        self.is_request() || matches!(self, Self::Withheld | Self::Remark)
    }
}

impl Source {
    pub fn text_of(&self, command: &Command) -> &str {
        &self.text[command.span.start as usize..command.span.end as usize]
    }

    /// Whether a solver must be in its incremental mode to run it.
    pub fn is_incremental(&self) -> bool {
        let kinds = self.commands.iter().map(|command| command.kind);
        let mut steps =
            kinds.filter(|kind| matches!(kind, CommandKind::Check | CommandKind::Scope));
        steps.nth(1).is_some()
    }

    pub fn has_opaque_command(&self) -> bool {
        self.commands.iter().any(|command| command.opaque.is_some())
    }
}

impl Program {
    /// The file that the solver is to read, if the program stands for one.
    pub fn source(&self) -> Option<&Source> {
        match &self.setup.route {
            Route::AsWritten(source) => Some(source),
            _ => None,
        }
    }

    /// Whether a front end that reads the printed program does all that the program says, and prints replies that can
    /// be judged.
    pub fn fits_front_end(&self) -> bool {
        let needs_api = |call: &Call| {
            use Call::*;
            matches!(
                call,
                Simplify { .. }
                    | Substitute { .. }
                    | Apply(_)
                    | Consequences { .. }
                    | Cubes(_)
                    | Translate
                    | Inspect { .. }
            )
        };
        let has_usual_engine = matches!(
            self.setup.engine,
            Engine::Default | Engine::ForLogic(_) | Engine::Optimize
        );
        has_usual_engine && !self.setup.through_text && !self.calls.iter().any(needs_api)
    }

    /// The logic to declare, if the printed program is to go to the solver's front end. A mutation may have added what
    /// only an API can do, and then the program takes that route.
    pub fn front_end_logic(&self) -> Option<&str> {
        match &self.setup.route {
            Route::FrontEnd { logic } if self.fits_front_end() => Some(logic),
            _ => None,
        }
    }

    /// Whether the solver reads text, be it the user's or Squall's.
    pub fn takes_text_route(&self) -> bool {
        self.source().is_some() || self.front_end_logic().is_some()
    }
}
