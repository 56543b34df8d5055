//! Makes a failure out of a solver's death: its cause, what the solver printed, and the stack.

use super::symbols::relative;
use crate::base::{Cause, Evidence, Failure, Frame, Kind};
use crate::harnesses::{Assertion, CrashRules};
use crate::process::Exit;
use std::time::Duration;

/// How many frames tell one crash from another. A third mostly tells only by which way the faulty code was called.
const SITE_FRAMES: usize = 2;
/// How many frames of a stack a failure keeps.
const KEPT_FRAMES: usize = 64;
/// The rules that hold for every solver: the messages and functions of the C and C++ runtimes.
const RUNTIME: CrashRules = CrashRules {
    fatal_messages: &["fatal error: ", "terminating due to ", "terminate called "],
    reporting_functions: &["__clang_call_terminate"],
    ..CrashRules::NONE
};

/// Turns a crash or a hang of one target into a `Failure`.
pub struct CrashReader {
    rules: Vec<&'static CrashRules>,
}

/// Whether a C++ exception reached Squall's own frames.
pub fn announces_exception(output: &str) -> bool {
    output.contains("Rust cannot catch foreign exceptions")
}

impl CrashReader {
    /// `target` is a TARGET word.
    pub fn new(target: &str) -> CrashReader {
        let mut rules = vec![&RUNTIME];
        rules.extend(crate::harnesses::crash_rules(target));
        CrashReader { rules }
    }

    /// An assertion in the solver's own format, after which it may have carried on.
    pub fn announced_assertion<'a>(&self, output: &'a str) -> Option<Assertion<'a>> {
        self.rules
            .iter()
            .find_map(|rules| (rules.assertion)(output))
    }

    /// `exit` is `None` if the solver announced a failed assertion and lived on.
    pub fn death(&self, exit: Option<Exit>, output: &str, mut stack: Vec<Frame>) -> Failure {
        stack.retain(|frame| !self.only_reports(frame));
        let actual = exit.map_or("a failed assertion".into(), |exit| exit.to_string());
        let assertion = self
            .announced_assertion(output)
            .or_else(|| c_assertion(output));
        let failure = match assertion {
            Some(assertion) => self.failed_assertion(&assertion, &stack),
            None => {
                let cause = self.fatal_message(output).unwrap_or_else(|| actual.clone());
                let place = recursion(&stack).unwrap_or_else(|| self.top_functions(&stack));
                Failure::new(Kind::Crash, Evidence::Observed, format!("{cause}{place}"))
            }
        };
        stack.truncate(KEPT_FRAMES);
        Failure {
            expected: "an answer".into(),
            actual,
            detail: output.trim().into(),
            stack,
            ..failure
        }
    }

    fn failed_assertion(&self, assertion: &Assertion, stack: &[Frame]) -> Failure {
        let Assertion {
            file,
            line,
            condition,
        } = assertion;
        let file = relative(file);
        // A file may hold one condition many times, and a container's assertion says nothing without its caller.
        let caller = self
            .without_utilities(stack)
            .first()
            .filter(|frame| frame.line > 0);
        let function = caller.map(|frame| frame.function.clone());
        let within = function
            .as_ref()
            .map_or(String::new(), |name| format!(" in {name}"));
        let title = format!("{file}:{line}: {condition}{within}");
        let cause = Cause::Assertion {
            file,
            condition: condition.to_string(),
            function,
        };
        Failure {
            title,
            ..Failure::of(cause, Evidence::Observed)
        }
    }

    /// The frames that all samples of the stack share are the loop that does not end.
    pub fn hang(&self, samples: Vec<Vec<Frame>>, waited: Duration) -> Failure {
        // A stack that never stops growing is cut short, so its samples share no bottom.
        let cycle = samples.last().and_then(|stack| recursion(stack));
        let stack = match cycle {
            Some(_) => samples.into_iter().next_back(),
            None => samples.into_iter().reduce(shared_bottom),
        };
        let mut stack = stack.unwrap_or_default();
        stack.truncate(KEPT_FRAMES);
        let place = cycle.unwrap_or_else(|| self.top_functions(&stack[..stack.len().min(1)]));
        Failure {
            expected: "an answer within its work limit".into(),
            actual: format!("none after {waited:?}"),
            stack,
            ..Failure::new(Kind::Hang, Evidence::Observed, format!("no answer{place}"))
        }
    }

    fn only_reports(&self, frame: &Frame) -> bool {
        let mut names = self
            .rules
            .iter()
            .flat_map(|rules| rules.reporting_functions);
        names.any(|name| frame.function.starts_with(name))
    }

    /// Whether a frame lies in a container or allocator, which fails in the same way for all its callers.
    pub fn is_utility(&self, frame: &Frame) -> bool {
        let mut paths = self.rules.iter().flat_map(|rules| rules.utility_files);
        paths.any(|path| frame.file.starts_with(path))
    }

    /// The stack from its first frame outside a container or allocator.
    pub fn without_utilities<'a>(&self, stack: &'a [Frame]) -> &'a [Frame] {
        let first = stack.iter().position(|frame| !self.is_utility(frame));
        &stack[first.unwrap_or(0)..]
    }

    fn top_functions(&self, stack: &[Frame]) -> String {
        let frames = self.without_utilities(stack).iter();
        let mut names = Vec::from_iter(frames.map(|frame| frame.function.as_str()));
        names.dedup();
        names.truncate(SITE_FRAMES);
        if names.is_empty() {
            String::new()
        } else {
            format!(" in {}", names.join(" < "))
        }
    }

    /// What the solver said before it aborted, without the numbers, which differ from input to input.
    fn fatal_message(&self, output: &str) -> Option<String> {
        if announces_exception(output) {
            return Some("a C++ exception escapes from the API".into());
        }
        let starts = || self.rules.iter().flat_map(|rules| rules.fatal_messages);
        let message = output
            .lines()
            .find_map(|line| starts().find_map(|start| Some(&line[line.find(start)?..])))?;
        let words = message
            .split_whitespace()
            .filter(|word| !word.contains(|c: char| c.is_ascii_digit()));
        Some(
            Vec::from_iter(words.take(16))
                .join(" ")
                .trim_end_matches(':')
                .into(),
        )
    }
}

