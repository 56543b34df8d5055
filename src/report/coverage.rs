//! Coverage by source folder.

use crate::campaign::{FileCoverage, Stats};
use std::collections::BTreeMap;

pub struct Folder<'a> {
    /// The sum over the files that lie directly in it, under its own name.
    pub total: FileCoverage,
    pub files: Vec<&'a FileCoverage>,
}

/// In the order of their names. What lies in no folder stands for itself.
pub fn folders(files: &[FileCoverage]) -> Vec<Folder<'_>> {
    let mut folders = BTreeMap::<&str, Vec<&FileCoverage>>::new();
    for file in files {
        folders
            .entry(
                file.file
                    .rsplit_once('/')
                    .map_or(&*file.file, |(folder, _)| folder),
            )
            .or_default()
            .push(file);
    }
    let sum = |(name, files): (&str, Vec<_>)| {
        let sum = |count: fn(&FileCoverage) -> u64| files.iter().copied().map(count).sum();
        Folder {
            total: FileCoverage {
                file: name.into(),
                reached: sum(|f| f.reached),
                edges: sum(|f| f.edges),
            },
            files,
        }
    };
    folders.into_iter().map(sum).collect()
}

pub fn percent(row: &FileCoverage) -> f64 {
    100.0 * row.reached as f64 / row.edges.max(1) as f64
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
            percent(row),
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

    #[test]
    fn a_folder_sums_its_own_files() {
        let file = |file: &str, reached| FileCoverage {
            file: file.into(),
            reached,
            edges: 10,
        };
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
