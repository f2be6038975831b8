import pytest

from engine.clocks import claimable, deadline, expire
from engine.messages import Operation
from engine.notation import board_text
from engine.thread import Thread
from tests.support.data import CASES, seconds


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_conformance(case):
    thread, verdicts = Thread(), []
    for entry in case["operations"]:
        kind, fields = entry["op"]
        before = thread.game
        ruling = thread.take(Operation(**fields, delete=kind == "delete_comment"), seconds(entry["time"]))
        if ruling:
            verdicts = [*([] if before and before.status == "CANCELLED" else verdicts), ruling.verdict]

    expected, now = case["expected"], seconds(case["chainTime"])
    if expected is None:
        assert thread.game is None
        return
    game = expire(thread.game, now)
    assert {
        "status": game.status,
        "black": game.black,
        "white": game.white,
        "invites": list(game.settings.invites),
        "timeoutMinutes": game.settings.timeout_minutes,
        "clockMinutes": game.settings.clock_minutes,
        "board": board_text(game.black_discs, game.white_discs),
        "turn": game.turn,
        "moveCount": len(game.moves),
        "result": game.result,
        "endReason": game.end_reason,
        "endedAt": game.ended_at,
        "deadline": deadline(game),
        "claimable": claimable(game, now),
        "tamperedBy": sorted(thread.tamperers),
        "rated": game.rated,
        "moves": [
            {"index": move.index, "color": move.color, "late": move.late, "secondsSpent": move.seconds_spent}
            for move in game.moves
        ],
        "verdicts": verdicts,
    } == expected | {"endedAt": seconds(expected["endedAt"]), "deadline": seconds(expected["deadline"])}
