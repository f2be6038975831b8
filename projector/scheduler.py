"""Compares the clocks with chain time, and appends the difference from the open claims to the feed."""

from msgspec import Struct
from msgspec.structs import astuple

from engine.claims import Finality, Withdrawal
from sql.database import TABLES_CHANGED, Connection
from sql.head import read_head
from sql.projection import VERSION, Progress, begin_snapshot, read_progress


class Claim(Struct, frozen=True):
    game_id: str
    claimant: str
    against: str
    move_number: int
    deadline: int


class Moment(Struct, frozen=True):
    """The block that a feed is judged at."""

    block: int
    block_id: str
    time: int


_CLAIM = ", ".join(Claim.__struct_fields__)


def _moment(progress: Progress, finality: Finality) -> Moment:
    if finality is Finality.HEAD:
        return Moment(progress.block, progress.block_id, progress.chain_time)
    return Moment(progress.irreversible_block, progress.irreversible_id, progress.irreversible_time)


class Scheduler:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._done: Progress | None = None

    def step(self) -> None:
        connection = self._connection
        if read_progress(connection) == self._done:
            return
        progress = begin_snapshot(connection)
        # A move that we have not read yet may have come in time.
        if ready := progress.version == VERSION and read_head(connection).reached_by(progress.block):
            # Makes a second scheduler fail rather than write from an old snapshot.
            connection.execute("UPDATE reversteem.scheduler SET block = %s", [progress.block])
            for finality in Finality:
                self._reconcile(progress, finality)
        connection.execute("COMMIT")
        if ready:
            self._done = progress

    def _reconcile(self, progress: Progress, finality: Finality) -> None:
        now = _moment(progress, finality)
        ids = self._candidates(progress, finality)
        if not ids:
            return
        arguments = {"ids": ids, "time": now.time, "block": now.block, "finality": finality}
        due = {
            Claim(*row)
            for row in self._connection.execute(
                f"""SELECT {_CLAIM} FROM clocks
                WHERE game_id = ANY(%(ids)s) AND deadline <= %(time)s AND claimant IS NOT NULL
                UNION ALL SELECT {_CLAIM} FROM closed_claims
                WHERE game_id = ANY(%(ids)s) AND deadline <= %(time)s AND block > %(block)s""",
                arguments,
            )
        }
        announced = self._connection.execute(
            f"""SELECT c.reason, EXISTS (SELECT FROM forks WHERE number > o.forks AND block < f.block),
                {_CLAIM}
            FROM reversteem.open_claims o JOIN reversteem.feed f USING (game_id, finality)
            LEFT JOIN closed_claims c USING ({_CLAIM})
            WHERE f.id = o.event AND finality = %(finality)s AND game_id = ANY(%(ids)s) ORDER BY f.id""",
            arguments,
        ).fetchall()

        events: list[tuple[str | None, Claim]] = []
        for reason, orphaned, *fields in announced:
            if (claim := Claim(*fields)) not in due:
                events.append((reason or Withdrawal.FORK, claim))
            elif orphaned:
                # Still due, but a transaction that refers to the event's block is void: announce it anew.
                events.append((Withdrawal.FORK, claim))
            else:
                due.remove(claim)
        events += [(None, claim) for claim in sorted(due, key=lambda claim: (claim.deadline, claim.game_id))]
        if events:
            self._append(events, finality, now, progress.forks)

    def _candidates(self, progress: Progress, finality: Finality) -> list[str]:
        """The games whose claim may have opened or closed. While the chain only grows, they are few."""
        now = _moment(progress, finality)
        if self._done and progress.follows(self._done):
            then = _moment(self._done, finality)
            query = """SELECT game_id FROM clocks WHERE deadline > %(then)s AND deadline <= %(now)s
                UNION SELECT game_id FROM closed_claims WHERE block > %(block)s"""
            arguments = {"then": then.time, "now": now.time, "block": then.block}
        else:
            query = """SELECT game_id FROM clocks WHERE deadline <= %(now)s
                UNION SELECT game_id FROM closed_claims WHERE block > %(block)s
                UNION SELECT game_id FROM reversteem.open_claims"""
            arguments = {"now": now.time, "block": now.block}
        return [game_id for (game_id,) in self._connection.execute(query, arguments)]

    def _append(
        self, events: list[tuple[str | None, Claim]], finality: Finality, now: Moment, forks: int
    ) -> None:
        cursor = self._connection.cursor()
        cursor.execute(
            "DELETE FROM reversteem.open_claims WHERE finality = %s AND game_id = ANY(%s)",
            [finality.value, [claim.game_id for reason, claim in events if reason]],
        )
        cursor.executemany(
            f"""WITH event AS (
                INSERT INTO reversteem.feed (finality, block, block_id, reason, {_CLAIM})
                VALUES (%s, %s, %s, %s, %s, %s, %s, %s, %s) RETURNING *)
            INSERT INTO reversteem.open_claims SELECT finality, game_id, id, %s
            FROM event WHERE reason IS NULL""",
            [(finality, now.block, now.block_id, reason, *astuple(claim), forks) for reason, claim in events],
        )
        cursor.execute(f"NOTIFY {TABLES_CHANGED}")
