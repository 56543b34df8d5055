"""Builds an instrumented libz3.so that holds a draw of faults. $SQUALL_PLANTED switches some on, by their numbers.

Only the batches with a patched file are compiled. All other objects are those of the Z3 that Squall links, whose folder is only read.
"""

import fcntl
import hashlib
import json
import re
import shlex
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path

from common import CACHE, ROOT, build_folder
from z3_mutations import GROUPS, Fault, Groups, Mutation, draw

HOME = CACHE / "planted-z3"
SWITCH = ROOT / "benches/z3_switch.cpp"
# The cast keeps the expression's type, so that with the switch off the code means what it did.
PRELUDE = """extern "C" bool planted_fault_is(int number);
#define PLANTED(number, wrong, right) (planted_fault_is(number) ? static_cast<decltype(right)>(wrong) : right)
#line 1
"""
# The files that instantiate the templates of each header.
INSTANTIATED_BY = {
    "ast/rewriter/poly_rewriter_def.h": ["ast/rewriter/arith_rewriter.cpp", "ast/rewriter/bv_rewriter.cpp"],
    "ast/rewriter/bit_blaster/bit_blaster_tpl_def.h": [
        "ast/rewriter/bit_blaster/bit_blaster.cpp",
        "ast/rewriter/bit_blaster/bit_blaster_rewriter.cpp",
    ],
}


@dataclass(frozen=True)
class Library:
    path: Path
    faults: list[Fault]


class Z3Build:
    """What CMake wrote down about the built-in Z3."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.ninja = folder, (folder / "build.ninja").read_text()
        settings = dict(re.findall(r"^(\w+):\w+=(.*)", (folder / "CMakeCache.txt").read_text(), re.M))
        self.compiler, self.source = settings["CMAKE_CXX_COMPILER"], Path(settings["CMAKE_HOME_DIRECTORY"]) / "src"

    def _step(self, pattern: str) -> re.Match[str]:
        if found := re.search(pattern, self.ninja, re.M):
            return found
        raise SystemExit(f"{self.folder}/build.ninja has no step like {pattern}")

    def batch(self, unit: str) -> Path:
        """What the compiler is given for this source: the file of a unity build that includes it, or else the source itself."""
        batches = (self.folder / "src" / unit).parent.glob("CMakeFiles/*/Unity/*.cxx")
        return next((batch for batch in batches if f'"{self.source / unit}"' in batch.read_text()), self.source / unit)

    def object_and_flags(self, batch: Path) -> tuple[str, list[str]]:
        step = self._step(rf"^build (\S+): \S+ {re.escape(str(batch))} .*\n((?:  .*\n)+)")
        return step[1], shlex.split(" ".join(re.findall(r"^  (?:DEFINES|INCLUDES|FLAGS) = (.*)", step[2], re.M)))

    def objects(self) -> list[str]:
        return self._step(r"^build libz3\.a: \S+ ([^|\n]*)")[1].split()


def _digest(*texts: str) -> str:
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:12]


def _switched(fault: Fault) -> str:
    edit = fault.mutation
    # These two may be variables, whose `decltype` is a reference.
    if edit.kind == "dropped guard":
        return f"!planted_fault_is({fault.number}) && ({edit.right})"
    if edit.kind == "heuristic":
        return f"(planted_fault_is({fault.number}) ? {edit.wrong} : {edit.right})"
    return f"PLANTED({fault.number}, ({edit.wrong}), ({edit.right}))"


def patched(source: Path, file: str, faults: list[Fault]) -> str:
    """The file's text with its faults behind their switches. Its lines keep their numbers."""
    text = (source / file).read_text()
    for fault in sorted(faults, key=lambda fault: -fault.mutation.start):
        if fault.mutation.file == file:
            text = text[: fault.mutation.start] + _switched(fault) + text[fault.mutation.end :]
    return PRELUDE + text


