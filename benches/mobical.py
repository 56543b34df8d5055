"""Squall and Mobical side by side, on the same CaDiCaL objects and one core each: edges, and solves a second.

Only the library's edges count. Mobical's solves are all that it counts as such, also `simplify`, `lookahead` and calls
that met a limit. Squall's are only the `sat` and `unsat` answers to `solve` that were proved.
"""

import argparse
import statistics
from concurrent.futures import ThreadPoolExecutor

import runs
from common import SQUALL
from peer import build_mobical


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
            (pool.submit(runs.squall, "cadical", flags, given.seconds, seed), pool.submit(runs.mobical, mobical, given.seconds, seed))
            for seed in seeds
        ]
        pairs = [(ours.result(), theirs.result()) for ours, theirs in jobs]
    print(f"{'seed':>4}  {'tool':8}{'edges':>8}{'solves/s':>10}{'tests/s':>9}")
    for seed, pair in zip(seeds, pairs):
        for tool, run in zip(["Squall", "Mobical"], pair):
            print(f"{seed:4}  {tool:8}{run.edges:8}{run.solves_a_second:10.0f}{run.tests_a_second:9.0f}  {run.remark}")
    edges = statistics.median(ours.edges / theirs.edges for ours, theirs in pairs)
    solves = statistics.median(ours.solves_a_second / theirs.solves_a_second for ours, theirs in pairs)
    passed = statistics.median(ours.passes(theirs.edges) for ours, theirs in pairs)
    print(f"Squall over Mobical in {given.seconds:g} s: {edges:.2f} times the edges, {solves:.2f} times the solves")
    print("Squall passes Mobical's final coverage " + (f"after {passed:.0f} s" if passed < float("inf") else "never"))


if __name__ == "__main__":
    main()
