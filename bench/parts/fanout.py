"""WebSocket subscribers watch one game on one `reversteem api` process, timed from the projector's commit
to each socket, so ours includes reading Postgres. Stock Strawberry sends the same states from memory, timed
from its broadcast. Neither compresses. Percentiles are over every delivery of every move."""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from bench import report
from bench.client import Client
from bench.dataset import dataset
from bench.games import LiveGame
from bench.pages import WATCH
from bench.processes import REVERSTEEM, Service, running
from bench.run import SMALL, Run, check
from bench.sockets import audience
from bench.writer import Feeder

SUBSCRIBERS = 1000
BROADCAST = "query($game: JSON!) { broadcast(game: $game) }"
# So that one move's work is over before the next is timed.
REST_SECONDS = 0.1


def measure(run: Run) -> None:
    client, crowd = Client(), run.amount(10_000, 2000)
    with (
        dataset(run, SMALL) as data,
        running(REVERSTEEM, "project", *data.options),
        running(REVERSTEEM, "api", *data.options, "--port", client.port) as api,
    ):
        api.until(client.answers)
        feeder = Feeder(data.log, data.connection)
        states, ours = _ours(api, client, feeder, SUBSCRIBERS, run.amount(30, 8))
        stock = _stock(states)
        _, crowded = _ours(api, client, feeder, crowd, run.amount(5, 2))
    report.table(
        ["Server", "Subscribers", "p50, ms", "p99, ms", "Memory, MB", "Ratio at p99", "Target"],
        [
            ["Stock Strawberry", SUBSCRIBERS, *stock, "", ""],
            ["Ours", SUBSCRIBERS, *ours, *report.against(stock[1] / ours[1], 5)],
            ["Ours", crowd, *crowded, "", "" if run.quick else "held: met"],
        ],
    )


def _figures(delays: list[float], server: Service) -> list[float]:
    return [1000 * report.percentile(delays, 50), 1000 * report.percentile(delays, 99), server.megabytes()]


def _ours(
    api: Service, client: Client, feeder: Feeder, count: int, moves: int
) -> tuple[list[Any], list[float]]:
    game, states, delays = LiveGame(), [], list[float]()
    feeder.project(game.opening)
    with audience(client.port, count, WATCH, {"id": game.id}) as watchers:
        for number in range(1, moves + 1):
            time.sleep(REST_SECONDS)
            _, committed = feeder.project([next(game.moves)])
            state, arrivals = watchers.next_update()
            check(state["game"]["moveCount"] == number, "an update is not of the last move")
            states.append(state)
            delays += [arrival - committed for arrival in arrivals]
        return states, _figures(delays, api)


def _stock(states: list[Any]) -> list[float]:
    client, delays = Client(), list[float]()
    with running(sys.executable, "-m", "bench.alternatives.stock_strawberry", client.port) as server:
        server.until(client.answers)
        client.ask(BROADCAST, states[0])
        variables = {"id": states[0]["game"]["id"]}
        with audience(client.port, SUBSCRIBERS, WATCH, variables) as watchers, ThreadPoolExecutor(1) as pool:
            for state in states:
                time.sleep(REST_SECONDS)
                # In a thread, since its answer may come after the updates.
                sending = pool.submit(client.ask, BROADCAST, state)
                got, arrivals = watchers.next_update()
                check(got == state, "stock Strawberry's payload differs from ours")
                sent = sending.result()["broadcast"]
                delays += [arrival - sent for arrival in arrivals]
            return _figures(delays, server)
