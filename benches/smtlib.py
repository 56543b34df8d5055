"""Reads enough of an SMT-LIB script to tell whether it is plain, and which operators it uses.

It shares no code with Squall, so that a benchmark does not take Squall's word for either.
"""

import re
from collections.abc import Iterator

Expression = str | list["Expression"]

TOKEN = re.compile(r';[^\n]*|"(?:[^"]|"")*"|\|[^|]*\||[()]|[^\s();"|]+')
HARMLESS_OPTIONS = {":produce-models", ":produce-unsat-cores", ":global-declarations"}
CONNECTIVES = "not and or xor => implies ite = distinct"
COMPARISONS = "< <= > >= bvult bvule bvugt bvuge bvslt bvsle bvsgt bvsge fp.eq fp.lt fp.leq fp.gt fp.geq str.< str.<="
# Nearly any formula needs some of these, so they say nothing about a cause.
NOT_OPERATORS = {*CONNECTIVES.split(), *COMPARISONS.split()}


def commands(text: str) -> list[Expression]:
    open_lists: list[list[Expression]] = [[]]
    for token in TOKEN.findall(text):
        if token == "(":
            open_lists.append([])
            open_lists[-2].append(open_lists[-1])
        elif token == ")":
            open_lists = open_lists[:-1] or open_lists
        elif not token.startswith(";"):
            open_lists[-1].append(token)
    return open_lists[0]


def not_plain(script: list[Expression]) -> str | None:
    """The first option or tactic that the script asks for."""
    for command in script:
        match command:
            case ["set-option", str(option), *_] if option not in HARMLESS_OPTIONS:
                return f"sets {option}"
            case ["check-sat-using" | "apply" | "set-simplifier", *_]:
                return "uses a tactic"
    return None


def count_checks(script: list[Expression]) -> int:
    return sum(command[:1] in (["check-sat"], ["check-sat-assuming"]) for command in script)


def operators(script: list[Expression]) -> frozenset[str]:
    """The theory operators in its assertions, assumptions and definitions. Literals and its own functions are none."""
    terms: list[Expression] = []
    own: set[str] = set()
    for command in script:
        match command:
            case ["assert" | "assert-soft" | "minimize" | "maximize", term, *_]:
                terms.append(term)
            case ["check-sat-assuming", list(assumptions)]:
                terms += assumptions
            case ["define-fun" | "define-fun-rec" | "define-const", str(name), *_, body]:
                own.add(name)
                terms.append(body)
            case ["define-funs-rec", signatures, list(bodies)]:
                own.update(_atoms(signatures))
                terms += bodies
            case ["declare-fun" | "declare-datatype" | "declare-datatypes", *_]:
                own.update(_atoms(command))
    return frozenset(_applied(terms)) - own - NOT_OPERATORS


def _atoms(expression: Expression) -> list[str]:
    return [expression] if isinstance(expression, str) else [atom for part in expression for atom in _atoms(part)]


def _is_literal(term: Expression) -> bool:
    """SMT-LIB spells negative numbers, fractions and floats as applications."""
    match term:
        case ["-", operand]:
            return _is_literal(operand)
        case ["/", numerator, denominator]:
            return _is_literal(numerator) and _is_literal(denominator) and denominator not in ("0", "0.0")
        case ["fp", *fields]:
            return all(map(_is_literal, fields))
        case ["_" | "as", *_]:
            return True
    return isinstance(term, str) and term[0] in "#0123456789"


def _applied(terms: list[Expression]) -> Iterator[str]:
    pending = list(terms)
    while pending:
        match pending.pop():
            case term if _is_literal(term):
                pass
            case ["let", list(bindings), body]:
                pending += [body, *(binding[-1] for binding in bindings)]
            case ["match", subject, list(cases)]:
                pending += [subject, *(case[-1] for case in cases)]
            case ["forall" | "exists" | "lambda", _, body] | ["!", body, *_]:
                pending.append(body)
            case [str(name) | ["_" | "as", str(name), *_], *operands]:
                yield name
                pending += operands
