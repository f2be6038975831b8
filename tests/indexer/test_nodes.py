"""Bad nodes. Each test ends by finding every game of a chain that has one in every seventh block."""

import logging
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from devnet.chain import Chain
from devnet.node import Fault, Node
from indexer import progress, rpc
from indexer.node import MAX_IN_FLIGHT
from indexer.pace import pause
from indexer.start import Start, origin
from reversteem import wiring
from sql.errors import Refusal
from tests.support.games import opening, post
from tests.support.pipeline import Pipeline
from tests.support.waiting import eventually


def grow(chain, blocks):
    for _ in range(blocks):
        number = chain.head.number + 1
        chain.produce([post(f"alice/game-{number}")] if number % 7 == 0 else [])


def assert_complete(pipeline):
    pipeline.sync()
    expected = [(f"alice/game-{block.number}",) for block in pipeline.chain.blocks if block.transactions]
    assert pipeline.rows("SELECT id FROM games ORDER BY position") == expected
    assert pipeline.projector.progress.forks == 0


@pytest.mark.parametrize("fault", Fault)
def test_no_block_is_skipped(pipeline, node, fault, monkeypatch):
    monkeypatch.setattr(rpc, "TIMEOUT_SECONDS", 1)
    node.hang_seconds, node.retry_after = 2, 0
    pipeline.sync()
    grow(pipeline.chain, 300)
    node.faults.extend([fault] * 2)
    assert_complete(pipeline)
    assert not node.faults


def test_retry_after_is_honoured(pipeline, node):
    pipeline.sync()
    grow(pipeline.chain, 30)
    node.faults.append(Fault.RATE_LIMITED)
    node.requests.clear()
    assert_complete(pipeline)
    refused_at = next(at for at, calls in node.requests if calls == 30)
    assert min(at for at, _ in node.requests if at > refused_at) >= refused_at + node.retry_after


def test_batches_settle_at_a_nodes_limit(pipeline, node):
    node.batch_limit = 10
    grow(pipeline.chain, 3000)
    assert_complete(pipeline)
    sizes = [calls for _, calls in node.requests]
    assert sum(size > 10 for size in sizes) < 20
    assert max(sizes[-100:]) == 10


def test_after_a_long_pause_we_catch_up_in_batches_and_politely(pipeline, node):
    pipeline.play()
    grow(pipeline.chain, 2000)
    node.latency = 0.1
    node.requests.clear()
    assert_complete(pipeline)
    starts = sorted(at for at, calls in node.requests if calls == 50)
    assert len(starts) == 40
    assert all(
        later - first >= node.latency for first, later in zip(starts, starts[MAX_IN_FLIGHT:], strict=False)
    )


def test_a_node_far_behind_and_listed_first_is_no_fork(settings, chain, node):
    grow(chain, 1500)
    with Node(chain) as behind, Pipeline(settings, behind, node) as pipeline:
        behind.rpc.lag = 1000
        assert_complete(pipeline)
        node.down = True
        pipeline.stop()
        assert not pipeline.streamer.step()
        assert pipeline.streamer.branch.tip.id == chain.head.id
        assert pipeline.rows("SELECT confirmed FROM indexer") == [(False,)]


def test_when_all_nodes_are_down_we_wait_and_say_so(pipeline, node, caplog, monkeypatch):
    monkeypatch.setattr(progress, "LINE_SECONDS", 0.1)
    pipeline.sync()
    node.down = True
    grow(pipeline.chain, 100)
    pipeline.stop()
    reporter = progress.Progress(pipeline.streamer)
    eventually(lambda: pipeline.streamer.step() or reporter.update() or "Waiting for block" in caplog.text)
    assert f"Waiting for block {pipeline.chain.first}. {node.url}: cannot connect" in caplog.text
    node.down = False
    assert_complete(pipeline)


def test_progress_is_told_with_rate_and_time_left(pipeline, node, caplog, monkeypatch):
    monkeypatch.setattr(progress, "LINE_SECONDS", 0.2)
    caplog.set_level(logging.INFO)
    grow(pipeline.chain, 2000)
    node.latency = 0.1
    reporter = progress.Progress(pipeline.streamer)
    eventually(lambda: [pipeline.streamer.step(), reporter.update()] and "Caught up" in caplog.text)
    assert "blocks/s" in caplog.text and "left." in caplog.text


def test_a_node_that_contradicts_an_irreversible_block_is_dropped(settings, chain, node, caplog):
    grow(chain, 60)
    other = Chain(chain.block(chain.first - 1).timestamp)
    other.id = chain.id
    other.produce()
    other.fork(1, [opening("mallory/game")] * 200)
    with Node(other) as liar, Pipeline(settings, node, liar) as pipeline:
        liar.down = True
        pipeline.sync()
        liar.down = False
        eventually(lambda: pipeline.streamer.step() or "Dropped" in caplog.text)
        assert f"Dropped {liar.url}: it contradicts irreversible block" in caplog.text
        grow(chain, 20)
        assert_complete(pipeline)
        assert pipeline.rows("SELECT head_block FROM indexer") == [(chain.head.number,)]


def test_an_indexer_refuses_a_log_of_another_chain(pipeline, settings):
    pipeline.play(*opening())
    with (
        Node(Chain(0)) as other,
        Pipeline(settings, other) as second,
        pytest.raises(Refusal, match="another chain"),
    ):
        second.index()


def test_since_finds_its_block_despite_missed_slots(pipeline, chain):
    for _ in range(2000):
        chain.produce(seconds=9)
    with wiring.open_pool(pipeline.settings) as pool:
        pool.first_contact()
        first = origin(pool, Start(seconds_ago=3600)).block.number + 1
    assert chain.head.timestamp - chain.block(first).timestamp == 3600


@given(st.floats(0, 100))
def test_the_head_is_polled_under_four_times_a_second(start):
    times = [start]
    while times[-1] < start + 30:
        times.append(times[-1] + pause(times[-1]))
    assert len(times) < 4 * 30
    assert max(later - first for first, later in pairwise(times)) <= 0.5001
