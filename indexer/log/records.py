"""The log's records, as docs/log-format.md describes them."""

from collections.abc import Buffer
from hashlib import blake2b
from typing import Literal

import msgspec
from msgspec import Struct

from engine.messages import Operation
from sql.errors import Refusal

STEEM = "steem"
TICK_KEY = "tick"


class Header(Struct, frozen=True, gc=False):
    number: int
    id: str
    timestamp: int


class GameOperation(Operation, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    game: str
    transaction_id: str


class _Record(Struct, frozen=True, kw_only=True, tag_field="type", gc=False):
    version: Literal[1] = 1
    key: str
    # The key of the last record before this one that is no tick, so that a reader notices any loss.
    after: str
    block: Header
    irreversible: Header


class Origin(_Record, frozen=True, tag="origin"):
    """The first record. Its key names the log, and its block is the one before the first that was read."""

    chain: str


class Block(_Record, frozen=True, tag="block"):
    previous_timestamp: int
    operations: list[GameOperation]


class Tick(_Record, frozen=True, tag="tick"):
    previous_timestamp: int


class Fork(_Record, frozen=True, tag="fork"):
    """Its block is the last that stands."""


type Record = Origin | Block | Tick | Fork

encode = msgspec.json.Encoder().encode
_decode = msgspec.json.Decoder(Origin | Block | Tick | Fork).decode


def decode(value: Buffer) -> Record:
    try:
        record: Record = _decode(value)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise Refusal(f"The log holds a record that this release cannot read: {error}") from None
    return record


def key_for(kind: Literal["block", "fork"], block: Header, after: str) -> str:
    """Unique even when a block returns after a fork, since `after` then differs."""
    return f"{kind}-{block.number}-{blake2b(f'{after} {block.id}'.encode(), digest_size=8).hexdigest()}"


def last_key(record: Record) -> str:
    """What the next record's `after` must be."""
    return record.after if isinstance(record, Tick) else record.key
