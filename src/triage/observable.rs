//! Tells whether a target could show a finding's failure at all. If it could not, a pass does not mean a fix.

use super::finding::Finding;
use crate::base::{Cause, Family, Kind};
use crate::harnesses::LINKED;
use crate::runner::Solver;
use memchr::memmem;
use std::path::PathBuf;

/// A shorter text may stand in a binary by chance.
const SHORTEST_CONDITION: usize = 5;
/// Code that is built with a sanitizer calls functions whose names start so.
const SANITIZER_PREFIXES: [&str; 4] = ["__asan_", "__ubsan_", "__msan_", "__tsan_"];

const NEEDS_ASSERTIONS: &str = "it needs a build that is known to check assertions";
const NEEDS_SANITIZERS: &str = "it needs the build with sanitizers";

/// Why `solver` is known to lack a check of the target and build on which a failure of this kind was seen.
pub fn why_unobservable<F: Family>(
    kind: Kind,
    target: &str,
    build: &str,
    solver: &Solver<F>,
) -> Option<&'static str> {
    match kind {
        Kind::Sanitizer if is_sanitized(build) && !is_sanitized(&solver.profile.build) => {
            Some(NEEDS_SANITIZERS)
        }
        Kind::Assertion if is_linked(target) && !is_linked(&solver.name) => Some(NEEDS_ASSERTIONS),
        _ => None,
    }
}

/// Why a pass on `solver` would not show that the finding's bug is gone. To call a bug fixed takes more than
/// [`why_unobservable`] asks: the solver must be known to have the check.
pub fn why_pass_proves_nothing<F: Family>(finding: &Finding, solver: &Solver<F>) -> Option<String> {
    let (then, now) = (Target::of(&finding.target), Target::of(&solver.name));
    if then.name != now.name && then.names_one_solver() && now.names_one_solver() {
        return Some(format!("it was found on {}", then.name));
    }
    let is_missing = |option: &&String| !now.options.contains(option);
    if let Some(option) = then.options.iter().find(is_missing) {
        return Some(format!(
            "it was found with `{option}`, which the target lacks"
        ));
    }
    let holds_any = |texts: &[&str]| {
        let bytes = now.file.as_ref().and_then(|file| std::fs::read(file).ok());
        let has = |bytes: &[u8], text: &str| memmem::find(bytes, text.as_bytes()).is_some();
        bytes.is_some_and(|bytes| texts.iter().any(|text| has(&bytes, text)))
    };
    match finding.kind {
        // A build has an assertion only if it has its text.
        Kind::Assertion if !is_linked(&solver.name) => {
            let is_checked = telling_condition(&finding.failure.cause).is_some_and(|condition| {
                holds_any(&[&format!("{condition}\0"), &format!("{condition}\n\0")])
            });
            (!is_checked).then(|| NEEDS_ASSERTIONS.into())
        }
        Kind::Sanitizer => {
            let is_checked = is_sanitized(&solver.profile.build) || holds_any(&SANITIZER_PREFIXES);
            (!is_checked).then(|| NEEDS_SANITIZERS.into())
        }
        _ => None,
    }
}

fn is_sanitized(build: &str) -> bool {
    build.contains("-fsanitize=")
}

/// Whether a TARGET names a solver that is built into Squall. Those have their assertions, and releases do not.
fn is_linked(target: &str) -> bool {
    let name = target.split(',').next().unwrap_or_default();
    !target.contains(':')
        && LINKED
            .iter()
            .any(|solver| solver.name.eq_ignore_ascii_case(name))
}

/// The condition of an assertion, unless a build without the assertion may hold that text too, as it does a name.
fn telling_condition(cause: &Cause) -> Option<&str> {
    let Cause::Assertion { condition, .. } = cause else {
        return None;
    };
    let is_name = condition.chars().all(|c| c.is_alphanumeric() || c == '_');
    (!is_name && condition.len() >= SHORTEST_CONDITION).then_some(condition)
}

/// The parts of a TARGET word.
struct Target<'a> {
    name: &'a str,
    /// Each `OPTION=VALUE` after the name, and each flag of a command.
    options: Vec<String>,
    /// The library or the program, if it can be found.
    file: Option<PathBuf>,
}

impl Target<'_> {
    fn of(word: &str) -> Target<'_> {
        let (head, argument) = word.split_once(':').unwrap_or((word, ""));
        let mut parts = head.split(',');
        let name = parts.next().unwrap_or_default();
        let mut options = Vec::from_iter(parts.map(String::from));
        let mut file = Some(PathBuf::from(argument));
        if name == "cmd" {
            let mut words = shlex::split(argument).unwrap_or_default().into_iter();
            file = words.next().and_then(find_program);
            options.extend(words.filter(|word| word.starts_with('-')));
        }
        Target {
            name,
            options,
            file,
        }
    }

    /// A command or an IPASIR library may be any solver.
    fn names_one_solver(&self) -> bool {
        !["", "cmd", "ipasir"].contains(&self.name)
    }
}

fn find_program(name: String) -> Option<PathBuf> {
    if name.contains('/') {
        return Some(name.into());
    }
    let folders = std::env::var_os("PATH")?;
    let mut places = std::env::split_paths(&folders).map(|folder| folder.join(&name));
    places.find(|place| place.is_file())
}
