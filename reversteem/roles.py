"""The four roles. Each runs until its process is ended, which is safe at any moment."""

import logging
import queue
import socket
import time
from collections.abc import Callable
from contextlib import closing
from typing import NoReturn

import psycopg
lazy from apscheduler.schedulers.background import BackgroundScheduler

from reversteem import wiring
from reversteem.settings import Settings
from sql.database import connect, first_line
from sql.errors import Refusal, Unavailable
from sql.lease import Lease
from sql.projection import VERSION, read_progress
lazy from api.server import create_server
lazy from indexer.pace import pause
lazy from indexer.progress import Progress
lazy from indexer.start import FIRST_BLOCK, Start
lazy from indexer.streamer import Streamer
lazy from projector.projector import Projector, connect_writer
lazy from projector.rebuild import rebuild
lazy from projector.scheduler import Scheduler

logger = logging.getLogger(__name__)

RETRY_SECONDS = 0.5
REMIND_SECONDS = 30
SCHEDULER_SECONDS = 0.1


def describe(error: Exception) -> str:
    return f"Cannot use the database: {first_line(error)}" if isinstance(error, psycopg.Error) else str(error)


def keep_trying(role: Callable[[Settings], None], settings: Settings) -> NoReturn:
    """All that a role knows is in the log and the database, so after an outage it simply starts over."""
    told_at = -float("inf")
    while True:
        try:
            role(settings)
        except (psycopg.OperationalError, psycopg.errors.IdleSessionTimeout, Unavailable) as error:
            if time.monotonic() > told_at + REMIND_SECONDS:
                logger.warning("%s. Trying again.", describe(error).rstrip("."))
                told_at = time.monotonic()
        time.sleep(RETRY_SECONDS)


def index(settings: Settings) -> None:
    with (
        Lease(settings.database, "indexer") as lease,
        wiring.open_log(settings) as log,
        wiring.open_pool(settings) as pool,
        closing(Streamer(log, pool)) as streamer,
    ):
        streamer.recall()
        lease.acquire(meanwhile=streamer.recall)
        # Losing a report in a crash costs nothing, and waiting for the disk would delay each block.
        with connect(settings.database, "indexer", synchronous_commit="off") as connection:
            streamer.take_over(connection, Start(settings.from_block or FIRST_BLOCK, settings.since))
            with closing(Progress(streamer)) as progress:
                arrived = time.monotonic()
                while True:
                    lease.check()
                    asked = time.monotonic()
                    if streamer.step():
                        arrived = asked
                    progress.update()
                    if not streamer.streaming:
                        time.sleep(max(asked + pause(asked - arrived) - time.monotonic(), 0))


def project(settings: Settings) -> None:
    with Lease(settings.database, "projector") as lease, wiring.open_log(settings) as log:
        lease.acquire()
        with connect_writer(settings.database, "projector") as connection:
            if read_progress(connection).version < VERSION:
                logger.info("This release's rules or tables differ from the database's. Rebuilding.")
                rebuild(settings.database, log, only_if_outdated=True)
                logger.info("Rebuilt.")
            projector = Projector(connection, log)
            while projector.progress.version == VERSION:
                lease.check()
                projector.step(wait=1)
            raise Refusal("A newer release of reversteem has rebuilt the tables. Upgrade this one.")


def schedule(settings: Settings) -> None:
    with Lease(settings.database, "scheduler") as lease:
        lease.acquire()
        with connect_writer(settings.database, "scheduler") as connection:
            scheduler = Scheduler(connection)
            failures: queue.Queue[Exception] = queue.Queue()

            def job() -> None:
                # APScheduler would log a failure and go on.
                try:
                    lease.check()
                    scheduler.step()
                except Exception as error:
                    failures.put(error)

            timer = BackgroundScheduler(timezone="UTC")
            timer.add_job(job, "interval", seconds=SCHEDULER_SECONDS, misfire_grace_time=None)
            timer.start()
            try:
                raise failures.get()
            finally:
                timer.shutdown()


def serve(settings: Settings, listener: socket.socket) -> None:
    create_server(settings.database).run([listener])
