"""Connections."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict

from sql.errors import Refusal

type Connection = psycopg.Connection[tuple[Any, ...]]

LIVE = "reversteem_live"
# NOTIFY channels. They carry no data: whoever wakes reads the tables.
LOG_GREW = "reversteem_log"
TABLES_CHANGED = "reversteem_tables"

_PORTS = re.compile(r"[0-9,]*")
# Notice within about 10 s that the server's machine has vanished.
_DEFAULTS = {"connect_timeout": 5, "keepalives_idle": 5, "keepalives_interval": 2, "keepalives_count": 3}


def options(url: str, name: str, *, schema: str = LIVE, **settings: str) -> dict[str, Any]:
    """psycopg's arguments for a session that shows as `reversteem NAME` and has these server settings."""
    try:
        given = conninfo_to_dict(url)
    except psycopg.ProgrammingError:
        given = None
    # libpq's own errors would quote the URL, or the part of a password that it took for a host or a port.
    if (
        given is None
        or "@" in f"{given.get('host')}{given.get('dbname')}"
        or not _PORTS.fullmatch(str(given.get("port", "")))
    ):
        raise Refusal(
            "The database URL is not valid. Write it as postgresql://USER:PASSWORD@HOST:PORT/NAME, "
            "with any @ / : % in the password percent-encoded."
        )
    settings = {"search_path": f"{schema},reversteem", "jit": "off", "timezone": "UTC"} | settings
    flags = [given.get("options") or "", *(f"-c {key}={value}" for key, value in settings.items())]
    own = {"application_name": f"reversteem {name}", "client_encoding": "UTF8", "autocommit": True}
    return _DEFAULTS | given | own | {"options": " ".join(map(str, flags))}


def connect(url: str, name: str, *, schema: str = LIVE, **settings: str) -> Connection:
    return psycopg.connect(**options(url, name, schema=schema, **settings))


def scalar(connection: Connection, query: str, parameters: Sequence[object] | None = None) -> Any:
    return connection.execute(query, parameters).fetchall()[0][0]


def columns(connection: Connection, table: str) -> list[tuple[str, int]]:
    """The name and type of each column that can be written, in order."""
    return connection.execute(
        """SELECT attname, atttypid FROM pg_attribute
        WHERE attrelid = %s::text::regclass AND attnum > 0 AND attgenerated = '' AND attidentity = ''
        ORDER BY attnum""",
        [table],
    ).fetchall()


@contextmanager
def copying(connection: Connection, table: str) -> Iterator[psycopg.Copy]:
    names, types = zip(*columns(connection, table), strict=True)
    with connection.cursor().copy(f"COPY {table} ({', '.join(names)}) FROM STDIN (FORMAT BINARY)") as copy:
        copy.set_types(types)
        yield copy


def insert(connection: Connection, table: str, rows: Iterable[Sequence[object]]) -> None:
    if rows := list(rows):
        with copying(connection, table) as copy:
            for row in rows:
                copy.write_row(row)


def first_line(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0] or type(error).__name__
