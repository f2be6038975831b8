"""PostGraphile 5 in production mode, on a data set's tables."""

from collections.abc import Iterator
from contextlib import contextmanager

from psycopg.conninfo import conninfo_to_dict

from bench import pages
from bench.client import Client
from bench.dataset import Dataset
from bench.processes import output_of, running
from bench.run import ROOT

FOLDER = ROOT / "bench/postgraphile"

# With aliases, so that its answers equal ours.
QUERIES = {
    "lobby": f"""query($status: String!, $preset: String!) {{
        games: allGames(condition: {{status: $status, preset: $preset}}, orderBy: POSITION_DESC, first: 20) {{
            nodes {{ id: rowId {pages.LOBBY_FIELDS} }} }} }}""",
    "board": f"query($id: String!) {{ game: gameByRowId(rowId: $id) {{ id: rowId {pages.BOARD_FIELDS} }} }}",
    "replay": f"""query($id: String!) {{ game: gameByRowId(rowId: $id) {{
        id: rowId moves: movesByThreadList(orderBy: PRIMARY_KEY_ASC) {{ {pages.MOVE_FIELDS} }} }} }}""",
}


@contextmanager
def postgraphile(data: Dataset) -> Iterator[Client]:
    if not (FOLDER / "node_modules").exists():
        output_of("npm", "install", "--prefix", FOLDER, "--no-audit", "--no-fund")
    data.connection.execute((FOLDER / "views.sql").read_bytes())
    client, given = Client(), conninfo_to_dict(data.url)
    variables = {
        "PGHOST": str(given["host"]),
        "PGPORT": str(given["port"]),
        "PGUSER": str(given["user"]),
        "PGDATABASE": str(given["dbname"]),
        "NODE_ENV": "production",
        "GRAPHILE_ENV": "production",
    }
    try:
        with running("node", FOLDER / "server.js", client.port, **variables) as service:
            service.until(client.answers)
            yield client
    finally:
        data.connection.execute("DROP SCHEMA bench CASCADE")
