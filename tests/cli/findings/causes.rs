//! Variants, and when `check` may call a finding fixed.

use super::{only_finding, record, workspace};
use crate::{names, squall};
use std::fs;
use std::process::Command;

/// Runs only the seeds.
const FUZZ_SEEDS: &str = "--seeds seeds --jobs 1 --seed 1 --timeout 30s";
const WITH_77: &str = "p cnf 77 2\n1 2 0\n77 0\n";

/// Two bugs with one symptom: it aborts on the variable 77 and on 88, until a file says that each is fixed.
const TWO_BUGS: &str = "#!/bin/sh\nfor bug in 77 88; do\n\
    [ ! -e fixed-$bug ] && grep -v '^[cp]' \"$1\" | grep -qw $bug && kill -ABRT $$\ndone\nexec picosat \"$1\"\n";

#[test]
fn a_fix_splits_off_the_variant_that_still_fails() {
    let folder = workspace(&[
        ("solver.sh", TWO_BUGS),
        ("seeds/a.cnf", WITH_77),
        ("seeds/b.cnf", "p cnf 88 1\n88 0\n"),
    ]);
    let dir = folder.path();
    let findings = dir.join("squall-out/findings");
    squall(dir, &format!("fuzz cmd:./solver.sh {FUZZ_SEEDS} --runs 2")).shows(1, &[]);
    let finding = only_finding(&dir.join("squall-out"));
    let saved = record(&finding);
    let id = saved["id"].as_str().unwrap();
    let variant = saved["variants"][0]["id"].as_str().unwrap();
    assert_eq!(saved["origin"]["seed_file"], "seeds/a.cnf");
    squall(dir, &format!("report squall-out/findings/{variant}"))
        .shows(0, &["was merged into", "the seed file seeds/a.cnf"]);
    let unfixed = squall(dir, "check squall-out");
    assert_eq!(unfixed.shows(1, &[]).out, format!("{id}: still fails\n"));

    // A copy outside its campaign cannot be split, and is not fixed either.
    fs::write(dir.join("fixed-77"), "").unwrap();
    let copied = Command::new("cp").arg("-r").arg(&finding).arg(dir).status();
    assert!(copied.unwrap().success());
    let in_variant = format!("{id}: still fails; in its variant {variant}");
    squall(dir, &format!("check {id}")).shows(1, &[&in_variant]);

    let split = format!("{id}: fixed\n{variant}: still fails; split off from {id}\n");
    assert_eq!(squall(dir, "check squall-out").shows(1, &[]).out, split);
    squall(dir, "reduce squall-out").shows(0, &[]);
    assert_eq!(names(&findings).len(), 2);
    let new = record(&findings.join(variant));
    assert_eq!(new["origin"]["seed_file"], "seeds/b.cnf");
    assert_eq!(new["reduced"], true);

    fs::write(dir.join("fixed-88"), "").unwrap();
    squall(dir, "check squall-out --strict").shows(0, &[&format!("{variant}: fixed")]);
}

#[test]
fn a_fix_for_the_reduced_input_alone_is_no_fix() {
    let spares_small_inputs = TWO_BUGS.replace("[ ! -e fixed-$bug ]", "grep -q '^1 2 0' \"$1\"");
    let folder = workspace(&[
        ("solver.sh", TWO_BUGS),
        ("patched.sh", &spares_small_inputs),
        ("seeds/a.cnf", WITH_77),
    ]);
    let dir = folder.path();
    squall(dir, &format!("fuzz cmd:./solver.sh {FUZZ_SEEDS} --runs 1")).shows(1, &[]);
    squall(dir, "check squall-out --target cmd:./patched.sh")
        .shows(1, &["still fails; only on original.cnf"]);
}

#[test]
fn an_assertion_is_fixed_only_on_a_binary_that_checks_it() {
    const SOURCE: &str = r#"#include <assert.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
int main(int count, char **words) {
  static char text[4096];
  FILE *file = fopen(words[1], "r");
  if (!file || !fread(text, 1, sizeof text - 1, file)) return 1;
  int broken = BUG && strstr(text, "77 0");
  assert(broken == 0);
  return execlp("picosat", "picosat", words[1], NULL);
}
"#;
    let folder = workspace(&[("solver.c", SOURCE), ("seeds/a.cnf", WITH_77)]);
    let dir = folder.path();
    let build = |flags: &str| {
        let mut compiler = Command::new("cc");
        compiler.args(["-g", "solver.c", "-o", "solver"]);
        let built = compiler.args(flags.split(' ')).current_dir(dir).status();
        assert!(built.unwrap().success());
    };
    build("-DBUG=1");
    squall(dir, &format!("fuzz cmd:./solver {FUZZ_SEEDS} --runs 1")).shows(1, &["broken == 0"]);
    build("-DBUG=1 -DNDEBUG");
    squall(dir, "check squall-out --strict").shows(3, &["undecided", "assertions"]);
    build("-DBUG=0");
    squall(dir, "check squall-out --strict").shows(0, &[": fixed"]);
}
