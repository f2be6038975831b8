"""Applies operations, chain time and forks to the tables, inside the caller's transaction."""

from engine.claims import withdrawal
from engine.clocks import claimable, claimant, deadline, expire
from engine.game import Game, Status
from engine.verdicts import Verdict
from indexer.log.records import Header
from projector import games, operations
from projector.chat import CHAT_VERDICTS, Chat
from projector.games import StoredThread
from projector.operations import Entry
from projector.ratings import PlayerChanges
from projector.tallies import Tallies
from sql.database import Connection, copying, insert
from sql.projection import POSITIONS_PER_BLOCK, first_position_after


class Batch:
    def __init__(self, connection: Connection, players: PlayerChanges) -> None:
        self._connection, self._players = connection, players
        self._tallies = Tallies()

    def apply(self, entries: list[Entry], chain_time: int) -> None:
        connection = self._connection
        run_out = connection.execute(
            "SELECT game_id FROM clocks WHERE game_clock AND deadline <= %s", [chain_time]
        )
        ids = {game_id for (game_id,) in run_out} | {operation.game for _, _, operation in entries}
        if not ids:
            return
        threads = games.load(connection, list(ids))
        if entries:
            operations.recall(connection, threads, entries)
            self._fold(threads, entries)
        for thread in threads.values():
            if thread.game:
                thread.game = expire(thread.game, chain_time)
            if thread.result_changed:
                self._players.result_changed(thread.position, _seats(thread.stored) | _seats(thread.game))
            self._players.seats |= _seats(thread.stored) ^ _seats(thread.game)
        games.save(connection, list(threads.values()))

    def _fold(self, threads: dict[str, StoredThread], entries: list[Entry]) -> None:
        chat, closed_claims = Chat(), []
        # Rows go out as they are made, so that Postgres works while we do.
        with copying(self._connection, "operations") as copy:
            for entry in entries:
                position, time, operation = entry
                if (thread := threads.get(operation.game)) is None:
                    thread = threads[operation.game] = StoredThread(position)
                before = thread.game
                if (ruling := thread.take(operation, time)) is None:
                    continue
                verdict, moved = ruling.verdict, False
                if before is None or before.status is Status.CANCELLED:
                    thread.position, thread.operation_count = position, 0
                elif ruling.game is not before:
                    moved = len(ruling.game.moves) > len(before.moves)
                    if claimable(before, time) and (reason := withdrawal(before, ruling.game)):
                        claim = before.id, deadline(before), before.turn, len(before.moves), claimant(before)
                        closed_claims.append((*claim, position // POSITIONS_PER_BLOCK, reason))
                thread.last_position = position
                thread.operation_count += 1
                if verdict is Verdict.ACCEPTED:
                    thread.active_position, thread.active_at = position, time
                elif verdict in CHAT_VERDICTS:
                    chat.note(thread, entry, verdict)
                self._tallies.count(time, operation.author, verdict, 1)
                copy.write_row(operations.row(thread, entry, ruling, moved=moved))
        chat.save(self._connection)
        insert(self._connection, "closed_claims", closed_claims)

    def cut_after(self, block: Header) -> None:
        """Remove each game that later blocks touched, and fold what is left of it again."""
        connection, first_gone = self._connection, first_position_after(block.number)
        touched = connection.execute(
            """SELECT thread, id, position, rated, black, white FROM games
            WHERE last_position >= %s OR ended_at > %s""",
            [first_gone, block.timestamp],
        ).fetchall()
        keys, ids = [row[0] for row in touched], [row[1] for row in touched]
        standing = []
        for entry, verdict in operations.stored(connection, keys):
            position, time, operation = entry
            self._tallies.count(time, operation.author, verdict, -1)
            if position < first_gone:
                standing.append(entry)
        for _, _, position, rated, *seats in touched:
            if rated:
                self._players.result_changed(position, seats)
            self._players.seats.update(filter(None, seats))
        connection.execute("DELETE FROM operations WHERE thread = ANY(%s)", [keys])
        connection.execute("DELETE FROM chat WHERE thread = ANY(%s)", [keys])
        connection.execute("DELETE FROM closed_claims WHERE game_id = ANY(%s)", [ids])
        games.delete(connection, ids)
        self.apply(standing, block.timestamp)

    def finish(self) -> None:
        self._tallies.save(self._connection)


def _seats(game: Game | None) -> set[str]:
    return {name for name in (game.black, game.white) if name} if game else set()
