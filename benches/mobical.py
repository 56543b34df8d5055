"""Squall and Mobical side by side, on the same CaDiCaL objects and one core each: edges, and solves a second.

Only the library's edges count. Mobical's solves are all that it counts as such, also `simplify`, `lookahead` and calls
that met a limit. Squall's are only the `sat` and `unsat` answers to `solve` that were proved.
"""

import argparse
import os
import re
import signal
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from common import SQUALL, fuzz_command, settled, stats
from peer import build_mobical, mobical_command, running


@dataclass
class Run:
    edges: int
    solves_a_second: float
    tests_a_second: float
    # Seconds, and the edges reached by then.
    history: list[tuple[float, int]]
    remark: str


def run_mobical(mobical: Path, seconds: float, seed: int) -> Run:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with running(mobical_command(mobical, seed), folder, {**os.environ, "EDGES": "edges"}) as process:
            time.sleep(seconds)
            marks = (folder / "edges").read_bytes()
            # It finishes the test at hand, and prints its counts.
            process.send_signal(signal.SIGINT)
            process.wait()
        log = (folder / "log").read_text()
    counts = re.search(r"generated (\d+) traces: .* (\d+) failed .*solved (\d+):", log, re.S)
    if not counts:
        raise SystemExit(f"Mobical printed no counts:\n{log}")
    tests, failed, solves = map(int, counts.groups())
    return Run(len(marks) - marks.count(0), solves / seconds, tests / seconds, [], f"{failed} failing tests")


def run_squall(seconds: float, seed: int, flags: list[str]) -> Run:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        command = fuzz_command("cadical", folder / "out", seconds, "--seed", str(seed), *flags, squall=SQUALL.resolve())
        with running(command, folder, os.environ) as process:
            if process.wait() not in (0, 1):
                raise SystemExit(f"the campaign failed:\n{(folder / 'log').read_text()}")
        figures = stats(folder / "out")
    elapsed = figures["elapsed_s"]
    history = [(sample["elapsed_s"], sample["edges"]) for sample in figures["history"]] + [(elapsed, figures["edges"])]
    remark = f"{figures['unchecked']} answers unchecked, {figures['findings']} findings"
    return Run(figures["edges"], settled(figures) / elapsed, figures["tests"] / elapsed, history, remark)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seconds", type=float, default=180, help="for each run (default: 180)")
    parser.add_argument("--repeats", type=int, default=1, help="runs of each tool; the summary takes medians")
    parser.add_argument("--seed", type=int, default=1, help="of the first run")
    parser.add_argument("--jobs", type=int, default=1, help="runs at a time, each on a core of its own")
    parser.add_argument("--options", default="experimental", help="Squall's tier; Mobical sets every option (default)")
    given = parser.parse_args()
    mobical, seeds = build_mobical(SQUALL), range(given.seed, given.seed + given.repeats)
    with ThreadPoolExecutor(given.jobs) as pool:
        flags = ["--options", given.options]
        jobs = [
            (pool.submit(run_squall, given.seconds, seed, flags), pool.submit(run_mobical, mobical, given.seconds, seed))
            for seed in seeds
        ]
        pairs = [(ours.result(), theirs.result()) for ours, theirs in jobs]
    print(f"{'seed':>4}  {'tool':8}{'edges':>8}{'solves/s':>10}{'tests/s':>9}")
    for seed, pair in zip(seeds, pairs):
        for tool, run in zip(["Squall", "Mobical"], pair):
            print(f"{seed:4}  {tool:8}{run.edges:8}{run.solves_a_second:10.0f}{run.tests_a_second:9.0f}  {run.remark}")
    edges = statistics.median(ours.edges / theirs.edges for ours, theirs in pairs)
    solves = statistics.median(ours.solves_a_second / theirs.solves_a_second for ours, theirs in pairs)
    passed = statistics.median(
        next((at for at, reached in ours.history if reached > theirs.edges), float("inf")) for ours, theirs in pairs
    )
    print(f"Squall over Mobical in {given.seconds:g} s: {edges:.2f} times the edges, {solves:.2f} times the solves")
    print("Squall passes Mobical's final coverage " + (f"after {passed:.0f} s" if passed < float("inf") else "never"))


if __name__ == "__main__":
    main()
