"""A node makes a block with one move every 3 s, up to 100 ms late at random, and `reversteem run` sends it to
a WebSocket subscriber. Beside it, the browser client's way: asking a node for the game's replies every 15 s.
The first two blocks are not counted. With so few moves, p99 is the slowest."""

import random
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from typing import Any

from bench import report
from bench.client import Client, loopback_session
from bench.games import LiveGame
from bench.logs import each_log, kafka_options
from bench.nodes import Nodes, simulated_nodes
from bench.pages import WATCH
from bench.processes import REVERSTEEM, running
from bench.run import Run, check
from bench.sockets import Audience, audience
from devnet.chain import BLOCK_SECONDS, FIRST_BLOCK

POLL_SECONDS = 15
UNCOUNTED = 2


def measure(run: Run) -> None:
    moves, game = run.amount(20, 5), LiveGame()
    with ExitStack() as stack:
        logs = stack.enter_context(each_log(run))
        # One node for each follower, so that each one's requests can be counted.
        nodes = stack.enter_context(simulated_nodes(FIRST_BLOCK, traffic=True, count=len(logs) + 1))
        nodes.add_block(game.opening)
        clients = [
            _follow(stack, run, nodes, url, kafka)
            for url, kafka in zip(nodes.urls(), logs.values(), strict=False)
        ]
        # Only now, since a socket that is not read answers no pings.
        watchers = [stack.enter_context(audience(one.port, 1, WATCH, {"id": game.id})) for one in clients]
        with ThreadPoolExecutor() as pool:
            followers = {
                f"Ours, log in {name}": pool.submit(_listen, watcher, moves)
                for name, watcher in zip(logs, watchers, strict=True)
            }
            followers["Polling every 15 s"] = pool.submit(_poll, nodes.urls()[-1], game, moves)
            made = _play(nodes, game, moves)[UNCOUNTED:]
        rows: list[list[str | float]] = []
        for node, (name, follower) in enumerate(followers.items()):
            delays = [
                1000 * (seen - at) for at, seen in zip(made, follower.result()[UNCOUNTED:], strict=True)
            ]
            slowest = report.percentile(delays, 99)
            rate = nodes.requests_between(node, made[0], made[-1]) / (made[-1] - made[0])
            goal = report.target("p99 under 300 ms, under 4 requests/s", slowest < 300 and rate < 4)
            rows.append(
                [name, report.percentile(delays, 50), slowest, rate, goal if node < len(logs) else ""]
            )
    report.table([f"Block to viewer, {len(made)} moves", "p50, ms", "p99, ms", "Requests/s", "Target"], rows)


def _follow(stack: ExitStack, run: Run, nodes: Nodes, url: str, kafka: tuple[str, ...]) -> Client:
    client = Client()
    options = "--data-dir", run.folder(), "--node", url, "--port", client.port, *kafka_options(kafka)
    stack.enter_context(running(REVERSTEEM, "run", *options)).until(lambda: client.block() == nodes.head())
    return client


def _play(nodes: Nodes, game: LiveGame, moves: int) -> list[float]:
    start, made = time.monotonic(), []
    for number in range(moves):
        time.sleep(max(start + number * BLOCK_SECONDS + random.uniform(0, 0.1) - time.monotonic(), 0))
        made.append(nodes.add_block([next(game.moves)]))
    return made


def _listen(watcher: Audience, moves: int) -> list[float]:
    """When each move was first seen."""
    seen: list[float] = []
    while len(seen) < moves:
        state, arrivals = watcher.next_update()
        seen += arrivals * (state["game"]["moveCount"] - len(seen))
    return seen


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
