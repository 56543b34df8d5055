"""Runs the campaign of `make gate` on random changes of 50 lines: some hide a planted fault, and the others are harmless.

A change is a diff for `--focus`, and a switch in a solver that gate_solvers.py builds once. Its base is that solver with
the switch off. Each result is kept in OUT, with its diff and its campaign, so a run resumes.

Some candidates for a fault change no answer. Have somebody else read those that `--list` prints, and name the ones that no
input can show with `--leave-out`.
"""

import argparse
import os
import random
import shutil
import statistics
import subprocess
import time
from dataclasses import asdict, dataclass
from pathlib import Path

import changes
import common
import gate_solvers
import store
from planted import VARIABLE
from z3_mutations import Fault

LINES = 50
# How many faulty changes each solver gets, and as many harmless ones.
COUNTS = {"z3": 10, "cadical": 5, "bitwuzla": 5}
PARTS = ["focus", "unfocused", "harmless"]


@dataclass
class Run:
    status: int
    # From the start of the command to its verdict.
    verdict_s: float
    # When the first finding that the base lacks was met, and the ids of all such findings.
    found_s: float | None
    findings: list[str]

    def __str__(self) -> str:
        if self.found_s is not None:
            return f"red after {self.found_s:.0f} s, verdict after {self.verdict_s:.0f} s: {' '.join(self.findings)}"
        return f"{'green' if self.status == 0 else 'no verdict'} after {self.verdict_s:.0f} s"


@dataclass
class Gate:
    built: gate_solvers.Built
    solver: str
    out: Path
    flags: list[str]

    def squall(self, words: list[str], switched_on: list[Fault]) -> subprocess.CompletedProcess[str]:
        variables = {**os.environ, VARIABLE: " ".join(str(fault.number) for fault in switched_on)}
        return subprocess.run([self.built.squall, *words], env=variables, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)

    def reference(self) -> list[str]:
        """A Z3 that is built in is its own reference, fault and all."""
        return ["--reference", self.built.targets["z3"]] if self.solver == "z3" else []

    def is_cause(self, fault: Fault, name: str, finding: str) -> bool:
        """Whether the finding's input fails with this fault alone, and passes with none."""
        replay = ["check", str(self.out / name / "findings" / finding), "--target", self.built.targets[self.solver], *self.reference()]
        return self.squall(replay, [fault]).returncode == 1 and self.squall(replay, []).returncode == 0

    def fuzz(self, name: str, switched_on: list[Fault], diff: str | None) -> Run:
        target, out = self.built.targets[self.solver], self.out / name
        words = ["fuzz", target, "--out", str(out), "--baseline", f"squall:{self.built.base}", "--fail-fast", *self.flags, *self.reference()]
        if diff is not None:
            out.with_suffix(".diff").write_text(diff)
            words += ["--focus", str(out.with_suffix(".diff"))]

        def measure() -> common.Json:
            shutil.rmtree(out, ignore_errors=True)
            start = time.monotonic()
            done = self.squall(words, switched_on)
            out.with_suffix(".log").write_text(done.stdout)
            new = [finding for finding in common.findings(out) if finding.get("baseline") != "old" and finding["reproducible_alone"]]
            found_s = min(finding["first_seen_s"] for finding in new) if done.returncode == 1 else None
            return asdict(Run(done.returncode, time.monotonic() - start, found_s, [finding["id"] for finding in new]))

        setup = {"squall": store.digest([self.built.squall]), "words": words, "diff": diff, "on": repr(switched_on)}
        run = Run(**store.Slot(self.out, name, setup).get(measure))
        print(f"{name}: {run}", flush=True)
        return run

    def change(self, name: str, switch: Fault | None, seed: int) -> Run:
        """The diff has the switched edit, and other lines that are only reworded."""
        repository, edit = gate_solvers.repository(self.solver), None
        if switch:
            mutation = switch.mutation
            # The later lines must keep the numbers that they have in the build.
            text = mutation.wrong + "\n" * mutation.right.count("\n")
            edit = changes.Edit(repository / "src" / mutation.file, mutation.start, mutation.end, text)
        reworded = changes.harmless(self.solver, repository, LINES, random.Random(f"{seed} {name}"), edit)
        changes.apply([*reworded, edit] if edit else reworded)
        diff = changes.git(repository, "diff") + "\n"
        changes.git(repository, "checkout", "--quiet", ".")
        run = self.fuzz(name, [switch] if switch else [], diff)
        if switch and switch.group != "heuristic" and run.status == 1 and not any(self.is_cause(switch, name, own) for own in run.findings):
            print(f"{name}: the fault explains none of these findings, so it counts as missed")
            run.found_s = None
        return run

    def without_focus(self) -> list[Run]:
        """Such a campaign does not depend on the diff. So all faults are on in it, and it starts afresh without each that it catches."""
        left = list(self.built.faults[self.solver])
        runs: list[Run] = []
        while left:
            name = "unfocused-" + "-".join(str(fault.number) for fault in left)
            run = self.fuzz(name, left, None)
            if run.status == 0:
                return runs + [run] * len(left)
            records = [finding for finding in common.findings(self.out / name) if finding["id"] in run.findings]
            first = min(records, key=lambda finding: finding["first_seen_s"], default=None)
            culprit = next((fault for fault in left if first and self.is_cause(fault, name, first["id"])), None)
            # What no one fault explains counts for none, and the next fault then has a campaign to itself.
            runs.append(run if culprit else self.fuzz(f"alone-{left[0].number}", left[:1], None))
            left.remove(culprit or left[0])
        return runs


