"""Wrong results that a campaign on one core finds in a released solver, each confirmed outside Squall.

A wrong `sat` or `unsat` is confirmed if the solver's own binary gives it on the reduced text, and a current solver's
binary gives the opposite. Where only the API shows it, or for other wrong results, the finding's C program or script
must reproduce it.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

import common
import releases

CURRENT = ("5.5.0", "cvc5")
WRONG = {"wrong-unsat": ("unsat", "sat"), "wrong-sat": ("sat", "unsat")}


def answers(name: str, file: Path) -> list[str]:
    try:
        said = subprocess.run([*releases.binary(name), file], capture_output=True, text=True, timeout=5).stdout
    except subprocess.TimeoutExpired:
        return []
    return [line for line in said.split("\n") if line in ("sat", "unsat", "unknown")]


def confirmation(name: str, found: common.Json, file: Path) -> str:
    if found["kind"] in WRONG:
        own = answers(name, file)
        for current in CURRENT:
            if WRONG[found["kind"]] in zip(own, answers(current, file)):
                return f"binary, against {current}"
    outside = [run["file"] for run in found["reproducers"][1:] if run["reproduces"]]
    return outside[0] if outside else "NOT CONFIRMED"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("solver", help="cvc4, cvc5, or a Z3 release such as 4.8.7")
    parser.add_argument("--seconds", type=float, default=180)
    parser.add_argument("--out", type=Path, help="keep the campaign here")
    given, flags = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as scratch:
        out = given.out or Path(scratch)
        common.campaign(releases.target(given.solver), out, given.seconds, *flags)
        subprocess.run([common.SQUALL, "reduce", out, "--jobs", "1"], check=True, capture_output=True)
        wrong = [found for found in common.findings(out) if found["key"].endswith("}") and found["reproducible_alone"]]
        rows = [(found, confirmation(given.solver, found, out / "findings" / found["id"] / "repro.smt2")) for found in wrong]
    for found, how in sorted(rows, key=lambda row: float(row[0]["first_seen_s"])):
        print(f"{found['first_seen_s']:6.1f} s  {found['id']:<24}{how:<24}{found['key'].rpartition('{')[2][:-1]}")
    on_binary = [found["first_seen_s"] for found, how in rows if how.startswith("binary")]
    first = f", the first after {min(on_binary):.1f} s" if on_binary else ""
    print(f"{len(rows)} distinct wrong results; {len(on_binary)} are wrong answers of the binary too{first}")


if __name__ == "__main__":
    main()
