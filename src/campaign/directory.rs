//! The campaign directory: all that workers share. Files are named by content and renamed into place.

use crate::base::{Family, Lock, names, write_atomic};
use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use std::fs;
use std::path::{Path, PathBuf};

/// The version of the directory's layout and of its JSON files.
pub const FORMAT: u32 = 1;
const MANIFEST: &str = "squall.json";
/// Whoever works in the directory shares a lock on this.
const PRESENCE: &str = ".present.lock";
/// How many inputs of one sort `aside/` keeps.
const ASIDE_EACH: usize = 20;

/// Says whose directory this is.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Manifest {
    pub format: u32,
    pub target: String,
    pub family: String,
}

#[derive(Clone, Debug)]
pub struct Directory {
    pub root: PathBuf,
    pub manifest: Manifest,
}

impl Directory {
    /// Opens the campaign in `root`.
    pub fn open(root: &Path) -> Result<Directory> {
        let path = root.join(MANIFEST);
        let text = fs::read(&path)
            .with_context(|| format!("{} is no campaign directory: {MANIFEST}", root.display()))?;
        let json: serde_json::Value =
            serde_json::from_slice(&text).with_context(|| path.display().to_string())?;
        let format = json["format"].as_u64().unwrap_or(0);
        ensure!(
            format <= FORMAT.into(),
            "{} has format {format}, from a newer Squall than this",
            root.display()
        );
        Ok(Directory {
            root: root.into(),
            manifest: serde_json::from_value(json).with_context(|| path.display().to_string())?,
        })
    }

    /// Opens this target's campaign, or starts one in a new or empty folder. Any other folder is left untouched.
    pub fn claim(root: &Path, target: &str, family: &str) -> Result<Directory> {
        let manifest = Manifest {
            format: FORMAT,
            target: target.into(),
            family: family.into(),
        };
        fs::create_dir_all(root).with_context(|| format!("cannot create {}", root.display()))?;
        let files = names(root)?;
        if files.is_empty() {
            write_atomic(
                &root.join(MANIFEST),
                serde_json::to_string_pretty(&manifest)? + "\n",
            )?;
        } else if !files.iter().any(|name| name == MANIFEST) {
            bail!(
                "{} holds other files, such as {}; choose another --out",
                root.display(),
                files[0]
            );
        }
        let directory = Directory::open(root)?;
        let Manifest { target, family, .. } = &directory.manifest;
        ensure!(
            directory.manifest == manifest,
            "{} belongs to {target} ({family}); choose another --out",
            root.display()
        );
        for folder in [
            directory.corpus(),
            directory.workers(),
            root.join("findings"),
        ] {
            fs::create_dir_all(&folder)
                .with_context(|| format!("cannot create {}", folder.display()))?;
        }
        Ok(directory)
    }

    /// Keeps housekeeping away for as long as the lock lives.
    pub fn enter(&self) -> Result<Lock> {
        Lock::shared(&self.root.join(PRESENCE))
            .with_context(|| format!("cannot lock {}", self.root.display()))
    }

    /// The directory to ourselves; `None` if anyone is at work in it.
    pub fn alone(&self) -> Result<Option<Lock>> {
        Lock::try_sole(&self.root.join(PRESENCE))
            .with_context(|| format!("cannot lock {}", self.root.display()))
    }

    pub fn corpus(&self) -> PathBuf {
        self.root.join("corpus")
    }

    /// Each worker's journal and counts.
    pub fn workers(&self) -> PathBuf {
        self.root.join("workers")
    }

    /// Saves a corpus entry, and gives its name.
    pub fn store<F: Family>(&self, program: &F::Program) -> Result<String> {
        let (name, text) = named::<F>(program);
        write_atomic(&self.corpus().join(&name), text)?;
        Ok(name)
    }

    /// Keeps the first few inputs that ended for this reason, though they are no findings.
    pub fn set_aside<F: Family>(&self, reason: &str, program: &F::Program) -> Result<()> {
        let folder = self.aside(reason)?;
        if names(&folder)?.len() >= ASIDE_EACH {
            return Ok(());
        }
        let (name, text) = named::<F>(program);
        write_atomic(&folder.join(name), text)
    }

    /// Moves an entry or a finding that cannot be read out of the way.
    pub fn discard(&self, path: &Path) -> Result<()> {
        let folder = self.aside("damaged")?;
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let mut places = (0..).map(|copy| {
            folder.join(if copy == 0 {
                name.to_string()
            } else {
                format!("{copy}-{name}")
            })
        });
        // Another worker may have moved it first.
        let _ = places
            .find(|place| !place.exists())
            .map(|place| fs::rename(path, place));
        Ok(())
    }

    fn aside(&self, reason: &str) -> Result<PathBuf> {
        let folder = self.root.join("aside").join(reason);
        fs::create_dir_all(&folder)
            .with_context(|| format!("cannot create {}", folder.display()))?;
        Ok(folder)
    }
}

/// Stands for an entry's name where all of them must be kept in memory.
pub fn digest(name: &str) -> u64 {
    xxhash_rust::xxh3::xxh3_64(name.as_bytes())
}

/// The file name and text of a program.
pub fn named<F: Family>(program: &F::Program) -> (String, String) {
    let text = F::print(program);
    (
        format!(
            "{:016x}.{}",
            xxhash_rust::xxh3::xxh3_64(text.as_bytes()),
            F::extension(program)
        ),
        text,
    )
}
