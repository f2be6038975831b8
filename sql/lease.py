"""One worker for each role, however many are started."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Self

import psycopg

from sql.database import Connection, connect, scalar
from sql.errors import Unavailable

logger = logging.getLogger(__name__)

# The server ends a silent holder's session, so a frozen or cut-off worker is replaced within 10 s.
SILENCE = "6s"
HEARTBEAT_SECONDS = 1
RETRY_SECONDS = 0.25


class Lease:
    """An advisory lock on a session of its own."""

    def __init__(self, url: str, role: str) -> None:
        self._role = role
        self._connection = connect(url, f"{role} lease", idle_session_timeout=SILENCE)
        self._released = threading.Event()
        self._heartbeat = threading.Thread(target=self._beat, daemon=True)

    def __enter__(self) -> Self:
        self._heartbeat.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._released.set()
        self._heartbeat.join()
        with suppress(psycopg.OperationalError):
            self._connection.execute("SELECT pg_advisory_unlock_all()")
        self._connection.close()

    def try_acquire(self) -> bool:
        name = f"reversteem {self._role}"
        if not scalar(self._connection, "SELECT pg_try_advisory_lock(hashtext(%s))", [name]):
            return False
        # The last holder may be frozen in mid-transaction, with locks that we need.
        self._connection.execute(
            """SELECT pg_terminate_backend(pid) FROM pg_stat_activity
            WHERE application_name = %s AND datname = current_database() AND usename = current_user""",
            [name],
        )
        return True

    def acquire(self, meanwhile: Callable[[], object] = lambda: None) -> None:
        if self.try_acquire():
            return
        logger.info("Another %s is at work. Standing by.", self._role)
        while not self.try_acquire():
            meanwhile()
            time.sleep(RETRY_SECONDS)
        logger.info("Taking over as the %s.", self._role)

    def check(self) -> None:
        if not self._heartbeat.is_alive():
            raise Unavailable("Lost the connection to the database")

    def _beat(self) -> None:
        with suppress(psycopg.Error):
            while not self._released.wait(HEARTBEAT_SECONDS):
                self._connection.execute("")


def is_held(connection: Connection, role: str) -> bool:
    query = """SELECT EXISTS (
        SELECT FROM pg_locks l JOIN pg_database d ON d.oid = l.database
        WHERE locktype = 'advisory' AND granted AND datname = current_database()
            AND objid = hashtext(%s)::oid)"""
    return bool(scalar(connection, query, [f"reversteem {role}"]))
