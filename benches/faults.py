"""How many randomly drawn planted faults Squall and Mobical each catch, on one core and the same CaDiCaL objects.

One rule holds for both. A failure is a catch if its input, replayed, fails with the fault and passes without it, and
if the tool has never shown a failure at that site in the real solver. A control run with no fault finds such sites
first. Hangs count for neither, since Mobical ignores them. Squall's reference is the same faulty CaDiCaL, on the same
core, so it has no sound solver to compare with.
"""

import argparse
import json
import re
import subprocess
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import planted
from common import fuzz_command
from peer import build_mobical, mobical_command, running
from planted import Guard

POLL_S = 0.1
REPLAY_S = 15


@dataclass(frozen=True)
class Catch:
    seconds: float
    site: str
    # The input's file name and text.
    input: tuple[str, bytes] | None = None


class Tool:
    def __init__(self, binary: Path) -> None:
        self.binary = binary
        # The sites of the real solver's own failures.
        self.real: set[str] = set()

    def command(self, seconds: float, seed: int) -> list[str]:
        raise NotImplementedError

    def failures(self, folder: Path) -> Iterator[tuple[str, bytes]]:
        """The failing inputs so far, each with a file name."""
        raise NotImplementedError

    def replay_command(self, path: Path) -> list[str]:
        raise NotImplementedError

    def site(self, replayed: subprocess.CompletedProcess[str]) -> str | None:
        """What tells this failure from others; `None` if the replay passed."""
        raise NotImplementedError

    def replay(self, path: Path, guard: Guard | None) -> str | None:
        command, variables = self.replay_command(path), planted.environment(guard)
        try:
            done = subprocess.run(command, env=variables, capture_output=True, errors="replace", timeout=REPLAY_S)
        except subprocess.TimeoutExpired:
            return None
        return self.site(done)

    def hunt(self, guard: Guard | None, seconds: float, seed: int) -> Catch | None:
        """Runs the tool up to its first catch."""
        seen: set[tuple[str, bytes]] = set()
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            with running(self.command(seconds, seed), folder, planted.environment(guard)) as process:
                start, elapsed = time.monotonic(), 0.0
                while elapsed < seconds:
                    time.sleep(min(POLL_S, seconds - elapsed))
                    elapsed = time.monotonic() - start
                    for file, text in set(self.failures(folder)) - seen:
                        seen.add((file, text))
                        path = folder / f"replay.{file}"
                        path.write_bytes(text)
                        if site := self.replay(path, None):
                            # A bare exit status is too coarse to tell one crash from another.
                            self.real |= set() if site.startswith("status ") else {site}
                        elif (site := self.replay(path, guard)) and site not in self.real:
                            return Catch(min(elapsed, seconds), site, (file, text))
                    if process.poll() is not None and elapsed < seconds - 1:
                        return self.stopped_early(guard, elapsed, (folder / "log").read_text())
        return None

    def stopped_early(self, guard: Guard | None, elapsed: float, log: str) -> Catch:
        """A fault may be so grave that Squall's start-up check already reports it."""
        if guard is None or not re.search(r"self-check: \w+ (fails|gives no answer)", log):
            raise SystemExit(f"{self.binary} stopped early, on {guard or 'the real solver'}:\n{log}")
        return Catch(elapsed, "the self-check")


class Squall(Tool):
    target = "cadical"
    # Mobical, too, sets every option.
    flags = ["--options", "experimental"]

    def command(self, seconds: float, seed: int) -> list[str]:
        return fuzz_command(self.target, Path("out"), seconds, "--seed", str(seed), *self.flags, squall=self.binary)

    def failures(self, folder: Path) -> Iterator[tuple[str, bytes]]:
        try:
            # A finding's first input may meet a real bug too, and so count for nothing. Its variants hold later ones.
            for path in folder.glob("out/findings/[!.]*/**/finding.json"):
                finding = json.loads(path.read_text())
                if finding["kind"] != "hang":
                    # The name carries the test's work limit to its replay.
                    file = finding["original"]["file"]
                    yield f"{finding['limits']['work']}.{file}", (path.parent / file).read_bytes()
        except FileNotFoundError:
            # A finding's folder moves when it has been reduced; the next poll sees it.
            return

    def replay_command(self, path: Path) -> list[str]:
        work = path.name.split(".")[1]
        timeout = "1" if work == "1" else "5"
        return [str(self.binary), "check", str(path), "--target", self.target, "--work", work, "--timeout", timeout]

    def site(self, replayed: subprocess.CompletedProcess[str]) -> str | None:
        failed = replayed.returncode == 1 and "failure: hang" not in replayed.stdout
        # The failure's title follows the lines that say how each answer was checked.
        titles = (line for line in replayed.stderr.splitlines() if not re.match(r"answer \d|warning: ", line))
        return next(titles) if failed else None


