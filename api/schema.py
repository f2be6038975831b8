"""The schema, as Strawberry's transports call it."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Any, cast

import strawberry
from graphql import GraphQLError, GraphQLSchema, OperationType
from strawberry.schema.config import StrawberryConfig
from strawberry.types.execution import ExecutionResult, PreExecutionError

from api import metrics
from api.answers import Result, failure, gives_events
from api.changes import Changes
from api.documents import Invalid, Request
from api.readers import Readers
from api.roots import Query, Subscription
from api.streams import Streams
from api.types.basics import DATE_TIME, UINT32, DateTime, UInt32
from sql.errors import Unavailable


class Schema(strawberry.Schema):
    def __init__(self, url: str) -> None:
        super().__init__(
            Query,
            subscription=Subscription,
            config=StrawberryConfig(scalar_map={DateTime: DATE_TIME, UInt32: UINT32}),
        )
        self.changes = Changes(url)
        self.readers = Readers(url, self.core)
        # Threads of their own, so that slow queries never delay an alert.
        self.stream_readers = Readers(url, self.core)
        self._streams = Streams(self.stream_readers, self.changes)

    @property
    def core(self) -> GraphQLSchema:
        return self._schema

    async def execute(  # type: ignore[override]
        self, query: str | None, variable_values: dict[str, Any] | None, operation_name: str | None, **_: Any
    ) -> ExecutionResult:
        return _for_transport(await self._query(Request(query or "", variable_values, operation_name)))

    async def stream(  # type: ignore[override]
        self, query: str | None, variable_values: dict[str, Any] | None, operation_name: str | None, **_: Any
    ) -> AsyncGenerator[ExecutionResult]:
        return self._results(Request(query or "", variable_values, operation_name))

    async def _query(self, request: Request) -> Result:
        try:
            return (await self.readers.answer(request)).results[0]
        except Unavailable as error:
            return failure(GraphQLError(str(error)))

    async def _results(self, request: Request) -> AsyncGenerator[ExecutionResult]:
        try:
            document = await self.readers.prepare(request)
        except Invalid as invalid:
            yield PreExecutionError(data=None, errors=invalid.errors)
            return
        if document.operation.operation is not OperationType.SUBSCRIPTION:
            yield _for_transport(await self._query(request))
            return
        follow = self._streams.events if gives_events(document) else self._streams.states
        with metrics.SUBSCRIBERS.track_inprogress():
            async with aclosing(follow(request, document)) as results:
                async for result in results:
                    if result.errors:
                        yield PreExecutionError(data=None, errors=result.errors)
                        return
                    yield _for_transport(result)


def _for_transport(result: Result) -> ExecutionResult:
    # Transports only pass `data` on to `encode_json`, which splices the bytes in.
    return ExecutionResult(data=cast(dict[str, Any], result.data), errors=result.errors or None)


if __name__ == "__main__":
    print(Schema(""))
