"""Keeps each result in a file as it finishes, so that a benchmark resumes."""

import hashlib
import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import peer
from common import Json


def digest(files: Iterable[Path]) -> str:
    return hashlib.sha256(b"".join(hashlib.sha256(file.read_bytes()).digest() for file in files)).hexdigest()[:12]


@dataclass
class Slot:
    """The place of one result. `setup` holds what it depends on, so that no other binary's or length's is reused."""

    out: Path
    name: str
    setup: Json

    @property
    def file(self) -> Path:
        key = hashlib.sha256(json.dumps(self.setup, sort_keys=True).encode()).hexdigest()[:8]
        return self.out / "runs" / f"{self.name}-{key}.json"

    def load(self) -> Json | None:
        return json.loads(self.file.read_text())["result"] if self.file.exists() else None

    def save(self, result: Json) -> Json:
        # An interrupt reaches the solvers too, and spoils what they were measuring.
        peer.pause(0)
        self.file.parent.mkdir(parents=True, exist_ok=True)
        partial = self.file.with_suffix(".partial")
        partial.write_text(json.dumps({"setup": self.setup, "result": result}))
        partial.replace(self.file)
        return result

    def get(self, measure: Callable[[], Json]) -> Json:
        return self.load() or self.save(measure())
