"""A database with a year of games. The parts add a few dozen games to it as they go."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec import Struct

from bench import report, writer
from bench.client import Client
from bench.games import MIX
from bench.history import GROUP, History
from bench.nodes import Nodes, node_options, simulated_nodes
from bench.processes import REVERSTEEM, running, timed
from bench.run import Run, check
from indexer.log import Log
from reversteem import wiring
from reversteem.settings import Settings
from sql.database import Connection, connect, scalar
from sql.projection import VERSION, read_progress

# Seconds, for the data sets that this run made: the largest is too slow to rebuild twice.
rebuilds: dict[int, float] = {}


class Dataset(Struct, frozen=True):
    folder: Path
    url: str
    connection: Connection
    log: Log

    @property
    def options(self) -> tuple[str, Path]:
        return "--data-dir", self.folder

    def last_block(self) -> int:
        return writer.end_of(self.log, self.connection)[0]

    def description(self) -> str:
        [(games, operations)] = self.connection.execute("SELECT count(*), sum(operation_count) FROM games")
        mix = ", ".join(f"{share}% {kind}" for kind, share in MIX.items())
        return (
            f"{games:,} games ({mix}), begun {GROUP} at a time over a year, with {operations:,} operations."
        )


@contextmanager
def database(folder: Path) -> Iterator[Dataset]:
    """Holds the embedded Postgres open, so that no command's time includes starting it."""
    with (
        wiring.database(Settings(data_dir=folder)) as settings,
        connect(settings.database, "bench") as connection,
        wiring.open_log(settings) as log,
    ):
        yield Dataset(folder, settings.database, connection, log)


@contextmanager
def dataset(run: Run, games: int) -> Iterator[Dataset]:
    folder = run.store / f"games-{games}"
    whole = folder / "whole"
    if not whole.exists() and folder.exists():
        shutil.rmtree(folder)
    with database(folder) as data:
        if not whole.exists():
            report.progress(f"making {games:,} games")
            writer.fill(data.log, History.over_a_year(games))
        if not whole.exists() or read_progress(data.connection).version != VERSION:
            rebuilds[games] = timed("rebuild", *data.options)
            check(scalar(data.connection, "SELECT count(*) FROM games") >= games, "games are missing")
            # Otherwise autovacuum and the checkpointer would do this during a measurement.
            data.connection.execute("VACUUM ANALYZE")
            data.connection.execute("CHECKPOINT")
            whole.touch()
        yield data


@contextmanager
def serving(data: Dataset) -> Iterator[tuple[Client, Nodes]]:
    """`reversteem run` at the head of a chain that continues the data set."""
    client, head = Client(), data.last_block() + 1
    with (
        simulated_nodes(head) as nodes,
        running(REVERSTEEM, "run", *data.options, *node_options(nodes), "--port", client.port) as service,
    ):
        service.until(lambda: client.block() == head and client.scheduled_block() == head, 0.1)
        yield client, nodes
