"""Checks that each function of Z3 calls the same functions in the unity build as in a file of its own.

A file sees the declarations of those before it in its batch, and a call may then resolve to another overload without
any error. Run this after a change of the pinned Z3, and add the files that it names to harnesses/z3/unity.cmake.
"""

import argparse
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from common import SQUALL, build_folder
from z3_planted import Z3Build


def callees(compile_command: list[str], source: Path) -> dict[str, list[str]]:
    """For each function that the source defines, those that it calls, before any optimisation."""
    unoptimised = ["-g0", "-Xclang", "-disable-llvm-passes", "-emit-llvm", "-S", "-o", "-"]
    # Which calls get code for exceptions depends on the order of the definitions.
    no_exceptions = ["-fignore-exceptions", "-Xclang", "-fno-validate-pch"]
    code = subprocess.check_output([*compile_command, *unoptimised, *no_exceptions, source], text=True)
    functions = re.findall(r"^define [^@\n]*@(\S+?)\((.*?)^}", code, re.M | re.S)
    return {canonical(name): re.findall(r'(?:call|invoke) [^@\n]*@"?([\w$]+)', canonical(body)) for name, body in functions if "_Z" in name}


def canonical(text: str) -> str:
    """Lambdas are numbered through the whole batch, and a constructor or destructor has two symbols for the same code."""
    return re.sub(r"([CD])[12]E", r"\1E", re.sub(r"\d\$_\d+", "$_", text))


def differences(z3: Z3Build, batch: Path) -> list[str]:
    command = [z3.compiler, *z3.object_and_flags(batch)[1]]
    sources = [Path(name) for name in re.findall(r'^#include "(.*)"', batch.read_text(), re.M)]
    if len(sources) == 1:
        return []
    together, found = callees(command, batch), []
    for source in sources:
        for function, alone in callees(command, source).items():
            if (joined := together.get(function, [])) != alone:
                found.append(f"{source.name}: {function} loses {sorted({*alone} - {*joined})} and gains {sorted({*joined} - {*alone})}")
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--cores", type=int, default=2)
    given = parser.parse_args()
    z3 = Z3Build(build_folder("z3", SQUALL))
    batches = [z3.folder / name.removesuffix(".o") for name in z3.objects() if "/Unity/" in name]
    count = 0
    with ThreadPoolExecutor(given.cores) as pool:
        for found in pool.map(lambda batch: differences(z3, batch), batches):
            count += len(found)
            for line in found:
                print(line, flush=True)
    print(f"{count} function(s) differ, in {len(batches)} batches")
    raise SystemExit(count > 0)


if __name__ == "__main__":
    main()
