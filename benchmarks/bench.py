"""The options of one run, and the folder in which it keeps what it builds."""

import shutil
import sys
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path

SKIPPABLE = ("crawlspider", "pagefind", "tantivy", "postgresql", "passages", "recrawl", "reindex")


@dataclass(frozen=True)
class Bench:
    data: Path
    work: Path
    scale: float = 1.0
    seed: int = 0
    patience: float = 60.0
    skip: Collection[str] = ()

    def scaled(self, full: int, least: int = 1) -> int:
        return max(round(full * self.scale), least)

    def fresh(self, name: str) -> Path:
        """Return an empty folder."""
        folder = self.work / name
        self._mark(name).unlink(missing_ok=True)
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        return folder

    def keep(self, name: str) -> None:
        """Declare a folder complete, so that `cached` takes it as it is."""
        self._mark(name).touch()

    def has(self, name: str) -> bool:
        return self._mark(name).exists() and (self.work / name).exists()

    def cached(self, name: str, build: Callable[[Path], object]) -> Path:
        if not self.has(name):
            print(f"Building {name}", file=sys.stderr, flush=True)
            build(self.fresh(name))
            self.keep(name)
        return self.work / name

    def _mark(self, name: str) -> Path:
        return self.work / f"{name}.done"
