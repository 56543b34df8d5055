"""How far and how fast `squall reduce` shrinks real failures, on one core. It has three parts.

z3: each finding of campaigns on old releases.
ddsmt: those of them that the release's own binary shows too, given to both reducers without their comments. ddSMT
tests with that binary. Squall runs once in-process, where it must keep a crash's site too, and once with the same test.
cnfdd: faults planted in CaDiCaL, with cnfdd's passes alone and with all.
"""

import argparse
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import failures
import releases
from common import SQUALL
from failures import Case

RELEASES = ("4.8.7", "4.8.10")
TRUSTED = "5.5.0"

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


def file_bytes(file: Path) -> int:
    return file.stat().st_size


def clause_bytes(file: Path) -> int:
    """The size of the clauses as DIMACS. A finding's options and other calls are beyond cnfdd's reach."""
    return sum(map(len, re.findall(r"(?m)^(?:add |lemma |constrain )?((?:-?\d+ )*0\n)", file.read_text())))


def gains(title: str, cases: list[Case], out: Path, measures: list[Callable[[Path], int]], *flags: str) -> None:
    sizes: list[list[tuple[int, int]]] = []
    for case in cases:
        seconds, printed = case.reduce(case.file, out, *flags)
        sizes.append([(measure(case.file), measure(out)) for measure in measures])
        figures = "".join(f"{before:>8} ->{after:>6}" for before, after in sizes[-1])
        print(f"{case.name:<36}{figures} bytes {seconds:>6.2f} s{' (cut off)' * ('early' in printed)}", flush=True)
    print(f"{title}: {len(cases)} failures")
    for measure, pairs in zip(measures, zip(*sizes)):
        size, gain = median(pair[0] for pair in pairs), median(1 - after / max(before, 1) for before, after in pairs)
        print(f"  {measure.__name__.replace('_', ' ')}: a median of {size:.0f} at first, median reduction {gain:.1%}")
    print()


@dataclass
class Result:
    seconds: float
    size: int
    finished: bool = True

    def __str__(self) -> str:
        return f"{self.size:>6} bytes {self.seconds:>6.2f} s{' ' if self.finished else '+'}"


def ddsmt(file: Path, out: Path, test: Path, limit: float) -> Result:
    """With its default strategy."""
    variables = {**os.environ, "PYTHONPATH": str(releases.tool("ddsmt", "ddsmt==2.0.6")), "TMPDIR": str(out.parent)}
    command: list[str | Path] = [sys.executable, "-m", "ddsmt", "--ignore-output", file, out, test]
    out.write_bytes(file.read_bytes())
    started, quiet = time.monotonic(), subprocess.DEVNULL
    with subprocess.Popen(command, env=variables, stdout=quiet, stderr=quiet, start_new_session=True) as process:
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


def compare(title: str, pairs: list[tuple[Result, Result]]) -> None:
    finished = [pair for pair in pairs if pair[1].finished]
    speed = median(theirs.seconds / ours.seconds for ours, theirs in pairs)
    print(f"{title}: a median of {'at least ' * (len(finished) < len(pairs))}{speed:.1f} times ddSMT's speed")
    for which, chosen in (("where ddSMT finished", finished), ("all, as far as ddSMT got", pairs)):
        if chosen:
            ratios = [ours.size / theirs.size for ours, theirs in chosen]
            no_larger = sum(ratio <= 1 for ratio in ratios)
            print(f"  {which}: no larger in {no_larger} of {len(chosen)}, median size ratio {median(ratios):.2f}")


def against_ddsmt(cases: list[tuple[str, Case]], folder: Path, most: int, limit: float) -> None:
    rows: list[tuple[Result, Result, Result]] = []
    plain, out, test = (folder / name for name in ("plain.smt2", "out.smt2", "test"))

    def verified(result: Result) -> Result:
        """A result that was lost, or that ddSMT's test does not accept, counts as no gain in the whole time."""
        fails = subprocess.run([test, out], capture_output=True).returncode
        return result if fails and out.read_bytes() != plain.read_bytes() else Result(limit, formula_bytes(plain), False)

    print(f"{'(+ is unfinished)':<36}{'input':>8}{'Squall in-process':>22}{'Squall, same test':>22}{'ddSMT':>22}")
    for version, case in cases:
        if case.kind is None or case.kind not in TESTS or len(rows) == most:
            continue
        old, trusted = (f"'{releases.z3_folder(release)}/bin/z3' -T:2" for release in (version, TRUSTED))
        test.write_text(f"#!/bin/sh\n({TESTS[case.kind].format(old=old, trusted=trusted)}) && exit 1\nexit 0\n")
        test.chmod(0o755)
        plain.write_text(re.sub(r"(?m)^;.*\n", "", case.file.read_text()))
        if not subprocess.run([test, plain], capture_output=True).returncode or case.kind_of(plain) != case.kind:
            continue
        seconds, printed = case.reduce(plain, out, "--time", str(limit))
        own = verified(Result(seconds, formula_bytes(out), "early" not in printed))
        rows.append((own, verified(by_command(plain, out, test, limit)), ddsmt(plain, out, test, limit)))
        print(f"{case.name:<36}{formula_bytes(plain):>8}", *rows[-1], sep="", flush=True)
    if not rows:
        raise SystemExit("no failure shows in a solver's own binary; raise --z3-seconds")
    print(f"ddSMT finished {sum(row[2].finished for row in rows)} of {len(rows)} within {limit:g} s each")
    compare("Squall in-process", [(own, theirs) for own, _, theirs in rows])
    compare("Squall with ddSMT's test", [(same, theirs) for _, same, theirs in rows])
    print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["z3", "ddsmt", "cnfdd"], help="z3, ddsmt or cnfdd")
    parser.add_argument("--z3-seconds", type=float, default=60, help="to fuzz each release")
    parser.add_argument("--faults", type=int, default=60, help="how many to plant")
    parser.add_argument("--fuzz-seconds", type=float, default=4, help="to catch each planted fault")
    parser.add_argument("--seconds", type=float, default=10, help="for Squall to reduce a failure, where it runs alone")
    parser.add_argument("--ddsmt-cases", type=int, default=20)
    parser.add_argument("--ddsmt-seconds", type=float, default=40, help="for ddSMT to reduce a failure")
    arguments = parser.parse_args()
    bound = ("--time", str(arguments.seconds))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if {"z3", "ddsmt"} & set(arguments.parts):
            cases = [(version, case) for version in RELEASES for case in failures.of_z3(version, arguments.z3_seconds)]
        if "z3" in arguments.parts:
            found = [case for _, case in cases]
            gains("Old Z3 releases", found, folder / "out.smt2", [file_bytes, formula_bytes], *bound)
        if "ddsmt" in arguments.parts:
            # The hash in a finding's name gives an order that favours no kind and no size.
            cases.sort(key=lambda pair: pair[1].name[-8:])
            against_ddsmt(cases, folder, arguments.ddsmt_cases, arguments.ddsmt_seconds)
        if "cnfdd" in arguments.parts:
            faults = failures.of_planted(arguments.faults, arguments.fuzz_seconds)
            measures: list[Callable[[Path], int]] = [file_bytes, clause_bytes]
            gains("Planted faults, cnfdd alone", faults, folder / "out.trace", measures, *bound, "--passes", "cnfdd")
            gains("Planted faults, all passes", faults, folder / "out.trace", measures, *bound)


if __name__ == "__main__":
    main()
