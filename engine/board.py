"""Reversi on bitboards: bit 0 is A1, bit 63 is H8."""

BLACK_START = 1 << 28 | 1 << 35
WHITE_START = 1 << 27 | 1 << 36

_ALL = (1 << 64) - 1
# A run that moves sideways cannot include the A or H file, so masking them stops it wrapping round.
_INNER_FILES = 0x7E7E7E7E7E7E7E7E
_AXES = ((1, _INNER_FILES), (8, _ALL), (7, _INNER_FILES), (9, _INNER_FILES))


def _rays(index: int) -> tuple[tuple[int, ...], ...]:
    row, file = divmod(index, 8)
    rays = (
        tuple(
            1 << (row + down * step) * 8 + file + right * step
            for step in range(1, 8)
            if 0 <= row + down * step < 8 and 0 <= file + right * step < 8
        )
        for down in (-1, 0, 1)
        for right in (-1, 0, 1)
        if down or right
    )
    return tuple(ray for ray in rays if len(ray) > 1)


_RAYS = tuple(_rays(index) for index in range(64))


def flips(own: int, other: int, index: int) -> int:
    """The discs that a move turns over; none means that it is illegal."""
    if (own | other) >> index & 1:
        return 0
    flipped = 0
    for ray in _RAYS[index]:
        if not ray[0] & other:
            continue
        run = 0
        for square in ray:
            if not square & other:
                if square & own:
                    flipped |= run
                break
            run |= square
    return flipped


def place(own: int, other: int, index: int, flipped: int) -> tuple[int, int]:
    """Both sides' discs after a move."""
    return own | flipped | 1 << index, other ^ flipped


def legal_moves(own: int, other: int, *, any_will_do: bool = False) -> int:
    empty, moves = _ALL ^ (own | other), 0
    for shift, mask in _AXES:
        between = other & mask
        up, down = own << shift & between, own >> shift & between
        while up or down:
            up, down = up << shift, down >> shift
            moves |= (up | down) & empty
            if moves and any_will_do:
                return moves
            up, down = up & between, down & between
    return moves


def can_move(own: int, other: int) -> bool:
    return legal_moves(own, other, any_will_do=True) != 0


def squares(discs: int) -> list[int]:
    """The indexes of the set bits, lowest first."""
    found = []
    while discs:
        lowest = discs & -discs
        found.append(lowest.bit_length() - 1)
        discs ^= lowest
    return found
