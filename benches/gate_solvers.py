"""Draws faults and changes of heuristics for Z3, CaDiCaL and Bitwuzla, and builds each solver once with all of its own.

$SQUALL_PLANTED switches them on by their numbers. A build for each change would take longer than the campaigns do.
"""

import os
import random
import re
import shlex
import shutil
import subprocess
from collections.abc import Set
from dataclasses import dataclass, replace
from pathlib import Path

import changes
import planted
import z3_mutations
import z3_planted
from common import CACHE, ROOT, SQUALL
from z3_mutations import Fault, Mutation

HOME = CACHE / "planted-gate"
# A solver's faults are numbered from here, and its changes of heuristics follow them.
FIRST_NUMBER = {"z3": 0, "cadical": 100, "bitwuzla": 200}
CANDIDATES = 24
# Files, and the values in them that only steer the search. One more is as sound as the usual value.
HEURISTICS = {
    "z3": (
        ["smt/smt_context.cpp", "sat/sat_solver.cpp"],
        r"(m_fparams|m_config)\.m_(random_seed|restart_initial|restart_factor|random_freq)\b(?! *=)",
    ),
    "cadical": (["*.cpp"], r"(?<![.>\w])opts\.((restart|reduce|rephase|inprobe|elim|compact)int|seed)\b(?! *=)"),
}
HEURISTIC_CHANGES = {"z3": 5, "cadical": 3, "bitwuzla": 0}


@dataclass(frozen=True)
class Built:
    # A Squall that links the patched CaDiCaL and Bitwuzla, and a script that runs it with every switch off.
    squall: Path
    base: Path
    # The target of each solver.
    targets: dict[str, str]
    # Those that compile, are not left out, and are the first so many.
    faults: dict[str, list[Fault]]


def repository(solver: str) -> Path:
    """The unpatched source, in git."""
    folder = HOME / f"{solver}-git"
    return folder if folder.exists() else changes.new_repository(solver, folder)


def candidates(solver: str, seed: int) -> list[Fault]:
    """Expressions changed at random. Some do not compile, and some change no answer."""
    root, rng = repository(solver), random.Random(f"{seed} {solver}")
    source = root / "src"
    if solver == "z3":
        faults = z3_mutations.draw(source, CANDIDATES, seed)
    elif solver == "bitwuzla":
        files = [str(file.relative_to(source)) for file in changes.core_files(solver, root)]
        faults = z3_mutations.draw(source, CANDIDATES, seed, groups={solver: (files, "")})
    else:
        guards = rng.sample([guard for guard in planted.pool(root) if guard.file.endswith(".cpp")], CANDIDATES)
        conditions = [(source / guard.file).read_text()[slice(*guard.span)] for guard in guards]
        edits = [Mutation(guard.file, guard.line, "dropped guard", guard.span[0], right, "false") for guard, right in zip(guards, conditions)]
        faults = [Fault(number, solver, edit) for number, edit in enumerate(edits)]
    return [replace(fault, number=FIRST_NUMBER[solver] + fault.number) for fault in faults]


def heuristics(solver: str, seed: int) -> list[Fault]:
    source, (patterns, values) = repository(solver) / "src", HEURISTICS.get(solver, ([], ""))
    edits = []
    for file in (file for pattern in patterns for file in sorted(source.glob(pattern)) if file.stem not in planted.CADICAL.outside):
        code = planted.code_only(file.read_text())
        for use in re.finditer(values, code):
            line = code.count("\n", 0, use.start()) + 1
            edits.append(Mutation(str(file.relative_to(source)), line, "heuristic", use.start(), use[0], f"({use[0]} + 1)"))
    drawn = random.Random(f"{seed} {solver}").sample(edits, HEURISTIC_CHANGES[solver])
    return [Fault(number, "heuristic", edit) for number, edit in enumerate(drawn, FIRST_NUMBER[solver] + CANDIDATES)]


def _patched_copy(solver: str, faults: list[Fault]) -> Path:
    """Unchanged files keep their age, so that they are not compiled again."""
    root, copy = repository(solver), HOME / solver
    if not copy.exists():
        shutil.copytree(root, copy, ignore=shutil.ignore_patterns(".git"))
    for file in changes.core_files(solver, root):
        name, path = str(file.relative_to(root / "src")), copy / file.relative_to(root)
        text = z3_planted.patched(root / "src", name, faults)
        if path.read_text() != text:
            path.write_text(text)
    return copy


def build_squall(seed: int) -> Path:
    """Links CaDiCaL and Bitwuzla, each with every one of its candidates."""
    variables = {**os.environ, "CARGO_TARGET_DIR": str(HOME / "target")}
    for solver in ("cadical", "bitwuzla"):
        variables[f"{solver.upper()}_SRC"] = str(_patched_copy(solver, candidates(solver, seed) + heuristics(solver, seed)))
    # Both are in one binary, which needs the switch once.
    shutil.copy2(z3_planted.SWITCH, HOME / "cadical/src/planted.cpp")
    command = ["cargo", "build", "--release", "--locked", "--no-default-features", "--features", "cadical bitwuzla"]
    subprocess.run(command, cwd=ROOT, env=variables, check=True)
    return HOME / "target/release/squall"


def build(seed: int, counts: dict[str, int], left_out: Set[int], cores: int) -> Built:
    def kept(solver: str, ill_typed: Set[Mutation]) -> list[Fault]:
        usable = [fault for fault in candidates(solver, seed) if fault.number not in left_out and fault.mutation not in ill_typed]
        return usable[: counts[solver]]

    library = z3_planted.build_drawn(SQUALL, "gate", lambda _, ill_typed: kept("z3", ill_typed) + heuristics("z3", seed), cores)
    squall, base = build_squall(seed), HOME / "base"
    base.write_text(f'#!/bin/sh\n{planted.VARIABLE}= exec {shlex.quote(str(squall))} "$@"\n')
    base.chmod(0o755)
    faults = {solver: kept(solver, set()) for solver in FIRST_NUMBER}
    faults["z3"] = [fault for fault in library.faults if fault.group != "heuristic"]
    return Built(squall, base, {"z3": f"z3:{library.path}", "cadical": "cadical", "bitwuzla": "bitwuzla"}, faults)
