"""Our own messages, on standard error."""

import json
import logging
import sys
import threading
from datetime import UTC, datetime

from tqdm import tqdm

_OURS = "api", "devnet", "indexer", "projector", "reversteem", "sql"


class _Handler(logging.Handler):
    def __init__(self, role: str, *, as_json: bool) -> None:
        super().__init__()
        self._role, self._as_json = role, as_json

    def emit(self, record: logging.LogRecord) -> None:
        time, message = datetime.fromtimestamp(record.created, UTC), self.format(record)
        if self._as_json:
            fields = {
                "time": time.isoformat(),
                "level": record.levelname,
                "role": self._role,
                "message": message,
            }
            line = json.dumps(fields)
        else:
            line = f"{time:%Y-%m-%d %H:%M:%S} {record.levelname:7} {self._role}: {message}"
        # Keeps the progress bar whole.
        tqdm.write(f"{line}\n", sys.stderr, end="", nolock=True)


def configure(role: str, log_format: str) -> None:
    # Its default is a system-wide semaphore, which a killed process would leak.
    tqdm.set_lock(threading.RLock())
    logging.basicConfig(
        level=logging.WARNING,
        format="%(message)s",
        handlers=[_Handler(role, as_json=log_format == "json")],
        force=True,
    )
    for name in _OURS:
        logging.getLogger(name).setLevel(logging.INFO)
    # These report each retry, and we report the outcome.
    for name in "kafka", "psycopg":
        logging.getLogger(name).setLevel(logging.CRITICAL)
    logging.getLogger("apscheduler").setLevel(logging.ERROR)
