"""BanditFuzz's table: the PAR-2 margin of the bandit and its three baselines, with equal budgets on one core each.

    bandit.py table     floats and strings: mean and range over seeds; two hours with the defaults
    bandit.py find      a search with reduction, whose findings are then timed on the solvers' own binaries

Other flags go to `squall perf`. `--strategies` can add banditfuzz, the paper's own algorithm; give `--unit work` with it.
"""

import argparse
import json
import statistics
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import common
import releases

STRATEGIES = ("bandit", "random", "mutation", "genetic")
# The logic, the target and its references.
DUELS = {
    "floats": ("QF_FP", "5.5.0", ["cvc5"]),
    "strings": ("QF_SLIA", "5.5.0", ["4.8.10", "cvc5"]),
    "z3-floats": ("QF_FP", "5.5.0", ["4.8.10"]),
    "z3-strings": ("QF_SLIA", "5.5.0", ["4.8.10"]),
}
# The keys of perf.json that the table shows.
FIGURES = ("margin", "over_limit", "tests")


def search(duel: str, out: Path, seconds: float, *flags: str) -> common.Json:
    logic, target, references = DUELS[duel]
    against = [f"--against={releases.target(name)}" for name in references]
    command = [common.SQUALL, "perf", releases.target(target), *against, "--logic", logic, "--jobs", "1"]
    done = subprocess.run([*map(str, command), "--out", str(out), "--time", str(seconds), *flags], capture_output=True, text=True)
    if done.returncode not in (0, 1):
        raise SystemExit(done.stderr)
    record: common.Json = json.loads((out / "perf.json").read_text())
    return record


def compare(figure: str, values: dict[str, list[float]]) -> None:
    for strategy, own in values.items():
        print(f"  {figure:<12}{strategy:<12}{statistics.mean(own):9.1f}, from {min(own):.1f} to {max(own):.1f}")
    others = [value for strategy, own in values.items() if strategy != "bandit" for value in own]
    if "bandit" in values and others:
        is_ahead = min(values["bandit"]) > max(others)
        print(f"  {figure}: the bandit's worst run is {'above' if is_ahead else 'not above'} the others' best", flush=True)


def table(duels: list[str], strategies: list[str], seeds: range, seconds: float, at_once: int, flags: list[str]) -> None:
    def run(duel: str, seed: int, strategy: str) -> common.Json:
        with tempfile.TemporaryDirectory() as folder:
            record = search(duel, Path(folder), seconds, "--strategy", strategy, "--seed", str(seed), "--gap", "inf", *flags)
        print(f"{duel}, seed {seed}, {strategy}:", {figure: record[figure] for figure in FIGURES}, flush=True)
        return record

    for duel in duels:
        # The strategies take turns, so that a change in the machine's load meets them all.
        with ThreadPoolExecutor(at_once) as pool:
            runs = {(seed, strategy): pool.submit(run, duel, seed, strategy) for seed in seeds for strategy in strategies}
        records = {strategy: [runs[seed, strategy].result() for seed in seeds] for strategy in strategies}
        print(f"{duel}, scored in {records[strategies[0]][0]['scale']['unit']}")
        for figure in FIGURES:
            compare(figure, {strategy: [record[figure] for record in own] for strategy, own in records.items()})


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
    parser.add_argument("duels", nargs="*", default=["floats", "strings"], help=", ".join(DUELS))
    parser.add_argument("--seconds", type=float, default=180, help="for each search")
    parser.add_argument("--strategies", default=",".join(STRATEGIES))
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--first-seed", type=int, default=1)
    parser.add_argument("--at-once", type=int, default=1, help="searches of `table` that run together, and share one core")
    parser.add_argument("--out", type=Path, help="keep the searches of `find` here")
    given, flags = parser.parse_known_args()
    if given.figure == "table":
        seeds = range(given.first_seed, given.first_seed + given.seeds)
        table(given.duels, given.strategies.split(","), seeds, given.seconds, given.at_once, flags)
        return
    with tempfile.TemporaryDirectory() as scratch:
        for duel in given.duels:
            find(duel, (given.out or Path(scratch)) / duel, given.seconds, ["--seed", str(given.first_seed), *flags])


if __name__ == "__main__":
    main()
