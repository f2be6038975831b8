"""What the parts of one run share."""

import shutil
from pathlib import Path
from tempfile import mkdtemp

from msgspec import Struct

ROOT = Path(__file__).parents[1]
SMALL = 1000


class Skip(Exception):
    """A part lacks its data or its tool."""


class Wrong(Exception):
    """What was timed did not do its work, so the figure would mean nothing."""


class Run(Struct, frozen=True):
    scratch: Path
    # Holds the data sets, and may outlive the run.
    store: Path
    games: int
    quick: bool

    @property
    def sizes(self) -> list[int]:
        return sorted({SMALL, self.games})

    def amount(self, full: int, quick: int) -> int:
        return quick if self.quick else full

    def folder(self) -> Path:
        return Path(mkdtemp(dir=self.scratch))


def check(holds: object, otherwise: str) -> None:
    if not holds:
        raise Wrong(otherwise)


def need(*programs: str) -> None:
    if missing := [program for program in programs if not shutil.which(program)]:
        raise Skip(f"it needs {' and '.join(missing)} on the PATH.")
