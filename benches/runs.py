"""One run of one fuzzer on a core of its own: Squall, Mobical or yinyang."""

import math
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import common
import releases
from peer import mobical_command, pause, running


@dataclass
class Run:
    # Seconds, and the edges reached by then.
    history: list[tuple[float, int]]
    edges_total: int
    tests_a_second: float
    # Squall's are distinct; a peer counts each failing test.
    findings: int
    solves_a_second: float = 0
    remark: str = ""
    # Those that a test with a judged answer reached. A peer does not tell.
    judged_edges: int | None = None

    @property
    def edges(self) -> int:
        return self.history[-1][1]

    def edges_at(self, seconds: float) -> int:
        """By the nearest sample."""
        return min(self.history, key=lambda sample: abs(sample[0] - seconds))[1]

    def passes(self, edges: float) -> float:
        return next((at for at, reached in self.history if reached > edges), math.inf)


def _failed(tool: str, folder: Path) -> SystemExit:
    return SystemExit(f"{tool} failed:\n{(folder / 'log').read_text(errors='replace')[-2000:]}")


def squall(target: str, flags: list[str], seconds: float, seed: int) -> Run:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        command = common.fuzz_command(target, folder / "out", seconds, "--seed", str(seed), *flags, squall=common.SQUALL.resolve())
        with running(command, folder, os.environ) as process:
            while process.poll() is None:
                pause(0.2)
        if process.returncode not in (0, 1):
            raise _failed(" ".join(command), folder)
        figures = common.stats(folder / "out")
    elapsed = figures["elapsed_s"]
    history = [(sample["elapsed_s"], sample["edges"]) for sample in [*figures["history"], figures]]
    remark = f"{figures['unchecked']} answers unchecked, {figures['findings']} findings"
    tests, solves = figures["tests"] / elapsed, common.settled(figures) / elapsed
    return Run(history, figures["edges_total"], tests, figures["findings"], solves, remark, figures["judged_edges"])


def _watch(tool: str, process: subprocess.Popen[bytes], folder: Path, seconds: float) -> tuple[list[tuple[float, int]], int]:
    """Counts the marks of edges.c each second. Returns the history, and the number of edges in all."""
    started, history, marks = time.monotonic(), [(0.0, 0)], b""
    for due in [*range(1, math.ceil(seconds)), seconds]:
        pause(started + due - time.monotonic())
        if process.poll() is not None:
            raise _failed(tool, folder)
        if (folder / "edges").exists():
            marks = (folder / "edges").read_bytes()
        history.append((due, len(marks) - marks.count(0)))
    if not history[-1][1]:
        raise _failed(f"{tool} ran no test, so the run", folder)
    return history, len(marks)


def mobical(binary: Path, seconds: float, seed: int) -> Run:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with running(mobical_command(binary, seed), folder, {**os.environ, "EDGES": "edges"}) as process:
            history, total = _watch("Mobical", process, folder, seconds)
            # It finishes the test at hand, and prints its counts.
            process.send_signal(signal.SIGINT)
            process.wait()
        counts = re.search(r"generated (\d+) traces: .* (\d+) failed .*solved (\d+):", (folder / "log").read_text(), re.S)
        if not counts:
            raise _failed("Mobical", folder)
    tests, failed, solves = map(int, counts.groups())
    return Run(history, total, tests / seconds, failed, solves / seconds, f"{failed} failing tests")


class Yinyang:
    """Its typefuzz needs a second solver, whose edges do not count, like those of Squall's reference."""

    def __init__(self, z3: Path, seeds: list[Path]) -> None:
        self.z3, self.home = z3, releases.tool("yinyang", "yinyang==0.3.0")
        # Z3 keeps its own time, since a process that typefuzz kills marks no edges. The release is the faster build.
        solvers = f"{z3} -T:2 model_validate=true;{releases.binary(releases.TRUSTED)[0]} -T:1"
        # The default of 300 mutants a file would get through only a few files.
        self.arguments = ["--iterations", "10", solvers, *map(str, seeds)]

    def run(self, seconds: float, seed: int) -> Run:
        # Its own limit only ends it if this script is killed.
        command = [sys.executable, str(common.ROOT / "benches/typefuzz.py"), str(seconds + 60), str(seed), *self.arguments]
        variables = {**os.environ, "EDGES": "edges", "PYTHONPATH": str(self.home), "PYTHONHASHSEED": str(seed)}
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            with running(command, folder, variables) as process:
                history, total = _watch("yinyang", process, folder, seconds)
            tests = len(list(folder.glob("scratch/*.smt2")))
            # A crash is filed under its solver's name, and those of the second solver are not the target's.
            failed = sum(bug.name.startswith("incorrect") or self.z3.name in bug.name for bug in folder.glob("bugs/*.smt2"))
        return Run(history, total, tests / seconds, failed, remark=f"{failed} failing tests")
