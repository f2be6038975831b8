"""The chain as the log has it, and the records that extend or cut it."""

from collections import deque

from indexer.log.records import TICK_KEY, Block, Fork, Header, Origin, Record, Tick, key_for, last_key
from indexer.replies import ChainBlock
from indexer.threads import Threads


class Branch:
    def __init__(self) -> None:
        self.threads = Threads()
        self.chain: str | None = None
        # From the irreversible block to the tip. It has gaps where ticks were dropped.
        self.headers: deque[Header] = deque()
        self._key = ""

    @property
    def tip(self) -> Header:
        return self.headers[-1]

    @property
    def irreversible(self) -> Header:
        return self.headers[0]

    @property
    def has_gaps(self) -> bool:
        return len(self.headers) <= self.tip.number - self.irreversible.number

    def fill(self, reversible: list[Header]) -> None:
        """Take these linked headers, which start after the irreversible block, if they lead to the tip."""
        if reversible[-1] == self.tip:
            self.headers = deque([self.irreversible, *reversible])

    def recall(self, record: Record) -> None:
        """Take in a record that is in the log already."""
        self._key = last_key(record)
        if isinstance(record, Origin):
            self.chain = record.chain
        elif isinstance(record, Block):
            self.threads.remember(record.block.number, record.operations)
        elif isinstance(record, Fork):
            self.threads.forget_after(record.block.number)
        while self.headers and self.tip.number >= record.block.number:
            self.headers.pop()
        self.headers.append(record.block)
        while self.headers and self.irreversible.number <= record.irreversible.number:
            self.headers.popleft()
        self.headers.appendleft(record.irreversible)

    def extend(self, block: ChainBlock, irreversible: int, *, tick: bool) -> Block | Tick | None:
        """Add the block after the tip. One with no game in it gives a record only if `tick`."""
        headers, header = self.headers, block.header
        previous_timestamp = headers[-1].timestamp
        # Before the append: a block is final only once another has vouched for its id.
        while len(headers) > 1 and headers[1].number <= irreversible:
            headers.popleft()
        headers.append(header)
        operations = self.threads.select(header.number, block.operations) if block.operations else None
        if operations:
            after, self._key = self._key, key_for("block", header, self._key)
            return Block(
                key=self._key,
                after=after,
                block=header,
                irreversible=headers[0],
                previous_timestamp=previous_timestamp,
                operations=operations,
            )
        if tick:
            return Tick(
                key=TICK_KEY,
                after=self._key,
                block=header,
                irreversible=headers[0],
                previous_timestamp=previous_timestamp,
            )
        return None

    def cut_after(self, header: Header) -> Fork:
        key = key_for("fork", header, self._key)
        fork = Fork(key=key, after=self._key, block=header, irreversible=self.irreversible)
        self.recall(fork)
        return fork
