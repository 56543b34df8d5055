//! Finds the commit that brought a bug, or the one that fixed it, for `squall bisect --git`.
//!
//! Git only supplies the order in which to try commits. `git bisect` itself is not used, since it would change the
//! user's repository.

mod repository;
#[cfg(test)]
mod tests;

pub use repository::{Commit, Repository};

use super::ReleaseResult;
use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};
use std::collections::HashSet;
use std::fmt;

/// The commit at which a failure came or went.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bisection {
    pub change: Change,
    /// One commit, unless some before it gave no verdict: then it is one of these, the newest first.
    pub commits: Vec<Commit>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Change {
    Brought,
    Fixed,
}

impl fmt::Display for Bisection {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.change.serialize(&mut *f)?;
        let commits = Vec::from_iter(self.commits.iter().map(Commit::to_string));
        match &commits[..] {
            [commit] => write!(f, " by {commit}"),
            _ => write!(f, " by one of: {}", commits.join("; ")),
        }
    }
}

/// Searches the history between two commits, of which one must fail and the other pass. Either may be the older.
/// `test` builds a commit and runs the input on it.
pub fn bisect(
    repository: &Repository,
    good: &Commit,
    bad: &Commit,
    mut test: impl FnMut(&Commit) -> Result<ReleaseResult>,
) -> Result<Bisection> {
    let base = repository.merge_base(good, bad)?;
    let mut verdict = |commit: &Commit| match test(commit)? {
        ReleaseResult::Undecided => {
            bail!("{commit} gives no verdict, so the search cannot start there")
        }
        result => Ok(result),
    };
    let at_bad = verdict(bad)?;
    let at_good = verdict(good)?;
    if at_good == at_bad {
        bail!("the input {at_bad} on both {good} and {bad}");
    }
    // If the two are on different branches, the change is on the branch whose end differs from their common ancestor.
    let at_base = match &base {
        base if base == good => at_good,
        base if base == bad => at_bad,
        base => verdict(base)?,
    };
    let newest = if at_base == at_good { bad } else { good };
    Ok(Bisection {
        change: match at_base {
            ReleaseResult::Fails => Change::Fixed,
            _ => Change::Brought,
        },
        commits: narrow(repository, base, at_base, newest.clone(), test)?,
    })
}

/// Gives the commits that may be the first whose result is not `before`, which is that of `oldest`.
fn narrow(
    repository: &Repository,
    oldest: Commit,
    before: ReleaseResult,
    mut first_changed: Commit,
    mut test: impl FnMut(&Commit) -> Result<ReleaseResult>,
) -> Result<Vec<Commit>> {
    let mut unchanged = vec![oldest];
    let mut skipped = HashSet::new();
    let mut skips_in_a_row = 0;
    loop {
        let mut untried = repository.by_halves(&first_changed, &unchanged)?;
        untried.retain(|id| *id != first_changed.id && !skipped.contains(id));
        if untried.is_empty() {
            return repository.log(&first_changed, &unchanged);
        }
        // Commits that do not build come in runs, so each further skip goes twice as far from the middle.
        let rank = (1 << skips_in_a_row.min(16)) - 1;
        let commit = repository.commit(&untried[rank % untried.len()])?;
        match test(&commit)? {
            ReleaseResult::Undecided => {
                skipped.insert(commit.id);
                skips_in_a_row += 1;
                continue;
            }
            result if result == before => unchanged.push(commit),
            _ => first_changed = commit,
        }
        skips_in_a_row = 0;
    }
}
