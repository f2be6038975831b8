"""Every setting, with its default."""

from pathlib import Path

from msgspec import Struct
from platformdirs import user_data_path

# The browser client's.
DEFAULT_NODES = (
    "https://api.steemit.com",
    "https://api.justyy.com",
    "https://steemd.steemworld.org",
    "https://api.steem.fans",
)
DEFAULT_DATA_DIR = user_data_path("reversteem")


class Settings(Struct, frozen=True, kw_only=True):
    data_dir: Path | None = None
    database: str = ""

    kafka: tuple[str, ...] = ()
    topic: str = "reversteem"
    replication_factor: int | None = None
    kafka_tls: bool = False
    kafka_ca_file: str | None = None
    kafka_cert_file: str | None = None
    kafka_key_file: str | None = None
    kafka_sasl_mechanism: str | None = None
    kafka_username: str | None = None
    kafka_password: str | None = None

    node: tuple[str, ...] = ()
    node_requests: int | None = None
    from_block: int | None = None
    since: int | None = None

    host: str = "127.0.0.1"
    port: int = 8000
    workers: int = 1

    log_format: str = "text"
