"""Gives one failure to Squall's reducer and to ddSMT, without its comments. ddSMT tests with the solver's binary."""

import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import releases
from common import SQUALL, z3_binary
from failures import Case

# Shell conditions that hold on a failure. As with DeltaSMT, a wrong answer needs a trusted solver's word.
WRONG_ANSWER = r"""
said=$({old} "$1" 2>&1); case $said in *{wrong}*) ;; *) exit 1 ;; esac
meant=$({trusted} "$1" 2>&1)
printf '%s\n--\n%s\n' "$said" "$meant" | awk '
  /^--$/ {{ trusted = 1 }}
  /^\(error/ && !/not available/ {{ illegal = 1 }}
  /^(sat|unsat|unknown)$/ {{ if (!trusted) said[n++] = $0
    else if (said[m++] == "{wrong}" && $0 == "{right}") differ = 1 }}
  END {{ exit illegal || !differ }}'
"""
TESTS = {
    "wrong-unsat": WRONG_ANSWER.replace("{wrong}", "unsat").replace("{right}", "sat"),
    "wrong-sat": WRONG_ANSWER.replace("{wrong}", "sat").replace("{right}", "unsat"),
    "invalid-model": '{old} model_validate=true "$1" 2>&1 | grep -q "invalid model"',
    "crash": '{old} "$1" >/dev/null 2>&1; test $? -gt 128',
    "assertion": '{old} "$1" 2>&1 </dev/null | grep -q "ASSERTION VIOLATION"',
}
TOKEN = re.compile(r'"[^"]*"|\|[^|]*\||;[^\n]*|[()]|[^\s()";|]+')


def formula_bytes(file: Path) -> int:
    """The size without layout, comments and `set-logic`, which Squall must write and ddSMT drops."""
    text = " ".join(token for token in TOKEN.findall(file.read_text()) if not token.startswith(";"))
    return len(re.sub(r"\( set-logic \S+ \) ?", "", text).replace("( ", "(").replace(" )", ")"))


@dataclass
class Result:
    seconds: float
    size: int
    finished: bool = True

    def __str__(self) -> str:
        return f"{self.size:>6} bytes {self.seconds:>6.2f} s{' ' if self.finished else '+'}"


def ddsmt_folder() -> Path:
    return releases.tool("ddsmt", "ddsmt==2.0.6")


def ddsmt(file: Path, out: Path, test: Path, limit: float) -> Result:
    """With its default strategy."""
    variables = {**os.environ, "PYTHONPATH": str(ddsmt_folder()), "TMPDIR": str(out.parent)}
    command: list[str | Path] = [sys.executable, "-m", "ddsmt", "--ignore-output", file, out, test]
    out.write_bytes(file.read_bytes())
    started, quiet = time.monotonic(), subprocess.DEVNULL
    with subprocess.Popen(command, env=variables, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True) as process:
        # It stays unreaped, so that its group's id is ours until the solvers that it left behind are ended.
        peek = os.WEXITED | os.WNOHANG | os.WNOWAIT
        while time.monotonic() - started < limit and not os.waitid(os.P_PID, process.pid, peek):
            time.sleep(0.01)
        seconds = time.monotonic() - started
        os.killpg(process.pid, signal.SIGKILL)
    return Result(seconds, formula_bytes(out), process.returncode == 0)


def by_command(file: Path, out: Path, test: Path, limit: float) -> Result:
    command: list[str | Path] = [SQUALL, "reduce", file, "-o", out, "--jobs", "1", "--time", str(limit), "--", test]
    out.write_bytes(file.read_bytes())
    started = time.monotonic()
    done = subprocess.run(command, capture_output=True, text=True)
    return Result(time.monotonic() - started, formula_bytes(out), not done.returncode and "early" not in done.stdout)


def _prepare(case: Case, folder: Path) -> tuple[Path, Path]:
    """Writes the input, and a test that exits with 1 on the failure."""
    plain, test = folder / "plain.smt2", folder / "test"
    binary = releases.binary(case.release)[0] if case.release else z3_binary()
    old, trusted = (f"'{path}' -T:2" for path in (binary, releases.binary(releases.TRUSTED)[0]))
    test.write_text(f"#!/bin/sh\n({TESTS[str(case.kind)].format(old=old, trusted=trusted)}) && exit 1\nexit 0\n")
    test.chmod(0o755)
    plain.write_text(re.sub(r"(?m)^;.*\n", "", case.file.read_text()))
    return plain, test


def _fails(test: Path, file: Path) -> bool:
    # A failed assertion prompts on standard input.
    return subprocess.run([test, file], stdin=subprocess.DEVNULL, capture_output=True).returncode != 0


def shows_on_binary(case: Case) -> bool:
    if case.kind not in TESTS:
        return False
    with tempfile.TemporaryDirectory() as name:
        plain, test = _prepare(case, Path(name))
        return _fails(test, plain) and case.kind_of(plain) == case.kind


def race(case: Case, limit: float) -> tuple[Result, Result, Result]:
    """Squall in-process, Squall with ddSMT's test, and ddSMT."""
    with tempfile.TemporaryDirectory() as name:
        (plain, test), out = _prepare(case, Path(name)), Path(name, "out.smt2")

        def verified(result: Result) -> Result:
            """A result that was lost, or that ddSMT's test does not accept, counts as no gain in the whole time."""
            kept = _fails(test, out) and out.read_bytes() != plain.read_bytes()
            return result if kept else Result(limit, formula_bytes(plain), False)

        seconds, printed = case.reduce(plain, out, "--time", str(limit))
        own = verified(Result(seconds, formula_bytes(out), "early" not in printed))
        return own, verified(by_command(plain, out, test, limit)), ddsmt(plain, out, test, limit)
