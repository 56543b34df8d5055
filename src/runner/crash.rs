//! Makes a failure out of a death: its cause, what the solver printed, and the stack.

use super::process::Exit;
use super::symbols::relative;
use crate::base::{Evidence, Failure, Frame, Kind};
use std::time::Duration;

const Z3_BANNER: &str = "ASSERTION VIOLATION\n";
/// How many frames tell one crash from another. A third mostly tells only by which way the faulty code was called.
const SITE_FRAMES: usize = 2;
/// Frames that only carry a failure to its end.
const MESSENGERS: [&str; 6] = [
    "CaDiCaL::fatal",
    "invoke_exit_action",
    "invoke_debugger",
    "__clang_call_terminate",
    "notify_assertion",
    "memory::",
];

pub fn announces_assertion(output: &str) -> bool {
    output.contains(Z3_BANNER)
}

/// Whether a C++ exception reached Squall's own frames.
pub fn announces_exception(output: &str) -> bool {
    output.contains("Rust cannot catch foreign exceptions")
}

pub fn cause(exit: Exit) -> String {
    match exit {
        Exit::Status(status) => format!("exit status {status}"),
        Exit::Signal(signal) => signal_hook::low_level::signal_name(signal)
            .map_or(format!("signal {signal}"), String::from),
    }
}

/// `exit` is `None` if the solver announced a failed assertion and lived on.
pub fn death(exit: Option<Exit>, output: &str, mut stack: Vec<Frame>) -> Failure {
    stack.retain(|frame| {
        !MESSENGERS
            .iter()
            .any(|name| frame.function.starts_with(name))
    });
    let actual = exit.map_or("a failed assertion".into(), cause);
    let (kind, site, title) = if let Some((file, line, condition)) =
        z3_assertion(output).or_else(|| c_assertion(output))
    {
        // A file may hold one condition many times, and a container's assertion says nothing without its caller.
        let caller = culprits(&stack).next();
        let within = caller
            .filter(|frame| frame.line > 0)
            .map_or(String::new(), |frame| format!(" in {}", frame.function));
        let title = format!("{file}:{line}: {condition}{within}");
        (
            Kind::Assertion,
            format!("{file}: {condition}{within}"),
            title,
        )
    } else {
        let place = recursion(&stack).map_or_else(
            || top_functions(&stack),
            |cycle| format!(" by recursion in {cycle}"),
        );
        let site = format!(
            "{}{place}",
            last_words(output).unwrap_or_else(|| actual.clone())
        );
        (Kind::Crash, site.clone(), site)
    };
    stack.truncate(64);
    let (expected, detail) = ("an answer".into(), output.trim().into());
    Failure {
        title,
        expected,
        actual,
        detail,
        stack,
        ..Failure::new(kind, Evidence::Observed, site)
    }
}

/// The frames that all samples share are the loop that does not end.
pub fn hang(samples: Vec<Vec<Frame>>, waited: Duration) -> Failure {
    let shared = |mut ours: Vec<Frame>, theirs: Vec<Frame>| {
        let same = ours
            .iter()
            .rev()
            .zip(theirs.iter().rev())
            .take_while(|(a, b)| a.function == b.function)
            .count();
        ours.split_off(ours.len() - same)
    };
    // A stack that never stops growing is cut short, so its samples share no bottom.
    let cycle = samples
        .last()
        .and_then(|stack| recursion(stack))
        .map(|cycle| format!(" by recursion in {cycle}"));
    let stack = if cycle.is_some() {
        samples.into_iter().next_back()
    } else {
        samples.into_iter().reduce(shared)
    };
    let mut stack = stack.unwrap_or_default();
    stack.truncate(64);
    let site = format!(
        "no answer{}",
        cycle.unwrap_or_else(|| top_functions(&stack[..stack.len().min(1)]))
    );
    let (expected, actual) = (
        "an answer within its work limit".into(),
        format!("none after {waited:?}"),
    );
    Failure {
        expected,
        actual,
        stack,
        ..Failure::new(Kind::Hang, Evidence::Observed, site)
    }
}

/// The stack from its first frame outside a container or allocator, which fails in the same way for all its callers.
pub fn culprits(stack: &[Frame]) -> impl Iterator<Item = &Frame> {
    stack.iter().skip(
        stack
            .iter()
            .position(|frame| !frame.file.starts_with("src/util/"))
            .unwrap_or(0),
    )
}

fn top_functions(stack: &[Frame]) -> String {
    let mut names: Vec<&str> = culprits(stack)
        .map(|frame| frame.function.as_str())
        .collect();
    names.dedup();
    names.truncate(SITE_FRAMES);
    if names.is_empty() {
        String::new()
    } else {
        format!(" in {}", names.join(" < "))
    }
}

/// A stack overflow strikes anywhere in its cycle, so the cycle goes by its first name in the alphabet.
fn recursion(stack: &[Frame]) -> Option<&str> {
    let often = |name: &&str| stack.iter().filter(|frame| frame.function == *name).count() >= 8;
    // Only an overflow fills the captured stack without reaching the API.
    let deep = stack.len() >= 240;
    stack
        .iter()
        .map(|frame| frame.function.as_str())
        .filter(often)
        .min()
        .filter(|_| deep)
}

