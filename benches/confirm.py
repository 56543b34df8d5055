"""Asks Z3's released binaries whether an answer is really wrong, and which release first gets it right."""

import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import releases
import smtlib

# Oldest first.
RELEASES = ("4.8.7", "4.8.10", "4.12.2", "4.13.4", "4.14.1", "4.15.4", "4.16.0", "5.0.0", "5.1.0", "5.3.0", "5.4.1", "5.5.0")
OPPOSITE = {"sat": "unsat", "unsat": "sat"}
TIMEOUT_S = 10


@dataclass(frozen=True)
class Fixed:
    """The release's binary gives the wrong answer, and a later one the right answer."""

    first_right: str


@dataclass(frozen=True)
class Open:
    """The release's binary gives the wrong answer, and no later one the right answer."""

    later_answers: str


@dataclass(frozen=True)
class NotShown:
    why: str


Verdict = Fixed | Open | NotShown


def answers(release: str, file: Path) -> list[str]:
    """The binary's answer to each check, up to its first error."""
    try:
        printed = subprocess.run([*releases.binary(release), file], capture_output=True, timeout=TIMEOUT_S).stdout
    except subprocess.TimeoutExpired as stopped:
        printed = stopped.stdout or b""
    said = []
    for line in printed.decode(errors="replace").splitlines():
        if line in ("sat", "unsat", "unknown"):
            said.append(line)
        # Z3 skips a command that it refuses, so its later answers are about another formula.
        elif line.startswith("(error") and not re.search(r"(model|core) is not available", line):
            return [*said, line]
    return said


def verdict(release: str, file: Path, expected: str) -> Verdict:
    """Runs the file, but not the proof that a finding's reproducer goes on to. `expected` is the right answer to the check that failed."""
    text = file.read_text(errors="replace")
    if not text.startswith("; squall reproducer\n"):
        return _verdict(release, file, expected)
    with tempfile.NamedTemporaryFile("w", suffix=".smt2") as bare:
        bare.write(text.rpartition("\n; squall begin\n")[2].partition("\n; squall end\n")[0] + "\n")
        bare.flush()
        return _verdict(release, Path(bare.name), expected)


def _verdict(release: str, file: Path, expected: str) -> Verdict:
    script = smtlib.commands(file.read_text(errors="replace"))
    if why := smtlib.not_plain(script):
        return NotShown(why)
    own, wrong = answers(release, file), OPPOSITE[expected]
    not_shown = NotShown(f"the binary says {' '.join(own)[:100] or 'nothing'}")
    if wrong not in own:
        return not_shown
    last_answers = set()
    for later in RELEASES[RELEASES.index(release) + 1 :]:
        theirs = answers(later, file)
        if (wrong, expected) in zip(own, theirs):
            return Fixed(later)
        last_answers.add(theirs[-1].split()[0].lstrip("(") if theirs else "nothing")
    # No release points at the check that failed. In a reduced input it is the last one.
    if own[smtlib.count_checks(script) - 1 :][:1] == [wrong]:
        return Open(" or ".join(sorted(last_answers)) or "nothing")
    return not_shown
