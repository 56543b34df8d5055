//! Builds Kissat as a static library with assertions, edge counters and line tables.

use crate::vendor::{BuildFolder, Built, Library, Recipe, Source, Toolchain, write_if_changed};
use anyhow::{Context, Result};

pub const RECIPE: Recipe = Recipe {
    name: "kissat",
    package: "rustsat-kissat",
    folder: "csrc",
    marker: "src/kissat.h",
    header: |_| "harnesses/kissat/api.h".into(),
    api: "kissat_.*",
    build,
    shim_defines: &[],
    link_arguments: &["-lm"],
};

/// The files of Kissat's binary, which its own library leaves out too.
const APPLICATION: [&str; 5] = [
    "application.c",
    "handle.c",
    "main.c",
    "parse.c",
    "witness.c",
];

fn build(tools: &Toolchain, source: &Source) -> Result<Built> {
    let flags = tools.flags("-O2");
    let folder = BuildFolder::open("kissat", source, tools, &flags)?;
    // Kissat's makefile would generate this header.
    let version = source.version();
    let header = format!(
        "#define VERSION \"{version}\"\n#define COMPILER \"{flags}\"\n#define ID 0\n#define BUILD \"\"\n#define DIR \"\"\n"
    );
    write_if_changed(&folder.dir.join("build.h"), &header)?;
    let src = source.dir.join("src");
    let kitten = std::fs::read_to_string(src.join("kitten.c")).context("src/kitten.c")?;
    let renames = rename_functions(&kitten);
    let mut library = Library::new(tools, &format!("{flags} -fPIC -w -I. {renames}"));
    for file in Library::files(&src)? {
        if !APPLICATION.iter().any(|name| file.ends_with(name)) {
            library.add(&src, &file, None)?;
        }
    }
    Ok(Built {
        archive: library.build("Kissat", &folder)?,
        flags,
        folder,
    })
}

/// Flags that put `kissat_` before the name of each external function in a C file. CaDiCaL embeds another version of
/// the solver Kitten under the same names, and one binary may hold both.
fn rename_functions(code: &str) -> String {
    let starts_definition = |line: &&str| {
        line.starts_with(|first: char| first.is_ascii_lowercase())
            && !line.starts_with("static")
            && !line.starts_with("typedef")
    };
    let names = code.lines().filter(starts_definition).filter_map(|line| {
        let (before_parameters, _) = line.split_once(" (")?;
        before_parameters.rsplit([' ', '*']).next()
    });
    Vec::from_iter(names.map(|name| format!("-D{name}=kissat_{name}"))).join(" ")
}