fn z3_assertion(output: &str) -> Option<(String, &str, String)> {
    let mut lines = output.split_once(Z3_BANNER)?.1.lines();
    let file = lines.next()?.strip_prefix("File: ")?;
    let line = lines.next()?.strip_prefix("Line: ")?;
    Some((relative(file), line, lines.next()?.trim().into()))
}

/// glibc's ``PROGRAM: FILE:LINE: FUNCTION: Assertion `CONDITION' failed.``
fn c_assertion(output: &str) -> Option<(String, &str, String)> {
    let (place, condition) = output
        .lines()
        .rev()
        .find_map(|line| line.split_once(": Assertion `"))?;
    let (file, line) = place.split(": ").find_map(|part| {
        part.rsplit_once(':')
            .filter(|(_, n)| n.parse::<u32>().is_ok())
    })?;
    Some((
        relative(file),
        line,
        condition.strip_suffix("' failed.")?.into(),
    ))
}

/// A fatal message without its numbers, which differ from input to input.
fn last_words(output: &str) -> Option<String> {
    if announces_exception(output) {
        return Some("a C++ exception escapes from the API".into());
    }
    let marks = [
        "fatal error: ",
        "terminating due to ",
        "terminate called ",
        "[QDPLL] ",
        "Fatal failure within ",
    ];
    let message = output.lines().find_map(|line| {
        marks
            .iter()
            .find_map(|mark| Some(&line[line.find(mark)?..]))
    })?;
    let words = message
        .split_whitespace()
        .filter(|word| !word.contains(|c: char| c.is_ascii_digit()));
    Some(
        words
            .take(16)
            .collect::<Vec<_>>()
            .join(" ")
            .trim_end_matches(':')
            .into(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn frames(places: &[(&str, &str)]) -> Vec<Frame> {
        places
            .iter()
            .map(|&(function, file)| Frame {
                function: function.into(),
                file: file.into(),
                line: 7,
            })
            .collect()
    }

    const ABORT: Option<Exit> = Some(Exit::Signal(libc::SIGABRT));

    #[test]
    fn an_assertion_site_has_no_line_and_names_the_containers_caller() {
        let log = |line| {
            format!(
                "ASSERTION VIOLATION\nFile: /home/u/z3/src/util/vector.h\nLine: {line}\nidx < size()\n"
            )
        };
        let stack = frames(&[
            ("operator[]", "src/util/vector.h"),
            ("smt::context::pop", "src/smt/smt_context.cpp"),
        ]);
        let failure = death(ABORT, &log(410), stack.clone());
        assert_eq!(failure.kind, Kind::Assertion);
        assert_eq!(
            failure.title,
            "src/util/vector.h:410: idx < size() in smt::context::pop"
        );
        assert!(failure.same_as(&death(ABORT, &log(415), stack)));
    }

    #[test]
    fn reads_glibc_assertions() {
        let log = "squall: /c/src/elim.cpp:61: void CaDiCaL::Internal::elim(bool): Assertion `!unsat' failed.\n";
        assert_eq!(
            death(ABORT, log, Vec::new()).title,
            "src/elim.cpp:61: !unsat"
        );
    }

    #[test]
    fn a_crash_goes_by_its_message_and_top_frames() {
        let log = "cadical: fatal error: failed to check derived clause 17:\n1 -2 0\n";
        let stack = frames(&[
            ("CaDiCaL::fatal_message_end", ""),
            ("a", ""),
            ("b", ""),
            ("b", ""),
            ("c", ""),
            ("d", ""),
        ]);
        let failure = death(ABORT, log, stack);
        assert_eq!(failure.kind, Kind::Crash);
        assert_eq!(
            failure.site,
            "fatal error: failed to check derived clause in a < b"
        );
    }

    #[test]
    fn an_exception_that_reaches_us_is_named_as_such() {
        let log = "fatal runtime error: Rust cannot catch foreign exceptions, aborting\n";
        assert_eq!(
            death(ABORT, log, Vec::new()).site,
            "a C++ exception escapes from the API"
        );
        assert_eq!(super::super::sanitizer_fault(log), None);
    }

    #[test]
    fn an_overflow_has_one_site_wherever_it_strikes() {
        let cycle = frames(&[("walk", ""), ("visit", "")].repeat(128));
        let segv = Some(Exit::Signal(libc::SIGSEGV));
        assert_eq!(
            death(segv, "", cycle.clone()).site,
            "SIGSEGV by recursion in visit"
        );
        assert_eq!(
            death(segv, "", cycle[1..].to_vec()).site,
            "SIGSEGV by recursion in visit"
        );
    }

    #[test]
    fn a_hang_is_placed_in_the_frame_that_all_samples_share() {
        let samples = vec![
            frames(&[("x", ""), ("spin", ""), ("api", "")]),
            frames(&[("y", ""), ("spin", ""), ("api", "")]),
        ];
        assert_eq!(
            hang(samples, Duration::from_secs(10)).site,
            "no answer in spin"
        );
        let endless = vec![frames(&[("walk", ""), ("visit", "")].repeat(128))];
        assert_eq!(
            hang(endless, Duration::from_secs(10)).site,
            "no answer by recursion in visit"
        );
    }
}
