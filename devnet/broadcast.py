"""Signed transactions: checked as a node checks them, then kept for the next block."""

import re
from datetime import UTC, datetime
from hashlib import sha256
from typing import Any, Literal

import msgspec
from beembase.signedtransactions import Signed_Transaction
from beemgraphenebase.account import PrivateKey
from msgspec import Struct

from devnet.chain import Chain, Transaction, transaction, wire
from devnet.contents import Contents
from engine.claims import reference
from engine.messages import Operation

MAX_LIFETIME_SECONDS = 3600
REPLY_SECONDS = 3
POST_SECONDS = 300


class Rejected(Exception):
    pass


def posting_key(account: str) -> str:
    """Every valid name is a test account, and its key is no secret."""
    return str(PrivateKey(sha256(f"devnet {account}".encode()).hexdigest(), prefix="STM"))


class _Signed(Struct):
    ref_block_num: int
    ref_block_prefix: int
    expiration: str
    operations: list[tuple[Literal["comment", "delete_comment"], Operation]]
    signatures: list[str]


class Mempool:
    def __init__(self, chain: Chain, contents: Contents) -> None:
        self._chain, self._contents = chain, contents
        self.waiting: list[tuple[_Signed, Transaction]] = []
        self._seen: set[str] = set()

    def take(self) -> list[Transaction]:
        """For the next block. What a fork has made void is dropped."""
        waiting, self.waiting = self.waiting, []
        return [accepted for signed, accepted in waiting if self._refers_to_chain(signed)]

    def accept(self, value: object) -> None:
        signed = msgspec.convert(value, _Signed)
        operations = [
            msgspec.structs.replace(fields, delete=kind == "delete_comment")
            for kind, fields in signed.operations
        ]
        _require(operations, "A transaction must have at least one operation")
        expiration = datetime.fromisoformat(signed.expiration).replace(tzinfo=UTC).timestamp()
        _require(
            0 < expiration - self._chain.head.timestamp <= MAX_LIFETIME_SECONDS,
            "transaction expiration exception",
        )
        _require(self._refers_to_chain(signed), "transaction tapos exception")
        fields: dict[str, Any] = msgspec.structs.asdict(signed) | {"operations": list(map(wire, operations))}
        parsed = Signed_Transaction(**fields)
        signers = parsed.verify([], "STEEM", recover_parameter=True)
        self._contents.refresh()
        for operation in operations:
            _require(re.fullmatch(r"[a-z0-9.-]{3,16}", operation.author), "Account name is invalid")
            key = PrivateKey(posting_key(operation.author), prefix="STM").pubkey
            _require(repr(key) in signers, f"Missing Posting Authority {operation.author}")
        _require(parsed.id not in self._seen, "Duplicate transaction check failed")
        for operation in operations:
            self._check(operation)
        self._seen.add(parsed.id)
        self.waiting.append((signed, transaction(*operations, id=parsed.id)))

    def _refers_to_chain(self, signed: _Signed) -> bool:
        head = self._chain.head.number
        block = self._chain.block(head - (head - signed.ref_block_num) % 65536)
        return block is not None and reference(block.id) == (signed.ref_block_num, signed.ref_block_prefix)

    def _check(self, operation: Operation) -> None:
        contents, now = self._contents, self._chain.head.timestamp
        key, parent = (
            (operation.author, operation.permlink),
            (operation.parent_author, operation.parent_permlink),
        )
        old = contents.comments.get(key)
        _require(re.fullmatch(r"[a-z0-9-]{1,255}", operation.permlink), "Invalid permlink")
        if operation.delete:
            _require(old, "Unknown comment")
            _require(not contents.replies.get(key), "Cannot delete a comment with replies")
            return
        _require(operation.body, "Body is empty")
        _require(len(operation.title.encode()) < 256, "Title is larger than the size limit")
        waiting = any(
            op.author == operation.author for _, accepted in self.waiting for op in accepted.operations
        )
        recent = now - contents.last_comment.get(operation.author, 0) < REPLY_SECONDS
        _require(not waiting and not recent, "You may only comment once every 3 seconds")
        if old:
            _require(
                (old.comment.parent_author, old.comment.parent_permlink) == parent, "The parent cannot change"
            )
        elif operation.parent_author:
            _require(parent in contents.comments, "Unknown parent comment")
        else:
            rested = now - contents.last_post.get(operation.author, 0) > POST_SECONDS
            _require(rested, "You may only post once every 5 minutes")


def _require(condition: object, message: str) -> None:
    if not condition:
        raise Rejected(message)
