"""Plants a fault at a random one of 30 commits to CaDiCaL, and has `squall bisect --git` find it.

The other commits reword a few conditions, and two in a row do not compile. Exits with 1 if another commit is named.
"""

import argparse
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import changes
from common import SQUALL

COMMITS = 30
# The fault makes the solver report a variable's value with the wrong sign, which this formula shows.
FAULT = ("src/solver.cpp", "int res = external->ival (lit);", "int res = -external->ival (lit);")
FORMULA = "p cnf 2 2\n1 2 0\n-1 0\n"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    rng = random.Random(parser.parse_args().seed)
    faulty = rng.randint(1, COMMITS)
    # With a broken commit at or just before the fault, no tool could name one commit.
    broken = rng.choice([number for number in range(1, COMMITS - 1) if not number <= faulty <= number + 2])
    with tempfile.TemporaryDirectory() as folder:
        repository = changes.new_repository("cadical", Path(folder) / "cadical")
        ids = [changes.git(repository, "rev-parse", "HEAD")]
        for number in range(1, COMMITS + 1):
            changes.apply(changes.harmless("cadical", repository, 2, rng))
            if number == faulty:
                file = repository / FAULT[0]
                file.write_text(file.read_text().replace(FAULT[1], FAULT[2]))
            if number == broken:
                (repository / "src/broken.cpp").write_text("this is not C++\n")
            if number == broken + 2:
                (repository / "src/broken.cpp").unlink()
            ids.append(changes.commit(repository, f"Commit {number}"))
        formula = Path(folder) / "formula.cnf"
        formula.write_text(FORMULA)
        start = time.monotonic()
        command = [str(SQUALL), "bisect", str(formula), "--git", str(repository), "--good", ids[0]]
        lines = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout.splitlines()
    print(*lines, sep="\n")
    print(f"The fault is in commit {faulty}, and {broken} and {broken + 1} do not build.")
    print(f"{len(lines) - 1} builds in {time.monotonic() - start:.0f} s")
    return int(lines[-1] != f"brought by {ids[faulty]} (Commit {faulty})")


if __name__ == "__main__":
    sys.exit(main())
