import time
from itertools import count

import docker
import pytest
from hypothesis import settings as hypothesis_settings
from psycopg.conninfo import make_conninfo
from testcontainers.community.kafka import KafkaContainer

from devnet.chain import Chain
from devnet.node import Node
from reversteem.settings import Settings
from sql.database import connect
from sql.embedded import embedded_postgres
from sql.migrate import migrate
from tests.support.broker import Broker, has_java
from tests.support.client import serving
from tests.support.pipeline import Pipeline
from tests.support.waiting import missing

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")

_numbers = count()


@pytest.fixture(scope="session")
def postgres(tmp_path_factory):
    with embedded_postgres(tmp_path_factory.mktemp("postgres")) as url:
        with connect(url, "test") as connection:
            connection.execute("CREATE DATABASE migrated")
        with connect(make_conninfo(url, dbname="migrated"), "test") as connection:
            migrate(connection)
        yield url


@pytest.fixture(scope="session")
def new_database(postgres):
    def create(template="migrated"):
        name = f"test_{next(_numbers)}"
        with connect(postgres, "test") as connection:
            connection.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        return make_conninfo(postgres, dbname=name)

    return create


@pytest.fixture(scope="session")
def kafka(tmp_path_factory):
    """A broker's address."""
    try:
        has_docker = docker.from_env(timeout=3).ping()
    except docker.errors.DockerException:
        has_docker = False
    if has_docker:
        with KafkaContainer("confluentinc/cp-kafka:7.9.0").with_kraft() as container:
            yield container.get_bootstrap_server()
    elif has_java():
        with Broker(tmp_path_factory.mktemp("kafka")) as broker:
            yield broker.address
    else:
        missing("Kafka needs a Docker engine, or Java and Maven")


@pytest.fixture(scope="session")
def new_settings(new_database, request):
    def create(log="table"):
        servers = (request.getfixturevalue("kafka"),) if log == "kafka" else ()
        return Settings(database=new_database(), kafka=servers, topic=f"test-{next(_numbers)}")

    return create


@pytest.fixture
def log_kind():
    """A test runs on both logs with @both_logs."""
    return "table"


@pytest.fixture
def settings(new_settings, log_kind):
    return new_settings(log_kind)


@pytest.fixture
def chain():
    return Chain(int(time.time()))


@pytest.fixture
def node(chain):
    with Node(chain) as node:
        yield node


@pytest.fixture
def pipeline(settings, node):
    with Pipeline(settings, node) as pipeline:
        yield pipeline


@pytest.fixture
def api(settings):
    with serving(settings.database) as client:
        yield client
