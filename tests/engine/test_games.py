from hypothesis import given
from hypothesis import strategies as st

from devnet import client
from engine.claims import claim_comment, reference
from engine.clocks import Clock, Clocks, claimable, claimant, clocks, deadline, expire
from engine.elo import Standing, rate
from engine.game import Color, Result
from engine.replay import passes, past_clocks, positions
from engine.thread import Thread
from tests.support.games import GAME, move, opening, post


def fold(*timed):
    thread = Thread()
    for time, operation in timed:
        thread.take(operation, time)
    return thread


@given(st.randoms(use_true_random=False), st.sampled_from([None, 5]), st.integers(0, 60))
def test_any_game_replays_to_itself_and_is_claimable_just_when_a_claim_wins(random, clock, length):
    thread = fold(*((0, operation) for operation in opening(clockMinutes=clock)))
    now = 0
    while (game := expire(thread.game, now)).turn and len(game.moves) < length:
        now += random.choice([3, 3, 9, 63])
        thread.take(
            client.move(GAME, game.player(game.turn), random.choice(game.legal_moves()), len(game.moves)), now
        )

    last = positions(game)[-1]
    assert (last.black_discs, last.white_discs) == (game.black_discs, game.white_discs)
    assert (game.black_discs | game.white_discs).bit_count() == 4 + len(game.moves)
    if game.turn:
        colors = [*(played.color for played in game.moves), game.turn]
        assert [n for _, n in passes(game)] == [
            n for n in range(len(game.moves)) if colors[n] is colors[n + 1]
        ]
        assert past_clocks(game)[-1].black.seconds_used + past_clocks(game)[-1].white.seconds_used == now
        then = deadline(game) + random.choice([-3, 0, 3])
        claim = claim_comment(GAME, claimant(game) or "bob", game.turn, len(game.moves))
        assert claimable(game, then) == (thread.take(claim, then).verdict == "ACCEPTED")


def test_clocks_per_move():
    first, join, black_move = opening()
    thread = fold((0, first), (10, join))
    assert clocks(thread.game) == Clocks(Clock(False, 0, None), Clock(False, 0, 60))
    thread.take(black_move, 100)
    thread.take(move(1), 175)
    assert clocks(thread.game) == Clocks(Clock(True, 90, 60), Clock(False, 75, 60))
    assert past_clocks(thread.game) == [
        Clocks(Clock(False, 0, None), Clock(False, 0, 60)),
        Clocks(Clock(False, 90, None), Clock(False, 0, 60)),
        Clocks(Clock(False, 90, 60), Clock(False, 75, 0)),
    ]
    thread.take(client.claim(GAME, "bob", Color.BLACK, 2), 250)
    assert clocks(thread.game) == Clocks(Clock(False, 165, 0), Clock(False, 75, 60))


def test_game_clocks_with_a_move_before_the_join():
    first, join, black_move = opening(clockMinutes=5)
    game = fold((0, first), (5, black_move), (50, join), (80, move(1)), (100, move(2))).game
    assert past_clocks(game) == [
        Clocks(Clock(False, 0, 300), Clock(False, 0, 300)),
        None,
        Clocks(Clock(False, 0, 300), Clock(False, 30, 270)),
        Clocks(Clock(False, 20, 280), Clock(False, 30, 270)),
    ]
    assert expire(game, 369) == game
    assert clocks(expire(game, 9999)) == Clocks(Clock(False, 20, 280), Clock(False, 300, 0))


def test_whoever_tampers_before_joining_cannot_claim_after():
    thread = fold((0, post()), (0, move(0)), (0, move(1)), (0, client.join(GAME, "bob")), (0, move(1)))
    assert thread.take(client.claim(GAME, "bob", Color.BLACK, 2), 60).verdict == "CLAIM_FORFEITED"


def test_elo():
    assert rate(Standing(), Standing(), Result.BLACK) == (
        Standing(1216, 1, 0, 0, 1),
        Standing(1184, 0, 1, 0, 0),
    )
    assert [after.rating for after in rate(Standing(1600), Standing(1200), Result.DRAW)] == [1587, 1213]


def test_a_reference_is_read_from_the_block_id():
    assert reference("0000000109833ce528d5bbfb3f6225b39ee10086") == (1, 0xE53C8309)
