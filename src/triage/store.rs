//! The `findings` folder of a campaign directory, which several processes share.
//!
//! Files and folders appear and vanish by renaming, so a reader needs no lock. A writer takes the store's lock for a
//! moment, and whoever works on a finding holds a claim on it. The kernel releases both when a process dies.
//!
//! A finding whose record or input is lost, as after a power cut, is damaged. Lists leave it out, and `find_damaged` names it.

use super::finding::{FORMAT, Finding};
use super::key::is_id;
use super::markdown;
use super::merge_reason::MergeReason;
use crate::base::{DRAFT, Lock, names, reread_if_stale, write_atomic};
use anyhow::{Context, Result, bail};
use std::cell::RefCell;
use std::collections::HashMap;
use std::fmt;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::SystemTime;

const FINDINGS: &str = "findings";
const SET_ASIDE: &str = "aside/damaged";
const RECORD: &str = "finding.json";
const REPORT: &str = "report.md";
const LOCK: &str = ".findings.lock";

/// A finding's folder in the campaign directory `dir`.
pub fn folder(dir: &Path, id: &str) -> PathBuf {
    dir.join(FINDINGS).join(id)
}

/// The findings of the campaign directory `dir`, the most important first.
pub fn list(dir: &Path) -> Result<Vec<Finding>> {
    Store::at(dir).list()
}

/// The text of a finding's smallest input.
pub fn repro(dir: &Path, finding: &Finding) -> Result<String> {
    let path = folder(dir, &finding.id).join(&finding.repro.file);
    reread_if_stale(|| fs::read_to_string(&path))
        .with_context(|| format!("cannot read {}", path.display()))
}

/// Reads the finding in `folder`, which need not lie in a campaign directory.
pub fn read_folder(folder: &Path) -> Result<Result<Finding, Damaged>> {
    let id = folder.file_name().unwrap_or_default().to_string_lossy();
    let reason = match Entry::read(folder, &id)? {
        Entry::Finding(finding) => return Ok(Ok(*finding)),
        Entry::Damaged(reason) => reason,
        Entry::Absent => bail!("{} holds no finding", folder.display()),
    };
    Ok(Err(Damaged {
        id: id.into(),
        reason,
        folder: folder.into(),
    }))
}

/// Whether `folder` is that of a finding, sound or damaged.
pub fn is_finding_folder(folder: &Path) -> bool {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    folder.join(RECORD).exists() || (is_id(&name) && folder.is_dir())
}

/// Moves the damaged findings of `dir` to `aside/damaged`, so that a campaign saves their bugs again when it meets them.
pub fn set_aside_damaged(dir: &Path) -> Result<Vec<Damaged>> {
    let store = Store::at(dir);
    let writer = store.writer()?;
    let mut damaged = store.find_damaged()?;
    for finding in &mut damaged {
        finding.folder = writer.set_aside(&finding.id)?;
    }
    Ok(damaged)
}

/// A finding that cannot be read.
#[derive(Clone, Debug)]
pub struct Damaged {
    pub id: String,
    pub reason: String,
    /// Where what is left of it lies.
    pub folder: PathBuf,
}

impl fmt::Display for Damaged {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Damaged { id, reason, folder } = self;
        write!(
            f,
            "finding {id} is damaged ({reason}); what is left of it is in {}",
            folder.display()
        )
    }
}

/// What the store has under an id.
enum Entry {
    Finding(Box<Finding>),
    /// Holds the reason.
    Damaged(String),
    Absent,
}

impl Entry {
    fn read(folder: &Path, id: &str) -> Result<Entry> {
        let entry = match Entry::read_once(folder, id) {
            // A writer may have renamed the input between our reads of the record and of the input.
            Ok(Entry::Damaged(_)) => Entry::read_once(folder, id),
            entry => entry,
        };
        entry.with_context(|| format!("cannot read {}", folder.join(RECORD).display()))
    }

