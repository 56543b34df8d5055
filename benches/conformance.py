"""Runs `squall check` on every file that SAMPLES/index.tsv lists, and compares the answers with its `expected` column.

Exits with 1 if any file is refused, gets other answers, or raises a failure that is not in SOLVER_BUGS.
"""

import argparse
import csv
import os
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from common import SQUALL

# Files on which the built-in solver gives the right answers and then really fails: the kind, and the proof.
SOLVER_BUGS = {
    "smt2/ALL/non-simple-rec-param.smt2": (
        "invalid-model",
        "Z3's model gives distinct constants one value; `z3 model_validate=true` rejects it too",
    ),
}


@dataclass
class Result:
    path: str
    format: str
    seconds: float
    miss: str | None


def check(squall: Path, samples: Path, timeout: str, row: dict[str, str]) -> Result:
    start = time.monotonic()
    command = [str(squall), "check", str(samples / row["path"]), "--timeout", timeout]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
    printed = " ".join(done.stdout.split())
    miss = None
    kind, proof = SOLVER_BUGS.get(row["path"], ("", ""))
    if kind and (printed, done.returncode) == (f"{row['expected']} failure: {kind}", 1):
        print(f"SOLVER BUG {row['path']}: {kind}: {proof}", flush=True)
    elif (printed, done.returncode) != (row["expected"], 0):
        cause = "".join(f"\n    {line:.200}" for line in done.stderr.splitlines()[:5])
        miss = f"expected `{row['expected']}`, got `{printed}` and exit status {done.returncode}{cause}"
        print(f"MISS {row['path']}: {miss}", flush=True)
    return Result(row["path"], row["format"], time.monotonic() - start, miss)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("samples", type=Path)
    parser.add_argument("--squall", type=Path, default=SQUALL, help="the binary (default: $SQUALL, or the release)")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--only", default="", metavar="TEXT", help="only the files whose path holds this")
    # Far above what any sample needs, so that a busy machine changes no result.
    parser.add_argument("--timeout", default="15m", help="for one file (default: %(default)s)")
    arguments = parser.parse_args()
    index = arguments.samples / "index.tsv"
    for needed in (index, arguments.squall):
        if not needed.is_file():
            parser.error(f"{needed} is missing")
    with index.open(encoding="utf-8-sig", newline="") as lines:
        table = csv.DictReader(lines, delimiter="\t", restval="")
        if not {"path", "format", "expected"} <= set(table.fieldnames or []):
            parser.error(f"{index} needs the columns path, format and expected")
        rows = [row for row in table if arguments.only in row["path"]]
    if not rows:
        parser.error(f"{index} lists no file to check")

    squall = arguments.squall.resolve()
    with ThreadPoolExecutor(arguments.jobs) as pool:
        results = list(pool.map(lambda row: check(squall, arguments.samples, arguments.timeout, row), rows))

    passed = Counter(result.format for result in results if result.miss is None)
    for name, count in sorted(Counter(result.format for result in results).items()):
        print(f"{name}: {passed[name]} of {count} pass")
    slowest = sorted(results, key=lambda result: -result.seconds)[:5]
    print("slowest:", ", ".join(f"{result.path} ({result.seconds:.1f} s)" for result in slowest))
    return int(passed.total() < len(results))


if __name__ == "__main__":
    sys.exit(main())
