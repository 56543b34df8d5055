"""Finds the places in the source of Z3 or Bitwuzla where a small edit may change an answer, by syntax alone, and draws among them."""

import math
import random
import re
from collections import Counter
from collections.abc import Iterator, Set
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from planted import code_only

REWRITERS = [f"ast/rewriter/{theory}_rewriter.cpp" for theory in "arith bool bv array seq fpa datatype".split()]
THEORIES = [f"smt/theory_{theory}.cpp" for theory in "bv seq lra array array_base array_full datatype fpa".split()]
Groups = dict[str, tuple[list[str], str]]
# Each group's files, and a pattern for the functions that may get a fault. Most of a theory solver only steers the
# search, where an edit changes no answer. The arithmetic axioms are in theory_lra.cpp.
GROUPS: Groups = {
    "rewriter": ([*REWRITERS, "ast/rewriter/poly_rewriter_def.h"], ""),
    "bit-blaster": (["ast/rewriter/bit_blaster/bit_blaster_tpl_def.h", "ast/fpa/fpa2bv_converter.cpp"], ""),
    "theory": ([*THEORIES, "ast/seq/seq_axioms.cpp"], "axiom|assert_|internalize|propagate|new_eq|new_diseq|assign"),
}
IGNORED_FUNCTIONS = r"display|dump|validate|invariant|statistics|params|proof|trace|dbg|^log|^pp"
IGNORED_MACROS = r"\b(?:\w*TRACE\w*|\w*ASSERT\w*|VERIFY\w*|DEBUG_CODE|IF_VERBOSE|dbg_\w+|log_\w+)\s*\("
IGNORED_BLOCKS = r"\bif \([^;{]*(?:has_trace_stream|proofs_enabled)\(\)\)\s*\{|\b(?:log|fn) = \[[^;{]*\{"

SIBLING_PAIRS = """and:or xor:iff true:false le:lt ge:gt ule:sle ult:ule slt:sle add:sub bv_add:bv_sub bv_lshr:bv_ashr
    bv_shl:bv_lshr zero_extend:sign_extend idiv:mod bv_udiv:bv_urem prefix:suffix union:inter star:plus
    pzero:nzero pinf:ninf is_pos:is_neg is_pzero:is_nzero is_pinf:is_ninf is_nan:is_inf min_exp:max_exp"""
SIBLINGS = {f"mk_{a}": f"mk_{b}" for pair in SIBLING_PAIRS.split() for a, b in (pair.split(":"), pair.split(":")[::-1])}
ORDER_MATTERS = r"mk_(bv_)?(ite|implies|[us]?[lg][et]|sub|subtracter|i?div|mod|udiv|urem|shl|[la]shr|concat|prefix|suffix|contains)"
NEGATIONS = r"mk_(not|bv_not|bv_neg|uminus|complement)"
AXIOMS = r"add_clause|(add|mk|mk_th)_axiom|assert_\w*axiom\w*|assert_cnstr"
# A guard that holds less often mostly just skips a rule, so none of these only narrows one.
FLIPS = {" < ": " <= ", " > ": " >= ", " <= ": " > ", " >= ": " < ", ".is_pos()": ".is_nonneg()", ".is_neg()": ".is_nonpos()"}
# Bitwuzla names the operator of a new term by a constant.
KIND_PAIRS = """AND:OR EQUAL:DISTINCT BV_AND:BV_OR BV_ADD:BV_SUB BV_NEG:BV_NOT BV_SHL:BV_SHR BV_ULT:BV_ULE BV_UGT:BV_UGE BV_SLT:BV_SLE
    BV_UDIV:BV_UREM BV_ZERO_EXTEND:BV_SIGN_EXTEND FP_LT:FP_LEQ FP_NEG:FP_ABS FP_IS_NAN:FP_IS_INF"""
