//! Turns a recorded run into a C program that makes the same calls, and fails while the failure shows.
//!
//! Beside the calls, a recording has two kinds of line: `#N` where call `N` of the program starts, and
//! `!WHAT CONDITION`, with a C condition that holds if Z3 has given the same answer, model, core, value or error again.

use super::api::{Api, Ast, Context, Model, Result, Vector, quoted};
use crate::base::{Failure, Kind};
use crate::harnesses::Reproducer;
use rustc_hash::FxHashSet;

const FRAME: &str = include_str!("repro.c.in");
const PROPAGATOR: &str = include_str!("shim/propagator.cpp");

pub fn note_call(api: &Api, index: usize) {
    api.note(|| format!("#{index}"));
}

/// The calls that follow an answer are legal only after that answer.
pub fn note_answer(z: &Context, answer: i32) {
    let name = ["Z3_L_FALSE", "Z3_L_UNDEF", "Z3_L_TRUE"][(answer.signum() + 1) as usize];
    z.api.note(|| {
        format!(
            "!answer {0} == {name}\nif ({0} != {name}) return verdict(false);",
            z.api.last()
        )
    });
}

pub fn note_error(z: &Context) {
    z.api
        .note(|| format!("!error Z3_get_error_code({}) != Z3_OK", z.api.spell(z.raw)));
}

pub fn note_model(z: &Context, model: Model, claims: impl FnOnce() -> Vec<Ast>) {
    z.api.note(|| {
        let (context, name) = (z.api.spell(z.raw), z.api.spell(model));
        let same = prints(z, "model", &name, || z.Z3_model_to_string(model));
        let refutes = claims()
            .into_iter()
            .map(|claim| format!(" || refutes({context}, {name}, {})", z.api.spell(claim)));
        format!("!model {same}{}", refutes.collect::<String>())
    });
}

pub fn note_core(z: &Context, core: Vector) {
    z.api.note(|| {
        format!(
            "!core {}",
            prints(z, "ast_vector", &z.api.spell(core), || z
                .Z3_ast_vector_to_string(core))
        )
    });
}

pub fn note_values(z: &Context, values: &[Ast]) {
    z.api.note(|| {
        let each = values
            .iter()
            .map(|&value| prints(z, "ast", &z.api.spell(value), || z.Z3_ast_to_string(value)));
        format!(
            "!value {}",
            each.reduce(|a, b| a + " && " + &b).unwrap_or("true".into())
        )
    });
}

/// The condition that an object prints as it does now.
fn prints(z: &Context, kind: &str, name: &str, print: impl FnOnce() -> Result<String>) -> String {
    let now = z.api.unrecorded(print).unwrap_or_default();
    format!(
        "shows(Z3_{kind}_to_string({}, {name}), {})",
        z.api.spell(z.raw),
        quoted(now.as_bytes())
    )
}

/// `build` makes `repro` of `repro.c`.
pub fn reproducer(failure: &Failure, recorded: &str, build: Vec<String>) -> Option<Reproducer> {
    let mut body = statements(failure, recorded)?;
    drop_unread(&mut body);
    let body: String = body.iter().map(|line| format!("  {line}\n")).collect();
    let command = shlex::try_join(build.iter().map(String::as_str))
        .ok()?
        .replace(char::is_control, "?");
    let (head, tail) = FRAME.split_once("@BODY@\n")?;
    let propagator = if body.contains("squall_propagate(") {
        PROPAGATOR
    } else {
        ""
    };
    let head = head
        .replace("@PROPAGATOR@\n", propagator)
        .replace("@KIND@", &failure.kind.to_string())
        .replace("@BUILD@", &command);
    Some(Reproducer {
        file: "repro.c".into(),
        text: head + &body + tail,
        commands: vec![build, vec!["./repro".into()]],
    })
}

/// The recording up to where the failure shows, and then the test for it.
fn statements(failure: &Failure, recorded: &str) -> Option<Vec<String>> {
    // A line without its end was cut short.
    let lines: Vec<&str> = recorded
        .split_inclusive('\n')
        .filter_map(|line| line.strip_suffix('\n'))
        .collect();
    let mark = match failure.kind {
        Kind::WrongUnsat | Kind::WrongSat | Kind::Incomplete => Some("!answer "),
        Kind::InvalidModel => Some("!model "),
        Kind::InvalidCore => Some("!core "),
        Kind::WrongValue => Some("!value "),
        Kind::UnexpectedError => Some("!error "),
        _ => None,
    };
    let (mut end, mut verdict, mut call) = (lines.len(), "false", 0);
    if let Some(mark) = mark {
        let marks = lines.iter().enumerate().filter_map(|(at, line)| {
            call = line
                .strip_prefix('#')
                .and_then(|index| index.parse().ok())
                .unwrap_or(call);
            Some((
                at,
                line.strip_prefix(mark)
                    .filter(|_| failure.call.is_none_or(|failed| failed == call))?,
            ))
        });
        (end, verdict) = marks.last()?;
    }
    let start = (failure.kind == Kind::Hang).then(|| "alarm(10);".to_string());
    let calls = lines[..end]
        .iter()
        .filter(|line| !line.starts_with(['#', '!']))
        .map(|line| line.to_string());
    (end > 0).then(|| {
        start
            .into_iter()
            .chain(calls)
            .chain([format!("return verdict({verdict});")])
            .collect()
    })
}

/// Leaves out the accessors by which Squall read Z3's replies, unless a later call needs their result. They change
/// nothing. The last call stays, since it may be the one that died.
fn drop_unread(lines: &mut Vec<String>) {
    let accessor = |line: &str| {
        let (declared, call) = line.split_once(" = ")?;
        let reads = ["Z3_get_", "Z3_is_", "Z3_model_get_num_"]
            .iter()
            .any(|start| call.starts_with(start));
        reads.then(|| declared.rsplit(' ').next().map(String::from))?
    };
    let mut needed = FxHashSet::default();
    let mut kept = Vec::new();
    for line in lines.drain(..).rev() {
        if kept.len() < 2 || accessor(&line).is_none_or(|variable| needed.contains(&variable)) {
            needed.extend(
                line.split(|c: char| !c.is_alphanumeric())
                    .filter(|word| word.starts_with('v'))
                    .map(String::from),
            );
            kept.push(line);
        }
    }
    lines.extend(kept.into_iter().rev());
}
