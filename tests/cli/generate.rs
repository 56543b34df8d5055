//! `squall gen`.

use crate::{folder, squall};

#[test]
fn every_kind_that_gen_lists_repeats_by_its_seed() {
    let folder = folder(&[]);
    let listing = squall(folder.path(), "gen list").shows(0, &[]).out.clone();
    let mut kinds = Vec::new();
    for row in listing.lines().filter_map(|line| line.strip_prefix("  ")) {
        let (kind, about) = row.split_once(' ').unwrap();
        assert!(!about.trim().is_empty(), "sources.txt lacks {kind}");
        kinds.push(kind);
    }
    assert!(
        kinds.contains(&"storm") && kinds.contains(&"cnfuzz"),
        "{listing}"
    );
    for kind in kinds {
        let [first, second] = [0, 1].map(|_| {
            squall(
                folder.path(),
                &format!("gen {kind} --seed 5 --options regular"),
            )
        });
        assert!(
            first.status == 0 && !first.out.is_empty() && first.out == second.out,
            "{kind}: {}",
            first.err
        );
    }
    squall(folder.path(), "gen cnfuz").shows(2, &["did you mean `cnfuzz`?"]);
}
