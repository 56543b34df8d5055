"""Runs `make gate` on random changes of 50 lines: some hide a planted fault, and the others are harmless.

Each faulty change is fuzzed with the focus and without it. OUT keeps each diff and campaign, so that a fault that was
missed can be read afterwards, and left out of the count if no input can show it.
"""

import argparse
import random
import statistics
import subprocess
from dataclasses import dataclass
from pathlib import Path

import changes
import common

LINES = 50
# The solvers take turns in this order, so that half of the changes are to Z3.
TURNS = ["z3", "cadical", "z3", "bitwuzla"]
DOES_NOT_BUILD = "the change does not build"


@dataclass
class Run:
    status: int
    # When the first finding that the base lacks was met.
    seconds: float | None

    def __str__(self) -> str:
        return f"red after {self.seconds:.0f} s" if self.seconds is not None else "green" if self.status == 0 else "no verdict"


def result(status: int, out: Path) -> Run:
    new = [finding["first_seen_s"] for finding in common.findings(out) if finding.get("baseline") != "old"]
    return Run(status, min(new) if status == 1 else None)


def gate(solver: str, repository: Path, out: Path, flags: list[str]) -> Run | None:
    """Gives `None` if the change does not build."""
    command = [str(common.ROOT / "scripts/gate"), solver, str(repository), "HEAD", str(out), *flags]
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    out.with_suffix(".log").write_text(done.stdout)
    out.with_suffix(".diff").write_text(changes.git(repository, "diff") + "\n")
    changes.git(repository, "checkout", "--quiet", ".")
    return None if DOES_NOT_BUILD in done.stdout else result(done.returncode, out)


def without_focus(solver: str, out: Path, flags: list[str]) -> Run:
    """Fuzzes the binaries that the last gate built."""
    binaries = common.ROOT / f"target/gate-{solver}"
    command = [str(binaries / "change"), "fuzz", solver, "--baseline", f"squall:{binaries / 'base'}", "--out", str(out), *flags]
    return result(subprocess.run(command, capture_output=True).returncode, out)


def caught(runs: list[Run]) -> str:
    times = [run.seconds for run in runs if run.seconds is not None]
    return f"{len(times)} of {len(runs)} caught" + (f", after a median of {statistics.median(times):.0f} s" if times else "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--seed", type=int, required=True)
    parser.add_argument("--faults", type=int, default=20)
    parser.add_argument("--harmless", type=int, default=20)
    parser.add_argument("--seconds", type=int, default=180)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--solvers", nargs="+", choices=sorted(set(TURNS)), default=TURNS)
    arguments = parser.parse_args()
    out: Path = arguments.out.resolve()
    out.mkdir(parents=True)
    repositories = {solver: changes.new_repository(solver, out / solver) for solver in set(arguments.solvers)}
    flags = ["--time", str(arguments.seconds), "--jobs", str(arguments.jobs), "--seed", str(arguments.seed), "--fail-fast"]

    def run_change(kind: str, number: int) -> tuple[str, Run]:
        solver = arguments.solvers[number % len(arguments.solvers)]
        repository, rng = repositories[solver], random.Random(f"{arguments.seed} {kind} {number}")
        while True:
            main_edit = None
            if kind == "fault":
                main_edit = changes.fault(solver, repository, rng)
            elif solver in changes.HEURISTICS and number // len(TURNS) % 2 == 0:
                main_edit = changes.heuristic(solver, repository, rng)
            changes.apply(changes.harmless(solver, repository, LINES, rng, main_edit) + ([main_edit] if main_edit else []))
            if run := gate(solver, repository, out / f"{kind}-{number}", flags):
                print(f"{kind} {number} in {solver}: {run}", flush=True)
                return solver, run

    focused, unfocused = [], []
    for number in range(arguments.faults):
        solver, run = run_change("fault", number)
        focused.append(run)
        unfocused.append(without_focus(solver, out / f"fault-{number}-unfocused", flags))
        print(f"  without the focus: {unfocused[-1]}", flush=True)
    harmless = [run_change("harmless", number)[1] for number in range(arguments.harmless)]
    print(f"With the focus: {caught(focused)}\nWithout it: {caught(unfocused)}")
    print(f"Harmless changes that did not pass: {sum(run.status != 0 for run in harmless)} of {len(harmless)}")


if __name__ == "__main__":
    main()
