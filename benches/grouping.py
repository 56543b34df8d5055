"""How many findings Squall makes of one cause, and whether `squall check` splits the causes that it merged.

The causes are faults that are planted at random in Z3's rewriters and bit-blasters, and several are on in each campaign.
A campaign runs a fixed number of tests and finishes its findings. An input has a fault as its cause if it fails with
that fault alone and passes with none. Where one finding holds two causes, each is switched off in turn, as a fix would,
and `squall check` must then leave no finding with both a fixed and a failing input.

A campaign that is complete in --out is not repeated, so a new build needs a new --out.
"""

import argparse
import json
import mmap
import os
import shutil
import statistics
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import common
import peer
import z3_planted
from planted import VARIABLE
from z3_faults import POLL_S, SWITCH_BYTES
from z3_mutations import GROUPS

# These files compile quickly, and tiny inputs reach much of them.
REWRITERS = [f"ast/rewriter/{name}" for name in ("arith_rewriter.cpp", "bv_rewriter.cpp", "seq_rewriter.cpp", "poly_rewriter_def.h")]
PLACES = {"rewriter": (REWRITERS, ""), "bit-blaster": GROUPS["bit-blaster"]}


@dataclass(frozen=True)
class Input:
    """The `repro` of a finding, or of one of its variants."""

    finding: str
    folder: Path
    key: str
    text: str


def inputs_of(out: Path) -> list[Input]:
    found = []
    for finding in common.findings(out):
        home = out / "findings" / finding["id"]
        for folder in [home, *(home / "variants" / variant["id"] for variant in finding["variants"])]:
            record = json.loads((folder / "finding.json").read_text())
            found.append(Input(finding["id"], folder, record["key"], (folder / record["repro"]["file"]).read_text()))
    return found


def fuzz(target: str, out: Path, faults: list[int], runs: int) -> list[int]:
    """Runs a campaign, and gives the faults that it reached."""
    command = [str(common.SQUALL), "fuzz", target, "--plain", "--out", str(out)]
    command += ["--runs", str(runs), "--jobs", "1", "--seed", str(faults[0])]
    with tempfile.TemporaryDirectory() as name, open(Path(name) / "switches", "w+b") as shared:
        shared.truncate(SWITCH_BYTES)
        switches = mmap.mmap(shared.fileno(), SWITCH_BYTES)
        with peer.running(command, Path(name), {**os.environ, f"{VARIABLE}_SWITCHES": shared.name}) as process:
            # A grave fault would fail the self-check, which is over once there are statistics.
            while not (out / "stats.json").exists() and process.poll() is None:
                peer.pause(POLL_S / 10)
            for fault in faults:
                switches[2 * fault] = 1
            if process.wait() not in (0, 1):
                raise SystemExit(f"the campaign in {out} failed:\n{(Path(name) / 'log').read_text()}")
        return [fault for fault in faults if switches[2 * fault + 1]]


def check(out: Path, faults: Iterable[int]) -> dict[str, str]:
    """What `squall check` says of each finding while only these faults are on."""
    environment = {**os.environ, VARIABLE: " ".join(map(str, faults))}
    said = subprocess.run([common.SQUALL, "check", out], env=environment, capture_output=True, text=True).stdout
    return dict(line.split(": ", 1) for line in said.splitlines())


def copy_campaign(out: Path, copy: Path) -> None:
    copy.mkdir()
    shutil.copy(out / "squall.json", copy)


def label(out: Path, inputs: list[Input], faults: list[int]) -> list[list[int]]:
    """For each input, the faults that alone make it fail. Z3's real bugs have none."""
    with tempfile.TemporaryDirectory() as name:
        flat = Path(name) / "out"
        copy_campaign(out, flat)
        for number, own in enumerate(inputs):
            folder = shutil.copytree(own.folder, flat / "findings" / f"crash-{number:08x}", ignore=shutil.ignore_patterns("variants"))
            record = json.loads((folder / "finding.json").read_text())
            (folder / "finding.json").write_text(json.dumps({**record, "variants": [], "original": record["repro"]}))

        def failing(on: list[int]) -> set[int]:
            return {int(id.removeprefix("crash-"), 16) for id, said in check(flat, on).items() if said.startswith(("still fails", "fails"))}

        real, by_fault = failing([]), {fault: failing([fault]) for fault in faults}
    return [[fault for fault in faults if number in by_fault[fault] - real] for number in range(len(inputs))]


