"""What a Steem node's JSON means."""

import json
from datetime import UTC, datetime
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Raw, Struct

from engine.messages import Operation
from indexer.log.records import Header

type BlockId = Annotated[str, Meta(min_length=40, max_length=40)]


class RpcError(Struct):
    code: int | None = None
    message: str = ""


class Reply[T](Struct, gc=False):
    id: int | str | None = None
    result: T | None = None
    error: RpcError | None = None


class Properties(Struct, frozen=True):
    head_block_number: int
    head_block_id: BlockId
    time: datetime
    last_irreversible_block_num: int


class _Transaction(Struct, gc=False):
    # Other operations stay unread: that is quicker, and they need not be valid UTF-8.
    operations: list[tuple[str, Raw]]


class RawBlock(Struct, gc=False):
    previous: BlockId
    block_id: BlockId
    timestamp: datetime
    transactions: list[_Transaction]
    transaction_ids: list[str]


class ChainBlock(Struct, frozen=True, gc=False):
    header: Header
    previous: str
    # Each comment or delete, with its transaction's id.
    operations: list[tuple[str, Operation]]


def seconds(time: datetime) -> int:
    """A node's times are UTC with no zone."""
    return int(time.replace(tzinfo=UTC).timestamp())


def decode[T](body: bytes | Raw, decoder: msgspec.json.Decoder[T]) -> T:
    """Raises ValueError. One account's broken text must not make a block unreadable, so it is replaced."""
    try:
        return decoder.decode(body)
    except ValueError:
        value = json.loads(bytes(body).decode(errors="replace"), strict=False)
        return decoder.decode(json.dumps(value, ensure_ascii=False).encode(errors="replace"))


BLOCKS = msgspec.json.Decoder[list[Reply[RawBlock]] | Reply[RawBlock]](
    list[Reply[RawBlock]] | Reply[RawBlock]
)
ANYTHING = msgspec.json.Decoder(Reply[Any])
_OPERATION = msgspec.json.Decoder(Operation)


def chain_block(raw: RawBlock) -> ChainBlock:
    operations = []
    for transaction, transaction_id in zip(raw.transactions, raw.transaction_ids, strict=True):
        for kind, fields in transaction.operations:
            if kind == "comment":
                operations.append((transaction_id, decode(fields, _OPERATION)))
            elif kind == "delete_comment":
                deleted = msgspec.structs.replace(decode(fields, _OPERATION), delete=True)
                operations.append((transaction_id, deleted))
    return ChainBlock(
        Header(int(raw.block_id[:8], 16), raw.block_id, seconds(raw.timestamp)), raw.previous, operations
    )
