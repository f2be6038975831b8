"""TLS, SASL and bootstrap servers, against a broker with a listener for each."""

import shutil
import socket
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from kafka import KafkaAdminClient
from kafka.net import KafkaSSLTransport
from msgspec.structs import replace

from indexer.log.reader import origin_of
from reversteem import wiring
from reversteem.settings import Settings
from sql.errors import Refusal, Unavailable
from tests.operations.scenes import WON, play_history, refusal
from tests.support.broker import Broker, free_port, has_java
from tests.support.commands import reversteem
from tests.support.pipeline import Pipeline
from tests.support.waiting import eventually, missing

PASSWORD, WRONG = "right-horse-staple", "wrong-horse-staple"


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    if not (has_java() and shutil.which("openssl")):
        missing("A secured broker needs Java, Maven and openssl")
    folder = tmp_path_factory.mktemp("keys")
    for name in "broker", "client", "stranger":
        command = f"""openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2
            -subj /CN={name} -addext subjectAltName=IP:127.0.0.1 -keyout {name}.key -out {name}.pem"""
        subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    (folder / "store.pem").write_text(
        (folder / "broker.key").read_text() + (folder / "broker.pem").read_text()
    )
    return folder


@pytest.fixture(scope="module")
def listeners(keys):
    found = {name: f"127.0.0.1:{free_port()}" for name in ("PLAINTEXT", "SSL", "SASL_SSL", "CONTROLLER")}
    jaas = "listener.name.sasl_ssl.{}.sasl.jaas.config".format
    security = "org.apache.kafka.common.security"
    properties = {
        "listeners": ",".join(f"{name}://{address}" for name, address in found.items()),
        "controller.quorum.voters": f"1@{found['CONTROLLER']}",
        "listener.security.protocol.map": (
            "PLAINTEXT:PLAINTEXT,SSL:SSL,SASL_SSL:SASL_SSL,CONTROLLER:PLAINTEXT"
        ),
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": keys / "store.pem",
        "listener.name.ssl.ssl.truststore.type": "PEM",
        "listener.name.ssl.ssl.truststore.location": keys / "client.pem",
        "listener.name.ssl.ssl.client.auth": "required",
        "sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-512",
        jaas("plain"): f'{security}.plain.PlainLoginModule required user_ann="{PASSWORD}";',
        jaas("scram-sha-512"): f"{security}.scram.ScramLoginModule required;",
    }
    broker = Broker(keys / "kafka", properties)
    broker.port = int(found["PLAINTEXT"].partition(":")[2])
    broker.format("--add-scram", f"SCRAM-SHA-512=[name=ann,password={PASSWORD}]")
    try:
        broker.start()
        yield found
    finally:
        broker.kill()


@pytest.mark.parametrize("login", ["SCRAM-SHA-512", "PLAIN", "certificate"])
def test_games_pass_through_a_secured_broker(settings, node, keys, listeners, login):
    settings = replace(settings, kafka_ca_file=str(keys / "broker.pem"))
    if login == "certificate":
        files = {"kafka_cert_file": str(keys / "client.pem"), "kafka_key_file": str(keys / "client.key")}
        settings = replace(settings, kafka=(listeners["SSL"],), **files)
    else:
        account = {"kafka_username": "ann", "kafka_password": PASSWORD, "kafka_sasl_mechanism": login}
        settings = replace(settings, kafka=(listeners["SASL_SSL"],), **account)
    with Pipeline(settings, node) as pipeline:
        play_history(pipeline.chain)
        pipeline.sync()
        assert pipeline.rows("SELECT result, move_count FROM games WHERE id = %s", WON) == [("BLACK", 9)]


@pytest.mark.parametrize(
    ("password", "authority", "expected"),
    [
        (WRONG, "broker.pem", "it refused the login. Check --kafka-username and --kafka-password."),
        (
            PASSWORD,
            "stranger.pem",
            "its certificate is not trusted. Give its authority with --kafka-ca-file.",
        ),
    ],
)
def test_a_wrong_password_or_an_untrusted_broker_gives_one_line_with_no_password(
    settings, keys, listeners, password, authority, expected
):
    server = listeners["SASL_SSL"]
    options = "--kafka", server, "--kafka-username", "ann", "--kafka-ca-file", keys / authority
    result = reversteem(
        "project", "--database", settings.database, *options, REVERSTEEM_KAFKA_PASSWORD=password
    )
    assert (refusal(result), result.stdout) == (f"Cannot use Kafka at {server}: {expected}", "")


@pytest.mark.parametrize(
    ("listener", "host", "change", "expected"),
    [
        ("SASL_SSL", "127.0.0.1", {"kafka_sasl_mechanism": "SCRAM-SHA-256"}, "does not offer this kind"),
        ("SASL_SSL", "127.0.0.1", {"kafka_ca_file": None, "kafka_tls": True}, "is not trusted"),
        ("SASL_SSL", "127.0.0.1", {"kafka_ca_file": __file__}, "holds no fitting certificate"),
        ("SASL_SSL", "localhost", {}, "is for another host name"),
        ("PLAINTEXT", "127.0.0.1", {"kafka_ca_file": None}, "takes no login"),
    ],
)
def test_other_mistakes_are_named_too(keys, listeners, listener, host, change, expected):
    account = {"kafka_username": "ann", "kafka_password": PASSWORD, "kafka_ca_file": str(keys / "broker.pem")}
    with pytest.raises(Unavailable, match=expected):
        wiring.open_log(Settings(kafka=(listeners[listener].replace("127.0.0.1", host),), **account | change))


def test_a_refused_login_is_named_when_the_hang_up_comes_with_the_reply(keys, listeners, monkeypatch):
    receive = KafkaSSLTransport._sock_recv

    def late(transport):
        time.sleep(0.05)
        return receive(transport)

    monkeypatch.setattr(KafkaSSLTransport, "_sock_recv", late)
    account = {"kafka_username": "ann", "kafka_password": WRONG, "kafka_ca_file": str(keys / "broker.pem")}
    with pytest.raises(Unavailable, match="it refused the login"):
        wiring.open_log(Settings(kafka=(listeners["SASL_SSL"],), **account))


def test_one_live_bootstrap_server_is_enough_among_closed_and_silent_ones(settings, listeners):
    def opens(_):
        with wiring.open_log(replace(settings, kafka=servers)) as log:
            return origin_of(log) is None

    with socket.create_server(("127.0.0.1", 0)) as silent, ThreadPoolExecutor(6) as pool:
        servers = listeners["PLAINTEXT"], f"127.0.0.1:{free_port()}", f"127.0.0.1:{silent.getsockname()[1]}"
        # Six times, since the client picks a server at random.
        assert list(pool.map(opens, range(6))) == [True] * 6


def test_a_failed_connection_leaves_no_thread_behind(settings):
    before = set(threading.enumerate())
    with pytest.raises(Unavailable, match="no broker answers"):
        wiring.open_log(replace(settings, kafka=(f"127.0.0.1:{free_port()}",)))
    eventually(lambda: set(threading.enumerate()) <= before, 5)


def test_more_replicas_than_brokers_are_refused_and_no_topic_is_made(settings, listeners):
    with pytest.raises(Refusal, match="--replication-factor is 2, but the Kafka cluster has 1 broker"):
        wiring.open_log(replace(settings, kafka=(listeners["PLAINTEXT"],), replication_factor=2))
    with closing(KafkaAdminClient(bootstrap_servers=listeners["PLAINTEXT"])) as admin:
        assert settings.topic not in admin.list_topics()
