"""What we know of one node, and how hard we may ask it."""

import time
from typing import Any
from urllib.parse import urlsplit

from indexer.log.records import STEEM
from indexer.replies import Properties
from indexer.rpc import NodeError, Rpc, TooLarge

# The most that jussi takes.
MAX_BATCH = 50
# As many connections as a browser opens to one host. We start lower, and halve at any trouble.
MAX_IN_FLIGHT = 6
FIRST_PAUSE_SECONDS = 0.05
MAX_PAUSE_SECONDS = 5
MAX_RETRY_AFTER_SECONDS = 600


def label(url: str) -> str:
    """Without the credentials and path, which may be secret."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"


class Node:
    def __init__(self, url: str, name: str, max_in_flight: int) -> None:
        self.rpc = Rpc(url)
        self.name = name
        self.chain: str | None = None
        self.head: Properties | None = None
        self.head_read_at = 0.0
        # Why it is never asked again.
        self.dropped: str | None = None
        self.batch = self._batch_ceiling = MAX_BATCH
        self._max_in_flight = max_in_flight
        self.slots = min(2.0, max_in_flight)
        self.in_flight = 0
        self.resume_at = 0.0
        self.failures_in_a_row = 0
        self.last_error = "no answer yet"
        self.requests = self.errors = 0
        self.seconds = 0.0

    @property
    def height(self) -> int:
        return self.head.head_block_number if self.head else -1

    @property
    def ready(self) -> bool:
        return not self.dropped and time.monotonic() >= self.resume_at

    def read_head(self) -> None:
        if self.chain is None:
            config = self.rpc.call("get_config", [], dict[str, Any])
            if "HIVE_CHAIN_ID" in config:
                return self.drop("it is a Hive node, not Steem")
            if config.get("STEEM_CHAIN_ID") != "0" * 64:
                return self.drop("its chain id is not Steem's")
            self.chain = f"devnet {config['DEVNET_ID']}" if "DEVNET_ID" in config else STEEM
        self.head = self.rpc.call("get_dynamic_global_properties", [], Properties)
        self.head_read_at = time.monotonic()
        return None

    def drop(self, reason: str) -> None:
        self.dropped, self.head = reason, None

    def succeeded(self, seconds: float, blocks: int) -> None:
        self.requests += 1
        self.seconds += seconds
        # A node that tells its head but gives no blocks must keep backing off.
        self.failures_in_a_row = 0 if blocks else max(self.failures_in_a_row - 1, 0)
        if blocks >= self.batch:
            self.batch = min(self.batch + 1 + self.batch // 4, self._batch_ceiling)
            self.slots = min(self.slots + 0.5, self._max_in_flight)

    def failed(self, seconds: float, blocks: int, error: NodeError) -> None:
        self.requests += 1
        self.errors += 1
        self.seconds += seconds
        self.last_error = str(error)
        # Many nodes do not say why a batch failed, so any failure shrinks it.
        if blocks > 1:
            self.batch = min(self.batch, blocks // 2)
            if isinstance(error, TooLarge):
                self._batch_ceiling = min(self._batch_ceiling, blocks - 1)
                return
        self.slots = max(self.slots / 2, 1)
        pause = min(FIRST_PAUSE_SECONDS * 2 ** min(self.failures_in_a_row, 10), MAX_PAUSE_SECONDS)
        pause = max(pause, min(error.retry_after, MAX_RETRY_AFTER_SECONDS))
        self.resume_at = max(self.resume_at, time.monotonic() + pause)
        self.failures_in_a_row += 1

    def report(self) -> dict[str, object]:
        return {
            "name": self.name,
            "head_block": self.head and self.height,
            "requests": self.requests,
            "errors": self.errors,
            "seconds": self.seconds,
            "trouble": self.dropped or (self.last_error if self.failures_in_a_row or not self.head else None),
        }
