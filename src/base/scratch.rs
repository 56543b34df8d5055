//! Temporary folders that do not pile up when their owners are killed.

use super::files::Lock;
use std::io;
use std::path::Path;
use std::sync::Once;
use std::time::Duration;

const PREFIX: &str = "squall-scratch-";
const LOCK: &str = ".owner";
/// A younger folder may not have been locked yet.
const SETTLED: Duration = Duration::from_secs(10);

/// Removed when dropped, or else by the next Squall that needs one.
pub struct Scratch {
    folder: tempfile::TempDir,
    _owner: Lock,
}

impl Scratch {
    pub fn new() -> io::Result<Scratch> {
        static SWEPT: Once = Once::new();
        SWEPT.call_once(|| sweep(&std::env::temp_dir(), SETTLED));
        let folder = tempfile::Builder::new().prefix(PREFIX).tempdir()?;
        Ok(Scratch {
            _owner: Lock::sole(&folder.path().join(LOCK))?,
            folder,
        })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

fn sweep(parent: &Path, settled: Duration) {
    for entry in parent.read_dir().into_iter().flatten().flatten() {
        let (ours, lock) = (
            entry.file_name().to_string_lossy().starts_with(PREFIX),
            entry.path().join(LOCK),
        );
        let old = || {
            Some(
                lock.symlink_metadata()
                    .ok()
                    .filter(|about| about.is_file())?
                    .modified()
                    .ok()?
                    .elapsed()
                    .ok()?
                    >= settled,
            )
        };
        if ours && old() == Some(true) && Lock::try_sole(&lock).is_ok_and(|lock| lock.is_some()) {
            let _ = std::fs::remove_dir_all(entry.path());
        }
    }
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
            Lock::sole(&folder.join(LOCK)).unwrap()
        }));
        owners.truncate(1);
        sweep(parent.path(), Duration::ZERO);
        assert_eq!(folders.map(|folder| folder.exists()), [true, false, true]);
    }
}
