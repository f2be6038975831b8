"""The commands."""

import logging
import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import click
import msgspec
import psycopg

from reversteem import logs, options, service, wiring
from reversteem.options import option
from reversteem.roles import describe
from reversteem.settings import Settings
from sql.database import connect
from sql.errors import Refusal, Unavailable
from sql.lease import Lease
from sql.projection import read_progress
lazy from api.arguments import game_id
lazy from api.status import read_status
lazy from indexer.log.archive import export_log, import_log
lazy from projector.rebuild import rebuild as rebuild_tables
lazy from reversteem import demo as demo_service
lazy from reversteem.export import export as export_view
lazy from reversteem.verify import Verifier

logger = logging.getLogger(__name__)


def _settings(values: dict[str, Any]) -> Settings:
    settings = options.to_settings(values)
    logs.configure("reversteem", settings.log_format)
    return settings


@contextmanager
def _until_stopped() -> Iterator[None]:
    """For a service, Ctrl-C and SIGTERM are the ordinary way to end."""
    try:
        yield
    except KeyboardInterrupt:
        logger.info("Stopped.")


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120})
@click.version_option(package_name="reversteem")
def cli() -> None:
    """Indexes Reversi games played on the Steem blockchain, and serves them over GraphQL."""


def _service(name: str, text: str, roles: tuple[str, ...], *groups: options.Decorator) -> None:
    @cli.command(name, help=text)
    @options.together(*groups)
    def command(**values: Any) -> None:
        with _until_stopped():
            service.run(_settings(values), roles)


_service(
    "run",
    "Run every role, following Steem.",
    service.ALL_ROLES,
    options.chain,
    options.server,
    options.database,
    options.kafka,
)
_service(
    "index",
    "Run the indexer: nodes to the log.",
    ("indexer",),
    options.chain,
    options.database,
    options.kafka,
)
_service(
    "project", "Run the projector: the log to the tables.", ("projector",), options.database, options.kafka
)
_service("schedule", "Run the scheduler: clocks to the timeout feed.", ("scheduler",), options.database)
_service("api", "Run the API and the spectator page.", ("api",), options.server, options.database)


@cli.command()
@options.server
@option("--node-port", "The simulated node's port. [default: any]", type=click.IntRange(0, 65535), default=0)
@options.database
@options.kafka
def demo(node_port: int, **values: Any) -> None:
    """Run every role on a simulated chain, with no network.

    Its data is temporary, and its topic is reversteem-demo, unless you name others.
    """
    with _until_stopped():
        demo_service.run(_settings(values | {"topic": values["topic"] or "reversteem-demo"}), node_port)


@cli.command()
@option("--json", "Print what /ready gives.", field="as_json", is_flag=True)
@option("--role", "Only check that this role is running.", type=click.Choice(service.ALL_ROLES[:3], False))
@options.database
def status(as_json: bool, role: str | None, **values: Any) -> None:
    """Show each stage's progress. Exits with 1 unless ready."""
    with (
        wiring.database(_settings(values), create=False) as settings,
        connect(settings.database, "status") as db,
    ):
        found = read_status(db)
    click.echo(msgspec.json.format(msgspec.json.encode(found)).decode() if as_json else str(found))
    sys.exit(0 if (found.stages[role].running if role else found.ready) else 1)


@cli.command()
@options.database
@options.kafka
def rebuild(**values: Any) -> None:
    """Replay the log into fresh tables, and swap them in."""
    with wiring.database(_settings(values), create=False) as settings, wiring.open_log(settings) as log:
        logger.info("Rebuilt up to block %d.", rebuild_tables(settings.database, log).block)


@cli.command()
@click.argument("game", required=False)
@option(
    "--node", "Also compare with this node. Repeatable.", metavar="URL", multiple=True, callback=options.nodes
)
@options.database
def verify(game: str | None, **values: Any) -> None:
    """Check one game, or all, against their operations. Exits with 1 on a fault of ours."""
    with ExitStack() as stack:
        settings = stack.enter_context(wiring.database(_settings(values), create=False))
        connection = stack.enter_context(connect(settings.database, "verify"))
        pool = stack.enter_context(wiring.open_pool(settings)) if settings.node else None
        if pool:
            pool.chain = read_progress(connection).chain or None
            pool.first_contact()
        verifier, faults = Verifier(connection, pool), 0
        for finding in verifier.findings(game and game_id(game)):
            click.echo(f"{'FAULT' if finding.ours else 'note '} {finding.game_id}: {finding.text}")
            faults += finding.ours
    click.echo(f"Checked {verifier.games} game(s): {faults} fault(s).")
    sys.exit(bool(faults))


@cli.command()
@click.argument("table", type=click.Choice(["games", "moves", "ratings"], False))
@option(
    "--format",
    "[default: csv]",
    field="output_format",
    type=click.Choice(["csv", "ndjson"], False),
    default="csv",
)
@options.database
def export(table: str, output_format: str, **values: Any) -> None:
    """Write one consistent state of a table to standard output."""
    with (
        wiring.database(_settings(values), create=False) as settings,
        connect(settings.database, "export") as db,
    ):
        export_view(db, table, output_format, sys.stdout.buffer)


@cli.group("log")
def log_group() -> None:
    """Copy the log to or from a file."""


@log_group.command("export")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@options.database
@options.kafka
def log_export(file: Path, **values: Any) -> None:
    """Write the log to one compressed, checksummed file."""
    with wiring.database(_settings(values), create=False) as settings, wiring.open_log(settings) as log:
        logger.info("Wrote %d records to %s.", export_log(log, file), file)


@log_group.command("import")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@options.database
@options.kafka
def log_import(file: Path, **values: Any) -> None:
    """Fill an empty log from a file, or go on with an interrupted import."""
    with wiring.database(_settings(values)) as settings, Lease(settings.database, "indexer") as lease:
        if not lease.try_acquire():
            raise Refusal("An indexer is writing to the log. Stop it first.")
        with wiring.open_log(settings) as log:
            logger.info("Added %d records from %s.", import_log(log, file), file)


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    logs.configure("reversteem", "text")
    try:
        code = cli(standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
        code = 2
    except click.ClickException as error:
        logger.error("%s", " ".join(error.format_message().split()))
        code = error.exit_code
    except click.Abort:
        code = 130
    except (Refusal, Unavailable, psycopg.Error) as error:
        logger.error("%s", describe(error))
        code = 1
    except OSError as error:
        logger.error("%s", f"{error.filename}: {error.strerror}" if error.filename else error)
        code = 1
    sys.exit(code)
