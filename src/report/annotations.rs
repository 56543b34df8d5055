//! Writes a new finding as GitHub Actions workflow commands, which put it beside the changed lines of a pull request.

use crate::base::Frame;
use crate::campaign::Progress;
use crate::triage::Finding;

/// GitHub shows only ten annotations for a step, so one finding gets no more than this.
const MAX_PLACES: usize = 3;

/// A line for each of the finding's stack frames and suspects that is in a changed file. It marks the changed line that
/// ran and is nearest to that place. A finding with no such place gets one line that names no file.
pub fn annotate(finding: &Finding, focus: &[Progress]) -> String {
    let suspects = finding.suspects.iter().map(|suspect| &suspect.place);
    let mut marked: Vec<(&Frame, u32)> = Vec::new();
    for place in finding.failure.stack.iter().chain(suspects) {
        let Some(line) = nearest_changed_line(place, focus) else {
            continue;
        };
        let is_same =
            |(other, other_line): &(&Frame, u32)| other.file == place.file && *other_line == line;
        if !marked.iter().any(is_same) {
            marked.push((place, line));
        }
    }
    let title = escape_property(&format!("Squall: {}", finding.id));
    let what = escape(&format!("{}: {}", finding.kind, finding.title));
    if marked.is_empty() {
        return format!("::error title={title}::{what}\n");
    }
    let annotation = |(place, line): &(&Frame, u32)| {
        let file = escape_property(&place.file);
        let why = escape(&format!(
            "\nThis change is the nearest to the suspect {place}"
        ));
        format!("::error file={file},line={line},title={title}::{what}{why}\n")
    };
    marked.iter().take(MAX_PLACES).map(annotation).collect()
}

fn nearest_changed_line(place: &Frame, focus: &[Progress]) -> Option<u32> {
    let file = focus.iter().find(|file| file.file == place.file)?;
    let lines = file.reached.iter().copied();
    lines.min_by_key(|line| line.abs_diff(place.line))
}

fn escape(message: &str) -> String {
    message
        .replace('%', "%25")
        .replace('\r', "%0D")
        .replace('\n', "%0A")
}

fn escape_property(value: &str) -> String {
    escape(value).replace(':', "%3A").replace(',', "%2C")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn finding(places: &[(&str, u32)]) -> Finding {
        let mut finding = Finding::example("crash: x");
        finding.id = "crash-1".into();
        finding.title = "100%\n::stop-commands::x".into();
        let frame = |&(file, line): &(&str, u32)| Frame {
            function: "f".into(),
            file: file.into(),
            line,
        };
        finding.failure.stack = places.iter().map(frame).collect();
        finding
    }

    fn focus() -> [Progress; 1] {
        [Progress {
            file: "src/a,b.c".into(),
            reached: vec![10, 50],
            never: vec![44],
            ..Progress::default()
        }]
    }

    #[test]
    fn the_nearest_changed_line_that_ran_is_marked_once_and_text_stays_text() {
        let finding = finding(&[("src/other.c", 10), ("src/a,b.c", 45), ("src/a,b.c", 60)]);
        assert_eq!(
            annotate(&finding, &focus()),
            "::error file=src/a%2Cb.c,line=50,title=Squall%3A crash-1::crash: 100%25%0A::stop-commands::x\
             %0AThis change is the nearest to the suspect f  src/a,b.c:45\n"
        );
    }

    #[test]
    fn a_finding_outside_the_changed_files_marks_no_line() {
        let annotation = annotate(&finding(&[("src/other.c", 10)]), &focus());
        assert!(annotation.starts_with("::error title="), "{annotation}");
    }
}
