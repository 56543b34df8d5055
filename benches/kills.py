"""Kills a campaign's processes at random moments, and checks after each kill that nothing is lost or left behind."""

import argparse
import collections
import ctypes
import json
import os
import random
import signal
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import common
import processes

PR_SET_CHILD_SUBREAPER = 36


def check(holds: bool, complaint: str) -> None:
    if not holds:
        raise SystemExit(f"FAILED: {complaint}")


def holdings(out: Path) -> set[str]:
    """Entries by name, and findings by kind and site, which survive reduction and grouping."""
    entries, sites = {path.name for path in out.glob("corpus/[!.]*")}, set()
    for path in out.glob("findings/[!.]*/finding.json"):
        # A running campaign may rename it.
        with suppress(FileNotFoundError):
            finding = json.loads(path.read_text())
            sites.add(f"{finding['kind']}: {finding['failure']['site']}")
    return entries | sites


def shared_memory() -> tuple[set[str], str]:
    return set(os.listdir("/dev/shm")), Path("/proc/sysvipc/shm").read_text()


def check_no_orphan() -> None:
    """Whatever outlives its parent becomes a child of this script."""
    deadline = time.monotonic() + 2
    while orphans := processes.family(os.getpid())[1:]:
        with suppress(ChildProcessError):
            os.waitpid(-1, os.WNOHANG)
        if time.monotonic() > deadline:
            names = [processes.read(pid, "cmdline") for pid in orphans]
            for pid in orphans:
                os.kill(pid, signal.SIGKILL)
            check(False, f"orphans: {names}")
        time.sleep(0.002)


def check_whole(out: Path) -> None:
    """Drafts too."""
    for path in out.rglob("*"):
        if path.is_file() and path.suffix not in (".lock", ".jsonl"):
            text = path.read_text()
            check(text.endswith(("\n", "}")), f"{path} is cut short")
            if text.startswith("{"):
                json.loads(text)
    for finding in common.findings(out):
        check("SIGKILL" not in finding["key"], f"a kill passed for a crash: {finding['id']}")
    for record in out.glob("findings/[!.]*/finding.json"):
        files = [json.loads(record.read_text())[which]["file"] for which in ("original", "repro")]
        check(all((record.parent / file).exists() for file in files), f"{record.parent} lacks an input")


def role(pid: int, chief: int) -> str:
    name = processes.read(pid, "comm").strip()
    return "squall" if pid == chief else "worker" if name == common.SQUALL.name[:15] else name.removeprefix("squall-")


def kill_one(fuzz: list[str], out: Path, rng: random.Random, stops: list[float]) -> str | None:
    """The role of the process that was killed; None if the run ended first."""
    # After its last test, a campaign reduces its findings and builds their reproducers.
    short = rng.random() < 0.3
    with subprocess.Popen([*fuzz, *["--runs", "10"] * short], stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as run:
        time.sleep(rng.uniform(0, 1.5))
        roles = collections.defaultdict(list)
        for pid in processes.family(run.pid):
            roles[role(pid, run.pid)].append(pid)
        before, victim = holdings(out), rng.choice(sorted(roles))
        if run.poll() is not None or not victim:
            run.terminate()
            run.communicate()
            return None
        with suppress(ProcessLookupError):
            os.kill(rng.choice(roles[victim]), signal.SIGKILL)
        if victim != "squall":
            time.sleep(0.7)
            alive, start = run.poll() is None, time.monotonic()
            run.send_signal(rng.choice([signal.SIGINT, signal.SIGTERM]))
            said = run.communicate()[0].decode()
            stops.append(time.monotonic() - start)
            check(alive or short, f"killing a {victim} ended the campaign:\n{said}")
            check(run.returncode <= 1 and "answers" in said or "ran no test" in said, f"no summary:\n{said}")
    check_no_orphan()
    check(before <= holdings(out), f"killing a {victim} lost {before - holdings(out)}")
    return victim


def main() -> None:
    parser = argparse.ArgumentParser(allow_abbrev=False, description=__doc__)
    parser.add_argument("target", nargs="?", default="cadical")
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1)
    rng, memory = random.Random(arguments.seed), shared_memory()
    victims, stops, ever = collections.Counter[str](), list[float](), set[str]()
    with tempfile.TemporaryDirectory() as scratch:
        out, squall = Path(scratch) / "out", str(common.SQUALL)
        fuzz = [squall, "fuzz", arguments.target, "--out", str(out), "--jobs", "2", "--seed", str(arguments.seed)]
        while victims.total() < arguments.kills:
            victims.update(filter(None, [kill_one([*fuzz, "--options", "experimental"], out, rng, stops)]))
            check_no_orphan()
            check_whole(out)
            check(shared_memory() == memory, "shared memory is left")
            ever |= holdings(out)
        figures = common.campaign(arguments.target, out, 3)
        check(ever <= holdings(out), f"the last run lacks {ever - holdings(out)}")
        check(not [*out.rglob(".squall-draft-*"), *out.glob("aside/damaged/*")], "a draft or a damaged file is left")
        # Merging reads each entry and names it by its content afresh.
        subprocess.run([squall, "corpus", "merge", f"{scratch}/copy", out], check=True, stdout=subprocess.DEVNULL)
        check(set(os.listdir(out / "corpus")) == set(os.listdir(f"{scratch}/copy/corpus")), "an entry is not what its name says")
    print(f"{victims.total()} kills: {', '.join(f'{count} {name}' for name, count in victims.most_common())}")
    print(f"nothing lost of {figures['corpus']} entries and {figures['findings']} findings")
    print(f"slowest of {len(stops)} stops on a signal: {max(stops, default=0):.2f} s")


if __name__ == "__main__":
    main()
