"""Threads that answer requests, each on a connection that cannot write."""

import asyncio
import logging
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any

import psycopg
from graphql import GraphQLError, GraphQLSchema, OperationType

from api.answers import Answer, answer_on, failure
from api.documents import Document, Invalid, Request, prepare
from api.limits import MAX_SECONDS
from api.snapshot import Snapshot
from sql.database import Connection, connect, first_line
from sql.errors import Unavailable
from sql.projection import VERSION, Progress, begin_snapshot

logger = logging.getLogger(__name__)

THREADS = 4
READ_ONLY = {"default_transaction_read_only": "on", "statement_timeout": f"{MAX_SECONDS}s"}
# An open transaction holds up a rebuild's swap.
SHARE_SECONDS = 0.05


class _Session:
    """Requests that were waiting when its transaction began share that, which saves two round trips each."""

    def __init__(self, url: str) -> None:
        self._url = url
        self._connection: Connection | None = None
        self._progress: Progress | None = None
        self._began = 0.0

    def snapshot(self, asked_at: float, memory: Any) -> Snapshot:
        if not asked_at < self._began > time.monotonic() - SHARE_SECONDS:
            self.end()
        if self._connection is None:
            self._connection = connect(self._url, "api", **READ_ONLY)
        if self._progress is None:
            self._began = time.monotonic()
            self._progress = begin_snapshot(self._connection)
        if self._progress.version != VERSION:
            raise Unavailable("The tables are being rebuilt for this release. Try again shortly.")
        return Snapshot(self._connection, self._progress, memory)

    def end(self) -> None:
        if self._connection and self._progress:
            # Not ROLLBACK, after which psycopg forgets its prepared statements.
            with suppress(psycopg.OperationalError):
                self._connection.execute("COMMIT", prepare=False)
        self._progress = None

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = self._progress = None


class Readers:
    def __init__(self, url: str, schema: GraphQLSchema) -> None:
        self._url, self._schema = url, schema
        self._threads = ThreadPoolExecutor(THREADS, "reader")
        self._sessions: dict[int, _Session] = {}
        self._jobs: deque[tuple[Callable[[_Session], Any], asyncio.Future[Any]]] = deque()
        self._working = 0
        self._lock = threading.Lock()

    def close(self) -> None:
        self._jobs.clear()
        self._threads.shutdown()
        for session in self._sessions.values():
            session.close()

    async def prepare(self, request: Request) -> Document:
        return await self._run(lambda _: prepare(self._schema, request))

    async def answer(self, request: Request, document: Document | None = None, memory: Any = None) -> Answer:
        """With no `document`, the request must be a query. Raises Unavailable."""
        asked_at = time.monotonic()
        return await self._run(lambda session: self._answer(session, asked_at, request, document, memory))

    async def _run[T](self, job: Callable[[_Session], T]) -> T:
        future: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        with self._lock:
            self._jobs.append((job, future))
            if self._working < THREADS:
                self._working += 1
                self._threads.submit(self._work)
        return await future

    def _work(self) -> None:
        session = self._sessions.setdefault(threading.get_ident(), _Session(self._url))
        while True:
            with self._lock:
                if not self._jobs:
                    self._working -= 1
                    break
                job, future = self._jobs.popleft()
            if future.cancelled():
                continue
            try:
                settle = partial(future.set_result, job(session))
            except Exception as error:
                session.close()
                settle = partial(future.set_exception, error)
            future.get_loop().call_soon_threadsafe(_unless_cancelled, future, settle)
        session.end()

    def _answer(
        self, session: _Session, asked_at: float, request: Request, document: Document | None, memory: Any
    ) -> Answer:
        if document is None:
            try:
                document = prepare(self._schema, request)
            except Invalid as invalid:
                return Answer([failure(*invalid.errors)])
            if document.operation.operation is OperationType.SUBSCRIPTION:
                hint = "A subscription needs a WebSocket, or the header `Accept: text/event-stream`."
                return Answer([failure(GraphQLError(hint))])
        # The first try may find a connection that a restart of Postgres has left dead.
        for _ in range(2):
            try:
                answer = answer_on(session.snapshot(asked_at, memory), self._schema, request, document)
            except psycopg.OperationalError as error:
                trouble = first_line(error)
                session.close()
            else:
                # A failed statement spoils its transaction.
                if answer.results and answer.results[-1].errors:
                    session.end()
                return answer
        logger.debug("Cannot read the database: %s", trouble)
        raise Unavailable("The database cannot be reached. Try again shortly.")


def _unless_cancelled(future: asyncio.Future[Any], settle: Callable[[], None]) -> None:
    if not future.cancelled():
        settle()
