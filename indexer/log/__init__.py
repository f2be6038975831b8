"""The log: its records, and the contract that both back ends keep."""

from collections.abc import Buffer, Sequence
from typing import Protocol

from indexer.log.records import Record


class Log(Protocol):
    """A sequence of encoded records at rising offsets. One object serves one thread at a time."""

    def read(self, offset: int, wait: float) -> tuple[Sequence[Buffer], int]:
        """Some records from `offset` on, waiting up to `wait` seconds for one, and the offset to ask next."""

    def end(self) -> int:
        """No record is at this offset or after it."""

    def become_writer(self) -> None:
        """Every earlier writer's appends fail from now on."""

    def append(self, records: Sequence[Record]) -> None:
        """All or none, and readable on return. Ticks other than the newest may be dropped at any time."""

    def erase(self) -> None: ...

    def close(self) -> None: ...
