"""How many faults, planted at random in Z3, a Squall binary shows as a wrong result in a short campaign on one core.

A third of the faults are in the rewriters, a third in the bit-blasters and a third in the theory solvers. The target is
a library with a few faults switched on together, as a real solver has several bugs, and the reference is the binary's
own, unpatched Z3. A finding is a catch if its input gives a wrong result with one fault alone and passes with none. That
fault is then switched off. Crashes and failed assertions never count, and a fault that keeps causing one is switched
off too, so that it does not hide the others.

z3_faults.py --squall NEW --baseline OLD    either may be left out

Each result is kept, under the binary's content, so a run resumes and a baseline is measured only once.
"""

import argparse
import json
import mmap
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path

import common
import peer
import store
import z3_planted
from planted import VARIABLE
from z3_mutations import GROUPS, Fault

WRONG_RESULTS = ("wrong-unsat", "wrong-sat", "invalid-model", "invalid-core", "wrong-value")
POLL_S = 0.25
REPLAY_S = 20
# A fault is switched off once this many tests have died of it.
DEATHS = 10
# As in z3_switch.cpp.
SWITCH_BYTES = 4096


@dataclass(frozen=True)
class Outcome:
    # Whether the faulty expression ever ran. If it did, a miss is the oracle's, or the edit changes no answer.
    reached: bool
    caught_s: float | None = None
    # That of the catch, or of the failure for which it was switched off.
    kind: str = ""

    def __str__(self) -> str:
        if self.caught_s is not None:
            return f"{self.caught_s:5.1f} s {self.kind}"
        return f"only {self.kind}" if self.kind else "missed, reached" if self.reached else "missed, unreached"


def telling_inputs(out: Path) -> Iterator[tuple[str, bytes, int | None]]:
    """The name, the text and the work limit of the input of each wrong result, and of each frequent death."""
    try:
        for path in out.glob("findings/[!.]*/finding.json"):
            found = json.loads(path.read_text())
            if found["kind"] in WRONG_RESULTS or (found["count"] >= DEATHS and found["kind"] != "hang"):
                yield found["original"]["file"], (path.parent / found["original"]["file"]).read_bytes(), found["limits"]["work"]
    except FileNotFoundError:
        # A finding's folder moves when it has been reduced; the next poll sees it.
        return


