"""Moves, positions and clocks."""

from functools import cached_property

import strawberry

from api.types.basics import DateTime, field
from engine import game, replay
from engine.board import squares
from engine.clocks import Clock as ClockValue
from engine.clocks import Clocks as ClocksValue
from engine.game import Color
from engine.notation import SQUARE_NAMES, board_text

BOARD = "64 characters, A1 to H8 row by row: `B`, `W` or `.`."


@strawberry.type
class Score:
    black: int
    white: int


def score(black_discs: int, white_discs: int) -> Score:
    return Score(black=black_discs.bit_count(), white=white_discs.bit_count())


@strawberry.type(
    description="As of the start of the current turn, or the end of the game. "
    "A running clock counts down to `Game.deadline`."
)
class Clock:
    running: bool
    seconds_used: int
    seconds_left: int | None = strawberry.field(description="Null while this side is exempt.")


@strawberry.type
class Clocks:
    black: ClockValue = strawberry.field(graphql_type=Clock)
    white: ClockValue = strawberry.field(graphql_type=Clock)


class History:
    """A game's past, worked out only if it is asked for."""

    def __init__(self, state: game.Game) -> None:
        self.state = state

    @cached_property
    def positions(self) -> list[replay.Position]:
        return replay.positions(self.state)

    @cached_property
    def clocks(self) -> list[ClocksValue | None]:
        return replay.past_clocks(self.state)


@strawberry.type(description="The game after some number of moves.")
class Position:
    history: strawberry.Private[History]
    move_count: int

    @property
    def _position(self) -> replay.Position:
        return self.history.positions[self.move_count]

    @field(description=BOARD)
    def board(self) -> str:
        return board_text(self._position.black_discs, self._position.white_discs)

    @strawberry.field
    def score(self) -> Score:
        return score(self._position.black_discs, self._position.white_discs)

    @field(description="Null where neither side can move.")
    def turn(self) -> Color | None:
        return self._position.turn

    @strawberry.field
    def legal_moves(self) -> list[int]:
        return game.moves_open_to(self._position.turn, self._position.black_discs, self._position.white_discs)

    @field(
        graphql_type=Clocks | None,
        description="As the last move was made; the starting times before the first.",
    )
    def clocks(self) -> ClocksValue | None:
        return self.history.clocks[self.move_count]


@strawberry.type
class Move:
    history: strawberry.Private[History]
    number: int = strawberry.field(description="The protocol's `moveNumber`, from 0.")
    color: Color
    index: int
    played_at: DateTime
    seconds_spent: int
    late: bool = strawberry.field(description="Played at or after the deadline, before anyone claimed.")

    @field(description="`A1` to `H8`.")
    def square(self) -> str:
        return SQUARE_NAMES[self.index]

    @strawberry.field
    def flipped(self) -> list[int]:
        return squares(self.history.positions[self.number + 1].flipped)

    @field(description="The board after this move.")
    def board(self) -> str:
        position = self.history.positions[self.number + 1]
        return board_text(position.black_discs, position.white_discs)

    @field(
        graphql_type=Clocks | None,
        description="Both clocks as this move was made: the mover's shows what was left of it. "
        "Null for a move before the join.",
    )
    def clocks(self) -> ClocksValue | None:
        return self.history.clocks[self.number + 1]


def move(history: History, number: int) -> Move:
    played = history.state.moves[number]
    return Move(
        history=history,
        number=number,
        color=played.color,
        index=played.index,
        played_at=DateTime(played.played_at),
        seconds_spent=played.seconds_spent,
        late=played.late,
    )


@strawberry.type(description="A side had no legal move.")
class Pass:
    color: Color
    after_move: int = strawberry.field(description="The number of the move that left it none.")
