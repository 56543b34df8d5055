//! Sums a campaign's coverage by source folder, and finds the parts of the solver that never ran.

use super::percent;
use crate::campaign::{FileCoverage, Stats};
use std::cmp::Reverse;
use std::collections::BTreeMap;

pub struct Folder<'a> {
    /// The sum over the files that lie directly in it, under its own name.
    pub total: FileCoverage,
    pub files: Vec<&'a FileCoverage>,
}

/// The folders in the order of their names. A file that lies in no folder counts as a folder of its own.
pub fn folders(files: &[FileCoverage]) -> Vec<Folder<'_>> {
    let mut by_name = BTreeMap::<&str, Vec<&FileCoverage>>::new();
    for file in files {
        let folder = file.file.rsplit_once('/').map(|(folder, _)| folder);
        by_name
            .entry(folder.unwrap_or(&file.file))
            .or_default()
            .push(file);
    }
    let folders = by_name.into_iter().map(|(name, files)| Folder {
        total: FileCoverage {
            file: name.into(),
            reached: files.iter().map(|file| file.reached).sum(),
            edges: files.iter().map(|file| file.edges).sum(),
        },
        files,
    });
    folders.collect()
}

/// The folders and files in which no edge was reached, the largest first. A folder stands for all of its files.
pub fn never_ran(files: &[FileCoverage]) -> Vec<FileCoverage> {
    let mut parts = Vec::new();
    for folder in folders(files) {
        match folder.total.reached == 0 && folder.files.len() > 1 {
            true => parts.push(folder.total),
            false => parts.extend(
                folder
                    .files
                    .into_iter()
                    .filter(|file| file.reached == 0)
                    .cloned(),
            ),
        }
    }
    parts.sort_by_key(|part| Reverse(part.edges));
    parts
}

pub fn percent_reached(row: &FileCoverage) -> f64 {
    percent(row.reached as f64, row.edges as f64)
}

/// Why a campaign has no coverage by file.
pub fn why_none(stats: &Stats) -> &'static str {
    match stats.edges_total {
        0 => "There is no coverage: the target is not instrumented.",
        _ => {
            "Coverage by file needs the build of the solver that the campaign last ran on, with line tables."
        }
    }
}

/// A plain table, with a line for each row.
pub fn table<'a>(heading: &str, rows: impl IntoIterator<Item = &'a FileCoverage>) -> String {
    let line = |row: &FileCoverage| {
        format!(
            "{:>9}{:>9}{:>7.1}%  {}\n",
            row.reached,
            row.edges,
            percent_reached(row),
            row.file
        )
    };
    format!(
        "{:>9}{:>9}{:>8}  {heading}\n{}",
        "reached",
        "edges",
        "share",
        String::from_iter(rows.into_iter().map(line))
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn file(file: &str, reached: u64) -> FileCoverage {
        FileCoverage {
            file: file.into(),
            reached,
            edges: 10,
        }
    }

    #[test]
    fn a_folder_that_never_ran_stands_for_its_files() {
        let files = [
            file("a/x.c", 1),
            file("a/y.c", 0),
            file("b/x.c", 0),
            file("b/y.c", 0),
        ];
        let names = Vec::from_iter(never_ran(&files).into_iter().map(|part| part.file));
        assert_eq!(names, ["b", "a/y.c"]);
    }

    #[test]
    fn a_folder_sums_its_own_files() {
        let files = [
            file("src/a.cpp", 1),
            file("src/sat/b.cpp", 2),
            file("src/z.cpp", 4),
        ];
        let text = table("folder", folders(&files).iter().map(|folder| &folder.total));
        let words = Vec::from_iter(text.split_whitespace().skip(4));
        assert_eq!(
            words,
            ["5", "20", "25.0%", "src", "2", "10", "20.0%", "src/sat"]
        );
    }
}
