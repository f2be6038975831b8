"""Serves the application on a socket."""

import gc
import resource

import uvicorn

from api.app import create_app
from api.limits import MAX_BODY_BYTES, MAX_SOCKETS

KEEP_ALIVE_SECONDS = 20


def create_server(url: str) -> uvicorn.Server:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 2 * MAX_SOCKETS if hard == resource.RLIM_INFINITY else min(2 * MAX_SOCKETS, hard)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
    config = uvicorn.Config(
        create_app(url),
        loop="uvloop",
        http="httptools",
        ws="websockets-sansio",
        ws_max_size=MAX_BODY_BYTES,
        ws_ping_interval=KEEP_ALIVE_SECONDS,
        ws_ping_timeout=KEEP_ALIVE_SECONDS,
        # Compressing one update again for each of its readers would cost more than all the rest.
        ws_per_message_deflate=False,
        lifespan="on",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=1,
    )
    # The schema lives for ever, so the collector need not walk it.
    gc.freeze()
    return uvicorn.Server(config)
