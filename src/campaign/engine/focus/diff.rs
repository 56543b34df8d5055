//! Finds the lines that a unified diff changes, numbered as they are once all of it is applied.
//!
//! A diff may be a series of commits, as from `git format-patch --stdout`. A later commit then moves the lines that an
//! earlier one changed, and may rename or delete their file.

use crate::base::InputError;
use diffy::patch_set::{FileOperation, ParseOptions, PatchSet};
use diffy::{Hunk, Line};
use std::collections::{BTreeMap, BTreeSet};

pub type Lines = BTreeSet<u32>;

/// What git puts before the path of a new file: usually `b/`, and one of the others with `diff.mnemonicPrefix`.
const GIT_PREFIXES: [&str; 6] = ["b/", "w/", "i/", "c/", "o/", "2/"];

/// Gives each file's added and changed lines. Where lines were only removed, the line after them stands for them.
pub fn changed_lines(text: &str) -> Result<BTreeMap<String, Lines>, InputError> {
    let text = console::strip_ansi_codes(text.trim_start_matches('\u{feff}')).replace("\r\n", "\n");
    let mut files = BTreeMap::<String, Lines>::new();
    if text.trim().is_empty() {
        return Ok(files);
    }
    let is_git = text.lines().any(|line| line.starts_with("diff --git "));
    let options = if is_git {
        ParseOptions::gitdiff()
    } else {
        ParseOptions::unidiff()
    };
    for (number, patch) in PatchSet::parse(&text, options).enumerate() {
        let patch = patch.map_err(|error| {
            let header = if is_git { "diff --git " } else { "+++ " };
            let mut headers = text
                .lines()
                .enumerate()
                .filter(|(_, line)| line.starts_with(header));
            match headers.nth(number) {
                Some((index, _)) => InputError {
                    line: index + 1,
                    cause: format!("the change that starts here is broken: {error}"),
                },
                None => InputError {
                    line: 1,
                    cause: "this is no unified diff".into(),
                },
            }
        })?;
        let (path, earlier_lines) = match patch.operation() {
            FileOperation::Delete(path) => {
                files.retain(|known, _| !is_same_file(path, known));
                continue;
            }
            FileOperation::Create(path) => (without_prefix(path), None),
            FileOperation::Modify { original, modified } => {
                let path = common_path(original, modified);
                (path, files.remove(path))
            }
            FileOperation::Rename { from, to } => (to.as_ref(), files.remove(from.as_ref())),
            FileOperation::Copy { from, to } => (to.as_ref(), files.get(from.as_ref()).cloned()),
        };
        let hunks = patch
            .patch()
            .as_text()
            .map_or(&[][..], |patch| patch.hunks());
        let lines = apply(hunks, &earlier_lines.unwrap_or_default());
        if !lines.is_empty() {
            files.insert(path.into(), lines);
        }
    }
    Ok(files)
}

/// The path of a modified file. Whatever the prefixes of its two sides are, they are the first folders if only those
/// differ.
fn common_path<'a>(original: &str, modified: &'a str) -> &'a str {
    match original.split_once('/').zip(modified.split_once('/')) {
        _ if original == modified => modified,
        Some(((_, old), (_, new))) if old == new => new,
        _ => without_prefix(modified),
    }
}

fn without_prefix(path: &str) -> &str {
    GIT_PREFIXES
        .iter()
        .find_map(|prefix| path.strip_prefix(prefix))
        .unwrap_or(path)
}

/// Whether `prefixed` is `path`, with or without one folder before it.
fn is_same_file(prefixed: &str, path: &str) -> bool {
    prefixed == path
        || prefixed
            .split_once('/')
            .is_some_and(|(_, rest)| rest == path)
}

