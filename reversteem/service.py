"""Starts some or all roles, after checking what they need so that a mistake is told in one line."""

import logging
import os
from collections.abc import Collection
from contextlib import ExitStack
from functools import partial
from tempfile import TemporaryDirectory
from typing import NoReturn

from indexer.log.reader import Reader, origin_of
from reversteem import roles, wiring
from reversteem.settings import Settings
from reversteem.supervisor import Job, supervise
from sql.database import connect
from sql.projection import read_progress
lazy from indexer.start import check_start

logger = logging.getLogger(__name__)

_WORKERS = {"indexer": roles.index, "projector": roles.project, "scheduler": roles.schedule}
ALL_ROLES = (*_WORKERS, "api")


def run(settings: Settings, wanted: Collection[str] = ALL_ROLES) -> NoReturn:
    with ExitStack() as stack:
        listener = stack.enter_context(wiring.listen(settings)) if "api" in wanted else None
        settings = stack.enter_context(wiring.database(settings))
        if "indexer" in wanted or "projector" in wanted:
            _check_sources(settings, wanted)
        jobs: list[Job] = [
            (role, partial(roles.keep_trying, work, settings))
            for role, work in _WORKERS.items()
            if role in wanted
        ]
        if listener:
            jobs = [("api", partial(roles.serve, settings, listener))] * settings.workers + jobs
            if settings.workers > 1:
                os.environ["PROMETHEUS_MULTIPROC_DIR"] = stack.enter_context(TemporaryDirectory())
            logger.info("Watch games at %s/ and query them at %s/graphql", *[wiring.address(listener)] * 2)
        supervise(jobs, settings.log_format)


def _check_sources(settings: Settings, wanted: Collection[str]) -> None:
    with wiring.open_log(settings) as log:
        if "projector" in wanted:
            with connect(settings.database, "start") as connection:
                progress = read_progress(connection)
            Reader(log, progress.log_id, progress.log_offset, progress.log_key)
        origin = origin_of(log)
    if "indexer" in wanted:
        with wiring.open_pool(settings) as pool:
            pool.chain = origin.chain if origin else None
            # With games to serve, it is better to start and wait for a node.
            pool.first_contact(required=origin is None)
            if origin is None and settings.from_block:
                check_start(pool, settings.from_block)
            if not pool.answering():
                logger.warning("No node answers yet. %s", pool.troubles())
