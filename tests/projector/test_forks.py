import pytest

from devnet import client
from engine.game import Color
from tests.support import both_logs
from tests.support.games import GAME, move, opening, post, whole_game

CLAIM = client.claim(GAME, "alice", Color.WHITE, 1)
# What stands, then what the fork takes back and how much time it takes with it.
CASES = {
    "a move": (opening(), [move(1)], 3),
    "a join": ([post()], [client.join(GAME, "bob")], 3),
    "a game's post": ([], opening(), 3),
    "a finished game": (opening(), whole_game()[3:], 3),
    "a claim": (opening(minutes=1), [CLAIM], 3),
    "only time": (opening(clockMinutes=5), [], 600),
}


@pytest.mark.parametrize("depth", [1, 20])
@pytest.mark.parametrize("case", CASES)
def test_a_fork_takes_back(pipeline, chain, case, depth):
    standing, lost, seconds = CASES[case]
    pipeline.play(*standing, seconds=90)
    for _ in range(21):
        chain.produce()
    pipeline.sync()
    before = pipeline.tables()
    chain.produce(lost, seconds)
    for _ in range(depth - 1):
        chain.produce()
    pipeline.sync()
    assert pipeline.tables() != before
    chain.fork(depth)
    pipeline.sync()
    assert pipeline.tables() == before
    assert pipeline.rows("SELECT block FROM forks") == [(chain.head.number - depth - 1,)]


@both_logs
def test_branch_a_then_b_then_a(pipeline, chain, api):
    pipeline.play(post())
    pipeline.play(client.join(GAME, "bob"))
    branch_a = chain.fork(1, [[client.join(GAME, "carol")], []])
    pipeline.sync()
    assert api.game(GAME, "white") == {"white": "carol"}
    chain.switch(branch_a)
    chain.produce()
    pipeline.play()
    assert api.game(GAME, "white operations { totalCount }") == {
        "white": "bob",
        "operations": {"totalCount": 2},
    }
    assert api.query('{ player(name: "carol") { name } }') == {"player": None}


@both_logs
@pytest.mark.parametrize("blocks_since", [0, 100])
def test_a_fork_while_we_are_down(pipeline, chain, api, blocks_since):
    pipeline.play(*opening(minutes=60))
    pipeline.play()
    pipeline.play(move(1), client.chat(GAME, "carol", "lost"))
    pipeline.stop()
    chain.fork(2, [[], [client.chat(GAME, "carol", "kept")], *[[]] * blocks_since])
    pipeline.sync()
    assert api.game(GAME, "moveCount chat { nodes { body } }") == {
        "moveCount": 1,
        "chat": {"nodes": [{"body": "kept"}]},
    }
