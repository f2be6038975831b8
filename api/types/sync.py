"""How far the index has come."""

import time

import strawberry

from api.snapshot import BLOCK, WALL_CLOCK, Snapshot
from api.types.basics import DateTime, field, time_or_none

# A block on its way through the pipeline is no lag.
BLOCKS_IN_TRANSIT = 2


def caught_up(snapshot: Snapshot) -> bool:
    return snapshot.head.reached_by(snapshot.progress.block + BLOCKS_IN_TRANSIT)


@strawberry.type
class Sync:
    snapshot: strawberry.Private[Snapshot]
    block: int | None = strawberry.field(
        description="Every operation through this block is in the answers. Null before the first."
    )
    chain_time: DateTime | None = strawberry.field(description="That block's timestamp.")
    irreversible_block: int | None

    @field(description="The highest block any node has reported.")
    def head_block(self) -> int | None:
        return self.snapshot.head.block

    @field(
        description="The indexer is running, a node answers it, and `block` is within two of the head. "
        "True with an old `chainTime` means that the chain itself has halted."
    )
    def caught_up(self) -> bool:
        return caught_up(self.snapshot)

    @field(description="The server's wall clock, so that a device with a wrong clock can still count down.")
    def server_time(self) -> DateTime:
        self.snapshot.topics.add(WALL_CLOCK)
        return DateTime(time.time())


def sync(snapshot: Snapshot) -> Sync:
    snapshot.topics.add(BLOCK)
    progress = snapshot.progress
    return Sync(
        snapshot=snapshot,
        block=progress.block or None,
        chain_time=time_or_none(progress.chain_time or None),
        irreversible_block=progress.irreversible_block or None,
    )
