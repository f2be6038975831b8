"""The HTTP application."""

import asyncio
import logging
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any, cast

import msgspec
import psycopg
from cross_web import HTTPException
from fastapi import FastAPI, Request, Response
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4
from starlette.background import BackgroundTask
from starlette.routing import Route, WebSocketRoute
from starlette.types import ASGIApp, Scope
from strawberry.asgi import GraphQL
from strawberry.subscriptions import GRAPHQL_SSE_PROTOCOL, GRAPHQL_TRANSPORT_WS_PROTOCOL

from api import metrics
from api.front import Front
from api.limits import MAX_SUBSCRIPTIONS
from api.readers import READ_ONLY
from api.schema import Schema
from api.status import read_status
from sql.database import connect

logger = logging.getLogger(__name__)

WEB = Path(__file__).parent / "web"
# Were markup from the chain ever to reach the page, it could run nothing and load nothing.
PAGE_HEADERS = {"content-security-policy": "default-src 'self'; base-uri 'none'", "cache-control": "no-cache"}


class _Transports(GraphQL[Any, None]):
    """Queries by GET, graphql-transport-ws and server-sent events."""

    def encode_json(self, data: object) -> str:
        return msgspec.json.encode(data).decode()

    def decode_json(self, data: str | bytes) -> object:
        return msgspec.json.decode(data)

    def parse_json(self, data: str | bytes) -> Any:
        try:
            return self.decode_json(data)
        except (ValueError, RecursionError) as error:
            raise HTTPException(400, f"The request is not valid JSON: {error}") from None

    async def _create_streaming_response(
        self, request: Any, result: Any, *rest: Any, **named: Any
    ) -> Response:
        response: Any = await super()._create_streaming_response(request, result, *rest, **named)

        # Where a reader goes in the middle of a write, the libraries leave this to the garbage collector.
        async def release() -> None:
            await response.body_iterator.aclose()
            await result.aclose()

        response.background = BackgroundTask(release)
        return cast(Response, response)

    async def render_graphql_ide(self, request: Request) -> Response:
        return FileResponse(WEB / "explorer.html", headers=PAGE_HEADERS)


class _Pages(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers.update(PAGE_HEADERS)
        return response


def create_app(url: str) -> ASGIApp:
    schema = Schema(url)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        watcher = asyncio.create_task(schema.changes.run())
        watcher.add_done_callback(_exit_if_failed)
        yield
        watcher.cancel()
        with suppress(asyncio.CancelledError):
            await watcher
        schema.readers.close()
        schema.stream_readers.close()

    app = FastAPI(lifespan=lifespan, openapi_url=None)
    app.add_middleware(
        CORSMiddleware, allow_origins=["*"], allow_methods=["GET", "POST"], allow_headers=["*"]
    )
    transports = _Transports(
        schema,
        subscription_protocols=[GRAPHQL_TRANSPORT_WS_PROTOCOL, GRAPHQL_SSE_PROTOCOL],
        max_subscriptions_per_connection=MAX_SUBSCRIPTIONS,
        allowed_origins=["*"],
    )
    app.router.routes += [Route("/graphql", transports), WebSocketRoute("/graphql", transports)]

    @app.get("/health")
    async def health() -> dict[str, bool]:
        return {"alive": True}

    @app.get("/ready")
    def ready() -> Response:
        try:
            with connect(url, "api", **READ_ONLY) as connection:
                status = msgspec.structs.asdict(read_status(connection))
        except psycopg.OperationalError:
            status = {"ready": False, "problems": ["The database cannot be reached."]}
        return Response(
            msgspec.json.encode(status), 200 if status["ready"] else 503, media_type="application/json"
        )

    @app.get("/metrics")
    def prometheus() -> Response:
        return Response(metrics.exposition(url), media_type=CONTENT_TYPE_PLAIN_0_0_4)

    app.router.routes.append(Route("/{path:path}", _Pages(directory=WEB, html=True)))
    return Front(app, schema)


def _exit_if_failed(watcher: asyncio.Task[None]) -> None:
    """Without it every subscription would fall silent, which is worse than stopping."""
    if not watcher.cancelled():
        logger.critical("Cannot watch the database for changes.", exc_info=watcher.exception())
        os._exit(1)
