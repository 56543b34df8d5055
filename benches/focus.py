"""How soon a planted fault in a rarely reached CaDiCaL function is caught, with `--focus` on its line and without.

A fault is drawn at random. It is taken if a plain campaign does not reach its line in `--rare` tests, and if
either campaign catches it. Times include start-up, and a miss counts as the whole time.
"""

import argparse
import statistics
import tempfile
from pathlib import Path

import common
import faults
import planted


class Focused(faults.Squall):
    place = ""

    def command(self, seconds: float, seed: int) -> list[str]:
        return [*super().command(seconds, seed), "--focus", self.place]


def unreached(binary: Path, guards: list[planted.Guard], runs: int) -> list[planted.Guard]:
    """Those whose function a short campaign on the real solver does not bring as far as their line."""
    with tempfile.TemporaryDirectory() as folder:
        diff = Path(folder, "guards.diff")
        diff.write_text("".join(f"+++ b/src/{guard.file}\n@@ -0,0 +{guard.line} @@\n+\n" for guard in guards))
        flags = ["--seed", "1", "--options", "experimental", "--runs", str(runs), "--focus", str(diff)]
        files = common.campaign("cadical", Path(folder, "out"), 600, *flags, squall=binary)["focus"]
    never = {(Path(file["file"]).name, line) for file in files for line in file["never"]}
    return [guard for guard in guards if (guard.file, guard.line) in never]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=20, help="for each campaign")
    parser.add_argument("--rare", type=int, default=100, help="tests that must not reach the line")
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()
    binary, guards = planted.build()
    plain, focused, rare = faults.Squall(binary), Focused(binary), unreached(binary, guards, given.rare)
    print(f"{len(rare)} of {len(guards)} guards are rarely reached")
    focused.real = plain.real
    plain.hunt(None, given.seconds, given.seed)
    pairs = []
    for guard in planted.draw(rare, len(rare), given.seed):
        focused.place = f"src/{guard.file}:{guard.line}"
        catches = [tool.hunt(guard, given.seconds, given.seed) for tool in (focused, plain)]
        shown = [f"{catch.seconds:5.1f} s" if catch else " missed" for catch in catches]
        print(f"{focused.place:<32} focused {shown[0]}, plain {shown[1]}", flush=True)
        if any(catches):
            pairs.append([catch.seconds if catch else given.seconds for catch in catches])
        if len(pairs) == given.faults:
            break
    medians = [statistics.median(times) for times in zip(*pairs)]
    sooner = sum(ours < theirs for ours, theirs in pairs)
    print(f"--focus is sooner for {sooner} of {len(pairs)} faults; medians {medians[0]:.1f} s and {medians[1]:.1f} s")


if __name__ == "__main__":
    main()