    /// Fails for a record of a newer format and for a fault of the file system, since neither is damage.
    fn read_once(folder: &Path, id: &str) -> Result<Entry> {
        let Some(record) = read_if_present(&folder.join(RECORD))? else {
            // Users may keep files and folders of their own among the findings.
            return Ok(match is_finding_folder(folder) {
                true => Entry::Damaged(format!("{RECORD} is missing")),
                false => Entry::Absent,
            });
        };
        #[derive(serde::Deserialize)]
        struct Header {
            format: u32,
        }
        if let Ok(Header { format }) = serde_json::from_slice(&record)
            && format > FORMAT
        {
            bail!("it has format {format}, and this version of Squall reads up to {FORMAT}");
        }
        let mut finding: Finding = match serde_json::from_slice(&record) {
            Ok(finding) => finding,
            Err(error) => return Ok(Entry::Damaged(format!("{RECORD}: {error}"))),
        };
        finding.id = id.into();
        let repro = &finding.repro;
        let reason = if [&finding.original, repro]
            .iter()
            .any(|input| input.file.contains('/'))
            || !finding.variants.iter().all(|variant| is_id(&variant.id))
        {
            format!("{RECORD} names an input outside its folder")
        } else {
            match read_if_present(&folder.join(&repro.file))?.map(String::from_utf8) {
                None => format!("{} is missing", repro.file),
                Some(Err(_)) => format!("{} is not text", repro.file),
                Some(Ok(text)) if text.trim_matches('\0').is_empty() && repro.bytes > 0 => {
                    format!("{} is empty", repro.file)
                }
                Some(Ok(_)) => return Ok(Entry::Finding(Box::new(finding))),
            }
        };
        Ok(Entry::Damaged(reason))
    }
}

/// Tells one version of a file from the next.
#[derive(PartialEq)]
struct Stamp {
    inode: u64,
    bytes: u64,
    modified: SystemTime,
}

impl Stamp {
    fn of(path: &Path) -> io::Result<Stamp> {
        // NFS asks its server about an open file, but answers for a path from its cache.
        let metadata = File::open(path)?.metadata()?;
        Ok(Stamp {
            inode: metadata.ino(),
            bytes: metadata.len(),
            modified: metadata.modified()?,
        })
    }
}

pub struct Store {
    dir: PathBuf,
    /// The records as `all` last read them, by id. Few change between two calls.
    cache: RefCell<HashMap<String, (Stamp, Rc<Finding>)>>,
    /// The ids that were renamed or merged away through this value.
    pub(super) moves: RefCell<HashMap<String, Move>>,
}