def _compile(z3: Z3Build, home: Path, batch: Path, units: list[str], faults: list[Fault]) -> Path | set[Mutation]:
    """The object of a batch in which these units are patched, or else the mutations that the compiler refuses."""
    copy, files = home / "src", [*units, *(header for header, users in INSTANTIATED_BY.items() if set(units) & set(users))]
    text = batch.read_text() if batch.is_relative_to(z3.folder) else f'#include "{batch}"\n'
    built = home / f"{Path(units[0]).stem}-{_digest(text, *((copy / file).read_text() for file in files))}.o"
    if built.exists():
        return built
    print(f"Compiling {' '.join(units)}", file=sys.stderr)
    for unit in units:
        text = text.replace(f'"{z3.source / unit}"', f'"{copy / unit}"')
    built.with_suffix(".cpp").write_text(text)
    flags = [f"-I{copy}", f"-iquote{(z3.source / units[0]).parent}", *z3.object_and_flags(batch)[1], "-fno-color-diagnostics"]
    done = subprocess.run([z3.compiler, *flags, "-c", built.with_suffix(".cpp"), "-o", built], capture_output=True, text=True)
    if done.returncode == 0:
        return built
    errors = [(file, int(line)) for file, line in re.findall(rf"^{re.escape(str(copy))}/(\S+):(\d+):\d+: error", done.stderr, re.M)]
    edits = (fault.mutation for fault in faults)
    if refused := {e for e in edits for file, line in errors if file == e.file and 0 <= line - e.line <= e.right.count("\n")}:
        return refused
    raise SystemExit(f"{batch} does not compile:\n{done.stderr[-4000:]}")


def _compile_all(z3: Z3Build, home: Path, faults: list[Fault], cores: int) -> dict[Path, Path | set[Mutation]]:
    units = sorted({unit for fault in faults for unit in INSTANTIATED_BY.get(fault.mutation.file, [fault.mutation.file])})
    for file in [*units, *INSTANTIATED_BY]:
        (home / "src" / file).parent.mkdir(parents=True, exist_ok=True)
        (home / "src" / file).write_text(patched(z3.source, file, faults))
    batches: dict[Path, list[str]] = {}
    for unit in units:
        batches.setdefault(z3.batch(unit), []).append(unit)
    with ThreadPoolExecutor(cores) as pool:
        return dict(zip(batches, pool.map(lambda batch: _compile(z3, home, batch, batches[batch], faults), batches)))


def _link(z3: Z3Build, batches: dict[Path, Path], library: Path) -> None:
    replaced = {z3.object_and_flags(batch)[0] for batch in batches}
    # Of a template's instances the linker keeps the first, which must be the patched one.
    objects = [*batches.values(), *(z3.folder / name for name in z3.objects() if name not in replaced)]
    flags = ["-shared", "-fPIC", "-O2", "-pthread", "-stdlib=libc++", "-static-libstdc++"]
    flags.append("-Wl,-Bsymbolic,--exclude-libs=ALL,--gc-sections,--wrap=_Z26notify_assertion_violationPKciS0_")
    # GNU ld takes several times as long over Z3.
    if subprocess.check_output([z3.compiler, "-print-prog-name=ld.lld"]).startswith(b"/"):
        flags.append("-fuse-ld=lld")
    subprocess.run([z3.compiler, *flags, SWITCH, *objects, "-o", library], check=True)


def build_drawn(squall: Path, name: str, drawn: Callable[[Path, set[Mutation]], list[Fault]], cores: int) -> Library:
    """Patches the Z3 that this Squall links. `drawn` takes Z3's source folder and the mutations that do not compile.

    The library stays in the cache, beside the patched source.
    """
    z3 = Z3Build(build_folder("z3", squall))
    ill_typed: set[Mutation] = set()
    faults = drawn(z3.source, ill_typed)
    home = HOME / f"{name}-{_digest(z3.folder.name, PRELUDE, SWITCH.read_text())}"
    home.mkdir(parents=True, exist_ok=True)
    library = home / f"libz3-{_digest(repr(faults))}.so"
    listing = library.with_suffix(".json")
    with open(home / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        while not listing.exists():
            results = _compile_all(z3, home, faults, cores)
            if refused := [result for result in results.values() if isinstance(result, set)]:
                # Syntax alone cannot tell whether, say, a sibling constructor takes the same arguments.
                ill_typed.update(*refused)
                faults = drawn(z3.source, ill_typed)
            else:
                _link(z3, {batch: result for batch, result in results.items() if isinstance(result, Path)}, library)
                listing.write_text(json.dumps([asdict(fault) for fault in faults], indent=1))
    return Library(library, [Fault(row["number"], row["group"], Mutation(**row["mutation"])) for row in json.loads(listing.read_text())])


def build(squall: Path, count: int, seed: int, cores: int, groups: Groups = GROUPS) -> Library:
    return build_drawn(squall, f"seed{seed}", lambda source, ill_typed: draw(source, count, seed, ill_typed, groups), cores)
