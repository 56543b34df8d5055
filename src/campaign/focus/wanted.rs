//! Reads what `--focus` names: a file or folder of the solver's source, lines of a file, or a unified diff.

use crate::base::{InputError, read_input};
use crate::runner::relative;
use anyhow::{Result, anyhow, ensure};
use std::ops::RangeInclusive;
use std::path::Path;

#[derive(Debug, PartialEq)]
pub struct Wanted {
    /// As much of a path as tells the file or folder.
    pub path: String,
    /// `None` for all of it.
    pub lines: Option<Vec<RangeInclusive<u32>>>,
    /// A diff may also change files that hold no code of the solver.
    pub in_diff: bool,
}

impl Wanted {
    fn new(path: &str, lines: Option<Vec<RangeInclusive<u32>>>, in_diff: bool) -> Wanted {
        // The user's checkout need not be where the solver was built.
        let path = relative(&format!("/{path}/"))
            .trim_matches('/')
            .trim_start_matches("./")
            .into();
        Wanted {
            path,
            lines,
            in_diff,
        }
    }

    pub fn covers(&self, file: &str) -> bool {
        format!("/{file}/").contains(&format!("/{}/", self.path))
    }

    pub fn covers_line(&self, line: u32) -> bool {
        self.lines
            .as_ref()
            .is_none_or(|lines| lines.iter().any(|range| range.contains(&line)))
    }
}

pub fn read(word: &str) -> Result<Vec<Wanted>> {
    let path = Path::new(if word == "-" { "/dev/stdin" } else { word });
    let by_name = path
        .extension()
        .is_some_and(|extension| extension == "diff" || extension == "patch");
    if by_name || (path.exists() && !path.is_dir()) {
        let bytes = read_input(path)?;
        let text = String::from_utf8_lossy(&bytes);
        // A pipe can only be a diff, even an empty one.
        if by_name
            || !path.is_file()
            || word == "-"
            || (text.contains("\n+++ ") && text.contains("\n@@ -"))
        {
            return diff(&text).map_err(|error| anyhow!("{word}:{error}"));
        }
    }
    let Some((file, lines)) = word.rsplit_once(':') else {
        return Ok(vec![Wanted::new(word, None, false)]);
    };
    let (first, last) = lines.split_once('-').unwrap_or((lines, lines));
    let range = first
        .parse()
        .ok()
        .zip(last.parse().ok())
        .map(|(first, last)| first..=last);
    ensure!(
        range.as_ref().is_some_and(|range| !range.is_empty()),
        "--focus {word}: expected FILE:LINE or FILE:FIRST-LAST"
    );
    Ok(vec![Wanted::new(file, Some(Vec::from_iter(range)), false)])
}

/// The lines that a diff adds or changes, and the line after each that it only removes, numbered as on its new side.
fn diff(text: &str) -> Result<Vec<Wanted>, InputError> {
    let mut files: Vec<(&str, Vec<RangeInclusive<u32>>)> = Vec::new();
    let (mut next, mut old_left, mut new_left) = (0u32, 0u32, 0u32);
    for (index, line) in text.lines().enumerate() {
        let fault = |cause: &str| InputError {
            line: index + 1,
            cause: cause.into(),
        };
        if old_left > 0 || new_left > 0 {
            let (old, new) = match line.bytes().next() {
                Some(b'+') => (0, 1),
                Some(b'-') => (1, 0),
                Some(b' ') | None => (1, 1),
                Some(b'\\') => continue,
                _ => return Err(fault("the hunk above is cut short")),
            };
            if let Some((_, lines)) = files.last_mut().filter(|_| old != new) {
                let adjoining = lines.pop_if(|last| last.end().saturating_add(1) >= next);
                lines.push(adjoining.map_or(next, |last| *last.start())..=next);
            }
            (next, old_left, new_left) = (
                next.saturating_add(new),
                old_left.saturating_sub(old),
                new_left.saturating_sub(new),
            );
        } else if let Some(path) = line.strip_prefix("+++ ") {
            let path = path
                .split('\t')
                .next()
                .unwrap_or_default()
                .trim_matches('"');
            files.push((path.strip_prefix("b/").unwrap_or(path), Vec::new()));
        } else if line.starts_with("@@ ") {
            let side = |mark: char| {
                let side = line.split(' ').find_map(|word| word.strip_prefix(mark))?;
                let (start, count) = side.split_once(',').unwrap_or((side, "1"));
                start.parse::<u32>().ok().zip(count.parse::<u32>().ok())
            };
            let sides = side('-').zip(side('+')).filter(|_| !files.is_empty());
            ((_, old_left), (next, new_left)) =
                sides.ok_or_else(|| fault("expected `@@ -OLD +NEW @@` after `+++ FILE`"))?;
            // An empty side is numbered by the line before it.
            next = next.saturating_add(u32::from(new_left == 0));
        }
    }
    if files.is_empty()
        && !text.trim().is_empty()
        && !text.lines().any(|line| line.starts_with("diff --git "))
    {
        return Err(InputError {
            line: 1,
            cause: "this is no unified diff, or it is in colour".into(),
        });
    }
    let kept = files.into_iter().filter(|(path, _)| *path != "/dev/null");
    Ok(kept
        .map(|(path, lines)| Wanted::new(path, Some(lines), true))
        .collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    const DIFF: &str = "diff --git a/src/a.cpp b/src/a.cpp\n--- a/src/a.cpp\n+++ b/src/a.cpp\n@@ -9,4 +9,5 @@ f()\n same\n\
        -old\n+++ new\n+new\n\n same\n@@ -40,2 +40,0 @@\n-gone\n-gone\n--- a/b.h\n+++ /dev/null\n@@ -1 +0,0 @@\n-x\n";

    #[test]
    fn a_diff_gives_the_lines_of_its_new_side() {
        let wanted = [Wanted {
            path: "src/a.cpp".into(),
            lines: Some(vec![10..=11, 41..=41]),
            in_diff: true,
        }];
        assert_eq!(diff(DIFF).unwrap(), wanted);
        assert_eq!(diff(&DIFF.replace('\n', "\r\n")).unwrap(), wanted);
        assert_eq!(diff("").unwrap(), []);
    }

    #[test]
    fn a_broken_diff_is_refused_at_its_line() {
        assert_eq!(diff(&DIFF.replace("+9,5", "+x")).unwrap_err().line, 4);
        assert_eq!(diff(&DIFF.replace("+9,5", "+9,6")).unwrap_err().line, 11);
        assert!(diff("diff -r a b\n1c1\n").is_err() && read("a.cpp:9-3").is_err());
    }

    #[test]
    fn a_path_covers_whole_names_wherever_the_checkout_is() {
        let covers = |word: &str, file| read(word).unwrap()[0].covers(file);
        assert!(
            covers("/elsewhere/z3/src/smt", "src/smt/a.cpp")
                && covers("./elim.cpp:7", "src/elim.cpp")
        );
        assert!(!covers("src/smt", "src/smt2/a.cpp") && !covers("lim.cpp", "src/elim.cpp"));
    }
}
