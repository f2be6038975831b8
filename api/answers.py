"""Runs a request against one snapshot, on a thread with a connection that cannot write."""

import asyncio
import logging
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeGuard

import msgspec
import psycopg
from graphql import ExecutionResult, GraphQLError, GraphQLSchema, OperationType, execute
from msgspec import Raw, Struct

from api.documents import Document, Invalid, Request, prepare
from api.executor import QuickExecutor
from api.limits import MAX_SECONDS
from api.roots import EVENT_FIELDS
from api.snapshot import TOO_SLOW, NoEvent, Snapshot
from sql.database import Connection, connect, first_line
from sql.errors import Unavailable
from sql.projection import VERSION, Progress

logger = logging.getLogger(__name__)

THREADS = 4
READ_ONLY = {"default_transaction_read_only": "on", "statement_timeout": f"{MAX_SECONDS}s"}


class Result(Struct, frozen=True, omit_defaults=True):
    # Encoded once, however many readers get it.
    data: Raw
    errors: list[GraphQLError] = []

    def encode(self) -> bytes:
        return msgspec.json.encode(self, enc_hook=lambda error: error.formatted)


def failure(*errors: GraphQLError) -> Result:
    return Result(Raw(b"null"), list(errors))


class Answer(Struct, frozen=True):
    """One result; or any number, from a subscription to events."""

    results: list[Result]
    progress: Progress | None = None
    topics: set[str] = set()
    memory: Any = None


def gives_events(document: Document) -> bool:
    subscription = document.operation.operation is OperationType.SUBSCRIPTION
    return subscription and not EVENT_FIELDS.isdisjoint(document.root_fields)


class Readers:
    def __init__(self, url: str, schema: GraphQLSchema) -> None:
        self._url, self._schema = url, schema
        self._threads = ThreadPoolExecutor(THREADS, "reader")
        self._local = threading.local()
        self._connections: set[Connection] = set()

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)
        for connection in self._connections:
            connection.close()

    async def prepare(self, request: Request) -> Document:
        return await asyncio.get_running_loop().run_in_executor(self._threads, prepare, self._schema, request)

    async def answer(self, request: Request, document: Document | None = None, memory: Any = None) -> Answer:
        """With no `document`, the request must be a query. Raises Unavailable."""
        return await asyncio.get_running_loop().run_in_executor(
            self._threads, self._answer, request, document, memory
        )

    def _answer(self, request: Request, document: Document | None, memory: Any) -> Answer:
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
                return self._on_snapshot(request, document, memory)
            except psycopg.OperationalError as error:
                trouble = first_line(error)
                if connection := vars(self._local).pop("connection", None):
                    self._connections.discard(connection)
                    connection.close()
        logger.debug("Cannot read the database: %s", trouble)
        raise Unavailable("The database cannot be reached. Try again shortly.")

    def _on_snapshot(self, request: Request, document: Document, memory: Any) -> Answer:
        if (connection := getattr(self._local, "connection", None)) is None:
            connection = self._local.connection = connect(self._url, "api", **READ_ONLY)
            self._connections.add(connection)
        try:
            snapshot = Snapshot(connection, memory)
            if snapshot.progress.version != VERSION:
                raise Unavailable("The tables are being rebuilt for this release. Try again shortly.")
            results = []
            while result := self._execute(request, document, snapshot):
                results.append(result)
                if result.errors or not gives_events(document):
                    break
            return Answer(results, snapshot.progress, snapshot.topics, snapshot.memory)
        finally:
            # Not ROLLBACK, after which psycopg forgets its prepared statements.
            connection.execute("COMMIT", prepare=False)

    def _execute(self, request: Request, document: Document, snapshot: Snapshot) -> Result | None:
        result = execute(
            self._schema,
            document.node,
            context_value=snapshot,
            variable_values=request.variables,
            operation_name=request.operation_name or None,
            executor_class=QuickExecutor,
            is_awaitable=_never,
            is_async_iterable=_never,
        )
        assert isinstance(result, ExecutionResult)
        errors = result.errors or []
        for cause in (error.original_error for error in errors):
            if isinstance(cause, NoEvent):
                return None
            if isinstance(cause, psycopg.errors.QueryCanceled):
                return failure(GraphQLError(TOO_SLOW))
            if isinstance(cause, psycopg.OperationalError):
                raise cause
        return Result(Raw(msgspec.json.encode(result.data)), [_public(error) for error in errors[:10]])


def _never(_: object) -> TypeGuard[Any]:
    return False


def _public(error: GraphQLError) -> GraphQLError:
    if not error.path or isinstance(error.original_error, GraphQLError | None):
        return error
    logger.error("A resolver failed at %s", error.path, exc_info=error.original_error)
    return GraphQLError("Internal error.", error.nodes, path=error.path)
