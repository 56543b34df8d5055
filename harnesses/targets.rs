//! Turns a TARGET word, such as `z3:libz3.so`, into a harness.

use super::with_options::WithOptions;
use super::{CrashRules, Harness, Linked, OptionTable, TARGETS, command};
use crate::base::{Family, did_you_mean};
use crate::sat::Sat;
use crate::smt::{Settings, Smt};
use std::collections::BTreeSet;
use std::io::Write;
use std::sync::{Arc, Mutex};

/// A solver's entry in the registry.
pub struct Target {
    /// The part of a TARGET word before any `,` or `:`.
    pub name: &'static str,
    /// Each way to write it, with what that means.
    pub help: &'static [(&'static str, &'static str)],
    /// Set if this binary holds the solver.
    pub linked: Option<Linked>,
    /// Makes the harnesses for the families that it takes. The argument is what follows the `:`.
    pub open: fn(Option<&str>) -> Result<Opened, String>,
    /// `None` if any solver may stand behind this target, so that the rules of all of them apply.
    pub crash_rules: Option<CrashRules>,
}

impl Target {
    /// The argument of a target that needs one.
    pub fn required<'a>(&self, argument: Option<&'a str>) -> Result<&'a str, String> {
        let (form, meaning) = self.help[0];
        argument.ok_or_else(|| format!("write this target as {form}, for {meaning}"))
    }

    /// The error for a built-in solver that this binary was built without.
    #[allow(dead_code, reason = "a build may hold every solver")]
    pub fn not_linked(&self) -> String {
        let name = self.name;
        format!("this build of Squall has no built-in {name}; `make build SOLVER={name}` makes one")
    }
}

/// A line for each form of each target.
pub fn targets_help() -> String {
    let forms = TARGETS.iter().flat_map(|target| target.help);
    let lines = forms.map(|(form, meaning)| format!("  {form:<14}{meaning}"));
    Vec::from_iter(lines).join("\n")
}

/// The rules for reading the crashes of the solver that a TARGET word names.
pub fn crash_rules(target: &str) -> Vec<&'static CrashRules> {
    let name = target.split([',', ':']).next().unwrap_or_default();
    match find(name).ok().and_then(|found| found.crash_rules.as_ref()) {
        Some(rules) => vec![rules],
        None => TARGETS.iter().flat_map(|any| &any.crash_rules).collect(),
    }
}

/// The target for the released Z3 that `make` fetches as the reference of a build without Z3.
pub fn released_reference() -> Option<String> {
    let library = concat!(env!("SQUALL_CACHE_DIR"), "/tools/reference/z3/lib/libz3.so");
    std::path::Path::new(library)
        .exists()
        .then(|| format!("z3:{library}"))
}

/// The targets for the libraries that `make references` has fetched, the quickest first. `$SQUALL_REFERENCES` names
/// another folder of them, or none if it is empty.
pub fn fetched_references() -> Vec<String> {
    const NAMES: [&str; 2] = ["yices", "cvc5"];
    let named = std::env::var("SQUALL_REFERENCES").ok();
    let cached = concat!(env!("SQUALL_CACHE_DIR"), "/references");
    let folder = named.as_deref().unwrap_or(cached);
    if folder.is_empty() {
        return Vec::new();
    }
    // A broken link, or a named folder with no library, must give an error when it is loaded.
    let is_there = |name: &&str| std::fs::symlink_metadata(format!("{folder}/{name}.so")).is_ok();
    let mut names = Vec::from_iter(NAMES.into_iter().filter(is_there));
    if names.is_empty() && named.is_some() {
        names = NAMES.into();
    }
    let target = |name| format!("{name}:{folder}/{name}.so");
    names.into_iter().map(target).collect()
}

fn find(name: &str) -> Result<&'static Target, String> {
    let found = TARGETS.iter().find(|target| target.name == name);
    found.ok_or_else(|| {
        let hint = likely_target(name);
        format!(
            "unknown target `{name}`{hint}\nThe targets are:\n{}",
            targets_help()
        )
    })
}

