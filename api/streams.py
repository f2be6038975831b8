"""Subscriptions: a request is run again whenever something that it read has changed."""

import asyncio
from collections.abc import AsyncGenerator, Iterator
from contextlib import contextmanager
from typing import Any

import msgspec

from api.answers import Answer, Result
from api.changes import POLL_SECONDS, Changes, Watch
from api.documents import Document, Request
from api.readers import Readers
from sql.errors import Unavailable


class Streams:
    """Nothing is queued for a subscriber, so one that stalls holds up nobody and uses no more memory."""

    def __init__(self, readers: Readers, changes: Changes) -> None:
        self._readers, self._changes = readers, changes
        self._shared: dict[bytes, _Shared] = {}

    async def states(self, request: Request, document: Document) -> AsyncGenerator[Result]:
        """All subscribers to one request share its executions."""
        key = msgspec.json.encode(request)
        if (shared := self._shared.get(key)) is None:
            shared = self._shared[key] = _Shared()
            shared.task = asyncio.create_task(self._keep_current(shared, request, document))
        shared.subscribers += 1
        try:
            await shared.refreshed()
            sent = None
            while True:
                if (result := shared.result) is sent or result is None:
                    await shared.changed.wait()
                else:
                    sent = result
                    yield result
        finally:
            shared.subscribers -= 1
            if not shared.subscribers:
                shared.task.cancel()
                del self._shared[key]

    async def _keep_current(self, shared: _Shared, request: Request, document: Document) -> None:
        with self._watching(shared.watch):
            while True:
                round_done, shared.next_round = shared.next_round, asyncio.Event()
                shared.watch.stale.clear()
                [result] = (await self._read(shared.watch, request, document)).results
                if result != shared.result:
                    shared.result = result
                    shared.changed.set()
                    shared.changed = asyncio.Event()
                round_done.set()
                await shared.watch.stale.wait()

    async def events(self, request: Request, document: Document) -> AsyncGenerator[Result]:
        memory = None
        with self._watching(watch := Watch()):
            while True:
                watch.stale.clear()
                answer = await self._read(watch, request, document, memory)
                memory = answer.memory
                for result in answer.results:
                    yield result
                if not answer.results:
                    await watch.stale.wait()

    @contextmanager
    def _watching(self, watch: Watch) -> Iterator[None]:
        self._changes.watches.add(watch)
        try:
            yield
        finally:
            self._changes.watches.discard(watch)

    async def _read(self, watch: Watch, request: Request, document: Document, memory: Any = None) -> Answer:
        """Waits out the database's absence, so that subscribers stay connected."""
        while True:
            watch.start_reading()
            try:
                answer = await self._readers.answer(request, document, memory)
            except Unavailable:
                await asyncio.sleep(POLL_SECONDS)
            else:
                watch.has_read(answer.topics)
                return answer


class _Shared:
    task: asyncio.Task[None]

    def __init__(self) -> None:
        self.watch = Watch()
        self.subscribers = 0
        self.result: Result | None = None
        self.changed = asyncio.Event()
        self.next_round = asyncio.Event()

    async def refreshed(self) -> None:
        """A newcomer must not get a state older than one that a query has just shown it."""
        self.watch.stale.set()
        await self.next_round.wait()
