//! The layers of docs/architecture.md: each imports only from those below it, and the general ones
//! name no solver.

use std::path::Path;

/// Lowest first. The layers in one row do not import from each other.
const LAYERS: &[&[&str]] = &[
    &["base", "process"],
    &["smt", "sat"],
    &["harnesses"],
    &["runner"],
    &["trial"],
    &["triage"],
    &["campaign"],
    &["perf"],
    &["report"],
    &["cli"],
];
const CAMPAIGN_LAYERS: &[&[&str]] = &[&["store"], &["stats"], &["engine"], &["supervisor"]];
const SOLVERS: [&str; 9] = [
    "z3", "cvc", "cadical", "kissat", "depqbf", "qdpll", "bitwuzla", "yices", "spacer",
];

/// Each file below `folder` with its code, leaving out comments and tests.
fn sources(folder: &str) -> Vec<(String, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut sources = Vec::new();
    for entry in walkdir::WalkDir::new(root.join(folder)) {
        let path = entry.unwrap().into_path();
        let name = path.strip_prefix(root).unwrap().display().to_string();
        if name.ends_with(".rs") && !is_test_module(&path) {
            let text = std::fs::read_to_string(&path).unwrap();
            sources.push((name, without_tests_and_comments(&text)));
        }
    }
    assert!(!sources.is_empty(), "{folder} has no sources");
    sources
}

/// Whether the file or a folder around it is a module that its parent declares under `cfg(test)`.
fn is_test_module(path: &Path) -> bool {
    path.ancestors().any(|module| {
        let (Some(name), Some(folder)) = (module.file_stem(), module.parent()) else {
            return false;
        };
        let declaration = format!("mod {};", name.display());
        let parents = [folder.join("mod.rs"), folder.with_extension("rs")];
        let text = String::from_iter(parents.iter().flat_map(std::fs::read_to_string));
        let lines = Vec::from_iter(text.lines());
        (lines.windows(2)).any(|pair| is_test_attribute(pair[0]) && pair[1].ends_with(&declaration))
    })
}

fn is_test_attribute(line: &str) -> bool {
    line.starts_with("#[cfg(test") || line.starts_with("#[cfg(all(test")
}

/// Relies on rustfmt: an item at the top level ends at the first unindented `;` or `}`.
fn without_tests_and_comments(text: &str) -> String {
    let mut code = String::new();
    let mut in_test = false;
    for line in text.lines() {
        in_test |= is_test_attribute(line);
        if !in_test {
            code.extend([line.split("//").next().unwrap(), "\n"]);
        }
        in_test &= line.starts_with(' ') || !line.ends_with([';', '}']);
    }
    code
}

/// The imports of `code` that go against the order, for a file in row `row`.
fn upward_imports(code: &str, own: &str, layers: &[&[&str]], prefixes: &[&str]) -> Vec<String> {
    let row = layers.iter().position(|row| row.contains(&own)).unwrap();
    let forbidden = layers[row..]
        .concat()
        .into_iter()
        .filter(|layer| *layer != own);
    let is_imported = |layer: &&str| {
        let imports = |prefix: &&str| {
            code.split(prefix).skip(1).any(|rest| {
                let list = rest
                    .strip_prefix('{')
                    .map(|list| list.split(';').next().unwrap());
                let paths = list.map_or(vec![rest], |list| list.split(',').collect());
                let first_name = |path: &str| {
                    let mut names = path
                        .trim_start()
                        .split(|c: char| !c.is_alphanumeric() && c != '_');
                    names.next() == Some(layer)
                };
                paths.into_iter().any(first_name)
            })
        };
        prefixes.iter().any(imports)
    };
    forbidden.filter(is_imported).map(String::from).collect()
}

#[test]
fn an_upward_import_is_noticed_outside_tests_only() {
    let imports = |text| {
        upward_imports(
            &without_tests_and_comments(text),
            "smt",
            LAYERS,
            &["crate::"],
        )
    };
    assert_eq!(imports("use crate::{base::A, runner::B};"), ["runner"]);
    assert_eq!(
        imports("#[cfg(test)]\nmod t {\n}\nuse crate::sat::A;"),
        ["sat"]
    );
    assert!(
        imports("use crate::base::A;\n#[cfg(test)]\nmod t {\n    use crate::cli;\n}").is_empty()
    );
}

#[test]
fn no_import_goes_against_the_layers() {
    let mut wrong = Vec::new();
    let mut check = |folder: String, layer, layers, prefixes: &[&str]| {
        for (file, code) in sources(&folder) {
            let imports = upward_imports(&code, layer, layers, prefixes);
            wrong.extend(
                imports
                    .iter()
                    .map(|above| format!("{file} imports {above}")),
            );
        }
    };
    for layer in LAYERS.concat() {
        let folder = if layer == "harnesses" {
            layer.into()
        } else {
            format!("src/{layer}")
        };
        check(folder, layer, LAYERS, &["crate::"]);
    }
    for layer in CAMPAIGN_LAYERS.concat() {
        check(
            format!("src/campaign/{layer}"),
            layer,
            CAMPAIGN_LAYERS,
            &["campaign::", "super::super::"],
        );
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn the_general_layers_name_no_solver() {
    let mut wrong = Vec::new();
    for folder in ["src/base", "src/smt", "src/sat", "src/runner"] {
        for (file, code) in sources(folder) {
            let names_a_solver = |line: &&str| {
                SOLVERS
                    .iter()
                    .any(|name| line.to_lowercase().contains(name))
            };
            wrong.extend(
                code.lines()
                    .filter(names_a_solver)
                    .map(|line| format!("{file}: {}", line.trim())),
            );
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}
