"""`reversteem rebuild`."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from projector.rebuild import NEXT, rebuild
from reversteem import wiring
from sql.database import LIVE, connect, scalar
from sql.errors import Refusal
from sql.lease import Lease
from sql.projection import VERSION, read_progress
from tests.operations.scenes import STATE, WAITING, WON, claims, play_history, play_timeout, run_all, settle
from tests.support import games
from tests.support.commands import Service, reversteem, storage
from tests.support.pipeline import Pipeline
from tests.support.waiting import eventually


def rebuild_here(settings):
    with wiring.open_log(settings) as log:
        return rebuild(settings.database, log)


def test_a_rebuild_beside_the_service_needs_no_node_and_disturbs_no_reader(settings, node, chain):
    play_history(chain)
    with run_all(settings, node) as service, connect(settings.database, "test") as database:
        api = service.client()
        eventually(lambda: api.block() == chain.head.number and claims(api), 60)
        state, feed, generation = api.query(STATE), api.feed(), read_progress(database).generation
        database.execute(
            "CREATE VIEW public.winners AS SELECT black FROM analytics.games WHERE result = 'BLACK'"
        )
        follow = "subscription($after: String) { timeouts(after: $after) { kind gameId } }"
        watch = "subscription($id: ID!) { game(id: $id) { moveCount } }"
        with (
            api.subscribe(follow, after=feed[-1]["cursor"]) as events,
            api.subscribe(watch, id=WAITING) as game,
        ):
            assert game.next() == {"moveCount": 1}
            node.down = True
            with ThreadPoolExecutor() as pool:
                command = pool.submit(reversteem, "rebuild", *storage(settings))
                while not command.done():
                    # `serverTime` keeps the answer out of the cache.
                    answer = api.query(STATE.replace("{", "{ sync { serverTime }", 1))
                    assert answer | {"sync": None} == state | {"sync": None}
                    assert database.execute("TABLE public.winners").fetchall() == [("alice",)]
            assert f"Rebuilt up to block {chain.head.number}." in command.result().stderr
            assert read_progress(database).generation != generation
            assert (api.query(STATE), api.feed()) == (state, feed)
            assert database.execute("TABLE public.winners").fetchall() == [("alice",)]

            chain.produce([games.move(1, WAITING, "dave")])
            node.down = False
            assert game.next(60) == {"moveCount": 2}
            assert events.next() == {"kind": "WITHDRAWN", "gameId": WAITING}
        assert "died" not in service.output


def test_rebuilds_among_arriving_blocks_never_take_the_api_back(played, settings, api):
    done = threading.Event()

    def keep_rebuilding():
        try:
            for _ in range(4):
                rebuild_here(settings)
        finally:
            done.set()

    with ThreadPoolExecutor() as pool:
        rebuilding, count = pool.submit(keep_rebuilding), 2
        while not done.is_set():
            played.play(games.post(f"erin/game-{count}"))
            count += 1
            assert api.query("{ games { totalCount } }") == {"games": {"totalCount": count}}
        rebuilding.result()


def test_a_rebuild_mends_the_tables(played, settings):
    before = played.tables()
    played.database.execute("UPDATE players SET rating = 1; DELETE FROM chat; DELETE FROM clocks")
    rebuild_here(settings)
    assert played.tables() == before


def test_a_rebuild_waits_for_a_long_query_and_harms_nothing_when_killed(played, settings, api):
    state, generation = api.query(STATE), read_progress(played.database).generation
    with connect(settings.database, "test") as analyst, analyst.transaction():
        analyst.execute("SELECT FROM analytics.games")
        with Service("rebuild", *storage(settings)) as command:
            command.says("A long query holds the old tables")
            assert api.query(STATE) == state
            command.kill()
    assert read_progress(played.database).generation == generation
    play_timeout(played.chain, "erin/later")
    settle(played)
    assert claims(api) == [("CLAIMABLE", WAITING), ("CLAIMABLE", "erin/later")]

    before = played.tables()
    rebuild_here(settings)
    assert played.tables() == before
    assert scalar(played.database, "SELECT to_regnamespace(%s)", [NEXT]) is None


def test_tables_of_an_older_release_are_rebuilt_by_the_projector(played, settings, api):
    before = played.tables()
    played.database.execute(
        f"UPDATE {LIVE}.progress SET version = version - 1; UPDATE games SET result = 'DRAW'"
    )
    with Service("project", *storage(settings)) as projector:
        projector.says(r"Rebuilding\.(?s:.*)Rebuilt\.")
        assert (read_progress(played.database).version, played.tables()) == (VERSION, before)
        played.chain.produce()
        played.index()
        api.reach(played.chain)
    assert api.game(WON, "result") == {"result": "BLACK"}


def test_an_empty_log_is_never_rebuilt_from(played, settings):
    played.database.execute("TRUNCATE log")
    with pytest.raises(Refusal, match="would erase every game"):
        rebuild_here(settings)
    assert played.rows("SELECT count(*) FROM games") == [(2,)]


@pytest.mark.parametrize("other", ["a shorter log", "another log"])
def test_a_running_projector_is_never_handed_tables_of_another_log(played, settings, new_settings, other):
    if other == "a shorter log":
        played.database.execute("DELETE FROM log WHERE tick")
        elsewhere = settings
    else:
        elsewhere = new_settings()
        with Pipeline(elsewhere, played.node) as second:
            second.index()
    before = read_progress(played.database)
    with wiring.open_log(elsewhere) as log:
        with (
            Lease(settings.database, "projector") as lease,
            pytest.raises(Refusal, match="follows another log"),
        ):
            lease.acquire()
            rebuild(settings.database, log)
        assert read_progress(played.database) == before
        assert rebuild(settings.database, log).generation != before.generation
