"""The log as a Postgres table."""

from collections.abc import Buffer, Sequence
from typing import Any

import zstandard

from indexer.log.records import Record, Tick, encode
from sql.database import LOG_GREW, connect, insert, scalar
from sql.errors import Unavailable

PAGE_RECORDS = 4000
PAGE_BYTES = 32 << 20


class TableLog:
    def __init__(self, url: str) -> None:
        self._connection = connect(url, "log")
        self._epoch: int | None = None
        self._listening = False
        self._compress = zstandard.ZstdCompressor().compress
        self._decompress = zstandard.ZstdDecompressor().multi_decompress_to_buffer

    def read(self, offset: int, wait: float) -> tuple[list[Buffer], int]:
        if wait and not self._listening:
            self._connection.execute(f"LISTEN {LOG_GREW}")
            self._listening = True
        self._wait(0)
        rows = self._page(offset)
        if not rows and wait:
            self._wait(wait)
            rows = self._page(offset)
        if not rows:
            return [], offset
        # In one call, during which other threads can run.
        values: Any = self._decompress([record for _, record in rows])
        return [values[index] for index in range(len(rows))], rows[-1][0] + 1

    def _wait(self, seconds: float) -> None:
        """Also empties the queue of notifications, which would otherwise grow."""
        for _ in self._connection.notifies(timeout=seconds, stop_after=1):
            pass

    def _page(self, offset: int) -> list[tuple[int, bytes]]:
        query = f"""SELECT log_offset, record FROM (
            SELECT log_offset, record, sum(size) OVER (ORDER BY log_offset) - size AS before
            FROM reversteem.log WHERE log_offset >= %s ORDER BY log_offset LIMIT {PAGE_RECORDS}
        ) page WHERE before < {PAGE_BYTES} ORDER BY log_offset"""
        return self._connection.execute(query, [offset], binary=True, prepare=False).fetchall()

    def end(self) -> int:
        return int(scalar(self._connection, "SELECT coalesce(max(log_offset) + 1, 0) FROM reversteem.log"))

    def become_writer(self) -> None:
        # So that the next holder of the indexer's lease ends this session, should we freeze in an append.
        self._connection.execute("SET application_name = 'reversteem indexer'")
        self._epoch = scalar(self._connection, "UPDATE log_writer SET epoch = epoch + 1 RETURNING epoch")

    def append(self, records: Sequence[Record]) -> None:
        kept = [record for record in records if not isinstance(record, Tick) or record is records[-1]]
        values = [(isinstance(record, Tick), encode(record)) for record in kept]
        with self._connection.transaction():
            if scalar(self._connection, "SELECT epoch FROM log_writer FOR UPDATE") != self._epoch:
                raise Unavailable("Another indexer has taken over the log")
            self._connection.execute(f"DELETE FROM reversteem.log WHERE tick; NOTIFY {LOG_GREW}")
            rows = ((tick, len(value), self._compress(value)) for tick, value in values)
            insert(self._connection, "reversteem.log", rows)

    def erase(self) -> None:
        self._connection.execute("TRUNCATE reversteem.log RESTART IDENTITY")

    def close(self) -> None:
        self._connection.close()
