//! The `findings` folder, which several processes share.
//!
//! Files and folders appear and vanish by renaming, so a reader needs no lock. Writers take the store's lock for a
//! moment, and whoever works on a finding holds a claim on it. The kernel releases both when a process dies.

use super::finding::{FORMAT, Finding};
use super::markdown;
use crate::base::{DRAFT, Lock, reread_if_stale, write_atomic};
use anyhow::{Context, Result, ensure};
use std::cell::RefCell;
use std::collections::HashMap;
use std::fs::{self, File};
use std::io::ErrorKind;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::rc::Rc;

const FINDINGS: &str = "findings";
const RECORD: &str = "finding.json";
const REPORT: &str = "report.md";
const LOCK: &str = ".findings.lock";

/// A finding's folder in the campaign directory `dir`.
pub fn folder(dir: &Path, id: &str) -> PathBuf {
    dir.join(FINDINGS).join(id)
}

/// The findings of the campaign directory `dir`, by severity and then by option tier.
pub fn list(dir: &Path) -> Result<Vec<Finding>> {
    Store::at(dir).list()
}

/// The text of a finding's smallest input.
pub fn repro(dir: &Path, finding: &Finding) -> Result<String> {
    let path = folder(dir, &finding.id).join(&finding.repro.file);
    reread_if_stale(|| fs::read_to_string(&path))
        .with_context(|| format!("cannot read {}", path.display()))
}

/// Tells one version of a file from the next: its inode, length and time.
type Stamp = (u64, u64, i64, i64);

pub struct Store {
    dir: PathBuf,
    /// The records as `all` last read them. Few change between two looks.
    read: RefCell<HashMap<String, (Stamp, Rc<Finding>)>>,
}

/// The store while no other process writes to it.
pub struct Writer<'a> {
    pub store: &'a Store,
    _lock: Lock,
}

impl Store {
    pub fn at(dir: &Path) -> Store {
        Store {
            dir: dir.into(),
            read: RefCell::default(),
        }
    }

    pub fn folder(&self, id: &str) -> PathBuf {
        folder(&self.dir, id)
    }

    pub fn list(&self) -> Result<Vec<Finding>> {
        Ok(self
            .all()?
            .into_iter()
            .filter(|finding| finding.sample_of.is_none())
            .map(Rc::unwrap_or_clone)
            .collect())
    }

    /// Spot checks too.
    pub(super) fn all(&self) -> Result<Vec<Rc<Finding>>> {
        let (mut before, mut findings) = (self.read.take(), Vec::new());
        for id in self.ids()? {
            // NFS answers for an open file from its server, and for a path from its cache.
            let about = File::open(self.folder(&id).join(RECORD))
                .and_then(|file| file.metadata())
                .ok();
            let stamp =
                about.map(|about| (about.ino(), about.len(), about.mtime(), about.mtime_nsec()));
            let finding = match before.remove(&id) {
                Some((old, finding)) if Some(old) == stamp => Some(finding),
                _ => self.get(&id)?.map(Rc::new),
            };
            self.read
                .borrow_mut()
                .extend(stamp.zip(finding.clone()).map(|read| (id, read)));
            findings.extend(finding);
        }
        // The ids came in order, and so break ties.
        findings.sort_by_key(|finding| {
            (
                !finding.is_plain_wrong_result(),
                finding.kind,
                !finding.plain,
                finding.tier,
                finding.caveat(),
            )
        });
        Ok(findings)
    }

    /// The findings whose record or input is lost, as after a power cut. One of a newer format is not among them.
    pub fn damaged(&self) -> Result<Vec<String>> {
        let damaged = |id: &String| match self.get(id) {
            Ok(finding) => {
                finding.is_some_and(|finding| !self.folder(id).join(finding.repro.file).exists())
            }
            Err(error) => error.is::<serde_json::Error>(),
        };
        Ok(self.ids()?.into_iter().filter(damaged).collect())
    }

    fn ids(&self) -> Result<Vec<String>> {
        let root = self.dir.join(FINDINGS);
        let names = if root.exists() {
            crate::base::names(&root)?
        } else {
            Vec::new()
        };
        Ok(names
            .into_iter()
            .filter(|name| !name.starts_with('.'))
            .collect())
    }

    /// `None` if there is no such finding, or no longer.
    pub fn get(&self, id: &str) -> Result<Option<Finding>> {
        let path = self.folder(id).join(RECORD);
        let read = || {
            let bytes = match reread_if_stale(|| fs::read(&path)) {
                Err(error)
                    if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
                {
                    return Ok(None);
                }
                bytes => bytes?,
            };
            #[derive(serde::Deserialize)]
            struct Header {
                format: u32,
            }
            let Header { format } = serde_json::from_slice(&bytes)?;
            ensure!(
                format <= FORMAT,
                "it has format {format}, and this version of Squall reads up to {FORMAT}"
            );
            let finding: Finding = serde_json::from_slice(&bytes)?;
            for file in [&finding.original.file, &finding.repro.file] {
                ensure!(
                    !file.contains('/'),
                    "`{file}` is not a file in the finding's folder"
                );
            }
            Ok(Some(Finding {
                id: id.into(),
                ..finding
            }))
        };
        read().with_context(|| format!("cannot read {}", path.display()))
    }

