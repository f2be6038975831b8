"""Squares, boards and transcripts as text."""

from collections.abc import Iterable, Sequence

SQUARE_NAMES = tuple(file + row for row in "12345678" for file in "ABCDEFGH")
OPENING_MOVES = 4

_DISCS = str.maketrans("012", ".BW")
# The four first moves mirror each other. Each entry turns one of them into F5, as opening books do.
_TO_F5 = {
    37: list(range(64)),
    26: [63 - index for index in range(64)],
    44: [index % 8 * 8 + index // 8 for index in range(64)],
    19: [63 - (index % 8 * 8 + index // 8) for index in range(64)],
}


def board_text(black: int, white: int) -> str:
    """64 characters from A1 to H8: `B`, `W` or `.`."""
    # Reading binary digits as hexadecimal gives each square a digit of its own.
    digits = int(f"{black:b}", 16) + 2 * int(f"{white:b}", 16)
    return f"{digits:064x}"[::-1].translate(_DISCS)


def transcript(indexes: Iterable[int]) -> str:
    """Moves as `f5d6c3`, with passes unwritten."""
    return "".join([SQUARE_NAMES[index] for index in indexes]).lower()


def opening(indexes: Sequence[int]) -> str | None:
    """The first four moves, mirrored to start on F5; None for a shorter game."""
    if len(indexes) < OPENING_MOVES:
        return None
    mirror = _TO_F5[indexes[0]]
    return transcript(mirror[index] for index in indexes[:OPENING_MOVES])
