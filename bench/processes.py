"""Starting, timing and stopping what is measured."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile

import psutil

from bench.run import ROOT, Wrong, check

REVERSTEEM = Path(sys.executable).with_name("reversteem")
PATIENCE_SECONDS = 600


def _environment(variables: dict[str, str]) -> dict[str, str]:
    """Without the user's settings, which could name a real node or database."""
    return {name: text for name, text in os.environ.items() if not name.startswith("REVERSTEEM_")} | variables


class Service:
    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        self._process, self._started = process, time.monotonic()

    def until(self, done: Callable[[], object], pause: float = 0.02) -> float:
        """The seconds from the start of the process to the moment that `done` holds."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not done():
            check(self._process.poll() is None, f"{self._process.args!r} has exited")
            check(time.monotonic() < deadline, f"{self._process.args!r} is stuck")
            time.sleep(pause)
        return time.monotonic() - self._started

    def megabytes(self) -> float:
        """The resident memory of the largest process, which is the role's and not its supervisor's."""
        parent = psutil.Process(self._process.pid)
        return max(process.memory_info().rss for process in (parent, *parent.children())) / 1e6


@contextmanager
def running(*command: object, **variables: str) -> Iterator[Service]:
    with TemporaryFile("a+") as output:
        process = subprocess.Popen(
            list(map(str, command)),
            stdout=output,
            stderr=output,
            cwd=ROOT,
            env=_environment(variables),
            start_new_session=True,
        )
        try:
            yield Service(process)
        except Exception as error:
            output.seek(0)
            error.add_note(f"{process.args!r} said:\n{output.read()[-2000:]}")
            raise
        finally:
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(30)
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def output_of(*command: object, keep: bool = True, **variables: str) -> str:
    done = subprocess.run(
        list(map(str, command)),
        stdout=subprocess.PIPE if keep else subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        cwd=ROOT,
        env=_environment(variables),
        timeout=3 * PATIENCE_SECONDS,
    )
    if done.returncode:
        raise Wrong(f"{done.args} exited with {done.returncode}: {done.stderr[-2000:]}")
    return done.stdout or ""


def timed(*arguments: object) -> float:
    """The seconds that a `reversteem` command takes to succeed."""
    start = time.monotonic()
    output_of(REVERSTEEM, *arguments, keep=False)
    return time.monotonic() - start
