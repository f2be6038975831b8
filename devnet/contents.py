"""Comments as they are now, which is how a node shows them."""

from collections import defaultdict

from msgspec import Struct
from msgspec.structs import replace

from devnet.chain import Block, Chain, node_time, wire
from engine.messages import Operation
from engine.text import edited

type Key = tuple[str, str]


class Content(Struct, frozen=True):
    comment: Operation
    created: int
    updated: int

    def show(self) -> dict[str, object]:
        fields = wire(self.comment)[1]
        assert isinstance(fields, dict)
        return fields | {"created": node_time(self.created), "last_update": node_time(self.updated)}


NOTHING = Content(Operation(author="", permlink=""), 0, 0)


class Contents:
    def __init__(self, chain: Chain) -> None:
        self._chain = chain
        self._reset()

    def _reset(self) -> None:
        self.comments: dict[Key, Content] = {}
        self.replies: dict[Key, set[Key]] = defaultdict(set)
        # When each account last wrote anything, and last opened a post.
        self.last_comment: dict[str, int] = {}
        self.last_post: dict[str, int] = {}
        start = self._chain.block(self._chain.first - 1)
        self._read: Block = start or self._chain.head

    def refresh(self) -> None:
        if self._read.number and self._chain.block(self._read.number) != self._read:
            self._reset()
        while block := self._chain.block(self._read.number + 1):
            for operation in block.operations():
                self._apply(operation, self._read.timestamp)
            self._read = block

    def _apply(self, operation: Operation, now: int) -> None:
        key = operation.author, operation.permlink
        old = self.comments.get(key)
        if operation.delete:
            if old:
                del self.comments[key]
                self.replies[old.comment.parent_author, old.comment.parent_permlink].discard(key)
            return
        self.last_comment[operation.author] = now
        if old:
            comment = replace(
                old.comment,
                title=operation.title or old.comment.title,
                body=edited(old.comment.body, operation.body),
                json_metadata=operation.json_metadata or old.comment.json_metadata,
            )
            self.comments[key] = Content(comment, old.created, now)
        else:
            self.comments[key] = Content(operation, now, now)
            self.replies[operation.parent_author, operation.parent_permlink].add(key)
            if not operation.parent_author:
                self.last_post[operation.author] = now
