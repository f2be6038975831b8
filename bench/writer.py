"""Writes a history's records straight into a log, as the indexer would."""

import time
from collections.abc import Iterable
from itertools import batched
from uuid import uuid4

from bench.history import CHAIN_ID, History, header
from bench.run import check
from devnet.chain import BLOCK_SECONDS, FIRST_BLOCK, IRREVERSIBLE_LAG
from indexer.log import Log, records
from indexer.log.reader import Reader
from indexer.log.records import GameOperation
from sql.database import TABLES_CHANGED, Connection
from sql.projection import read_progress


def _append(log: Log, after: str, blocks: Iterable[tuple[int, list[GameOperation]]]) -> str:
    """Returns the last record's key."""
    page = []
    for number, operations in blocks:
        block = header(number)
        record = records.Block(
            key=records.key_for("block", block, after),
            after=after,
            block=block,
            irreversible=header(number - IRREVERSIBLE_LAG),
            previous_timestamp=block.timestamp - BLOCK_SECONDS,
            operations=operations,
        )
        page.append(record)
        after = record.key
    log.append(page)
    return after


def fill(log: Log, history: History) -> None:
    log.become_writer()
    key, before = f"origin-{uuid4().hex}", header(FIRST_BLOCK - 1 - IRREVERSIBLE_LAG)
    log.append(
        [records.Origin(key=key, after="", block=before, irreversible=before, chain=f"devnet {CHAIN_ID}")]
    )
    for page in batched(history.blocks(), 2000, strict=False):
        key = _append(log, key, page)


def end_of(log: Log, connection: Connection) -> tuple[int, str]:
    """The last block and key, which the tables may not have reached."""
    progress = read_progress(connection)
    reader, block = Reader(log, progress.log_id, progress.log_offset, progress.log_key), progress.block
    for page in reader.to_end():
        block = page[-1].block.number
    return block, reader.key


class Feeder:
    """Gives a running projector one block at a time."""

    def __init__(self, log: Log, connection: Connection) -> None:
        self._log, self._connection = log, connection
        self.block, self._key = end_of(log, connection)
        log.become_writer()
        connection.execute(f"LISTEN {TABLES_CHANGED}")

    def project(self, operations: list[GameOperation]) -> tuple[float, float]:
        """When the block was in the log, and when the projector had committed it."""
        self.block += 1
        self._key = _append(self._log, self._key, [(self.block, operations)])
        appended = time.monotonic()
        while True:
            check(list(self._connection.notifies(timeout=120, stop_after=1)), "the projector is silent")
            committed = time.monotonic()
            if read_progress(self._connection).block == self.block:
                return appended, committed
