"""Creates the Kafka topic, and refuses one whose settings would lose history."""

import time
from contextlib import closing, suppress
from typing import Any

from kafka import KafkaAdminClient, errors
from kafka.admin import ConfigResource
from msgspec import Struct

from sql.errors import Refusal

# Far above a 2 MB block with every character escaped.
MAX_RECORD_BYTES = 16 << 20
TIMEOUT_MS = 10_000


class Topic(Struct, frozen=True):
    servers: list[str]
    name: str
    # By default three, or as many as there are brokers.
    replicas: int | None = None
    # kafka-python's `security_protocol`, `ssl_*` and `sasl_*` arguments.
    security: dict[str, str] = {}

    def client_settings(self) -> dict[str, Any]:
        return {
            "bootstrap_servers": self.servers,
            "client_id": "reversteem",
            "bootstrap_timeout_ms": 5000,
            "request_timeout_ms": TIMEOUT_MS,
            "reconnect_backoff_max_ms": 1000,
            **self.security,
        }


def ensure(topic: Topic) -> None:
    with closing(KafkaAdminClient(**topic.client_settings())) as admin:
        if topic.name not in admin.list_topics():
            _create(admin, topic)
        admin.wait_for_topics([topic.name])
        partitions = len(admin.describe_topics([topic.name])[0]["partitions"])
        described = admin.describe_configs([ConfigResource("TOPIC", topic.name)], config_filter="all")
    settings = {name: entry["value"] for name, entry in described["topic"][topic.name].items()}
    if fault := _fault(partitions, settings):
        raise Refusal(f"Kafka topic {topic.name} {fault}, or name another with --topic.")


def _create(admin: Any, topic: Topic) -> None:
    brokers = len(admin.describe_cluster()["brokers"])
    replicas = topic.replicas or min(brokers, 3)
    if replicas > brokers:
        raise Refusal(f"--replication-factor is {replicas}, but the Kafka cluster has {brokers} broker(s).")
    settings = {
        "cleanup.policy": "compact",
        "retention.ms": "-1",
        "retention.bytes": "-1",
        "max.message.bytes": str(MAX_RECORD_BYTES),
        "min.insync.replicas": str(replicas // 2 + 1),
        "unclean.leader.election.enable": "false",
    }
    with suppress(errors.TopicAlreadyExistsError):
        admin.create_topics(
            {topic.name: {"num_partitions": 1, "replication_factor": replicas, "configs": settings}}
        )


def _fault(partitions: int, settings: dict[str, str]) -> str | None:
    if not settings:
        return "does not show us its settings. Grant DescribeConfigs on it"
    if partitions != 1:
        return f"has {partitions} partitions, and the log needs one order. Recreate it with one"
    keeps_all = settings["retention.ms"] == settings["retention.bytes"] == "-1"
    if "delete" in settings["cleanup.policy"] and not keeps_all:
        return "would delete old records. Set cleanup.policy=compact on it"
    if settings.get("unclean.leader.election.enable") == "true":
        return "could lose records to a stale replica. Set unclean.leader.election.enable=false on it"
    return None


def delete(topic: Topic) -> None:
    with closing(KafkaAdminClient(**topic.client_settings())) as admin:
        admin.delete_topics([topic.name])
        while topic.name in admin.list_topics():
            time.sleep(0.05)
