"""Every role, on devnet."""

import logging
import threading
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NoReturn

from msgspec.structs import replace

from devnet.broadcast import posting_key
from devnet.demo import chain_with_history, play_for_ever
from devnet.node import Node
from devnet.players import GUEST
from indexer.log.reader import origin_of
from indexer.log.records import STEEM
from reversteem import service, wiring
from reversteem.settings import Settings
from sql.database import LIVE, connect
from sql.errors import Refusal
from sql.lease import is_held
from sql.migrate import migrate
from sql.projection import read_progress

logger = logging.getLogger(__name__)


def run(settings: Settings, node_port: int) -> NoReturn:
    # Before the work below, so that a taken port is told at once.
    wiring.listen(settings).close()
    with ExitStack() as stack:
        if not settings.data_dir and not settings.database:
            folder = stack.enter_context(TemporaryDirectory(prefix="reversteem-demo-"))
            settings = replace(settings, data_dir=Path(folder))
        settings = stack.enter_context(wiring.database(settings))
        _clear_last_demo(settings)
        players = chain_with_history()
        try:
            node = stack.enter_context(Node(players.chain, node_port))
        except OSError as error:
            raise Refusal(
                f"Cannot listen on port {node_port}: {error.strerror}. Change --node-port."
            ) from None
        threading.Thread(target=play_for_ever, args=(players, node), daemon=True).start()
        if settings.data_dir:
            logger.info("Other commands reach the demo with --data-dir %s", settings.data_dir)
        logger.info("The simulated node is at %s", node.url)
        logger.info("It takes comments from %s, signed with the test key %s", GUEST, posting_key(GUEST))
        service.run(replace(settings, node=(node.url,)))


def _clear_last_demo(settings: Settings) -> None:
    """Its chain lived in memory, so its data can never be continued."""
    with (
        connect(settings.database, "start") as connection,
        wiring.open_log(settings) as log,
        wiring.open_log(replace(settings, kafka=())) as table,
    ):
        origins = [origin for origin in map(origin_of, (log, table)) if origin]
        chains = {read_progress(connection).chain, *(origin.chain for origin in origins)}
        if STEEM in chains:
            raise Refusal("This database or topic holds Steem's games. Give the demo a place of its own.")
        if is_held(connection, "indexer"):
            raise Refusal("An indexer is at work on this database. Give the demo a place of its own.")
        if any(chains):
            log.erase()
            table.erase()
            connection.execute(f"DROP SCHEMA {LIVE} CASCADE; TRUNCATE reversteem.feed CASCADE")
            migrate(connection)
