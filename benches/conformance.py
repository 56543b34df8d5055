"""Runs `squall check` on every file that SAMPLES/index.tsv lists, and compares the answers with its `expected` column.

Exits with 1 if any file is refused, gets other answers, or raises a failure. SOLVER_BUGS and TOO_HARD list the
exceptions, which every run prints.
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
# Files that the built-in Z3 may not finish, and why. They get a shorter timeout, and may give `unknown`.
NEWER = "the official Z3 5.4.1 is slow on it too, and 5.5.0 is not"
CLOCK = "Z3's nonlinear strategy drops the method that works after a few seconds of wall clock"
TOO_HARD = {
    "smt2/ALL/tail_rec.smt2": NEWER,
    "smt2/QF_S/str007.smt2": NEWER,
    "smt2/QF_SLIA/quad-028-2-2-unsat.smt2": NEWER,
    "smt2/NIA/nl-pow-trick.smt2": "this build finds the proof only if its own parser orders the terms",
    "smt2/QF_NIA/egcd.c_0.smt2": CLOCK,
    "smt2/QF_NIA/modSimpleTest.smt2": CLOCK,
    "smt2/QF_NRA/RegDecagon-Diagonal_Side.smt2": CLOCK,
    "smt2/QF_UFNRA/sqrtStep4.smt2": CLOCK,
}
SHORT_TIMEOUT = "30s"


@dataclass
class Result:
    path: str
    format: str
    seconds: float
    outcome: str


def check(squall: Path, samples: Path, timeout: str, row: dict[str, str]) -> Result:
    start, path, expected = time.monotonic(), row["path"], row["expected"]
    command = [str(squall), "check", str(samples / path), "--timeout", SHORT_TIMEOUT if path in TOO_HARD else timeout]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    printed, status = " ".join(done.stdout.split()), done.returncode
    kind, proof = SOLVER_BUGS.get(path, ("", ""))
    if (printed, status) == (expected, 0):
        outcome, note = "pass", ""
    elif kind and (printed, status) == (f"{expected} failure: {kind}", 1):
        outcome, note = "solver bug", f"{kind}: {proof}"
    elif path in TOO_HARD and (printed, status) == ("unknown", 0):
        outcome, note = "too hard", TOO_HARD[path]
    else:
        cause = "".join(f"\n    {line:.200}" for line in done.stderr.splitlines()[:5])
        outcome, note = "MISS", f"expected `{expected}`, got `{printed}` and exit status {status}{cause}"
    if note:
        print(f"{outcome}: {path}: {note}", flush=True)
    return Result(path, row["format"], time.monotonic() - start, outcome)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("samples", type=Path)
    parser.add_argument("--squall", type=Path, default=SQUALL, help="the binary (default: $SQUALL, or the release)")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--only", default="", metavar="TEXT", help="only the files whose path holds this")
    # Far above what any sample needs, so that a busy machine changes no result.
    parser.add_argument("--timeout", default="10m", help="for one file (default: %(default)s)")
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

    for name in sorted({result.format for result in results}):
        outcomes = Counter(result.outcome for result in results if result.format == name)
        counts = ", ".join(f"{count} {outcome}" for outcome, count in outcomes.most_common())
        print(f"{name}: {outcomes.total()} files: {counts}")
    slowest = sorted(results, key=lambda result: -result.seconds)[:5]
    print("slowest:", ", ".join(f"{result.path} ({result.seconds:.1f} s)" for result in slowest))
    return int(any(result.outcome == "MISS" for result in results))


if __name__ == "__main__":
    sys.exit(main())
