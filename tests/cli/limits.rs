//! Squall under the limits that clusters set with `ulimit`.

use super::folder;
use std::path::Path;
use std::process::{Command, Output};

const TINY: &str = "p cnf 3 4\n1 2 0\n-1 0\n-2 0\n3 1 0\n";

/// Runs `squall WORDS` in a shell that has run `ulimit LIMIT`.
fn under(limit: &str, folder: &Path, words: &str) -> Output {
    let script = format!("ulimit {limit} && exec \"$0\" {words}");
    let mut shell = Command::new("sh");
    shell.args(["-c", &script, env!("CARGO_BIN_EXE_squall")]);
    shell.current_dir(folder).output().unwrap()
}

/// A sanitizer alone maps terabytes.
#[cfg(all(feature = "cadical", not(feature = "asan")))]
#[test]
fn a_campaign_and_a_reduction_run_in_two_gigabytes_of_address_space() {
    let folder = folder(&[("a.cnf", TINY), ("wrong.sh", "echo s SATISFIABLE; exit 10")]);
    for words in [
        "fuzz cadical --runs 20 --seed 1 --jobs 2 --no-feedback --only cnfuzz --options none",
        "reduce a.cnf -o b.cnf --jobs 2 -- sh wrong.sh",
    ] {
        let ran = under("-v 2000000", folder.path(), words);
        assert_eq!(ran.status.code(), Some(0), "{words}: {ran:?}");
    }
}

#[test]
fn a_solver_that_meets_the_limit_on_cpu_time_has_not_crashed() {
    let spins = "grep -q '^3 1 0' \"$1\" && while :; do :; done\nexec picosat \"$1\"";
    let folder = folder(&[("a.cnf", TINY), ("spins.sh", spins)]);
    let words = "check a.cnf --target 'cmd:sh spins.sh'";
    let ran = under("-S -t 2", folder.path(), words);
    assert_eq!(ran.status.code(), Some(0), "{ran:?}");
    assert!(
        String::from_utf8_lossy(&ran.stderr).contains("ulimit -t"),
        "{ran:?}"
    );
    assert!(
        !String::from_utf8_lossy(&ran.stdout).contains("failure"),
        "{ran:?}"
    );
}
