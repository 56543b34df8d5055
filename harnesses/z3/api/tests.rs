//! Compares the declared signatures with the headers of each release that `make test` fetches.

use super::{Table, remove_changed_functions};
use crate::harnesses::Library;
use crate::harnesses::ffi::testing::differing_signatures;
use crate::harnesses::z3::INCLUDES;
use std::path::PathBuf;

#[test]
fn exactly_the_functions_with_another_signature_are_left_out_of_each_release() {
    for release in ["4.8.7", "4.8.10", "4.12.2", "4.13.4", "4.16.0"] {
        let folder = PathBuf::from(format!(
            "{}/tools/z3-{release}/z3",
            env!("SQUALL_CACHE_DIR")
        ));
        let library = Library::open(folder.join("lib/libz3.so").to_str().unwrap()).unwrap();
        let all = Table::load(library).unwrap();
        let mut kept = all.clone();
        remove_changed_functions(&mut kept);
        let names = all.declarations.iter().map(|declaration| declaration.name);
        let removed = Vec::from_iter(names.filter(|name| all.has(name) && !kept.has(name)));
        assert_eq!(
            differing_signatures(&all, INCLUDES, &folder.join("include")),
            removed,
            "{release}"
        );
    }
}
