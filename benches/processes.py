"""What /proc says about a process and all below it."""

import os
import re
from pathlib import Path


def family(pid: int) -> list[int]:
    """Its own id first."""
    try:
        children = [child for task in Path(f"/proc/{pid}/task").iterdir() for child in (task / "children").read_text().split()]
    except OSError:
        return []
    return [pid, *(member for child in children for member in family(int(child)))]


def read(pid: int, file: str) -> str:
    """Empty if it has ended."""
    try:
        return Path(f"/proc/{pid}/{file}").read_text()
    except OSError:
        return ""


def resident_mib(pid: int) -> float:
    """The family's anonymous and shared memory, each page counted once."""
    rollups = "".join(read(member, "smaps_rollup") for member in family(pid))
    return sum(int(kib) for kib in re.findall(r"^Pss_(?:Anon|Shmem):\s+(\d+)", rollups, re.MULTILINE)) / 1024


def cpu_seconds(pid: int) -> float:
    """The family's CPU time, with that of its members that have ended."""
    fields = (read(member, "stat").rpartition(") ")[2].split()[11:15] for member in family(pid))
    return sum(int(ticks) for four in fields for ticks in four) / os.sysconf("SC_CLK_TCK")