/// What became of an id that is gone.
#[derive(Clone, Debug)]
pub struct Move {
    /// The id that took its place.
    pub to: String,
    /// Why it was merged into that finding; `None` if it was only renamed.
    pub reason: Option<MergeReason>,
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
            cache: RefCell::default(),
            moves: RefCell::default(),
        }
    }

    pub fn folder(&self, id: &str) -> PathBuf {
        folder(&self.dir, id)
    }

    /// The findings, the most important first.
    pub fn list(&self) -> Result<Vec<Finding>> {
        let all = self.all()?.into_iter();
        let listed = all.filter(|finding| finding.spot_check_of.is_none());
        Ok(listed.map(Rc::unwrap_or_clone).collect())
    }

    /// Like `list`, with the spot checks.
    pub(super) fn all(&self) -> Result<Vec<Rc<Finding>>> {
        let mut cached = self.cache.take();
        let mut findings = Vec::new();
        for id in self.ids()? {
            let stamp = Stamp::of(&self.folder(&id).join(RECORD)).ok();
            let finding = match cached.remove(&id) {
                Some((old, finding)) if Some(&old) == stamp.as_ref() => Some(finding),
                _ => self.get(&id)?.map(Rc::new),
            };
            if let Some(entry) = stamp.zip(finding.clone()) {
                self.cache.borrow_mut().insert(id, entry);
            }
            findings.extend(finding);
        }
        // The sort is stable, so the ids break ties.
        findings.sort_by_key(|finding| {
            (
                finding.is_old(),
                finding.rank(),
                finding.kind,
                !finding.plain,
                finding.tier,
                finding.caveat(),
            )
        });
        Ok(findings)
    }

    /// The findings that `list` leaves out because they cannot be read.
    pub fn find_damaged(&self) -> Result<Vec<Damaged>> {
        let mut damaged = Vec::new();
        for id in self.ids()? {
            if let Entry::Damaged(reason) = self.entry(&id)? {
                let folder = self.folder(&id);
                damaged.push(Damaged { id, reason, folder });
            }
        }
        Ok(damaged)
    }

    fn ids(&self) -> Result<Vec<String>> {
        let root = self.dir.join(FINDINGS);
        if !root.exists() {
            return Ok(Vec::new());
        }
        let mut ids = names(&root)?;
        ids.retain(|name| !name.starts_with('.'));
        Ok(ids)
    }

    /// `None` if there is no such finding, or it is damaged.
    pub fn get(&self, id: &str) -> Result<Option<Finding>> {
        Ok(match self.entry(id)? {
            Entry::Finding(finding) => Some(*finding),
            Entry::Damaged(_) | Entry::Absent => None,
        })
    }

    fn entry(&self, id: &str) -> Result<Entry> {
        Entry::read(&self.folder(id), id)
    }

    pub fn repro(&self, finding: &Finding) -> Result<String> {
        repro(&self.dir, finding)
    }

    pub fn writer(&self) -> Result<Writer<'_>> {
        fs::create_dir_all(self.dir.join(FINDINGS))?;
        let lock = Lock::exclusive(&self.dir.join(LOCK))
            .with_context(|| format!("cannot lock {}", self.dir.display()))?;
        Ok(Writer {
            store: self,
            _lock: lock,
        })
    }

    /// The sole right to work on a finding; `None` if another has it, or the finding is gone.
    pub fn claim(&self, id: &str) -> Result<Option<Lock>> {
        match Lock::try_exclusive(&self.folder(id).join(LOCK)) {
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
    pub(super) fn scratch(&self) -> Result<tempfile::TempDir> {
        let folder = tempfile::Builder::new().prefix(DRAFT).tempdir_in(&self.dir);
        folder.with_context(|| format!("cannot write in {}", self.dir.display()))
    }
}

impl Writer<'_> {
    /// Saves a new finding, with the texts of its original and its smallest input.
    pub fn create(&self, finding: &Finding, original: &str, repro: &str) -> Result<()> {
        let scratch = self.store.scratch()?;
        let draft = scratch.path().join("draft");
        write_finding(&draft, finding, original, repro)?;
        // The id may be taken by the same finding from another machine, which NFS has yet to show here.
        self.move_into_place(&draft, &finding.id)?;
        Ok(())
    }

    /// Changes a finding's record and report. `None` if it is gone.
    pub fn update(&self, id: &str, change: impl FnOnce(&mut Finding)) -> Result<Option<Finding>> {
        let Some(mut finding) = self.store.get(id)? else {
            return Ok(None);
        };
        change(&mut finding);
        let repro = self.store.repro(&finding)?;
        write_record(&self.store.folder(id), &finding, &repro)?;
        Ok(Some(finding))
    }

    /// Gives a finding another id. False if that id is taken.
    pub fn rename(&self, id: &str, to: &str) -> Result<bool> {
        let moved = self.move_into_place(&self.store.folder(id), to)?;
        if moved {
            self.update(to, |_| {})?;
            self.note_move(id, to, None);
        }
        Ok(moved)
    }

    pub(super) fn note_move(&self, from: &str, to: &str, reason: Option<MergeReason>) {
        let mut moves = self.store.moves.borrow_mut();
        moves.remove(to);
        moves.insert(
            from.into(),
            Move {
                to: to.into(),
                reason,
            },
        );
    }

    /// Makes the folder `from` the finding `id`. False if a sound finding has that id; a damaged one makes way.
    pub(super) fn move_into_place(&self, from: &Path, id: &str) -> Result<bool> {
        if let Entry::Damaged(_) = self.store.entry(id)? {
            self.set_aside(id)?;
        }
        let to = self.store.folder(id);
        match fs::rename(from, &to) {
            Ok(()) => Ok(true),
            Err(error) if error.kind() == ErrorKind::DirectoryNotEmpty => Ok(false),
            Err(error) => Err(error).with_context(|| format!("cannot save {}", to.display())),
        }
    }

    /// Moves a finding's folder out of the store, and gives its new place.
    fn set_aside(&self, id: &str) -> Result<PathBuf> {
        let aside = self.store.dir.join(SET_ASIDE);
        let mut place = aside.join(id);
        let mut copy = 0;
        while place.exists() {
            copy += 1;
            place = aside.join(format!("{copy}-{id}"));
        }
        fs::create_dir_all(&aside)
            .and_then(|()| fs::rename(self.store.folder(id), &place))
            .with_context(|| format!("cannot move finding {id} to {}", aside.display()))?;
        Ok(place)
    }
}

