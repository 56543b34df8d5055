"""Edges that a campaign reaches on one core, and where its time goes. Flags that it does not know go to `squall fuzz`."""

import argparse
import tempfile
from pathlib import Path

import common


def describe(figures: common.Json) -> str:
    time, answers, tests = figures["time"], figures["answers"], figures["tests"]
    early = [sample["edges"] for sample in figures["history"] if sample["elapsed_s"] <= 15.5]
    return "\n".join([
        f"edges: {figures['edges']} of {figures['edges_total']} ({figures['edges'] / figures['edges_total']:.1%}), {max(early)} after 15 s",
        f"tests: {tests}, {figures['rejected'] / tests:.2%} rejected",
        f"answers: {answers['sat']} sat, {answers['unsat']} unsat, {answers['unknown']} unknown, {figures['unchecked']} unchecked",
        f"time in tests that hit a limit: {time['limited_s'] / time['total_s']:.1%}",
        f"findings: {figures['findings']}",
    ])


def main() -> None:
    parser = argparse.ArgumentParser(allow_abbrev=False, description=__doc__)
    parser.add_argument("target")
    parser.add_argument("--seconds", type=float, default=180)
    parser.add_argument("--out", type=Path, help="keep the campaign here")
    arguments, flags = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as scratch:
        print(describe(common.campaign(arguments.target, arguments.out or Path(scratch), arguments.seconds, *flags)))


if __name__ == "__main__":
    main()
