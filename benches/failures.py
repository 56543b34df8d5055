"""Real failures for the reduction benchmarks. Seeded campaigns find them, and the cache keeps them."""

import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import common
import faults
import planted
import releases

HOME = common.CACHE / "failures"


@dataclass(frozen=True)
class Case:
    """A finding's input as the campaign met it."""

    name: str
    file: Path
    squall: Path
    target: str
    guard: planted.Guard | None = None

    def run(self, *words: str | Path) -> subprocess.CompletedProcess[str]:
        command = [self.squall, *words, "--target", self.target, "--work", "1"]
        return subprocess.run(command, env=planted.environment(self.guard), capture_output=True, text=True)

    def kind_of(self, file: Path) -> str | None:
        return self.run("check", file, "--timeout", "2").stdout.partition("failure: ")[2].strip() or None

    @cached_property
    def kind(self) -> str | None:
        return self.kind_of(self.file)

    def reduce(self, file: Path, out: Path, *flags: str) -> tuple[float, str]:
        """The seconds that `squall reduce` takes on one core, and what it prints."""
        started = time.monotonic()
        done = self.run("reduce", file, "-o", out, "--jobs", "1", *flags)
        seconds = time.monotonic() - started
        if done.returncode or self.kind_of(out) != self.kind:
            # Some crashes depend on the layout of memory. Such a case counts as not reduced at all.
            print(f"{self.name}: the failure was lost", file=sys.stderr)
            shutil.copy(file, out)
        return seconds, done.stdout


def _cached(name: str, fill: Callable[[Path], None]) -> list[Path]:
    """The files that `fill` puts in a folder. It runs only the first time."""
    home = HOME / name
    if not home.exists():
        print(f"Fuzzing for {name}", file=sys.stderr)
        HOME.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=HOME) as folder:
            (Path(folder) / name).mkdir()
            fill(Path(folder) / name)
            (Path(folder) / name).rename(home)
    return sorted(home.iterdir())


def _failing(cases: list[Case]) -> list[Case]:
    """Reducing a hang would measure little but the timeout."""
    return [case for case in cases if case.kind not in (None, "hang")]


def of_z3(version: str, seconds: float) -> list[Case]:
    """One case for each finding of a campaign on an old release."""
    target = f"z3:{releases.z3_folder(version)}/z3/lib/libz3.so"

    def fill(folder: Path) -> None:
        with tempfile.TemporaryDirectory() as name:
            common.campaign(target, Path(name), seconds, "--seed", "1")
            for found in common.findings(Path(name)):
                if found["reproducible_alone"] and "sample_of" not in found and found["kind"] != "hang":
                    shutil.copy(Path(name, "findings", found["id"], "original.smt2"), folder / f"{found['id']}.smt2")

    files = _cached(f"z3-{version}-{seconds:g}s", fill)
    return _failing([Case(f"{version} {file.stem}", file, common.SQUALL, target) for file in files])


def of_planted(count: int, seconds: float) -> list[Case]:
    """One case for each of `count` random planted faults that a campaign catches, by the rule of faults.py."""
    squall, pool = planted.build()
    hunter, cases = faults.Squall(squall), []
    for guard in planted.draw(pool, count, seed=1):

        def fill(folder: Path) -> None:
            if (catch := hunter.hunt(guard, seconds, seed=1)) and catch.input:
                (folder / catch.input[0]).write_bytes(catch.input[1])

        for file in _cached(f"guard-{guard.number}-{seconds:g}s", fill):
            cases.append(Case(f"{guard.file}:{guard.line}", file, squall, "cadical", guard))
    return _failing(cases)
