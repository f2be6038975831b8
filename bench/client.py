"""A GraphQL client that accepts no error."""

import time
from collections.abc import Mapping
from itertools import count
from statistics import median
from typing import Any

import msgspec
import requests

from bench.run import check
from tests.support.broker import free_port

_serial = count()


def body(query: str, variables: Mapping[str, object]) -> bytes:
    return msgspec.json.encode({"query": query, "variables": variables})


def unique(variables: Mapping[str, object]) -> dict[str, object]:
    """With one more variable, which no query reads, so that no kept answer matches."""
    return {**variables, "serial": next(_serial)}


def loopback_session() -> requests.Session:
    session = requests.Session()
    # A proxy named in the environment would take the load off this machine.
    session.trust_env = False
    session.headers["Content-Type"] = "application/json"
    return session


class Client:
    """With no port it picks a free one, for a server that is about to start."""

    def __init__(self, port: int = 0) -> None:
        self.port = port or free_port()
        self.address = f"http://127.0.0.1:{self.port}"
        self.url = f"{self.address}/graphql"
        self._session = loopback_session()

    def ask(self, query: str, variables: Mapping[str, object] | None = None) -> Any:
        response = self._session.post(self.url, body(query, variables or {}), timeout=60)
        answer = msgspec.json.decode(response.content)
        check(response.ok and "errors" not in answer, f"{query} got {response.text[:500]}")
        return answer["data"]

    def milliseconds(self, query: str, variables: Mapping[str, object], rounds: int) -> float:
        """The median of uncached answers, after one to warm up."""
        seconds = []
        for _ in range(rounds + 1):
            start = time.perf_counter()
            data = self.ask(query, unique(variables))
            seconds.append(time.perf_counter() - start)
            check(None not in data.values(), f"{query} found nothing")
        return 1000 * median(seconds[1:])

    def answers(self, query: str = "{ __typename }") -> Any:
        """None while the server is not listening."""
        try:
            return self.ask(query)
        except requests.ConnectionError:
            return None

    def block(self) -> int:
        data = self.answers("{ sync { block } }")
        return (data and data["sync"]["block"]) or 0

    def scheduled_block(self) -> int:
        return self._session.get(f"{self.address}/ready").json()["stages"]["scheduler"]["block"] or 0

    def game_ids(self, wanted: Mapping[str, object], first: int, order: str = "NEWEST") -> list[str]:
        query = """query($filter: GameFilter, $first: Int!, $order: GameOrder!) {
            games(filter: $filter, first: $first, orderBy: $order) { nodes { id } } }"""
        found = self.ask(query, {"filter": wanted, "first": first, "order": order})
        return [game["id"] for game in found["games"]["nodes"]]

    def game_count(self) -> int:
        return int(self.ask("{ games { totalCount } }")["games"]["totalCount"])
