"""How many random planted faults in the built-in Kissat Squall catches, and how many the papers' blind generators catch.

Both sides have Kissat's assertions and Squall's checks of models and proofs. The papers' side runs only 3SATGen, CNFuzz
and FuzzSAT, with default options and no feedback. What counts as a catch is the same as in faults.py.
"""

import argparse

import planted
from faults import Squall, add_arguments, compare


class WholeSquall(Squall):
    target = "kissat"


class Papers(WholeSquall):
    flags = ["--no-feedback", "--options", "none", "--only", "3satgen,cnfuzz,fuzzsat"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    given = add_arguments(parser).parse_args()
    binary, guards = planted.build(planted.KISSAT)
    compare([WholeSquall(binary), Papers(binary)], guards, given)


if __name__ == "__main__":
    main()
