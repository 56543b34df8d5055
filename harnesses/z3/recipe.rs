//! Builds Z3 as a static library with assertions, edge counters and line tables.

use crate::vendor::{
    BuildFolder, Built, Recipe, Source, Toolchain, cmake, ninja, run, write_if_changed,
};
use anyhow::Result;
use std::process::Command;

pub const RECIPE: Recipe = Recipe {
    name: "z3",
    package: "z3-src",
    folder: "z3",
    marker: "src/api/z3.h",
    header: |source| source.dir.join(RECIPE.marker),
    api: "Z3_.*",
    build,
    shim_defines: &["-DZ3DEBUG"],
    link_arguments: &[
        // `notify_assertion_violation`, which every failed `SASSERT` and `VERIFY` calls first.
        "-Wl,--wrap=_Z26notify_assertion_violationPKciS0_",
        // The constructor of `scoped_timer`, which starts a thread.
        "-Wl,--wrap=_ZN12scoped_timerC1EjP13event_handler",
    ],
};

/// A check on every pointer would make the sanitized build several times as long. A null one crashes anyway.
const FEWER_CHECKS: &str = " -fno-sanitize=null,alignment,pointer-overflow,object-size -fsanitize-address-outline-instrumentation";

fn build(tools: &Toolchain, source: &Source) -> Result<Built> {
    let fewer = if cfg!(feature = "asan") {
        FEWER_CHECKS
    } else {
        ""
    };
    let flags = format!("{}{fewer} -DZ3DEBUG -stdlib=libc++", tools.flags("-O1"));
    let folder = BuildFolder::open("z3", source, tools, &flags)?;
    let precompile = folder.dir.join("pch.cmake");
    let mut script = include_str!("pch.cmake").to_string();
    if source.is_pinned() {
        script += include_str!("unity.cmake");
    }
    write_if_changed(&precompile, &script)?;
    if !folder.dir.join("build.ninja").exists() {
        run(Command::new(cmake()?)
            .args(["-G", "Ninja", "-B", ".", "-S"])
            .arg(&source.dir)
            .arg(format!("-DCMAKE_C_COMPILER={}", tools.cc))
            .arg(format!("-DCMAKE_CXX_COMPILER={}", tools.cxx))
            .arg(format!("-DCMAKE_CXX_FLAGS={flags} -w"))
            .arg(format!(
                "-DCMAKE_PROJECT_Z3_INCLUDE={}",
                precompile.display()
            ))
            // Debug would add tracing, and the usual release flags would switch `assert` off.
            .args(["-DCMAKE_BUILD_TYPE=Release", "-DCMAKE_CXX_FLAGS_RELEASE="])
            .args([
                "-DCMAKE_CXX_SCAN_FOR_MODULES=OFF",
                "-DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY",
            ])
            .args([
                "-DBUILD_SHARED_LIBS=OFF",
                "-DZ3_BUILD_LIBZ3_SHARED=OFF",
                "-DZ3_BUILD_TEST_EXECUTABLES=OFF",
            ])
            .args([
                "-DZ3_INCLUDE_GIT_HASH=OFF",
                "-DZ3_INCLUDE_GIT_DESCRIBE=OFF",
                "-DZ3_ENABLE_EXAMPLE_TARGETS=OFF",
            ])
            .env("PYTHONDONTWRITEBYTECODE", "1")
            .current_dir(&folder.dir))?;
    }
    ninja("Z3", &folder.dir, "libz3")?;
    Ok(Built {
        archive: folder.dir.join("libz3.a"),
        flags,
        folder,
    })
}
