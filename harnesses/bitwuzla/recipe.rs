//! Builds Bitwuzla as a static library with assertions, edge counters and line tables. Its own
//! build would download CaDiCaL, SymFPU and GMP, so the files are compiled directly.

use crate::vendor::{
    BuildFolder, Built, Library, Recipe, Source, Toolchain, pinned, write_if_changed,
};
use anyhow::Result;
use std::path::Path;

pub const RECIPE: Recipe = Recipe {
    name: "bitwuzla",
    package: "bitwuzla-sys",
    folder: "bitwuzla",
    marker: "include/bitwuzla/c/bitwuzla.h",
    header: |source| source.dir.join(RECIPE.marker),
    api: "(bitwuzla|Bitwuzla|BITWUZLA).*",
    build,
    shim_defines: &[],
    link_arguments: &["-lgmp"],
};

/// Bitwuzla's CaDiCaL gets a namespace of its own, apart from that of the target `cadical`.
const COMMON_FLAGS: &str = "-fPIC -w -DCaDiCaL=BitwuzlaSat $flags";
/// That CaDiCaL is not under test here, so it has neither assertions nor edge counters. `Reap` is its
/// one class outside the namespace.
const SAT_FLAGS: &str = "-O1 -DNDEBUG -DNBUILD -DQUIET -DReap=BitwuzlaReap";
/// The programs and the C interfaces of CaDiCaL, whose names have no namespace.
const SAT_LEFT_OUT: [&str; 4] = ["cadical.cpp", "mobical.cpp", "ccadical.cpp", "ipasir.cpp"];

fn build(tools: &Toolchain, source: &Source) -> Result<Built> {
    let flags = tools.flags("-O1");
    let folder = BuildFolder::open("bitwuzla", source, tools, &flags)?;
    let mut library = Library::new(tools, COMMON_FLAGS);
    let sat = pinned("cadical")?.join("cadical/src");
    for file in Library::files(&sat)? {
        if !SAT_LEFT_OUT.iter().any(|name| file.ends_with(name)) {
            library.add(&sat, &file, Some(SAT_FLAGS))?;
        }
    }
    let src = source.dir.join("src");
    let includes = [&src, &src.join("lib"), &source.dir.join("include"), &sat]
        .map(|path| format!("'-I{}'", path.display()));
    let own_flags = format!("{flags} -DHAVE_RUSAGE -I. {}", includes.join(" "));
    for file in Library::files(&src)? {
        if !file.starts_with("main") && !file.starts_with("api/python") {
            library.add(&source.dir, &Path::new("src").join(file), Some(&own_flags))?;
        }
    }
    // A debug build would change the defaults of options, and these tests should see the usual ones.
    let config = std::fs::read_to_string(src.join("config.h.in"))?
        .replace("@is_debug_build@", "false")
        .replace("@is_dev_version@", "false")
        .replace("@is_git_version@", "false")
        .replace("@version@", &source.version());
    write_if_changed(&folder.dir.join("config.h"), &config)?;
    Ok(Built {
        archive: library.build("Bitwuzla", &folder)?,
        flags,
        folder,
    })
}
