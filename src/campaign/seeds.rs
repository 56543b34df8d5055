//! Finds the user's seed files, and the starter seeds in the binary.

use super::{Directory, Stats};
use crate::base::{Context, Family, NoReference, Reference, parse_named, read_program};
use anyhow::{Result, anyhow, bail};
use include_dir::{Dir, include_dir};
use std::path::{Path, PathBuf};

static STARTERS: Dir = include_dir!("$CARGO_MANIFEST_DIR/corpus/seeds");

#[derive(Clone, Debug)]
pub enum Seed {
    File(PathBuf),
    /// An entry of another campaign on this release of the solver. It keeps its options and calls, if they suit.
    Borrowed(PathBuf),
    Starter(&'static include_dir::File<'static>),
}

impl Seed {
    pub fn path(&self) -> &Path {
        match self {
            Seed::File(path) | Seed::Borrowed(path) => path,
            Seed::Starter(file) => file.path(),
        }
    }

    /// An error names the file and says why it is of no use.
    pub fn adopt<F: Family>(
        &self,
        context: &Context,
        reference: &mut dyn Reference<F>,
    ) -> Result<F::Program> {
        let (program, _) = match self {
            Seed::File(path) | Seed::Borrowed(path) => read_program::<F>(path)?,
            Seed::Starter(file) => parse_named::<F>(file.path(), file.contents())?,
        };
        let suits = || {
            F::validate(&program, context.profile).is_ok()
                && F::traits(&program, context.profile).tier <= context.tier
        };
        if matches!(self, Seed::Borrowed(_)) && context.logic.is_none() && suits() {
            return Ok(program);
        }
        let adopted = F::adopt(program, context, reference);
        let valid =
            adopted.and_then(|program| F::validate(&program, context.profile).map(|()| program));
        valid.map_err(|reason| anyhow!("{}: {reason}", self.path().display()))
    }
}

/// The starter seeds, then the files under `paths`. A path without one usable seed is an error.
pub fn find<F: Family>(paths: &[PathBuf], context: &Context) -> Result<Vec<Seed>> {
    let mut seeds: Vec<Seed> = STARTERS
        .get_dir(F::NAME)
        .into_iter()
        .flat_map(Dir::files)
        .map(Seed::Starter)
        .collect();
    for path in paths {
        let found = Directory::open(path)
            .map_or_else(|_| files::<F>(path), |other| borrowed::<F>(&other, context))?;
        let mut attempts = found
            .iter()
            .map(|seed| seed.adopt::<F>(context, &mut NoReference));
        match attempts.next() {
            None => bail!(
                "{} has no seed: no file in it ends in .{}",
                path.display(),
                F::EXTENSIONS.join(" or .")
            ),
            Some(Err(first)) if attempts.all(|attempt| attempt.is_err()) => {
                bail!(
                    "{} has no usable seed; the first of {} is {first:#}",
                    path.display(),
                    found.len()
                )
            }
            Some(_) => seeds.extend(found),
        }
    }
    Ok(seeds)
}

/// The corpus of another campaign, without its findings.
fn borrowed<F: Family>(other: &Directory, context: &Context) -> Result<Vec<Seed>> {
    let kin = Stats::read(&other.root).is_ok_and(|stats| stats.version == context.profile.version)
        && other
            .manifest
            .target
            .split([':', ','])
            .next()
            .is_some_and(|word| word.eq_ignore_ascii_case(&context.profile.solver))
        && !context.profile.options.is_empty();
    let mark = |seed: Seed| {
        if kin {
            Seed::Borrowed(seed.path().into())
        } else {
            seed
        }
    };
    Ok(files::<F>(&other.corpus())?.into_iter().map(mark).collect())
}

/// A file that the user names counts whatever its extension. Hidden files in a folder do not.
fn files<F: Family>(path: &Path) -> Result<Vec<Seed>> {
    let visible = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let mut found = Vec::new();
    for entry in walkdir::WalkDir::new(path)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(visible)
    {
        match entry {
            Ok(entry)
                if entry.file_type().is_file()
                    && (entry.depth() == 0 || has_extension::<F>(entry.path())) =>
            {
                found.push(Seed::File(entry.into_path()));
            }
            Ok(_) => {}
            Err(error) if error.depth() == 0 => bail!("cannot read seeds: {error}"),
            // It is skipped later, with its reason.
            Err(error) => found.extend(error.path().map(|path| Seed::File(path.into()))),
        }
    }
    Ok(found)
}

pub fn has_extension<F: Family>(path: &Path) -> bool {
    path.extension().is_some_and(|extension| {
        F::EXTENSIONS
            .iter()
            .any(|known| extension.eq_ignore_ascii_case(known))
    })
}
