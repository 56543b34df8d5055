//! Compressed inputs, and standard input.

use crate::{command, folder, squall, stats};
use niffler::{Format, Level};
use std::io::Write;
use std::path::Path;

const FORMULA: &str = "p cnf 2 3\n1 0\n-1 2 0\n-2 0\n";

fn pack(path: &Path, format: Format, bytes: &[u8]) {
    let mut file = niffler::to_path(path, format, Level::One).unwrap();
    file.write_all(bytes).unwrap();
}

#[test]
fn each_format_is_found_in_a_folder_and_read() {
    let folder = folder(&[("in/notes.txt.gz", "")]);
    let dir = folder.path();
    for (extension, format) in [
        ("gz", Format::Gzip),
        ("xz", Format::Lzma),
        ("bz2", Format::Bzip),
        ("zst", Format::Zstd),
    ] {
        let name = format!("in/a.cnf.{extension}");
        pack(&dir.join(&name), format, FORMULA.as_bytes());
        assert_eq!(
            squall(dir, &format!("check {name}")).shows(0, &[]).out,
            "unsat\n"
        );
        let whole = std::fs::read(dir.join(&name)).unwrap();
        std::fs::write(dir.join("torn"), &whole[..whole.len() - 9]).unwrap();
        squall(dir, "check torn").shows(2, &["squall: torn: "]);
    }
    squall(dir, "check in").shows(0, &["4 files: 4 passed"]);
    squall(dir, "fuzz cadical --seeds in --runs 8 --jobs 1 --seed 1").shows(0, &[]);
    assert_eq!(stats(&dir.join("squall-out"))["seeds_used"], 4);
}

#[test]
fn the_size_limit_holds_for_what_is_unpacked() {
    let folder = folder(&[]);
    let path = folder.path().join("a.cnf.zst");
    pack(&path, Format::Zstd, &[b' '; 1 << 20]);
    std::fs::write(&path, std::fs::read(&path).unwrap().repeat(257)).unwrap();
    squall(folder.path(), "check a.cnf.zst").shows(2, &["256 MiB"]);
}

#[test]
fn a_dash_stands_for_standard_input() {
    let folder = folder(&[]);
    let dir = folder.path();
    pack(&dir.join("packed"), Format::Gzip, FORMULA.as_bytes());
    let piped = |words| {
        let input = std::fs::File::open(dir.join("packed")).unwrap();
        let ran = command(dir, words).stdin(input).output().unwrap();
        assert_eq!(ran.status.code(), Some(0), "{ran:?}");
        String::from_utf8(ran.stdout).unwrap()
    };
    assert_eq!(piped("check -"), "unsat\n");
    assert!(piped("check - packed").contains("2 files: 2 passed"));
    piped("reduce - -o small.cnf --jobs 1 --match-out cnf -- cat");
    assert!(dir.join("small.cnf").metadata().unwrap().len() <= FORMULA.len() as u64);
    piped("fuzz cadical --seeds - --runs 8 --jobs 1 --seed 1");
    assert_eq!(stats(&dir.join("squall-out"))["seeds_used"], 1);
}
