"""Reads the log in order, and refuses one that is not whole."""

import time
from collections.abc import Generator
from concurrent.futures import Future, ThreadPoolExecutor

from indexer.log import Log
from indexer.log.records import Origin, Record, decode, last_key
from sql.errors import Refusal

# How often an idle reader makes sure that the log is still there.
CHECK_SECONDS = 5

_RESTORE = "Restore it with `reversteem log import`, or index into a new one; then run `reversteem rebuild`."


def origin_of(log: Log) -> Origin | None:
    """None for an empty log."""
    reader, end = Reader(log), log.end()
    while reader.offset < end:
        if (page := reader.read(0.1)) and isinstance(page[0], Origin):
            return page[0]
    return None


class Reader:
    def __init__(
        self, log: Log, log_id: str = "", offset: int = 0, key: str = "", *, skim: bool = False
    ) -> None:
        self._skim = skim
        self.log, self.log_id, self.offset, self.key = log, log_id, offset, key
        self._checked = time.monotonic()
        if log_id:
            if (origin := origin_of(log)) is None or origin.key != log_id:
                raise Refusal(
                    "The database was built from another log, or the log was recreated. "
                    "Check --kafka and --topic; to go on with this log, run `reversteem rebuild`."
                )
            self._check_end()

    def read(self, wait: float) -> list[Record]:
        return self._accept(*self._fetch(self.offset, wait))

    def to_end(self) -> Generator[list[Record]]:
        """Pages of records, at least up to the last that the log holds now.

        A thread reads one page ahead, so leave the log alone until this is finished or closed.
        """
        end = self.log.end()
        with ThreadPoolExecutor(1, "log") as ahead:

            def next_page() -> Future[tuple[list[Record], int]] | None:
                return ahead.submit(self._fetch, self.offset, 0.1) if self.offset < end else None

            page = next_page()
            while page:
                records, page = self._accept(*page.result()), next_page()
                if records:
                    yield records

    def _fetch(self, offset: int, wait: float) -> tuple[list[Record], int]:
        values, offset = self.log.read(offset, wait)
        return [decode(value, skim=self._skim) for value in values], offset

    def _accept(self, records: list[Record], offset: int) -> list[Record]:
        for record in records:
            if record.after != self.key:
                raise Refusal(
                    f"The log has lost or changed records before block {record.block.number}. {_RESTORE}"
                )
            if isinstance(record, Origin):
                self.log_id = record.key
            self.key = last_key(record)
        self.offset = offset
        if not records and time.monotonic() > self._checked + CHECK_SECONDS:
            self._check_end()
        return records

    def _check_end(self) -> None:
        self._checked = time.monotonic()
        if self.log.end() < self.offset:
            raise Refusal(f"The log has lost records: it ends before the place already read. {_RESTORE}")
