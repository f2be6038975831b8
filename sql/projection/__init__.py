"""The projected tables: creating them, and reading how far they have come."""

from importlib.resources import files
from typing import Literal

from msgspec import Struct

from sql.database import LIVE, Connection

# Raise this when the rules or the tables change: the projector then rebuilds by itself.
VERSION = 1

# A block of 2 MB holds fewer operations than this.
POSITIONS_PER_BLOCK = 1 << 20


class Progress(Struct, frozen=True, gc=False):
    """The one row of `progress`. Numbers are 0 and texts empty before the first record."""

    version: int
    generation: str
    log_id: str
    log_offset: int
    log_key: str
    chain: str
    block: int
    block_id: str
    chain_time: int
    irreversible_block: int
    irreversible_id: str
    irreversible_time: int
    forks: int

    def follows(self, earlier: Progress) -> bool:
        """No fork or rebuild came between, so the chain has only grown."""
        return (self.generation, self.forks) == (earlier.generation, earlier.forks)


SELECT_PROGRESS = f"SELECT {', '.join(Progress.__struct_fields__)} FROM progress"


def read_progress(connection: Connection, *, lock: bool = False) -> Progress:
    return Progress(*connection.execute(SELECT_PROGRESS + " FOR UPDATE" * lock).fetchall()[0])


def begin_snapshot(connection: Connection) -> Progress:
    """Start a transaction that sees one state of the tables, even while a rebuild swaps them."""
    # The lock must come before the first query: that is what fixes the snapshot.
    cursor = connection.execute(
        f"BEGIN ISOLATION LEVEL REPEATABLE READ; LOCK progress IN ACCESS SHARE MODE; {SELECT_PROGRESS}",
        prepare=False,
    )
    return Progress(*cursor.set_result(-1).fetchall()[0])


def first_position_after(block: int) -> int:
    return (block + 1) * POSITIONS_PER_BLOCK


def run_script(connection: Connection, name: Literal["tables", "indexes", "views"]) -> None:
    connection.execute((files(__name__) / f"{name}.sql").read_bytes())


def create_tables(connection: Connection, schema: str = LIVE) -> None:
    """`schema` must be first on the connection's search path."""
    connection.execute(f"CREATE SCHEMA {schema}")
    run_script(connection, "tables")
    connection.execute("INSERT INTO progress (version) VALUES (%s)", [VERSION])
