"""Ahead of FastAPI: limits on bodies and sockets, and POSTed queries, whose answers are kept as bytes."""

import time
from collections import OrderedDict

import msgspec
from graphql import GraphQLError
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from api import limits, metrics
from api.answers import failure
from api.documents import Request
from api.schema import Schema
from api.snapshot import FEED, WALL_CLOCK
from sql.errors import Unavailable
from sql.projection import Progress

CACHE_BYTES = 64 << 20
# What an entry costs beyond its bytes.
_ENTRY_BYTES = 1024

_HEADERS = [(b"content-type", b"application/json"), (b"access-control-allow-origin", b"*")]
_decode = msgspec.json.Decoder(Request).decode


class Front:
    def __init__(self, app: ASGIApp, schema: Schema) -> None:
        self._app, self._schema = app, schema
        self._cache: OrderedDict[bytes, tuple[Progress, bytes]] = OrderedDict()
        self._cached_bytes = self._sockets = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or scope["path"] != "/graphql":
            return await self._app(scope, receive, send)
        streams = scope["type"] == "websocket" or any(
            name == b"accept" and b"text/event-stream" in value for name, value in scope["headers"]
        )
        if scope.get("method") == "POST":
            if (body := await _read_body(receive)) is None:
                return await _refuse(send, 413, f"The request is larger than {limits.MAX_BODY_BYTES} bytes.")
            if not streams:
                return await self._query(body, send)
            receive = _replaying(body, receive)
        if not streams:
            with metrics.REQUEST_SECONDS.time():
                return await self._app(scope, receive, send)
        if self._sockets >= limits.MAX_SOCKETS:
            return await _refuse_socket(scope, send)
        self._sockets += 1
        try:
            return await self._app(scope, receive, send)
        finally:
            self._sockets -= 1

    async def _query(self, body: bytes, send: Send) -> None:
        start = time.perf_counter()
        # Postgres is asked on every hit, so no process ever answers older than another just did.
        if (entry := self._cache.get(body)) and entry[0] == await self._schema.changes.progress():
            await _respond(send, 200, entry[1])
        else:
            await self._execute(body, send)
        metrics.REQUEST_SECONDS.observe(time.perf_counter() - start)

    async def _execute(self, body: bytes, send: Send) -> None:
        try:
            request = _decode(body.removeprefix(b"\xef\xbb\xbf"))
        except (ValueError, RecursionError) as error:
            return await _refuse(send, 400, f'The body must be JSON, such as {{"query": "..."}}. {error}')
        try:
            answer = await self._schema.readers.answer(request)
        except Unavailable as error:
            return await _refuse(send, 503, str(error))
        encoded = answer.results[0].encode()
        if answer.progress and not answer.results[0].errors and answer.topics.isdisjoint((FEED, WALL_CLOCK)):
            self._keep(body, answer.progress, encoded)
        return await _respond(send, 200, encoded)

    def _keep(self, body: bytes, progress: Progress, encoded: bytes) -> None:
        if body in self._cache:
            self._forget(body)
        self._cache[body] = progress, encoded
        self._cached_bytes += len(body) + len(encoded) + _ENTRY_BYTES
        while self._cached_bytes > CACHE_BYTES:
            self._forget(next(iter(self._cache)))

    def _forget(self, body: bytes) -> None:
        self._cached_bytes -= len(body) + len(self._cache.pop(body)[1]) + _ENTRY_BYTES


async def _read_body(receive: Receive) -> bytes | None:
    body = b""
    while True:
        message = await receive()
        body += bytes(message.get("body", b""))
        if len(body) > limits.MAX_BODY_BYTES:
            return None
        if not message.get("more_body"):
            return body


def _replaying(body: bytes, receive: Receive) -> Receive:
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay


async def _respond(send: Send, status: int, body: bytes) -> None:
    headers = [*_HEADERS, (b"content-length", b"%d" % len(body))]
    await send({"type": "http.response.start", "status": status, "headers": headers})
    await send({"type": "http.response.body", "body": body})


async def _refuse(send: Send, status: int, message: str) -> None:
    await _respond(send, status, failure(GraphQLError(message)).encode())


async def _refuse_socket(scope: Scope, send: Send) -> None:
    reason = f"This server holds its limit of {limits.MAX_SOCKETS} sockets. Try again later."
    if scope["type"] == "http":
        return await _refuse(send, 503, reason)
    # Accepted first, since a browser shows a close frame's reason but not a refused handshake's.
    await send({"type": "websocket.accept", "subprotocol": next(iter(scope["subprotocols"]), None)})
    return await send({"type": "websocket.close", "code": 1013, "reason": reason})
