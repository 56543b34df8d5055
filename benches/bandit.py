"""BanditFuzz's table: the PAR-2 margin of the bandit and its three baselines, with equal budgets on one core each.

    bandit.py table     floats and strings: mean and spread over seeds
    bandit.py find      a search with reduction, whose findings are then timed on the solvers' own binaries
"""

import argparse
import json
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import common
import releases

STRATEGIES = ("bandit", "random", "mutation", "genetic")
# The logic, the target and its references.
DUELS = {"floats": ("QF_FP", "5.5.0", ["cvc5"]), "strings": ("QF_SLIA", "5.5.0", ["4.8.10", "cvc5"])}


def search(duel: str, out: Path, seconds: float, *flags: str) -> common.Json:
    logic, target, references = DUELS[duel]
    against = [f"--against={releases.target(name)}" for name in references]
    command = [common.SQUALL, "perf", releases.target(target), *against, "--logic", logic, "--jobs", "1"]
    done = subprocess.run([*map(str, command), "--out", str(out), "--time", str(seconds), *flags], capture_output=True, text=True)
    if done.returncode not in (0, 1):
        raise SystemExit(done.stderr)
    record: common.Json = json.loads((out / "perf.json").read_text())
    return record


def table(duels: list[str], seeds: range, seconds: float, flags: list[str]) -> None:
    for duel in duels:
        means = {}
        for strategy in STRATEGIES:
            margins = []
            for seed in seeds:
                with tempfile.TemporaryDirectory() as folder:
                    chosen = ["--strategy", strategy, "--seed", str(seed), "--gap", "inf", *flags]
                    margins.append(search(duel, Path(folder), seconds, *chosen)["margin"])
            means[strategy] = statistics.mean(margins)
            print(f"{duel:<9}{strategy:<10}{means[strategy]:6.2f} s, from {min(margins):.2f} to {max(margins):.2f}", flush=True)
        best = max(means[strategy] for strategy in STRATEGIES[1:])
        print(f"{duel}: the bandit is {means['bandit'] / max(best, 1e-9) - 1:+.0%} on the best baseline")


def seconds_of(name: str, file: Path, limit: float) -> float:
    command, start = [*releases.binary(name), str(file)], time.monotonic()
    try:
        answered = subprocess.run(command, capture_output=True, text=True, timeout=limit).stdout.strip() in ("sat", "unsat")
    except subprocess.TimeoutExpired:
        return limit
    if not answered:
        raise SystemExit(f"the binary of {name} gives no answer to {file}")
    return time.monotonic() - start


def find(duel: str, out: Path, seconds: float, flags: list[str]) -> None:
    _, target, references = DUELS[duel]
    search(duel, out, seconds, *flags)
    for found in (found for found in common.findings(out) if found["kind"] == "slow"):
        file = out / "findings" / found["id"] / "repro.smt2"
        ours, theirs = seconds_of(target, file, 10), max(seconds_of(name, file, 10) for name in references)
        print(f"{found['key']}: filed after {found['first_seen_s']:.0f} s, {found['repro']['bytes']} bytes")
        print(f"  binaries: {'over ' * (ours == 10)}{ours:.2f} s against {theirs:.3f} s, {ours / theirs:.0f} times")


def main() -> None:
    parser = argparse.ArgumentParser(allow_abbrev=False, description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("figure", choices=["table", "find"])
    parser.add_argument("duels", nargs="*", default=list(DUELS), help="floats or strings")
    parser.add_argument("--seconds", type=float, help="for each search (default: 30 in the table, else 180)")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--first-seed", type=int, default=1)
    parser.add_argument("--out", type=Path, help="keep the searches of `find` here")
    given, flags = parser.parse_known_args()
    if given.figure == "table":
        table(given.duels, range(given.first_seed, given.first_seed + given.seeds), given.seconds or 30, flags)
        return
    with tempfile.TemporaryDirectory() as scratch:
        for duel in given.duels:
            find(duel, (given.out or Path(scratch)) / duel, given.seconds or 180, ["--seed", str(given.first_seed), *flags])


if __name__ == "__main__":
    main()
