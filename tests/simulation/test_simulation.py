"""Whatever goes wrong on the way, the end is that of one clean run over the final chain.

SEEDS=0-199 runs more seeds, and SEEDS=17 the one that failed. Odd seeds use Kafka.
"""

import os
import random
from collections import defaultdict

import psycopg
import pytest
from msgspec.structs import replace

from devnet import client
from devnet.chain import IRREVERSIBLE_LAG, Chain, raw_transaction, transaction
from devnet.node import Fault, Node
from devnet.players import GUEST, NAMES, Players
from engine.messages import Operation
from indexer import rpc
from projector.rebuild import rebuild
from reversteem import wiring
from sql.errors import Unavailable
from tests.support.chain_text import HOSTILE_METADATA
from tests.support.client import serving
from tests.support.pipeline import Pipeline

FIRST, _, LAST = os.environ.get("SEEDS", "0-3").partition("-")
ROUNDS = 40
# Asked before and after every change, so that an answer kept too long would show.
LOBBY = """games(first: 200) { nodes { id status board claimable irreversible deadline tamperedBy
    blackPlayer { rating } chat { nodes { body } } operations { totalCount } } }"""


class World:
    def __init__(self, seed, pipeline, nodes):
        self.random = random.Random(seed)
        self.pipeline, self.nodes, self.chain = pipeline, nodes, pipeline.chain
        self.players = Players(self.chain, seed, NAMES[:5])
        self.players.minutes, self.players.walk_away_share = [1], 0.7
        self.orphans = []

    def play(self):
        for _ in range(self.random.randint(1, 12)):
            if self.random.random() < 0.12:
                clock = self.random.choice([{}, {"clockMinutes": 1}, {"clockMinutes": 3}])
                self.players.open_game(self.random.choice(["", "", GUEST]), invites=[], **clock)
            mischief = self.mischief() if self.random.random() < 0.15 else []
            self.players.play_block(mischief, self.random.choice([3, 3, 3, 6, 9, 30]))

    def mischief(self):
        live = {}
        for block in self.chain.blocks:
            for operation in block.operations():
                live[operation.author, operation.permlink] = operation
        if not (comments := [comment for comment in live.values() if not comment.delete]):
            return []
        comment = self.random.choice(comments[-30:] + [post for post in comments if not post.parent_author])
        key, name = f"{comment.author}/{comment.permlink}", self.random.choice(NAMES[:5])
        delete = Operation(author=comment.author, permlink=comment.permlink, delete=True)
        hostile = self.random.choice(HOSTILE_METADATA)
        operations = self.random.choice([
            [delete],
            [delete, comment],
            [replace(comment, body="edited", json_metadata="")],
            [replace(comment, json_metadata=hostile)],
            [client.move(key, name, 19, 0)],
            [replace(client.chat(key, name, "a\0b"), json_metadata=hostile)],
        ])  # fmt: skip
        return [*map(transaction, operations), raw_transaction(b'[["custom_json",{"id":"\xff\\ud800"}]]')]

    def fork(self):
        depth = self.random.randint(1, IRREVERSIBLE_LAG)
        depth = min(depth, self.chain.head.number - self.chain.irreversible, len(self.chain.blocks))
        if depth:
            keep = self.random.choice([0, 0.7, 1])
            old = [block.transactions for block in self.chain.blocks[-depth:]]
            branch = [[one for one in block if self.random.random() < keep] for block in old]
            self.orphans = self.chain.fork(depth, [[], *branch])
            self.players.read_chain_again()

    def fork_back(self):
        first, height = self.orphans[0] if self.orphans else None, self.chain.head.number
        if (
            first
            and first.number > self.chain.irreversible
            and self.chain.block(first.number - 1).id == first.previous
        ):
            self.chain.switch(self.orphans)
            while self.chain.head.number <= height:
                self.chain.produce()
            self.orphans = []
            self.players.read_chain_again()

    def upset_a_node(self):
        node = self.random.choice(self.nodes)
        node.faults.extend(self.random.choices(list(Fault), k=2))
        node.batch_limit = self.random.choice([10, 50])
        self.nodes[0].rpc.lag = self.random.choice([0, 0, 5, 1000])
        self.nodes[0].down = self.random.random() < 0.2

    def all_nodes_down(self):
        for node in self.nodes:
            node.down = True
        self.play()
        self.attempt("indexer", lambda: self.pipeline.streamer.step())
        self.nodes[1].down = False

    def crash(self):
        self.pipeline.stop(
            *self.random.sample(["indexer", "projector", "scheduler"], self.random.randint(1, 3))
        )

    def cut_connections(self):
        self.pipeline.rows("""SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity
            WHERE datname = current_database() AND pid <> pg_backend_pid()
                AND backend_type = 'client backend'""")

    def rebuild(self):
        with wiring.open_log(self.pipeline.settings) as log:
            rebuild(self.pipeline.settings.database, log)

    def attempt(self, role, work):
        try:
            work()
        except psycopg.OperationalError, Unavailable:
            self.pipeline.stop(role)

    def run_roles(self):
        pipeline = self.pipeline
        steps = {
            "indexer": lambda: pipeline.streamer.step(),
            "projector": lambda: pipeline.projector.catch_up(),
            "scheduler": lambda: pipeline.scheduler.step(),
        }
        for role, work in steps.items():
            if self.random.random() < 0.85:
                self.attempt(role, work)

    def round(self):
        self.play()
        self.run_roles()
        troubles = {
            self.fork: 8,
            self.fork_back: 4,
            self.upset_a_node: 5,
            self.crash: 3,
            self.cut_connections: 0.7,
            self.all_nodes_down: 0.5,
            self.rebuild: 0.5,
        }
        self.random.choices(list(troubles), list(troubles.values()))[0]()
        self.run_roles()


