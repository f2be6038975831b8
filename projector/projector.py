"""Follows the log into the tables."""

from contextlib import closing

from msgspec.structs import asdict, replace

from indexer.log import Log
from indexer.log.reader import Reader
from indexer.log.records import Block, Fork, Origin, Record
from projector.batch import Batch
from projector.operations import Entry
from projector.ratings import PlayerChanges
from sql.database import TABLES_CHANGED, Connection, connect
from sql.projection import POSITIONS_PER_BLOCK, Progress, read_progress

_UPDATE = f"UPDATE progress SET {', '.join(f'{name} = %({name})s' for name in Progress.__struct_fields__)}"


def connect_writer(url: str, name: str, **settings: str) -> Connection:
    # Tables grow faster than their statistics, and a plan made while one was small would scan it for ever.
    return connect(url, name, enable_seqscan="off", enable_hashjoin="off", enable_mergejoin="off", **settings)


class Projector:
    def __init__(self, connection: Connection, log: Log, for_later: PlayerChanges | None = None) -> None:
        """Where nobody reads meanwhile, it is quicker to save ratings once, from `for_later`."""
        self._connection, self._log, self._for_later = connection, log, for_later
        self._resume()

    def _resume(self) -> None:
        self.progress = progress = read_progress(self._connection)
        self._reader = Reader(self._log, progress.log_id, progress.log_offset, progress.log_key, skim=True)

    def step(self, wait: float) -> bool:
        """Says whether there was anything to do."""
        records = self._reader.read(wait)
        if not (self._commit(records) if records else read_progress(self._connection) == self.progress):
            self._resume()
        return bool(records)

    def catch_up(self) -> None:
        while True:
            with closing(self._reader.to_end()) as pages:
                if all(map(self._commit, pages)):
                    return
            self._resume()

    def _commit(self, records: list[Record]) -> bool:
        """Compare and set: false where a rebuild or another projector has moved on without us."""
        with self._connection.transaction():
            if read_progress(self._connection, lock=True) != self.progress:
                return False
            progress = self._apply(records)
            self._connection.execute(_UPDATE, asdict(progress))
            self._connection.execute(f"NOTIFY {TABLES_CHANGED}")
        self.progress = progress
        return True

    def _apply(self, records: list[Record]) -> Progress:
        players = self._for_later or PlayerChanges()
        batch, chain, forks = Batch(self._connection, players), self.progress.chain, self.progress.forks
        entries: list[Entry] = []
        for record in records:
            if isinstance(record, Block):
                first, time = record.block.number * POSITIONS_PER_BLOCK, record.previous_timestamp
                entries += [(position, time, op) for position, op in enumerate(record.operations, first)]
            elif isinstance(record, Origin):
                chain = record.chain
            elif isinstance(record, Fork):
                batch.apply(entries, record.block.timestamp)
                batch.cut_after(record.block)
                entries, forks = [], forks + 1
                self._connection.execute("INSERT INTO forks VALUES (%s, %s)", [forks, record.block.number])
        last, reader = records[-1], self._reader
        batch.apply(entries, last.block.timestamp)
        batch.finish()
        if not self._for_later:
            players.save(self._connection)
        progress = replace(
            self.progress,
            log_id=reader.log_id,
            log_offset=reader.offset,
            log_key=reader.key,
            chain=chain,
            forks=forks,
        )
        if isinstance(last, Origin):
            return progress
        return replace(
            progress,
            block=last.block.number,
            block_id=last.block.id,
            chain_time=last.block.timestamp,
            irreversible_block=last.irreversible.number,
            irreversible_id=last.irreversible.id,
            irreversible_time=last.irreversible.timestamp,
        )
