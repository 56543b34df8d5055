"""What the benchmarks share. They run `target/release/squall`, or the binary that $SQUALL names."""

import json
import os
import re
import subprocess
from functools import cache
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
SQUALL = Path(os.environ.get("SQUALL", ROOT / "target/release/squall"))
CACHE = Path(os.environ.get("SQUALL_CACHE") or Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "squall")

Json = dict[str, Any]


def fuzz_command(target: str, out: Path, seconds: float, *flags: str, squall: Path = SQUALL, jobs: int = 1) -> list[str]:
    return [str(squall), "fuzz", target, "--out", str(out), "--time", str(seconds), "--jobs", str(jobs), *flags]


def campaign(target: str, out: Path, seconds: float, *flags: str, squall: Path = SQUALL) -> Json:
    """Runs a campaign on one core and returns its stats.json."""
    done = subprocess.run(fuzz_command(target, out, seconds, *flags, squall=squall), capture_output=True, text=True)
    if done.returncode not in (0, 1):
        raise SystemExit(f"the campaign on {target} failed:\n{done.stderr}")
    return stats(out)


def stats(out: Path) -> Json:
    loaded: Json = json.loads((out / "stats.json").read_text())
    return loaded


def findings(out: Path) -> list[Json]:
    return [json.loads(path.read_text()) for path in sorted(out.glob("findings/[!.]*/finding.json"))]


def settled(figures: Json) -> int:
    """The `sat` and `unsat` answers that something confirmed or refuted."""
    return int(figures["answers"]["sat"] + figures["answers"]["unsat"] - figures["unchecked"])


@cache
def build_folder(solver: str, squall: Path = SQUALL) -> Path:
    """The build of `z3` or `cadical` that a Squall binary links. It names the folder, for the reproducers."""
    binary = squall.read_bytes()
    for folder in CACHE.glob(f"{solver}-*"):
        if folder.name.encode() in binary:
            return folder
    raise SystemExit(f"{squall} links no {solver} from {CACHE}")


@cache
def z3_binary() -> Path:
    """Z3's own command line, linked from the objects that Squall links."""
    folder, ninja = build_folder("z3"), ["flock", "lock", "nice", "ninja", "shell"]
    plan = subprocess.run([*ninja, "-n"], cwd=folder, check=True, capture_output=True, text=True).stdout
    if not all(re.search(r"src/shell/|executable z3|no work", step) for step in plan.splitlines()):
        raise SystemExit(f"the objects in {folder} are older than Z3's source; run `make build` first")
    subprocess.run(ninja, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return folder / "z3"
