"""A node over HTTP, with the faults that real ones have."""

import random
import threading
import time
from collections import deque
from contextlib import suppress
from enum import Enum, auto
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Self

import msgspec

from devnet import rpc
from devnet.chain import Chain
from devnet.rpc import Call, Rpc

_decode = msgspec.json.Decoder(list[Call] | Call).decode


class Fault(Enum):
    NULL_BLOCK = auto()
    TOO_LARGE = auto()
    RATE_LIMITED = auto()
    SERVER_ERROR = auto()
    HTML = auto()
    CUT_OFF = auto()
    ONE_ERROR = auto()
    SHUFFLED = auto()
    HANG = auto()


class Node(ThreadingHTTPServer):
    """Serves while it is entered as a context manager."""

    request_queue_size = 128

    def __init__(self, chain: Chain, port: int = 0, host: str = "127.0.0.1") -> None:
        super().__init__((host, port), _Handler)
        self.url = f"http://{host}:{self.server_port}"
        self.rpc = Rpc(chain)
        self.batch_limit = 50
        self.latency = 0.0
        self.down = False
        self.retry_after = 1
        self.hang_seconds = 30.0
        # Each request for blocks takes the next of these.
        self.faults: deque[Fault] = deque()
        # When each of the latest requests came, and how many calls it held.
        self.requests: deque[tuple[float, int]] = deque(maxlen=10_000)

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.down = True
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Node

    def log_message(self, format: str, *arguments: object) -> None:
        pass

    def handle(self) -> None:
        with suppress(ConnectionError):
            super().handle()

    def do_OPTIONS(self) -> None:
        self._send(204, b"")

    def do_POST(self) -> None:
        node = self.server
        try:
            request = _decode(self.rfile.read(int(self.headers["Content-Length"] or 0)))
        except ValueError as error:
            return self._send(200, rpc.error(None, -32700, f"Parse error: {error}"))
        calls = request if isinstance(request, list) else [request]
        node.requests.append((time.monotonic(), len(calls)))
        if node.down:
            self.close_connection = True
            return None
        if node.latency:
            time.sleep(node.latency)
        if len(calls) > node.batch_limit:
            return self._send(
                200, rpc.error(None, 1600, f"Batch size is over the limit of {node.batch_limit}")
            )
        fault = None
        if calls and calls[0].method.endswith("get_block"):
            with suppress(IndexError):
                fault = node.faults.popleft()
        return self._answer(calls, fault, batch=isinstance(request, list))

    def _answer(self, calls: list[Call], fault: Fault | None, *, batch: bool) -> None:
        answers = [self.server.rpc.answer(call) for call in calls]
        match fault:
            case Fault.TOO_LARGE:
                return self._send(413, b"<h1>413 Request Entity Too Large</h1>")
            case Fault.RATE_LIMITED:
                return self._send(429, b"Too many requests", {"Retry-After": self.server.retry_after})
            case Fault.SERVER_ERROR:
                return self._send(502, b"<h1>502 Bad Gateway</h1>")
            case Fault.HTML:
                return self._send(200, b"<html>Checking your browser</html>")
            case Fault.ONE_ERROR:
                return self._send(200, rpc.error(None, 1100, "Bad or missing upstream response"))
            case Fault.NULL_BLOCK:
                answers[len(calls) // 2] = rpc.result(calls[len(calls) // 2].id, None)
            case Fault.SHUFFLED:
                random.Random(len(calls)).shuffle(answers)
            case Fault.HANG:
                time.sleep(self.server.hang_seconds)
        body = b"[%s]" % b",".join(answers) if batch else answers[0]
        if fault is Fault.CUT_OFF:
            self.close_connection = True
            return self._send(200, body[: len(body) // 2], {"Content-Length": len(body)})
        return self._send(200, body)

    def _send(self, status: int, body: bytes, extra: dict[str, object] | None = None) -> None:
        self.send_response_only(status)
        headers: dict[str, object] = {
            "Content-Type": "application/json",
            "Content-Length": len(body),
            "Access-Control-Allow-Origin": "*",
            "Access-Control-Allow-Headers": "*",
        }
        for name, value in (headers | (extra or {})).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)
