from hypothesis import given
from hypothesis import strategies as st

from engine.board import BLACK_START, WHITE_START, can_move, flips, legal_moves, place, squares
from engine.notation import SQUARE_NAMES, board_text, opening, transcript

discs = st.integers(0, 2**64 - 1)


def perft(own, other, depth):
    if depth == 0:
        return 1
    moves = squares(legal_moves(own, other))
    return sum(perft(*place(own, other, index, flips(own, other, index))[::-1], depth - 1) for index in moves)


def test_perft():
    counts = [perft(BLACK_START, WHITE_START, depth) for depth in range(1, 8)]
    assert counts == [4, 12, 56, 244, 1396, 8200, 55092]


@given(discs, discs)
def test_a_move_is_legal_exactly_where_it_flips(own, other):
    other &= ~own
    flipping = [index for index in range(64) if flips(own, other, index)]
    assert squares(legal_moves(own, other)) == flipping
    assert can_move(own, other) == bool(flipping)


@given(discs, discs)
def test_the_board_reads_row_by_row(black, white):
    white &= ~black
    expected = ["B" if black >> index & 1 else "W" if white >> index & 1 else "." for index in range(64)]
    assert board_text(black, white) == "".join(expected)


def test_mirrored_openings_are_one_opening():
    for text in "F5 D6 C3 D3", "C4 E3 F6 E6", "E6 F4 C3 C4", "D3 C5 F6 F5":
        indexes = [SQUARE_NAMES.index(name) for name in text.split()]
        assert transcript(indexes) == text.replace(" ", "").lower()
        assert opening(indexes) == "f5d6c3d3"
        assert opening(indexes[:3]) is None