/// Gives the lines that these hunks change, and the new numbers of the lines that were changed `earlier`.
fn apply(hunks: &[Hunk<str>], earlier: &Lines) -> Lines {
    let mut changed = Vec::new();
    let mut earlier = earlier.iter().map(|&line| line as usize).peekable();
    // The numbers that the next line has before and after the change.
    let mut old = 1;
    let mut new = 1;
    for hunk in hunks {
        // An empty side of a hunk is numbered by the line before it.
        let old_start = hunk
            .old_range()
            .start()
            .saturating_add(hunk.old_range().is_empty().into());
        while let Some(line) = earlier.next_if(|&line| line < old_start) {
            changed.push(line.saturating_add(new).saturating_sub(old));
        }
        old = old_start;
        new = hunk
            .new_range()
            .start()
            .saturating_add(hunk.new_range().is_empty().into());
        for line in hunk.lines() {
            let is_in_old = !matches!(line, Line::Insert(_));
            let is_in_new = !matches!(line, Line::Delete(_));
            let changed_earlier = is_in_old && earlier.next_if_eq(&old).is_some();
            if changed_earlier || is_in_old != is_in_new {
                changed.push(new);
            }
            old += usize::from(is_in_old);
            new += usize::from(is_in_new);
        }
    }
    changed.extend(earlier.map(|line| line.saturating_add(new).saturating_sub(old)));
    changed
        .into_iter()
        .filter_map(|line| u32::try_from(line).ok())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::process::Command;

    const DIFF: &str = "diff --git a/src/a.cpp b/src/a.cpp\n--- a/src/a.cpp\n+++ b/src/a.cpp\n@@ -9,4 +9,5 @@ f()\n same\n\
        -old\n+++ new\n+new\n\n same\n@@ -40,2 +40,0 @@\n-gone\n-gone\n\
        diff --git a/b.h b/b.h\ndeleted file mode 100644\n--- a/b.h\n+++ /dev/null\n@@ -1 +0,0 @@\n-x\n";

    fn one_file(path: &str, lines: &[u32]) -> BTreeMap<String, Lines> {
        BTreeMap::from([(path.into(), lines.iter().copied().collect())])
    }

    #[test]
    fn a_diff_gives_the_lines_of_its_new_side() {
        let expected = one_file("src/a.cpp", &[10, 11, 41]);
        assert_eq!(changed_lines(DIFF).unwrap(), expected);
        assert_eq!(
            changed_lines(&DIFF.replace('\n', "\r\n")).unwrap(),
            expected
        );
        assert!(changed_lines("").unwrap().is_empty());
        let dated = "--- old/a.c\t2026-01-01 10:00:00\n+++ new/a.c\t2026-01-02 10:00:00\n@@ -3 +3 @@\n-x\n+y\n";
        assert_eq!(changed_lines(dated).unwrap(), one_file("a.c", &[3]));
    }

    #[test]
    fn a_broken_diff_is_refused_at_its_file() {
        assert_eq!(
            changed_lines(&DIFF.replace("+9,5", "+x")).unwrap_err().line,
            1
        );
        assert_eq!(
            changed_lines(&DIFF.replace("-1 +0,0", "-1,2 +0,0"))
                .unwrap_err()
                .line,
            14
        );
        assert!(changed_lines("diff -r a b\n1c1\n").is_err());
    }

    #[test]
    fn what_git_writes_gives_the_same_lines_in_every_style() {
        let repository = tempfile::tempdir().unwrap();
        let shell = |script: &str| {
            let output = Command::new("sh")
                .args(["-ec", script])
                .current_dir(&repository)
                .envs([
                    ("GIT_CONFIG_GLOBAL", "/dev/null"),
                    ("GIT_CONFIG_NOSYSTEM", "1"),
                ])
                .output()
                .unwrap();
            assert!(output.status.success(), "{output:?}");
            String::from_utf8(output.stdout).unwrap()
        };
        shell(
            "git init -q; git config user.name N; git config user.email n@example.org
             commit() { git add -A; git commit -qm \"$1\"; }
             mkdir lib; seq 60 >lib/old.c; commit base
             sed -i 's/^30$/changed/; s/^50$/last/' lib/old.c; echo x >gone.c; commit 'Change two lines'
             sed -i '1s/^/one\\ntwo\\n/' lib/old.c; rm gone.c; commit 'Add two above them'
             mv lib/old.c 'lib/größe x.c'; commit Rename
             sed -i '/^40$/d' 'lib/größe x.c'; commit 'Remove one between them'",
        );
        for command in [
            "git diff HEAD~4",
            "git format-patch --stdout HEAD~4",
            "git format-patch --stdout --cover-letter -U0 HEAD~4",
            "git log --reverse -p HEAD~4..",
            "git diff --no-prefix HEAD~4",
            "git diff --color=always HEAD~4",
        ] {
            let lines = changed_lines(&shell(command)).unwrap();
            assert_eq!(
                lines,
                one_file("lib/größe x.c", &[1, 2, 32, 42, 51]),
                "{command}"
            );
        }
        for command in [
            "git -c diff.mnemonicPrefix=true diff HEAD~1",
            "git diff --src-prefix=before/ --dst-prefix=after/ HEAD~1",
            "git diff --no-prefix HEAD~1",
            "git show",
        ] {
            let lines = changed_lines(&shell(command)).unwrap();
            assert_eq!(lines, one_file("lib/größe x.c", &[42]), "{command}");
        }
    }
}
