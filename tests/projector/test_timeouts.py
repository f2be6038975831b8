"""The timeout feed, as a bot sees it."""

import pytest
from msgspec.structs import replace

from api.types import timeouts
from devnet import client
from engine.claims import reference
from engine.game import Color
from engine.messages import Operation
from tests.support.client import serving
from tests.support.games import GAME, move, opening
from tests.support.waiting import eventually

FOLLOW = """subscription($after: String, $who: String) {
    timeouts(after: $after, claimant: $who) { cursor kind gameId } }"""
CLAIM = """claim { parent_author: parentAuthor parent_permlink: parentPermlink author permlink title body
    json_metadata: jsonMetadata }"""


def story(api, finality="HEAD"):
    return [event["reason"] or event["kind"] for event in api.feed(finality)]


def settle(pipeline):
    for _ in range(21):
        pipeline.chain.produce()
    pipeline.sync()


def test_claimable_comes_with_the_block_that_reaches_the_deadline_and_its_claim_wins(pipeline, api):
    pipeline.play(*opening(), seconds=57)
    assert story(api) == []
    with api.subscribe(
        f"subscription {{ timeouts {{ {CLAIM} ref: claim {{ refBlockNum refBlockPrefix }} }} }}"
    ) as bot:
        block = pipeline.play()
        event = bot.next()
    assert tuple(event["ref"].values()) == reference(block.id)
    assert api.game(GAME, CLAIM) == {"claim": event["claim"]}
    pipeline.play(Operation(**event["claim"]))
    assert api.game(GAME, "result endReason claim { body }") == {
        "result": "BLACK",
        "endReason": "TIMEOUT",
        "claim": None,
    }


@pytest.mark.parametrize("reason", ["CLAIMED", "MOVED", "FORFEITED", "CANCELLED"])
def test_withdrawn_says_why_and_a_fork_brings_the_claim_back(pipeline, chain, api, reason):
    *_, first_move = comments = opening()
    pipeline.play(*comments, seconds=60)
    closers = {
        "CLAIMED": client.claim(GAME, "alice", Color.WHITE, 1),
        "MOVED": move(1),
        "FORFEITED": replace(first_move, json_metadata="{}"),
        "CANCELLED": Operation(author="alice", permlink="game", delete=True),
    }
    pipeline.play(closers[reason])
    chain.fork(1)
    pipeline.sync()
    assert story(api) == ["CLAIMABLE", reason, "CLAIMABLE"]
    assert story(api, "IRREVERSIBLE") == []
    settle(pipeline)
    assert story(api, "IRREVERSIBLE") == ["CLAIMABLE"]


def test_a_fork_that_takes_back_the_deadline_withdraws_and_was_never_irreversible(pipeline, chain, api):
    pipeline.play(*opening())
    pipeline.play(seconds=60)
    chain.fork(1, [[move(1)], []])
    pipeline.sync()
    assert story(api) == ["CLAIMABLE", "FORK"]
    for _ in range(17):
        chain.produce()
    pipeline.play(move(2))
    chain.produce()
    pipeline.play()
    assert story(api, "IRREVERSIBLE") == []


def test_a_claim_whose_reference_block_is_orphaned_is_announced_anew(pipeline, chain, api):
    pipeline.play(*opening(), seconds=57)
    pipeline.play()
    chain.fork(1)
    pipeline.sync()
    assert story(api) == ["CLAIMABLE", "FORK", "CLAIMABLE"]
    assert (
        api.feed(fields="claim { refBlockPrefix }")[-1]["claim"]["refBlockPrefix"]
        == reference(chain.head.id)[1]
    )


def test_the_irreversible_feed_withdraws_only_once_the_move_is_irreversible(pipeline, api):
    pipeline.play(*opening(minutes=5), seconds=300)
    settle(pipeline)
    pipeline.play(move(1))
    assert story(api, "IRREVERSIBLE") == ["CLAIMABLE"]
    settle(pipeline)
    assert story(api, "IRREVERSIBLE") == ["CLAIMABLE", "MOVED"]


@pytest.mark.parametrize("depth", [0, 3], ids=["same branch", "a fork meanwhile"])
def test_a_restart_does_not_delay_irreversibility(pipeline, chain, depth):
    pipeline.play(*opening())
    settle(pipeline)
    pipeline.stop()
    pipeline.node.batch_limit = 10
    if depth:
        chain.fork(depth)
    pipeline.sync()
    for _ in range(3):
        pipeline.play()
        assert pipeline.projector.progress.irreversible_block == chain.irreversible


