import random
from hashlib import sha256
from importlib.resources import files

import pytest

from devnet import client
from devnet.chain import Chain
from devnet.node import Node
from engine.game import Color
from engine.messages import Operation
from projector import ratings
from projector.audit import audit_ratings
from projector.projector import Projector, connect_writer
from reversteem import wiring
from sql.projection import VERSION
from tests.support.data import CASES, seconds
from tests.support.games import GAME, opening, whole_game
from tests.support.pipeline import Pipeline


def test_games_are_rated_in_the_order_of_their_posts(pipeline):
    pipeline.play(*opening("bob/slow", "alice"), seconds=60)
    pipeline.play(*whole_game())
    assert pipeline.rows("SELECT name, rating FROM players ORDER BY 1") == [("alice", 1216), ("bob", 1184)]
    pipeline.play(client.claim("bob/slow", "bob", Color.WHITE, 1))
    history = pipeline.rows(
        "SELECT game_id, rating FROM analytics.ratings WHERE player = 'alice' ORDER BY position"
    )
    assert history == [("bob/slow", 1184), (GAME, 1201)]
    assert pipeline.rows("SELECT name, rating FROM players ORDER BY 1") == [("alice", 1201), ("bob", 1199)]


@pytest.mark.parametrize("seed", range(3))
def test_rating_only_the_players_affected_equals_rating_everyone(pipeline, chain, seed):
    dice, claims = random.Random(seed), []
    for number in range(150):
        black, white = dice.sample([f"player-{seat}" for seat in range(30)], 2)
        chain.produce(opening(f"{black}/game-{number}", white), 60)
        claims.append(client.claim(f"{black}/game-{number}", black, Color.WHITE, 1))
    dice.shuffle(claims)
    pipeline.play(*claims[20:])
    for claim in claims[:20]:
        pipeline.play(claim)
        if dice.random() < 0.3:
            chain.fork(1)
            pipeline.sync()
        assert list(audit_ratings(pipeline.database)) == []
    assert pipeline.rows("SELECT count(*) FROM ratings")[0][0] > 270


def test_two_projectors_apply_each_record_once(pipeline, settings):
    pipeline.sync()
    with connect_writer(settings.database, "projector") as connection, wiring.open_log(settings) as log:
        second = Projector(connection, log)
        pipeline.play(*opening())
        second.catch_up()
    assert pipeline.rows("SELECT count(*) FROM operations") == [(3,)]
    assert second.progress == pipeline.projector.progress


def test_a_record_that_fails_is_neither_skipped_nor_half_applied(pipeline, monkeypatch):
    pipeline.sync()
    before = pipeline.tables()
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(ratings, "rerate", lambda *_: 1 / 0)
        pipeline.play(*whole_game())
    assert pipeline.tables() == before
    pipeline.stop()
    pipeline.sync()
    assert pipeline.rows("SELECT result FROM games") == [("BLACK",)]


def test_version_rises_whenever_the_rules_or_tables_change(settings):
    """If this fails, raise sql.projection.VERSION, which rebuilds users' tables, and record both here."""
    chain = Chain(1_772_409_600)
    for number, case in enumerate(CASES):
        times = [*(seconds(entry["time"]) for entry in case["operations"]), seconds(case["chainTime"])]
        for entry, time, following in zip(case["operations"], times, times[1:], strict=False):
            kind, fields = entry["op"]
            names = [name for name in ("permlink", "parent_permlink") if name in fields]
            fields = fields | {name: f"{fields[name]}-{number}" for name in names}
            chain.produce([Operation(**fields, delete=kind == "delete_comment")], following - time)
    with Node(chain) as node, Pipeline(settings, node) as pipeline:
        pipeline.sync()
        digest = sha256(repr(pipeline.tables()).encode())
    for script in "tables", "indexes", "views":
        digest.update((files("sql.projection") / f"{script}.sql").read_text().encode())
    assert (VERSION, digest.hexdigest()[:16]) == (1, "a38b7cb2b1044474")
