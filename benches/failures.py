"""Real failures for the reduction benchmarks. Seeded campaigns find them, and the cache keeps them."""

import json
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import common
import planted

HOME = common.CACHE / "failures"


@dataclass(frozen=True)
class Case:
    """A finding's input as the campaign met it."""

    name: str
    kind: str
    file: Path
    # The words of a `squall` command that come before and after the subcommand's own.
    squall: Path
    flags: tuple[str, ...]
    guard: planted.Guard | None = None

    def run(self, *words: str | Path) -> subprocess.CompletedProcess[str]:
        command = [self.squall, *words, *self.flags]
        return subprocess.run(command, env=planted.environment(self.guard), capture_output=True, text=True)

    def fails(self, file: Path) -> bool:
        return f"failure: {self.kind}\n" in self.run("check", file).stdout

    def reduce(self, file: Path, out: Path, *flags: str) -> tuple[float, str]:
        """The seconds that `squall reduce` takes on one core, and what it prints."""
        started = time.monotonic()
        done = self.run("reduce", file, "-o", out, "--jobs", "1", *flags)
        seconds = time.monotonic() - started
        if done.returncode or not self.fails(out):
            raise SystemExit(f"{self.name}: the reduction failed, or lost the failure:\n{done.stderr}")
        return seconds, done.stdout


def tool(folder: str, requirement: str) -> Path:
    """A package from PyPI, installed in the cache on first use."""
    home = common.CACHE / "tools" / folder
    if not home.exists():
        print(f"Installing {requirement} with pip, into {home}", file=sys.stderr)
        partial = home.with_name(f"{folder}.partial")
        subprocess.run([sys.executable, "-m", "pip", "install", "-qU", "--target", partial, requirement], check=True)
        partial.rename(home)
    return home


def z3_release(version: str) -> Path:
    return tool(f"z3-{version}", f"z3-solver=={version}.0")


def _hunt(name: str, command: list[str], guard: planted.Guard | None = None) -> Path:
    """The cached findings of a campaign. With a planted fault it ends at the first."""
    home = HOME / name
    if not home.exists():
        print(f"Fuzzing for {name}", file=sys.stderr)
        HOME.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=HOME) as folder:
            out, quiet = Path(folder), subprocess.DEVNULL
            words = [*command, "--out", folder, "--jobs", "1", "--seed", "1"]
            with subprocess.Popen(words, env=planted.environment(guard), stdout=quiet, stderr=quiet) as campaign:
                while campaign.poll() is None:
                    time.sleep(0.05)
                    if guard and any(out.glob("findings/[!.]*")):
                        campaign.terminate()
                        break
            if campaign.returncode not in (0, 1) and not guard:
                raise SystemExit(f"the campaign failed: {' '.join(words)}")
            (out / "findings").mkdir(exist_ok=True)
            (out / "kept").mkdir()
            shutil.move(out / "findings", out / "kept")
            (out / "kept").rename(home)
    return home


def _cases(home: Path, squall: Path, target: str, guard: planted.Guard | None = None) -> list[Case]:
    cases = []
    for found in common.findings(home):
        file = home / "findings" / found["id"] / found["original"]["file"]
        flags = ("--target", target, "--work", json.dumps(found["limits"]["work"]))
        case = Case(f"{home.name}/{found['id']}", found["kind"], file, squall, flags, guard)
        # Reducing a hang measures little but the timeout.
        if found["reproducible_alone"] and "sample_of" not in found and case.kind != "hang" and case.fails(file):
            cases.append(case)
    return cases


def of_z3(version: str, seconds: float) -> list[Case]:
    """One case for each finding of a campaign on an old release."""
    target = f"z3:{z3_release(version)}/z3/lib/libz3.so"
    home = _hunt(f"z3-{version}-{seconds:g}s", [str(common.SQUALL), "fuzz", target, "--time", str(seconds)])
    return _cases(home, common.SQUALL, target)


def of_planted(count: int, seconds: float) -> list[Case]:
    """One case for each of `count` random planted faults that a campaign catches, unless real CaDiCaL fails on it too."""
    squall, pool = planted.build()
    cases = []
    for guard in planted.draw(pool, count, seed=1):
        home = _hunt(f"guard-{guard.number}-{seconds:g}s", [str(squall), "fuzz", "cadical", "--time", str(seconds)], guard)
        for case in _cases(home, squall, "cadical", guard)[:1]:
            if not Case(case.name, case.kind, case.file, squall, case.flags).fails(case.file):
                cases.append(case)
    return cases