SIBLING_KINDS = {f"Kind::{a}": f"Kind::{b}" for pair in KIND_PAIRS.split() for a, b in (pair.split(":"), pair.split(":")[::-1])}
# Without a test of a pointer or of a container's size, Z3 would crash rather than answer.
GUARDS_MEMORY = r"nullptr|size\(\)|empty\(\)|num_args|get_num_"


@dataclass(frozen=True)
class Mutation:
    # Relative to the solver's src folder.
    file: str
    line: int
    kind: str
    # The expression `right` starts at this offset of the unpatched file, and `wrong` takes its place.
    start: int
    right: str
    wrong: str

    @property
    def end(self) -> int:
        return self.start + len(self.right)

    def overlaps(self, other: "Mutation") -> bool:
        return self.file == other.file and self.start < other.end and other.start < self.end


@dataclass(frozen=True)
class Fault:
    number: int
    group: str
    mutation: Mutation


# The kind, the span of an expression, and what takes its place.
Edit = tuple[str, int, int, str]


def _closing(code: str, opening: int) -> int:
    """The offset of the bracket that closes the one at `opening`."""
    depth = 0
    for bracket in re.compile(r"[][(){}]").finditer(code, opening):
        depth += 1 if bracket[0] in "([{" else -1
        if depth == 0:
            return bracket.start()
    return len(code) - 1


def _split(code: str, start: int, end: int, separator: str) -> list[tuple[int, int]]:
    """The spans between the separators that stand outside all brackets, without blanks at their ends."""
    spans, at = [], start
    while found := re.compile(rf"[(\[{{]|{separator}").search(code, at, end):
        if found[0] in "([{":
            at = _closing(code, found.start()) + 1
        else:
            spans.append((start, found.start()))
            start = at = found.end()
    return [(b - len(code[a:b].lstrip()), a + len(code[a:b].rstrip())) for a, b in [*spans, (start, end)] if code[a:b].strip()]


def _without_diagnostics(code: str) -> str:
    for found in list(re.finditer(f"{IGNORED_MACROS}|{IGNORED_BLOCKS}", code)):
        if code[found.start()] != " ":
            start, end = found.start(), _closing(code, found.end() - 1) + 1
            code = code[:start] + " " * (end - start) + code[end:]
    return code


def _functions(code: str) -> Iterator[tuple[str, int, int]]:
    """Each function's name, and the span of its body."""
    header, at = re.compile(r"\b(?!(?:if|for|while|switch|catch)\b)(\w+)\s*\([^;{}]*\)\s*(?:const\s*)?(?:override\s*)?\{"), 0
    while found := header.search(code, at):
        at = _closing(code, found.end() - 1)
        yield found[1], found.end(), at


def _wrong_calls(receiver: str, name: str, arguments: list[str]) -> Iterator[tuple[str, str]]:
    def call(*operands: str, function: str = name) -> str:
        return f"{receiver}{function}({', '.join(operands)})"

    if name in SIBLINGS:
        yield "sibling constructor", call(*arguments, function=SIBLINGS[name])
    # An `ite` starts with its condition, and the bit-blaster's functions with a width.
    first = int(name == "mk_ite" or len(arguments) == 4)
    if re.fullmatch(ORDER_MATTERS, name) and len(arguments) >= first + 2:
        a, b = arguments[first : first + 2]
        if a != b and not re.search(r"size\(\)|sort", a + b):
            yield "swapped operands", call(*arguments[:first], b, a, *arguments[first + 2 :])
    if re.fullmatch(NEGATIONS, name):
        if len(arguments) == 1 or arguments[0] in ("m", "m()"):
            # Negating twice keeps the C++ type of the call.
            yield "dropped negation", call(*arguments[:-1], call(*arguments))
        elif len(arguments) == 2:
            yield "dropped negation", f"{arguments[1]} = {arguments[0]}"
    # A width that is off by one would only give a sort error.
    if name in ("mk_int", "mk_real", "mk_numeral") and arguments:
        yield "off by one", call(f"({arguments[0]}) + 1", *arguments[1:])
    if name == "mk_extract" and len(arguments) == 3 and arguments[1] != "0":
        yield "off by one", call(f"({arguments[0]}) - 1", f"({arguments[1]}) - 1", arguments[2])


