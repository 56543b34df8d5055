"""Builds Mobical, CaDiCaL's own tester, on the objects that a Squall binary links, and runs either on one core."""

import os
import queue
import re
import signal
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from common import CACHE, ROOT

_CORES: queue.SimpleQueue[int] = queue.SimpleQueue()
for _core in sorted(os.sched_getaffinity(0)):
    _CORES.put(_core)


def build_mobical(squall: Path) -> Path:
    # Squall names its CaDiCaL's build folder, for the reproducers.
    binary = squall.read_bytes()
    folder = next((folder for folder in CACHE.glob("cadical-*") if folder.name.encode() in binary), None)
    rule = folder and re.search(r"command = (\S+) -std=c\+\+", (folder / "build.ninja").read_text())
    if not folder or not rule:
        raise SystemExit(f"{squall} links no CaDiCaL from {CACHE}")
    subprocess.run(["flock", "lock", "nice", "ninja", "mobical.o"], cwd=folder, check=True, stdout=subprocess.DEVNULL)
    # The library goes first, so that functions which both define are the library's, and their edges count.
    inputs = ["-Wl,--whole-archive", "libsquall_cadical.a", "-Wl,--no-whole-archive", "mobical.o"]
    counter = ["-O2", "-x", "c", str(ROOT / "benches/edges.c"), "-Wl,--wrap=raise"]
    # As in Squall, the C++ library is static; it also makes each of Mobical's forks cheaper.
    link = [rule[1], "-stdlib=libc++", "-static-libstdc++", *inputs, *counter, "-o", f"mobical.{os.getpid()}"]
    subprocess.run(link, cwd=folder, check=True)
    return (folder / link[-1]).replace(folder / "mobical")


def mobical_command(mobical: Path, seed: int) -> list[str]:
    """Mobical's defaults, but it prints no test, shrinks none, and gives a slow one up as early as it can."""
    return [str(mobical), "--quiet", "--do-not-shrink", "--time", "1", "-L", str(2**31 - 1), str(seed)]


@contextmanager
def running(command: Sequence[str], folder: Path, environment: Mapping[str, str]) -> Iterator[subprocess.Popen[bytes]]:
    """Starts a tool on a core of its own, with its output in `folder/log`. It ends with the block, children and all."""
    core = _CORES.get()
    try:
        with open(folder / "log", "wb") as log:
            pinned = ["taskset", "-c", str(core), *command]
            process = subprocess.Popen(
                pinned, cwd=folder, env=environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log, process_group=0
            )
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
    finally:
        _CORES.put(core)
