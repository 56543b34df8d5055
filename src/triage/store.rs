//! The `findings` folder, which several processes share.
//!
//! Files and folders appear and vanish by renaming, so a reader needs no lock. Writers take the store's lock for a
//! moment, and whoever works on a finding holds a claim on it. The kernel releases both when a process dies.

use super::finding::{FORMAT, Finding};
use super::markdown;
use crate::base::write_atomic;
use anyhow::{Context, Result, bail, ensure};
use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

const FINDINGS: &str = "findings";
const RECORD: &str = "finding.json";
const REPORT: &str = "report.md";

/// A finding's folder in the campaign directory `dir`.
pub fn folder(dir: &Path, id: &str) -> PathBuf {
    dir.join(FINDINGS).join(id)
}

/// The findings of the campaign directory `dir`, by severity and then by option tier.
pub fn list(dir: &Path) -> Result<Vec<Finding>> {
    let mut findings = Store::at(dir).all()?;
    findings.retain(|finding| finding.sample_of.is_none());
    Ok(findings)
}

/// The text of a finding's smallest input.
pub fn repro(dir: &Path, finding: &Finding) -> Result<String> {
    let path = folder(dir, &finding.id).join(&finding.repro.file);
    fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))
}

pub struct Store {
    dir: PathBuf,
}

pub struct Lock(File);

impl Drop for Lock {
    fn drop(&mut self) {
        // Closing is not enough: a runner forked meanwhile shares the lock.
        let _ = self.0.unlock();
    }
}

/// The store while no other process writes to it.
pub struct Writer<'a> {
    pub store: &'a Store,
    _lock: Lock,
}

impl Store {
    pub fn at(dir: &Path) -> Store {
        Store { dir: dir.into() }
    }

    pub fn folder(&self, id: &str) -> PathBuf {
        folder(&self.dir, id)
    }

    /// Spot checks too.
    pub fn all(&self) -> Result<Vec<Finding>> {
        let root = self.dir.join(FINDINGS);
        let entries = match fs::read_dir(&root) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries.with_context(|| format!("cannot read {}", root.display()))?,
        };
        let mut findings = Vec::new();
        for entry in entries {
            if let Some(id) = entry?.file_name().to_str().filter(|name| !name.starts_with('.')) {
                findings.extend(self.get(id)?);
            }
        }
        findings.sort_by_cached_key(|finding| (finding.kind, finding.tier, finding.caveat(), finding.id.clone()));
        Ok(findings)
    }

    /// `None` if there is no such finding, or no longer.
    pub fn get(&self, id: &str) -> Result<Option<Finding>> {
        let path = self.folder(id).join(RECORD);
        let read = || {
            let bytes = match fs::read(&path) {
                Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                    return Ok(None);
                }
                bytes => bytes?,
            };
            #[derive(serde::Deserialize)]
            struct Header {
                format: u32,
            }
            let Header { format } = serde_json::from_slice(&bytes)?;
            ensure!(format <= FORMAT, "it has format {format}, and this version of Squall reads up to {FORMAT}");
            let finding: Finding = serde_json::from_slice(&bytes)?;
            for file in [&finding.original.file, &finding.repro.file] {
                ensure!(!file.contains('/'), "`{file}` is not a file in the finding's folder");
            }
            Ok(Some(Finding { id: id.into(), ..finding }))
        };
        read().with_context(|| format!("cannot read {}", path.display()))
    }

    pub fn repro(&self, finding: &Finding) -> Result<String> {
        repro(&self.dir, finding)
    }

    pub fn writer(&self) -> Result<Writer<'_>> {
        fs::create_dir_all(self.dir.join(FINDINGS))?;
        let file = lock_file(&self.dir).with_context(|| format!("cannot write in {}", self.dir.display()))?;
        file.lock()?;
        Ok(Writer { store: self, _lock: Lock(file) })
    }

    /// The sole right to work on a finding; `None` if another has it, or the finding is gone.
    pub fn claim(&self, id: &str) -> Result<Option<Lock>> {
        let file = match lock_file(&self.folder(id)) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            file => file?,
        };
        match file.try_lock() {
            Ok(()) => Ok(Some(Lock(file))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => bail!("cannot lock finding {id}: {error}"),
        }
    }

    /// A folder that vanishes when dropped, and that readers ignore.
    pub fn scratch(&self) -> Result<tempfile::TempDir> {
        Ok(tempfile::Builder::new().prefix(".tmp").tempdir_in(&self.dir)?)
    }
}

