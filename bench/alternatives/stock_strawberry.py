"""Strawberry as its manual shows it, with a queue for each subscriber and no database. Argument: a port."""

import asyncio
import sys
import time
from collections.abc import AsyncGenerator
from typing import Any, cast

import strawberry
import uvicorn
from strawberry.asgi import GraphQL
from strawberry.scalars import JSON


@strawberry.type
class Score:
    black: int
    white: int


@strawberry.type
class Game:
    id: strawberry.ID
    status: str
    black: str
    white: str | None
    board: str
    move_count: int
    transcript: str
    result: str | None
    end_reason: str | None
    turn: str | None
    legal_moves: list[int]
    score: Score


latest: dict[str, Game] = {}
queues: set[asyncio.Queue[Game]] = set()


@strawberry.type
class Query:
    @strawberry.field
    async def broadcast(self, game: JSON) -> float:
        """Sends a game, as our API gave it, to every subscriber. Returns when it began."""
        fields = dict(cast(dict[str, Any], game))
        for name, given in (
            ("move_count", "moveCount"),
            ("end_reason", "endReason"),
            ("legal_moves", "legalMoves"),
        ):
            fields[name] = fields.pop(given)
        fields["score"] = Score(**fields["score"])
        state = latest[fields["id"]] = Game(**fields)
        start = time.monotonic()
        for queue in queues:
            queue.put_nowait(state)
        return start


@strawberry.type
class Subscription:
    @strawberry.subscription
    async def game(self, id: strawberry.ID) -> AsyncGenerator[Game]:
        queues.add(queue := asyncio.Queue[Game]())
        try:
            yield latest[id]
            while True:
                yield await queue.get()
        finally:
            queues.discard(queue)


if __name__ == "__main__":
    app = GraphQL[None, None](strawberry.Schema(Query, subscription=Subscription))
    uvicorn.run(app, host="127.0.0.1", port=int(sys.argv[1]), log_level="warning")
