//! Makes temporary folders that do not pile up when their owners are killed.

use super::files::Lock;
use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

const PREFIX: &str = "squall-scratch-";
const LOCK: &str = ".owner";
/// A folder is removed only at this age, since a younger one may not have been locked yet.
const MIN_AGE: Duration = Duration::from_secs(10);

/// A temporary folder. It is removed when it is dropped, or else by the next Squall that needs one.
pub struct Scratch {
    folder: tempfile::TempDir,
    _owner: Lock,
}

impl Scratch {
    pub fn new() -> io::Result<Scratch> {
        // With a `Once`, a child that is forked during the sweep would wait for ever.
        static SWEPT: AtomicBool = AtomicBool::new(false);
        if !SWEPT.swap(true, Ordering::Relaxed) {
            sweep(&std::env::temp_dir(), MIN_AGE);
        }
        let folder = tempfile::Builder::new().prefix(PREFIX).tempdir()?;
        Ok(Scratch {
            _owner: Lock::exclusive(&folder.path().join(LOCK))?,
            folder,
        })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

/// Removes the scratch folders in `parent` whose owners are gone.
fn sweep(parent: &Path, min_age: Duration) {
    for entry in parent.read_dir().into_iter().flatten().flatten() {
        let lock = entry.path().join(LOCK);
        let is_abandoned = entry.file_name().to_string_lossy().starts_with(PREFIX)
            && file_age(&lock).is_some_and(|age| age >= min_age)
            && Lock::try_exclusive(&lock).is_ok_and(|lock| lock.is_some());
        if is_abandoned {
            let _ = std::fs::remove_dir_all(entry.path());
        }
    }
}

/// The time since a regular file was last changed. A symbolic link has none.
fn file_age(path: &Path) -> Option<Duration> {
    let metadata = path
        .symlink_metadata()
        .ok()
        .filter(|metadata| metadata.is_file())?;
    metadata.modified().ok()?.elapsed().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_folder_whose_owner_is_gone_is_swept() {
        let parent = tempfile::tempdir().unwrap();
        let folders = ["squall-scratch-live", "squall-scratch-dead", "other"]
            .map(|name| parent.path().join(name));
        let mut owners = Vec::from_iter(folders.iter().map(|folder| {
            std::fs::create_dir(folder).unwrap();
            Lock::exclusive(&folder.join(LOCK)).unwrap()
        }));
        owners.truncate(1);
        sweep(parent.path(), Duration::ZERO);
        assert_eq!(folders.map(|folder| folder.exists()), [true, false, true]);
    }
}