def caught(runs: list[Run]) -> str:
    red = [(run.found_s, run.verdict_s) for run in runs if run.found_s is not None]
    medians = ", found after a median of {:.0f} s, verdict after {:.0f} s".format(*map(statistics.median, zip(*red))) if red else ""
    return f"{len(red)} of {len(runs)} caught{medians}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--out", type=Path, default=Path("gate-out"))
    parser.add_argument("--seed", type=int, required=True, help="draws the changes, and seeds the campaigns")
    parser.add_argument("--list", action="store_true", help="only print the candidates for faults")
    parser.add_argument("--leave-out", type=int, nargs="+", default=[], metavar="NUMBER")
    parser.add_argument("--seconds", type=int, default=180)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--solvers", nargs="+", choices=COUNTS, default=list(COUNTS))
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    given = parser.parse_args()
    if given.list:
        for solver in given.solvers:
            for fault in gate_solvers.candidates(solver, given.seed):
                edit, source = fault.mutation, gate_solvers.repository(solver) / "src"
                print(f"{fault.number} {source / edit.file}:{edit.line} {edit.kind}: {' '.join(edit.right.split())} -> {edit.wrong}")
        return
    built = gate_solvers.build(given.seed, COUNTS, set(given.leave_out), given.jobs)
    given.out.mkdir(parents=True, exist_ok=True)
    flags = ["--time", str(given.seconds), "--jobs", str(given.jobs), "--seed", str(given.seed)]
    for part in given.parts:
        runs: list[Run] = []
        for solver in given.solvers:
            gate = Gate(built, solver, given.out.resolve(), flags)
            if part == "focus":
                runs += [gate.change(f"fault-{fault.number}", fault, given.seed) for fault in built.faults[solver]]
            elif part == "unfocused":
                runs += gate.without_focus()
            else:
                switches = dict(enumerate(gate_solvers.heuristics(solver, given.seed)))
                runs += [gate.change(f"harmless-{solver}-{number}", switches.get(number), given.seed) for number in range(COUNTS[solver])]
        print(f"{part}:", f"{sum(run.status != 0 for run in runs)} of {len(runs)} did not pass" if part == "harmless" else caught(runs))


if __name__ == "__main__":
    main()
