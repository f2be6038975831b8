"""Thousands of subscribers in one thread. They parse nothing while the clock runs."""

import selectors
import socket
import time
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from itertools import batched
from typing import Any

import msgspec
from websockets.client import ClientProtocol
from websockets.frames import Frame, Opcode
from websockets.typing import Subprotocol
from websockets.uri import parse_uri

from bench.run import check

# More than a ping and less than any update.
UPDATE_BYTES = 100


class Subscriber:
    def __init__(self, port: int) -> None:
        self.socket = socket.create_connection(("127.0.0.1", port), timeout=60)
        self.unparsed = b""
        self._messages: deque[Any] = deque()
        self._protocol = ClientProtocol(
            parse_uri(f"ws://127.0.0.1:{port}/graphql"), subprotocols=[Subprotocol("graphql-transport-ws")]
        )
        self._protocol.send_request(self._protocol.connect())
        self._flush()

    def close(self) -> None:
        self.socket.close()

    def _flush(self) -> None:
        for data in self._protocol.data_to_send():
            self.socket.sendall(data)

    def read(self) -> None:
        check(data := self.socket.recv(65_536), "the server closed a socket")
        self.unparsed += data

    def parse(self) -> None:
        if not self.unparsed:
            self.read()
        self._protocol.receive_data(self.unparsed)
        self.unparsed = b""
        for event in self._protocol.events_received():
            if isinstance(event, Frame) and event.opcode is Opcode.TEXT:
                self._messages.append(msgspec.json.decode(event.data))
        self._flush()

    def send(self, **message: object) -> None:
        self._protocol.send_text(msgspec.json.encode(message))
        self._flush()

    def message(self) -> Any:
        while not self._messages:
            self.parse()
        return self._messages.popleft()

    def update(self) -> Any:
        message = self.message()
        check(message["type"] == "next" and "errors" not in message["payload"], f"a subscriber got {message}")
        return message["payload"]["data"]


class Audience:
    def __init__(self, selector: selectors.BaseSelector) -> None:
        self._subscribers: list[Subscriber] = []
        self._selector = selector

    def admit(self, subscribers: list[Subscriber]) -> None:
        self._subscribers += subscribers
        for subscriber in subscribers:
            self._selector.register(subscriber.socket, selectors.EVENT_READ, subscriber)
        # Those who came first must answer pings while the rest arrive.
        for key, _ in self._selector.select(0):
            key.data.parse()

    def next_update(self) -> tuple[Any, list[float]]:
        """The update, which must be the same for all, and when each got it."""
        arrived: dict[Subscriber, float] = {}
        deadline = time.monotonic() + 60
        while len(arrived) < len(self._subscribers):
            check(time.monotonic() < deadline, f"only {len(arrived)} subscribers got the update")
            for key, _ in self._selector.select(1):
                key.data.read()
                if len(key.data.unparsed) > UPDATE_BYTES:
                    arrived[key.data] = time.monotonic()
        first, *others = [subscriber.update() for subscriber in self._subscribers]
        check(all(other == first for other in others), "subscribers got different updates")
        return first, list(arrived.values())


@contextmanager
def audience(
    port: int, count: int, query: str, variables: dict[str, object], *, events: bool = False
) -> Iterator[Audience]:
    """Each subscriber has had the first state, unless the subscription gives events."""
    with ExitStack() as stack:
        watchers = Audience(stack.enter_context(selectors.DefaultSelector()))
        for places in batched(range(count), 250, strict=False):
            some = [stack.enter_context(closing(Subscriber(port))) for _ in places]
            for subscriber in some:
                subscriber.parse()
                subscriber.send(type="connection_init")
            for subscriber in some:
                check(subscriber.message()["type"] == "connection_ack", "a socket was refused")
                subscriber.send(type="subscribe", id="1", payload={"query": query, "variables": variables})
            for subscriber in () if events else some:
                subscriber.update()
            watchers.admit(some)
        yield watchers
