//! Reads an argument of `--focus`: a file or folder of the solver's source, lines of a file, or a unified diff.

use super::diff;
use crate::base::read_input;
use crate::runner::relative;
use anyhow::{Context, Result, anyhow};
use std::ops::RangeInclusive;
use std::path::Path;

/// A part of the solver's source.
#[derive(Debug, PartialEq)]
pub struct Selection {
    /// Enough of a path to identify the file or folder.
    pub path: String,
    /// The selected lines, or `None` for all of them.
    pub lines: Option<Vec<RangeInclusive<u32>>>,
    /// Whether a diff named it. A diff may also change files that hold no code of the solver, which is no error.
    pub from_diff: bool,
}

impl Selection {
    fn new(path: &str, lines: Option<Vec<RangeInclusive<u32>>>, from_diff: bool) -> Selection {
        // The user's checkout need not be where the solver was built.
        let path = relative(&format!("/{path}/"));
        Selection {
            path: path.trim_matches('/').trim_start_matches("./").into(),
            lines,
            from_diff,
        }
    }

    pub fn covers_file(&self, file: &str) -> bool {
        format!("/{file}/").contains(&format!("/{}/", self.path))
    }

    pub fn covers_line(&self, line: u32) -> bool {
        self.lines
            .as_ref()
            .is_none_or(|lines| lines.iter().any(|range| range.contains(&line)))
    }
}

pub fn read(argument: &str) -> Result<Vec<Selection>> {
    if let Some(text) = diff_text(argument)? {
        let files = diff::changed_lines(&text).map_err(|error| anyhow!("{argument}:{error}"))?;
        let select = |(path, lines): (String, diff::Lines)| {
            let lines = Vec::from_iter(lines);
            let ranges = lines
                .chunk_by(|a, b| b - a == 1)
                .map(|run| run[0]..=run[run.len() - 1]);
            Selection::new(&path, Some(ranges.collect()), true)
        };
        return Ok(files.into_iter().map(select).collect());
    }
    let Some((file, lines)) = argument.rsplit_once(':') else {
        return Ok(vec![Selection::new(argument, None, false)]);
    };
    let (first, last) = lines.split_once('-').unwrap_or((lines, lines));
    let range = first
        .parse()
        .ok()
        .zip(last.parse().ok())
        .map(|(first, last)| first..=last);
    let range = range
        .filter(|range| !range.is_empty())
        .with_context(|| format!("--focus {argument}: expected FILE:LINE or FILE:FIRST-LAST"))?;
    Ok(vec![Selection::new(file, Some(vec![range]), false)])
}

/// The text of the file that `argument` names, if that is a diff and not a source file.
fn diff_text(argument: &str) -> Result<Option<String>> {
    let is_stdin = argument == "-";
    let path = Path::new(if is_stdin { "/dev/stdin" } else { argument });
    let is_named_as_diff = path
        .extension()
        .is_some_and(|extension| extension == "diff" || extension == "patch");
    if !is_named_as_diff && (!path.exists() || path.is_dir()) {
        return Ok(None);
    }
    let text = String::from_utf8_lossy(&read_input(path)?).into_owned();
    // A pipe can only be a diff, even an empty one.
    let is_pipe = is_stdin || !path.is_file();
    let has_hunks = text.contains("\n+++ ") && text.contains("\n@@ -");
    Ok((is_named_as_diff || is_pipe || has_hunks).then_some(text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_covers_whole_names_wherever_the_checkout_is() {
        let covers = |argument: &str, file| read(argument).unwrap()[0].covers_file(file);
        assert!(covers("/elsewhere/z3/src/smt", "src/smt/a.cpp"));
        assert!(covers("./elim.cpp:7", "src/elim.cpp"));
        assert!(!covers("src/smt", "src/smt2/a.cpp"));
        assert!(!covers("lim.cpp", "src/elim.cpp"));
    }

    #[test]
    fn a_range_of_lines_must_not_be_empty() {
        assert_eq!(read("a.cpp:3-9").unwrap()[0].lines, Some(vec![3..=9]));
        assert!(read("a.cpp:9-3").is_err());
    }
}
