"""Keeps the project's record of solver bugs: the inputs in corpus/bugs, the lists in known/, and the table in docs/solver-bugs.md.

It takes in the findings of the given campaigns that no list has yet. Read each first: is it the solver's fault?
"""

import argparse
import json
import re
import subprocess
from pathlib import Path

import common
import releases

BUGS = common.ROOT / "corpus/bugs"
PAGE = common.ROOT / "docs/solver-bugs.md"
WRONG_RESULTS = ("wrong-unsat", "wrong-sat", "invalid-model", "invalid-core", "wrong-value", "invalid-proof")


def known_list(solver: str) -> Path:
    return common.ROOT / f"known/{solver}.txt"


def key_of(solver: str, path: Path) -> tuple[str | None, bool]:
    """The failure's key, and whether it is known. Some show only when a work limit cancels the solver, and others only without one."""
    target = releases.target(solver) if solver == "cvc5" else solver
    for flags in (["--work", "1", "--timeout", "1s"], ["--timeout", "5s"]):
        command: list[str | Path] = [common.SQUALL, "check", path, "--target", target, "--known", known_list(solver), *flags]
        ran = subprocess.run(command, capture_output=True, text=True)
        if "failure: " in ran.stdout:
            return ran.stderr.rpartition("\nkey: ")[2].strip(), ran.returncode == 0
    return None, False


def rank(finding: common.Json) -> int:
    if finding["plain"]:
        return 1 if finding["kind"] in WRONG_RESULTS else 2
    return 4 if finding["tier"] == "experimental" else 3


def add_row(solver: str, own_rank: int, cells: str) -> None:
    """Puts the row after the last of its solver and rank."""
    lines = PAGE.read_text().splitlines(keepends=True)
    rows = {at: (found[1], int(found[2])) for at, line in enumerate(lines) if (found := re.match(r"\| (\w+) \| (\d) \|", line))}
    own = [at for at, row in rows.items() if row[0] == solver] or [max(rows) + 1]
    place = max((at + 1 for at in own if at in rows and rows[at][1] <= own_rank), default=own[0])
    lines.insert(place, f"| {solver} | {own_rank} | {cells} |\n")
    PAGE.write_text("".join(lines))


def add(out: Path) -> None:
    solver = json.loads((out / "squall.json").read_text())["target"].partition(":")[0]
    for finding in sorted(common.findings(out), key=lambda finding: len(finding["key"])):
        repro = out / "findings" / finding["id"] / finding["repro"]["file"]
        settled = finding["reproducible_alone"] and (finding["reduced"] or finding["kind"] == "hang")
        key, known = key_of(solver, repro) if settled else (None, False)
        if known:
            continue
        if key is None:
            print(f"left out {repro}: {'it no longer fails' if settled else 'it is flaky or not reduced'}")
            continue
        name = finding["id"] + repro.suffix
        (BUGS / solver / name).write_bytes(repro.read_bytes())
        known_list(solver).write_text(f"{known_list(solver).read_text()}\n{key}  # {name}\n")
        shown = [f"`{run['file']}`" for run in finding["reproducers"][1:] if run["reproduces"]]
        quoted = key.replace("|", "\\|").replace("`", "'")
        add_row(solver, rank(finding), f"`{quoted}` | `{name}` | {', '.join(shown) or '**No**'}")
        print(f"added {key}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("campaigns", nargs="+", type=Path, metavar="DIR")
    for out in parser.parse_args().campaigns:
        add(out)


if __name__ == "__main__":
    main()
