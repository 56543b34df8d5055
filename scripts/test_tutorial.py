"""Runs the commands of a tutorial in order, from the top of the checkout, and compares what they print with the page.

A command is a line of a `console` block that starts with `$ `. It must succeed, unless the output below it ends with make's
report of an error. Counts, times and ids differ from run to run, so only the lines that start with `gate: ` are compared.
"""

import os
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# The tutorial keeps all its files here. The test gives it a temporary folder instead.
HOME = "~/squall-tutorial"


@dataclass
class Step:
    command: str
    output: list[str]


def steps(page: str) -> list[Step]:
    found: list[Step] = []
    for block in re.findall(r"^```console\n(.*?)^```", page, flags=re.M | re.S):
        for line in block.splitlines():
            if line.startswith("$ "):
                found.append(Step(line[2:], []))
            else:
                found[-1].output.append(line)
    return found


def verdicts(lines: list[str]) -> list[str]:
    """The first sentence of each verdict of `make gate`."""
    return [line.split(".")[0] for line in lines if re.match(r"gate: (passed|FAILED|no verdict)", line)]


def check(step: Step, home: str) -> None:
    command = step.command.replace(HOME, home).replace("target/release", f"target/{os.environ.get('PROFILE', 'release')}")
    print(f"$ {command}", flush=True)
    done = subprocess.run(["bash", "-c", command], cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    print(done.stdout, end="", flush=True)
    status = 2 if any(line.startswith("make: ***") for line in step.output[-1:]) else 0
    if done.returncode != status:
        sys.exit(f"The exit status is {done.returncode}, and the tutorial shows {status}.")
    if verdicts(done.stdout.splitlines()) != verdicts(step.output):
        sys.exit(f"The tutorial shows the verdict {verdicts(step.output)}.")


def main() -> None:
    tutorial = steps(Path(sys.argv[1]).read_text())
    if not tutorial:
        sys.exit(f"{sys.argv[1]} has no commands")
    # An outer make would pass its flags on to those of the tutorial.
    for name in ("MAKEFLAGS", "MAKELEVEL"):
        os.environ.pop(name, None)
    with tempfile.TemporaryDirectory() as folder:
        for step in tutorial:
            check(step, f"{folder}/tutorial")


if __name__ == "__main__":
    main()
