"""The log's records, as docs/log-format.md describes them."""

from collections.abc import Buffer
from hashlib import blake2b
from typing import Literal

import msgspec
from msgspec import Raw, Struct, field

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

    def read_body(self) -> str:
        return self.body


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


class _SkimmedOperation(GameOperation, frozen=True, kw_only=True, gc=False):
    # No record has a field with this name, so `body` stays empty.
    body: str = field(default="", name="")
    unread_body: Raw = field(default=Raw(b'""'), name="body")

    def read_body(self) -> str:
        return msgspec.json.decode(self.unread_body, type=str)


class _SkimmedBlock(Block, frozen=True, tag="block"):
    operations: list[_SkimmedOperation]  # type: ignore[assignment]


_decode = msgspec.json.Decoder(Origin | Block | Tick | Fork).decode
_skim = msgspec.json.Decoder(Origin | _SkimmedBlock | Tick | Fork).decode


def decode(value: Buffer, *, skim: bool = False) -> Record:
    """Bodies are most of a record, and only chat needs them. With `skim`, they wait for `read_body`."""
    try:
        record: Record = _skim(value) if skim else _decode(value)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise Refusal(f"The log holds a record that this release cannot read: {error}") from None
    return record


def key_for(kind: Literal["block", "fork"], block: Header, after: str) -> str:
    """Unique even when a block returns after a fork, since `after` then differs."""
    return f"{kind}-{block.number}-{blake2b(f'{after} {block.id}'.encode(), digest_size=8).hexdigest()}"


def last_key(record: Record) -> str:
    """What the next record's `after` must be."""
    return record.after if isinstance(record, Tick) else record.key
