"""CaDiCaL or Kissat with planted faults, each of which disables one `if (...) continue|break|return` guard.

All faults live in one patched copy of the source, and $SQUALL_PLANTED picks one by its number. The copy, its objects
and the Squall that links them stay in the cache, so only the first use is slow. Run this file to build them.
"""

import fcntl
import hashlib
import os
import random
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from common import CACHE, ROOT, SQUALL

HOME = CACHE / "planted"
VARIABLE = "SQUALL_PLANTED"


@dataclass(frozen=True)
class Solver:
    name: str
    # The crate that pins its source, and the folder in that crate.
    package: str
    folder: str
    # The core is what is left without these: the programs, the API's wrappers, input and output, and its own checkers.
    outside: list[str]
    # The expression that reads the switch, and the text at the end of some headers that declares it.
    switch: str
    declarations: dict[str, str]


CADICAL = Solver(
    name="cadical",
    package="cadical-sys",
    folder="cadical",
    outside="""cadical mobical ccadical ipasir solver config options contract version parse file format logging message profile
        report resources signal stats terminal util random solution checker lratchecker proof drattracer frattracer
        idruptracer lidruptracer lrattracer veripbtracer""".split(),
    switch="planted_guard",
    declarations={
        "internal.hpp": '\nextern "C" int planted_guard;\n',
        "reap.hpp": '\nextern "C" int planted_guard;\n',
        "kitten.h": "\n#ifndef __cplusplus\nextern int planted_guard;\n#endif\n",
    },
)
KISSAT = Solver(
    name="kissat",
    package="rustsat-kissat",
    folder="csrc",
    outside="""main application handle build config options parse witness krite file format colors logging print error dump
        profile report resources statistics utilities check proof""".split(),
    switch="({ extern int planted_guard; planted_guard; })",
    declarations={},
)

SWITCH = f"""#include <stdlib.h>
int planted_guard = -1;
__attribute__((constructor)) static void choose_guard(void) {{
  const char *number = getenv("{VARIABLE}");
  if (number && *number) planted_guard = atoi(number);
}}
"""


@dataclass(frozen=True)
class Guard:
    number: int
    file: str
    line: int
    text: str
    # Where its condition starts and ends in the unpatched file.
    span: tuple[int, int]

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.text}"


def environment(guard: Guard | None) -> dict[str, str]:
    """The environment in which a patched build lacks this guard. With `None` it is the real solver."""
    return {**os.environ, VARIABLE: "" if guard is None else str(guard.number)}


def pinned_source(solver: Solver = CADICAL) -> Path:
    done = subprocess.run([ROOT / "scripts/crate-folder", solver.package], check=True, stdout=subprocess.PIPE, text=True)
    return Path(done.stdout.rstrip("\n")) / solver.folder


def code_only(text: str) -> str:
    """Blanks comments, strings, macros and conditional sections (logging and self-checks), and keeps all offsets."""
    skipped = r"""//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""
    text = re.sub(skipped, lambda found: re.sub(r"[^\n]", " ", found[0]), text, flags=re.S)
    lines, depth, continued = [], 0, False
    for line in text.split("\n"):
        directive: bool = continued or line.lstrip().startswith("#")
        depth += bool(re.match(r"\s*#\s*if", line)) - bool(re.match(r"\s*#\s*endif", line))
        lines.append("#" * len(line) if directive or depth else line)
        continued = directive and line.endswith("\\")
    return "\n".join(lines)


def pool(source: Path, solver: Solver = CADICAL) -> list[Guard]:
    """Every guard of the core that is always compiled, has no `else`, and declares nothing."""
    guards: list[Guard] = []
    for path in sorted((source / "src").iterdir()):
        if path.suffix not in (".c", ".cpp") or path.stem in solver.outside:
            continue
        text = path.read_text()
        code = code_only(text)
        for opening in re.finditer(r"\bif\s*\(", code):
            start = end = opening.end()
            depth = 1
            while depth and end < len(code):
                depth += {"(": 1, ")": -1}.get(code[end], 0)
                end += 1
            jump = re.compile(r"\s*(continue|break|return\b[^;#]*);(?!\s*else\b)").match(code, end)
            if jump and not re.search(r"#|^[\w:<> ]+[ *&]+\w+\s*=[^=]", code[start:end]):
                said = " ".join(re.sub(r"//.*", "", text[opening.start() : jump.end()]).split())
                guards.append(Guard(len(guards), path.name, text.count("\n", 0, start) + 1, said, (start, end - 1)))
    return guards


def draw(guards: list[Guard], count: int, seed: int) -> list[Guard]:
    return random.Random(seed).sample(guards, count)


def patch(source: Path, copy: Path, solver: Solver) -> None:
    """Writes the patched copy, whose lines have their old numbers. Unchanged files keep their age."""
    files = {path.name: path.read_text() for path in (source / "src").iterdir() if path.suffix.startswith((".c", ".h"))}
    for guard in reversed(pool(source, solver)):
        text, (start, end) = files[guard.file], guard.span
        # `&&` would add an edge, and so tell a coverage-guided fuzzer when it has touched the fault.
        files[guard.file] = f"{text[:start]}!!({text[start:end]}) & ({solver.switch} != {guard.number}){text[end:]}"
    for name, declaration in solver.declarations.items():
        files[name] += declaration
    files["planted.c"] = SWITCH
    (copy / "src").mkdir(parents=True, exist_ok=True)
    wanted = {copy / "src" / name: text for name, text in files.items()}
    for path, text in {**wanted, copy / "VERSION": (source / "VERSION").read_text()}.items():
        if not path.exists() or path.read_text() != text:
            path.write_text(text)


def build(solver: Solver = CADICAL) -> tuple[Path, list[Guard]]:
    """This tree's Squall on the patched solver, and the pool. It is a debug build if $SQUALL is one."""
    source, profile = pinned_source(solver), "debug" if SQUALL.parent.name == "debug" else "release"
    HOME.mkdir(parents=True, exist_ok=True)
    with open(HOME / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        patch(source, HOME / solver.name, solver)
        # A target folder of its own leaves the user's binary alone. Starting from theirs spares the dependencies.
        theirs, ours = ROOT / "target" / profile, HOME / "target" / profile
        if theirs.exists() and not ours.exists():
            shutil.copytree(theirs, ours, ignore=shutil.ignore_patterns("incremental", "squall*", "libsquall*"))
        command = ["nice", "cargo", "build", "--locked", "--no-default-features", "--features", solver.name]
        variables = {**os.environ, f"{solver.name.upper()}_SRC": str(HOME / solver.name), "CARGO_TARGET_DIR": str(ours.parent)}
        subprocess.run(command + ["--release"] * (profile == "release"), cwd=ROOT, env=variables, check=True)
        # Other trees build in the same folder, so each keeps a copy of its own binary.
        binary = HOME / f"squall-{solver.name}-{profile}-{hashlib.sha256(bytes(ROOT)).hexdigest()[:8]}"
        Path(shutil.copy(ours / "squall", HOME / "squall.partial")).replace(binary)
    return binary, pool(source, solver)


if __name__ == "__main__":
    built, all_guards = build()
    print(f"{built}: {len(all_guards)} guards")
