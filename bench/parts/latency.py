"""A node makes a block every 3 s, up to 100 ms late at random, and `reversteem run` tells WebSocket
subscribers. Each block holds a move, makes one game claimable, and ends another on its game clock.
Beside it, the browser client's way: asking a node for the game's replies every 15 s.
The first two blocks are not counted. With so few blocks, p99 is the slowest."""

import random
import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from typing import Any

from bench import report
from bench.client import Client, loopback_session
from bench.games import LiveGame, left_to_expire
from bench.logs import each_log, kafka_options
from bench.nodes import Nodes, simulated_nodes
from bench.pages import WATCH
from bench.processes import REVERSTEEM, running
from bench.run import Run, check
from bench.sockets import Audience, audience
from devnet.chain import BLOCK_SECONDS, FIRST_BLOCK
from indexer.log.records import GameOperation

POLL_SECONDS = 15
UNCOUNTED = 2

TIMEOUTS = "subscription { timeouts { kind gameId claim { jsonMetadata } } }"
LOST_ON_TIME = "subscription { lobby(filter: {endReason: TIMEOUT}, first: 1) { nodes { id board } } }"


def measure(run: Run) -> None:
    moves, game = run.amount(40, 5), LiveGame()
    with ExitStack() as stack:
        logs = stack.enter_context(each_log(run))
        # One node for each follower, so that each one's requests can be counted.
        nodes = stack.enter_context(simulated_nodes(FIRST_BLOCK, traffic=True, count=len(logs) + 1))
        nodes.add_block(game.opening)
        for _ in range(60 // BLOCK_SECONDS - 1):
            _add_block(nodes)
        clients = [
            _follow(stack, run, nodes, url, kafka)
            for url, kafka in zip(nodes.urls(), logs.values(), strict=False)
        ]
        # By what is awaited and the node that is asked: the most milliseconds allowed, and the arrivals.
        followers: dict[tuple[str, int], tuple[int, Future[list[float]]]] = {}
        with ThreadPoolExecutor(3 * len(logs) + 1) as pool:
            for node, (log, client) in enumerate(zip(logs, clients, strict=True)):
                for name, query, most in (
                    ("A move", WATCH, 300),
                    ("CLAIMABLE", TIMEOUTS, 1000),
                    ("A game clock's end", LOST_ON_TIME, 1000),
                ):
                    watcher = audience(client.port, 1, query, {"id": game.id}, events=query is TIMEOUTS)
                    listening = pool.submit(_listen, stack.enter_context(watcher), moves)
                    followers[f"{name}, log in {log}", node] = most, listening
            polling = pool.submit(_poll, nodes.urls()[-1], game, moves)
            followers["A move, polling every 15 s", len(logs)] = 0, polling
            made = _play(nodes, game, moves)[UNCOUNTED:]
        rows: list[list[str | float]] = []
        for (name, node), (most, seen) in followers.items():
            delays = [1000 * (then - at) for at, then in zip(made, seen.result()[UNCOUNTED:], strict=True)]
            slowest = report.percentile(delays, 99)
            rate = nodes.requests_between(node, made[0], made[-1]) / (made[-1] - made[0])
            goal = report.target(f"{most:,} ms, 4/s", slowest < most and rate < 4) if most else ""
            rows.append([name, report.percentile(delays, 50), slowest, rate, goal])
    heads = [f"Block to subscriber, {len(made)} blocks", "p50, ms", "p99, ms", "Requests/s", "Target"]
    report.table(heads, rows)


def _add_block(nodes: Nodes, *operations: GameOperation) -> float:
    return nodes.add_block([*operations, *left_to_expire(), *left_to_expire(clockMinutes=1)])


def _follow(stack: ExitStack, run: Run, nodes: Nodes, url: str, kafka: tuple[str, ...]) -> Client:
    client = Client()
    options = "--data-dir", run.folder(), "--node", url, "--port", client.port, *kafka_options(kafka)
    stack.enter_context(running(REVERSTEEM, "run", *options)).until(lambda: client.block() == nodes.head())
    return client


def _play(nodes: Nodes, game: LiveGame, moves: int) -> list[float]:
    start, made = time.monotonic(), []
    for number in range(moves):
        time.sleep(max(start + number * BLOCK_SECONDS + random.uniform(0, 0.1) - time.monotonic(), 0))
        made.append(_add_block(nodes, next(game.moves)))
    return made


def _listen(watcher: Audience, blocks: int) -> list[float]:
    return [watcher.next_update()[1][0] for _ in range(blocks)]


def _poll(url: str, game: LiveGame, moves: int) -> list[float]:
    seen: list[float] = []
    session = loopback_session()
    call: Any = {
        "jsonrpc": "2.0",
        "id": 1,
        "method": "condenser_api.get_content_replies",
        "params": game.id.split("/"),
    }
    for _ in range(moves * BLOCK_SECONDS // POLL_SECONDS + 1):
        time.sleep(POLL_SECONDS if seen else POLL_SECONDS - BLOCK_SECONDS / 2)
        _join, *replies = session.post(url, json=call, timeout=60).json()["result"]
        seen += [time.monotonic()] * (len(replies) - len(seen))
        if len(seen) == moves:
            break
    check(len(seen) == moves, "polling missed moves")
    return seen
