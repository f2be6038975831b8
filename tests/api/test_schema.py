import re
import subprocess

import pytest
from graphql import build_schema, find_breaking_changes, get_introspection_query, graphql_sync

from api.schema import Schema
from api.snapshot import Snapshot
from sql.database import connect
from sql.projection import read_progress
from tests.support.data import ROOT

SCHEMA = Schema("")


def test_the_committed_schema_is_current():
    """To renew it: uv run python -m api.schema > api/schema.graphql"""
    assert (ROOT / "api/schema.graphql").read_text() == f"{SCHEMA}\n"


def test_it_holds_every_promised_name():
    if not (promised := ROOT.parent / "shared/schema.graphql").exists():
        pytest.skip("../shared/schema.graphql is not here")
    assert find_breaking_changes(build_schema(promised.read_text()), build_schema(str(SCHEMA))) == []


def test_the_standard_introspection_query_is_within_the_limits(world):
    assert world.query(get_introspection_query())["__schema"]["subscriptionType"]["name"] == "Subscription"


def every_field(kind, depth=0):
    while hasattr(kind, "of_type"):
        kind = kind.of_type
    fields = [
        f"{name}{'(moveCount: 1)' * (name == 'position')} {every_field(field.type, depth + 1)}"
        for name, field in getattr(kind, "fields", {}).items()
        if name != "ratingHistory" or depth < 3
    ]
    return f"{{ __typename {' '.join(fields)} }}" if fields else ""


@pytest.mark.parametrize("root", ["games", "leaderboard", "timeouts", "stats"])
def test_the_short_cut_gives_what_the_plain_executor_gives(world, root):
    query = f"{{ {root} {every_field(SCHEMA.core.query_type.fields[root].type)} }}"
    with connect(world.settings.database, "test") as connection:
        plain = graphql_sync(
            SCHEMA.core, query, context_value=Snapshot(connection, read_progress(connection))
        )
    assert plain.errors is None
    assert world.query(query) == plain.data


def test_there_is_no_query_for_each_row(world, monkeypatch):
    queries, rows = [], Snapshot.rows
    monkeypatch.setattr(
        Snapshot, "rows", lambda self, sql, *a, **k: queries.append(sql) or rows(self, sql, *a, **k)
    )
    world.query(f"{{ games(first: 7) {every_field(SCHEMA.core.query_type.fields['games'].type)} }}")
    assert 5 < len(queries) == len(set(queries))


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


@pytest.mark.parametrize("page", ["docs/api.md", "docs/bots.md", "docs/analytics.md"])
def test_the_documented_operations_run(world, page):
    examples = blocks(page, "graphql")
    assert examples
    for example in examples:
        if example.startswith("subscription"):
            # Alerts wait for a recent word from the indexer.
            world.pipeline.sync()
            with world.subscribe(example) as subscription:
                assert subscription.next(), example
        else:
            assert all(world.query(example).values()), example


def test_the_documented_answer_is_what_curl_gets(world):
    command = blocks("docs/api.md", "sh")[0].replace("http://127.0.0.1:8000", world.url)
    answer = subprocess.run(command, shell=True, capture_output=True, text=True, check=True).stdout
    assert answer == "".join(blocks("docs/api.md", "json")[0].split())


def test_the_documented_sql_runs_as_the_read_only_role(world):
    with connect(world.settings.database, "test", role="reversteem_reader") as connection:
        examples = [example for example in blocks("docs/analytics.md", "sql") if example.startswith("SELECT")]
        assert examples and all(connection.execute(example).fetchall() for example in examples)
        documented = re.findall(
            r"^\| `(\w+)` \|.*\| (`.*`) \|$", (ROOT / "docs/analytics.md").read_text(), re.MULTILINE
        )
        views = """SELECT table_name::text,
                string_agg('`' || column_name || '`', ', ' ORDER BY ordinal_position)
            FROM information_schema.columns WHERE table_schema = 'analytics' GROUP BY 1"""
        assert dict(documented) == dict(connection.execute(views).fetchall())
        writable = """SELECT has_table_privilege('analytics.games', 'UPDATE'),
            has_schema_privilege('reversteem', 'USAGE')"""
        assert connection.execute(writable).fetchone() == (False, False)
