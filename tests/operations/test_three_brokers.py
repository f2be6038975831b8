"""A replicated log. Three JVMs are too heavy for every run, so set THREE_BROKERS=1."""

import os
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from kafka import KafkaAdminClient
from kafka.admin import ConfigResource
from msgspec.structs import replace

from indexer.log.reader import Reader
from indexer.log.records import Block
from reversteem import wiring
from tests.operations.scenes import run_all
from tests.support import games
from tests.support.broker import Broker, classpath, free_port, has_java
from tests.support.waiting import missing

pytestmark = pytest.mark.skipif(os.environ.get("THREE_BROKERS") != "1", reason="set THREE_BROKERS=1")


@pytest.fixture
def brokers(tmp_path):
    if not has_java():
        missing("Three brokers need Java and Maven")
    classpath()
    ports = {number: (free_port(), free_port()) for number in (1, 2, 3)}
    shared = {
        "controller.quorum.voters": ",".join(f"{n}@127.0.0.1:{port}" for n, (_, port) in ports.items()),
        "transaction.state.log.replication.factor": 3,
        "transaction.state.log.min.isr": 2,
        # Kafka's own defaults, so that the pause is what an operator would see.
        "broker.heartbeat.interval.ms": 2000,
        "broker.session.timeout.ms": 9000,
    }
    found = {}
    for number, (port, controller) in ports.items():
        listeners = f"PLAINTEXT://127.0.0.1:{port},CONTROLLER://127.0.0.1:{controller}"
        found[number] = Broker(tmp_path / str(number), shared | {"node.id": number, "listeners": listeners})
        found[number].port, found[number].address = port, f"127.0.0.1:{port}"
    try:
        with ThreadPoolExecutor() as pool:
            list(pool.map(Broker.__enter__, found.values()))
        yield found
    finally:
        for broker in found.values():
            broker.kill()


@pytest.mark.timeout(400)
def test_losing_the_leader_in_mid_game_loses_no_record(brokers, settings, node, chain):
    settings = replace(settings, kafka=tuple(broker.address for broker in brokers.values()))
    script = games.whole_game(minutes=60)
    with run_all(settings, node, "--replication-factor", 3) as service:
        api = service.client()
        for operation in script[:5]:
            chain.produce([operation])
        api.reach(chain)
        with closing(KafkaAdminClient(bootstrap_servers=list(settings.kafka))) as admin:
            [partition] = admin.describe_topics([settings.topic])[0]["partitions"]
            described = admin.describe_configs([ConfigResource("TOPIC", settings.topic)], config_filter="all")
        assert sorted(partition["replica_nodes"]) == [1, 2, 3]
        assert described["topic"][settings.topic]["min.insync.replicas"]["value"] == "2"

        chain.produce([script[5]])
        brokers[partition["leader_id"]].kill()
        lost = time.monotonic()
        for operation in script[6:]:
            chain.produce([operation])
            time.sleep(0.5)
        api.reach(chain, 120)
        print(f"Caught up {time.monotonic() - lost:.1f} s after the leader was killed.\n{service.output}")
        assert api.game(games.GAME, "result moveCount") == {"result": "BLACK", "moveCount": 9}
        assert "died" not in service.output

    with wiring.open_log(settings) as log:
        blocks = [record for page in Reader(log).to_end() for record in page if isinstance(record, Block)]
    logged = [operation.permlink for block in blocks for operation in block.operations]
    assert logged == [operation.permlink for operation in script]
