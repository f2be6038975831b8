"""Where an empty log begins."""

import time
from bisect import bisect_left
from uuid import uuid4

from msgspec import Struct

from indexer.log.records import Header, Origin
from indexer.pool import NodePool
from indexer.replies import seconds
from sql.errors import Refusal, Unavailable

# Safely before 2026-02-07, when Reversteem began.
FIRST_BLOCK = 103_000_000
GENESIS = Header(0, "0" * 40, 1458835200)
PATIENCE_SECONDS = 15


class Start(Struct, frozen=True):
    block: int = FIRST_BLOCK
    # Counted back from the head's time. It overrides `block`.
    seconds_ago: int | None = None


def check_start(pool: NodePool, first: int) -> None:
    if first > (head := pool.head_block() or 0) + 1:
        raise Refusal(f"Cannot start at block {first}: the head is {head}. Give a lower --from-block.")


def origin(pool: NodePool, start: Start) -> Origin:
    node = pool.answering()[0]
    assert node.head and node.chain
    pool.chain, head, first = node.chain, node.head, start.block
    if start.seconds_ago is not None:
        since = seconds(head.time) - start.seconds_ago
        # Blocks are at least 3 s apart, which bounds the search.
        candidates = range(
            max(head.head_block_number - start.seconds_ago // 3 - 10_000, 1), head.head_block_number
        )
        first = candidates.start + bisect_left(candidates, since, key=lambda n: _header(pool, n).timestamp)
    check_start(pool, first)
    # No fork can go below the origin, so it must be irreversible.
    before = _header(pool, min(first - 1, head.last_irreversible_block_num))
    return Origin(key=f"origin-{uuid4().hex}", after="", block=before, irreversible=before, chain=node.chain)


def _header(pool: NodePool, number: int) -> Header:
    if number == 0:
        return GENESIS
    deadline = time.monotonic() + PATIENCE_SECONDS
    if runs := pool.fetch(range(number, number + 1), lambda: time.monotonic() > deadline):
        return runs[0][0].header
    raise Unavailable(f"No node gives block {number}. {pool.troubles()}")
