"""Links Mobical and Z3's command line to the objects that a Squall binary links, and runs any tool on one core."""

import os
import queue
import re
import signal
import subprocess
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from common import ROOT, build_folder, z3_binary

# Only the main thread sees an interrupt. It sets this to end the runs of the others.
STOP = threading.Event()
_CORES: queue.SimpleQueue[int] = queue.SimpleQueue()
for _core in sorted(os.sched_getaffinity(0)):
    _CORES.put(_core)


def _link(compiler: str, solver: str, objects: list[str], binary: Path) -> Path:
    """Links a program's objects to the solver's library and to the edge recorder."""
    # The library goes first, so that functions which both define are the library's, and their edges count.
    inputs = ["-Wl,--whole-archive", f"libsquall_{solver}.a", "-Wl,--no-whole-archive", *objects]
    ends = [f"-D{end.upper()}=__{end}_{solver}_cntrs" for end in ("start", "stop")]
    recorder = ["-O2", *ends, "-x", "c", str(ROOT / "benches/edges.c"), "-Wl,--wrap=main,--wrap=raise,--wrap=_Exit"]
    # As in Squall, the C++ library is static, which makes each process cheaper, and code that nothing calls is dropped.
    flags = ["-stdlib=libc++", "-static-libstdc++", "-pthread", "-Wl,--gc-sections,--strip-debug"]
    # GNU ld takes several times as long over Z3.
    if subprocess.check_output([compiler, "-print-prog-name=ld.lld"]).startswith(b"/"):
        flags.append("-fuse-ld=lld")
    partial = binary.with_suffix(f".{os.getpid()}")
    subprocess.run([compiler, *flags, *inputs, *recorder, "-o", partial], cwd=binary.parent, check=True)
    return partial.replace(binary)


def _compiler(file: Path, pattern: str) -> str:
    if named := re.search(pattern, file.read_text()):
        return named[1]
    raise SystemExit(f"{file} names no compiler")


def build_mobical(squall: Path) -> Path:
    folder = build_folder("cadical", squall)
    subprocess.run(["flock", "lock", "nice", "ninja", "mobical.o"], cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return _link(_compiler(folder / "build.ninja", r"command = (\S+) -std=c\+\+"), "cadical", ["mobical.o"], folder / "mobical")


def build_z3() -> Path:
    """Z3's command line, with the edge recorder."""
    folder = z3_binary().parent
    shell = sorted(map(str, folder.glob("src/shell/**/*.o")))
    return _link(_compiler(folder / "CMakeCache.txt", r"CMAKE_CXX_COMPILER:\w+=(.+)"), "z3", shell, folder / "z3-edges")


def mobical_command(mobical: Path, seed: int) -> list[str]:
    """Mobical's defaults, but it prints no test, shrinks none, and gives a slow one up as early as it can."""
    return [str(mobical), "--quiet", "--do-not-shrink", "--time", "1", "-L", str(2**31 - 1), str(seed)]


def pause(seconds: float) -> None:
    if STOP.wait(seconds):
        raise KeyboardInterrupt


@contextmanager
def pinned() -> Iterator[None]:
    """Keeps this thread, and the processes that it starts, on a core of their own."""
    core, before = _CORES.get(), os.sched_getaffinity(0)
    try:
        os.sched_setaffinity(0, {core})
        yield
    finally:
        os.sched_setaffinity(0, before)
        _CORES.put(core)


@contextmanager
def running(command: Sequence[str], folder: Path, environment: Mapping[str, str]) -> Iterator[subprocess.Popen[bytes]]:
    """Starts a tool on a core of its own, with its output in `folder/log`. It ends with the block, children and all."""
    with pinned():
        with open(folder / "log", "wb") as log:
            process = subprocess.Popen(
                command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log, process_group=0
            )
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
