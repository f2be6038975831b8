"""JSON-RPC to one node, over beem's transport."""

import threading
from contextlib import suppress
from typing import Any

import msgspec
import requests
from beemapi.exceptions import UnauthorizedError
from beemapi.noderpc import NodeRPC
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from indexer import replies
from indexer.replies import ChainBlock, Reply

TIMEOUT_SECONDS = 10
BATCH_TOO_LARGE = 1600


class NodeError(Exception):
    """Its text never holds the URL, which may hold a key."""

    def __init__(self, reason: str, *, retry_after: float = 0) -> None:
        super().__init__(reason)
        self.retry_after = retry_after


class TooLarge(NodeError):
    """The node takes smaller batches only."""


class Rpc:
    def __init__(self, url: str) -> None:
        self._url = url
        self._local = threading.local()

    def call[T](self, method: str, parameters: list[object], result: type[T]) -> T:
        body = self._send(_request(0, method, parameters))
        try:
            reply = replies.decode(body, replies.ANYTHING)
            _raise_error(reply)
            return msgspec.convert(reply.result, result)
        except ValueError as error:
            raise NodeError(f"its answer is not what Steem gives ({error})") from None

    def blocks(self, numbers: range) -> list[ChainBlock]:
        """From the first number up to the first block that the node does not give. Never empty."""
        calls = [_request(number, "get_block", [number]) for number in numbers]
        body = self._send(calls if len(calls) > 1 else calls[0])
        found = []
        try:
            answer = replies.decode(body, replies.BLOCKS)
            by_number = {reply.id: reply for reply in (answer if isinstance(answer, list) else [answer])}
            for number in numbers:
                if (reply := by_number.get(number)) is None or reply.result is None:
                    break
                found.append(replies.chain_block(reply.result))
                if found[-1].header.number != number:
                    raise NodeError(f"it gave another block for {number}")
        except ValueError as error:
            raise NodeError(f"its answer is not what Steem gives ({error})") from None
        if not found:
            for reply in by_number.values():
                _raise_error(reply)
            raise NodeError(f"it has no block {numbers[0]}")
        return found

    def _send(self, payload: object) -> bytes:
        try:
            response = self._transport().request_send(msgspec.json.encode(payload))
            # `content` would read it 10 KB at a time.
            body = b"".join(response.iter_content(1 << 20))
        except UnauthorizedError:
            raise NodeError("HTTP 401") from None
        except requests.Timeout:
            raise NodeError(f"no answer in {TIMEOUT_SECONDS} s") from None
        except requests.exceptions.SSLError:
            raise NodeError("the TLS handshake failed") from None
        except requests.ConnectionError:
            raise NodeError("cannot connect") from None
        except requests.RequestException as error:
            raise NodeError(f"a broken answer ({type(error).__name__})") from None
        if response.status_code == 413:
            raise TooLarge("HTTP 413")
        if response.status_code != 200:
            seconds = 0.0
            with suppress(InvalidHeader):
                seconds = Retry().parse_retry_after(response.headers.get("Retry-After", "0"))
            raise NodeError(f"HTTP {response.status_code}", retry_after=seconds)
        return body

    def _transport(self) -> Any:
        if not hasattr(self._local, "rpc"):
            self._local.rpc = NodeRPC(self._url, disable_chain_detection=True, timeout=TIMEOUT_SECONDS)
            # beem would share one session between all threads.
            session = self._local.rpc.session = requests.Session()
            # Read once: requests would search the environment again for each call.
            found = session.merge_environment_settings(self._url, {}, None, None, None)
            session.proxies, session.verify, session.trust_env = found["proxies"], found["verify"], False
            session.stream = True
        return self._local.rpc


def _request(number: int, method: str, parameters: list[object]) -> dict[str, object]:
    return {"jsonrpc": "2.0", "id": number, "method": f"condenser_api.{method}", "params": parameters}


def _raise_error(reply: Reply[Any]) -> None:
    if error := reply.error:
        kind = TooLarge if error.code == BATCH_TOO_LARGE else NodeError
        raise kind(f"error {error.code} {error.message[:100]!r}")