    pub fn repro(&self, finding: &Finding) -> Result<String> {
        repro(&self.dir, finding)
    }

    pub fn writer(&self) -> Result<Writer<'_>> {
        fs::create_dir_all(self.dir.join(FINDINGS))?;
        let lock = Lock::sole(&self.dir.join(LOCK))
            .with_context(|| format!("cannot lock {}", self.dir.display()))?;
        Ok(Writer {
            store: self,
            _lock: lock,
        })
    }

    /// The sole right to work on a finding; `None` if another has it, or the finding is gone.
    pub fn claim(&self, id: &str) -> Result<Option<Lock>> {
        match Lock::try_sole(&self.folder(id).join(LOCK)) {
            Err(error)
                if matches!(
                    error.kind(),
                    ErrorKind::NotFound | ErrorKind::StaleNetworkFileHandle
                ) =>
            {
                Ok(None)
            }
            claim => claim.with_context(|| format!("cannot lock finding {id}")),
        }
    }

    /// A folder that vanishes when dropped, and that readers ignore.
    fn scratch(&self) -> Result<tempfile::TempDir> {
        let folder = tempfile::Builder::new().prefix(DRAFT).tempdir_in(&self.dir);
        folder.with_context(|| format!("cannot write in {}", self.dir.display()))
    }
}

impl Writer<'_> {
    /// Saves a finding whose original and reproducer are both `text`.
    pub fn create(&self, finding: &Finding, text: &str) -> Result<()> {
        self.create_from(finding, text, text)
    }

    /// Like `create`, where `text` is already simpler than the `original` input.
    pub fn create_from(&self, finding: &Finding, original: &str, text: &str) -> Result<()> {
        let scratch = self.store.scratch()?;
        let draft = scratch.path().join("draft");
        fs::create_dir(&draft)?;
        write_atomic(&draft.join(&finding.original.file), original)?;
        write_atomic(&draft.join(&finding.repro.file), text)?;
        describe(&draft, finding, text)?;
        // Another machine may have filed it, which NFS has yet to show here.
        move_folder(&draft, &self.store.folder(&finding.id)).map(drop)
    }

    /// Changes a finding's record and report. `None` if it is gone.
    pub fn update(&self, id: &str, change: impl FnOnce(&mut Finding)) -> Result<Option<Finding>> {
        let Some(mut finding) = self.store.get(id)? else {
            return Ok(None);
        };
        change(&mut finding);
        describe(
            &self.store.folder(id),
            &finding,
            &self.store.repro(&finding)?,
        )?;
        Ok(Some(finding))
    }

    /// False if a finding has that id already.
    pub fn rename(&self, id: &str, to: &str) -> Result<bool> {
        let moved = move_folder(&self.store.folder(id), &self.store.folder(to))?;
        if moved {
            self.update(to, |_| {})?;
        }
        Ok(moved)
    }

    /// Counts `member` in with the finding `group`, and deletes it.
    pub fn merge(&self, member: &Finding, group: &str) -> Result<()> {
        self.update(group, |group| {
            group.count += member.count;
            group.first_seen_s = group.first_seen_s.min(member.first_seen_s);
        })?;
        let scratch = self.store.scratch()?;
        Ok(fs::rename(
            self.store.folder(&member.id),
            scratch.path().join("merged"),
        )?)
    }
}

/// False if `to` is taken.
fn move_folder(from: &Path, to: &Path) -> Result<bool> {
    match fs::rename(from, to) {
        Err(error) if error.kind() == ErrorKind::DirectoryNotEmpty => Ok(false),
        moved => moved
            .map(|()| true)
            .with_context(|| format!("cannot file {}", to.display())),
    }
}

fn describe(folder: &Path, finding: &Finding, repro: &str) -> Result<()> {
    write_atomic(&folder.join(REPORT), markdown::report(finding, repro))?;
    write_atomic(
        &folder.join(RECORD),
        serde_json::to_string_pretty(finding)? + "\n",
    )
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
            Finding {
                tier: Tier::Experimental,
                ..Finding::example("wrong-unsat: a {}")
            },
            Finding::example("invalid-model: a {}"),
            Finding::example("crash: a"),
        ];
        sorted
            .iter()
            .rev()
            .for_each(|finding| store.writer().unwrap().create(finding, "").unwrap());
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
        assert!(Store::at(dir.path()).damaged().unwrap().is_empty());
    }

    #[test]
    fn a_finding_without_its_record_or_input_is_damaged() {
        let dir = tempfile::tempdir().unwrap();
        let (store, findings) = (
            Store::at(dir.path()),
            ["crash: a", "hang: b", "slow: c {}"].map(Finding::example),
        );
        findings
            .iter()
            .for_each(|finding| store.writer().unwrap().create(finding, "").unwrap());
        fs::write(store.folder(&findings[0].id).join(RECORD), "{}").unwrap();
        fs::remove_file(store.folder(&findings[1].id).join("repro.smt2")).unwrap();
        assert_eq!(
            store.damaged().unwrap(),
            [&*findings[0].id, &*findings[1].id]
        );
    }
}
