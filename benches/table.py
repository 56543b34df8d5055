"""The results of bench.py as one Markdown table."""

import math
from collections.abc import Iterable
from statistics import median

from common import Json
from rows import SOLVERS, Row
from runs import Run

EARLY = 15
FUZZER_HEADS = ["Findings", "Edges", "In judged tests", f"Edges at {EARLY} s", "Tests/s", "Passes the peer, s"]
HEADS = ["Solver", "Tool", "Runs", *FUZZER_HEADS, "Reduces in, s", "To bytes"]
REDUCERS = {"in_process": "Squall's reducer, in-process", "same_test": "Squall's reducer, ddSMT's test", "ddsmt": "ddSMT"}


def spread(figures: Iterable[float], digits: int = 0) -> str:
    """The median, and the range if there is one."""
    values = list(figures)
    middle, low, high = ("never" if value == math.inf else f"{value:,.{digits}f}" for value in (median(values), min(values), max(values)))
    return middle if low == high else f"{middle} ({low} to {high})"


def _fuzzer(row: Row, runs: list[Run], best_peer: float | None) -> list[str]:
    seconds, speeds = min(run.history[-1][0] for run in runs), [run.tests_a_second for run in runs]
    judged = [run.judged_edges for run in runs if run.judged_edges is not None]
    return [
        SOLVERS[row.solver],
        row.label,
        f"{len(runs)} of {seconds:.0f} s",
        spread(run.findings for run in runs),
        spread(run.edges for run in runs),
        spread(judged) if judged else "",
        spread(run.edges_at(EARLY) for run in runs) if seconds >= EARLY else "",
        spread(speeds, digits=int(median(speeds) < 100)),
        spread(run.passes(best_peer) for run in runs) if best_peer and not row.is_peer else "",
        "",
        "",
    ]


def _reducer(label: str, results: list[Json]) -> list[str]:
    count = f"{len(results)}, {sum(result['finished'] for result in results)} finished"
    seconds, sizes = spread((result["seconds"] for result in results), 1), spread(result["size"] for result in results)
    return ["Z3", label, count, *[""] * len(FUZZER_HEADS), seconds, sizes]


def _reduction_note(cases: list[Json]) -> str:
    note = f"The reducers get the same {len(cases)} failures, of {spread(case['size'] for case in cases)} bytes."
    for key in ("in_process", "same_test"):
        speed = spread((case["ddsmt"]["seconds"] / case[key]["seconds"] for case in cases), 1)
        no_larger = sum(case[key]["size"] <= case["ddsmt"]["size"] for case in cases)
        note += f"\n{REDUCERS[key]}: {speed} times ddSMT's speed, and no larger in {no_larger}."
    return note + "\nAn unfinished reduction counts with the time limit and the size that it had reached."


def markdown(results: dict[Row, list[Run]], cases: list[Json]) -> str:
    lines, notes = [HEADS, ["---"] * len(HEADS)], ["Each figure is a median, with its range. Each run has one core."]
    for solver, title in SOLVERS.items():
        own = {row: runs for row, runs in results.items() if row.solver == solver}
        best_peer = max((median(run.edges for run in runs) for row, runs in own.items() if row.is_peer), default=None)
        lines += [_fuzzer(row, runs, best_peer) for row, runs in own.items()]
        if totals := sorted({run.edges_total for runs in own.values() for run in runs}):
            why = ", as each link drops the code that its program never calls" * (len(totals) > 1)
            notes.append(f"{title} has {' or '.join(f'{total:,}' for total in totals)} edges{why}.")
    if any(row.is_peer for row in results):
        notes.append("A run passes the peer when it has more edges than the peer's median at its end.")
        notes.append("Squall's findings are distinct; a peer's are its failing tests.")
    if cases:
        lines += [_reducer(label, [case[key] for case in cases]) for key, label in REDUCERS.items()]
        notes.append(_reduction_note(cases))
    return "\n".join([*(f"| {' | '.join(cells)} |" for cells in lines), "", *notes])
