"""Squall, its parts and its peers on the same solver builds, one core a run: a table, and a plot of edges over time.

Each run is saved as it finishes, and reused while the binary, the length and the seed files stay the same. The table
has every saved run that fits the flags, whichever rows were asked for.
"""

import argparse
import json
import os
import signal
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import asdict
from functools import cache, partial
from itertools import islice
from pathlib import Path

import common
import failures
import peer
import plot
import reducers
import runs
import table
from common import Json
from rows import ROWS, SOLVERS, Row
from store import Slot, digest

REDUCE = "reduce"
# Squall has these seeds built in, so yinyang gets them too.
STARTERS = common.ROOT / "corpus/seeds/smt"
Job = tuple[Slot, Callable[[], Json]]


class Bench:
    def __init__(self, given: argparse.Namespace) -> None:
        self.given, self.squall = given, digest([common.SQUALL])
        self.folders = [STARTERS, given.seeds.resolve()] if given.seeds else [STARTERS]
        self.files_digest = digest(file for folder in self.folders for file in sorted(folder.rglob("*.smt2")))
        self.seeds = range(1, given.repeats + 1)
        self.mobical, self.z3 = cache(partial(peer.build_mobical, common.SQUALL)), cache(peer.build_z3)
        self.reduction: Json = {"squall": self.squall, "seconds": given.reduce_seconds}

    def slot(self, row: Row, seed: int) -> Slot:
        setup = {
            "build": common.build_folder(row.solver).name,
            "squall": None if row.is_peer else self.squall,
            "flags": row.flags,
            "seconds": row.is_peer and self.given.peer_seconds or getattr(self.given, f"{row.solver}_seconds"),
            "files": self.files_digest if row.takes_files else None,
        }
        return Slot(self.given.out, f"{row.name}-{seed}", setup)

    def fuzzer(self, row: Row) -> Callable[[float, int], runs.Run]:
        """Builds and installs what the row needs, so that this takes no run's time."""
        if row.flags is not None:
            seeds = [f"--seeds={folder}" for folder in self.folders[1:] if row.takes_files]
            return partial(runs.squall, row.solver, [*row.flags, *seeds])
        if row.tool == "mobical":
            return partial(runs.mobical, self.mobical())
        return runs.Yinyang(self.z3(), self.folders).run

    def fuzz_job(self, row: Row, seed: int) -> Job:
        slot, fuzzer = self.slot(row, seed), self.fuzzer(row)
        return slot, lambda: asdict(fuzzer(slot.setup["seconds"], seed))

    def reduce_jobs(self) -> list[Job]:
        def slot(case: failures.Case, prefix: str, setup: Json) -> Slot:
            return Slot(self.given.out, f"{prefix}-{case.name.replace(' ', '-')}", {**setup, "input": digest([case.file])})

        def usable(case: failures.Case) -> bool:
            return bool(slot(case, "shows", {"squall": self.squall}).get(lambda: {"shows": reducers.shows_on_binary(case)})["shows"])

        def race(case: failures.Case) -> Json:
            with peer.pinned():
                results = map(asdict, reducers.race(case, self.given.reduce_seconds))
            return {"name": case.name, "size": reducers.formula_bytes(case.file), **dict(zip(table.REDUCERS, results))}

        reducers.ddsmt_folder()
        cases = list(islice(filter(usable, failures.mixed(failures.of_z3(), self.given.failures)), self.given.cases))
        if len(cases) < self.given.cases:
            print(f"Only {len(cases)} failures show on a solver's binary too; --failures adds more", file=sys.stderr)
        return [(slot(case, REDUCE, self.reduction), partial(race, case)) for case in cases]

    def measure(self) -> tuple[dict[Row, list[runs.Run]], list[Json]]:
        asked = set(self.given.rows)
        chosen = [row for row in ROWS if asked & {row.name, row.solver, row.tool}]
        # Seed by seed, so that a change in the machine's load meets every row.
        jobs = [self.fuzz_job(row, seed) for seed in self.seeds for row in chosen if not self.slot(row, seed).load()]
        reductions = self.reduce_jobs() if REDUCE in asked else []
        work(jobs + [job for job in reductions if not job[0].load()], self.given.cores)
        cases = Slot(self.given.out, REDUCE, self.reduction)
        if reductions:
            cases.save({"cases": [slot.load() for slot, _ in reductions]})
        saved = {row: [runs.Run(**run) for seed in self.seeds if (run := self.slot(row, seed).load())] for row in ROWS}
        return {row: found for row, found in saved.items() if found}, (cases.load() or {}).get("cases", [])


