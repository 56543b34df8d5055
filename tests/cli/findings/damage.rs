use super::{ABORTS, FUZZ, only_finding, workspace};
use crate::squall;
use crate::stored::copy_of;
use std::fs;

#[test]
fn a_bug_whose_record_is_lost_is_saved_again() {
    let folder = workspace(&[("aborts.sh", ABORTS)]);
    let out = folder.path().join("squall-out");
    let fuzz = |seed| {
        squall(
            folder.path(),
            &format!("fuzz cmd:./aborts.sh {FUZZ} --seed {seed}"),
        )
    };
    fuzz(1).shows(1, &[]);
    let finding = only_finding(&out);
    fs::remove_file(finding.join("finding.json")).unwrap();
    squall(folder.path(), "check squall-out").shows(3, &["finding.json is missing"]);

    fuzz(2).shows(1, &["is damaged"]);
    assert!(finding.join("finding.json").exists());
    let aside = out.join("aside/damaged").join(finding.file_name().unwrap());
    assert!(aside.join("original.cnf").exists());
}

#[test]
fn every_command_names_a_damaged_finding_and_goes_on() {
    const DAMAGED: &str = "wrong-value-a9ca855f";
    const SOUND: &str = "assertion-58bb6792";
    let folder = copy_of("sat");
    let dir = folder.path();
    fs::write(
        dir.join(format!("out/findings/{DAMAGED}/finding.json")),
        "{\"form",
    )
    .unwrap();
    fs::write(dir.join("known"), SOUND).unwrap();
    let named = format!("finding {DAMAGED} is damaged");

    squall(dir, "status out").shows(0, &[&named, SOUND]);
    squall(dir, "reduce out").shows(0, &[&named, &format!("{SOUND}: ")]);
    squall(dir, "check out").shows(1, &[&named, &format!("{SOUND}: still fails")]);
    squall(dir, "check out --known known").shows(3, &[&format!("{DAMAGED}: undecided")]);
    squall(dir, "report out --known known").shows(0, &[&named]);
    for file in ["junit.xml", "summary.md", "report.html"] {
        let text = fs::read_to_string(dir.join("out").join(file)).unwrap();
        assert!(text.contains(&named), "{text}");
        assert!(
            file != "junit.xml" || text.contains("errors=\"1\""),
            "{text}"
        );
    }
}

#[test]
fn a_known_list_may_have_notes_and_its_unmatched_lines_are_named() {
    let folder = copy_of("sat");
    let dir = folder.path();
    let assertion = "assertion: src/external.cpp: !extended in CaDiCaL::External::init";
    let list = format!(
        "{assertion}  # reported upstream\nwrong-value-a9ca855f # harmless\ncrash: long gone\n"
    );
    fs::write(dir.join("known"), list).unwrap();
    fs::write(dir.join("misspelt"), assertion.replace("init", "innit")).unwrap();
    let file = "out/findings/assertion-58bb6792/repro.trace";

    squall(dir, &format!("check {file} --known known")).shows(0, &["failure: assertion"]);
    squall(dir, &format!("check {file} --known misspelt"))
        .shows(1, &["The nearest is misspelt:1: "]);
    let all = squall(dir, "check out --known known");
    all.shows(0, &["known:3: crash: long gone"]);
    assert!(
        !all.err.contains("known:1") && !all.err.contains("known:2"),
        "{}",
        all.err
    );
}