/// `None` if no file is at `path`.
fn read_if_present(path: &Path) -> io::Result<Option<Vec<u8>>> {
    use ErrorKind::{IsADirectory, NotADirectory, NotFound};
    match reread_if_stale(|| fs::read(path)) {
        Err(error) if matches!(error.kind(), NotFound | NotADirectory | IsADirectory) => Ok(None),
        bytes => bytes.map(Some),
    }
}

/// Makes the folder of a new finding.
pub(super) fn write_finding(
    folder: &Path,
    finding: &Finding,
    original: &str,
    repro: &str,
) -> Result<()> {
    fs::create_dir(folder)?;
    write_atomic(&folder.join(&finding.original.file), original)?;
    write_atomic(&folder.join(&finding.repro.file), repro)?;
    write_record(folder, finding, repro)
}

/// Writes `finding.json`, and `report.md`, which quotes `repro`.
pub(super) fn write_record(folder: &Path, finding: &Finding, repro: &str) -> Result<()> {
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
    fn findings_sort_by_rank_then_severity_and_strays_are_ignored() {
        let dir = tempfile::tempdir().unwrap();
        assert_eq!(list(dir.path()).unwrap(), []);
        let store = Store::at(dir.path());
        let sorted = [
            Finding {
                plain: true,
                ..Finding::example("invalid-model: plain {}")
            },
            Finding {
                plain: true,
                ..Finding::example("crash: plain")
            },
            Finding::example("wrong-unsat: z {}"),
            Finding::example("invalid-model: a {}"),
            Finding::example("crash: a"),
            Finding {
                tier: Tier::Experimental,
                ..Finding::example("wrong-unsat: a {}")
            },
        ];
        sorted
            .iter()
            .rev()
            .for_each(|finding| store.writer().unwrap().create(finding, "", "").unwrap());
        fs::write(store.folder("notes.txt"), "mine").unwrap();
        fs::create_dir(store.folder("my-notes")).unwrap();
        assert_eq!(list(dir.path()).unwrap(), sorted);
        assert!(store.find_damaged().unwrap().is_empty());
    }

    #[test]
    fn a_claim_is_exclusive_until_dropped() {
        let dir = tempfile::tempdir().unwrap();
        let store = Store::at(dir.path());
        let finding = Finding::example("crash: a");
        assert!(store.claim(&finding.id).unwrap().is_none());
        store.writer().unwrap().create(&finding, "", "").unwrap();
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
        assert!(set_aside_damaged(dir.path()).is_err() && folder(dir.path(), "x").exists());
    }

    #[test]
    fn a_damaged_finding_hides_no_other_and_makes_way_when_its_bug_is_met_again() {
        let damages: [(&str, Option<&[u8]>); 6] = [
            (RECORD, None),
            (RECORD, Some(b"")),
            (RECORD, Some(b"{}")),
            ("repro.smt2", None),
            ("repro.smt2", Some(b"")),
            ("repro.smt2", Some(b"\xff")),
        ];
        for (file, content) in damages {
            let dir = tempfile::tempdir().unwrap();
            let store = Store::at(dir.path());
            let mut findings = ["crash: a", "hang: b"].map(Finding::example);
            findings[0].repro.bytes = 1;
            let create = |finding| store.writer().unwrap().create(finding, "x", "x").unwrap();
            findings.iter().for_each(create);
            let id = &findings[0].id;
            let path = store.folder(id).join(file);
            match content {
                Some(bytes) => fs::write(path, bytes).unwrap(),
                None => fs::remove_file(path).unwrap(),
            }
            assert_eq!(list(dir.path()).unwrap(), findings[1..]);
            let damaged = store.find_damaged().unwrap();
            assert!(matches!(&damaged[..], [one] if one.id == *id && one.reason.contains(file)));

            create(&findings[0]);
            assert_eq!(list(dir.path()).unwrap(), findings);
            assert!(
                dir.path()
                    .join(SET_ASIDE)
                    .join(id)
                    .join("original.smt2")
                    .exists()
            );
        }
    }
}
