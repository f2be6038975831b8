"""The whole `reversteem rebuild` command, start-up and indexes included, on the same games in each log.
The engine alone folds the same operations, already decoded and in memory."""

import time
from collections import defaultdict

from bench import report, writer
from bench.dataset import database
from bench.history import History, header
from bench.logs import each_log, kafka_options
from bench.processes import timed
from bench.run import Run, check
from engine.thread import Thread
from reversteem import wiring
from reversteem.settings import Settings
from sql.database import scalar


def measure(run: Run) -> None:
    history = History.over_a_year(run.amount(run.games, min(run.games, 3000)))
    operations, engine = _engine_alone(history)
    rows: list[list[str | float]] = []
    with each_log(run) as logs:
        for name, kafka in logs.items():
            with database(run.folder()) as data:
                with wiring.open_log(Settings(database=data.url, kafka=kafka)) as log:
                    writer.fill(log, history)
                rate = operations / timed("rebuild", *data.options, *kafka_options(kafka))
                stored = scalar(data.connection, "SELECT count(*) FROM operations")
                check(stored == operations, f"{stored} of {operations} operations were stored")
            fast = report.target("50,000", rate >= 50_000)
            rows.append([name, rate, fast, engine, *report.against(rate / engine, 1 / 3)])
    report.say(f"{history.games:,} games with {operations:,} operations.")
    report.table(["Log", "Operations/s", "Target", "Engine alone", "Ratio", "Target"], rows)


def _engine_alone(history: History) -> tuple[int, float]:
    """The number of operations, and how many it takes in a second."""
    operations = [(one, header(number - 1).timestamp) for number, some in history.blocks() for one in some]
    threads: dict[str, Thread] = defaultdict(Thread)
    start = time.perf_counter()
    for operation, now in operations:
        threads[operation.game].take(operation, now)
    return len(operations), len(operations) / (time.perf_counter() - start)
