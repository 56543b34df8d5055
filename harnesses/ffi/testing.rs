//! Compares declared signatures with the headers of a release that Squall was not compiled against.

use super::Functions;
use crate::harnesses::Reproducer;
use crate::harnesses::testing::build_and_run;
use std::path::Path;

/// Two function types agree if each pair of their types does, but for `const`, and with an enum as any number of its size.
const COMPARISON: &str = r#"#include <cstdint>
#include <cstdio>
#include <type_traits>
template <class A, class B> constexpr bool agree() {
  if constexpr (std::is_pointer_v<A> && std::is_pointer_v<B>) {
    using Ours = std::remove_cv_t<std::remove_pointer_t<A>>;
    return std::is_void_v<Ours> || agree<Ours, std::remove_cv_t<std::remove_pointer_t<B>>>();
  } else if constexpr (std::is_integral_v<A> && std::is_enum_v<B>) return sizeof(A) == sizeof(B);
  else return std::is_same_v<A, B>;
}
template <class R, class... A, class S, class... B> constexpr bool agree(R (*)(A...), S (*)(B...)) {
  if constexpr (sizeof...(A) != sizeof...(B)) return false;
  else return agree<R, S>() && (agree<A, B>() && ...);
}
"#;

/// The functions of a loaded library whose declaration in its headers differs from ours.
pub fn differing_signatures(functions: &Functions, includes: &str, headers: &Path) -> Vec<String> {
    let mut text = format!("{includes}\n{COMPARISON}int main() {{\n");
    for declaration in functions
        .declarations
        .iter()
        .filter(|declaration| functions.has(declaration.name))
    {
        let name = declaration.name;
        let ours = (declaration.signature)().pointer("");
        text += &format!(
            "  if constexpr (!agree(({ours}) nullptr, (decltype(&{name})) nullptr)) puts(\"{name}\");\n"
        );
    }
    let build = [
        "c++",
        "-std=c++17",
        "compare.cpp",
        "-o",
        "compare",
        "-I",
        headers.to_str().unwrap(),
    ];
    let output = build_and_run(&Reproducer {
        file: "compare.cpp".into(),
        text: text + "}\n",
        commands: vec![build.map(String::from).to_vec(), vec!["./compare".into()]],
        usage: Vec::new(),
    });
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout)
        .unwrap()
        .lines()
        .map(String::from)
        .collect()
}
