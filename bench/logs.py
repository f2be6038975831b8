"""The two places where the log can be."""

from collections.abc import Iterator
from contextlib import contextmanager

from bench import report
from bench.run import Run
from tests.support.broker import Broker, has_java


@contextmanager
def each_log(run: Run) -> Iterator[dict[str, tuple[str, ...]]]:
    """Each back end's name, with its Kafka servers."""
    if not has_java():
        report.say("Kafka is skipped: it needs java and mvn on the PATH.")
        yield {"Postgres": ()}
        return
    with Broker(run.folder()) as broker:
        yield {"Postgres": (), "Kafka": (broker.address,)}


def kafka_options(servers: tuple[str, ...]) -> list[str]:
    return [f"--kafka={server}" for server in servers]
