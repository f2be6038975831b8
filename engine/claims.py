"""Timeout claims: the comment that makes one, and why one closes."""

import json
from collections.abc import Container
from enum import StrEnum
from hashlib import sha256
from itertools import count

from engine.clocks import claimant
from engine.game import Color, EndReason, Game, Status
from engine.messages import APP, Operation


class Finality(StrEnum):
    HEAD = "HEAD"
    IRREVERSIBLE = "IRREVERSIBLE"


class Withdrawal(StrEnum):
    CLAIMED = "CLAIMED"
    MOVED = "MOVED"
    FORFEITED = "FORFEITED"
    CANCELLED = "CANCELLED"
    FORK = "FORK"


def withdrawal(before: Game, after: Game) -> Withdrawal | None:
    """How an operation in a claimable game closed the claim, if it did."""
    if after.end_reason is EndReason.TIMEOUT:
        return Withdrawal.CLAIMED
    if after.status is Status.CANCELLED:
        return Withdrawal.CANCELLED
    if len(after.moves) > len(before.moves):
        return Withdrawal.MOVED
    return Withdrawal.FORFEITED if claimant(after) is None else None


def permlink_stem(game_id: str, move_number: int) -> str:
    """Hashed, since a game's id can be longer than a permlink and may hold a dot."""
    return f"reversteem-timeout-{sha256(game_id.encode()).hexdigest()[:16]}-{move_number}-"


def claim_comment(
    game_id: str, author: str, against: Color, move_number: int, used: Container[str] = ()
) -> Operation:
    """`used` holds the author's permlinks in the thread: writing to one again would be an edit."""
    stem = permlink_stem(game_id, move_number)
    parent_author, _, parent_permlink = game_id.partition("/")
    message = {
        "app": APP,
        "action": "timeout_claim",
        "claimAgainst": against.lower(),
        "moveNumber": move_number,
    }
    return Operation(
        parent_author=parent_author,
        parent_permlink=parent_permlink,
        author=author,
        permlink=next(permlink for attempt in count(1) if (permlink := f"{stem}{attempt}") not in used),
        body=f"@{author} claims the game: {against.title()} ran out of time.",
        json_metadata=json.dumps(message, separators=(",", ":")),
    )


def reference(block_id: str) -> tuple[int, int]:
    """A transaction's `ref_block_num` and `ref_block_prefix`, which void it on a chain without this block."""
    raw = bytes.fromhex(block_id)
    return int.from_bytes(raw[2:4], "big"), int.from_bytes(raw[4:8], "little")
