//! Runs the text route on Z3. The linked Z3 has the command interpreter of its binary, through `shim/interpreter.cpp`.
//! A loaded one has only `Z3_eval_smtlib2_string`, whose differences are made up for here as far as they can be.

use super::api::{Api, Context, Error, Result, text};
use super::run;
use crate::base::Limits;
use crate::harnesses::Log;
use crate::harnesses::text_driver::{ConversationSettings, Script};
use crate::smt::parse::option_of;
use crate::smt::{CommandKind, Event};

pub fn run(api: &Api, script: &Script, limits: &Limits, log: &mut dyn Log<Event>) -> Result<()> {
    api.start_afresh()?;
    run::reset(api, run::rlimit(limits))?;
    // Options are global, and must not outlast this script.
    for (name, _) in &script.program.setup.options {
        api.will_set(name)?;
    }
    let source = &script.source;
    let options = source
        .commands
        .iter()
        .filter(|own| own.kind == CommandKind::SetOption);
    let options = Vec::from_iter(options.map(|command| option_of(source.text_of(command))));
    for (name, _) in &options {
        api.will_set(name)?;
    }
    let settings = ConversationSettings {
        options: Vec::new(),
        limits,
        sound_after_limit: true,
    };
    if let Ok(interpreter) = api.squall_z3_interpreter_new() {
        script.converse(&settings, log, |command| {
            let output = api.squall_z3_interpret(interpreter, &text(command));
            output.unwrap_or_else(|error| format!("(error \"{error}\")"))
        });
        return api.squall_z3_interpreter_delete(interpreter);
    }
    // A context reads these when it is made.
    for (name, value) in options {
        match name {
            "produce-unsat-cores" => api.set("unsat_core", value)?,
            "produce-proofs" => api.set("proof", value)?,
            "encoding" | "unicode" => api.set(name, value)?,
            _ => {}
        }
    }
    let mut evaluator = Evaluator {
        z: api.context()?,
        is_fresh: true,
        global_declarations: None,
    };
    // The binary has a built-in sort `List` only where no logic is declared. `reset` removes it.
    if source.logic.is_some() && source.text.contains("List") {
        evaluator.send("(reset)");
    }
    script.converse(&settings, log, |command| evaluator.evaluate(command));
    Ok(())
}

/// Gives commands to `Z3_eval_smtlib2_string`, which takes no option that must be set before the term manager is made.
struct Evaluator<'a> {
    z: Context<'a>,
    /// Whether the binary would still take such options.
    is_fresh: bool,
    /// Under `:global-declarations`, the declarations of each open scope. They are made again after its `pop`.
    global_declarations: Option<Vec<Vec<String>>>,
}

impl Evaluator<'_> {
    fn send(&self, command: &str) -> String {
        match self.z.Z3_eval_smtlib2_string(&text(command)) {
            // After an error the message is the whole output.
            Ok(output) | Err(Error::Solver(output)) => output,
            Err(missing) => format!("(error \"{missing}\")"),
        }
    }

    fn evaluate(&mut self, command: &str) -> String {
        let output = self.send(command);
        let words = command
            .trim_start_matches('(')
            .split(|c: char| c.is_whitespace() || "()".contains(c));
        let mut words = words.filter(|word| !word.is_empty());
        match words.next().unwrap_or_default() {
            "set-option" if self.is_fresh && output.contains("after initialization") => {
                if let ("global-declarations" | "global-decls", "true") = option_of(command) {
                    self.global_declarations = Some(Vec::new());
                }
                return String::new();
            }
            // An old release has made its solver already, and only this makes it anew for the logic.
            "set-logic" if self.is_fresh => _ = self.send("(reset-assertions)"),
            "set-option" | "set-info" | "set-logic" | "echo" => {}
            "reset" => self.is_fresh = true,
            name => {
                self.is_fresh = false;
                if !output.contains("(error") {
                    let count = words.next().and_then(|word| word.parse().ok());
                    self.keep_declarations(name, count.unwrap_or(1), command);
                }
            }
        }
        output
    }

    /// `count` is the number of scopes, if the command `name` opens or closes any.
    fn keep_declarations(&mut self, name: &str, count: usize, command: &str) {
        let Some(scopes) = &mut self.global_declarations else {
            return;
        };
        let declarations = match name {
            "push" => return scopes.resize(scopes.len() + count, Vec::new()),
            "pop" => scopes
                .split_off(scopes.len().saturating_sub(count))
                .concat(),
            _ if name.starts_with("declare-") || name.starts_with("define-") => {
                vec![command.into()]
            }
            _ => return,
        };
        if let Some(innermost) = scopes.last_mut() {
            innermost.extend_from_slice(&declarations);
        }
        if name == "pop" {
            self.send(&declarations.concat());
        }
    }
}
