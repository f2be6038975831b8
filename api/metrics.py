"""Prometheus metrics. The pipeline's come from the database, so every `api` process gives the same."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psycopg
from prometheus_client import CollectorRegistry, Gauge, Histogram, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric, SummaryMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector, mark_process_dead
from prometheus_client.registry import Collector

from api.readers import READ_ONLY
from api.status import read_status
from sql.database import Connection, connect

_OWN = CollectorRegistry()
SUBSCRIBERS = Gauge(
    "reversteem_subscribers", "Open subscriptions", registry=_OWN, multiprocess_mode="livesum"
)
REQUEST_SECONDS = Histogram(
    "reversteem_request_seconds",
    "Time to answer a query over HTTP",
    registry=_OWN,
    buckets=(0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 5),
)


def exposition(url: str) -> bytes:
    registry = CollectorRegistry()
    registry.register(_Pipeline(url))
    if folder := os.environ.get("PROMETHEUS_MULTIPROC_DIR"):
        _forget_dead_workers(folder)
        MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    else:
        registry.register(_OWN)
    return generate_latest(registry)


def _forget_dead_workers(folder: str) -> None:
    """A killed worker's subscribers would otherwise be counted for ever."""
    for file in Path(folder).glob("gauge_livesum_*.db"):
        pid = int(file.stem.rpartition("_")[2])
        try:
            os.kill(pid, 0)
        except OSError:
            with suppress(FileNotFoundError):
                mark_process_dead(pid, folder)  # type: ignore[no-untyped-call]


class _Pipeline(Collector):
    def __init__(self, url: str) -> None:
        self._url = url

    def collect(self) -> list[Metric]:
        try:
            with connect(self._url, "api", **READ_ONLY) as connection:
                found = list(_pipeline(connection))
        except psycopg.OperationalError:
            found = []
        return [GaugeMetricFamily("reversteem_database_up", "Whether Postgres answers", bool(found)), *found]


def _labelled[M: (GaugeMetricFamily, CounterMetricFamily)](
    kind: type[M], name: str, text: str, label: str, values: dict[str, float | None]
) -> M:
    family = kind(f"reversteem_{name}", text, labels=[label])
    for key, value in values.items():
        if value is not None:
            family.add_metric([key], value)
    return family


def _pipeline(connection: Connection) -> Iterator[Metric]:
    status = read_status(connection)
    yield GaugeMetricFamily("reversteem_ready", "Whether /ready passes", status.ready)
    yield GaugeMetricFamily("reversteem_head_block", "The highest block reported", status.head_block)
    yield GaugeMetricFamily(
        "reversteem_chain_age_seconds", "Wall clock less chain time", status.chain_age_seconds
    )
    yield CounterMetricFamily("reversteem_forks", "Forks in the log", status.forks)
    stages = status.stages.items()
    yield _labelled(
        GaugeMetricFamily, "stage_up", "Whether it runs", "stage", {k: s.running for k, s in stages}
    )
    yield _labelled(
        GaugeMetricFamily, "lag_blocks", "Blocks behind the head", "stage", {k: s.lag for k, s in stages}
    )

    errors = {node["name"]: node["errors"] for node in status.nodes}
    yield _labelled(CounterMetricFamily, "node_errors", "Failed requests", "node", errors)
    heads = {node["name"]: node["head_block"] for node in status.nodes}
    yield _labelled(GaugeMetricFamily, "node_head_block", "Its last reported head", "node", heads)
    latency = SummaryMetricFamily(
        "reversteem_node_request_seconds", "Time of requests to it", labels=["node"]
    )
    for node in status.nodes:
        latency.add_metric([node["name"]], node["requests"], node["seconds"])
    yield latency

    verdicts: dict[str, float | None] = dict(
        connection.execute("SELECT name, sum(operations)::float FROM daily_verdicts GROUP BY 1").fetchall()
    )
    yield _labelled(GaugeMetricFamily, "operations", "Operations; a fork lowers it", "verdict", verdicts)
    claims: dict[str, float | None] = dict(
        connection.execute("SELECT finality, count(*) FROM open_claims GROUP BY 1").fetchall()
    )
    yield _labelled(GaugeMetricFamily, "open_claims", "Claims that are open", "finality", claims)