fn lock_file(folder: &Path) -> std::io::Result<File> {
    File::options().create(true).append(true).open(folder.join(".findings.lock"))
}

impl Writer<'_> {
    /// Saves a finding whose original and reproducer are both `text`.
    pub fn create(&self, finding: &Finding, text: &str) -> Result<()> {
        let scratch = self.store.scratch()?;
        let draft = scratch.path().join("draft");
        fs::create_dir(&draft)?;
        fs::write(draft.join(&finding.original.file), text)?;
        fs::write(draft.join(&finding.repro.file), text)?;
        describe(&draft, finding, text)?;
        Ok(fs::rename(draft, self.store.folder(&finding.id))?)
    }

    /// Changes a finding's record and report. `None` if it is gone.
    pub fn update(&self, id: &str, change: impl FnOnce(&mut Finding)) -> Result<Option<Finding>> {
        let Some(mut finding) = self.store.get(id)? else { return Ok(None) };
        change(&mut finding);
        describe(&self.store.folder(id), &finding, &self.store.repro(&finding)?)?;
        Ok(Some(finding))
    }

    pub fn rename(&self, id: &str, to: &str) -> Result<()> {
        fs::rename(self.store.folder(id), self.store.folder(to))?;
        self.update(to, |_| {}).map(drop)
    }

    /// Counts `member` in with the finding `group`, and deletes it.
    pub fn merge(&self, member: &Finding, group: &str) -> Result<()> {
        self.update(group, |group| {
            group.count += member.count;
            group.first_seen_s = group.first_seen_s.min(member.first_seen_s);
        })?;
        let scratch = self.store.scratch()?;
        Ok(fs::rename(self.store.folder(&member.id), scratch.path().join("merged"))?)
    }
}

fn describe(folder: &Path, finding: &Finding, repro: &str) -> Result<()> {
    write_atomic(&folder.join(REPORT), markdown::report(finding, repro))?;
    write_atomic(&folder.join(RECORD), serde_json::to_string_pretty(finding)? + "\n")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Tier;

    #[test]
    fn findings_sort_by_severity_then_tier_and_strays_are_ignored() {
        let dir = tempfile::tempdir().unwrap();
        assert_eq!(list(dir.path()).unwrap(), []);
        let store = Store::at(dir.path());
        let sorted = [
            Finding::example("wrong-unsat: z {}"),
            Finding { tier: Tier::Experimental, ..Finding::example("wrong-unsat: a {}") },
            Finding::example("invalid-model: a {}"),
            Finding::example("crash: a"),
        ];
        sorted.iter().rev().for_each(|finding| store.writer().unwrap().create(finding, "").unwrap());
        fs::write(store.folder("notes.txt"), "mine").unwrap();
        assert_eq!(list(dir.path()).unwrap(), sorted);
    }

    #[test]
    fn a_claim_is_exclusive_until_dropped() {
        let dir = tempfile::tempdir().unwrap();
        let (store, finding) = (Store::at(dir.path()), Finding::example("crash: a"));
        assert!(store.claim(&finding.id).unwrap().is_none());
        store.writer().unwrap().create(&finding, "").unwrap();
        let held = store.claim(&finding.id).unwrap();
        assert!(held.is_some() && store.claim(&finding.id).unwrap().is_none());
        drop(held);
        assert!(store.claim(&finding.id).unwrap().is_some());
    }

    #[test]
    fn a_newer_format_is_refused() {
        let dir = tempfile::tempdir().unwrap();
        fs::create_dir_all(folder(dir.path(), "x")).unwrap();
        fs::write(folder(dir.path(), "x").join(RECORD), r#"{"format": 2}"#).unwrap();
        assert!(format!("{:#}", list(dir.path()).unwrap_err()).contains("it has format 2"));
    }
}
