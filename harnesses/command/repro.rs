//! Writes `repro.sh`, which gives the binary the text and the options that failed. The script fails for as long as the
//! binary crashes or prints the same again.

use super::binary::{Binary, INPUT, Input, Language, PROOF};
use super::ending::ProcessEnd;
use super::smtlib::MARK;
use crate::base::{Failure, Kind};
use crate::harnesses::{Log, Reproducer};
use crate::sat::Reply;
use serde::{Deserialize, Serialize};

/// How long the script waits for a solver that answered and then did not exit.
const LINGER_SECONDS: u32 = 5;

/// Matches the lines in which a DIMACS solver gives its answer.
const DIMACS_ANSWER: &str = "^(s [SUc]|(UN)?SAT|(un)?sat)";

/// One line of a recorded run, as JSON.
#[derive(Serialize, Deserialize)]
enum Record {
    /// A process starts, for the program's calls from `call` on.
    Start {
        call: usize,
        input: Input,
    },
    Output(String),
    End {
        status: Option<i32>,
    },
    /// The bytes of its proof, in hexadecimal.
    Proof(String),
}

fn record<E>(log: &mut dyn Log<E>, make: impl FnOnce() -> Record) {
    if log.recording() {
        log.record(&(serde_json::to_string(&make()).unwrap_or_default() + "\n"));
    }
}

pub fn record_input<E>(log: &mut dyn Log<E>, call: usize, input: &Input) {
    record(log, || Record::Start {
        call,
        input: input.clone(),
    });
}

pub fn record_output<E>(log: &mut dyn Log<E>, line: &str) {
    if !line.starts_with("c ") {
        record(log, || Record::Output(line.replace('\0', " ")));
    }
}

pub fn record_end<E>(log: &mut dyn Log<E>, ending: &ProcessEnd) {
    let status = ending.code();
    record(log, || Record::End { status });
}

pub fn record_proof<E>(log: &mut dyn Log<E>, proof: &Reply) {
    if let Reply::Drat(bytes) = proof {
        let digits = bytes.iter().map(|byte| format!("{byte:02x}"));
        record(log, || Record::Proof(digits.collect()));
    }
}

/// One run of the binary.
struct Process {
    input: Input,
    output: String,
    proof: String,
    ended: bool,
}

/// The last process that started at or before the failing call.
fn failing_process(failure: &Failure, recorded: &str) -> Option<Process> {
    let mut process = None;
    for record in recorded.lines().flat_map(serde_json::from_str) {
        match (record, &mut process) {
            (Record::Start { call, .. }, _) if failure.call.is_some_and(|at| at < call) => break,
            (Record::Start { input, .. }, _) => {
                process = Some(Process {
                    input,
                    output: String::new(),
                    proof: String::new(),
                    ended: false,
                })
            }
            (Record::Output(line), Some(process)) => process.output += &(line + "\n"),
            (Record::End { status }, Some(process)) => {
                process.ended = true;
                if process.input.language != Language::SmtLib {
                    let line = status.map(|status| format!("s exit {status}\n"));
                    process.output.extend(line);
                }
            }
            (Record::Proof(digits), Some(process)) => process.proof = digits,
            (_, None) => {}
        }
    }
    process
}

