"""Follows the chain into the log."""

import logging
import time
from collections.abc import Generator, Iterable

from psycopg.types.json import Jsonb

from indexer.branch import Branch
from indexer.log import Log
from indexer.log.reader import Reader
from indexer.log.records import Record
from indexer.node import Node
from indexer.pool import NodePool, Run
from indexer.replies import ChainBlock
from indexer.rpc import NodeError
from indexer.start import Start, origin
from sql.database import Connection

logger = logging.getLogger(__name__)

# While catching up, one append holds this much time or this many operations.
APPEND_SECONDS = 0.25
APPEND_OPERATIONS = 5000


class Streamer:
    """After any error it may be ahead of the log: make a new one."""

    def __init__(self, log: Log, pool: NodePool) -> None:
        self.log, self.pool = log, pool
        self.branch = Branch()
        self._reader = Reader(log, skim=True)
        self._stream: Generator[Run | None] | None = None
        self._reported: tuple[object, ...] = ()

    def close(self) -> None:
        self._abandon_stream()
        self.branch.threads.close()

    def recall(self) -> None:
        """Read the log to its end. A standby keeps doing so, and can then take over at once."""
        for page in self._reader.to_end():
            for record in page:
                self.branch.recall(record)

    def take_over(self, database: Connection, start: Start) -> None:
        self._database = database
        self.log.become_writer()
        self.recall()
        self.pool.chain = self.branch.chain
        self.pool.first_contact(required=self.branch.chain is None)
        if self.branch.chain is None:
            first = origin(self.pool, start)
            self.log.append([first])
            self.branch.recall(first)

    @property
    def streaming(self) -> bool:
        return self._stream is not None

    @property
    def behind(self) -> int:
        return max((self.pool.head_block() or 0) - self.branch.tip.number, 0)

    def step(self) -> bool:
        """Look for blocks and append some. Says whether the log grew."""
        if self._stream:
            self.pool.survey(patience=0, urgent=False)
        else:
            self.pool.survey()
            self._fill_gaps()
            if self.behind:
                first = self.branch.tip.number + 1
                self._stream = self.pool.stream(range(first, first + self.behind))
        records = self._pull(self._stream) if self._stream else self._check_tip()
        # First, so that the scheduler never takes the middle of these records for the head.
        self._report()
        if records:
            self.log.append(records)
        return bool(records)

    def _pull(self, stream: Generator[Run | None]) -> list[Record]:
        records: list[Record] = []
        operations, deadline = 0, time.monotonic() + APPEND_SECONDS
        for run in stream:
            if run is None:
                # Ask again from the tip next time if the nodes have come down to it.
                if not self.behind:
                    self._abandon_stream()
                return records
            if run.node.dropped or not _linked(self.branch.tip.id, run):
                self._abandon_stream()
                return records + self._follow_branch(run.node, run[-1].header.number)
            records += self._extend(run, run.irreversible)
            operations += sum(len(block.operations) for block in run)
            if self.behind and (operations > APPEND_OPERATIONS or time.monotonic() > deadline):
                return records
        self._abandon_stream()
        return records

    def _extend(self, blocks: list[ChainBlock], irreversible: int) -> list[Record]:
        records: list[Record] = []
        for block in blocks:
            tick = block.header.number > irreversible or block is blocks[-1]
            if record := self.branch.extend(block, irreversible, tick=tick):
                records.append(record)
        return records

    def _abandon_stream(self) -> None:
        if self._stream:
            self._stream.close()
        self._stream = None

    def _check_tip(self) -> list[Record]:
        """Nodes at our height can all be on another branch, as after a fork while we were down."""
        tip = self.branch.tip
        heads = ((node.head, node) for node in self.pool.answering())
        level = {
            head.head_block_id: node for head, node in heads if head and head.head_block_number == tip.number
        }
        return [] if not level or tip.id in level else self._follow_branch(level.popitem()[1], tip.number)

    def _reversible(self, node: Node, last: int) -> Run | None:
        """The node's blocks after our irreversible one, or None if it fails to give them."""
        first, blocks = self.branch.irreversible.number + 1, Run()
        try:
            while numbers := range(first + len(blocks), last + 1):
                if not node.ready:
                    return None
                run = self.pool.ask(node, numbers)
                if not blocks:
                    blocks.irreversible = run.irreversible
                blocks += run
        except NodeError:
            return None
        if blocks and not _linked(blocks[0].previous, blocks):
            node.failed(0, 0, NodeError("its blocks do not link up"))
            return None
        return blocks

    def _fill_gaps(self) -> None:
        """The log drops old ticks, and a block that we have no header of cannot be marked irreversible."""
        tip = self.branch.tip
        if not self.branch.has_gaps:
            return
        for node in self.pool.answering():
            if node.height >= tip.number and (blocks := self._reversible(node, tip.number)):
                self.branch.fill([block.header for block in blocks])
                return

    def _follow_branch(self, node: Node, last: int) -> list[Record]:
        """This node's blocks do not continue ours. Read its reversible ones to find where they part."""
        final = self.branch.irreversible
        if (blocks := self._reversible(node, last)) is None:
            return []
        if not blocks or blocks[0].previous != final.id:
            node.drop(f"it contradicts irreversible block {final.number}")
            return []

        theirs = {final, *(block.header for block in blocks)}
        common = next(header for header in reversed(self.branch.headers) if header in theirs)
        records: list[Record] = []
        if common != self.branch.tip:
            logger.info("Fork: blocks %d to %d are taken back.", common.number + 1, self.branch.tip.number)
            records.append(self.branch.cut_after(common))
        return records + self._extend(blocks[common.number - final.number :], blocks.irreversible)

    def _report(self) -> None:
        tip = self.branch.tip
        confirmed = any(
            node.height > tip.number or (node.head and node.head.head_block_id == tip.id)
            for node in self.pool.answering()
        )
        report = tip.number + self.behind, tip.number, confirmed
        if (news := (*report, int(time.monotonic()))) != self._reported:
            self._reported = news
            self._database.execute(
                """UPDATE reversteem.indexer SET head_block = %s, block = %s, confirmed = %s, nodes = %s,
                backend = pg_backend_pid(), seen_at = now()""",
                [*report, Jsonb([node.report() for node in self.pool.nodes])],
            )


def _linked(parent_id: str, blocks: Iterable[ChainBlock]) -> bool:
    for block in blocks:
        if block.previous != parent_id:
            return False
        parent_id = block.header.id
    return True
