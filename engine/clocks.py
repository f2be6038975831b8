"""Both kinds of clock. Every function is handed the time."""

from msgspec import Struct
from msgspec.structs import replace

from engine.game import OPPONENT, Color, EndReason, Game, Result, Status


class Clock(Struct, frozen=True, gc=False):
    running: bool
    seconds_used: int
    seconds_left: int | None


class Clocks(Struct, frozen=True, gc=False):
    black: Clock
    white: Clock


def allowance(game: Game, color: Color) -> int | None:
    """The seconds that a side has for its next turn; None while it is exempt."""
    if game.settings.clock_minutes:
        return game.settings.clock_minutes * 60 - game.seconds_used(color)
    return game.settings.timeout_minutes * 60 if game.moves or color is Color.WHITE else None


def deadline(game: Game) -> int | None:
    if game.turn is None or game.turn_started_at is None:
        return None
    seconds = allowance(game, game.turn)
    return None if seconds is None else game.turn_started_at + seconds


def claimant(game: Game) -> str | None:
    """Who may claim once the deadline has come, if anyone."""
    if game.turn is None or game.settings.clock_minutes:
        return None
    waiting = game.player(OPPONENT[game.turn])
    return None if waiting in game.tampered else waiting


def claimable(game: Game, now: int) -> bool:
    due = deadline(game)
    return due is not None and now >= due and claimant(game) is not None


def end_turn(game: Game, now: int) -> tuple[int, int, int]:
    """The seconds of a turn that ends now, then Black's and White's totals with it."""
    spent = 0 if game.turn_started_at is None else now - game.turn_started_at
    if game.turn is Color.BLACK:
        return spent, game.black_seconds + spent, game.white_seconds
    return spent, game.black_seconds, game.white_seconds + spent


def lose_on_time(game: Game, now: int) -> Game:
    _, black_seconds, white_seconds = end_turn(game, now)
    return replace(
        game,
        status=Status.FINISHED,
        turn=None,
        black_seconds=black_seconds,
        white_seconds=white_seconds,
        result=Result.WHITE if game.turn is Color.BLACK else Result.BLACK,
        end_reason=EndReason.TIMEOUT,
        ended_at=now,
    )


def expire(game: Game, now: int) -> Game:
    """The game at this chain time: a game clock that has run out ends it."""
    if game.settings.clock_minutes and (due := deadline(game)) is not None and now >= due:
        return lose_on_time(game, due)
    return game


def clocks(game: Game) -> Clocks | None:
    """As of the start of the current turn, or the end of the game."""
    if game.white is None:
        return None

    def clock(color: Color) -> Clock:
        left = allowance(game, color)
        if game.end_reason is EndReason.TIMEOUT and game.result != Result(color):
            left = 0
        return Clock(game.turn is color and left is not None, game.seconds_used(color), left)

    return Clocks(clock(Color.BLACK), clock(Color.WHITE))
