"""Blocks, forks and irreversibility."""

import time
from collections.abc import Iterable
from functools import lru_cache
from hashlib import blake2b
from uuid import uuid4

import msgspec
from msgspec import Struct

from engine.messages import Operation

BLOCK_SECONDS = 3
IRREVERSIBLE_LAG = 20
# Where an indexer starts by default.
FIRST_BLOCK = 103_000_000

_BLOCK = (
    b'{"previous":"%s","timestamp":"%s","witness":"devnet","transaction_merkle_root":"%s","extensions":[],'
    b'"witness_signature":"%s","transactions":[%s],"block_id":"%s","signing_key":"STM%s",'
    b'"transaction_ids":[%s]}'
)
_SIGNATURE = "1f" * 65


class Transaction(Struct, frozen=True, gc=False):
    id: bytes
    # Its JSON without the closing brace, since a block adds two fields.
    opened: bytes
    operations: tuple[Operation, ...] = ()


class Block(Struct, frozen=True, gc=False):
    number: int
    id: str
    previous: str
    timestamp: int
    transactions: tuple[Transaction, ...] = ()

    def operations(self) -> list[Operation]:
        return [operation for transaction in self.transactions for operation in transaction.operations]

    def encode(self) -> bytes:
        """As `condenser_api.get_block` gives it."""
        transactions = [
            b'%s,"block_num":%d,"transaction_num":%d}' % (transaction.opened, self.number, place)
            for place, transaction in enumerate(self.transactions)
        ]
        return _BLOCK % (
            self.previous.encode(),
            node_time(self.timestamp).encode(),
            b"0" * 40,
            _SIGNATURE.encode(),
            b",".join(transactions),
            self.id.encode(),
            b"1" * 50,
            b",".join([b'"%s"' % transaction.id for transaction in self.transactions]),
        )


@lru_cache(maxsize=64)
def node_time(seconds: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(seconds))


def wire(operation: Operation) -> list[object]:
    if operation.delete:
        return ["delete_comment", {"author": operation.author, "permlink": operation.permlink}]
    names = "parent_author", "parent_permlink", "author", "permlink", "title", "body", "json_metadata"
    return ["comment", {name: getattr(operation, name) for name in names}]


def raw_transaction(operations: bytes, known: tuple[Operation, ...] = (), id: str = "") -> Transaction:
    """`operations` is the JSON of the list, which is not checked: a test may make it invalid."""
    digest = id.encode() or blake2b(operations, digest_size=20).hexdigest().encode()
    opened = (
        b'{"ref_block_num":0,"ref_block_prefix":0,"expiration":"2100-01-01T00:00:00","operations":%s,'
        b'"extensions":[],"signatures":["%s"],"transaction_id":"%s"'
        % (operations, _SIGNATURE.encode(), digest)
    )
    return Transaction(digest, opened, known)


def transaction(*operations: Operation, id: str = "") -> Transaction:
    # jussi writes every slash escaped.
    encoded = msgspec.json.encode([wire(operation) for operation in operations]).replace(b"/", b"\\/")
    return raw_transaction(encoded, operations, id)


class Chain:
    """Blocks before `first` exist too, and are empty. Nothing here is validated: see broadcast.py."""

    def __init__(self, timestamp: int, first: int = FIRST_BLOCK) -> None:
        self.id = uuid4().hex[:8]
        self.first, self._start = first, timestamp
        self.blocks: list[Block] = []
        self.irreversible = max(first - 1 - IRREVERSIBLE_LAG, 0)
        self.head = self._ancient(first - 1)
        self._made = 0

    def block(self, number: int) -> Block | None:
        if number < self.first:
            return self._ancient(number) if number > 0 else None
        return next(iter(self.blocks[number - self.first : number - self.first + 1]), None)

    def _ancient(self, number: int) -> Block:
        timestamp = self._start - (self.first - 1 - number) * BLOCK_SECONDS
        return Block(number, self._id(number, 0), self._id(number - 1, 0), timestamp)

    def _id(self, number: int, salt: int) -> str:
        digest = blake2b(f"{self.id} {number} {salt}".encode(), digest_size=16).hexdigest()
        return f"{number:08x}{digest}" if number > 0 else "0" * 40

    def produce(
        self, contents: Iterable[Operation | Transaction] = (), seconds: int = BLOCK_SECONDS
    ) -> Block:
        """The operations' time is the present head's timestamp. More `seconds` are missed slots."""
        block = self._after(self.head, contents, seconds)
        self.switch([block])
        return block

    def _after(self, parent: Block, contents: Iterable[Operation | Transaction], seconds: int) -> Block:
        self._made += 1
        number = parent.number + 1
        transactions = tuple(
            item if isinstance(item, Transaction) else transaction(item) for item in contents
        )
        return Block(
            number, self._id(number, self._made), parent.id, parent.timestamp + seconds, transactions
        )

    def fork(
        self, depth: int, contents: Iterable[Iterable[Operation | Transaction]] | None = None
    ) -> list[Block]:
        """Replace the last blocks by these, or by empty ones and one more. Returns the old branch."""
        parent = self.block(self.head.number - depth)
        assert parent
        branch = []
        for items in [()] * (depth + 1) if contents is None else contents:
            branch.append(parent := self._after(parent, items, BLOCK_SECONDS))
        return self.switch(branch)

    def switch(self, branch: list[Block]) -> list[Block]:
        """Make this branch the chain in one step, as a node does. Returns the blocks that it replaces."""
        start = branch[0].number
        if start <= self.irreversible or start < self.first:
            raise ValueError(f"block {start} is irreversible")
        replaced = self.blocks[start - self.first :]
        self.blocks[start - self.first :] = branch
        self.head = branch[-1]
        self.irreversible = max(self.irreversible, self.head.number - IRREVERSIBLE_LAG)
        return replaced
