"""The command line, in processes of its own."""

import os
import re
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile

import psutil

from tests.support.client import Client
from tests.support.waiting import eventually

PROGRAM = str(Path(sys.executable).with_name("reversteem"))

# A shell's background job ignores Ctrl-C, and the commands that we start would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


def environment(**variables):
    return {
        name: value for name, value in os.environ.items() if not name.startswith("REVERSTEEM_")
    } | variables


def storage(settings):
    """The options that name a test's database and log."""
    kafka = ["--kafka", ",".join(settings.kafka), "--topic", settings.topic] if settings.kafka else []
    return ["--database", settings.database, *kafka]


def reversteem(*arguments, **variables):
    command = [PROGRAM, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=120, env=environment(**variables))


class Service:
    """A command that keeps running. It has a process group of its own, as in a terminal."""

    def __init__(self, *arguments, program=(PROGRAM,), cwd=None, **variables):
        self._output = NamedTemporaryFile("a")  # noqa: SIM115
        self.process = subprocess.Popen(
            [*program, *map(str, arguments)],
            stdout=self._output,
            stderr=self._output,
            cwd=cwd,
            env=environment(**variables),
            start_new_session=True,
        )

    def __enter__(self):
        return self

    def __exit__(self, kind, *_):
        if kind:
            print(self.output)
        self.signal(signal.SIGCONT)
        self.signal(signal.SIGTERM)
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(15)
        self.kill()
        self._output.close()

    @property
    def output(self):
        return Path(self._output.name).read_text()

    def says(self, pattern, seconds=60):
        def found():
            running = self.process.poll() is None
            match = re.search(pattern, self.output)
            assert match or running, self.output
            return match

        return eventually(found, seconds)

    def client(self):
        return Client(self.says(r"Watch games at (http://[^/]+)/")[1])

    def roles(self):
        """The process of each role, in the order of their start."""
        children = psutil.Process(self.process.pid).children()
        return [
            child for child in children if child.status() != "zombie" and "spawn_main" in str(child.cmdline())
        ]

    def signal(self, number):
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, number)

    def kill(self):
        self.signal(signal.SIGKILL)
        self.process.wait()
