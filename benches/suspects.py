"""How often `squall reduce` ranks the function with a planted fault among its top five suspects."""

import argparse
import re
import tempfile
from pathlib import Path

import failures
import planted

TOP = 5


def rank(printed: str, guard: planted.Guard, source: Path) -> int | None:
    """The place of the first suspect in the guard's function. An unindented `}` ends a function."""
    lines = (source / "src" / guard.file).read_text().split("\n")
    for place, (file, line) in enumerate(re.findall(r"^suspect: .*?(?:  (\S+):(\d+))?$", printed, re.M), 1):
        if Path(file).name == guard.file:
            first, last = sorted((int(line), guard.line))
            if not any(text.startswith("}") for text in lines[max(first - 1, 0) : last - 1]):
                return place
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=60, help="how many to plant")
    parser.add_argument("--fuzz-seconds", type=float, default=4, help="to catch each")
    parser.add_argument("--seconds", type=float, default=10, help="to reduce each")
    arguments = parser.parse_args()
    source, ranks = planted.pinned_source(), []
    for case in failures.of_planted(arguments.faults, arguments.fuzz_seconds):
        assert case.guard
        with tempfile.TemporaryDirectory() as folder:
            _, printed = case.reduce(case.file, Path(folder) / "out", "--time", str(arguments.seconds))
        ranks.append(rank(printed, case.guard, source))
        print(f"{ranks[-1] or '-':>2}  {case.kind!s:<14}{case.guard}", flush=True)
    first, top = (sum(place is not None and place <= bound for place in ranks) for bound in (1, TOP))
    print(f"{len(ranks)} of {arguments.faults} faults were caught")
    print(f"The faulty function is among the top {TOP} suspects for {top} of them, and first for {first}")


if __name__ == "__main__":
    main()
