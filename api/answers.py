"""Runs a request against one snapshot."""

import logging
from typing import Any, TypeGuard

import msgspec
import psycopg
from graphql import ExecutionResult, GraphQLError, GraphQLSchema, OperationType, execute
from msgspec import Raw, Struct

from api.documents import Document, Request
from api.executor import QuickExecutor
from api.roots import EVENT_FIELDS
from api.snapshot import TOO_SLOW, NoEvent, Snapshot
from sql.projection import Progress

logger = logging.getLogger(__name__)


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


def answer_on(snapshot: Snapshot, schema: GraphQLSchema, request: Request, document: Document) -> Answer:
    """Raises psycopg's OperationalError."""
    results = []
    while result := _execute(snapshot, schema, request, document):
        results.append(result)
        if result.errors or not gives_events(document):
            break
    return Answer(results, snapshot.progress, snapshot.topics, snapshot.memory)


def _execute(
    snapshot: Snapshot, schema: GraphQLSchema, request: Request, document: Document
) -> Result | None:
    result = execute(
        schema,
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
