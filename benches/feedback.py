"""Edges reached with and without feedback, over three seeds. Flags that it does not know go to `squall fuzz`."""

import argparse
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import common


def edges(target: str, seconds: float, flags: list[str]) -> int:
    with tempfile.TemporaryDirectory() as folder:
        return int(common.campaign(target, Path(folder), seconds, *flags)["edges"])


def main() -> None:
    parser = argparse.ArgumentParser(allow_abbrev=False, description=__doc__)
    parser.add_argument("targets", nargs="*", default=["z3", "cadical"])
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--jobs", type=int, default=2, help="campaigns at a time")
    arguments, flags = parser.parse_known_args()
    for target in arguments.targets:
        for seed in ("1", "2", "3"):
            # Side by side or in turn, so that both meet the same machine.
            with ThreadPoolExecutor(arguments.jobs) as pool:
                modes: list[list[str]] = [[], ["--no-feedback"]]
                runs = [pool.submit(edges, target, arguments.seconds, [*flags, "--seed", seed, *mode]) for mode in modes]
            guided, blind = (run.result() for run in runs)
            print(f"{target}, seed {seed}: {guided} edges with feedback, {blind} without ({guided / blind - 1:+.1%})", flush=True)


if __name__ == "__main__":
    main()
