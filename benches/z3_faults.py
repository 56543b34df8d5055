"""How many faults, planted at random in Z3, a Squall binary shows as a wrong result in a short campaign on one core.

A third of the faults are in the rewriters, a third in the bit-blasters and a third in the theory solvers. The target is
a library with one fault switched on, and the reference is the binary's own, unpatched Z3. A finding is a catch if its
input gives a wrong result with the fault and passes without it. Crashes and failed assertions never count.

  z3_faults.py --squall NEW --baseline OLD    either may be left out

Each result is kept, under the binary's content, so a run resumes and a baseline is measured only once.
"""

import argparse
import json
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
POLL_S = 0.1
REPLAY_S = 20


@dataclass(frozen=True)
class Outcome:
    # Whether the faulty expression ever ran. If it did, a miss is the oracle's, or the edit changes no answer.
    reached: bool
    caught_s: float | None = None
    kind: str = ""
    # The file that keeps the input of a catch, or the log of a campaign that could not test.
    kept: str = ""

    def __str__(self) -> str:
        if self.caught_s is not None:
            return f"{self.caught_s:4.1f} s {self.kind}"
        return "could not test" if self.kept else "missed, reached" if self.reached else "missed, unreached"


def environment(fault: Fault | None) -> dict[str, str]:
    return {**os.environ, VARIABLE: "" if fault is None else str(fault.number)}


def wrong_results(out: Path) -> Iterator[tuple[str, bytes, int | None]]:
    """The name, the text and the work limit of each one's input so far."""
    try:
        for path in out.glob("findings/[!.]*/finding.json"):
            found = json.loads(path.read_text())
            if found["kind"] in WRONG_RESULTS:
                yield found["original"]["file"], (path.parent / found["original"]["file"]).read_bytes(), found["limits"]["work"]
    except FileNotFoundError:
        # A finding's folder moves when it has been reduced; the next poll sees it.
        return


@dataclass
class Hunt:
    """One campaign of one binary on one fault."""

    squall: Path
    target: str
    fault: Fault
    # Replays share the campaign's core, so its clock leaves their CPU time out.
    replay_cpu_s: float = 0

    def replay(self, file: Path, work: int | None, fault: Fault | None) -> str:
        """The kind of failure, `passed` or `undecided`."""
        check = [str(self.squall), "check", str(file), "--target", self.target, "--timeout", "5", *(["--work", str(work)] if work else [])]
        command = ["timeout", "--signal=KILL", str(REPLAY_S), *check]
        with subprocess.Popen(command, env=environment(fault), stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace") as process:
            said = process.stdout.read() if process.stdout else ""
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
        self.replay_cpu_s += usage.ru_utime + usage.ru_stime
        if failure := re.search(r"^failure: (\S+)", said, re.M):
            return failure[1]
        return "passed" if process.returncode == 0 and "squall: stopped" not in said else "undecided"

    def run(self, seconds: float, seed: int, keep: Path) -> Outcome:
        """Fuzzes up to the first catch. `keep` is the stem of the file that is kept."""
        seen: set[tuple[str, bytes, int | None]] = set()
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            out, reached = folder / "out", folder / "reached"
            # Its own limit leaves room for replays, and only ends it if this script is killed.
            command = common.fuzz_command(self.target, out, 4 * seconds + 60, "--seed", str(seed), squall=self.squall)
            with peer.running(command, folder, {**environment(self.fault), f"{VARIABLE}_REACHED": str(reached)}) as process:
                started, elapsed = time.monotonic(), 0.0
                while elapsed < seconds:
                    peer.pause(min(POLL_S, seconds - elapsed))
                    elapsed = time.monotonic() - started - self.replay_cpu_s
                    for found in set(wrong_results(out)) - seen:
                        seen.add(found)
                        file, text, work = folder / found[0], found[1], found[2]
                        file.write_bytes(text)
                        # Z3 has real bugs too.
                        if self.replay(file, work, None) == "passed" and (kind := self.replay(file, work, self.fault)) in WRONG_RESULTS:
                            return Outcome(True, min(elapsed, seconds), kind, shutil.copy(file, f"{keep}{file.suffix}"))
                    # A fault may be so grave that the self-check fails.
                    if process.poll() == 3:
                        return Outcome(reached.exists(), kept=shutil.copy(folder / "log", f"{keep}.log"))
                    if process.returncode is not None:
                        raise SystemExit(f"{self.squall} stopped early on fault {self.fault.number}:\n{(folder / 'log').read_text()}")
            return Outcome(reached.exists())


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
    parser.add_argument("--seconds", type=float, default=15, help="for each binary on each fault (default: 15)")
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
    print(f"The target is {target}, and ${VARIABLE} picks a fault. Results and caught inputs go to {out}/runs.", file=sys.stderr)
    (out / "runs").mkdir(parents=True, exist_ok=True)
    for binary in binaries.values():
        check_library(binary, target)

    def outcome(fault: Fault, name: str) -> Outcome:
        # With one seed for all faults, the luck of a single series of tests would decide the total.
        seed = 1000 * given.seed + fault.number
        setup = {"squall": digests[name], "target": target, "seconds": given.seconds, "seed": seed}
        slot, hunt = store.Slot(out, f"fault{fault.number}", setup), Hunt(binaries[name], target, fault)
        return Outcome(**slot.get(lambda: asdict(hunt.run(given.seconds, seed, slot.file.with_suffix("")))))

    results: dict[str, dict[Fault, Outcome]] = {name: {} for name in binaries}
    print(" " * 31, *(f"{name:<21}" for name in binaries))
    with ThreadPoolExecutor(given.cores) as pool:
        try:
            pending = {(fault, name): pool.submit(outcome, fault, name) for fault in faults for name in binaries}
            for fault in faults:
                for name in binaries:
                    results[name][fault] = pending[fault, name].result()
                print_row(fault, [own[fault] for own in results.values()])
        finally:
            peer.STOP.set()
            pool.shutdown(cancel_futures=True)
    print_totals(results)


if __name__ == "__main__":
    main()
