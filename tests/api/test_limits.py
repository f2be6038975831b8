import asyncio
from contextlib import closing

import pytest
import requests
from websockets import ConnectionClosed

from api import limits, readers
from api.documents import Request
from api.schema import Schema
from api.types import game, sync
from tests.support.client import serving
from tests.support.games import GAME, opening
from tests.support.waiting import eventually

BOMB = (
    "".join(f"fragment f{n} on Query {{ ...f{n + 1} ...f{n + 1} }}" for n in range(18))
    + "fragment f18 on Query { __typename }"
)
CLOCK = "{ running secondsLeft secondsUsed }"
WIDE = f"{{ nodes {{ moves {{ board flipped square late clocks {{ black {CLOCK} white {CLOCK} }} }} }} }}"
REFUSALS = {
    "{ " + "__typename " * 2100 + "}": "more than 2000 tokens",
    "{ a" * 21 + "}" * 21: "nested more than 20 deep",
    "{ a" * 600 + "}" * 600: "nested too deeply",
    "{ " + " ".join(f"a{n}: __typename" for n in range(51)) + "}": "more than 50 aliases",
    "{ ...f0 }" + BOMB: "selects more than 1000 fields",
    "{ ...loop } fragment loop on Query { ...loop }": "nested more than 20 deep",
    "{ __typename } fragment unused on Query { " + "__typename " * 1900 + "}": "more than 50 times",
    f"{{ games(first: 200) {WIDE} }}": "Ask for smaller pages",
    f"query($n: Int! = 200) {{ games(first: $n) {WIDE} }}": "Ask for smaller pages",
    "{ games(first: 201) { totalCount } }": "`first` must be from 1 to 200",
    '{ game(id: "alice/won") { chat(first: 0) { totalCount } } }': "`first` must be from 1 to 200",
    '{ games(after: "oldest.1.1") { totalCount } }': "Unknown cursor",
    '{ games(after: "newest.1.x") { totalCount } }': "Unknown cursor",
    '{ leaderboard(after: "\' OR 1=1") { totalCount } }': "Unknown cursor",
    r'{ player(name: "a\u0000") { name } }': "NUL",
    '{ game(id: "a%00") { id } }': "NUL",
    '{ games(filter: {endedSince: "soon"}) { totalCount } }': "soon",
    "{ operations { verdict } }": "Give `transactionId` or `permlink`",
    '{ stats(since: "2026-03-03", until: "2026-03-02") { secondsPerMove } }': "is after",
    "subscription { sync { block } }": "needs a WebSocket",
    "query a { __typename } query b { __typename }": "operationName",
    "mutation { x }": "mutation",
}


@pytest.mark.parametrize("query", REFUSALS, ids=REFUSALS.values())
def test_a_bad_request_is_told_why(world, query):
    assert REFUSALS[query] in world.error(query)


def test_cost_counts_variables(world):
    query = f"query($n: Int!) {{ games(first: $n) {WIDE} }}"
    assert len(world.query(query, n=50)["games"]["nodes"]) == 6
    assert "Ask for smaller pages" in world.error(query, n=200)


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (b" " * 70_000, 413),
        (b"", 400),
        (b"[]", 400),
        (b"\xff", 400),
        (b'{"query":"\\ud800"}', 400),
        (b'{"x":' + b"[" * 60_000, 400),
    ],
    ids=["large", "empty", "a list", "not UTF-8", "a lone surrogate", "deep"],
)
def test_a_bad_body_gets_a_graphql_error(world, body, status):
    answer = requests.post(world.endpoint, data=body, timeout=30)
    assert (answer.status_code, list(answer.json())) == (status, ["data", "errors"])


def test_any_origin_may_read_by_get_or_post(world):
    origin = {"Origin": "http://localhost:1"}
    asking = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "content-type"}
    got = requests.get(world.endpoint, {"query": "{ __typename }"}, headers=origin, timeout=30)
    posted = requests.post(world.endpoint, json={"query": "{ __typename }"}, headers=origin, timeout=30)
    assert got.json() == posted.json() == {"data": {"__typename": "Query"}}
    for answer in got, posted, requests.options(world.endpoint, headers=origin | asking, timeout=30):
        assert answer.headers["access-control-allow-origin"] == "*"


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("SELECT secret FROM nowhere", "Internal error."),
        ("DELETE FROM games RETURNING 1", "Internal error."),
        ("SELECT pg_sleep(60)", "The query took more than 5 s. Ask for less."),
    ],
)
def test_no_answer_shows_sql_and_the_api_cannot_write_or_run_long(
    pipeline, settings, monkeypatch, sql, message
):
    pipeline.play(*opening())
    monkeypatch.setitem(readers.READ_ONLY, "statement_timeout", "1s")
    monkeypatch.setattr(sync, "sync", lambda snapshot: snapshot.rows(sql))
    with serving(settings.database) as api:
        assert api.error("{ sync { block } }") == message
        assert api.game(GAME, "moveCount") == {"moveCount": 1}


def test_a_failing_request_spoils_none_that_shares_its_transaction(world, monkeypatch):
    monkeypatch.setattr(sync, "sync", lambda snapshot: snapshot.rows("SELECT 1 / 0"))
    monkeypatch.setattr(readers, "THREADS", 1)
    pool = readers.Readers(world.settings.database, Schema("").core)
    queries = ["{ sync { block } }", '{ player(name: "alice") { name } }'] * 10

    async def ask():
        return await asyncio.gather(*(pool.answer(Request(query)) for query in queries))

    with closing(pool):
        assert [bool(answer.results[0].errors) for answer in asyncio.run(ask())] == [True, False] * 10


def test_a_plain_field_that_fails_is_an_error_at_its_path(world, monkeypatch):
    monkeypatch.setattr(game.notation, "transcript", lambda _: 1 / 0)
    [error] = world.post('{ game(id: "dave/open") { transcript } }')["errors"]
    assert (error["message"], error["path"]) == ("Internal error.", ["game", "transcript"])


def test_subscriptions_on_one_socket_are_limited(world):
    with world.socket() as socket:
        for number in range(limits.MAX_SUBSCRIPTIONS + 1):
            socket.subscribe(str(number), 'subscription { timeouts(claimant: "nobody") { kind } }')
        assert socket.message() == {
            "id": "100",
            "type": "error",
            "payload": [{"message": "Subscription limit reached"}],
        }


def test_sockets_are_limited_and_a_closed_one_frees_its_place(api, monkeypatch):
    monkeypatch.setattr(limits, "MAX_SOCKETS", 1)

    def stream_status():
        query = {"query": "{ __typename }"}
        return requests.get(
            api.endpoint, query, headers={"Accept": "text/event-stream"}, timeout=30
        ).status_code

    with api.socket():
        with pytest.raises(ConnectionClosed, match="limit of 1 sockets"), api.socket():
            pass
        assert stream_status() == 503
    eventually(lambda: stream_status() == 200)
