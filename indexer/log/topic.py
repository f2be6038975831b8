"""Reaches the cluster, creates the topic, and refuses one whose settings would lose history."""

import logging
import time
from contextlib import closing, suppress
from typing import Any

from kafka import KafkaAdminClient, errors
from kafka.admin import ConfigResource
from msgspec import Struct

from indexer.log.hangup import keep_last_replies
from sql.errors import Refusal, Unavailable

keep_last_replies()

# Far above a 2 MB block with every character escaped.
MAX_RECORD_BYTES = 16 << 20
TIMEOUT_MS = 10_000

# By a part of the error's text. That text is never shown, since a broker can quote a login in it.
_ADVICE = {
    "SaslAuthenticationFailed": "it refused the login. Check --kafka-username and --kafka-password",
    "UnsupportedSaslMechanism": "it does not offer this kind of login. Change --kafka-sasl-mechanism",
    "IllegalSaslState": "it takes no login at this address. Leave out --kafka-username",
    "mismatch, certificate is not valid": "its certificate is for another host name",
    "certificate has expired": "its certificate has expired",
    "CERTIFICATE_VERIFY_FAILED": "its certificate is not trusted. Give its authority with --kafka-ca-file",
    "ALERT": "it refused the TLS handshake. Check --kafka-cert-file and --kafka-key-file",
    "[X509": "--kafka-ca-file or --kafka-cert-file holds no fitting certificate in PEM form",
    "PEM lib": "--kafka-cert-file and --kafka-key-file must hold a certificate and its plain key in PEM form",
}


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


class _Admin(KafkaAdminClient):  # type: ignore[misc]
    def __init__(self, **settings: Any) -> None:
        try:
            super().__init__(**settings)
        except errors.KafkaError:
            # Otherwise each retry in an outage would leave a thread and its sockets behind.
            if hasattr(self, "_net"):
                self._closed = False
                self.close()
            raise


def _connect(topic: Topic) -> Any:
    causes: list[str] = []

    def note(record: logging.LogRecord) -> bool:
        causes.extend(str(part) for part in record.args or () if isinstance(part, Exception))
        return False

    # kafka-python reports every failure to connect as a timeout, and gives the cause only to its logger.
    source = logging.getLogger("kafka.net.manager")
    source.setLevel(logging.WARNING)
    source.addFilter(note)
    # A short attempt tells a mistake at once. Then each server alone, since a silent one uses up an attempt.
    attempts: list[dict[str, Any]] = [{"bootstrap_timeout_ms": 1000}]
    attempts += [{"bootstrap_servers": [one]} for one in topic.servers]
    try:
        for attempt in attempts:
            with suppress(errors.KafkaTimeoutError):
                return _Admin(**topic.client_settings() | attempt)
            if advice := next((text for sign, text in _ADVICE.items() if sign in " ".join(causes)), None):
                break
    finally:
        source.setLevel(logging.NOTSET)
        source.removeFilter(note)
    advice = advice or "no broker answers. Check the address, and whether it needs TLS or a login"
    raise Unavailable(f"Cannot use Kafka at {','.join(topic.servers)}: {advice}.")


def ensure(topic: Topic) -> list[str]:
    """Returns the addresses of the brokers that are up."""
    with closing(_connect(topic)) as admin:
        brokers = admin.describe_cluster()["brokers"]
        if topic.name not in admin.list_topics():
            _create(admin, topic, len(brokers))
        admin.wait_for_topics([topic.name])
        partitions = len(admin.describe_topics([topic.name])[0]["partitions"])
        described = admin.describe_configs([ConfigResource("TOPIC", topic.name)], config_filter="all")
    settings = {name: entry["value"] for name, entry in described["topic"][topic.name].items()}
    if fault := _fault(partitions, settings):
        raise Refusal(f"Kafka topic {topic.name} {fault}, or name another with --topic.")
    return [f"[{b['host']}]:{b['port']}" if ":" in b["host"] else f"{b['host']}:{b['port']}" for b in brokers]


def _create(admin: Any, topic: Topic, brokers: int) -> None:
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
    with closing(_connect(topic)) as admin:
        admin.delete_topics([topic.name])
        while topic.name in admin.list_topics():
            time.sleep(0.05)
