"""Released solvers and peers from PyPI, installed in the cache on first use."""

import subprocess
from pathlib import Path

import common

CVC5 = "1.4.2"
# The release of Z3 whose answers the peers compare with.
TRUSTED = "5.5.0"


def tool(folder: str, requirement: str) -> Path:
    home = common.CACHE / "tools" / folder
    subprocess.run([common.ROOT / "scripts/pip-install", home, requirement], check=True)
    return home


def z3_folder(version: str) -> Path:
    return tool(f"z3-{version}", f"z3-solver=={version}.0")


def cvc5_library(name: str = "libcvc5") -> Path:
    return next(tool(f"cvc5-{CVC5}", f"cvc5=={CVC5}").glob(f"cvc5.libs/{name}-*"))


def cvc5_binary() -> Path:
    library = cvc5_library()
    binary = library.parent.parent / "cvc5-main"
    source = common.ROOT / "benches/cvc5_main.c"
    subprocess.run(["cc", source, cvc5_library("libcvc5parser"), library, f"-Wl,-rpath,{library.parent}", "-o", binary], check=True)
    return binary


def target(name: str) -> str:
    """The target for `cvc5`, `cvc4`, or a Z3 release such as `4.8.7`."""
    if name == "cvc4":
        return "cmd:cvc4 --strings-exp"
    return f"cvc5:{cvc5_library()}" if name == "cvc5" else f"z3:{z3_folder(name)}/z3/lib/libz3.so"


def binary(name: str) -> list[str]:
    """The command of the same solver, which takes a file last."""
    if name == "cvc4":
        return ["cvc4", "--strings-exp", "--incremental"]
    return [str(cvc5_binary() if name == "cvc5" else z3_folder(name) / "bin/z3")]
