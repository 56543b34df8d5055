"""Makes git repositories of the built-in solvers, and random changes to them that alter no behaviour."""

import random
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

import planted
import z3_mutations
from common import ROOT

# A changed file is drawn from those that match, so that it is one that the solver's tests can reach.
CORE_FILES = {
    "z3": [f"src/{file}" for files, _ in z3_mutations.GROUPS.values() for file in files if file.endswith(".cpp")],
    "cadical": ["src/*.cpp"],
    "bitwuzla": ["src/rewrite/*.cpp", "src/preprocess/pass/*.cpp", "src/solver/*/*.cpp"],
}


@dataclass(frozen=True)
class Edit:
    """The text from `start` to `end` of a file gives way to `text`. No edit moves a line."""

    file: Path
    start: int
    end: int
    text: str


def git(repository: Path, *words: str) -> str:
    command = ["git", "-C", str(repository), "-c", "user.name=bench", "-c", "user.email=bench", *words]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def commit(repository: Path, subject: str) -> str:
    git(repository, "add", "--all", "--force")
    git(repository, "commit", "--quiet", "--message", subject)
    return git(repository, "rev-parse", "HEAD")


def new_repository(solver: str, folder: Path) -> Path:
    subprocess.run([ROOT / "scripts/copy-source", solver, folder], check=True)
    # CaDiCaL's crate has CRLF line ends. An edit writes LF, and its diff would be the whole file.
    for file in core_files(solver, folder):
        file.write_text(file.read_text())
    git(folder, "init", "--quiet")
    commit(folder, f"Import {solver}")
    return folder


def apply(edits: list[Edit]) -> None:
    for edit in sorted(edits, key=lambda edit: -edit.start):
        text = edit.file.read_text()
        edit.file.write_text(text[: edit.start] + edit.text + text[edit.end :])


def core_files(solver: str, repository: Path) -> list[Path]:
    files = [path for pattern in CORE_FILES[solver] for path in sorted(repository.glob(pattern))]
    return [path for path in files if path.stem not in planted.CADICAL.outside]


def rewordings(file: Path) -> list[Edit]:
    """For each `if` whose condition is on one line and declares nothing, the same condition in other words."""
    text = file.read_text()
    conditions = re.finditer(r"^ *if \(((?:[^()\n;]|\([^()\n;]*\))+)\) *\{?$", planted.code_only(text), flags=re.M)
    spans = [found.span(1) for found in conditions if " = " not in found[1]]
    return [Edit(file, start, end, f"!!({text[start:end]})") for start, end in spans]


def harmless(solver: str, repository: Path, lines: int, rng: random.Random, beside: Edit | None = None) -> list[Edit]:
    """Edits of so many lines that change no behaviour. They begin in the file of `beside`, and leave its place alone."""
    files = core_files(solver, repository)
    rng.shuffle(files)
    edits: list[Edit] = []
    for file in dict.fromkeys([beside.file, *files] if beside else files):
        own = rewordings(file)
        if beside and file == beside.file:
            own = [edit for edit in own if edit.end <= beside.start or beside.end <= edit.start]
        # A real change touches a stretch of a file, and not lines all over it.
        first = rng.randrange(max(1, len(own) - lines))
        edits += own[first : first + lines - len(edits)]
        if len(edits) == lines:
            return edits
    raise SystemExit(f"{solver} has fewer than {lines} conditions to reword")
