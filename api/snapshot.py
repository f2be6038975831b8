"""One consistent state of the tables, and what an answer has read of it."""

import time
from collections import deque
from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from typing import Any

import strawberry
from graphql import GraphQLError

from api.limits import MAX_SECONDS
from sql.database import Connection
from sql.head import Head, read_head
from sql.projection import Progress

# What an answer can depend on. There is also a topic for each game, player and claimant.
GAMES = "games"
RATINGS = "ratings"
BLOCK = "block"
FEED = "feed"
WALL_CLOCK = "wall clock"
# A fork or a rebuild, on which every answer depends.
EVERYTHING = "everything"

TOO_SLOW = f"The query took more than {MAX_SECONDS} s. Ask for less."


def game_topic(game_id: str) -> str:
    return f"game {game_id}"


def player_topic(name: str) -> str:
    return f"player {name}"


def claimant_topic(name: str) -> str:
    return f"claimant {name}"


class NoEvent(Exception):
    """A subscription to events has none to give now."""


class Snapshot:
    def __init__(self, connection: Connection, progress: Progress, memory: Any = None) -> None:
        self._connection = connection
        self._deadline = time.monotonic() + MAX_SECONDS
        self.progress = progress
        self.topics = {EVERYTHING}
        # What a subscription to events keeps from one snapshot to the next.
        self.memory = memory
        self._events: deque[Any] | None = None

    def rows(self, query: str, *parameters: object, prepare: bool = True) -> list[tuple[Any, ...]]:
        if time.monotonic() > self._deadline:
            raise GraphQLError(TOO_SLOW)
        return self._connection.execute(query, parameters, prepare=prepare, binary=True).fetchall()

    def count(self, query: str, *parameters: object) -> int:
        return int(self.rows(f"SELECT count(*) FROM {query}", *parameters, prepare=False)[0][0])

    @cached_property
    def head(self) -> Head:
        self.topics.add(WALL_CLOCK)
        return read_head(self._connection)

    def next_event[T](self, fetch: Callable[[], Sequence[T]]) -> T:
        """The subscription is executed again and again on this snapshot, until `fetch`'s events run out."""
        if self._events is None:
            self._events = deque(fetch())
        if not self._events:
            raise NoEvent
        event: T = self._events.popleft()
        return event


Info = strawberry.Info[Snapshot, None]


class Siblings[K]:
    """The rows of one page. What is asked of one is loaded for all, so there is no query per row."""

    def __init__(self, snapshot: Snapshot, keys: list[K]) -> None:
        self.snapshot, self.keys = snapshot, keys
        self._loaded: dict[Hashable, Any] = {}

    def load[*A, T](self, loader: Callable[[Snapshot, list[K], *A], T], *arguments: *A) -> T:
        if (key := (loader, *arguments)) not in self._loaded:
            self._loaded[key] = loader(self.snapshot, self.keys, *arguments)
        loaded: T = self._loaded[key]
        return loaded