def test_an_old_claim_gets_a_reference_that_steem_still_takes(pipeline, chain, api, monkeypatch):
    monkeypatch.setattr(timeouts, "OLDEST_REFERENCE", 20)
    pipeline.play(*opening(), seconds=60)
    settle(pipeline)
    assert api.feed(fields="claim { refBlockNum }") == [
        {"claim": {"refBlockNum": chain.irreversible % 65536}}
    ]


def test_the_permlink_changes_only_once_it_is_used(pipeline, api):
    pipeline.play(*opening(), seconds=60)
    first = api.game(GAME, CLAIM)["claim"]
    pipeline.play(replace(client.chat(GAME, "bob", "mine"), permlink=first["permlink"]))
    assert api.game(GAME, CLAIM)["claim"] == first
    pipeline.play(Operation(**first | {"json_metadata": ""}))
    second = api.feed(fields=CLAIM)[0]["claim"]
    assert second["permlink"] != first["permlink"]
    pipeline.play(Operation(**second))
    assert api.game(GAME, "result") == {"result": "BLACK"}


def test_no_alert_while_the_projector_is_behind_the_log(pipeline, chain, api):
    chain.produce(opening(), 60)
    pipeline.index()
    pipeline.project()
    chain.produce([move(1)])
    pipeline.index()
    pipeline.scheduler.step()
    pipeline.sync()
    assert story(api) == []


def test_no_alert_after_our_own_downtime(pipeline, chain, api):
    chain.produce(opening(), 60)
    pipeline.index()
    pipeline.project()
    pipeline.stop()
    chain.produce([move(1)])
    eventually(lambda: not api.query("{ sync { caughtUp } }")["sync"]["caughtUp"])
    pipeline.scheduler.step()
    pipeline.sync()
    assert story(api) == []


@pytest.mark.parametrize("hours", [-7, 7], ids=["a halt of seven hours", "a wall clock seven hours slow"])
def test_the_wall_clock_decides_nothing(pipeline, api, hours):
    pipeline.chain.head = replace(pipeline.chain.head, timestamp=pipeline.chain.head.timestamp + hours * 3600)
    pipeline.play()
    pipeline.play(*opening(), *opening("carol/clock", clockMinutes=1), seconds=57)
    pipeline.sync()
    assert (story(api), api.game("carol/clock", "status")) == ([], {"status": "ACTIVE"})
    pipeline.play()
    assert (story(api), api.game("carol/clock", "status")) == (["CLAIMABLE"], {"status": "FINISHED"})


def test_no_alert_for_a_player_who_has_tampered(pipeline, api):
    pipeline.play(*opening(black="carol"), seconds=600)
    assert story(api) == []


def test_a_cursor_resumes_once_and_in_order_on_another_api_after_restarts(pipeline, settings, api):
    games = [f"alice/game-{number}" for number in range(250)]
    pipeline.play(
        *opening("carol/game"), *(operation for game in games for operation in opening(game)), seconds=60
    )
    pipeline.play(move(1, games[0]))
    with api.subscribe(FOLLOW, who=" @Alice ") as bot:
        seen = [bot.next() for _ in games[1:]]
        assert bot.is_quiet()
    assert sorted(event["gameId"] for event in seen) == sorted(games[1:])
    pipeline.stop()
    pipeline.play(move(1, games[1]), move(1, "carol/game"))
    feed = api.feed(fields="cursor kind gameId")
    later = [event for event in feed[feed.index(seen[9]) + 1 :] if event["gameId"] != "carol/game"]
    with (
        serving(settings.database) as other,
        other.subscribe(FOLLOW, who="alice", after=seen[9]["cursor"]) as bot,
    ):
        assert [bot.next() for _ in later] == later
        assert bot.is_quiet()


def test_polling_has_a_cursor_even_when_empty(pipeline, api):
    query = "query($after: String) { timeouts(after: $after) { nodes { kind open } pageInfo { endCursor } } }"
    empty = api.query(query)["timeouts"]
    assert empty["nodes"] == []
    pipeline.play(*opening(), seconds=60)
    pipeline.play(move(1))
    assert api.query(query)["timeouts"]["nodes"] == []
    page = api.query(query, after=empty["pageInfo"]["endCursor"])["timeouts"]
    assert page["nodes"] == [{"kind": "CLAIMABLE", "open": False}, {"kind": "WITHDRAWN", "open": False}]
    assert api.query(query, after=page["pageInfo"]["endCursor"])["timeouts"] == page | {"nodes": []}


@pytest.mark.parametrize("cursor", ["", "nonsense", "head.1.00000000", "head.99.", "irreversible.0."])
def test_an_unknown_cursor_is_an_error(pipeline, api, cursor):
    pipeline.play(*opening(), seconds=60)
    with api.subscribe(FOLLOW, after=cursor) as bot:
        message = bot.message()
    assert message["type"] == "error"
    assert message["payload"][0]["message"].startswith("Unknown cursor")
