"""Replays the log into fresh tables beside the live ones, then swaps them in."""

import logging
import time

import psycopg

from indexer.log import Log
from indexer.log.reader import origin_of
from projector.projector import Projector, connect_writer
from projector.ratings import PlayerChanges
from sql.database import LIVE, TABLES_CHANGED, Connection
from sql.errors import Refusal, Unavailable
from sql.lease import SILENCE, Lease, is_held
from sql.projection import VERSION, Progress, create_tables, read_progress, run_script

logger = logging.getLogger(__name__)

NEXT = "reversteem_next"
# Readers queue behind a swap that waits for a long query, so it gives way quickly and tries again.
SWAP_WAIT = "300ms"


def rebuild(url: str, log: Log, *, only_if_outdated: bool = False) -> Progress:
    with Lease(url, "rebuild") as lease:
        lease.acquire()
        # Nothing need reach the disk before the swap.
        with connect_writer(url, "rebuild", synchronous_commit="off") as connection:
            live = read_progress(connection)
            if live.version > VERSION:
                raise Refusal("A newer release of reversteem has rebuilt the tables. Upgrade this one.")
            if only_if_outdated and live.version == VERSION:
                return live
            origin = origin_of(log)
            if live.chain and origin is None:
                raise Refusal(
                    "The log is empty, so a rebuild would erase every game. Check --kafka and --topic."
                )
            if live.chain and origin and origin.chain != live.chain:
                raise Refusal(f"The log's chain is {origin.chain}, but the database's is {live.chain}.")

            # What an interrupted rebuild left is of no use.
            connection.execute(f"DROP SCHEMA IF EXISTS {NEXT} CASCADE; SET search_path = {NEXT}, reversteem")
            create_tables(connection, NEXT)
            projector = Projector(connection, log, players := PlayerChanges())
            projector.catch_up()
            players.save(connection)
            # As when --kafka is forgotten after a move: the swap would put a running service back in time.
            new = projector.progress
            differs = live.log_id not in ("", new.log_id) or new.irreversible_block < live.irreversible_block
            if differs and not only_if_outdated and is_held(connection, "projector"):
                connection.execute(f"DROP SCHEMA {NEXT} CASCADE")
                raise Refusal("The projector follows another log. Check --kafka and --topic, or stop it.")
            run_script(connection, "indexes")
            _analyze(connection)
            while not _swap(connection, log):
                logger.info("A long query holds the old tables. Trying the swap again.")
                time.sleep(1)
            connection.execute("RESET search_path")
            return read_progress(connection)


def _analyze(connection: Connection) -> None:
    tables = connection.execute("SELECT tablename FROM pg_tables WHERE schemaname = %s", [NEXT]).fetchall()
    # Only the plans for `games` depend on fine statistics.
    others = ", ".join(name for (name,) in tables if name != "games")
    connection.execute(f"ANALYZE games; SET LOCAL default_statistics_target = 10; ANALYZE {others}")


def _swap(connection: Connection, log: Log) -> bool:
    projector = Projector(connection, log)
    projector.catch_up()
    try:
        with connection.transaction():
            connection.execute(f"SET LOCAL lock_timeout = '{SWAP_WAIT}'; SET LOCAL synchronous_commit = on")
            # Should we freeze here, the server frees our locks.
            connection.execute(f"SET LOCAL idle_in_transaction_session_timeout = '{SILENCE}'")
            # Stops the live projector but no reader, so that the new tables can pass the old.
            connection.execute(f"LOCK {LIVE}.progress IN EXCLUSIVE MODE")
            projector.catch_up()
            connection.execute(f"LOCK {LIVE}.progress IN ACCESS EXCLUSIVE MODE")
            run_script(connection, "views")
            connection.execute(
                f"DROP SCHEMA {LIVE} CASCADE; ALTER SCHEMA {NEXT} RENAME TO {LIVE}; NOTIFY {TABLES_CHANGED}"
            )
    except psycopg.errors.LockNotAvailable, psycopg.errors.DeadlockDetected:
        return False
    except psycopg.errors.IdleInTransactionSessionTimeout:
        raise Unavailable("The rebuild stalled in the swap, and gave way to the readers") from None
    return True
