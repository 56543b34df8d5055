//! Files that other processes may read at any moment.

use anyhow::{Context, Result};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

/// Writes under a name that starts with `.tmp` and renames it into place, so that no one sees half a file.
pub fn write_atomic(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    let write = || -> std::io::Result<()> {
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        // The user's umask narrows this, as for any other file.
        let open_to_all = std::fs::Permissions::from_mode(0o666);
        let mut file = tempfile::Builder::new().permissions(open_to_all).tempfile_in(folder)?;
        file.write_all(bytes.as_ref())?;
        file.persist(path)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
