//! Runs the user's command on one input, from within a runner. The solver stays in the runner's process group, so the
//! runner's limits on time and memory cover it and all that it starts.

use super::OptionTable;
use super::ending::{ExitKind, ProcessEnd};
use crate::base::{OptionSpec, Profile, Scratch, read_input};
use crate::process;
use serde::{Deserialize, Serialize};
use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::sync::Once;
use std::time::{Duration, Instant};

/// A word of the command that stands for the input's path, which otherwise goes last.
pub const INPUT: &str = "{input}";
/// Stands for the path of a proof, anywhere in a word of the command.
pub const PROOF: &str = "{proof}";

pub struct Binary {
    pub words: Vec<String>,
    /// The user's folder, which paths among the words are relative to.
    pub home: PathBuf,
    pub table: OptionTable,
    scratch: Scratch,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Language {
    SmtLib,
    Dimacs,
    Qdimacs,
}

impl Language {
    pub fn name(self) -> &'static str {
        match self {
            Language::SmtLib => "SMT-LIB",
            Language::Dimacs => "DIMACS",
            Language::Qdimacs => "QDIMACS",
        }
    }

    pub fn extension(self) -> &'static str {
        match self {
            Language::SmtLib => "smt2",
            Language::Dimacs => "cnf",
            Language::Qdimacs => "qdimacs",
        }
    }
}

/// What one process is given.
#[derive(Clone, Serialize, Deserialize)]
pub struct Input {
    pub language: Language,
    pub text: String,
    /// The arguments between the user's command and the input's path.
    pub options: Vec<String>,
    /// Whether a second file is named, for the result, as MiniSat wants. It is read as the end of the output.
    pub result_file: bool,
}

impl Input {
    pub fn new(language: Language, text: &str) -> Input {
        Input {
            language,
            text: text.into(),
            options: Vec::new(),
            result_file: false,
        }
    }
}

/// How long a process may take before it is ended.
#[derive(Clone, Copy)]
pub struct Timeouts {
    pub total: Duration,
    /// How long it may stay silent once it has printed a line, and so has started.
    pub silence: Duration,
}

impl Timeouts {
    /// For a test, which the runner's own limits end.
    pub const UNLIMITED: Timeouts = Timeouts {
        total: Duration::MAX,
        silence: Duration::MAX,
    };
    /// For a trivial input.
    pub const PROBE: Timeouts = Timeouts {
        total: Duration::from_secs(10),
        silence: Duration::from_secs(3),
    };
}

impl Binary {
    pub fn new(line: &str, table: OptionTable) -> Result<Binary, String> {
        let words = shlex::split(line).ok_or_else(|| format!("cmd:{line} has an open quote"))?;
        if words.is_empty() {
            return Err("cmd: names no command".into());
        }
        let home = std::env::current_dir().map_err(|error| error.to_string())?;
        Ok(Binary {
            words,
            home,
            table,
            scratch: Scratch::new().map_err(|error| format!("no folder for inputs: {error}"))?,
        })
    }

    fn start_error(&self, error: &anyhow::Error) -> String {
        let program = &self.words[0];
        // As in a shell, a name without a `/` is looked for only on the PATH.
        let hint = match !program.contains('/') && self.home.join(program).is_file() {
            true => format!("; for the one in this folder, write cmd:./{program}"),
            false => String::new(),
        };
        format!("cannot start `{program}`: {}{hint}", error.root_cause())
    }

    /// Puts those options of the table into the profile that the binary takes at their defaults. `refusal_of` tries
    /// some arguments, and gives the binary's message if it refuses them.
    pub fn probe_options(
        &self,
        profile: &mut Profile,
        refusal_of: impl Fn(&[String]) -> Result<Option<String>, String>,
    ) -> Result<(), String> {
        let setting = |option: &OptionSpec| (option.name.clone(), option.default.clone());
        let defaults = Vec::from_iter(self.table.options().map(setting));
        if defaults.is_empty() {
            let note =
                "Only the options in the command are tested; --option-table has others drawn.";
            profile.notes.push(note.into());
            return Ok(());
        }
        let takes_all = refusal_of(&self.table.arguments(&defaults))?.is_none();
        let mut refused = Vec::new();
        let mut example = String::new();
        for option in self.table.options() {
            let arguments = self.table.arguments(&[setting(option)]);
            if !takes_all && let Some(message) = refusal_of(&arguments)? {
                refused.push(option.name.as_str());
                example = format!("to `{}` it said `{message:.200}`", arguments.join(" "));
            } else {
                profile.options.push(option.clone());
            }
        }
        if profile.options.is_empty() {
            return Err(format!("it takes no option of the table: {example}"));
        }
        let taken = profile.options.len();
        profile.notes.push(match &refused[..] {
            [] => format!("It takes every option of the table, {taken} in all."),
            _ => format!(
                "It refuses these options of the table, which are left out: {}; {example}.",
                refused.join(", ")
            ),
        });
        Ok(())
    }

