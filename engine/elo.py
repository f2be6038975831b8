"""Ratings."""

from math import floor

from msgspec import Struct

from engine.game import Result

START = 1200
K = 32

_BLACK_SCORE = {Result.BLACK: 1.0, Result.DRAW: 0.5, Result.WHITE: 0.0}


class Standing(Struct, frozen=True, gc=False):
    """A player's rating and rated games so far."""

    rating: int = START
    wins: int = 0
    losses: int = 0
    draws: int = 0
    games_as_black: int = 0


def rate(black: Standing, white: Standing, result: Result) -> tuple[Standing, Standing]:
    score = _BLACK_SCORE[result]
    return _after(black, white, score, as_black=True), _after(white, black, 1 - score, as_black=False)


def _after(player: Standing, opponent: Standing, score: float, *, as_black: bool) -> Standing:
    expected = 1 / (1 + 10 ** ((opponent.rating - player.rating) / 400))
    return Standing(
        floor(player.rating + K * (score - expected) + 0.5),
        player.wins + (score == 1),
        player.losses + (score == 0),
        player.draws + (score == 0.5),
        player.games_as_black + as_black,
    )
