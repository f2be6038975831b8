"""docker-compose.yml and the Dockerfile, as far as they can be tried with no Docker engine."""

import re
import subprocess
import sys
import tomllib
from contextlib import ExitStack
from pathlib import Path

import pytest
import yaml
from psycopg.conninfo import conninfo_to_dict

from tests.operations.scenes import WAITING, WON, claims, get, play_history
from tests.support.broker import Broker, free_port, has_java
from tests.support.commands import Service, environment
from tests.support.waiting import eventually, missing

ROOT, BIN = Path(__file__).parents[2], Path(sys.executable).parent
TEXT = (ROOT / "docker-compose.yml").read_text()
SERVICES = yaml.safe_load(TEXT)["services"]
ROLES = "indexer", "projector", "scheduler", "api"


def test_the_file_fits_the_compose_schema():
    command = [
        BIN / "check-jsonschema",
        "--builtin-schema",
        "vendor.compose-spec",
        ROOT / "docker-compose.yml",
    ]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def test_only_the_api_is_published_and_every_service_is_checked():
    assert {name for name, service in SERVICES.items() if "ports" in service} == {"api", "demo"}
    assert all(service["healthcheck"]["test"] for service in SERVICES.values())
    # A fixed name would forbid scaling.
    assert "container_name" not in TEXT
    assert SERVICES["kafka"]["volumes"] == [f"kafka:{SERVICES['kafka']['environment']['KAFKA_LOG_DIRS']}"]


def test_the_demo_shares_no_network_volume_or_database_with_the_rest():
    demo = {name: service for name, service in SERVICES.items() if service.get("profiles") == ["demo"]}
    assert set(demo) == {"demo", "demo-kafka"}
    for name, service in SERVICES.items():
        assert list(service.get("networks", ["default"])) == ["demo" if name in demo else "default"]
    for service in demo.values():
        assert not {"volumes", "REVERSTEEM_DATABASE"} & {*service, *service["environment"]}
        assert set(service.get("depends_on", ())) <= set(demo)


def test_the_image_gets_every_package_and_does_not_run_as_root():
    modules = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["uv"]["build-backend"][
        "module-name"
    ]
    assert {f"!{name}" for name in modules} <= set((ROOT / ".dockerignore").read_text().split())
    assert re.findall(r"^USER (.*)", (ROOT / "Dockerfile").read_text(), re.MULTILINE) == ["10001"]


class Host:
    """Runs the file's services as processes, with its host names and ports mapped to loopback."""

    def __init__(self, folder):
        self.folder, self.variables, self.stack = folder, {}, ExitStack()
        self.port = free_port()
        self.places = {name: f"127.0.0.1:{free_port()}" for name in ("kafka:9092", "kafka:9093")}
        self.places |= {
            "/var/lib/kafka/data": str(folder / "data"),
            "127.0.0.1:8000": f"127.0.0.1:{self.port}",
        }

    def local(self, text):
        text = re.sub(r"\$\{(\w+):-([^}]*)\}", lambda match: self.variables.get(match[1], match[2]), text)
        return re.sub("|".join(map(re.escape, self.places)), lambda match: self.places[match[0]], text)

    def environment(self, name):
        return {key: self.local(value) for key, value in SERVICES[name]["environment"].items()}

    def start_kafka(self):
        settings = self.environment("kafka").items()
        # As the image turns variables into properties.
        broker = Broker(self.folder, {key[6:].lower().replace("_", "."): value for key, value in settings})
        broker.port = int(self.places["kafka:9092"].partition(":")[2])
        self.stack.enter_context(broker)

    def start(self, name):
        variables = self.environment(name) | {"REVERSTEEM_PORT": str(self.port)}
        return self.stack.enter_context(Service(*SERVICES[name]["command"], **variables))

    def is_healthy(self, name):
        _, program, *arguments = SERVICES[name]["healthcheck"]["test"]
        command = [BIN / program, *map(self.local, arguments)]
        return (
            subprocess.run(command, env=environment(**self.environment(name)), capture_output=True).returncode
            == 0
        )


@pytest.fixture(scope="module")
def kafka_host(tmp_path_factory):
    if not has_java():
        missing("The file's broker needs Java and Maven")
    host = Host(tmp_path_factory.mktemp("compose"))
    with host.stack:
        host.start_kafka()
        yield host


@pytest.fixture
def host(kafka_host):
    with ExitStack() as kafka_host.stack:
        yield kafka_host


def test_the_files_services_index_a_chain_and_pass_their_health_checks(host, new_database, node, chain):
    url = SERVICES["api"]["environment"]["REVERSTEEM_DATABASE"]
    postgres, given = SERVICES["postgres"]["environment"], conninfo_to_dict(url)
    assert (given["host"], given["user"], given["dbname"], SERVICES["api"]["environment"]["PGPASSWORD"]) == (
        "postgres",
        postgres["POSTGRES_USER"],
        postgres["POSTGRES_DB"],
        postgres["POSTGRES_PASSWORD"],
    )
    # Not migrated, so that the four race to do it as they would on a new volume.
    host.places[url] = new_database("template1")
    host.variables["REVERSTEEM_NODE"] = node.url
    assert host.environment("indexer")["REVERSTEEM_NODE"] == node.url

    play_history(chain)
    services = {name: host.start(name) for name in ROLES}
    api = services["api"].client()
    eventually(lambda: get(api, "/ready").ok and claims(api), 90)
    assert (api.game(WON, "result"), claims(api)) == ({"result": "BLACK"}, [("CLAIMABLE", WAITING)])
    assert [name for name in ROLES if not host.is_healthy(name)] == []
    for name in "projector", "api":
        services[name].kill()
        eventually(lambda name=name: not host.is_healthy(name))


def test_the_files_demo_serves_games(host):
    api = host.start("demo").client()
    eventually(lambda: get(api, "/ready").ok, 90)
    assert api.query("{ games { totalCount } }")["games"]["totalCount"] > 90
    assert host.is_healthy("demo")
