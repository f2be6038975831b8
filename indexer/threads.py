"""Which comments on the chain belong to a game."""

import sqlite3

from engine.messages import Operation, read_message, starts_game
from indexer.log.records import GameOperation

_LATEST = "SELECT game FROM changes WHERE comment = ? ORDER BY rowid DESC LIMIT 1"


class Threads:
    """A scratch index of the log. It is on disk, so that memory stays flat however many games there are."""

    def __init__(self) -> None:
        self._database = sqlite3.connect("", autocommit=True, check_same_thread=False)
        # One row each time a comment appears in a game or is deleted (game is null), in chain order.
        self._database.executescript("""
            PRAGMA journal_mode = OFF;
            CREATE TABLE changes (comment TEXT, game TEXT, block INTEGER);
            CREATE INDEX by_comment ON changes (comment);
            BEGIN;
        """)

    def close(self) -> None:
        self._database.close()

    def select(self, block: int, operations: list[tuple[str, Operation]]) -> list[GameOperation]:
        """The operations that are in a game's thread, which are remembered from now on."""
        selected = []
        for transaction_id, operation in operations:
            if game := self._game_of(operation):
                fields = {name: getattr(operation, name) for name in operation.__struct_fields__}
                selected.append(GameOperation(**fields, game=game, transaction_id=transaction_id))
                self.remember(block, selected[-1:])
        return selected

    def _game_of(self, operation: Operation) -> str | None:
        if (game := self._live(operation.author, operation.permlink)) or operation.delete:
            return game
        if operation.parent_author:
            return self._live(operation.parent_author, operation.parent_permlink)
        if starts_game(read_message(operation.json_metadata)):
            return f"{operation.author}/{operation.permlink}"
        return None

    def _live(self, author: str, permlink: str) -> str | None:
        row = self._database.execute(_LATEST, (f"{permlink}/{author}",)).fetchone()
        return row[0] if row else None

    def remember(self, block: int, operations: list[GameOperation]) -> None:
        # The permlink comes first because clients put the time in it, so the index grows at its end.
        rows = [(f"{op.permlink}/{op.author}", None if op.delete else op.game, block) for op in operations]
        self._database.executemany("INSERT INTO changes VALUES (?, ?, ?)", rows)

    def forget_after(self, block: int) -> None:
        self._database.execute(
            """DELETE FROM changes WHERE rowid > coalesce(
                (SELECT rowid FROM changes WHERE block <= ? ORDER BY rowid DESC LIMIT 1), 0)""",
            (block,),
        )
