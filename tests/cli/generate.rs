//! `squall gen`.

use crate::{folder, squall};

#[test]
fn every_kind_that_gen_lists_repeats_by_its_seed() {
    let folder = folder(&[]);
    let listing = squall(folder.path(), "gen list").out;
    let kinds: Vec<_> = listing
        .split_whitespace()
        .filter(|word| !word.ends_with(':'))
        .collect();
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
    assert_eq!(squall(folder.path(), "gen nothing").status, 2);
}
