"""What was posted in a game's thread: operations and chat."""

from collections import defaultdict
from enum import StrEnum
from typing import Any

import strawberry

from api import arguments
from api.snapshot import BLOCK, Snapshot
from api.types.basics import DateTime, field
from engine.game import Color
from engine.javascript import whole_number
from engine.messages import action_of, claimed_color, read_message
from engine.notation import SQUARE_NAMES
from engine.verdicts import REASONS, Verdict
from sql.projection import POSITIONS_PER_BLOCK

# `first`, `after` and `newestFirst`.
type Window = tuple[int, str | None, bool]


@strawberry.enum
class AttemptKind(StrEnum):
    POST = "POST"
    JOIN = "JOIN"
    MOVE = "MOVE"
    CLAIM = "CLAIM"
    CHAT = "CHAT"
    EDIT = "EDIT"
    DELETE = "DELETE"


@strawberry.type(description="What an operation tried to do. A part that is missing or malformed is null.")
class Attempt:
    kind: AttemptKind
    index: int | None
    square: str | None
    move_number: int | None
    claim_against: Color | None


@strawberry.type
class Operation:
    snapshot: strawberry.Private[Snapshot]
    position: strawberry.Private[int]
    metadata: strawberry.Private[bytes]
    is_delete: strawberry.Private[bool]
    is_post: strawberry.Private[bool]
    game_id: strawberry.ID
    author: str
    permlink: str
    transaction_id: str
    time: DateTime
    verdict: Verdict
    tampers: bool = strawberry.field(description="It cost its author the right to claim in this game.")

    @strawberry.field
    def block(self) -> int:
        return self.position // POSITIONS_PER_BLOCK

    @field(description="The verdict as a sentence.")
    def reason(self) -> str:
        return REASONS[self.verdict]

    @strawberry.field
    def irreversible(self) -> bool:
        self.snapshot.topics.add(BLOCK)
        return self.position // POSITIONS_PER_BLOCK <= self.snapshot.progress.irreversible_block

    @strawberry.field
    def attempt(self) -> Attempt:
        message = read_message(self.metadata.decode())
        if self.is_post or self.is_delete:
            kind = AttemptKind.POST if self.is_post else AttemptKind.DELETE
        elif self.verdict == Verdict.EDIT_IGNORED or self.game_id == f"{self.author}/{self.permlink}":
            kind = AttemptKind.EDIT
        else:
            kind = AttemptKind(action_of(message) or "CHAT")
        index = _graphql_int(message.get("index"))
        return Attempt(
            kind=kind,
            index=index,
            square=SQUARE_NAMES[index] if index is not None and 0 <= index < 64 else None,
            move_number=_graphql_int(message.get("moveNumber")),
            claim_against=claimed_color(message),
        )


def _graphql_int(value: object) -> int | None:
    number = whole_number(value)
    return number if number is not None and abs(number) < 1 << 31 else None


_OPERATION = {
    "position": "o.position",
    "metadata": "o.metadata",
    "is_delete": "o.is_delete",
    "is_post": "o.position = g.position",
    "game_id": "g.id",
    "author": "o.author",
    "permlink": "o.permlink",
    "transaction_id": "o.transaction_id",
    "time": "o.time",
    "verdict": "o.verdict",
    "tampers": "o.tampers",
}
_COLUMNS = ", ".join(_OPERATION.values())
REFUSED = "verdict NOT IN ('ACCEPTED', 'CHAT')"


def _operation(snapshot: Snapshot, row: list[Any] | tuple[Any, ...]) -> Operation:
    return Operation(snapshot=snapshot, **dict(zip(_OPERATION, row, strict=True)))


def _pages(
    snapshot: Snapshot, threads: list[int], columns: str, rows: str, window: Window
) -> list[tuple[Any, ...]]:
    """One more than a page of each thread. `rows` is a table and a condition on it."""
    first, after, newest_first = window
    compare, order = ("<", "DESC") if newest_first else (">", "ASC")
    start = arguments.read_cursor("thread", after)[0] if after is not None else (1 << 62) * newest_first
    return snapshot.rows(
        f"""SELECT g.thread, {columns} FROM games g, LATERAL (
            SELECT * FROM {rows} AND thread = g.thread AND position >= g.position
                AND position {compare} %s::bigint
            ORDER BY position {order} LIMIT %s
        ) o WHERE g.thread = ANY(%s::bigint[]) ORDER BY o.position {order}""",
        start,
        arguments.page_size(first) + 1,
        threads,
    )


def cursor(node: Operation | ChatLine) -> str:
    return arguments.cursor("thread", node.position)


def operation_pages(
    snapshot: Snapshot, threads: list[int], window: Window, refused_only: bool
) -> dict[int, list[Operation]]:
    pages = defaultdict(list)
    for thread, *row in _pages(
        snapshot, threads, _COLUMNS, f"operations WHERE {REFUSED if refused_only else True}", window
    ):
        pages[thread].append(_operation(snapshot, row))
    return pages


def find_operations(
    snapshot: Snapshot, transaction_id: str | None, author: str | None, permlink: str | None, first: int
) -> list[Operation]:
    given = {"transaction_id": transaction_id, "author": author, "permlink": permlink}
    given = {column: value for column, value in given.items() if value is not None}
    rows = snapshot.rows(
        f"""SELECT {_COLUMNS} FROM operations o
        JOIN games g ON g.thread = o.thread AND o.position >= g.position
        WHERE {" AND ".join(f"o.{column} = %s" for column in given)} ORDER BY o.position LIMIT %s""",
        *given.values(),
        first,
    )
    return [_operation(snapshot, row) for row in rows]


def counts(snapshot: Snapshot, threads: list[int], rows: str) -> dict[int, int]:
    query = f"""SELECT thread, (SELECT count(*) FROM {rows} AND thread = g.thread AND position >= g.position)
        FROM games g WHERE thread = ANY(%s::bigint[])"""
    return dict(snapshot.rows(query, threads))


def tamperers(snapshot: Snapshot, threads: list[int]) -> dict[int, list[str]]:
    query = """SELECT thread, array_agg(DISTINCT author ORDER BY author)
        FROM games g JOIN operations o USING (thread)
        WHERE thread = ANY(%s::bigint[]) AND tampers AND o.position >= g.position GROUP BY thread"""
    return dict(snapshot.rows(query, threads))


@strawberry.type(description="A reply that is no action, as it reads now. Deleted ones are left out.")
class ChatLine:
    position: strawberry.Private[int]
    author: str
    permlink: str
    body: str = strawberry.field(description="Markdown or HTML from anyone at all: show it as text.")
    time: DateTime
    edited_at: DateTime | None
    move_number: int | None = strawberry.field(
        description="The move that it is posted under, or else the last before it. Null before the first."
    )


_CHAT = ("position", "author", "permlink", "body", "time", "edited_at", "move_number")


def chat_pages(snapshot: Snapshot, threads: list[int], window: Window) -> dict[int, list[ChatLine]]:
    pages = defaultdict(list)
    for thread, *row in _pages(
        snapshot, threads, ", ".join(f"o.{name}" for name in _CHAT), "chat WHERE true", window
    ):
        pages[thread].append(ChatLine(**dict(zip(_CHAT, row, strict=True))))
    return pages
