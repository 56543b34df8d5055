//! Loads a solver's shared library.

use super::counters::{Counters, announced_during};
use crate::process::between_forks;
use libloading::os::unix::{Library as Handle, RTLD_LOCAL, RTLD_NOW};
use std::collections::BTreeMap;
use std::ffi::c_void;
use std::path::Path;
use std::ptr::NonNull;
use std::sync::Mutex;

/// A loaded library. It is never unloaded, so its functions and counters never dangle.
pub struct Library {
    pub path: String,
    /// Its edge counters, if it was built with them.
    pub counters: Option<Counters>,
    handle: Handle,
}

impl Library {
    /// Loads a file, or a bare name from the system's search path.
    pub fn open(path: &str) -> Result<&'static Library, String> {
        // The loader and the library's constructors take locks of the C library, which a runner needs too.
        between_forks(|| Library::load(path))
    }

    fn load(path: &str) -> Result<&'static Library, String> {
        // A library announces its counters only the first time it is loaded.
        static OPENED: Mutex<BTreeMap<String, &'static Library>> = Mutex::new(BTreeMap::new());
        let path = std::fs::canonicalize(path)
            .map_or(path.to_string(), |path| path.to_string_lossy().into_owned());
        let mut opened = OPENED.lock().map_err(|error| error.to_string())?;
        if let Some(library) = opened.get(&path) {
            return Ok(library);
        }
        // SAFETY: loading runs the library's constructors, which the user asked for by naming it.
        let (handle, counters) =
            announced_during(|| unsafe { Handle::open(Some(&path), RTLD_NOW | RTLD_LOCAL) });
        let handle = handle.map_err(|error| format!("cannot load {path}: {error}"))?;
        Ok(*opened
            .entry(path.clone())
            .or_insert(Box::leak(Box::new(Library {
                path,
                counters,
                handle,
            }))))
    }

    /// The folder that holds the library, unless it came from the system's search path.
    pub fn folder(&self) -> Option<&Path> {
        Path::new(&self.path)
            .parent()
            .filter(|folder| folder.is_absolute())
    }

    /// The address of a function, if the library has it.
    pub fn symbol(&self, name: &str) -> Option<NonNull<c_void>> {
        // SAFETY: the symbol is only taken as an address here; whoever calls it vouches for its type.
        NonNull::new(*unsafe { self.handle.get::<*mut c_void>(name.as_bytes()) }.ok()?)
    }
}
