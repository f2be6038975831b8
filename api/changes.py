"""Notices what changes in the database, and wakes the subscriptions that read it."""

import asyncio
from contextlib import suppress
from typing import Any

import psycopg

from api import snapshot
from api.readers import READ_ONLY
from sql.database import TABLES_CHANGED, options
from sql.projection import SELECT_PROGRESS, Progress, first_position_after

# NOTIFY only makes us look sooner, so a lost one costs this long at most.
POLL_SECONDS = 0.25

type AsyncConnection = psycopg.AsyncConnection[tuple[Any, ...]]

_LOOK = f"SELECT (SELECT coalesce(max(id), 0) FROM feed), * FROM ({SELECT_PROGRESS}) p"
_CHANGED_GAMES = """
    SELECT id, black, white, rated FROM games WHERE last_position >= %(position)s OR ended_at > %(then)s
    UNION ALL SELECT game_id, NULL, NULL, false FROM clocks
    WHERE deadline > %(then)s AND deadline <= %(now)s"""


class Watch:
    """Goes stale when something that an answer read has changed, even while it was being read."""

    def __init__(self) -> None:
        self.stale = asyncio.Event()
        self._topics: set[str] | None = None
        self._missed: set[str] = set()

    def start_reading(self) -> None:
        self._topics, self._missed = None, set()

    def has_read(self, topics: set[str]) -> None:
        self._topics = topics
        self.tell(self._missed)

    def tell(self, changed: set[str]) -> None:
        if self._topics is None:
            self._missed |= changed
        elif not self._topics.isdisjoint(changed):
            self.stale.set()


class Changes:
    def __init__(self, url: str) -> None:
        self._url = url
        self.watches: set[Watch] = set()
        self._doorbell = asyncio.Event()
        self._waiting: list[asyncio.Future[Progress | None]] = []
        self._seen: tuple[Progress, int] | None = None

    def progress(self) -> asyncio.Future[Progress | None]:
        """As read after this call, by one query for all who ask meanwhile. None if the database is away."""
        self._waiting.append(future := asyncio.get_running_loop().create_future())
        self._doorbell.set()
        return future

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            for job in self._keep_looking(), self._listen(), self._tick():
                tasks.create_task(job)

    async def _connect(self, name: str) -> AsyncConnection:
        return await psycopg.AsyncConnection.connect(**options(self._url, name, **READ_ONLY))

    async def _listen(self) -> None:
        while True:
            with suppress(psycopg.OperationalError):
                async with await self._connect("api listener") as connection:
                    await connection.execute(f"LISTEN {TABLES_CHANGED}")
                    async for _ in connection.notifies():
                        self._doorbell.set()
            await asyncio.sleep(POLL_SECONDS)

    async def _tick(self) -> None:
        while True:
            for _ in range(round(1 / POLL_SECONDS)):
                self._doorbell.set()
                await asyncio.sleep(POLL_SECONDS)
            self._tell({snapshot.WALL_CLOCK})

    async def _keep_looking(self) -> None:
        connection = None
        try:
            while True:
                await self._doorbell.wait()
                self._doorbell.clear()
                waiting, self._waiting, progress = self._waiting, [], None
                with suppress(psycopg.OperationalError):
                    if connection is None or connection.closed:
                        connection = await self._connect("api")
                    progress = await self._look(connection)
                for future in waiting:
                    if not future.done():
                        future.set_result(progress)
        finally:
            if connection:
                await connection.close()

    async def _look(self, connection: AsyncConnection) -> Progress:
        [(last_event, *fields)] = await (
            await connection.execute(_LOOK, prepare=True, binary=True)
        ).fetchall()
        seen = Progress(*fields), last_event
        if seen != self._seen and self.watches:
            self._tell(await self._changed(connection, *seen))
        self._seen = seen
        return seen[0]

    async def _changed(self, connection: AsyncConnection, now: Progress, last_event: int) -> set[str]:
        if self._seen is None or not now.follows(self._seen[0]):
            return {snapshot.EVERYTHING}
        then, seen_event = self._seen
        topics = set()
        if now != then:
            topics.add(snapshot.BLOCK)
            since = {
                "position": first_position_after(then.block),
                "then": then.chain_time,
                "now": now.chain_time,
            }
            async for game_id, black, white, rated in await connection.execute(
                _CHANGED_GAMES, since, prepare=False
            ):
                topics |= {
                    snapshot.GAMES,
                    snapshot.game_topic(game_id),
                    *map(snapshot.player_topic, (black, white)),
                }
                if rated:
                    topics.add(snapshot.RATINGS)
        if last_event != seen_event:
            claimants = await connection.execute(
                "SELECT DISTINCT claimant FROM feed WHERE id > %s", [seen_event], prepare=False
            )
            topics |= {snapshot.FEED, *[snapshot.claimant_topic(name) async for (name,) in claimants]}
        return topics

    def _tell(self, topics: set[str]) -> None:
        for watch in self.watches:
            watch.tell(topics)
