"""A game's past positions and clocks."""

from msgspec import Struct
from msgspec.structs import replace

from engine.board import BLACK_START, WHITE_START, flips, place
from engine.clocks import Clock, Clocks, allowance
from engine.game import OPPONENT, Color, Game, facing, next_turn


class Position(Struct, frozen=True, gc=False):
    black_discs: int
    white_discs: int
    flipped: int
    # The side that made the last move.
    mover: Color | None

    @property
    def turn(self) -> Color | None:
        if self.mover is None:
            return Color.BLACK
        return next_turn(self.mover, *facing(self.mover, self.black_discs, self.white_discs))


def positions(game: Game) -> list[Position]:
    """The opening position, then the one after each move."""
    black, white = BLACK_START, WHITE_START
    found = [Position(black, white, 0, None)]
    for move in game.moves:
        own, other = facing(move.color, black, white)
        flipped = flips(own, other, move.index)
        black, white = facing(move.color, *place(own, other, move.index, flipped))
        found.append(Position(black, white, flipped, move.color))
    return found


def past_clocks(game: Game) -> list[Clocks | None]:
    """The starting times, then both clocks as each move was made. None before the join."""
    then = replace(game, moves=(), black_seconds=0, white_seconds=0)

    def stopped(color: Color, spent: int) -> Clock:
        left = allowance(then, color)
        return Clock(False, then.seconds_used(color) + spent, None if left is None else max(left - spent, 0))

    found = [Clocks(stopped(Color.BLACK, 0), stopped(Color.WHITE, 0)) if game.white else None]
    for move in game.moves:
        black_spent, white_spent = facing(move.color, move.seconds_spent, 0)
        black, white = stopped(Color.BLACK, black_spent), stopped(Color.WHITE, white_spent)
        found.append(None if move.before_join else Clocks(black, white))
        then = replace(
            then, moves=(move,), black_seconds=black.seconds_used, white_seconds=white.seconds_used
        )
    return found


def passes(game: Game) -> list[tuple[Color, int]]:
    """Who had to pass, and after which move."""
    return [
        (OPPONENT[position.mover], number)
        for number, position in enumerate(positions(game)[1:])
        if position.mover and position.turn is position.mover
    ]
