"""How far and how fast `squall reduce` shrinks real failures, on one core. It has three parts.

z3: each finding of campaigns on old releases.
ddsmt: those of them that the release's own binary shows too, given to both reducers without their comments. ddSMT
tests with that binary. Squall runs once in-process, where it must keep a crash's site too, and once with the same test.
cnfdd: faults planted in CaDiCaL, with cnfdd's passes alone and with all.
"""

import argparse
import re
import tempfile
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from statistics import median

import failures
from failures import Case
from reducers import Result, formula_bytes, race, shows_on_binary


def file_bytes(file: Path) -> int:
    return file.stat().st_size


def clause_bytes(file: Path) -> int:
    """The size of the clauses as DIMACS. A finding's options and other calls are beyond cnfdd's reach."""
    return sum(map(len, re.findall(r"(?m)^(?:add |lemma |constrain )?((?:-?\d+ )*0\n)", file.read_text())))


def gains(title: str, cases: list[Case], out: Path, measures: list[Callable[[Path], int]], *flags: str) -> None:
    sizes: list[list[tuple[int, int]]] = []
    for case in cases:
        seconds, printed = case.reduce(case.file, out, *flags)
        sizes.append([(measure(case.file), measure(out)) for measure in measures])
        figures = "".join(f"{before:>8} ->{after:>6}" for before, after in sizes[-1])
        print(f"{case.name:<36}{figures} bytes {seconds:>6.2f} s{' (cut off)' * ('early' in printed)}", flush=True)
    print(f"{title}: {len(cases)} failures")
    for measure, pairs in zip(measures, zip(*sizes)):
        size, gain = median(pair[0] for pair in pairs), median(1 - after / max(before, 1) for before, after in pairs)
        print(f"  {measure.__name__.replace('_', ' ')}: a median of {size:.0f} at first, median reduction {gain:.1%}")
    print()


def compare(title: str, pairs: list[tuple[Result, Result]]) -> None:
    finished = [pair for pair in pairs if pair[1].finished]
    speed = median(theirs.seconds / ours.seconds for ours, theirs in pairs)
    print(f"{title}: a median of {'at least ' * (len(finished) < len(pairs))}{speed:.1f} times ddSMT's speed")
    for which, chosen in (("where ddSMT finished", finished), ("all, as far as ddSMT got", pairs)):
        if chosen:
            ratios = [ours.size / theirs.size for ours, theirs in chosen]
            no_larger = sum(ratio <= 1 for ratio in ratios)
            print(f"  {which}: no larger in {no_larger} of {len(chosen)}, median size ratio {median(ratios):.2f}")


def against_ddsmt(cases: list[Case], most: int, limit: float) -> None:
    rows: list[tuple[Result, Result, Result]] = []
    print(f"{'(+ is unfinished)':<36}{'input':>8}{'Squall in-process':>22}{'Squall, same test':>22}{'ddSMT':>22}")
    for case in islice(filter(shows_on_binary, cases), most):
        rows.append(race(case, limit))
        print(f"{case.name:<36}{formula_bytes(case.file):>8}", *rows[-1], sep="", flush=True)
    if not rows:
        raise SystemExit("no failure shows in a solver's own binary; raise --z3-seconds")
    print(f"ddSMT finished {sum(row[2].finished for row in rows)} of {len(rows)} within {limit:g} s each")
    compare("Squall in-process", [(own, theirs) for own, _, theirs in rows])
    compare("Squall with ddSMT's test", [(same, theirs) for _, same, theirs in rows])
    print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["z3", "ddsmt", "cnfdd"], help="z3, ddsmt or cnfdd")
    parser.add_argument("--z3-seconds", type=float, default=60, help="to fuzz each release")
    parser.add_argument("--faults", type=int, default=60, help="how many to plant")
    parser.add_argument("--fuzz-seconds", type=float, default=4, help="to catch each planted fault")
    parser.add_argument("--seconds", type=float, default=10, help="for Squall to reduce a failure, where it runs alone")
    parser.add_argument("--ddsmt-cases", type=int, default=20)
    parser.add_argument("--ddsmt-seconds", type=float, default=40, help="for ddSMT to reduce a failure")
    parser.add_argument("--failures", type=Path, nargs="+", default=[], metavar="DIR", help="campaigns on Z3, for more ddSMT cases")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(parser.get_default("parts")):
        parser.error(f"there is no part {unknown.pop()}")
    bound = ("--time", str(arguments.seconds))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if "z3" in arguments.parts:
            found = failures.failing(failures.of_z3(arguments.z3_seconds))
            gains("Old Z3 releases", found, folder / "out.smt2", [file_bytes, formula_bytes], *bound)
        if "ddsmt" in arguments.parts:
            cases = failures.mixed(failures.of_z3(arguments.z3_seconds), arguments.failures)
            against_ddsmt(cases, arguments.ddsmt_cases, arguments.ddsmt_seconds)
        if "cnfdd" in arguments.parts:
            faults = failures.of_planted(arguments.faults, arguments.fuzz_seconds)
            measures: list[Callable[[Path], int]] = [file_bytes, clause_bytes]
            gains("Planted faults, cnfdd alone", faults, folder / "out.trace", measures, *bound, "--passes", "cnfdd")
            gains("Planted faults, all passes", faults, folder / "out.trace", measures, *bound)


if __name__ == "__main__":
    main()
