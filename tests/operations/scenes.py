"""What the tests of this folder set up again and again."""

import requests
from prometheus_client.parser import text_string_to_metric_families

from devnet import client
from tests.support import games
from tests.support.commands import Service, storage
from tests.support.waiting import eventually

WON, WAITING = "alice/won", "carol/waiting"
STATE = """{ games { nodes { id status moveCount board result } } leaderboard { nodes { name rating } } }"""


def play_history(chain):
    """alice beats bob, and dave lets a minute run out against carol. Ends with irreversible blocks."""
    for operation in [*games.whole_game(WON), client.chat(WON, "erin", "Well played.")]:
        chain.produce([operation])
    play_timeout(chain, WAITING)
    for _ in range(25):
        chain.produce()


def play_timeout(chain, game_id):
    for operation in games.opening(game_id, "dave"):
        chain.produce([operation])
    chain.produce(seconds=63)


def settle(pipeline):
    """On a slow machine the indexer's report can go stale before the scheduler's step, which then waits."""

    def scheduled():
        pipeline.sync()
        return pipeline.rows("SELECT block FROM scheduler") == [(pipeline.chain.head.number,)]

    eventually(scheduled, 60)


def run_all(settings, node, *options):
    return Service("run", "--node", node.url, "--port", 0, *storage(settings), *options)


def claims(api):
    return [(event["kind"], event["gameId"]) for event in api.feed()]


def get(api, path):
    return requests.get(api.url + path, timeout=30)


def metrics(api):
    """Each sample by its name, without the prefix, followed by its labels' values."""
    return {
        " ".join([sample.name.removeprefix("reversteem_"), *sample.labels.values()]): sample.value
        for family in text_string_to_metric_families(get(api, "/metrics").text)
        for sample in family.samples
    }


def refusal(result):
    """The one line of a command that failed."""
    assert result.returncode == 1, result
    [line] = result.stderr.splitlines()
    return line.partition("reversteem: ")[2]