def _call_edits(code: str, start: int, end: int) -> Iterator[Edit]:
    for call in re.compile(r"(?<![\w.>:])((?:\w+(?:\(\))?(?:\.|->|::))*)(\w+)\(").finditer(code, start, end):
        after = _closing(code, call.end() - 1) + 1
        if re.fullmatch(AXIOMS, call[2]) and code[after] == ";":
            yield "dropped axiom", call.start(), after, "0"
        elif call[2].startswith("mk_"):
            arguments = [code[a:b] for a, b in _split(code, call.end(), after - 1, ",")]
            yield from ((kind, call.start(), after, wrong) for kind, wrong in _wrong_calls(call[1], call[2], arguments))
    for kind in re.compile(r"mk_node\(\s*(Kind::\w+),").finditer(code, start, end):
        if kind[1] in SIBLING_KINDS:
            yield "sibling constructor", *kind.span(1), SIBLING_KINDS[kind[1]]
    for literal in re.compile(r"~(\w+)(?=\s*[,);])").finditer(code, start, end):
        yield "dropped negation", literal.start(), literal.end(), literal[1]


def _guard_edits(code: str, start: int, end: int) -> Iterator[Edit]:
    for guard in re.compile(r"\bif \(").finditer(code, start, end):
        for alternative in _split(code, guard.end(), _closing(code, guard.end() - 1), r"\|\|"):
            conjuncts = _split(code, *alternative, "&&")
            for a, b in conjuncts:
                test = code[a:b]
                if re.search(rf"{GUARDS_MEMORY}|&&|\|\||[;?]| = ", test):
                    continue
                # Only tests of values: a matcher such as `is_add(e, x, y)` also fills in what the rule goes on to use.
                if len(conjuncts) > 1 and re.search(r" [<>=!]=? |\.is_\w+\(\)$", test):
                    yield "dropped conjunct", a, b, "true"
                yield from (("flipped comparison", a, b, test.replace(old, new)) for old, new in FLIPS.items() if test.count(old) == 1)


@cache
def mutations(source: Path, file: str, functions: str) -> list[Mutation]:
    text = (source / file).read_text()
    code, found = _without_diagnostics(code_only(text)), []
    for name, *body in _functions(code):
        if re.search(functions, name) and not re.search(IGNORED_FUNCTIONS, name):
            for kind, start, end, wrong in [*_call_edits(code, *body), *_guard_edits(code, *body)]:
                # Otherwise a string or a comment in it was blanked.
                if text[start:end] == code[start:end]:
                    found.append(Mutation(file, text.count("\n", 0, start) + 1, kind, start, text[start:end], " ".join(wrong.split())))
    return found


def draw(source: Path, count: int, seed: int, ill_typed: Set[Mutation] = frozenset(), groups: Groups = GROUPS) -> list[Fault]:
    """The groups take turns. The same seed gives the same faults, but for stand-ins for those in `ill_typed`."""
    faults: list[Fault] = []
    for number in range(count):
        group, rng = list(groups)[number % len(groups)], random.Random(f"{seed} {number}")
        files, functions = groups[group]
        sites = [mutation for file in files for mutation in mutations(source, file, functions)]
        # The square root keeps a few long files, and the commonest kinds of edit, from taking nearly every fault.
        alike = Counter((site.file, site.kind) for site in sites)
        [(file, kind)] = rng.choices(list(alike), [math.sqrt(size) for size in alike.values()])
        rng.shuffle(sites)
        # A stand-in comes from the same file if it can, so that no other is compiled again.
        sites.sort(key=lambda site: (site.file != file, site.kind != kind))
        free = (site for site in sites if site not in ill_typed and not any(site.overlaps(fault.mutation) for fault in faults))
        if not (mutation := next(free, None)):
            raise SystemExit(f"the {group} files have too few sites for {count} faults")
        faults.append(Fault(number, group, mutation))
    return faults
