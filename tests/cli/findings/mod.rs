//! What the commands do with failures and findings: compare them with a baseline, survive damage to them, check many at
//! once, bisect and export them.

mod baseline;
mod causes;
mod commits;
mod damage;
mod export;
mod releases;
mod slow;
mod suite;

use crate::folder;
use serde_json::Value;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

/// A short campaign on plain formulas, which repeats.
const FUZZ: &str = "--runs 12 --jobs 1 --only 3satgen --timeout 30s";

/// PicoSAT, which aborts on an input of more than 12 lines.
const ABORTS: &str =
    "#!/bin/sh\n[ $(wc -l <\"$1\") -gt 12 ] && kill -ABRT $$\nexec picosat \"$1\"\n";
const SOUND: &str = "#!/bin/sh\nexec picosat \"$1\"\n";

/// Z3 4.8.7 calls this `unsat`, and 4.16.0 does not.
const WRONG_UNSAT: &str = "(set-logic QF_S)\n(declare-const s String)\n\
    (assert (str.< \"p\" s))\n(assert (str.< s \"q\"))\n(check-sat)\n";

/// A new folder with these files, those that end in `.sh` executable, and links to released Z3s: `old` is 4.8.7 and
/// `new` is 4.16.0.
fn workspace(files: &[(&str, &str)]) -> tempfile::TempDir {
    let folder = folder(files);
    for (name, _) in files.iter().filter(|(name, _)| name.ends_with(".sh")) {
        fs::set_permissions(folder.path().join(name), fs::Permissions::from_mode(0o755)).unwrap();
    }
    for (link, release) in [("old", "4.8.7"), ("new", "4.16.0")] {
        let installed = format!("{}/tools/z3-{release}", env!("SQUALL_CACHE_DIR"));
        std::os::unix::fs::symlink(installed, folder.path().join(link)).unwrap();
    }
    folder
}

const OLD_Z3: &str = "z3:old/z3/lib/libz3.so";
const NEW_Z3: &str = "z3:new/z3/lib/libz3.so";

/// The folder of the only finding of the campaign directory `out`.
fn only_finding(out: &Path) -> PathBuf {
    let names = crate::names(&out.join("findings"));
    assert_eq!(names.len(), 1, "{names:?}");
    out.join("findings").join(&names[0])
}

fn record(finding: &Path) -> Value {
    serde_json::from_slice(&fs::read(finding.join("finding.json")).unwrap()).unwrap()
}
