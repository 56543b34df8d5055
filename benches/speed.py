"""The share of CPU time inside the solvers, memory, and the speed of two builds.

    speed.py share TARGET      needs `perf`
    speed.py memory TARGET     resident memory of the campaign's processes, minute by minute
    speed.py compare TARGET --baseline OLD     tests a second of two builds of Squall, side by side on a core each
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import common
import processes

RUST_SYMBOL = re.compile(r"^_R|^_ZN.*17h[0-9a-f]{16}E|^__rust|^squall_")


def share(target: str, folder: Path, seconds: float, flags: list[str]) -> None:
    data = str(folder / "perf.data")
    fuzz = common.fuzz_command(target, folder / "out", seconds, *flags)
    subprocess.run(["perf", "record", "-q", "-N", "-B", "-e", "cpu-clock", "-F", "499", "-o", data, *fuzz], capture_output=True)
    script = ["perf", "script", "-i", data, "--no-demangle", "-F", "comm,ip,sym,dso"]
    counts = {"solver": 0, "kernel, in runners": 0, "Squall, in runners": 0, "Squall, elsewhere": 0, "compiler": 0}
    for line in subprocess.run(script, capture_output=True, text=True, check=True).stdout.splitlines():
        process, _, symbol, *_ = line.split()
        if process not in ("squall-runner", common.SQUALL.name[:15]):
            counts["compiler"] += 1
        elif process != "squall-runner":
            counts["Squall, elsewhere"] += 1
        elif "kernel" in line:
            counts["kernel, in runners"] += 1
        else:
            counts["Squall, in runners" if RUST_SYMBOL.match(symbol) else "solver"] += 1
    for name, count in counts.items():
        print(f"{name}: {100 * count / sum(counts.values()):.1f}%")


def memory(target: str, folder: Path, seconds: float, flags: list[str]) -> None:
    samples = []
    with subprocess.Popen(common.fuzz_command(target, folder, seconds, *flags), stderr=subprocess.DEVNULL) as fuzz:
        while fuzz.poll() is None:
            samples.append(processes.resident_mib(fuzz.pid))
            time.sleep(1)
    for minute in range(round(len(samples) / 60)):
        ordered = sorted(samples[60 * minute : 60 * minute + 60])
        print(f"minute {minute + 1}: median {ordered[len(ordered) // 2]:.0f} MiB, peak {ordered[-1]:.0f} MiB")


def compare(target: str, baseline: Path, seconds: float, flags: list[str]) -> None:
    """Both builds run at once, and swap cores from seed to seed, so that neither gains from the machine's load."""
    builds = {"this build": common.SQUALL, "the baseline": baseline}
    rates: dict[str, list[float]] = {name: [] for name in builds}
    cores = sorted(os.sched_getaffinity(0))[:2]
    for seed in (1, 2, 3):
        cores.reverse()
        with tempfile.TemporaryDirectory() as scratch:
            runs = []
            for (name, squall), core in zip(builds.items(), cores, strict=True):
                fuzz = common.fuzz_command(target, Path(scratch) / name, seconds, "--seed", str(seed), *flags, squall=squall)
                runs.append(subprocess.Popen(["taskset", "-c", str(core), *fuzz], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL))
            for name, run in zip(builds, runs, strict=True):
                if run.wait() not in (0, 1):
                    raise SystemExit(f"{name} exits with {run.returncode}")
                figures = json.loads((Path(scratch) / name / "stats.json").read_text())
                rates[name].append(figures["tests"] / figures["elapsed_s"])
    for name, found in rates.items():
        print(f"{name}: {statistics.mean(found):.1f} tests/s ({', '.join(f'{rate:.1f}' for rate in found)})")


def main() -> None:
    parser = argparse.ArgumentParser(allow_abbrev=False, description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("figure", choices=["share", "memory", "compare"])
    parser.add_argument("target", nargs="?", default="z3")
    parser.add_argument("--seconds", type=float, help="default: 600 for memory, else 60")
    parser.add_argument("--out", type=Path, help="keep the campaign here")
    parser.add_argument("--baseline", type=Path, help="the other Squall, for compare")
    arguments, flags = parser.parse_known_args()
    seconds = arguments.seconds or (600 if arguments.figure == "memory" else 60)
    if arguments.figure == "compare":
        return compare(arguments.target, arguments.baseline or parser.error("compare needs --baseline"), seconds, flags)
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.out or Path(scratch)
        folder.mkdir(exist_ok=True)
        {"share": share, "memory": memory}[arguments.figure](arguments.target, folder, seconds, flags)


if __name__ == "__main__":
    main()
