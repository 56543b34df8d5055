"""Runs Squall or yinyang on a released Z3, and collects the answers that the tool calls wrong, each reduced."""

import os
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import common
import confirm
import releases
from peer import pause, running

EXPECTED = {"wrong-unsat": "sat", "wrong-sat": "unsat"}


@dataclass(frozen=True)
class Claim:
    """An answer that a tool calls wrong."""

    id: str
    file: Path
    expected: str
    first_seen_s: float
    reduced: bool
    # The finding's own `plain` key, if it has one.
    plain: bool | None = None


def _run_once(folder: Path, command: list[str], variables: Mapping[str, str], good_statuses: tuple[int, ...]) -> None:
    """Runs the command in a new folder, which gets its name only at the end. So a folder that exists is complete."""
    if folder.exists():
        return
    # A resumed campaign would not be the same experiment.
    partial = folder.with_name(f"{folder.name}.partial")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir(parents=True)
    with running(command, partial, variables) as process:
        (partial / "started").touch()
        while process.poll() is None:
            pause(0.2)
    if process.returncode not in good_statuses:
        raise SystemExit(f"{' '.join(command)} failed:\n{(partial / 'log').read_text(errors='replace')[-2000:]}")
    partial.rename(folder)


class Squall:
    def __init__(self, binary: Path) -> None:
        self.binary, self.name = binary.resolve(), binary.name

    def fuzz(self, folder: Path, release: str, seconds: float, seed: int) -> Path:
        command = common.fuzz_command(releases.target(release), Path("campaign"), seconds, "--seed", str(seed), squall=self.binary)
        _run_once(folder, command, os.environ, good_statuses=(0, 1))
        return folder / "campaign"

    def reduce(self, out: Path, release: str) -> None:
        done = subprocess.run([self.binary, "reduce", out, "--jobs", "1"], capture_output=True, text=True)
        if done.returncode:
            raise SystemExit(f"reducing {out} failed:\n{done.stderr}")

    def claims(self, out: Path, release: str) -> list[Claim]:
        claims = []
        for found in common.findings(out):
            # A spot check is in no list that a user sees.
            if found["kind"] in EXPECTED and "sample_of" not in found:
                file, expected = out / "findings" / found["id"] / found["repro"]["file"], EXPECTED[found["kind"]]
                # An SMT solver also gets SAT and QBF inputs.
                if file.suffix == ".smt2":
                    claims.append(Claim(found["id"], file, expected, found["first_seen_s"], found["reduced"], found.get("plain")))
        return claims


class Yinyang:
    """Its typefuzz compares the release with the newest one. It has no reducer, so it gets Squall's."""

    name = "yinyang"

    def __init__(self, seeds: Path, reducer: Path) -> None:
        self.home, self.seeds, self.reducer = releases.tool("yinyang", "yinyang==0.3.0"), seeds.resolve(), reducer

    def fuzz(self, folder: Path, release: str, seconds: float, seed: int) -> Path:
        # As in runs.py, but without `model_validate`, under which a wrong `sat` would be filed as a crash.
        solvers = f"{releases.binary(release)[0]} -T:2;{releases.binary(releases.TRUSTED)[0]} -T:1"
        typefuzz = [sys.executable, str(common.ROOT / "benches/typefuzz.py"), str(seconds), str(seed)]
        variables = {**os.environ, "PYTHONPATH": str(self.home), "PYTHONHASHSEED": str(seed)}
        _run_once(folder, [*typefuzz, "--iterations", "10", solvers, str(self.seeds)], variables, good_statuses=(-signal.SIGALRM,))
        return folder

    def reduce(self, out: Path, release: str) -> None:
        (out / "reduced").mkdir(exist_ok=True)
        for bug in sorted(out.glob("bugs/incorrect-*.smt2")):
            small = out / "reduced" / bug.name
            if not small.exists():
                flags = ["--target", releases.target(release), "--jobs", "1", "--time", "30"]
                subprocess.run([self.reducer, "reduce", bug, "-o", small, *flags], capture_output=True)
                # Where Squall's reducer cannot keep the disagreement, yinyang must not lose the finding.
                if not small.exists() or not _newest_answer_if_opposite(release, small):
                    shutil.copy(bug, small)

    def claims(self, out: Path, release: str) -> list[Claim]:
        claims, started = [], (out / "started").stat().st_mtime
        for small in sorted(out.glob("reduced/*.smt2")):
            bug = out / "bugs" / small.name
            if expected := _newest_answer_if_opposite(release, small):
                claims.append(Claim(bug.stem, small, expected, bug.stat().st_mtime - started, small.read_bytes() != bug.read_bytes()))
        return claims


def _newest_answer_if_opposite(release: str, file: Path) -> str | None:
    pairs = zip(confirm.answers(release, file), confirm.answers(releases.TRUSTED, file))
    return next((newest for own, newest in pairs if confirm.OPPOSITE.get(own) == newest), None)


Hunter = Squall | Yinyang


def reduce_timed(hunter: Hunter, out: Path, release: str) -> float:
    """Finishes the reductions. Returns the seconds of all such calls on this folder, since a second finds nothing to do."""
    record, started = out / "reduce-seconds", time.monotonic()
    hunter.reduce(out, release)
    seconds = time.monotonic() - started + (float(record.read_text()) if record.exists() else 0)
    record.write_text(f"{seconds:.1f}\n")
    return seconds
