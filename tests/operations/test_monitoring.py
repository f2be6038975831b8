"""`status`, /health, /ready, /metrics and JSON logs."""

import json
import re
from contextlib import ExitStack
from datetime import datetime
from pathlib import Path

import pytest
from psycopg.conninfo import conninfo_to_dict

from sql.database import connect
from sql.lease import Lease
from tests.operations.scenes import WON, get, metrics, play_history, run_all
from tests.support.broker import free_port
from tests.support.commands import reversteem, storage
from tests.support.waiting import eventually

ROLES = "indexer", "projector", "scheduler"
PAGE = Path(__file__).parents[2] / "docs" / "operations.md"


@pytest.fixture
def leases(settings):
    """The stepped roles hold none of their own."""
    with ExitStack() as stack:
        for role in ROLES:
            stack.enter_context(Lease(settings.database, role)).acquire()
        yield


def problems(api):
    answer = get(api, "/ready")
    assert answer.status_code == (503 if answer.json()["problems"] else 200)
    return answer.json()["problems"]


def test_a_running_service_reports_the_same_everywhere_and_logs_json(settings, node, chain):
    play_history(chain)
    dead = f"http://127.0.0.1:{free_port()}"
    with run_all(
        settings, node, "--node", dead.replace("//", "//ann:secret@"), "--log-format", "json"
    ) as service:
        api = service.client()
        api.reach(chain)
        chain.fork(1)
        api.reach(chain)
        eventually(lambda: metrics(api).get("lag_blocks scheduler") == 0 and not problems(api))
        assert api.game(WON, "result") == {"result": "BLACK"}
        found, head, live = metrics(api), chain.head.number, node.url
        expected = {
            "database_up": 1,
            "ready": 1,
            "head_block": head,
            "forks_total": 1,
            **{f"stage_up {role}": 1 for role in ROLES},
            **{f"lag_blocks {role}": 0 for role in ROLES},
            f"node_errors_total {live}": 0,
            f"node_head_block {live}": head,
            "operations ACCEPTED": 14,
            "operations CHAT": 1,
            "open_claims HEAD": 1,
            "subscribers": 0,
        }
        assert {name: found.get(name) for name in expected} == expected
        assert found[f"node_errors_total {dead}"] >= 1
        assert found[f"node_request_seconds_sum {live}"] > 0
        assert found["request_seconds_count"] >= 3
        exposed = get(api, "/metrics").text
        names = {name for name in re.findall(r"# TYPE (\w+)", exposed) if not name.endswith("_created")}
        assert names == set(re.findall(r"^\| `(reversteem_\w+)", PAGE.read_text(), re.MULTILINE))

        status = reversteem("status", *storage(settings))
        lines = status.stdout.splitlines()
        assert lines[1:4] == [f"{role:11}running, block {head}, 0 behind" for role in ROLES]
        assert (status.returncode, lines[-1]) == (0, "Ready.")
        assert "secret" not in status.stdout + exposed + get(api, "/ready").text + service.output

        entries = [json.loads(line) for line in service.output.splitlines()]
        assert {tuple(entry) for entry in entries} == {("time", "level", "role", "message")}
        [fork] = [entry for entry in entries if entry["message"].startswith("Fork")]
        assert (fork["level"], fork["role"]) == ("INFO", "indexer")
        assert datetime.fromisoformat(fork["time"]).tzname() == "UTC"


def test_with_no_role_running_the_api_is_alive_but_not_ready(settings, api):
    assert get(api, "/health").json() == {"alive": True}
    assert problems(api) == [f"No {role} is running." for role in ROLES]
    found = metrics(api)
    assert (found["ready"], found["stage_up indexer"], found.get("lag_blocks indexer")) == (0, 0, None)
    status = reversteem("status", *storage(settings))
    assert (status.returncode, status.stdout.splitlines()[:2]) == (
        1,
        [
            "chain      none yet: head unknown, irreversible unknown, 0 fork(s)",
            "indexer    stopped, no block yet",
        ],
    )
    assert json.loads(reversteem("status", "--json", *storage(settings)).stdout) == get(api, "/ready").json()


def test_a_stage_more_than_ten_blocks_behind_is_not_ready(leases, played, chain, api):
    def lags():
        played.index()
        played.streamer.step()
        return problems(api)

    for _ in range(10):
        chain.produce()
    eventually(lambda: lags() == [])
    chain.produce()
    eventually(lambda: lags() == [f"The {role} is 11 blocks behind." for role in ROLES[1:]])
    assert metrics(api)["lag_blocks projector"] == 11


def test_stale_chain_time_and_a_silent_indexer_are_not_ready(played, api, leases):
    played.database.execute(
        """UPDATE progress SET chain_time = extract(epoch FROM now()) - 600;
        UPDATE indexer SET seen_at = now() - interval '1 minute'"""
    )
    silent, stale = problems(api)
    assert silent == "The indexer has no current word from a node."
    assert re.fullmatch(r"Chain time is (599|6\d\d) s old\.", stale)
    assert 599 <= metrics(api)["chain_age_seconds"] < 700


def test_without_the_database_health_passes_and_the_rest_say_so(postgres, settings, api):
    name = conninfo_to_dict(settings.database)["dbname"]
    with connect(postgres, "test") as server:
        server.execute(f"DROP DATABASE {name} WITH (FORCE)")
    assert get(api, "/health").status_code == 200
    assert problems(api) == ["The database cannot be reached."]
    assert metrics(api)["database_up"] == 0
    status = reversteem("status", "--log-format", "json", *storage(settings))
    entry = json.loads(status.stderr)
    assert (status.returncode, entry["level"]) == (1, "ERROR")
    assert entry["message"].startswith("Cannot use the database")
