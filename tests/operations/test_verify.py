"""`reversteem verify`."""

import pytest
from msgspec.structs import replace
from psycopg.conninfo import conninfo_to_dict

from devnet import client
from devnet.chain import Chain
from devnet.node import Node
from engine.messages import Operation
from reversteem import verify, wiring
from tests.operations.scenes import WAITING, WON, refusal
from tests.support.commands import reversteem, storage
from tests.support.pipeline import Pipeline

REMARK = replace(client.chat(WON, "frank", "Hello"), permlink="remark")
EDIT = replace(REMARK, json_metadata='{"tags": ["reversi"]}')
DELETE = Operation(author="frank", permlink="remark", delete=True)


@pytest.fixture(autouse=True)
def no_pause(monkeypatch):
    monkeypatch.setattr(verify, "SECOND_LOOK_SECONDS", 0)


def findings(pipeline, pool=None):
    return [(f.ours, f.game_id, f.text) for f in verify.Verifier(pipeline.database, pool).findings(None)]


def test_sound_tables_pass_and_a_players_own_changes_are_only_notes(played, settings, node):
    played.play(REMARK, replace(REMARK, permlink="kept"))
    played.play(DELETE, replace(EDIT, permlink="kept"))
    result = reversteem("verify", "--node", node.url, *storage(settings))
    assert (result.returncode, result.stdout.splitlines()) == (
        0,
        [
            f"note  {WON}: deleted frank/remark: we recorded the delete",
            f"note  {WON}: edited frank/kept: we recorded the edit",
            "Checked 2 game(s): 0 fault(s).",
        ],
    )


def test_a_fault_of_ours_fails_the_command_and_an_unknown_game_is_refused(played, settings):
    played.database.execute("UPDATE games SET title = 'Other'")
    result = reversteem("verify", f"@{WON}", *storage(settings))
    assert (result.returncode, result.stdout.splitlines()) == (
        1,
        [f"FAULT {WON}: its operations give another title", "Checked 1 game(s): 1 fault(s)."],
    )
    assert refusal(reversteem("verify", "alice/none", *storage(settings))) == "There is no game alice/none."


CORRUPTIONS = [
    (f"UPDATE games SET black_discs = 3 WHERE id = '{WON}'", WON, "another black_discs"),
    (f"UPDATE games SET state = 'junk' WHERE id = '{WON}'", WON, "its rows cannot be read"),
    (f"UPDATE games SET result = 'junk' WHERE id = '{WON}'", "ratings", "cannot be computed"),
    (f"DELETE FROM games WHERE id = '{WAITING}'", WAITING, "it has operations, but no row"),
    ("DELETE FROM operations WHERE author = 'carol'", WAITING, "no stored operation opens it"),
    ("DELETE FROM operations WHERE move_number = 8 AND square IS NOT NULL", WON, "another state"),
    (r"UPDATE operations SET metadata = '\xff' WHERE author = 'dave'", WAITING, "its rows cannot be read"),
    ("UPDATE operations SET verdict = 'CHAT' WHERE author = 'dave'", WAITING, "the rules give ACCEPTED"),
    ("UPDATE clocks SET deadline = deadline + 1", WAITING, "another clock"),
    ("UPDATE ratings SET change = 0 WHERE player = 'bob'", "ratings", "give bob another rating"),
    ("UPDATE players SET rating = 3000 WHERE name = 'dave'", "ratings", "give dave another rating"),
]


def test_each_kind_of_corruption_is_found(played, new_database, settings, subtests):
    assert findings(played) == []
    played.stop()
    played.database.close()
    source = conninfo_to_dict(settings.database)["dbname"]
    for change, where, text in CORRUPTIONS:
        with (
            subtests.test(change),
            Pipeline(replace(settings, database=new_database(source)), played.node) as copy,
        ):
            copy.database.execute(change)
            found = findings(copy)
            assert any(ours and game == where and text in said for ours, game, said in found), found


@pytest.mark.parametrize(
    ("ours", "theirs", "expected"),
    [
        ([[], []], [[REMARK], []], "missing frank/remark: the node has it, and we do not"),
        (
            [[REMARK], []],
            [[REMARK], [EDIT]],
            "edited frank/remark: the node has other metadata than our last version",
        ),
        ([[REMARK], []], [[REMARK], [DELETE]], "deleted frank/remark: we have it, and the node does not"),
        ([[REMARK], []], [[], [REMARK]], "time frank/remark: created differs from ours by 3 s"),
    ],
)
def test_a_node_that_shows_another_thread_is_a_fault(played, chain, ours, theirs, expected):
    for operations in ours:
        played.play(*operations)
    # The node changes its mind, and the stopped indexer never hears of it.
    chain.fork(2, theirs)
    with wiring.open_pool(played.settings) as pool:
        pool.first_contact()
        assert findings(played, pool) == [(True, WON, expected)]


def test_a_comment_newer_than_the_tables_is_not_missing(played, chain):
    chain.produce([REMARK])
    with wiring.open_pool(played.settings) as pool:
        pool.first_contact()
        assert findings(played, pool) == []


def test_a_node_of_another_chain_is_not_compared_with(played, settings, chain):
    with Node(Chain(chain.head.timestamp)) as other:
        result = reversteem("verify", "--node", other.url, *storage(settings))
    assert (result.returncode, result.stdout) == (1, "")
    assert "chain" in result.stderr
