//! A shell script that gives the binary the very text that failed, and fails while it dies or says the same again.

use super::binary::{Binary, Input};
use super::ending::Ending;
use crate::base::{Failure, Kind};
use crate::harnesses::{Log, Reproducer};

/// A record holds, for each process: `START`, a heading line, the input, `OUTPUT`, and the output.
const START: char = '\u{1e}';
const OUTPUT: char = '\u{1f}';

pub fn record_input<E>(log: &mut dyn Log<E>, call: usize, input: &Input) {
    if log.recording() {
        log.record(&format!(
            "{START}{call} {} {}\n{}{OUTPUT}",
            input.extension, input.result_file, input.text
        ));
    }
}

pub fn record_output<E>(log: &mut dyn Log<E>, line: &str) {
    if log.recording() && !line.starts_with("c ") {
        log.record(&(line.replace([START, OUTPUT, '\0'], " ") + "\n"));
    }
}

pub fn record_status<E>(log: &mut dyn Log<E>, ending: &Ending) {
    if let Some(code) = ending.code() {
        record_output(log, &format!("s exit {code}"));
    }
}

pub fn reproducer(binary: &Binary, failure: &Failure, recorded: &str) -> Option<Reproducer> {
    let process = |record| {
        let (heading, rest) = str::split_once(record, '\n')?;
        let [call, extension, result_file] = heading.split(' ').collect::<Vec<_>>()[..] else {
            return None;
        };
        Some((
            call.parse::<usize>().ok()?,
            extension,
            result_file == "true",
            rest.split_once(OUTPUT)?,
        ))
    };
    let mut processes = recorded.split(START).filter_map(process);
    let (_, extension, result_file, (input, output)) =
        processes.rfind(|found| failure.call.is_none_or(|call| found.0 <= call))?;
    let mut files = file(&format!("input.{extension}"), input);
    let answers_only = matches!(failure.kind, Kind::WrongSat | Kind::WrongUnsat);
    let test = match (failure.kind, failure.actual.strip_prefix("exit status ")) {
        (Kind::Assertion, _) => r#"grep -qi assert "$work/err""#.into(),
        (Kind::Sanitizer, _) => r#"grep -qE 'Sanitizer: |runtime error: ' "$work/err""#.into(),
        (Kind::Crash, Some(code)) => format!("[ $status = {} ]", code.parse::<u8>().ok()?),
        (Kind::Crash, None) => "[ $status -gt 128 ]".into(),
        _ => {
            // The other lines hold times.
            let telling = match (extension, answers_only) {
                ("smt2", true) => "^(sat|unsat|unknown)",
                ("smt2", false) => ".",
                (_, true) => "^(s |(UN)?SAT|(un)?sat)",
                (_, false) => "^([svV] |(UN)?SAT|-?[0-9])",
            };
            files += &file("said", output);
            files +=
                &format!("telling() {{ grep -E '{telling}' \"$work/$1\" | head -n \"$2\"; }}\n");
            files += "lines=$(telling said 1000000 | wc -l)\n";
            r#"[ "$lines" -gt 0 ] && [ "$(telling out "$lines")" = "$(telling said "$lines")" ]"#
                .into()
        }
    };
    let words = shlex::try_join(binary.words.iter().map(String::as_str)).ok()?;
    let command = format!(
        "{words} \"$work/input.{extension}\"{}",
        if result_file { " \"$work/result\"" } else { "" }
    );
    let (kind, home) = (
        failure.kind.to_string(),
        shlex::try_quote(binary.home.to_str()?).ok()?,
    );
    // One pass, so that a placeholder in the user's text stays text.
    let fill = |piece| match piece {
        "KIND" => &kind,
        "HOME" => &*home,
        "FILES" => files.trim_end(),
        "COMMAND" => &command,
        "TEST" => &test,
        text => text,
    };
    let text = include_str!("repro.sh.in").split('@').map(fill).collect();
    Some(Reproducer {
        file: "repro.sh".into(),
        text,
        commands: vec![vec!["sh".into(), "repro.sh".into()]],
    })
}

/// A here-document that no line of the text can end.
fn file(name: &str, text: &str) -> String {
    let mut end = String::from("END");
    while text.lines().any(|line| line == end) {
        end.push('_');
    }
    format!(
        "cat >\"$work/{name}\" <<'{end}'\n{}\n{end}\n",
        text.trim_end()
    )
}
