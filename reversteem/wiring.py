"""Settings to parts."""

import socket
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager

from msgspec.structs import replace

from indexer.log import Log
from indexer.log.table import TableLog
from reversteem.settings import DEFAULT_DATA_DIR, DEFAULT_NODES, Settings
from sql.database import connect
from sql.embedded import embedded_postgres
from sql.errors import Refusal
from sql.migrate import migrate
lazy from indexer.log.kafka import KafkaLog
lazy from indexer.log.topic import Topic
lazy from indexer.node import MAX_IN_FLIGHT
lazy from indexer.pool import NodePool

# A reader that takes no data for this long is cut off, whatever its protocol.
STALLED_READER_SECONDS = 60


@contextmanager
def database(settings: Settings, *, create: bool = True) -> Iterator[Settings]:
    """Yields the settings with `database` filled in and migrated."""
    with ExitStack() as stack:
        if not settings.database:
            data_dir = settings.data_dir or DEFAULT_DATA_DIR
            if not create and not (data_dir / "postgres").exists():
                raise Refusal(f"There is no data in {data_dir}. Give --data-dir or --database.")
            settings = replace(settings, database=stack.enter_context(embedded_postgres(data_dir)))
        with connect(settings.database, "start") as connection:
            migrate(connection)
        yield settings


def open_log(settings: Settings) -> closing[Log]:
    if not settings.kafka:
        return closing(TableLog(settings.database))
    tls = settings.kafka_tls or settings.kafka_ca_file or settings.kafka_cert_file
    sasl = settings.kafka_username
    security = {
        "security_protocol": ("SASL_" if sasl else "") + ("SSL" if tls else "PLAINTEXT"),
        "ssl_cafile": settings.kafka_ca_file,
        "ssl_certfile": settings.kafka_cert_file,
        "ssl_keyfile": settings.kafka_key_file,
        "sasl_mechanism": sasl and (settings.kafka_sasl_mechanism or "SCRAM-SHA-512"),
        "sasl_plain_username": sasl,
        "sasl_plain_password": settings.kafka_password,
    }
    given = {name: value for name, value in security.items() if value}
    return closing(KafkaLog(Topic(list(settings.kafka), settings.topic, settings.replication_factor, given)))


def open_pool(settings: Settings) -> closing[NodePool]:
    return closing(NodePool(settings.node or DEFAULT_NODES, settings.node_requests or MAX_IN_FLIGHT))


def listen(settings: Settings) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        listener = socket.create_server((settings.host, settings.port), family=family, backlog=4096)
    except OSError as error:
        reason = (error.strerror or str(error)).partition(" (while")[0]
        raise Refusal(
            f"Cannot listen on {settings.host}:{settings.port}: {reason}. Change --port or --host."
        ) from None
    if hasattr(socket, "TCP_USER_TIMEOUT"):
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, STALLED_READER_SECONDS * 1000)
    return listener


def address(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
