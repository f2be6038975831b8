import json
import shutil
import socket
import subprocess
from pathlib import Path

import pytest

from api import metrics
from devnet import client
from reversteem import wiring
from tests.support.client import serving
from tests.support.commands import Service
from tests.support.games import GAME, move, opening, post, whole_game
from tests.support.waiting import eventually, missing

BOARD = f'subscription {{ game(id: "{GAME}") {{ status moveCount claimable }} }}'
MOVES = f'subscription {{ game(id: "{GAME}") {{ moveCount }} }}'


def test_a_game_comes_now_then_after_each_change_of_moves_time_or_branch(pipeline, chain, api):
    with api.subscribe(BOARD) as board:
        assert board.next() is None
        pipeline.play(*opening())
        assert board.next() == {"status": "ACTIVE", "moveCount": 1, "claimable": False}
        pipeline.play(post("carol/other"), client.chat(GAME, "carol", "not selected"))
        assert board.is_quiet()
        pipeline.play(seconds=60)
        assert board.next()["claimable"]
        with api.subscribe(BOARD) as latecomer:
            assert latecomer.next()["claimable"]
        chain.fork(3)
        pipeline.sync()
        assert board.next() is None


def test_a_game_clock_ends_by_itself_and_ratings_follow(pipeline, chain, api):
    pipeline.play(*opening(clockMinutes=1), post("bob/other"), seconds=57)
    ending = f"""subscription {{
        game(id: "{GAME}") {{ result irreversible clocks {{ white {{ secondsLeft }} }} }} }}"""
    rating = 'subscription { game(id: "bob/other") { blackPlayer { rating } } }'
    with api.subscribe(ending) as game, api.subscribe(rating) as other:
        assert (game.next()["result"], other.next()) == (None, {"blackPlayer": {"rating": 1200}})
        pipeline.play()
        assert game.next() == {
            "result": "BLACK",
            "irreversible": False,
            "clocks": {"white": {"secondsLeft": 0}},
        }
        assert other.next() == {"blackPlayer": {"rating": 1184}}
        for _ in range(18):
            chain.produce()
        pipeline.play()
        assert game.is_quiet()
        pipeline.play()
        assert game.next()["irreversible"]


def test_a_lobby_follows_even_40_long_permlinks_in_one_block(pipeline, api):
    ids = [f"alice/{number:x>255}" for number in range(40)]
    with api.subscribe("subscription { lobby(first: 50, filter: {status: OPEN}) { nodes { id } } }") as lobby:
        assert lobby.next() == {"nodes": []}
        pipeline.play(*map(post, ids))
        assert lobby.next() == {"nodes": [{"id": game_id} for game_id in reversed(ids)]}
        pipeline.play(*(client.join(game_id, "bob") for game_id in ids))
        assert lobby.next() == {"nodes": []}


def test_turns_and_warnings_come_once_a_turn(pipeline, api):
    pipeline.play(*opening(), seconds=27)
    with (
        api.subscribe('subscription { turns(player: "@Bob") { moveCount } }') as turns,
        api.subscribe(
            'subscription { deadlineWarnings(player: "bob", withinSeconds: 30) { moveCount } }'
        ) as warnings,
    ):
        assert turns.next() == {"moveCount": 1}
        assert warnings.is_quiet()
        pipeline.play()
        assert warnings.next() == {"moveCount": 1}
        pipeline.play(client.chat(GAME, "carol", "hurry"))
        pipeline.play(move(1), move(2))
        assert turns.next() == {"moveCount": 3}
        assert warnings.is_quiet() and turns.is_quiet()


def test_sync_shows_a_stalled_indexer(pipeline, chain, api):
    pipeline.play()
    with api.subscribe("subscription { sync { block caughtUp } }") as sync:
        assert sync.next() == {"block": chain.head.number, "caughtUp": True}
        pipeline.stop("indexer")
        assert sync.next() == {"block": chain.head.number, "caughtUp": False}


def test_a_clock_that_expires_while_the_listener_is_dead_is_not_missed(pipeline, api):
    pipeline.play(*opening())
    with api.subscribe("subscription { timeouts { kind } }") as bot:
        kill = """SELECT pg_terminate_backend(pid) FROM pg_stat_activity
            WHERE datname = current_database() AND application_name = 'reversteem api listener'"""
        eventually(lambda: pipeline.rows(kill))
        pipeline.play(seconds=60)
        assert bot.next() == {"kind": "CLAIMABLE"}


def test_a_kept_answer_is_never_older_than_the_tables(pipeline, settings, api):
    with serving(settings.database) as other:
        for count, operation in enumerate(whole_game(), 1):
            pipeline.play(operation)
            for reader in api, other, api:
                assert reader.game(GAME, "operations { totalCount }") == {"operations": {"totalCount": count}}


def test_curl_follows_server_sent_events(pipeline, api):
    if not shutil.which("curl"):
        missing("curl is not installed")
    request = ["-H", "Accept: text/event-stream", "--json", json.dumps({"query": MOVES})]
    with Service("-sN", *request, api.endpoint, program=["curl"]) as curl:
        curl.says('event: next\ndata: {"data":{"game":null}}')
        pipeline.play(*opening())
        curl.says('data: {"data":{"game":{"moveCount":1}}}')
    eventually(lambda: not subscribers())


def test_the_graphql_ws_client_follows_a_subscription(pipeline, api, tmp_path):
    if not shutil.which("npm"):
        missing("Node.js is not installed")
    folder = shutil.copytree(Path(__file__).with_name("graphql_ws"), tmp_path / "client")
    subprocess.run(["npm", "install", "--silent", "--no-audit", "--no-fund"], cwd=folder, check=True)
    with Service(
        "follow.js", api.endpoint.replace("http", "ws"), MOVES, program=["node"], cwd=folder
    ) as follower:
        follower.says('{"data":{"game":null}}')
        pipeline.play(*opening())
        follower.says('{"data":{"game":{"moveCount":1}}}')


def subscribers():
    return next(iter(metrics.SUBSCRIBERS.collect())).samples[0].value


@pytest.mark.skipif(not hasattr(socket, "TCP_USER_TIMEOUT"), reason="only Linux cuts off a stalled reader")
def test_a_stalled_reader_holds_up_nobody_and_is_released(pipeline, settings, monkeypatch):
    monkeypatch.setattr(wiring, "STALLED_READER_SECONDS", 2)
    query = f'subscription {{ game(id: "{GAME}") {{ chat {{ totalCount nodes {{ body }} }} }} }}'
    pipeline.play(*opening())
    with serving(settings.database) as api, api.subscribe(query) as reader, socket.socket() as stalled:
        reader.next()
        stalled.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        stalled.connect(("127.0.0.1", int(api.url.rpartition(":")[2])))
        body = json.dumps({"query": query})
        headers = "Host: x\r\nAccept: text/event-stream\r\nContent-Type: application/json\r\n"
        headers += f"Content-Length: {len(body)}"
        stalled.sendall(f"POST /graphql HTTP/1.1\r\n{headers}\r\n\r\n{body}".encode())
        eventually(lambda: subscribers() == 2)
        for count in range(1, 21):
            pipeline.play(client.chat(GAME, "carol", "x" * 60_000))
            assert reader.next()["chat"]["totalCount"] == count
        eventually(lambda: subscribers() == 1)
