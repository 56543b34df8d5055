"""How many distinct plain wrong answers a campaign on one core finds in a released Z3.

A wrong `sat` or `unsat` counts if its reduced input sets no option and uses no tactic, the release's own binary gives
the wrong answer, and a later release's binary gives the right one. Two with the same first right release are one cause
if they share an operator, or if neither has any. Connectives, `ite`, equality and order comparisons are no operators.

  causes.py --out runs --squall PATH        Squall, with no seed files and default flags
  causes.py --out runs --yinyang --seeds DIR
  causes.py DIR...                          only reduces and counts these campaigns of Squall's

A run that is complete in --out is not repeated. It goes by the tool's file name, so a new build needs a new --out.
"""

import argparse
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import common
import confirm
import hunters
import peer
import releases
import smtlib
from confirm import RELEASES, Fixed, NotShown, Open, Verdict
from hunters import Claim, Hunter


@dataclass(frozen=True)
class Cause:
    first_right: str
    operators: frozenset[str]
    claims: tuple[Claim, ...]

    @property
    def first(self) -> Claim:
        return min(self.claims, key=lambda claim: claim.first_seen_s)

    def is_one_with(self, other: "Cause") -> bool:
        alike = bool(self.operators & other.operators) or self.operators == other.operators
        return self.first_right == other.first_right and alike


@dataclass(frozen=True)
class Run:
    out: Path
    release: str
    seed: int
    reduce_s: float
    verdicts: dict[Claim, Verdict]


def operators(claim: Claim) -> frozenset[str]:
    return smtlib.operators(smtlib.commands(claim.file.read_text(errors="replace")))


def causes(run: Run) -> list[Cause]:
    found: list[Cause] = []
    for claim, verdict in run.verdicts.items():
        if isinstance(verdict, Fixed):
            new = Cause(verdict.first_right, operators(claim), (claim,))
            # One input may join several causes that were apart.
            for old in list(filter(new.is_one_with, found)):
                found.remove(old)
                new = Cause(new.first_right, new.operators | old.operators, new.claims + old.claims)
            found.append(new)
    return sorted(found, key=lambda cause: cause.first.first_seen_s)


def judge(hunter: Hunter, out: Path, release: str, seed: int) -> Run:
    # An unreduced input has many operators, and would chain causes together.
    reduce_s = hunters.reduce_timed(hunter, out, release)
    claims = sorted(hunter.claims(out, release), key=lambda claim: claim.first_seen_s)
    return Run(out, release, seed, reduce_s, {claim: confirm.verdict(release, claim.file, claim.expected) for claim in claims})


def fuzz_and_judge(hunter: Hunter, home: Path, release: str, seconds: float, seed: int) -> Run:
    out = hunter.fuzz(home / f"{hunter.name}-on-{release}-{seconds:g}s-seed{seed}", release, seconds, seed)
    return judge(hunter, out, release, seed)


def release_and_seed(out: Path) -> tuple[str, int]:
    figures: common.Json = common.stats(out) if (out / "stats.json").is_file() else {"target": ""}
    if not figures["target"].startswith("z3:") or figures["version"] not in RELEASES:
        raise SystemExit(f"{out} holds no campaign on one of these releases of Z3: {' '.join(RELEASES)}")
    return figures["version"], figures["seed"]


def print_claim(claim: Claim, remark: str) -> None:
    plain = "" if claim.plain is None else f" plain={str(claim.plain).lower()}"
    print(f"  {claim.first_seen_s:6.1f} s  {claim.id + plain + ' unreduced' * (not claim.reduced):<34} {remark}")


def print_run(run: Run) -> None:
    found = causes(run)
    print(f"\nZ3 {run.release}, seed {run.seed}, in {run.out}")
    print(f"{len(found)} causes among {len(run.verdicts)} wrong answers. Reducing after the campaign took {run.reduce_s:.0f} s.")
    for cause in found:
        words = " ".join(sorted(cause.operators))
        print_claim(cause.first, f"right in {cause.first_right:<7} {len(cause.claims):2} found  {{{words}}}")
    if still_open := [(claim, verdict) for claim, verdict in run.verdicts.items() if isinstance(verdict, Open)]:
        print("Not counted, since no later release gets them right:")
        for claim, bug in still_open:
            print_claim(claim, f"later ones say {bug.later_answers}  {{{' '.join(sorted(operators(claim)))}}}")
    if hidden := [(claim, verdict) for claim, verdict in run.verdicts.items() if isinstance(verdict, NotShown)]:
        print("Not counted, since the binary does not show them with default options:")
        for claim, reason in hidden:
            print_claim(claim, reason.why)
    print(end="", flush=True)


def print_table(runs: list[Run]) -> None:
    seeds = sorted({run.seed for run in runs})
    print("\n| Z3 |", *(f"Seed {seed} |" for seed in seeds))
    print("|---" * (len(seeds) + 1) + "|")
    for release in sorted({run.release for run in runs}, key=RELEASES.index):
        cells = (", ".join(str(len(causes(run))) for run in runs if (run.release, run.seed) == (release, seed)) for seed in seeds)
        print(f"| {release} |", *(f"{cell} |" for cell in cells))


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("campaigns", nargs="*", type=Path, metavar="DIR")
    parser.add_argument("--out", type=Path, help="keeps the runs")
    parser.add_argument("--squall", type=Path, default=common.SQUALL, help="the Squall that fuzzes and reduces")
    parser.add_argument("--yinyang", action="store_true", help="fuzz with typefuzz; Squall only reduces")
    parser.add_argument("--seeds", type=Path, help="a folder of SMT-LIB files for yinyang")
    parser.add_argument("--releases", nargs="+", choices=RELEASES[:-1], default=["4.13.4", "4.16.0", "5.0.0"], metavar="VERSION")
    parser.add_argument("--seed", nargs="+", type=int, default=[1, 2, 3], help="random seeds (default: 1 2 3)")
    parser.add_argument("--seconds", type=float, default=600, help="for each run (default: 600)")
    parser.add_argument("--cores", type=int, default=1, help="runs at a time, each on a core of its own")
    given = parser.parse_args()
    if bool(given.out) == bool(given.campaigns):
        parser.error("give either --out or campaigns to count")
    if given.yinyang != bool(given.seeds) or (given.yinyang and given.campaigns):
        parser.error("--yinyang takes --seeds and --out, and Squall takes no seed files")
    if given.seeds and not any(given.seeds.rglob("*.smt2")):
        parser.error(f"{given.seeds} holds no .smt2 file")
    if not given.squall.is_file():
        parser.error(f"there is no {given.squall}")
    return given


def main() -> None:
    given = arguments()
    hunter = hunters.Yinyang(given.seeds, given.squall.resolve()) if given.yinyang else hunters.Squall(given.squall)
    if given.campaigns:
        jobs = [partial(judge, hunter, out, *release_and_seed(out)) for out in given.campaigns]
    else:
        jobs = [partial(fuzz_and_judge, hunter, given.out, release, given.seconds, seed) for seed in given.seed for release in given.releases]
    # Two threads must not install the same release.
    for release in RELEASES:
        releases.z3_folder(release)
    runs = []
    with ThreadPoolExecutor(given.cores) as pool:
        try:
            for run in pool.map(lambda job: job(), jobs):
                print_run(run)
                runs.append(run)
        finally:
            peer.STOP.set()
    print_table(runs)


if __name__ == "__main__":
    main()
