//! Opens and locks a campaign directory, and knows where its files are.

use super::manifest::Manifest;
use super::warn;
use crate::base::{Family, Lock, names, write_atomic};
use anyhow::{Context, Result, bail, ensure};
use std::fmt::Display;
use std::fs;
use std::path::{Path, PathBuf};
use xxhash_rust::xxh3::xxh3_64;

/// Every process that works in the directory holds a shared lock on this file.
const IN_USE_LOCK: &str = ".present.lock";
/// How many inputs each folder of `aside/` keeps.
const MAX_SET_ASIDE: usize = 20;
/// What file systems and version control leave in a folder that its owner thinks of as empty.
const PLACEHOLDERS: [&str; 4] = ["lost+found", ".gitkeep", ".keep", ".gitignore"];

#[derive(Clone, Debug)]
pub struct Directory {
    pub root: PathBuf,
    pub manifest: Manifest,
}

/// A program as the corpus stores it: as text, in a file that is named by the hash of that text.
pub struct EntryFile {
    pub name: String,
    pub text: String,
}

impl EntryFile {
    pub fn of<F: Family>(program: &F::Program) -> EntryFile {
        let text = F::print(program);
        let name = format!(
            "{:016x}.{}",
            xxh3_64(text.as_bytes()),
            F::extension(program)
        );
        EntryFile { name, text }
    }
}

/// Stands for an entry's name in sets that must hold a whole corpus in memory.
pub fn name_hash(name: &str) -> u64 {
    xxh3_64(name.as_bytes())
}

impl Directory {
    /// Opens the campaign in `root`.
    pub fn open(root: &Path) -> Result<Directory> {
        Ok(Directory {
            root: root.into(),
            manifest: Manifest::read(root)?,
        })
    }

    /// Opens this target's campaign, or starts one in a new or empty folder. Any other folder is left untouched.
    pub fn claim(root: &Path, target: &str, family: &str) -> Result<Directory> {
        create_folder(root)?;
        let wanted = Manifest::new(root, target, family)?;
        let files = files_in(root)?;
        if files.is_empty() {
            wanted.write(root)?;
        } else if !files.iter().any(|name| name == Manifest::FILE) {
            bail!(
                "{} holds other files, such as {}; choose another --out",
                root.display(),
                files[0]
            );
        }
        let mut directory = Directory::open(root)?;
        let stored = &directory.manifest;
        ensure!(
            stored.family == family
                && (stored.target == target || stored.is_same_target(root, target)),
            "{} belongs to {} ({}); choose another --out",
            root.display(),
            stored.target,
            stored.family
        );
        if stored.target == target && *stored != wanted {
            // The directory or the solver has moved.
            wanted.write(root)?;
            directory.manifest = wanted;
        }
        for folder in [
            directory.corpus(),
            directory.workers(),
            root.join("findings"),
        ] {
            create_folder(&folder)?;
        }
        Ok(directory)
    }

    /// The directory's target, spelled so that it opens from the current folder.
    pub fn target(&self) -> String {
        self.manifest.target_from_here(&self.root)
    }

    /// Marks the directory as in use, which keeps housekeeping away for as long as the lock lives.
    pub fn enter(&self) -> Result<Lock> {
        Lock::shared(&self.root.join(IN_USE_LOCK))
            .with_context(|| format!("cannot lock {}", self.root.display()))
    }

    /// Locks the directory for this process alone. Gives `None` if it is in use.
    pub fn try_exclusive(&self) -> Result<Option<Lock>> {
        Lock::try_exclusive(&self.root.join(IN_USE_LOCK))
            .with_context(|| format!("cannot lock {}", self.root.display()))
    }

    pub fn corpus(&self) -> PathBuf {
        self.root.join("corpus")
    }

    /// The names of the corpus's files, in order.
    pub fn entries(&self) -> Result<Vec<String>> {
        files_in(&self.corpus())
    }

    /// The folder of each worker's journal, counts and seed log.
    pub fn workers(&self) -> PathBuf {
        self.root.join("workers")
    }

    /// Saves a corpus entry, and gives its name.
    pub fn store<F: Family>(&self, program: &F::Program) -> Result<String> {
        let file = EntryFile::of::<F>(program);
        write_atomic(&self.corpus().join(&file.name), file.text)?;
        Ok(file.name)
    }

    /// Saves an input that is no finding in `aside/REASON`, unless that folder is full.
    pub fn set_aside<F: Family>(&self, reason: &str, program: &F::Program) -> Result<()> {
        let folder = self.aside(reason)?;
        if names(&folder)?.len() >= MAX_SET_ASIDE {
            return Ok(());
        }
        let file = EntryFile::of::<F>(program);
        write_atomic(&folder.join(file.name), file.text)
    }

    /// Moves a file that no longer parses to `aside/damaged`, and tells the user.
    pub fn set_aside_damaged(&self, path: &Path, cause: impl Display) {
        let shown = path.display();
        match self.move_to_damaged(path) {
            Ok(place) => warn(format_args!(
                "{shown} is damaged, and is now {}: {cause:#}",
                place.display()
            )),
            // Another process has moved it, and has said so.
            Err(_) if !path.exists() => {}
            Err(_) => warn(format_args!(
                "{shown} is damaged, and is ignored: {cause:#}"
            )),
        }
    }

    fn move_to_damaged(&self, path: &Path) -> Result<PathBuf> {
        let folder = self.aside("damaged")?;
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let mut place = folder.join(&*name);
        for copy in 1.. {
            if !place.exists() {
                break;
            }
            place = folder.join(format!("{copy}-{name}"));
        }
        fs::rename(path, &place)?;
        Ok(place)
    }

    fn aside(&self, reason: &str) -> Result<PathBuf> {
        let folder = self.root.join("aside").join(reason);
        create_folder(&folder)?;
        Ok(folder)
    }
}

fn create_folder(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))
}

fn files_in(folder: &Path) -> Result<Vec<String>> {
    let mut files = names(folder)?;
    files.retain(|name| !PLACEHOLDERS.contains(&name.as_str()));
    Ok(files)
}
