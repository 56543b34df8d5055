use super::*;
use ReleaseResult::{Fails, Passes, Undecided};
use std::io::Write;
use std::process::{Command, Stdio};

/// A repository whose commit N has the tag and the subject `N`, and the parents that `parents[N]` lists.
fn history(parents: &[Vec<usize>]) -> (tempfile::TempDir, Repository) {
    let mut stream = String::new();
    for (number, parents) in parents.iter().enumerate() {
        stream += &format!(
            "commit refs/tags/{number}\ncommitter <> {number} +0000\ndata <<END\n{number}\nEND\n"
        );
        for (word, parent) in ["from", "merge"].iter().zip(parents) {
            stream += &format!("{word} refs/tags/{parent}\n");
        }
    }
    let dir = tempfile::tempdir().unwrap();
    let mut git = Command::new("sh")
        .args(["-c", "git init -q && git fast-import --quiet"])
        .current_dir(&dir)
        .stdin(Stdio::piped())
        .spawn()
        .unwrap();
    let input = git.stdin.as_mut().unwrap();
    input.write_all(stream.as_bytes()).unwrap();
    assert!(git.wait().unwrap().success());
    let repository = Repository::open(dir.path()).unwrap();
    (dir, repository)
}

fn line(length: usize) -> (tempfile::TempDir, Repository) {
    history(&Vec::from_iter(
        (0..length).map(|number| Vec::from_iter(number.checked_sub(1))),
    ))
}

#[derive(Debug, PartialEq)]
struct Found {
    change: Change,
    commits: Vec<usize>,
}

/// Gives what was found, and how many commits were tested.
fn search(
    repository: &Repository,
    [good, bad]: [usize; 2],
    result: impl Fn(usize) -> ReleaseResult,
) -> Result<(Found, usize)> {
    let number = |commit: &Commit| commit.subject.parse().unwrap();
    let [good, bad] = [good, bad].map(|end| repository.commit(&end.to_string()).unwrap());
    let mut tested = HashSet::new();
    let bisection = bisect(repository, &good, &bad, |commit| {
        assert!(tested.insert(number(commit)), "{commit} is built twice");
        Ok(result(number(commit)))
    })?;
    let found = Found {
        change: bisection.change,
        commits: bisection.commits.iter().map(number).collect(),
    };
    Ok((found, tested.len()))
}

fn found(change: Change, commits: &[usize]) -> Found {
    Found {
        change,
        commits: commits.into(),
    }
}

fn fails_if(fails: bool) -> ReleaseResult {
    if fails { Fails } else { Passes }
}

#[test]
fn the_commit_that_brought_or_fixed_a_bug_is_found_by_halving() {
    let (_dir, repository) = line(33);
    for at in [1, 17, 32] {
        let brought = search(&repository, [0, 32], |number| fails_if(number >= at));
        assert_eq!(brought.unwrap(), (found(Change::Brought, &[at]), 7));
        let fixed = search(&repository, [32, 0], |number| fails_if(number < at));
        assert_eq!(fixed.unwrap(), (found(Change::Fixed, &[at]), 7));
    }
}

#[test]
fn commits_that_do_not_build_are_skipped_and_named_if_they_may_be_the_one() {
    let (_dir, repository) = line(31);
    let with_bug_at = |at| {
        let result = |number| match number {
            13..=17 => Undecided,
            _ => fails_if(number >= at),
        };
        search(&repository, [0, 30], result).unwrap().0
    };
    assert_eq!(with_bug_at(25), found(Change::Brought, &[25]));
    assert_eq!(
        with_bug_at(15),
        found(Change::Brought, &[18, 17, 16, 15, 14, 13])
    );
}

#[test]
fn branches_and_merges_are_searched() {
    // 1 and 2 are on one branch and 3 and 4 on another, and 5 merges them.
    let parents = [vec![], vec![0], vec![1], vec![0], vec![3], vec![2, 4]];
    let (_dir, repository) = history(&parents);
    let find = |ends, failing: &[usize]| {
        let result = |number| fails_if(failing.contains(&number));
        search(&repository, ends, result).unwrap().0
    };
    assert_eq!(find([0, 5], &[3, 4, 5]), found(Change::Brought, &[3]));
    assert_eq!(find([0, 5], &[5]), found(Change::Brought, &[5]));
    assert_eq!(find([2, 4], &[4]), found(Change::Brought, &[4]));
    assert_eq!(find([2, 4], &[0, 1, 3, 4]), found(Change::Fixed, &[2]));
}

#[test]
fn ends_that_agree_or_give_no_verdict_name_no_commit() {
    let (_dir, repository) = line(4);
    let error = |result| {
        let error = search(&repository, [0, 3], |_| result).unwrap_err();
        error.to_string()
    };
    assert!(error(Passes).contains("the input passes on both"));
    assert!(error(Fails).contains("the input fails on both"));
    assert!(error(Undecided).contains("gives no verdict"));
}
