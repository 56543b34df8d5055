//! Writes, lists and locks files that other processes and other machines may read at any moment.
//!
//! It relies only on what holds on NFS too: renaming within a folder, and locks on files that are open for writing.

use anyhow::{Context, Result};
use rustix::fs::{AtFlags, CWD, Mode, OFlags};
use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::os::fd::AsRawFd;
use std::path::Path;

/// The prefix of a file or folder that is still being written, and will be renamed into place.
pub const DRAFT: &str = ".squall-draft-";

/// Writes under a draft's name and renames it into place, so that no one sees half a file.
pub fn write_atomic(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    let bytes = bytes.as_ref();
    let mut drafts = tempfile::Builder::new();
    let folder = path
        .parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .unwrap_or(Path::new("."));
    // Where the file system allows it, the file has no name until it is whole, so a kill leaves no part of it.
    let write_unnamed = |draft: &Path| {
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        let mut file = File::from(rustix::fs::open(folder, flags, Mode::from_raw_mode(0o666))?);
        file.write_all(bytes)?;
        let open = format!("/proc/self/fd/{}", file.as_raw_fd());
        Ok(rustix::fs::linkat(
            CWD,
            open,
            CWD,
            draft,
            AtFlags::SYMLINK_FOLLOW,
        )?)
    };
    let write_named = |draft: &Path| {
        let mut file = File::create_new(draft)?;
        // NFS tells of a full disk only when the data reaches its server.
        file.write_all(bytes)
            .and_then(|()| file.sync_data())
            .inspect_err(|_| _ = fs::remove_file(draft))
    };
    let draft = drafts
        .prefix(DRAFT)
        .rand_bytes(12)
        .make_in(folder, |draft| {
            write_unnamed(draft).or_else(|_: io::Error| write_named(draft))
        });
    draft
        .and_then(|draft| Ok(draft.persist(path)?))
        .with_context(|| format!("cannot write {}", path.display()))
}

/// Runs `read` again if another machine replaced the file meanwhile.
pub fn reread_if_stale<T>(mut read: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    let stale = |result: &io::Result<T>| {
        result
            .as_ref()
            .is_err_and(|e| e.kind() == ErrorKind::StaleNetworkFileHandle)
    };
    (0..4)
        .map(|_| read())
        .find(|result| !stale(result))
        .unwrap_or_else(read)
}

/// A folder's files in order, without drafts and what NFS keeps of deleted files.
pub fn names(folder: &Path) -> Result<Vec<String>> {
    let entries =
        fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))?;
    let all = entries
        .flatten()
        .map(|entry| entry.file_name().to_string_lossy().into_owned());
    let mut names: Vec<String> = all
        .filter(|name| !name.starts_with(DRAFT) && !name.starts_with(".nfs"))
        .collect();
    names.sort();
    Ok(names)
}

/// A lock on a file, which the kernel releases when its process dies.
pub struct Lock(File);

impl Lock {
    /// Takes an exclusive lock, and waits for it if need be.
    pub fn exclusive(path: &Path) -> io::Result<Lock> {
        let lock = Lock::open(path)?;
        lock.0.lock().map(|()| lock)
    }

    /// Takes an exclusive lock. Gives `None` if another process has a lock.
    pub fn try_exclusive(path: &Path) -> io::Result<Option<Lock>> {
        let lock = Lock::open(path)?;
        match lock.0.try_lock() {
            Ok(()) => Ok(Some(lock)),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error),
        }
    }

    /// Takes a shared lock, and waits while another process has an exclusive one.
    pub fn shared(path: &Path) -> io::Result<Lock> {
        let lock = Lock::open(path)?;
        lock.0.lock_shared().map(|()| lock)
    }

    fn open(path: &Path) -> io::Result<Lock> {
        File::options()
            .create(true)
            .read(true)
            .append(true)
            .open(path)
            .map(Lock)
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // Closing is not enough: a process forked meanwhile shares the lock.
        let _ = self.0.unlock();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_write_replaces_the_file_and_leaves_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        ["old", "new"]
            .iter()
            .for_each(|text| write_atomic(&folder.path().join("a"), text).unwrap());
        assert_eq!(fs::read_to_string(folder.path().join("a")).unwrap(), "new");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[test]
    fn only_a_stale_handle_is_read_again() {
        for (kind, expected) in [
            (ErrorKind::StaleNetworkFileHandle, Some(7)),
            (ErrorKind::NotFound, None),
        ] {
            let mut results = vec![Ok(7), Err(kind.into())];
            assert_eq!(reread_if_stale(|| results.pop().unwrap()).ok(), expected);
        }
    }
}
