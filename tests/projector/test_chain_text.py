"""Nothing that an account can post stops a role or changes another game."""

import json
import random

from msgspec.structs import replace

from devnet import client
from devnet.chain import raw_transaction, transaction, wire
from engine.messages import Operation
from tests.support import both_logs
from tests.support.chain_text import HOSTILE_METADATA
from tests.support.games import GAME, move, opening, post


def delete(comment):
    return Operation(author=comment.author, permlink=comment.permlink, delete=True)


@both_logs
def test_hostile_text(pipeline, api):
    noise = random.Random(0).randbytes(20_000).hex()
    pipeline.play(*opening(title="a\0b", tags=[noise], invites=["bob", noise]))
    surrogate = json.dumps([wire(client.chat(GAME, "carol", "lone \ud800"))]).encode()
    pipeline.play(
        raw_transaction(b'[["custom_json",{"id":"\xff\xfe"}]]'),
        raw_transaction(surrogate),
        client.chat(GAME, "carol", "nul \0"),
        client.chat(GAME, "carol", "é" * 32_000),
        *(replace(client.chat(GAME, "mallory", "x"), json_metadata=text) for text in HOSTILE_METADATA),
        *(replace(post(f"mallory/g{n}"), json_metadata=text) for n, text in enumerate(HOSTILE_METADATA)),
        move(1),
    )
    fields = """title moveCount chat(first: 3) { nodes { body } }
        operations { nodes { attempt { index moveNumber } } }"""
    game = api.game(GAME, fields)
    assert (game["title"], game["moveCount"]) == ("a\ufffdb", 2)
    assert [line["body"] for line in game["chat"]["nodes"]] == ["lone ?", "nul \ufffd", "é" * 32_000]
    assert api.game("mallory/g7", "invites tags") == {"invites": ["\ufffd"] * 2, "tags": ["\ufffd" * 2]}


def test_replies_255_deep(pipeline, api):
    comments = opening()
    for _ in range(254):
        comments.append(client.chat(f"{comments[-1].author}/{comments[-1].permlink}", "carol", "deeper"))
    pipeline.play(*comments[:100], move(1))
    pipeline.stop()
    pipeline.play(*comments[100:])
    chat = api.game(GAME, "chat(first: 1, newestFirst: true) { totalCount nodes { moveNumber } }")["chat"]
    assert chat == {"totalCount": 254, "nodes": [{"moveNumber": 0}]}


def test_a_delete_and_a_repost_in_one_block_can_move_a_permlink_to_another_game(pipeline, api):
    remark, spare = client.chat(GAME, "bob", "hello"), post("bob/spare")
    pipeline.play(*opening(), *opening("carol/game"), remark, spare)
    pipeline.play(
        transaction(delete(remark), replace(move(1, "carol/game"), permlink=remark.permlink)),
        transaction(delete(spare), replace(move(1), permlink="spare")),
    )
    assert api.game(GAME, "moveCount chat { totalCount }") == {"moveCount": 2, "chat": {"totalCount": 0}}
    assert api.game("carol/game", "moveCount tamperedBy") == {"moveCount": 2, "tamperedBy": []}
    assert api.game("bob/spare", "status") == {"status": "CANCELLED"}


def test_an_edit_can_make_an_ordinary_post_a_game(pipeline, api):
    pipeline.play(replace(post(), json_metadata="{}"), client.join(GAME, "carol"))
    assert api.game(GAME, "white") is None
    pipeline.play(post(), client.join(GAME, "bob"))
    assert api.game(GAME, "white") == {"white": "bob"}


def test_the_cost_of_a_reply_does_not_grow_with_its_thread(pipeline, chain, api):
    *_, first_move = comments = opening(minutes=10_080)
    pipeline.play(*comments)

    def cost(*operations):
        """The rows that the projector reads, and the size of the game that it writes."""
        query = """SELECT sum(seq_tup_read + idx_tup_fetch), (SELECT length(state) FROM games)
            FROM pg_stat_xact_user_tables"""
        chain.produce(operations)
        pipeline.index()
        connection = pipeline.projector._connection
        with connection.transaction():
            before = connection.execute(query).fetchone()[0]
            pipeline.project()
            after, size = connection.execute(query).fetchone()
        return after - before, size

    rows, size = cost(client.chat(GAME, "carol", "early"), replace(first_move, body="edit"))
    nested = f"alice/{first_move.permlink}"
    for block in range(500):
        spam = [client.chat(GAME, "mallory", "spam") for _ in range(100)]
        chain.produce([transaction(*spam, *(client.join(nested, f"spam{block}-{n}") for n in range(100)))])
    pipeline.sync()
    later_rows, later_size = cost(client.chat(GAME, "carol", "late"), replace(first_move, body="again"))
    assert 0 < later_rows < rows + 10
    assert later_size == size
    assert api.game(GAME, "operations { totalCount }") == {"operations": {"totalCount": 100_007}}
