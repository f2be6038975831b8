"""Comments with the metadata, permlinks and sizes that the browser client gives them."""

import json
from itertools import count

from engine.game import PRESETS, Color, Game
from engine.messages import APP, Operation
from engine.notation import SQUARE_NAMES, board_text

_DISCS = {"B": "⚫", "W": "⚪", ".": "·"}
# The client ends each permlink with the time in milliseconds.
_milliseconds = count(1_770_000_000_000, 1009)


def _metadata(**fields: object) -> str:
    return json.dumps({"app": APP} | fields, separators=(",", ":"))


def post(
    author: str, minutes: int = 5, *, title: str = "", permlink: str = "", **settings: object
) -> Operation:
    tags = [
        PRESETS[minutes].lower() if minutes in PRESETS else f"mins-{minutes}",
        "elo-1200",
        "reversi",
        "othello",
    ]
    message = {"type": "game_start", "black": author, "white": None, "timeoutMinutes": minutes, "tags": tags}
    return Operation(
        parent_permlink="reversteem",
        author=author,
        permlink=permlink or f"reversteem-{next(_milliseconds)}",
        title=title or f"Reversi with @{author}",
        body=f"@{author} plays Black, with {minutes} min for each move. Join to play White.",
        json_metadata=_metadata(**message | settings),
    )


def reply(parent_id: str, author: str, kind: str, body: str, **message: object) -> Operation:
    parent_author, _, parent_permlink = parent_id.partition("/")
    return Operation(
        parent_author=parent_author,
        parent_permlink=parent_permlink,
        author=author,
        permlink=f"reversteem-{kind}-{next(_milliseconds)}",
        body=body,
        json_metadata=_metadata(**message),
    )


def join(game_id: str, author: str, **message: object) -> Operation:
    return reply(game_id, author, "join", f"@{author} takes White.", action="join", **message)


def move(game_id: str, author: str, index: int, number: int, body: str = "") -> Operation:
    return reply(
        game_id, author, "move", body or SQUARE_NAMES[index], action="move", index=index, moveNumber=number
    )


def claim(game_id: str, author: str, against: Color, number: int) -> Operation:
    message = {"action": "timeout_claim", "claimAgainst": against.lower(), "moveNumber": number}
    return reply(game_id, author, "timeout", f"@{author} claims the game on time.", **message)


def chat(parent_id: str, author: str, text: str) -> Operation:
    return reply(parent_id, author, "comment", text, action="spectator_comment")


def move_body(game: Game, index: int) -> str:
    """A board and a transcript in Markdown: from 0.7 KB at the first move to 3 KB at the last."""
    squares = [_DISCS[disc] for disc in board_text(game.black_discs, game.white_discs)]
    board = "".join(f"| {row + 1} | {' | '.join(squares[row * 8 : row * 8 + 8])} |\n" for row in range(8))
    players = {Color.BLACK: f"⚫ Black @{game.black}", Color.WHITE: f"⚪ White @{game.white}"}
    history = "".join(
        [
            f"| {n} | {players[move.color]} | {SQUARE_NAMES[move.index]} |\n"
            for n, move in enumerate(game.moves, 1)
        ]
    )
    return (
        f"## @{game.player(game.turn)} plays {SQUARE_NAMES[index]}\n\n"
        f"|   | A | B | C | D | E | F | G | H |\n{'|---' * 9}|\n{board}\n"
        f"### Moves so far\n\n| Move | Player | Square |\n|---|---|---|\n{history}\n"
        f"Watch or play: https://puncakbukit.github.io/reversteem/#/game/{game.id}\n"
    )