def work(jobs: list[Job], cores: int) -> None:
    with ThreadPoolExecutor(cores) as pool:
        try:
            names = {pool.submit(slot.get, measure): slot.name for slot, measure in jobs}
            for count, done in enumerate(as_completed(names), 1):
                done.result()
                print(f"{count} of {len(jobs)}: {names[done]}", file=sys.stderr, flush=True)
        finally:
            peer.STOP.set()
            pool.shutdown(cancel_futures=True)
            peer.STOP.clear()


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(allow_abbrev=False, description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    names = [*SOLVERS, REDUCE, *dict.fromkeys(row.tool for row in ROWS), *(row.name for row in ROWS)]
    which = f"what to run (default: all; with no name, only the report): {', '.join(names)}"
    parser.add_argument("--rows", nargs="*", choices=names, default=[*SOLVERS, REDUCE], metavar="ROW", help=which)
    parser.add_argument("--out", type=Path, default=common.ROOT / "target/bench", help="default: target/bench")
    parser.add_argument("--seeds", type=Path, help="a folder of SMT-LIB files, used with those in corpus/seeds/smt")
    parser.add_argument("--repeats", type=int, default=3, help="random seeds for each row (default: 3)")
    parser.add_argument("--cores", type=int, default=1, help="runs at a time, each on a core of its own (default: 1)")
    for solver, title in SOLVERS.items():
        parser.add_argument(f"--{solver}-seconds", type=float, default=180.0, help=f"for a run on {title} (default: 180)")
    parser.add_argument("--peer-seconds", type=float, help="for a run of yinyang or Mobical (default: the same)")
    parser.add_argument("--reduce-seconds", type=float, default=60.0, help="for one reducer on one failure (default: 60)")
    parser.add_argument("--cases", type=int, default=20, help="failures to reduce (default: 20)")
    parser.add_argument("--failures", type=Path, nargs="+", default=[], metavar="DIR", help="campaigns on Z3, for more failures")
    given = parser.parse_args()
    for name, value in vars(given).items():
        if isinstance(value, (int, float)) and not 0 < value < float("inf"):
            parser.error(f"--{name.replace('_', '-')} must be positive")
    if given.cores > len(os.sched_getaffinity(0)):
        parser.error(f"there are only {len(os.sched_getaffinity(0))} cores")
    if given.seeds and not any(given.seeds.rglob("*.smt2")):
        parser.error(f"{given.seeds} holds no .smt2 file")
    if not common.SQUALL.is_file():
        parser.error(f"{common.SQUALL} is missing; run `make build`")
    return given


def main() -> None:
    given = arguments()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        results, cases = Bench(given).measure()
    except KeyboardInterrupt:
        raise SystemExit("Interrupted. The same command goes on from the runs that finished.") from None
    if not results and not cases:
        raise SystemExit(f"{given.out} holds no run that fits these flags and this binary")
    text = table.markdown(results, cases)
    record = {"rows": {row.name: [asdict(run) for run in found] for row, found in results.items()}, "reduction": cases}
    (given.out / "results.json").write_text(json.dumps(record) + "\n")
    (given.out / "table.md").write_text(text + "\n")
    if results:
        (given.out / "edges.svg").write_text(plot.svg(results))
    print(text)
    print(f"The results are in {given.out}", file=sys.stderr)


if __name__ == "__main__":
    main()
