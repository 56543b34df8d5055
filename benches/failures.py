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
RELEASES = ("4.8.7", "4.8.10")


@dataclass(frozen=True)
class Case:
    """A finding's input as the campaign met it."""

    name: str
    file: Path
    squall: Path
    target: str
    guard: planted.Guard | None = None
    # Of Z3, unless it is the linked one.
    release: str | None = None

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


def failing(cases: list[Case]) -> list[Case]:
    """Reducing a hang would measure little but the timeout."""
    return [case for case in cases if case.kind not in (None, "hang")]


def _originals(out: Path) -> dict[str, Path]:
    """The input of each finding of a campaign, by its id."""
    kept = (found for found in common.findings(out) if found["reproducible_alone"] and "sample_of" not in found)
    return {found["id"]: out / "findings" / found["id"] / found["original"]["file"] for found in kept if found["kind"] != "hang"}


def _z3_case(release: str | None, finding: str, file: Path) -> Case:
    target = releases.target(release) if release else "z3"
    return Case(f"{release or 'linked'} {finding}", file, common.SQUALL, target, release=release)


def of_z3(seconds: float = 60) -> list[Case]:
    """One case for each finding of a campaign on each old release. Some may fail no longer."""
    cases = []
    for release in RELEASES:

        def fill(folder: Path, release: str = release) -> None:
            with tempfile.TemporaryDirectory() as name:
                common.campaign(releases.target(release), Path(name), seconds, "--seed", "1")
                for finding, file in _originals(Path(name)).items():
                    shutil.copy(file, folder / f"{finding}.smt2")

        cases += [_z3_case(release, file.stem, file) for file in _cached(f"z3-{release}-{seconds:g}s", fill)]
    return cases


def of_campaign(out: Path) -> list[Case]:
    """The same for a given campaign, on the linked Z3 or on a release."""
    figures = common.stats(out) if (out / "stats.json").is_file() else {"target": ""}
    if figures["target"].partition(":")[0] != "z3":
        raise SystemExit(f"{out} holds no campaign on Z3")
    release = None if figures["target"] == "z3" else figures["version"]
    return [_z3_case(release, finding, file) for finding, file in _originals(out).items() if file.suffix == ".smt2"]


def mixed(cases: list[Case], campaigns: list[Path]) -> list[Case]:
    """Adds the campaigns' cases. A finding counts once for each release, however many campaigns have it."""
    first: dict[str, Case] = {}
    for case in cases + [case for out in campaigns for case in of_campaign(out)]:
        first.setdefault(case.name, case)
    # The hash in a finding's name gives an order that favours no kind and no size.
    return sorted(first.values(), key=lambda case: case.name[-8:])


def of_planted(count: int, seconds: float) -> list[Case]:
    """One case for each of `count` random planted faults that a campaign catches, by the rule of faults.py."""
    squall, pool = planted.build()
    hunter, cases = faults.Squall(squall), []
    for guard in planted.draw(pool, count, seed=1):

        def fill(folder: Path, guard: planted.Guard = guard) -> None:
            if (catch := hunter.hunt(guard, seconds, seed=1)) and catch.input:
                (folder / catch.input[0]).write_bytes(catch.input[1])

        for file in _cached(f"guard-{guard.number}-{seconds:g}s", fill):
            cases.append(Case(f"{guard.file}:{guard.line}", file, squall, "cadical", guard))
    return failing(cases)
