"""One campaign on each SAT or QBF target, on one core: its edges, the share of its answers proved, and its findings.

The default targets need `make build FEATURES=cadical,kissat`. `make library SOLVER=depqbf` prints the path for
`depqbf:LIB`. The campaigns stay in the output folder, so that each finding can be looked at.
"""

import argparse
from pathlib import Path

from common import ROOT, campaign, findings, settled


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("targets", nargs="*", default=["kissat", "cadical", "depqbf"], metavar="TARGET")
    parser.add_argument("--seconds", type=float, default=600, help="for each campaign (default: 600)")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--out", type=Path, default=ROOT / "target/sat-solvers", help="a folder that does not exist yet")
    given = parser.parse_args()
    given.out.mkdir(parents=True)
    for number, target in enumerate(given.targets):
        out = given.out / str(number)
        figures = campaign(target, out, given.seconds, "--seed", str(given.seed))
        answers = figures["answers"]["sat"] + figures["answers"]["unsat"]
        edges = f"{figures['edges']} of {figures['edges_total']} edges"
        print(f"{target}: {edges}; {settled(figures)} of {answers} answers proved; in {out}")
        for finding in findings(out):
            print(f"  {finding['id']}: {finding['title']}", flush=True)


if __name__ == "__main__":
    main()
