//! Makes a failure out of a sanitizer's report, which is known by its kind of fault and its first frame in the solver.

use super::crash::CrashReader;
use super::symbols::{is_solver_file, relative};
use crate::base::{Evidence, Failure, Frame, Kind};

const UBSAN_MARKER: &str = ": runtime error: ";
const LEAKS: &str = "LeakSanitizer: detected memory leaks";

/// `None` if `output` holds no report, or only leaks in which the solver had no part. `resolve` names an address.
pub fn failure(
    output: &str,
    reader: &CrashReader,
    resolve: &dyn Fn(usize) -> Vec<Frame>,
) -> Option<Failure> {
    let fault = sanitizer_fault(output)?;
    let mut detail = String::new();
    let mut stacks = Vec::<Vec<Frame>>::new();
    for line in output
        .lines()
        .take_while(|line| !line.starts_with("Shadow bytes"))
    {
        let Some((number, address, place)) = frame_line(line) else {
            detail.extend([line, "\n"]);
            continue;
        };
        stacks.extend((number == 0).then(Vec::new));
        let frames = if place.is_empty() {
            resolve(address)
        } else {
            Vec::from_iter(named(place))
        };
        match place {
            "" => detail.extend(frames.iter().map(|frame| format!("    {frame}\n"))),
            _ => detail.extend([line, "\n"]),
        }
        stacks
            .last_mut()
            .into_iter()
            .for_each(|stack| stack.extend_from_slice(&frames));
    }
    let mut stacks = stacks.into_iter();
    let stack = if fault == "leak" {
        stacks.find(|stack| !stack.is_empty())?
    } else {
        stacks.next().unwrap_or_default()
    };
    // UBSan prints a stack only when asked, but always the place.
    let place = output
        .lines()
        .find_map(|line| line.split_once(UBSAN_MARKER)?.0.split(':').next());
    let bare = place.map(|file| Frame {
        function: relative(file),
        ..Frame::default()
    });
    // A container calls back into the solver to hash or compare, and the fault lies with the container's user.
    let callback = stack
        .iter()
        .take(3)
        .position(|frame| reader.is_utility(frame))
        .unwrap_or(0);
    let callback = if stack[..callback]
        .iter()
        .all(|frame| frame.file.ends_with(".h"))
    {
        callback
    } else {
        0
    };
    let first = reader
        .without_utilities(&stack[callback..])
        .first()
        .or(bare.as_ref());
    let site = first.map_or(fault.clone(), |frame| {
        format!("{fault} in {}", frame.function)
    });
    let title = match first {
        Some(Frame {
            file,
            line: line @ 1..,
            ..
        }) => format!("{site} at {file}:{line}"),
        _ => site.clone(),
    };

    Some(Failure {
        title,
        expected: "no report from a sanitizer".into(),
        actual: fault,
        detail: detail.trim().into(),
        stack,
        ..Failure::new(Kind::Sanitizer, Evidence::Observed, site)
    })
}

/// The first fault reported. UBSan names its check only when asked, so its message stands for it everywhere.
pub fn sanitizer_fault(output: &str) -> Option<String> {
    output.lines().find_map(|line| {
        if let Some((_, message)) = line.split_once(UBSAN_MARKER) {
            return without_values(message);
        }
        if line.contains(LEAKS) {
            return Some("leak".into());
        }
        let (_, summary) = line.strip_prefix("SUMMARY: ")?.split_once("Sanitizer: ")?;
        if summary.contains(" leaked in ") {
            return Some("leak".into());
        }
        summary.split(' ').next().map(String::from)
    })
}

/// The words of a message from UBSan that are the same for every input.
fn without_values(message: &str) -> Option<String> {
    let is_value = |word: &str| {
        let is_prose = |c: char| c.is_ascii_lowercase() || c == '-' || c == ',';
        !word.chars().all(is_prose) || word.ends_with("nan") || word.ends_with("inf")
    };
    let words = message.split([':', '\'']).next()?.split_whitespace();
    Some(Vec::from_iter(words.filter(|word| !is_value(word))).join(" "))
}

/// `#NUMBER 0xADDRESS[ PLACE]`
fn frame_line(line: &str) -> Option<(u32, usize, &str)> {
    let (number, rest) = line.trim_start().strip_prefix('#')?.split_once(" 0x")?;
    let (address, rest) = rest.split_once(' ').unwrap_or((rest, ""));
    Some((
        number.parse().ok()?,
        usize::from_str_radix(address, 16).ok()?,
        rest,
    ))
}