def assert_alternates(events, open_claims):
    by_claim = defaultdict(list)
    for event in events:
        by_claim[event["gameId"], event["moveNumber"], event["deadline"]].append(event["kind"])
    for kinds in by_claim.values():
        assert kinds == [("CLAIMABLE", "WITHDRAWN")[place % 2] for place in range(len(kinds))]
    assert sorted(claim[0] for claim, kinds in by_claim.items() if len(kinds) % 2) == open_claims


@pytest.mark.parametrize("seed", range(int(FIRST), int(LAST or FIRST) + 1), ids="seed {}".format)
def test_faults_change_nothing(seed, new_settings, monkeypatch):
    monkeypatch.setattr(rpc, "TIMEOUT_SECONDS", 1)
    chain, settings = Chain(1_780_000_000), new_settings(["table", "kafka"][seed % 2])
    with (
        Node(chain) as first,
        Node(chain) as second,
        Pipeline(settings, first, second) as pipeline,
        serving(settings.database) as api,
        api.subscribe('subscription { timeouts(after: "head.0.") { cursor } }') as subscriber,
        api.subscribe(f"subscription {{ {LOBBY.replace('games', 'lobby')} }}") as spectator,
    ):
        first.hang_seconds = second.hang_seconds = 1.2
        first.retry_after = second.retry_after = 0
        world = World(seed, pipeline, [first, second])
        pipeline.sync()
        for _ in range(ROUNDS):
            world.round()
            api.query(f"{{ {LOBBY} }}")
        first.down, first.rpc.lag = False, 0
        first.faults.clear()
        second.faults.clear()
        pipeline.stop()
        pipeline.index()
        pipeline.play()

        clean_settings = new_settings()
        with (
            Node(chain) as node,
            Pipeline(clean_settings, node) as clean,
            serving(clean_settings.database) as clean_api,
        ):
            clean.sync()
            expected, lobby = clean.tables(), clean_api.query(f"{{ {LOBBY} }}")
        assert len(expected["operations"]) > 20
        assert pipeline.tables() == expected
        assert api.query(f"{{ {LOBBY} }}") == lobby
        while spectator.next() != lobby["games"]:
            pass

        for finality in "HEAD", "IRREVERSIBLE":
            open_claims = sorted(claim[1] for claim in expected["open claims"] if claim[0] == finality)
            assert_alternates(api.feed(finality), open_claims)
        assert "FORK" not in {event["reason"] for event in api.feed("IRREVERSIBLE")}
        cursors = [event["cursor"] for event in api.feed()]
        assert [subscriber.next()["cursor"] for _ in cursors] == cursors
