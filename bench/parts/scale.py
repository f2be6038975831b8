"""What should cost the same at any size, as medians. Reads are uncached, one at a time, over HTTP.
Taking in is from a block's append to the commit of `reversteem project`; the old game is the oldest that can
be claimed, so nearly every rating comes after it. Scheduler passes are timed in this process."""

import time
from statistics import median

from bench import pages, report
from bench.client import Client
from bench.dataset import Dataset, dataset
from bench.games import LiveGame, in_game
from bench.processes import REVERSTEEM, running
from bench.run import Run, check
from bench.writer import Feeder
from engine.claims import claim_comment
from engine.game import Color
from indexer.log.records import GameOperation
from projector.projector import connect_writer
from projector.scheduler import Scheduler
from sql.database import scalar

LEADERBOARD = "{ leaderboard { nodes { rank name rating wins losses draws } } }"
STATE = "query($id: ID!) { game(id: $id) { black white turn moveCount rated } }"


def measure(run: Run) -> None:
    columns = {}
    for games in run.sizes:
        client = Client()
        with (
            dataset(run, games) as data,
            running(REVERSTEEM, "project", *data.options),
            running(REVERSTEEM, "api", *data.options, "--port", client.port) as api,
        ):
            api.until(client.answers)
            report.say(data.description())
            feeder = Feeder(data.log, data.connection)
            feeder.project([])
            columns[games] = (
                _reads(client, run.amount(100, 10))
                | _taking_in(client, feeder, run.amount(3, 1))
                | _scheduler_pass(data, feeder)
            )
    report.by_size("Milliseconds", columns)


def _reads(client: Client, rounds: int) -> dict[str, float]:
    game = {"id": client.game_ids({"endReason": "NO_MOVES"}, 1, "OLDEST")[0]}
    return {
        "Lobby": client.milliseconds(pages.QUERIES["lobby"], pages.LOBBIES[0], rounds),
        "Board": client.milliseconds(pages.QUERIES["board"], game, rounds),
        "Replay": client.milliseconds(pages.QUERIES["replay"], game, rounds),
        "Leaderboard": client.milliseconds(LEADERBOARD, {}, rounds),
    }


def _taking_in(client: Client, feeder: Feeder, rounds: int) -> dict[str, float]:
    def take(operation: GameOperation) -> float:
        appended, committed = feeder.project([operation])
        return 1000 * (committed - appended)

    def finish(operation: GameOperation) -> float:
        milliseconds = take(operation)
        check(client.ask(STATE, {"id": operation.game})["game"]["rated"], "a game did not finish")
        return milliseconds

    moves, recent = list[float](), []
    for game in (LiveGame() for _ in range(rounds)):
        feeder.project(game.opening)
        *others, last = game.moves
        moves += map(take, others)
        recent.append(finish(last))
    old = [
        finish(_claim(client, game_id)) for game_id in client.game_ids({"claimable": True}, rounds, "OLDEST")
    ]
    return {
        "Taking in a move": median(moves),
        "Taking in the end of a new game": median(recent),
        "Taking in the end of a year-old game": median(old),
    }


def _claim(client: Client, game_id: str) -> GameOperation:
    game = client.ask(STATE, {"id": game_id})["game"]
    waiting = game["white" if game["turn"] == Color.BLACK else "black"]
    claim = claim_comment(game_id, waiting, Color(game["turn"]), game["moveCount"])
    return in_game(game_id, claim, claim.author, claim.permlink)


def _scheduler_pass(data: Dataset, feeder: Feeder) -> dict[str, float]:
    game, seconds = LiveGame(), []
    with connect_writer(data.url, "scheduler") as connection:
        scheduler = Scheduler(connection)
        for operation in (*game.opening, *game.moves):
            feeder.project([operation])
            # The scheduler acts only at the head, which an indexer would report.
            data.connection.execute(
                """UPDATE reversteem.indexer
                SET head_block = %s, confirmed = true, backend = pg_backend_pid(), seen_at = now()""",
                [feeder.block],
            )
            start = time.perf_counter()
            scheduler.step()
            seconds.append(time.perf_counter() - start)
            check(scalar(connection, "SELECT block FROM reversteem.scheduler") == feeder.block, "no pass ran")
    return {"Scheduler pass": 1000 * median(seconds)}
