"""Times `squall check` and Z3's binary on a verifier's log: rounds of push, declare, assert, check and pop.

Prints the wall time, the CPU time and the peak memory of each, as medians. Memory is that of the whole tree of processes,
with shared pages counted once (PSS), sampled in a further run so that sampling costs the timed ones nothing.
"""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from common import CACHE, SQUALL


def timed(command: list[str], rounds: int) -> tuple[float, float]:
    """Wall and CPU seconds."""
    before, start = os.times(), time.monotonic()
    done = subprocess.run(command, capture_output=True, text=True)
    wall, after = time.monotonic() - start, os.times()
    if (done.returncode, done.stdout) != (0, "sat\n" * rounds):
        raise SystemExit(f"{command[0]} did not answer every check:\n{done.stderr[-500:]}")
    return wall, after.children_user + after.children_system - before.children_user - before.children_system


def tree_kib(pid: str) -> int:
    """The memory of a process and its descendants. One that has just ended has none."""
    try:
        lines = Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines()
        children = [child for task in Path(f"/proc/{pid}/task").iterdir() for child in (task / "children").read_text().split()]
    except OSError:
        return 0
    return sum(int(line.split()[1]) for line in lines if line.startswith("Pss:")) + sum(map(tree_kib, children))


def peak_mib(command: list[str]) -> float:
    peak = 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, tree_kib(str(process.pid)))
            time.sleep(0.01)
    return peak / 1024


def measure(command: list[str], rounds: int, repeats: int) -> list[float]:
    walls, cpus = zip(*(timed(command, rounds) for _ in range(repeats)), strict=True)
    return [statistics.median(walls), statistics.median(cpus), peak_mib(command)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--squall", type=Path, default=SQUALL, help="the binary (default: $SQUALL, or the release)")
    parser.add_argument("--z3", type=Path, default=CACHE / "tools/reference/bin/z3", help="Z3's binary (default: %(default)s)")
    parser.add_argument("--rounds", type=int, nargs="+", default=[5_000, 50_000])
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("flags", nargs="*", help="for `squall check`, after --")
    arguments = parser.parse_args()
    print("| Rounds | Program | Wall s | CPU s | MiB |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "rounds.smt2"
        for rounds in arguments.rounds:
            file.write_text("".join(f"(push 1)(declare-const x Int)(assert (> x {n}))(check-sat)(pop 1)\n" for n in range(rounds)))
            z3 = measure([str(arguments.z3), str(file)], rounds, arguments.repeats)
            check = [str(arguments.squall), "check", str(file), "--strict", "--timeout", "10m", *arguments.flags]
            squall = measure(check, rounds, arguments.repeats)
            ratios = [own / max(theirs, 0.01) for own, theirs in zip(squall, z3, strict=True)]
            for name, figures in (("z3", z3), ("squall", squall), ("ratio", ratios)):
                print(f"| {rounds} | {name} | " + " | ".join(f"{figure:.2f}" for figure in figures) + " |", flush=True)


if __name__ == "__main__":
    main()
