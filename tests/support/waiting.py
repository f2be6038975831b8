import os
import time

import pytest


def eventually(condition, seconds=30):
    """The first true value that `condition` gives."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still {value!r} after {seconds} s"
        time.sleep(0.02)
    return value


def missing(reason):
    """A tool that a test needs is not installed: a skip, except in CI."""
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)
