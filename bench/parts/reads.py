"""wrk keeps 32 connections busy on one process of ours, then of PostGraphile 5 on the same tables, after a
warm-up and a check that their answers are equal. Every 3 s a block moves in five of the games asked for.
Meanwhile a watcher makes sure that no board is older than one already given, cached or not."""

import time
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle

from bench import pages, report
from bench.alternatives import postgraphile
from bench.client import Client, body, unique
from bench.dataset import dataset, serving
from bench.games import LiveGame
from bench.load import NEVER_THE_SAME, load
from bench.nodes import Nodes
from bench.run import Run, check, need
from devnet.chain import BLOCK_SECONDS

type Request = tuple[str, Mapping[str, object]]

LIVE_GAMES = 5


def measure(run: Run) -> None:
    need("wrk", "node", "npm")
    seconds, warm_up = run.amount(9, 3), run.amount(4, 2)
    with (
        dataset(run, run.games) as data,
        serving(data) as (ours, nodes),
        postgraphile.postgraphile(data) as other,
    ):
        report.say(data.description())
        finished = ours.game_ids({"endReason": "NO_MOVES"}, 200)
        live = _begin(ours, nodes)
        popular = list(_requests([game.id for game in live] + finished[: 10 - LIVE_GAMES]))
        for page, variables in popular:
            same = ours.ask(pages.QUERIES[page], variables) == other.ask(
                postgraphile.QUERIES[page], variables
            )
            check(same, f"the answers to {page} {variables} differ")

        rare = [(page, {**variables, **NEVER_THE_SAME}) for page, variables in _requests(finished)]
        loads: list[tuple[str, list[Request], float]] = [
            ("30 popular requests", popular, 5),
            ("Never repeated", [*rare], 0.5),
        ]
        servers = (ours, pages.QUERIES), (other, postgraphile.QUERIES)
        rows: list[list[str | float]] = []
        for name, requests, least in loads:
            figures: list[float] = []
            for client, queries in servers:
                bodies = [body(queries[page], variables) for page, variables in requests]
                load(client, bodies, warm_up)
                with ThreadPoolExecutor(1) as pool:
                    loading = pool.submit(load, client, bodies, seconds)
                    _play_and_watch(client, queries["board"], nodes, live, seconds)
                    figures += loading.result()
            rows.append([name, *figures, *report.against(figures[0] / figures[2], least)])
        alone: list[list[str | float]] = []
        for page in pages.QUERIES:
            rates = [
                load(client, [body(queries[page], given) for kind, given in rare if kind == page], warm_up)[0]
                for client, queries in servers
            ]
            alone.append([page, *rates, report.times(rates[0] / rates[1])])
    report.table(["Reads", "Ours, /s", "p99, ms", "PostGraphile, /s", "p99, ms", "Ratio", "Target"], rows)
    report.table(["Never repeated, alone", "Ours, /s", "PostGraphile, /s", "Ratio"], alone)
    report.say("No answer was older than one already given.")


def _begin(client: Client, nodes: Nodes) -> list[LiveGame]:
    live = [LiveGame() for _ in range(LIVE_GAMES)]
    nodes.add_block([operation for game in live for operation in game.opening])
    for _ in range(20):
        nodes.add_block([next(game.moves) for game in live])
    deadline = time.monotonic() + 60
    while client.block() < nodes.head():
        check(time.monotonic() < deadline, "the new games did not arrive")
        time.sleep(0.1)
    return live


def _requests(ids: list[str]) -> Iterator[Request]:
    """As many lobbies as boards and replays."""
    for game_id, lobby in zip(ids, cycle(pages.LOBBIES)):
        yield from (("lobby", lobby), ("board", {"id": game_id}), ("replay", {"id": game_id}))


def _play_and_watch(client: Client, board: str, nodes: Nodes, live: list[LiveGame], seconds: int) -> None:
    start, seen, variables = time.monotonic(), [], {"id": live[0].id}
    for due in range(BLOCK_SECONDS, seconds + 1, BLOCK_SECONDS):
        nodes.add_block([next(game.moves) for game in live])
        while time.monotonic() < start + due:
            # The first cannot come from a cache, so it shows up a second that is stale.
            seen += [
                client.ask(board, given)["game"]["moveCount"] for given in (unique(variables), variables)
            ]
            time.sleep(0.1)
    check(seen == sorted(seen), f"an answer was older than one already given: {seen}")
    check(seen[0] < seen[-1], "the watched game never changed")