    /// A profile that holds only the solver's name.
    pub fn profile(&self) -> Profile {
        let solver = self.words[0].rsplit('/').next().unwrap_or_default().into();
        Profile {
            solver,
            build: self.words.join(" "),
            ..Profile::default()
        }
    }

    /// The words before the first that stands for a file.
    pub fn solver(&self) -> &[String] {
        let is_plain = |word: &&String| *word != INPUT && !word.contains(PROOF);
        &self.words[..1 + self.words[1..].iter().take_while(is_plain).count()]
    }

    /// The words after `solver`, with the options just before `INPUT`.
    pub fn arguments<'a>(&'a self, options: &'a [String]) -> impl Iterator<Item = &'a str> {
        let rest = &self.words[self.solver().len()..];
        let input = rest.iter().position(|word| word == INPUT);
        let (before, after) = rest.split_at(input.unwrap_or(rest.len()));
        let words = before.iter().chain(options).chain(after);
        let words = words.map(String::as_str);
        words.chain(input.is_none().then_some(INPUT))
    }

    pub fn writes_proofs(&self) -> bool {
        self.arguments(&[]).any(|word| word.contains(PROOF))
    }

    /// What `PROOF` stands for in this process. The file lasts until the next run.
    pub fn proof_path(&self) -> PathBuf {
        let name = format!("{}.drat", std::process::id());
        self.scratch.path().join(name)
    }

    /// Hands `take_line` each line of standard output as it comes. An error is never the solver's fault.
    pub fn run(
        &self,
        input: &Input,
        timeouts: Timeouts,
        take_line: &mut dyn FnMut(&str),
    ) -> Result<ProcessEnd, String> {
        static SWEPT: Once = Once::new();
        SWEPT.call_once(|| self.remove_stale_files());
        let stem = self.scratch.path().join(std::process::id().to_string());
        let input_path = stem.with_extension(input.language.extension());
        let result_path = stem.with_extension("result");
        std::fs::write(&input_path, &input.text)
            .map_err(|error| format!("cannot write {}: {error}", input_path.display()))?;

        let proof_path = self.proof_path();
        let _ = std::fs::remove_file(&proof_path);

        let mut command = process::command(self.solver()).map_err(|error| error.to_string())?;
        for word in self.arguments(&input.options) {
            match word {
                INPUT => command.arg(&input_path),
                _ => command.arg(word.replace(PROOF, &proof_path.to_string_lossy())),
            };
        }
        command.args(input.result_file.then_some(&result_path));
        command.current_dir(&self.home);
        let last_line = Cell::new(None::<Instant>);
        let is_silent = || {
            last_line
                .get()
                .is_some_and(|at| at.elapsed() >= timeouts.silence)
        };
        let finished = process::run_here(command, timeouts.total, &is_silent, &mut |line| {
            last_line.set(Some(Instant::now()));
            take_line(line);
        });
        let ending = finished
            .map(ProcessEnd)
            .map_err(|error| self.start_error(&error));

        // A solver that was stopped may have written half of its result.
        let exited = ending
            .as_ref()
            .is_ok_and(|ending| matches!(ending.kind(), ExitKind::Exit(_)));
        if input.result_file {
            let result = read_input(&result_path).ok().filter(|_| exited);
            String::from_utf8_lossy(&result.unwrap_or_default())
                .lines()
                .for_each(take_line);
            let _ = std::fs::remove_file(result_path);
        }
        let _ = std::fs::remove_file(input_path);
        ending
    }

    /// Removes the inputs of runners that met a limit, and so could not do that themselves.
    fn remove_stale_files(&self) {
        for entry in self
            .scratch
            .path()
            .read_dir()
            .into_iter()
            .flatten()
            .flatten()
        {
            let path = entry.path();
            let runner = Path::new("/proc").join(path.file_stem().unwrap_or_default());
            if path.extension().is_some() && !runner.exists() {
                let _ = std::fs::remove_file(path);
            }
        }
    }
}