@dataclass
class Hunt:
    """One campaign of one binary on a few faults."""

    squall: Path
    target: str
    numbers: list[int]
    # Replays share the campaign's core, so its clock leaves their CPU time out.
    replay_cpu_s: float = 0

    def replay(self, file: Path, work: int | None, numbers: list[int]) -> str:
        """The kind of failure with these faults on, `passed` or `undecided`."""
        check = [str(self.squall), "check", str(file), "--target", self.target, "--timeout", "5", *(["--work", str(work)] if work else [])]
        command = ["timeout", "--signal=KILL", str(REPLAY_S), *check]
        environment = {**os.environ, VARIABLE: " ".join(map(str, numbers))}
        with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace") as process:
            said = process.stdout.read() if process.stdout else ""
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
        self.replay_cpu_s += usage.ru_utime + usage.ru_stime
        if failure := re.search(r"^failure: (\S+)", said, re.M):
            return failure[1]
        return "passed" if process.returncode == 0 and "squall: stopped" not in said else "undecided"

    def culprit(self, file: Path, work: int | None, suspects: list[int]) -> tuple[int, str] | None:
        """The fault that alone makes the input fail, found by bisection, and the kind of that failure."""
        while len(suspects) > 1:
            first, second = suspects[: len(suspects) // 2], suspects[len(suspects) // 2 :]
            suspects = second if self.replay(file, work, first) in ("passed", "undecided") else first
        if not suspects or (kind := self.replay(file, work, suspects)) in ("passed", "undecided"):
            return None
        # Z3 has real bugs too.
        return (suspects[0], kind) if self.replay(file, work, []) == "passed" else None

    def run(self, seconds: float, seed: int, keep: Path) -> dict[int, Outcome]:
        """Fuzzes until no fault is left on. The input of each catch is kept in a file with the stem `keep`."""
        seen: set[tuple[str, bytes, int | None]] = set()
        ended: dict[int, Outcome] = {}
        with tempfile.TemporaryDirectory() as name, open(Path(name) / "switches", "w+b") as shared:
            folder, out = Path(name), Path(name) / "out"
            shared.truncate(SWITCH_BYTES)
            switches = mmap.mmap(shared.fileno(), SWITCH_BYTES)
            # Its own limit leaves room for replays, and only ends it if this script is killed.
            command = common.fuzz_command(self.target, out, 4 * seconds + 60, "--seed", str(seed), squall=self.squall)
            with peer.running(command, folder, {**os.environ, f"{VARIABLE}_SWITCHES": shared.name}) as process:
                # A grave fault would fail the self-check, which is over once there are statistics.
                while not (out / "stats.json").exists() and process.poll() is None:
                    peer.pause(POLL_S / 10)
                for number in self.numbers:
                    switches[2 * number] = 1
                started, elapsed = time.monotonic(), 0.0
                while elapsed < seconds and len(ended) < len(self.numbers):
                    peer.pause(min(POLL_S, seconds - elapsed))
                    elapsed = time.monotonic() - started - self.replay_cpu_s
                    for found in set(telling_inputs(out)) - seen:
                        seen.add(found)
                        file = folder / found[0]
                        file.write_bytes(found[1])
                        suspects = [number for number in self.numbers if switches[2 * number] and switches[2 * number + 1]]
                        if culprit := self.culprit(file, found[2], suspects):
                            number, kind = culprit
                            switches[2 * number] = 0
                            ended[number] = Outcome(True, min(elapsed, seconds) if kind in WRONG_RESULTS else None, kind)
                            shutil.copy(file, f"{keep}-fault{number}{file.suffix}")
                    if process.poll() is not None:
                        raise SystemExit(f"{self.squall} stopped early on the faults {self.numbers}:\n{(folder / 'log').read_text()}")
            return {number: ended.get(number, Outcome(bool(switches[2 * number + 1]))) for number in self.numbers}


def check_library(squall: Path, target: str) -> None:
    """With no fault the library must work and give edges, or every fault would pass for a miss."""
    with tempfile.TemporaryDirectory() as name:
        if not common.campaign(target, Path(name), 1, squall=squall)["edges"]:
            raise SystemExit(f"{squall} sees no edges in {target}")


def print_row(fault: Fault, outcomes: list[Outcome]) -> None:
    edit = fault.mutation
    place, change = f"{Path(edit.file).name}:{edit.line}", f"{edit.kind}: {' '.join(edit.right.split())} -> {edit.wrong}"
    print(f"{fault.number:2} {place:<28}", *(f"{outcome!s:<21}" for outcome in outcomes), change[:150], flush=True)


def print_totals(results: dict[str, dict[Fault, Outcome]]) -> None:
    caught = {name: {fault for fault in own if own[fault].caught_s is not None} for name, own in results.items()}
    print()
    for name, own in results.items():
        groups = ", ".join(f"{group} {sum(fault.group == group for fault in caught[name])}" for group in GROUPS)
        unreached = sum(not outcome.reached for outcome in own.values())
        print(f"{name} catches {len(caught[name])} of {len(own)} ({groups}), and never reaches {unreached}.")
    if len(caught) == 2:
        ours, theirs = caught["squall"], caught["baseline"]
        ratio = f"That is {len(ours) / len(theirs):.2f} times as many. " if theirs else ""
        print(f"{ratio}Both catch {len(ours & theirs)}; only the baseline catches {sorted(fault.number for fault in theirs - ours)}.")


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--squall", type=Path, help="the binary to measure")
    parser.add_argument("--baseline", type=Path, help="the binary to compare it with")
    parser.add_argument("--faults", type=int, default=60, help="how many to draw (default: 60)")
    parser.add_argument("--only", type=int, nargs="+", metavar="NUMBER", help="run only these faults of the draw")
    parser.add_argument("--seconds", type=float, default=120, help="for each campaign (default: 120)")
    parser.add_argument("--together", type=int, default=10, help="faults that are on in one campaign (default: 10)")
    parser.add_argument("--seed", type=int, default=1, help="draws the faults, and seeds the campaigns")
    parser.add_argument("--cores", type=int, default=1, help="campaigns at a time, each on a core of its own")
    parser.add_argument("--out", type=Path, help="keeps the results (default: beside the library, in the cache)")
    given = parser.parse_args()
    if not (given.squall or given.baseline):
        parser.error("give --squall, --baseline or both")
    for binary in (given.squall, given.baseline):
        if binary and not binary.is_file():
            parser.error(f"there is no {binary}")
    if not all(0 <= number < given.faults for number in given.only or []):
        parser.error(f"the faults have the numbers 0 to {given.faults - 1}")
    return given


def main() -> None:
    given = arguments()
    binaries = {name: path.resolve() for name, path in (("squall", given.squall), ("baseline", given.baseline)) if path}
    library = z3_planted.build(next(iter(binaries.values())), given.faults, given.seed, given.cores)
    target, out = f"z3:{library.path}", given.out or library.path.parent
    faults = [fault for fault in library.faults if not given.only or fault.number in given.only]
    digests = {name: store.digest([binary]) for name, binary in binaries.items()}
    print(f"The target is {target}, and ${VARIABLE} picks faults. Results and caught inputs go to {out}/runs.", file=sys.stderr)
    (out / "runs").mkdir(parents=True, exist_ok=True)
    for binary in binaries.values():
        check_library(binary, target)

    def outcomes(batch: list[Fault], name: str) -> dict[Fault, Outcome]:
        # With one seed for all campaigns, the luck of a single series of tests would decide the total.
        numbers = [fault.number for fault in batch]
        seed = 1000 * given.seed + numbers[0]
        setup = {"squall": digests[name], "target": target, "seconds": given.seconds, "seed": seed, "faults": numbers}
        slot, hunt = store.Slot(out, f"from{numbers[0]}", setup), Hunt(binaries[name], target, numbers)
        kept = slot.get(lambda: {str(number): asdict(own) for number, own in hunt.run(given.seconds, seed, slot.file.with_suffix("")).items()})
        return {fault: Outcome(**kept[str(fault.number)]) for fault in batch}

    batches = [faults[first : first + given.together] for first in range(0, len(faults), given.together)]
    results: dict[str, dict[Fault, Outcome]] = {name: {} for name in binaries}
    print(" " * 31, *(f"{name:<21}" for name in binaries))
    with ThreadPoolExecutor(given.cores) as pool:
        try:
            pending = [{name: pool.submit(outcomes, batch, name) for name in binaries} for batch in batches]
            for batch, futures in zip(batches, pending):
                for name in binaries:
                    results[name].update(futures[name].result())
                for fault in batch:
                    print_row(fault, [own[fault] for own in results.values()])
        finally:
            peer.STOP.set()
            pool.shutdown(cancel_futures=True)
    print_totals(results)


if __name__ == "__main__":
    main()
