"""How many random faults in Kissat's inprocessing `squall fuzz cmd:kissat` catches, with and without `--option-table`.

A fault disables one `if (...) continue|break|return` guard, as in planted.py, and the table is the unedited output of
`kissat --range`. A finding is a catch if its input fails with the fault and passes without it. Some guards only save
time, so that nothing can catch their faults.
"""

import argparse
import shutil
import subprocess
import tempfile
from pathlib import Path

import planted
from common import CACHE, SQUALL, findings, fuzz_command
from planted import Guard

HOME = CACHE / "planted-kissat"
INPROCESSING = """ands backbone congruence definition eliminate equivalences factor forward ifthenelse resolve substitute
    sweep transitive vivify weaken""".split()


def build(source: Path, guards: list[Guard], assertions: bool) -> Path:
    """A Kissat in which $SQUALL_PLANTED disables one of the guards. It is compiled only once."""
    folder = HOME / ("assertions" if assertions else "release")
    binary = folder / "kissat"
    if binary.exists():
        return binary
    shutil.copytree(source / "src", folder, dirs_exist_ok=True)
    for guard in reversed(guards):
        text = (folder / guard.file).read_text()
        start, end = guard.span
        (folder / guard.file).write_text(f"{text[:start]}({text[start:end]}) && planted_guard != {guard.number}{text[end:]}")
    (folder / "planted.c").write_text(planted.SWITCH)
    (folder / "planted.h").write_text("extern int planted_guard;\n")
    facts = {"VERSION": (source / "VERSION").read_text().strip(), "COMPILER": "cc", "ID": "", "BUILD": "", "DIR": ""}
    (folder / "build.h").write_text("".join(f'#define {name} "{value}"\n' for name, value in facts.items()))
    flags = ["-O1", "-w", "-include", "planted.h", *([] if assertions else ["-DNDEBUG"])]
    files = sorted(path.name for path in folder.glob("*.c"))
    subprocess.run(["nice", "cc", *flags, *files, "-lm", "-o", "partial"], cwd=folder, check=True)
    return (folder / "partial").replace(binary)


def run(command: list[str], guard: Guard | None) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, env=planted.environment(guard), capture_output=True, errors="replace")


def hunt(binary: Path, guard: Guard, seconds: float, flags: list[str]) -> str | None:
    """Runs one campaign, and gives the title of a finding that the fault causes."""
    target = f"cmd:{binary}"
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder) / "out"
        done = run(fuzz_command(target, out, seconds, *flags), guard)
        if done.returncode not in (0, 1):
            if "self-check" in done.stderr:
                return "the self-check fails"
            raise SystemExit(f"the campaign failed on {guard}:\n{done.stderr}")
        for finding in findings(out):
            original = out / "findings" / finding["id"] / finding["original"]["file"]
            check = [str(SQUALL), "check", str(original), "--target", target, "--timeout", "10"]
            if run(check, guard).returncode == 1 and run(check, None).returncode == 0:
                return f"{finding['kind']}: {finding['title']}"
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--faults", type=int, default=10, help="how many to draw (default: 10)")
    parser.add_argument("--seconds", type=float, default=30, help="for each campaign, on one core (default: 30)")
    parser.add_argument("--seed", type=int, default=1, help="draws the faults, and seeds the campaigns")
    parser.add_argument("--no-assertions", action="store_true", help="build Kissat without its assertions and checker")
    given = parser.parse_args()
    source = planted.pinned_source(planted.KISSAT)
    guards = [guard for guard in planted.pool(source) if Path(guard.file).stem in INPROCESSING]
    binary = build(source, guards, not given.no_assertions)
    table = binary.with_name("options.txt")
    table.write_text(run([str(binary), "--range"], None).stdout)

    variants = {"without the table": [], "with the table": ["--option-table", str(table)]}
    caught = dict.fromkeys(variants, 0)
    for guard in planted.draw(guards, given.faults, given.seed):
        print(guard, flush=True)
        for name, flags in variants.items():
            catch = hunt(binary, guard, given.seconds, ["--seed", str(given.seed), *flags])
            caught[name] += catch is not None
            print(f"  {name:18} {(catch or 'missed')[:100]}", flush=True)
    counts = " and ".join(f"{count} {name}" for name, count in caught.items())
    print(f"\nOf {given.faults} faults from {len(guards)}, Squall catches {counts}.")


if __name__ == "__main__":
    main()