/// The shell condition under which the failure shows, after the commands that it needs.
fn test(failure: &Failure, process: &Process, setup: &mut String) -> Option<String> {
    let is_smt = process.input.language == Language::SmtLib;
    Some(
        match (failure.kind, failure.actual.strip_prefix("exit status ")) {
            (Kind::Assertion, _) => r#"grep -qi assert "$work/err""#.into(),
            (Kind::Sanitizer, _) => r#"grep -qE 'Sanitizer: |runtime error: ' "$work/err""#.into(),
            // A sound solver may exit with 0 too, but only after its last reply.
            (Kind::Crash, Some("0")) if is_smt => {
                let replies = process.input.text.matches(MARK).count();
                format!(r#"[ $status = 0 ] && [ "$(grep -c '{MARK}' "$work/out")" -lt {replies} ]"#)
            }
            (Kind::Crash, Some("0")) => {
                format!(r#"[ $status = 0 ] && ! grep -qE '{DIMACS_ANSWER}' "$work/out""#)
            }
            (Kind::Crash, Some(code)) => format!("[ $status = {} ]", code.parse::<u8>().ok()?),
            (Kind::Crash, None) => "[ $status -gt 128 ]".into(),
            // The script has no checker, so it tests for the proof that Squall refused.
            (Kind::InvalidProof, _) => format!(
                r#"grep -qE '^(s UNSAT|UNSAT|unsat|s exit 20)' "$work/out" &&
  [ "$(od -An -v -tx1 "$work/proof" 2>/dev/null | tr -d ' \n')" = '{}' ]"#,
                process.proof
            ),
            (kind, _) => {
                // Other lines may hold times, which differ from run to run.
                let compared = match (is_smt, matches!(kind, Kind::WrongSat | Kind::WrongUnsat)) {
                    (true, true) => "^(sat|unsat|unknown)",
                    (true, false) => ".",
                    (false, true) => "^(s |(UN)?SAT|(un)?sat)",
                    (false, false) => "^([svV] |(UN)?SAT|-?[0-9])",
                };
                *setup += &here_document("reported", &process.output);
                *setup += &format!(
                    "replies() {{ grep -E '{compared}' \"$work/$1\" | head -n \"$2\"; }}\n\
                     lines=$(replies reported 1000000 | wc -l)\n"
                );
                r#"[ "$lines" -gt 0 ] && [ "$(replies out "$lines")" = "$(replies reported "$lines")" ]"#.into()
            }
        },
    )
}

pub fn reproducer(binary: &Binary, failure: &Failure, recorded: &str) -> Option<Reproducer> {
    let process = failing_process(failure, recorded)?;
    let input_name = format!("input.{}", process.input.language.extension());
    let mut setup = here_document(&input_name, &process.input.text);
    let test = test(failure, &process, &mut setup)?;

    let mut command = Vec::from_iter((!process.ended).then(|| format!("timeout {LINGER_SECONDS}")));
    command.push("\"$@\"".into());
    for word in binary.arguments(&process.input.options) {
        command.push(match word {
            INPUT => format!("\"$work/{input_name}\""),
            PROOF => "\"$work/proof\"".into(),
            _ => {
                let parts: Option<Vec<String>> = word.split(PROOF).map(quoted).collect();
                parts?.join("\"$work/proof\"")
            }
        });
    }
    command.extend(process.input.result_file.then(|| "\"$work/result\"".into()));

    let command = command.join(" ");
    let kind = failure.kind.to_string();
    let portable = binary
        .solver()
        .iter()
        .map(|word| quoted(without_folder(word)));
    let solver = portable.collect::<Option<Vec<_>>>()?.join(" ");
    let default = match binary
        .solver()
        .iter()
        .all(|word| without_folder(word) == word)
    {
        true => format!("set -- {solver}"),
        false => "undecided 'name the solver as an argument'".into(),
    };
    let solver = solver.replace(char::is_control, "?");
    // The user's words may name files in the folder where the campaign ran.
    let from_home = r#"cd "$0" || exit 127; exec sh "$OLDPWD/repro.sh" "$@""#;
    let start = ["sh", "-c", from_home, binary.home.to_str()?].map(String::from);
    // One pass, so that a placeholder in the user's text stays text.
    let fill = |piece| match piece {
        "KIND" => &kind,
        "DEFAULT" => &default,
        "SOLVER" => &solver,
        "FILES" => setup.trim_end(),
        "COMMAND" => &command,
        "TEST" => &test,
        text => text,
    };
    Some(Reproducer {
        file: "repro.sh".into(),
        text: include_str!("repro.sh.in").split('@').map(fill).collect(),
        commands: vec![[&start[..], binary.solver()].concat()],
        usage: vec![format!("sh repro.sh {solver}")],
    })
}

/// The file's name if the word is an absolute path, which only this machine has. Any other word stays as it is.
fn without_folder(word: &str) -> &str {
    match word.starts_with('/') {
        true => word.rsplit('/').next().unwrap_or(word),
        false => word,
    }
}

/// Quotes a word for the shell. `shlex` would also quote `--elim=0`, which is harder to read.
fn quoted(word: &str) -> Option<String> {
    let is_plain = shlex::try_quote(&word.replace('=', "_")).ok()?.len() == word.len();
    let quoted = shlex::try_quote(word).ok()?;
    Some(if is_plain { word.into() } else { quoted.into() })
}

/// A command that writes `text` to a file. No line of the text can end it early.
fn here_document(name: &str, text: &str) -> String {
    let mut end = String::from("END");
    while text.lines().any(|line| line == end) {
        end.push('_');
    }
    let text = text.trim_end();
    format!("cat >\"$work/{name}\" <<'{end}'\n{text}\n{end}\n")
}
