"""The contract that both back ends keep, then what is Kafka's alone."""

import json
import threading
import time
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st
from kafka import KafkaAdminClient, KafkaConsumer, TopicPartition
from kafka.admin import ConfigResource
from msgspec.structs import replace

from devnet import client
from indexer.log.reader import Reader
from indexer.log.records import Block, GameOperation, Header, Origin, Tick, decode, encode
from reversteem import wiring
from sql.errors import Refusal, Unavailable
from tests.support import both_logs
from tests.support.data import ROOT
from tests.support.games import GAME, opening

HEADER = Header(1, "a" * 40, 3)
ORIGIN = Origin(key="0", after="", block=HEADER, irreversible=HEADER, chain="steem")


def block(number, body="text"):
    operation = GameOperation(game=GAME, transaction_id="t", author="alice", permlink="game", body=body)
    fields = {"block": replace(HEADER, number=number), "irreversible": HEADER, "previous_timestamp": 0}
    return Block(key=str(number), after=str(number - 1), operations=[operation], **fields)


def tick(number, after):
    header = replace(HEADER, number=number)
    return Tick(key="tick", after=after, block=header, irreversible=HEADER, previous_timestamp=0)


def everything(log):
    return [record for page in Reader(log).to_end() for record in page]


@given(st.text())
def test_a_skimmed_operation_still_gives_its_body(body):
    (operation,) = decode(encode(block(1, body)), skim=True).operations
    assert operation.read_body() == body


@pytest.fixture
def log(settings):
    with wiring.open_log(settings) as log:
        log.become_writer()
        yield log


@both_logs
def test_records_come_back_whole_and_in_order_and_the_last_tick_stays(log):
    assert everything(log) == []
    blocks = [block(1, "\0😀" + "\x01" * 500_000), *map(block, range(2, 4500))]
    log.append([ORIGIN, tick(1, "0"), *blocks])
    log.append([tick(5000, "4499"), tick(5001, "4499")])
    records = everything(log)
    assert [record for record in records if not isinstance(record, Tick)] == [ORIGIN, *blocks]
    assert records[-1] == tick(5001, "4499")


@both_logs
def test_a_waiting_reader_wakes_and_a_new_one_resumes(log, settings):
    log.append([ORIGIN])
    with wiring.open_log(settings) as other:
        reader = Reader(other)
        assert list(reader.to_end()) == [[ORIGIN]]
        writer = threading.Timer(0.2, log.append, [[block(1)]])
        writer.start()
        start = time.monotonic()
        assert reader.read(wait=60) == [block(1)]
        assert time.monotonic() - start < 30
        writer.join()
        log.append([block(2)])
        assert Reader(other, reader.log_id, reader.offset, reader.key).read(wait=20) == [block(2)]


@both_logs
def test_any_reader_sees_what_was_appended_at_once(log, settings):
    log.append([ORIGIN])
    with wiring.open_log(settings) as other:
        ends = []
        for number in range(1, 61):
            log.append([block(number)])
            ends.append(other.end())
        time.sleep(0.1)
        assert ends == sorted(set(ends)) and ends[-1] == other.end()


@both_logs
def test_a_new_writer_fences_the_old_one(log, settings):
    log.append([ORIGIN])
    with wiring.open_log(settings) as successor:
        successor.become_writer()
        with pytest.raises(Unavailable):
            log.append([block(1, "stale")])
        successor.append([block(1)])
        assert everything(successor) == [ORIGIN, block(1)]


@both_logs
def test_a_gap_is_refused(log):
    log.append([ORIGIN, block(1), block(3)])
    with pytest.raises(Refusal, match="lost or changed records before block 3"):
        everything(log)


@both_logs
def test_a_recreated_log_is_refused_even_when_refilled_past_our_place(pipeline, settings):
    pipeline.play(*opening())
    pipeline.stop()
    with wiring.open_log(settings) as log:
        log.erase()
    for _ in range(10):
        pipeline.chain.produce([client.chat(GAME, "carol", "hello")])
    pipeline.index()
    with pytest.raises(Refusal, match=r"another log.*reversteem rebuild"):
        pipeline.project()


def test_a_table_that_lost_its_last_records_is_refused(pipeline):
    pipeline.play(*opening())
    pipeline.stop()
    pipeline.database.execute("DELETE FROM log WHERE log_offset > 0")
    with pytest.raises(Refusal, match="has lost records"):
        pipeline.projector.catch_up()


def test_a_record_of_a_later_format_is_refused():
    with pytest.raises(Refusal, match="this release cannot read"):
        decode(b'{"type": "fork", "version": 2}')


def test_the_documented_records_are_a_whole_log(pipeline, settings, api):
    text = (ROOT / "docs/log-format.md").read_text()
    records = [decode(part.partition("```")[0].encode()) for part in text.split("```json")[1:]]
    assert [type(record).__name__ for record in records] == ["Origin", "Block", "Tick", "Fork"]
    with wiring.open_log(settings) as log:
        log.become_writer()
        log.append(records)
    pipeline.projector.catch_up()
    assert api.game("alice/game-1", "status createdAt") == {
        "status": "OPEN",
        "createdAt": "2026-03-02T00:00:00Z",
    }


@pytest.fixture
def admin(kafka):
    with closing(KafkaAdminClient(bootstrap_servers=kafka)) as admin:
        yield admin


@pytest.mark.parametrize("log_kind", ["kafka"])
class TestKafka:
    def test_our_topic_keeps_history_and_any_consumer_reads_it(self, log, settings, admin):
        log.append([ORIGIN, block(1)])
        found = admin.describe_configs([ConfigResource("TOPIC", settings.topic)])["topic"][settings.topic]
        assert (found["cleanup.policy"]["value"], found["retention.ms"]["value"]) == ("compact", "-1")
        with closing(
            KafkaConsumer(bootstrap_servers=settings.kafka[0], auto_offset_reset="earliest")
        ) as consumer:
            consumer.assign([TopicPartition(settings.topic, 0)])
            assert [json.loads(next(consumer).value)["type"] for _ in range(2)] == ["origin", "block"]

    @pytest.mark.parametrize(
        ("topic", "advice"),
        [
            ({"num_partitions": 1}, "would delete old records"),
            (
                {"num_partitions": 1, "configs": {"cleanup.policy": "compact,delete"}},
                "would delete old records",
            ),
            ({"num_partitions": 2, "configs": {"cleanup.policy": "compact"}}, "has 2 partitions"),
        ],
    )
    def test_a_topic_that_would_lose_history_is_refused(self, settings, admin, topic, advice):
        admin.create_topics({settings.topic: topic})
        with pytest.raises(Refusal, match=advice):
            wiring.open_log(settings)

    def test_a_topic_that_lost_its_first_records_is_refused(self, settings, admin):
        keep_all = {"retention.ms": "-1", "retention.bytes": "-1"}
        admin.create_topics({settings.topic: {"num_partitions": 1, "configs": keep_all}})
        with wiring.open_log(settings) as log:
            log.become_writer()
            log.append([ORIGIN, block(1), block(2)])
            admin.delete_records({TopicPartition(settings.topic, 0): 2})
            with pytest.raises(Refusal, match="lost"):
                everything(log)
