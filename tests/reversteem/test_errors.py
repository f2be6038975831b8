"""A mistake gets one clear line, and no line shows a password."""

import pytest

from tests.support.broker import free_port
from tests.support.commands import reversteem, storage

DEAD = f"127.0.0.1:{free_port()}"


def assert_one_line(result, text):
    assert result.returncode in (1, 2)
    assert result.stderr.count("\n") == 1 and text in result.stderr, result.stderr
    assert "hunter2" not in result.stderr


@pytest.mark.parametrize(
    ("options", "text"),
    [
        (["--prot", "1"], "No such option"),
        (["--since", "yesterday"], "is no duration"),
        (["--since", "2d", "--from-block", "5"], "not both"),
        (["--node", "me:hunter2@127.0.0.1"], "write it as https://HOST"),
        (["--from-block", "999999999"], "the head is 102999999"),
        (["--database", f"postgresql://me:hunter2@{DEAD}/x"], "Cannot use the database"),
        (["--database", f"postgres//me:hunter2@{DEAD}/x"], "URL is not valid"),
        (["--database", f"postgresql://me:a@hunter2@{DEAD}/x"], "URL is not valid"),
        (["--database", f"postgresql://localhost:hunter2/a@{DEAD}/x"], "URL is not valid"),
        (["--kafka", DEAD], f"Cannot use Kafka at {DEAD}"),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_a_bad_option(settings, node, options, text):
    assert_one_line(reversteem("run", *storage(settings), "--port", 0, "--node", node.url, *options), text)


def test_a_dead_node(settings):
    result = reversteem("run", *storage(settings), "--port", 0, "--node", f"http://me:hunter2@{DEAD}/hunter2")
    assert_one_line(result, f"No node answers. http://{DEAD}: cannot connect")


def test_a_hive_node(settings, node):
    node.rpc.config["HIVE_CHAIN_ID"] = "beeab0de" + "0" * 56
    assert_one_line(reversteem("index", *storage(settings), REVERSTEEM_NODE=f" {node.url} "), "a Hive node")


@pytest.mark.parametrize("command", ["demo", "api"])
def test_a_taken_port(node, tmp_path, command):
    assert_one_line(reversteem(command, "--data-dir", tmp_path, "--port", node.server_port), "already in use")


def test_a_data_directory_with_nothing_in_it(tmp_path):
    assert_one_line(reversteem("export", "games", "--data-dir", tmp_path), "There is no data in")


def test_the_demo_and_real_games_never_mix(pipeline, settings, node):
    del node.rpc.config["DEVNET_ID"]
    pipeline.play()
    assert_one_line(reversteem("demo", *storage(settings), "--port", 0), "holds Steem's games")
    node.rpc.config["DEVNET_ID"] = "other"
    assert_one_line(reversteem("run", *storage(settings), "--port", 0, "--node", node.url), "another chain")
