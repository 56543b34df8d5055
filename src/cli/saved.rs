//! Opens the saved findings that a path names: those of a campaign directory, or the one in a finding's folder.

use super::options::SolverArguments;
use super::{CommandError, FamilyId, usage, warn};
use crate::base::Family;
use crate::campaign::Directory;
use crate::triage::{self, Damaged, Finding, Store};
use crate::trial::{SolverFamily, Solvers};
use anyhow::{Result, anyhow};
use std::path::{Path, PathBuf};

/// A finding, and where its files are.
pub struct Saved {
    pub finding: Finding,
    pub folder: PathBuf,
}

impl Saved {
    pub fn repro_path(&self) -> PathBuf {
        self.folder.join(&self.finding.repro.file)
    }

    /// The finding's smallest input.
    pub fn program<F: Family>(&self) -> Result<F::Program> {
        Ok(crate::base::read_program::<F>(&self.repro_path())?.0)
    }
}

/// The findings that a path names.
pub struct Selection {
    /// The path that the user gave.
    pub path: PathBuf,
    /// `None` for a finding's folder that was copied out of its campaign.
    pub directory: Option<Directory>,
    pub findings: Vec<Saved>,
    pub damaged: Vec<Damaged>,
    /// Whether the path named the whole campaign.
    pub is_whole: bool,
}

impl Selection {
    /// Whether `path` is a campaign directory or a finding's folder.
    pub fn is_at(path: &Path) -> bool {
        path.join("squall.json").exists()
            || triage::is_finding_folder(path)
            || merged_into(path).is_some()
    }

    /// Names each damaged finding on standard error.
    pub fn open(path: &Path) -> Result<Selection, CommandError> {
        let selection = if triage::is_finding_folder(path) {
            Selection::of_folder(path)
        } else if let Some(folder) = merged_into(path) {
            warn(format!(
                "{} was merged into {}",
                path.display(),
                folder.display()
            ));
            Selection::of_folder(&folder)
        } else {
            Selection::of_campaign(path)
        };
        let selection = selection.map_err(usage)?;
        selection.damaged.iter().for_each(warn);
        Ok(selection)
    }

    fn of_campaign(dir: &Path) -> Result<Selection> {
        let directory = Directory::open(dir)?;
        let store = Store::at(dir);
        let with_folder = |finding: Finding| Saved {
            folder: store.folder(&finding.id),
            finding,
        };
        Ok(Selection {
            path: dir.into(),
            findings: store.list()?.into_iter().map(with_folder).collect(),
            damaged: store.find_damaged()?,
            directory: Some(directory),
            is_whole: true,
        })
    }

    fn of_folder(path: &Path) -> Result<Selection> {
        let folder = path.canonicalize()?;
        let id = folder.file_name().unwrap_or_default().to_string_lossy();
        let campaign = folder.ancestors().nth(2);
        let campaign =
            campaign.filter(|dir| triage::folder(dir, &id) == folder && Selection::is_at(dir));
        let mut selection = Selection {
            path: path.into(),
            directory: campaign.map(Directory::open).transpose()?,
            findings: Vec::new(),
            damaged: Vec::new(),
            is_whole: false,
        };
        match triage::read_folder(&folder)? {
            Ok(finding) => selection.findings.push(Saved { finding, folder }),
            Err(damaged) => selection.damaged.push(damaged),
        }
        Ok(selection)
    }

    /// The finding, for a command that takes exactly one.
    pub fn single(&self) -> Result<&Saved, CommandError> {
        match &self.findings[..] {
            _ if self.is_whole => Err(usage(anyhow!(
                "name one finding's folder, not the whole campaign"
            ))),
            [saved] => Ok(saved),
            _ => Err(anyhow!("the finding cannot be read").into()),
        }
    }

    pub fn family(&self) -> FamilyId {
        match (&self.directory, self.findings.first()) {
            (Some(directory), _) => FamilyId::of_directory(directory),
            (None, Some(saved)) => FamilyId::of_file(&saved.repro_path(), b""),
            (None, None) => FamilyId::Smt,
        }
    }

    /// The user's `--target`, or else the solver that the findings were made with.
    fn target(&self, arguments: &SolverArguments) -> String {
        let of_campaign = || self.directory.as_ref().map(Directory::target);
        let of_finding = || Some(self.findings.first()?.finding.target.clone());
        let target = arguments
            .target
            .clone()
            .or_else(of_campaign)
            .or_else(of_finding);
        target.unwrap_or_default()
    }

    pub fn solvers<F: SolverFamily>(
        &self,
        arguments: &SolverArguments,
    ) -> Result<Solvers<F>, CommandError> {
        arguments.open(&self.target(arguments), &self.path)
    }
}

/// If `path` was a finding's folder, the folder of the finding that now has it as a variant.
pub fn merged_into(path: &Path) -> Option<PathBuf> {
    let id = path.file_name()?.to_str().filter(|_| !path.exists())?;
    let neighbours = std::fs::read_dir(path.parent()?).ok()?;
    let mut folders = neighbours.flatten().map(|entry| entry.path());
    folders.find(|folder| triage::is_finding_folder(&triage::variant_folder(folder, id)))
}

/// Names each damaged finding of the campaign directory `dir` on standard error.
pub fn warn_of_damage(dir: &Path) -> Result<(), CommandError> {
    Store::at(dir)
        .find_damaged()
        .map_err(usage)?
        .iter()
        .for_each(warn);
    Ok(())
}
