"""Runs each role in a process of its own: restarts one that is killed, and stops all if one gives up."""

import logging
import multiprocessing
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from typing import NoReturn

from reversteem import logs
from sql.errors import Refusal

logger = logging.getLogger(__name__)

MAX_RESTARTS_IN_A_MINUTE = 20
STOP_SECONDS = 5

type Job = tuple[str, Callable[[], object]]


def supervise(jobs: list[Job], log_format: str) -> NoReturn:
    running: dict[BaseProcess, Job] = {}
    restarts: deque[float] = deque(maxlen=MAX_RESTARTS_IN_A_MINUTE)
    try:
        for job in jobs:
            running[_start(job, log_format)] = job
        while True:
            wait([process.sentinel for process in running])
            for process in [process for process in running if process.exitcode is not None]:
                job = running.pop(process)
                if process.exitcode == 1:
                    # It has said why.
                    raise SystemExit(1)
                restarts.append(time.monotonic())
                if len(restarts) == restarts.maxlen and restarts[-1] - restarts[0] < 60:
                    raise Refusal(f"The {job[0]} keeps dying (exit code {process.exitcode}).")
                logger.warning("The %s died (exit code %s). Restarting it.", job[0], process.exitcode)
                running[_start(job, log_format)] = job
    finally:
        for process in running:
            process.terminate()
        for process in running:
            process.join(STOP_SECONDS)
            process.kill()


def _start(job: Job, log_format: str) -> BaseProcess:
    process = multiprocessing.get_context("spawn").Process(
        target=_child, args=(*job, log_format), name=job[0]
    )
    # Ctrl-C reaches every process of the terminal, and is for us alone to act on. A child inherits this
    # mask, which holds even when uvicorn sets a handler of its own.
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        process.start()
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
    return process


def _child(role: str, work: Callable[[], object], log_format: str) -> None:
    logs.configure(role, log_format)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    try:
        work()
    except Refusal as refusal:
        logger.error("%s", refusal)
    except Exception:
        logger.exception("The %s has failed.", role)
    else:
        os._exit(0)
    os._exit(1)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