/// Text to append to the error for a name that is no target.
fn likely_target(name: &str) -> String {
    let names = || TARGETS.iter().map(|target| target.name);
    let file = name.rsplit('/').next().unwrap_or(name);
    if file.contains(".so") {
        let solver = names()
            .find(|solver| file.contains(solver))
            .unwrap_or("ipasir");
        return format!("; for a library, write {solver}:{name}");
    }
    let mut extensions = Smt::EXTENSIONS.iter().chain(Sat::EXTENSIONS);
    if extensions.any(|extension| file.ends_with(&format!(".{extension}"))) {
        return format!(
            "; to run this input, write `squall check {name}`, or give it to a campaign with --seeds"
        );
    }
    match did_you_mean(name, names()) {
        hint if hint.is_empty() || name.contains('/') => {
            format!("; for a binary, write cmd:{name}")
        }
        hint => hint,
    }
}

/// The loader takes a name that is no file here for a library of the system's, which may not be what the user meant.
fn warn_of_system_library(target: &str, library: &str) {
    static WARNED: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    let is_of_system = !library.contains('/') && !std::path::Path::new(library).exists();
    if is_of_system
        && WARNED
            .lock()
            .is_ok_and(|mut warned| warned.insert(library.into()))
    {
        let _ = writeln!(
            std::io::stderr(),
            "squall: warning: this folder has no {library}, so {target} means the system's library; give a path for another"
        );
    }
}

pub type SharedHarness<F> = Arc<dyn Harness<F>>;

/// A solver's harness for each family of input that it takes.
#[derive(Default)]
pub struct Opened {
    pub smt: Option<SharedHarness<Smt>>,
    pub sat: Option<SharedHarness<Sat>>,
    /// Whether only a probe can tell which of the two families it takes, as with a binary.
    pub unsure: bool,
}

impl Opened {
    /// An SMT solver takes SAT and QBF too, as quantified Booleans.
    pub fn smt(harness: impl Harness<Smt> + 'static) -> Opened {
        let smt: SharedHarness<Smt> = Arc::new(harness);
        Opened {
            smt: Some(smt.clone()),
            ..Opened::sat(super::qbf_as_smt::QbfAsSmt(smt))
        }
    }

    pub fn sat(harness: impl Harness<Sat> + 'static) -> Opened {
        Opened {
            sat: Some(Arc::new(harness)),
            ..Opened::default()
        }
    }

    fn with_options(self, settings: &Settings) -> Opened {
        let smt = |inner| -> SharedHarness<Smt> {
            Arc::new(WithOptions::<Smt> {
                inner,
                settings: settings.clone(),
                options: |program| &mut program.setup.options,
            })
        };
        let sat = |inner| -> SharedHarness<Sat> {
            Arc::new(WithOptions::<Sat> {
                inner,
                settings: settings.clone(),
                options: |program| &mut program.options,
            })
        };
        Opened {
            smt: self.smt.map(smt),
            sat: self.sat.map(sat),
            ..self
        }
    }
}

/// `target` is `NAME[,OPTION=VALUE]...[:ARGUMENT]`.
/// Only a `cmd:` target has a `table`, from the user's `--option-table`.
pub fn open(target: &str, table: Option<&OptionTable>) -> Result<Opened, String> {
    let (name, argument) = target
        .split_once(':')
        .map_or((target, None), |(name, rest)| (name, Some(rest)));
    let mut words = name.split(',');
    let found = find(words.next().unwrap_or_default())?;
    let opened = match table {
        Some(_) => command::open_with_table(found.required(argument)?, table)?,
        None => (found.open)(argument)?,
    };
    if let Some(library) = argument.filter(|_| found.name != command::target::TARGET.name) {
        warn_of_system_library(target, library);
    }
    let setting = |word: &str| match word.split_once('=') {
        Some((name, value)) => Ok((name.into(), value.into())),
        None => Err(format!(
            "`{word}` in the target `{target}` is not OPTION=VALUE"
        )),
    };
    let settings = words.map(setting).collect::<Result<Settings, String>>()?;
    Ok(if settings.is_empty() {
        opened
    } else {
        opened.with_options(&settings)
    })
}
