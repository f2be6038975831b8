"""Simulated nodes in a process of their own, so that they share no GIL with what is measured."""

import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing import get_context
from multiprocessing.managers import BaseManager

from bench.history import ComputedChain, History, recorded_traffic
from devnet.chain import Transaction
from devnet.node import Node
from indexer.log.records import GameOperation

NO_GAMES = History(0)


class Nodes:
    """Times are `time.monotonic()`, which all processes of a machine share."""

    def __init__(
        self, history: History, head: int, traffic: list[tuple[Transaction, ...]], count: int, latency: float
    ) -> None:
        self._chain = ComputedChain(history, head, traffic)
        self._nodes = [Node(self._chain).__enter__() for _ in range(count)]
        for node in self._nodes:
            node.latency, node.requests = latency, deque()

    def urls(self) -> list[str]:
        return [node.url for node in self._nodes]

    def add_block(self, operations: list[GameOperation]) -> float:
        """Returns when it became available."""
        self._chain.add(operations)
        return time.monotonic()

    def head(self) -> int:
        return self._chain.head.number

    def requests_between(self, node: int, start: float, end: float) -> int:
        return sum(start <= at < end for at, _ in self._nodes[node].requests.copy())

    def first_batch_at(self) -> float:
        return min(at for node in self._nodes for at, calls in node.requests.copy() if calls > 2)


class _Manager(BaseManager):
    pass


_Manager.register("Nodes", Nodes)


@contextmanager
def simulated_nodes(
    head: int, history: History = NO_GAMES, *, traffic: bool = False, count: int = 1, latency: float = 0
) -> Iterator[Nodes]:
    """With `traffic`, each block also holds the transactions of a recorded one."""
    recorded = recorded_traffic() if traffic else []
    with _Manager(ctx=get_context("spawn")) as manager:
        yield manager.Nodes(history, head, recorded, count, latency)  # type: ignore[attr-defined]


def node_options(nodes: Nodes) -> list[str]:
    return [word for url in nodes.urls() for word in ("--node", url)]