/// A frame that the sanitizer named itself, as it does in a solver's binary. The runtime's have no source line.
fn named(text: &str) -> Option<Frame> {
    let (signature, place) = text.strip_prefix("in ")?.rsplit_once(' ')?;
    let (file, line) = place.split_once(':')?;
    let function = super::symbols::without_templates(
        signature
            .replace("(anonymous namespace)::", "")
            .split('(')
            .next()?,
    );
    let line = line.split(':').next()?.parse().ok()?;
    is_solver_file(file).then(|| Frame {
        function,
        file: relative(file),
        line,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reader() -> CrashReader {
        CrashReader::new("cmd:solver")
    }

    fn site(log: &str) -> Option<String> {
        let resolve = |address| {
            let frame = |function: &str, file: &str| {
                vec![Frame {
                    function: function.into(),
                    file: file.into(),
                    line: 7,
                }]
            };
            match address {
                0xa => frame("memory::allocate", "src/util/memory_manager.cpp"),
                0xb => frame("smt::context::push", "src/smt/smt_context.cpp"),
                0xc => frame("hash", "src/ast/ast.h"),
                _ => Vec::new(),
            }
        };
        failure(log, &reader(), &resolve).map(|failure| failure.site.to_string())
    }

    #[test]
    fn a_binarys_report_goes_by_its_kind_and_first_frame_in_the_solver() {
        let failure = failure(
            include_str!("../../tests/data/use-after-free.log"),
            &reader(),
            &|_| Vec::new(),
        )
        .unwrap();
        assert_eq!(
            failure.title,
            "heap-use-after-free in Stack::top at src/stack.cpp:5"
        );
        assert!(
            failure.detail.contains("pop() /solver/src/stack.cpp:4"),
            "{}",
            failure.detail
        );
    }

    #[test]
    fn undefined_behaviour_is_named_without_its_values() {
        let log = |message| format!("a.cpp:3:9: runtime error: {message}\n    #0 0x00000000000b\n");
        for (message, fault) in [
            (
                "signed integer overflow: 2147483647 + 1 cannot be represented in type 'int'",
                "signed integer overflow",
            ),
            (
                "shift exponent 32 is too large for 32-bit type 'int'",
                "shift exponent is too large for type",
            ),
            (
                "-nan is outside the range of representable values of type 'int'",
                "is outside the range of representable values of type",
            ),
        ] {
            assert_eq!(
                site(&log(message)),
                Some(format!("{fault} in smt::context::push"))
            );
        }
    }

    #[test]
    fn a_fault_in_a_containers_callback_goes_by_the_containers_user() {
        let log = |frames| {
            format!("{frames}SUMMARY: AddressSanitizer: heap-use-after-free (solver+0x1)\n")
        };
        assert_eq!(
            site(&log("#0 0xc\n#1 0xa\n#2 0xb\n")).unwrap(),
            "heap-use-after-free in smt::context::push"
        );
        assert_eq!(
            site(&log("#0 0xc\n#1 0xb\n")).unwrap(),
            "heap-use-after-free in hash"
        );
    }

    #[test]
    fn a_leak_counts_only_if_the_solver_allocated_it() {
        let foreign =
            format!("==1==ERROR: {LEAKS}\n\nDirect leak of 9 byte(s)\n    #0 0x1\n    #1 0x2\n\n");
        assert_eq!(site(&foreign), None);
        let both = foreign + "Direct leak of 8 byte(s)\n    #0 0x1\n    #1 0xa\n    #2 0xb\n";
        assert_eq!(site(&both).unwrap(), "leak in smt::context::push");
    }

    #[test]
    fn mangled_logs_of_deaths_are_read() {
        let samples = [
            include_str!("../../tests/data/use-after-free.log"),
            "a.cpp:3:9: runtime error: shift exponent 32 is too large\n    #0 0xb\n",
            "ASSERTION VIOLATION\nFile: /z3/src/util/vector.h\nLine: 4\nidx < size()\n",
            "x: /c/src/elim.cpp:61: void f(): Assertion `!unsat' failed.\ncadical: fatal error: no\n",
        ];
        let reports = crate::testing::mangle(&samples, 3000, |text| {
            let text = String::from_utf8_lossy(text);
            assert!(
                !reader()
                    .death(None, &text, Vec::new())
                    .site
                    .as_str()
                    .is_empty()
            );
            site(&text).is_some()
        });
        assert!(reports > 0.1, "{reports}");
    }

    #[test]
    fn other_output_is_no_report() {
        assert_eq!(
            site("c built with AddressSanitizer: yes\n#1 0xb\n(error \"runtime error\")\n"),
            None
        );
    }
}