/// The outer frames that two stacks have in common.
fn shared_bottom(mut first: Vec<Frame>, second: Vec<Frame>) -> Vec<Frame> {
    let pairs = first.iter().rev().zip(second.iter().rev());
    let shared = pairs.take_while(|(a, b)| a.function == b.function).count();
    first.split_off(first.len() - shared)
}

/// Names the recursion that overflowed the stack, if one did. An overflow may happen anywhere in
/// the cycle, so the cycle goes by its first name in the alphabet.
fn recursion(stack: &[Frame]) -> Option<String> {
    // Only an overflow fills the captured stack without reaching the API.
    if stack.len() < 240 {
        return None;
    }
    let names = || stack.iter().map(|frame| &frame.function);
    let recurs = |name: &&String| names().filter(|other| other == name).count() >= 8;
    Some(format!(
        " by recursion in {}",
        names().filter(recurs).min()?
    ))
}

/// Reads glibc's ``PROGRAM: FILE:LINE: FUNCTION: Assertion `CONDITION' failed.``
fn c_assertion(output: &str) -> Option<Assertion<'_>> {
    let mut lines = output.lines().rev();
    let (place, condition) = lines.find_map(|line| line.split_once(": Assertion `"))?;
    let (file, line) = place
        .split(": ")
        .filter_map(|part| part.rsplit_once(':'))
        .find(|(_, line)| line.parse::<u32>().is_ok())?;
    let condition = condition.strip_suffix("' failed.")?;
    Some(Assertion {
        file,
        line,
        condition,
    })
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

    /// Under the rules of all solvers, as for a binary.
    fn death(exit: Option<Exit>, output: &str, stack: Vec<Frame>) -> Failure {
        CrashReader::new("cmd:solver").death(exit, output, stack)
    }

    fn hang(samples: Vec<Vec<Frame>>, waited: Duration) -> Failure {
        CrashReader::new("cmd:solver").hang(samples, waited)
    }

    #[test]
    fn a_solvers_rules_hold_for_its_own_targets_only() {
        let log = "ASSERTION VIOLATION\nFile: a.cpp\nLine: 4\nx\n";
        for (target, applies) in [
            ("z3,a=b:lib.so", true),
            ("cmd:z3", true),
            ("cadical", false),
        ] {
            let assertion = CrashReader::new(target).announced_assertion(log);
            assert_eq!(assertion.is_some(), applies, "{target}");
        }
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
