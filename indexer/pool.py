"""Shares requests among the nodes."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from itertools import batched

from indexer.node import MAX_BATCH, MAX_IN_FLIGHT, Node, label
from indexer.replies import ChainBlock
from indexer.rpc import TIMEOUT_SECONDS, NodeError
from sql.errors import Refusal, Unavailable

logger = logging.getLogger(__name__)

# The best node is asked for its head at every survey, the others once a block.
SURVEY_SECONDS = 3
# After this long without an answer, a node's word on the head is old news.
HEAD_FRESH_SECONDS = 5
# How long the caller waits for a node before it gets on with other work.
PATIENCE_SECONDS = 0.5


class Run(list[ChainBlock]):
    """Consecutive blocks from one node, which held those up to `irreversible` final before it gave them."""

    node: Node
    irreversible: int


class NodePool:
    def __init__(self, urls: Sequence[str], max_in_flight: int = MAX_IN_FLIGHT) -> None:
        names = [label(url) for url in urls]
        self.nodes = [
            Node(url, name if names.count(name) == 1 else f"{name}#{place}", max_in_flight)
            for place, (url, name) in enumerate(zip(urls, names, strict=True), 1)
        ]
        self.chain: str | None = None
        self._window = len(urls) * max_in_flight + 2
        self._threads = ThreadPoolExecutor(self._window + len(urls), "node")
        self._changed = threading.Condition()
        self._surveys: dict[Node, tuple[float, Future[None]]] = {}
        self._told: set[Node] = set()
        self._closed = False

    def close(self) -> None:
        self._closed = True
        self._threads.shutdown(wait=False, cancel_futures=True)

    def answering(self) -> list[Node]:
        """The highest first."""
        fresh = time.monotonic() - HEAD_FRESH_SECONDS
        nodes = [node for node in self.nodes if self._trusted(node) and node.head_read_at > fresh]
        return sorted(nodes, key=lambda node: (-node.height, node.failures_in_a_row))

    def head_block(self) -> int | None:
        """Also from a node that has since gone quiet: the blocks that it spoke of still exist."""
        return max((node.height for node in self.nodes if self._trusted(node)), default=None)

    def troubles(self) -> str:
        return "; ".join(f"{node.name}: {node.dropped or node.last_error}" for node in self.nodes)

    def _trusted(self, node: Node) -> bool:
        return node.head is not None and not node.dropped and self.chain in (None, node.chain)

    def first_contact(self, *, required: bool = True) -> None:
        """Waits for one node's answer, then briefly for the rest, lest one far behind mislead us."""
        self.survey(patience=0)
        pending = {future for _, future in self._surveys.values()}
        while pending and not self.answering():
            pending = wait(pending, TIMEOUT_SECONDS, FIRST_COMPLETED).not_done
        wait(pending, PATIENCE_SECONDS)
        self._review()
        if required and not self.answering():
            raise Unavailable(f"No node answers. {self.troubles()}")

    def survey(self, patience: float = PATIENCE_SECONDS, *, urgent: bool = True) -> None:
        """Asks for heads, and waits for the best node's answer."""
        now = time.monotonic()
        best = [node for node in self.answering() if node.ready][:1]
        for node in self.nodes:
            asked_at, future = self._surveys.get(node, (0, None))
            due = now > asked_at + SURVEY_SECONDS or (urgent and node in (best or self.nodes))
            if node.ready and (future is None or (future.done() and due)):
                self._surveys[node] = now, self._threads.submit(self._read_head, node)
        wait(
            [future for node, (_, future) in self._surveys.items() if node in (best or self.nodes)], patience
        )
        self._review()

    def _review(self) -> None:
        for _, future in self._surveys.values():
            if future.done():
                future.result()
        for node in self.nodes:
            if self.chain and node.chain not in (None, self.chain):
                node.drop(f"its chain is {node.chain}, but the log is of another chain ({self.chain})")
        if all(node.dropped for node in self.nodes):
            raise Refusal(f"No node can be used. {self.troubles()}")
        for node in self.nodes:
            if node.dropped and node not in self._told:
                logger.error("Dropped %s: %s.", node.name, node.dropped)
                self._told.add(node)

    def _read_head(self, node: Node) -> None:
        with suppress(NodeError):
            self.timed(node, 0, node.read_head)

    def timed[T](self, node: Node, blocks: int, request: Callable[[], T]) -> T:
        start = time.monotonic()
        try:
            answer = request()
        except NodeError as error:
            with self._changed:
                node.failed(time.monotonic() - start, blocks, error)
            raise
        with self._changed:
            node.succeeded(time.monotonic() - start, blocks)
            self._changed.notify_all()
        return answer

    def ask(self, node: Node, numbers: range) -> Run:
        """One request. It may give fewer blocks than asked, but at least the first."""
        numbers = numbers[: node.batch]
        irreversible = head.last_irreversible_block_num if (head := node.head) else 0
        run = Run(self.timed(node, len(numbers), lambda: node.rpc.blocks(numbers)))
        run.node, run.irreversible = node, irreversible
        return run

    def fetch(self, numbers: range, abandoned: Callable[[], bool]) -> list[Run]:
        """From whichever nodes have them, for as long as it takes."""
        runs = []
        while numbers and not abandoned() and not self._closed:
            with self._changed:
                free = [
                    node
                    for node in self.nodes
                    if self._trusted(node) and node.ready and node.height >= numbers[0]
                    if node.in_flight + 1 <= node.slots
                ]
                if not free:
                    self._changed.wait(0.05)
                    continue
                node = min(
                    free, key=lambda node: (node.failures_in_a_row, node.in_flight, -node.head_read_at)
                )
                node.in_flight += 1
            try:
                with suppress(NodeError):
                    runs.append(self.ask(node, numbers[: max(node.height - numbers[0] + 1, 1)]))
                    numbers = numbers[len(runs[-1]) :]
            finally:
                with self._changed:
                    node.in_flight -= 1
                    self._changed.notify()
        return runs

    def stream(self, numbers: range) -> Generator[Run | None]:
        """In order, with many requests in flight. Gives None now and then while the next block is awaited."""
        abandoned = threading.Event()
        window: deque[Future[list[Run]]] = deque()
        parts = batched(numbers, MAX_BATCH, strict=False)
        try:
            while True:
                while len(window) < self._window and (part := next(parts, None)):
                    window.append(
                        self._threads.submit(self.fetch, range(part[0], part[-1] + 1), abandoned.is_set)
                    )
                if not window:
                    return
                if wait([window[0]], PATIENCE_SECONDS).done:
                    yield from window.popleft().result()
                else:
                    yield None
        finally:
            abandoned.set()