class Mobical(Tool):
    def command(self, seconds: float, seed: int) -> list[str]:
        return ["timeout", "--signal=KILL", str(seconds), *mobical_command(self.binary, seed)]

    def failures(self, folder: Path) -> Iterator[tuple[str, bytes]]:
        # The name holds the test's seed, which repeats it more exactly than its text does.
        return ((path.name, b"") for path in folder.glob("bug-*.trace"))

    def replay_command(self, path: Path) -> list[str]:
        return [str(self.binary), "--quiet", str(int(re.sub(r"\D", "", path.name)))]

    def site(self, replayed: subprocess.CompletedProcess[str]) -> str | None:
        if replayed.returncode == 0:
            return None
        said = re.search(r"(\w+\.[ch]\w*:\d+): .*(: Assertion .*)|(fatal error:[^\d\n]*)", replayed.stderr)
        return "".join(said.groups("")) if said else f"status {replayed.returncode}"


def add_arguments(parser: argparse.ArgumentParser) -> argparse.ArgumentParser:
    parser.add_argument("--faults", type=int, default=60, help="how many to draw (default: 60)")
    parser.add_argument("--seconds", type=float, default=20, help="for each tool on each fault (default: 20)")
    parser.add_argument("--control", type=float, default=60, help="seconds for each tool with no fault (default: 60)")
    parser.add_argument("--seed", type=int, default=1, help="draws the faults, and seeds both tools")
    parser.add_argument("--jobs", type=int, default=1, help="runs at a time, each on a core of its own")
    return parser


def compare(tools: list[Tool], guards: list[Guard], given: argparse.Namespace) -> None:
    """Runs two tools on each drawn fault, and prints what each catches."""
    drawn = planted.draw(guards, given.faults, given.seed)
    first, second = (type(tool).__name__ for tool in tools)
    with ThreadPoolExecutor(given.jobs) as pool:

        def hunt(job: tuple[Guard, Tool]) -> Catch | None:
            return job[1].hunt(job[0], given.seconds, given.seed)

        if control := [c for c in pool.map(lambda tool: tool.hunt(None, given.control, given.seed), tools) if c]:
            raise SystemExit(f"a catch with no fault, so failures do not repeat: {control}")
        catches: dict[tuple[Guard, Tool], Catch | None] = {}
        pending = [(guard, tool) for guard in drawn for tool in tools]
        while pending:
            for job, catch in zip(pending, pool.map(hunt, pending), strict=True):
                catches[job] = catch
                result = f"{catch.seconds:5.1f} s  {catch.site[:100]}" if catch else "missed"
                print(f"{job[0].file}:{job[0].line}".ljust(28), f"{type(job[1]).__name__:8}", result, flush=True)
            # Later runs may have shown that a site is the real solver's.
            pending = [job for job, catch in catches.items() if catch and catch.site in job[1].real]
    ours, theirs = ({guard for guard in drawn if catches[guard, tool]} for tool in tools)
    for tool in tools:
        print(f"\n{type(tool).__name__}'s failures in the real solver, not counted:", *sorted(tool.real), sep="\n  ")
    print(f"\nOnly {second} catches:", *sorted(map(str, theirs - ours)), sep="\n  ")
    ratio = f" ({len(ours) / len(theirs):.2f} times as many)" if theirs else ""
    print(f"\nOf {len(drawn)} faults from {len(guards)}, {first} catches {len(ours)} and {second} {len(theirs)}{ratio}.")
    print(f"Both catch {len(ours & theirs)}. With no fault, neither counts a catch.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    given = add_arguments(parser).parse_args()
    binary, guards = planted.build()
    compare([Squall(binary), Mobical(build_mobical(binary))], guards, given)


if __name__ == "__main__":
    main()
