"""How a campaign scales. Flags that it does not know go to `squall fuzz`.

jobs     tests of two jobs against one
sharing  one real worker's time on sharing, while simulated ones write to its directory
growth   start-up time and memory as the corpus grows
soak     speed and memory over a long run
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import common
import processes


def start(words: list[str]) -> subprocess.Popen[bytes]:
    return subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def jobs(target: str, folder: Path, seconds: float, workers: int, flags: list[str]) -> None:
    tests: dict[int, list[int]] = {1: [], workers: []}
    for seed in "123":
        for count, made in tests.items():
            out = folder / f"{count}-{seed}"
            start(common.fuzz_command(target, out, seconds, "--seed", seed, *flags, jobs=count)).wait()
            made.append(common.stats(out)["tests"])
    print(f"tests by number of jobs: {tests}; {sum(tests[workers]) / sum(tests[1]):.2f} times")


class Recording:
    """What a real worker wrote, to be written again under other names."""

    def __init__(self, target: str, out: Path, seconds: float, flags: list[str]) -> None:
        common.campaign(target, out, seconds, *flags)
        journal = next(out.glob("workers/*.jsonl"))
        self.out, self.build = out, journal.name.partition("-")[0]
        self.counts = next(out.glob("workers/*.json")).read_bytes()
        # A line is due when its entry was written, or else with the line before it.
        self.lines: list[tuple[float, str, str]] = []
        begun, due = (out / "squall.json").stat().st_mtime, 0.0
        for line in journal.read_text().splitlines(keepends=True):
            name = json.loads(line).get("kept", {}).get("name", "")
            due = (out / "corpus" / name).stat().st_mtime - begun if name else due
            self.lines.append((due, name, line))

    def prepare(self, out: Path) -> None:
        for part in ("corpus", "workers"):
            (out / part).mkdir(parents=True)
        shutil.copy(self.out / "squall.json", out)

    def replay(self, out: Path, worker: str, since: float, until: float) -> None:
        with open(out / "workers" / f"{self.build}-{worker}.jsonl", "a") as journal:
            for _, name, line in (row for row in self.lines if since <= row[0] < until):
                if name and not (out / "corpus" / f"{worker}{name}").exists():
                    os.link(self.out / "corpus" / name, out / "corpus" / f"{worker}{name}")
                journal.write(line.replace(name, worker + name) if name else line)
        (out / "workers/.squall-draft-peer").write_bytes(self.counts)
        (out / "workers/.squall-draft-peer").replace(out / "workers" / f"{worker}.json")


def sharing(target: str, folder: Path, seconds: float, workers: int, flags: list[str]) -> None:
    """Each simulated worker keeps as much as one does alone, from a cold start. Real ones would split that."""
    recording, out = Recording(target, folder / "recorded", seconds, flags), folder / "shared"
    recording.prepare(out)
    with start(common.fuzz_command(target, out, seconds, *flags)) as fuzz:
        while not (out / "stats.json").exists():
            time.sleep(0.01)
        begun, since = time.monotonic(), 0.0
        while fuzz.poll() is None:
            time.sleep(0.5)
            now = time.monotonic() - begun
            for worker in range(1, workers):
                recording.replay(out, f"peer{worker}", since, now)
            since = now
    ledgers = (path for path in out.glob("workers/*.json") if not path.name.startswith("peer"))
    spent, entries = json.loads(next(ledgers).read_text())["time"], len(os.listdir(out / "corpus"))
    print(f"{workers} workers, {entries} entries: sharing takes {spent['sharing_s'] / spent['total_s']:.2%} of a worker's time")
    print(f"that is {1e6 * spent['sharing_s'] / entries:.0f} microseconds an entry")


def growth(target: str, folder: Path, seconds: float, workers: int, flags: list[str]) -> None:
    recording, out, copies = Recording(target, folder / "recorded", seconds, flags), folder / "grown", 0
    recording.prepare(out)
    source = "cnfuzz" if target == "cadical" else "terms"
    for wanted in (10_000, 100_000, 400_000):
        while len(os.listdir(out / "corpus")) < wanted:
            for _ in range(1 + copies // 8):
                recording.replay(out, f"run{(copies := copies + 1)}", 0, float("inf"))
        # The first run tidies up, as any run on the way there would have.
        for _ in range(2):
            begun, peak = time.monotonic(), 0.0
            with start(common.fuzz_command(target, out, 600, *flags, "--runs", "1", "--only", source)) as fuzz:
                while fuzz.poll() is None:
                    peak = max(peak, processes.resident_mib(fuzz.pid))
                    time.sleep(0.02)
        print(f"{len(os.listdir(out / 'corpus'))} entries: a run of one test takes {time.monotonic() - begun:.1f} s and {peak:.0f} MiB")


def soak(target: str, folder: Path, seconds: float, workers: int, flags: list[str]) -> None:
    """Speed is by CPU time, so that it holds on a busy machine too."""
    with start(common.fuzz_command(target, folder, seconds, *flags, jobs=workers)) as fuzz:
        before, begun = (0.0, 0, 0), time.monotonic()
        for tenth in range(1, 11):
            memory = []
            while time.monotonic() < begun + tenth * seconds / 10 and fuzz.poll() is None:
                memory.append(processes.resident_mib(fuzz.pid))
                time.sleep(1)
            figures = common.stats(folder)
            now = (processes.cpu_seconds(fuzz.pid), figures["tests"], figures["checks"])
            cpu, tests, checks = (new - old for new, old in zip(now, before))
            print(
                f"{figures['elapsed_s']:5.0f} s: {cpu:.0f} CPU-s, {tests / cpu:.1f} tests and {checks / cpu:.0f} checks a CPU-second, "
                f"median {statistics.median(memory):.0f} MiB, peak {max(memory):.0f} MiB, {figures['edges']} edges",
                flush=True,
            )
            before = now
    print(f"exit status {fuzz.returncode}")


def main() -> None:
    parser = argparse.ArgumentParser(allow_abbrev=False, description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    figures = {figure.__name__: figure for figure in (jobs, sharing, growth, soak)}
    parser.add_argument("figure", choices=figures)
    parser.add_argument("target", nargs="?", default="z3")
    parser.add_argument("--seconds", type=float, help="default: 3600 for soak, else 60")
    parser.add_argument("--workers", type=int, help="default: 64 for sharing, else 2")
    parser.add_argument("--out", type=Path, help="keep the campaign here")
    arguments, flags = parser.parse_known_args()
    seconds = arguments.seconds or (3600 if arguments.figure == "soak" else 60)
    workers = arguments.workers or (64 if arguments.figure == "sharing" else 2)
    with tempfile.TemporaryDirectory() as scratch:
        figures[arguments.figure](arguments.target, arguments.out or Path(scratch), seconds, workers, flags)


if __name__ == "__main__":
    main()
