"""The fuzzers that bench.py compares."""

from dataclasses import dataclass

SOLVERS = {"z3": "Z3", "cadical": "CaDiCaL"}


@dataclass(frozen=True)
class Row:
    solver: str
    tool: str
    label: str
    # Squall's flags; a peer has none.
    flags: tuple[str, ...] | None
    takes_files: bool = False

    @property
    def name(self) -> str:
        return f"{self.solver}-{self.tool}"

    @property
    def is_peer(self) -> bool:
        return self.flags is None


def _alone(solver: str, technique: str, label: str, takes_files: bool = False) -> Row:
    return Row(solver, technique, f"{label} alone", ("--only", technique, "--no-feedback", "--options", "none"), takes_files)


# Mobical sets every option, so Squall may too.
_EVERY_OPTION = ("--options", "experimental")

ROWS = [
    Row("z3", "squall", "Squall", (), takes_files=True),
    # What yinyang tests too: text with default options, and no inspections.
    Row("z3", "plain", "Squall, --plain", ("--plain",), takes_files=True),
    Row("z3", "no-feedback", "Squall, no feedback", ("--no-feedback",), takes_files=True),
    _alone("z3", "layered-bv", "Layered"),
    _alone("z3", "storm", "STORM", takes_files=True),
    _alone("z3", "banditfuzz", "BanditFuzz"),
    Row("z3", "yinyang", "yinyang", None, takes_files=True),
    Row("cadical", "squall", "Squall", _EVERY_OPTION),
    Row("cadical", "no-feedback", "Squall, no feedback", (*_EVERY_OPTION, "--no-feedback")),
    _alone("cadical", "3satgen", "3SATGen"),
    _alone("cadical", "cnfuzz", "CNFuzz"),
    _alone("cadical", "fuzzsat", "FuzzSAT"),
    Row("cadical", "mobical", "Mobical", None),
]
