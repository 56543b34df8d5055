//! Builds CaDiCaL as a static library with assertions, edge counters and line tables.

use crate::vendor::{BuildFolder, Built, Library, Recipe, Source, Toolchain};
use anyhow::Result;

/// Code that includes CaDiCaL's headers needs the same defines.
const DEFINES: &[&str] = &["-DNBUILD", "-DNCLOSEFROM"];

pub const RECIPE: Recipe = Recipe {
    name: "cadical",
    package: "cadical-sys",
    folder: "cadical",
    marker: "src/cadical.hpp",
    // CaDiCaL's own C API lacks most calls, so the shim gives the C++ API a C interface.
    header: |_| "harnesses/cadical/shim/solver.h".into(),
    api: "squall_.*",
    build,
    shim_defines: DEFINES,
    link_arguments: &[],
};

fn build(tools: &Toolchain, source: &Source) -> Result<Built> {
    let flags = format!("{} {}", tools.flags("-O2"), DEFINES.join(" "));
    let folder = BuildFolder::open("cadical", source, tools, &flags)?;
    let version = format!("'-DVERSION=\"{}\"'", source.version());
    let mut library = Library::new(tools, &format!("{flags} -fPIC -w {version}"));
    let src = source.dir.join("src");
    for file in Library::files(&src)? {
        if file.ends_with("cadical.cpp") || file.ends_with("mobical.cpp") {
            // The two programs are no part of the library, but the benchmarks link their objects.
            library.compile(&src, &file, None)?;
        } else {
            library.add(&src, &file, None)?;
        }
    }
    Ok(Built {
        archive: library.build("CaDiCaL", &folder)?,
        flags,
        folder,
    })
}
