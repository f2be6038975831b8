"""Joins the embedded Postgres of a data directory, starting it if need be."""

import fcntl
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psycopg
from psycopg.conninfo import make_conninfo

from sql.errors import Refusal
from sql.keeper import KEEPER_LOCK, LOG, USERS_LOCK, is_locked, runtime_of, try_lock

# Recovery after a crash can replay gigabytes.
START_SECONDS = 300


@contextmanager
def embedded_postgres(data_dir: Path) -> Iterator[str]:
    """Yields the connection string. The server stops when the last command that joined it has gone."""
    home = data_dir.absolute() / "postgres"
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        home.chmod(0o700)
        users = (home / USERS_LOCK).open("a")
    except OSError as error:
        raise Refusal(f"Cannot use {data_dir} as the data directory: {error.strerror}") from None
    keeper = None
    try:
        fcntl.flock(users, fcntl.LOCK_SH)
        deadline = time.monotonic() + START_SECONDS
        while True:
            if (keeper and keeper.poll()) or time.monotonic() > deadline:
                last_line = (home / LOG).read_text(errors="replace").strip().rpartition("\n")[2]
                raise Refusal(f"The embedded Postgres did not start ({home / LOG}): {last_line}")
            if is_locked(home / KEEPER_LOCK):
                if url := _answering(home):
                    break
            elif keeper is None or keeper.returncode is not None:
                keeper = _start_keeper(home)
            time.sleep(0.02)
        yield url
    finally:
        was_last = try_lock(users)
        users.close()
        if keeper and was_last:
            with suppress(subprocess.TimeoutExpired):
                keeper.wait(30)


def _start_keeper(home: Path) -> subprocess.Popen[bytes]:
    with (home / LOG).open("w"), (home / LOG).open("a") as log:
        # In its own session, so that Ctrl-C does not take Postgres from other commands.
        return subprocess.Popen(
            [sys.executable, "-P", "-m", "sql.keeper", home],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )


def _answering(home: Path) -> str | None:
    if (runtime := runtime_of(home)) is None:
        return None
    url = make_conninfo(host=str(runtime / "socket"), port=5432, user="postgres", dbname="postgres")
    try:
        psycopg.connect(url).close()
    except psycopg.OperationalError:
        return None
    return url
