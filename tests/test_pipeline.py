"""From a node's blocks to GraphQL's answers, on both logs."""

import itertools
import json

import pytest

from devnet import client
from devnet.chain import Chain, raw_transaction
from devnet.node import Node
from engine.messages import Operation
from engine.thread import Thread
from tests.support import both_logs
from tests.support.client import serving
from tests.support.data import CASES, reference_lines, seconds, tournament_games, tournament_score
from tests.support.pipeline import Pipeline

FIELDS = """status black white invites timeoutMinutes clockMinutes board turn moveCount
    result endReason endedAt
    deadline claimable tamperedBy rated moves { index color late secondsSpent }
    operations(first: 200) { nodes { verdict } }"""


def renamed(case, number, shift):
    """The case on permlinks of its own and `shift` seconds later, so that all cases can share one chain."""
    blocks = {}
    for entry in case["operations"]:
        kind, fields = entry["op"]
        fields = fields | {"permlink": f"{fields['permlink']}-case-{number}"}
        if fields.get("parent_author"):
            fields["parent_permlink"] += f"-case-{number}"
        operation = Operation(**fields, delete=kind == "delete_comment")
        blocks.setdefault(seconds(entry["time"]) + shift, []).append(operation)
    return blocks


@both_logs
def test_every_conformance_case_comes_out_of_graphql(pipeline, chain, api):
    for number, case in enumerate(CASES):
        shift = chain.head.timestamp - seconds(case["operations"][0]["time"])
        blocks, end = renamed(case, number, shift), seconds(case["chainTime"]) + shift
        times = [*blocks, end]
        for time, following in itertools.pairwise(times):
            chain.produce(blocks[time], following - time)
        pipeline.sync()

        game = api.game(f"{case['game']}-case-{number}", FIELDS)
        if game:
            game["verdicts"] = [operation["verdict"] for operation in game.pop("operations")["nodes"]]
            game |= {name: game[name] and seconds(game[name]) - shift for name in ("endedAt", "deadline")}
        expected = case["expected"]
        if expected:
            expected = expected | {name: seconds(expected[name]) for name in ("endedAt", "deadline")}
        assert game == expected, case["name"]


@pytest.fixture(scope="module")
def tournament():
    """Every game of 2024, forty at a time, among the transactions of real blocks."""
    real = [
        [
            raw_transaction(json.dumps(entry["operations"]).encode())
            for entry in json.loads(line)["transactions"]
        ]
        for line in reference_lines("steem-blocks.jsonl")
    ]
    scores, scripts = {}, []
    for number, (indexes, score) in enumerate(tournament_games()):
        post = client.post(f"black{number % 50}", 60)
        game_id, thread = f"{post.author}/{post.permlink}", Thread()
        script = [post, client.join(game_id, f"white{number % 47}")]
        for operation in script:
            thread.take(operation, 0)
        for move_number, index in enumerate(indexes):
            script.append(client.move(game_id, thread.game.player(thread.game.turn), index, move_number))
            thread.take(script[-1], 0)
        scores[game_id] = score
        scripts.append(script)
    chain = Chain(1_780_000_000)
    for first in range(0, len(scripts), 40):
        for turn in range(62):
            moves = [script[turn] for script in scripts[first : first + 40] if turn < len(script)]
            chain.produce([*real[chain.head.number % len(real)], *moves])
    return chain, scores


@both_logs
def test_tournament_games_come_out_with_their_recorded_scores(settings, tournament):
    chain, scores = tournament
    query = """query($after: String) { games(first: 200, after: $after) {
        nodes { id status score { black white } } pageInfo { hasNextPage endCursor } } }"""
    with Node(chain) as node, Pipeline(settings, node) as pipeline, serving(settings.database) as api:
        pipeline.sync()
        games, info = [], {"hasNextPage": True, "endCursor": None}
        while info["hasNextPage"]:
            page = api.query(query, after=info["endCursor"])["games"]
            games, info = games + page["nodes"], page["pageInfo"]
    assert len(games) == 2833
    assert {game["status"] for game in games} == {"FINISHED"}
    assert {game["id"]: tournament_score(**game["score"]) for game in games} == scores