def stays_merged(out: Path, causes: dict[Input, list[int]], faults: list[int], fixed: int) -> bool:
    """Whether, after a fix and `squall check`, a finding still holds an input of that fault and one of another."""
    with tempfile.TemporaryDirectory() as name:
        copy = Path(name) / "out"
        copy_campaign(out, copy)
        shutil.copytree(out / "findings", copy / "findings")
        check(copy, [fault for fault in faults if fault != fixed])
        by_text = {own.text: found for own, found in causes.items()}
        after = [(own.finding, by_text[own.text]) for own in inputs_of(copy)]
    with_fixed = {finding for finding, found in after if found == [fixed]}
    return any(finding in with_fixed for finding, found in after if set(found) - {fixed})


def measure(target: str, out: Path, faults: list[int], runs: int) -> list[common.Json]:
    """A row for each fault that is the cause of some input."""
    reached_file, labels_file = out.with_suffix(".reached.json"), out.with_suffix(".labels.json")
    if not reached_file.exists():
        shutil.rmtree(out, ignore_errors=True)
        labels_file.unlink(missing_ok=True)
        reached_file.write_text(json.dumps(fuzz(target, out, faults, runs)))
    reached, inputs = json.loads(reached_file.read_text()), inputs_of(out)
    if not labels_file.exists():
        labels_file.write_text(json.dumps({own.text: found for own, found in zip(inputs, label(out, inputs, reached), strict=True)}))
    labels = json.loads(labels_file.read_text())
    causes = {own: labels[own.text] for own in inputs}
    unexplained = sum(not own for own in causes.values())
    print(f"{out.name}: {len(common.findings(out))} findings, {len(inputs)} inputs, {unexplained} with no single fault")
    rows = []
    for fault in reached:
        if own := [one for one in inputs if fault in causes[one]]:
            findings = {one.finding for one in own}
            alone = {one.finding for one in own if causes[one] == [fault]}
            merged = any(one.finding in alone and set(causes[one]) - {fault} for one in inputs)
            unsplit = merged and stays_merged(out, causes, reached, fault)
            rows.append({"findings": len(findings), "keys": len({one.key for one in own}), "merged": merged, "unsplit": unsplit})
            print(f"  fault {fault:3}: {len(own)} inputs, {rows[-1]}", flush=True)
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--out", type=Path, required=True, help="keeps the campaigns")
    parser.add_argument("--faults", type=int, default=240, help="how many to draw (default: 240)")
    parser.add_argument("--together", type=int, default=24, help="faults that are on in one campaign (default: 24)")
    parser.add_argument("--runs", type=int, default=200, help="tests in each campaign (default: 200)")
    parser.add_argument("--causes", type=int, default=20, help="no campaign starts once this many are found (default: 20)")
    parser.add_argument("--seed", type=int, default=1, help="draws the faults")
    given = parser.parse_args()
    library = z3_planted.build(common.SQUALL, given.faults, given.seed, 1, PLACES)
    given.out.mkdir(parents=True, exist_ok=True)
    rows: list[common.Json] = []
    for first in range(0, given.faults, given.together):
        if len(rows) < given.causes:
            faults = [fault.number for fault in library.faults[first : first + given.together]]
            rows += measure(f"z3:{library.path}", given.out.resolve() / f"from{first}", faults, given.runs)
    if not rows:
        raise SystemExit("no fault was caught")
    for what in ("findings", "keys"):
        counts = [row[what] for row in rows]
        spread = sorted(Counter(counts).items())
        print(f"{len(rows)} causes; {what} for each: median {statistics.median(counts)}, at most {max(counts)}, {spread}")
    merged, unsplit = (sum(row[column] for row in rows) for column in ("merged", "unsplit"))
    print(f"{merged} causes share a finding with another; `check` fails to split off {unsplit}")


if __name__ == "__main__":
    main()
