//! Finds the user's seed files, and the seeds that are built into the binary.

use crate::base::{
    Context, Family, NoReference, Reference, STANDARD_INPUT, parse_named, read_input, read_program,
    uncompressed_name,
};
use crate::campaign::stats::Stats;
use crate::campaign::store::Directory;
use anyhow::{Result, anyhow, bail};
use include_dir::{Dir, include_dir};
use std::path::{Path, PathBuf};
use xxhash_rust::xxh3::xxh3_64_with_seed;

static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/corpus/seeds");

#[derive(Debug)]
pub struct Seed {
    pub path: PathBuf,
    /// Identifies a user's seed from run to run, even if its folder has moved. A built-in seed has no id.
    pub id: Option<u64>,
    origin: SeedOrigin,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum SeedOrigin {
    File,
    /// An entry of another campaign on this release of the solver. It keeps its options and calls, if they suit.
    SameSolver,
    BuiltIn(&'static [u8]),
}

impl Seed {
    /// A file at or below `root`, the path that the user gave. Its id comes from its size and its path from there on.
    fn file(root: &Path, path: PathBuf, origin: SeedOrigin) -> Seed {
        let below_root = path
            .strip_prefix(root)
            .ok()
            .filter(|rest| !rest.as_os_str().is_empty());
        let name = below_root
            .map(Path::as_os_str)
            .or(path.file_name())
            .unwrap_or_default();
        let size = path.metadata().map_or(0, |file| file.len());
        Seed {
            id: Some(xxh3_64_with_seed(name.as_encoded_bytes(), size)),
            path,
            origin,
        }
    }

    /// Reads the seed and readies it for this campaign. An error names the file and says why it is of no use.
    pub fn adopt<F: Family>(
        &self,
        context: &Context,
        reference: &mut dyn Reference<F>,
    ) -> Result<F::Program> {
        let (program, _) = match self.origin {
            SeedOrigin::File | SeedOrigin::SameSolver => read_program::<F>(&self.path)?,
            SeedOrigin::BuiltIn(text) => parse_named::<F>(&self.path, text)?,
        };
        let suits_as_it_is = self.origin == SeedOrigin::SameSolver
            && context.logic.is_none()
            && F::validate(&program, context.profile).is_ok()
            && F::features(&program, context.profile).tier <= context.tier;
        if suits_as_it_is {
            return Ok(program);
        }
        let adopted = F::adopt(program, context, reference);
        let valid =
            adopted.and_then(|program| F::validate(&program, context.profile).map(|()| program));
        valid.map_err(|reason| anyhow!("{}: {reason}", self.path.display()))
    }
}

/// Gives the built-in seeds, and then the files under `paths`. A path without one usable seed is an error.
pub fn find<F: Family>(paths: &[PathBuf], context: &Context) -> Result<Vec<Seed>> {
    let built_in = BUILT_IN.get_dir(F::NAME).into_iter().flat_map(Dir::files);
    let mut seeds = Vec::from_iter(built_in.map(|file| Seed {
        path: file.path().into(),
        id: None,
        origin: SeedOrigin::BuiltIn(file.contents()),
    }));
    for path in paths {
        let found = match Directory::open(path) {
            Ok(other) => files::<F>(&other.corpus(), origin_of_entries(&other, context))?,
            Err(_) => files::<F>(path, SeedOrigin::File)?,
        };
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

/// Tells whether another campaign's entries were made for this release of this solver, with its options.
fn origin_of_entries(other: &Directory, context: &Context) -> SeedOrigin {
    let profile = context.profile;
    let solver = other
        .manifest
        .target
        .split([':', ','])
        .next()
        .unwrap_or_default();
    let is_same = solver.eq_ignore_ascii_case(&profile.solver)
        && Stats::read(&other.root).is_ok_and(|stats| stats.version == profile.version)
        && !profile.options.is_empty();
    if is_same {
        SeedOrigin::SameSolver
    } else {
        SeedOrigin::File
    }
}

/// A file that the user names counts whatever its extension. Hidden files in a folder do not count.
fn files<F: Family>(root: &Path, origin: SeedOrigin) -> Result<Vec<Seed>> {
    if root == STANDARD_INPUT {
        let id = Some(xxh3_64_with_seed(&read_input(root)?, 0));
        let path = root.into();
        return Ok(vec![Seed { path, id, origin }]);
    }
    let is_visible = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let walk = walkdir::WalkDir::new(root)
        .follow_links(true)
        .sort_by_file_name();
    let mut paths = Vec::new();
    for entry in walk.into_iter().filter_entry(is_visible) {
        match entry {
            Ok(entry)
                if entry.file_type().is_file()
                    && (entry.depth() == 0 || has_extension::<F>(entry.path())) =>
            {
                paths.push(entry.into_path());
            }
            Ok(_) => {}
            Err(error) if error.depth() == 0 => bail!("cannot read seeds: {error}"),
            // A file that cannot be read is skipped when its turn comes, and the summary gives the reason.
            Err(error) => paths.extend(error.path().map(PathBuf::from)),
        }
    }
    Ok(paths
        .into_iter()
        .map(|path| Seed::file(root, path, origin))
        .collect())
}

/// Whether a file's extension is one of this family's, before any that says that it is compressed.
pub fn has_extension<F: Family>(path: &Path) -> bool {
    uncompressed_name(path)
        .extension()
        .is_some_and(|extension| {
            F::EXTENSIONS
                .iter()
                .any(|known| extension.eq_ignore_ascii_case(known))
        })
}
