"""A game as an immutable value, and the words for its parts."""

from enum import StrEnum

from msgspec import Struct

from engine.board import BLACK_START, WHITE_START, can_move, legal_moves, squares


class Color(StrEnum):
    BLACK = "BLACK"
    WHITE = "WHITE"


OPPONENT = {Color.BLACK: Color.WHITE, Color.WHITE: Color.BLACK}


class Status(StrEnum):
    OPEN = "OPEN"
    ACTIVE = "ACTIVE"
    FINISHED = "FINISHED"
    CANCELLED = "CANCELLED"


class Result(StrEnum):
    BLACK = "BLACK"
    WHITE = "WHITE"
    DRAW = "DRAW"


class EndReason(StrEnum):
    NO_MOVES = "NO_MOVES"
    TIMEOUT = "TIMEOUT"


class Preset(StrEnum):
    BLITZ = "BLITZ"
    RAPID = "RAPID"
    STANDARD = "STANDARD"
    DAILY = "DAILY"
    CUSTOM = "CUSTOM"


PRESETS = {1: Preset.BLITZ, 5: Preset.RAPID, 60: Preset.STANDARD, 1440: Preset.DAILY}


class Action(StrEnum):
    JOIN = "JOIN"
    MOVE = "MOVE"
    CLAIM = "CLAIM"


class Settings(Struct, frozen=True, array_like=True, gc=False):
    timeout_minutes: int
    invites: tuple[str, ...]
    clock_minutes: int | None

    @property
    def preset(self) -> Preset:
        return Preset.CUSTOM if self.clock_minutes else PRESETS.get(self.timeout_minutes, Preset.CUSTOM)


class Move(Struct, frozen=True, array_like=True, gc=False):
    index: int
    color: Color
    played_at: int
    seconds_spent: int
    late: bool
    before_join: bool


class Game(Struct, frozen=True, array_like=True, gc=False):
    black: str
    permlink: str
    title: str
    tags: tuple[str, ...]
    settings: Settings
    created_at: int
    status: Status = Status.OPEN
    white: str | None = None
    black_discs: int = BLACK_START
    white_discs: int = WHITE_START
    turn: Color | None = Color.BLACK
    moves: tuple[Move, ...] = ()
    started_at: int | None = None
    turn_started_at: int | None = None
    black_seconds: int = 0
    white_seconds: int = 0
    # Only the players are here, so that no crowd of tamperers can make a game large.
    tampered: tuple[str, ...] = ()
    result: Result | None = None
    end_reason: EndReason | None = None
    ended_at: int | None = None

    @property
    def id(self) -> str:
        return f"{self.black}/{self.permlink}"

    @property
    def rated(self) -> bool:
        return self.result is not None and bool(self.moves)

    def player(self, color: Color | None) -> str | None:
        return self.black if color is Color.BLACK else self.white if color is Color.WHITE else None

    def seconds_used(self, color: Color) -> int:
        return self.black_seconds if color is Color.BLACK else self.white_seconds

    def legal_moves(self) -> list[int]:
        return moves_open_to(self.turn, self.black_discs, self.white_discs)


def facing[T](color: Color, black: T, white: T) -> tuple[T, T]:
    """Turns (black, white) into (own, other) for this colour, and back again."""
    return (black, white) if color is Color.BLACK else (white, black)


def moves_open_to(color: Color | None, black: int, white: int) -> list[int]:
    return squares(legal_moves(*facing(color, black, white))) if color else []


def next_turn(mover: Color, own: int, other: int) -> Color | None:
    """A side with no legal move passes. None when neither has one."""
    return OPPONENT[mover] if can_move(other, own) else mover if can_move(own, other) else None
