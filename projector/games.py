"""The rows that stand for one game: in `games` and `clocks`."""

import re

import msgspec

from engine.clocks import claimant, deadline
from engine.game import Game, Result
from engine.notation import board_text, opening, transcript
from engine.thread import Thread
from sql.database import Connection, insert

# Index entries have a size limit, and a post's lists have none. The game's state keeps them whole.
_ACCOUNT = re.compile(r"[a-z0-9.-]{3,16}")
MAX_TAGS = 32
MAX_TAG_LENGTH = 64

decode_game = msgspec.msgpack.Decoder(Game).decode


class StoredThread(Thread):
    """A thread being worked on, with its place in the tables."""

    def __init__(
        self,
        key: int,
        position: int = 0,
        last_position: int = 0,
        active_position: int = 0,
        active_at: int = 0,
        operation_count: int = 0,
        state: bytes | None = None,
    ) -> None:
        self.stored = decode_game(state) if state else None
        super().__init__(self.stored)
        self.key = key
        self.position = position
        self.last_position = last_position
        self.active_position = active_position
        self.active_at = active_at
        self.operation_count = operation_count

    @property
    def result_changed(self) -> bool:
        return _rated_result(self.stored) != _rated_result(self.game)


def _rated_result(game: Game | None) -> Result | None:
    return game.result if game and game.rated else None


def load(connection: Connection, ids: list[str]) -> dict[str, StoredThread]:
    rows = connection.execute(
        """SELECT id, thread, position, last_position, active_position, active_at, operation_count, state
        FROM games WHERE id = ANY(%s)""",
        [ids],
        binary=True,
    )
    return {row[0]: StoredThread(*row[1:]) for row in rows}


def save(connection: Connection, threads: list[StoredThread]) -> None:
    delete(connection, [thread.stored.id for thread in threads if thread.stored])
    games = [(thread, thread.game) for thread in threads if thread.game]
    insert(connection, "games", (game_row(thread, game) for thread, game in games))
    insert(connection, "clocks", (row for _, game in games if (row := clock_row(game))))


def delete(connection: Connection, ids: list[str]) -> None:
    if ids:
        connection.execute(
            """WITH gone AS (DELETE FROM clocks WHERE game_id = ANY(%(ids)s))
            DELETE FROM games WHERE id = ANY(%(ids)s)""",
            {"ids": ids},
        )


def clock_row(game: Game) -> tuple[object, ...] | None:
    if (due := deadline(game)) is None:
        return None
    return game.id, due, game.turn, len(game.moves), claimant(game), bool(game.settings.clock_minutes)


def game_row(thread: StoredThread, game: Game) -> tuple[object, ...]:
    settings = game.settings
    indexes = [move.index for move in game.moves]
    thinking = [move.seconds_spent for move in game.moves if not move.before_join]
    return (
        thread.key,
        thread.position,
        thread.last_position,
        thread.active_position,
        thread.active_at,
        thread.operation_count,
        msgspec.msgpack.encode(game),
        game.id,
        game.title,
        game.status,
        game.black,
        game.white,
        game.player(game.turn) if game.white else None,
        list(filter(_ACCOUNT.fullmatch, settings.invites)) if settings.invites else None,
        [tag for tag in game.tags[:MAX_TAGS] if len(tag) <= MAX_TAG_LENGTH],
        settings.preset,
        settings.timeout_minutes,
        settings.clock_minutes,
        board_text(game.black_discs, game.white_discs),
        game.black_discs.bit_count(),
        game.white_discs.bit_count(),
        len(indexes),
        len(thinking),
        sum(thinking),
        transcript(indexes),
        opening(indexes),
        game.result,
        game.end_reason,
        game.rated,
        game.created_at,
        game.started_at,
        game.ended_at,
        deadline(game),
    )
