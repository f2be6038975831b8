"""Brings a database up to this release."""

from importlib.resources import files

from sql.database import LIVE, Connection, scalar
from sql.errors import Refusal
from sql.projection import VERSION, create_tables, run_script


def migrate(connection: Connection) -> None:
    """Writes nothing to a database that is current, so a read-only user can call it."""
    if (encoding := scalar(connection, "SHOW server_encoding")) != "UTF8":
        raise Refusal(f"The database's encoding is {encoding}. Create it with ENCODING 'UTF8'.")
    scripts = sorted((files("sql") / "migrations").iterdir(), key=lambda script: script.name)
    with connection.transaction():
        connection.execute("SELECT pg_advisory_xact_lock(hashtext('reversteem migrate'))")
        if not _exists(connection, "reversteem", "migrations"):
            connection.execute("CREATE SCHEMA reversteem CREATE TABLE migrations (name text PRIMARY KEY)")
        done = scalar(connection, "SELECT count(*) FROM reversteem.migrations")
        for script in scripts[done:]:
            connection.execute(script.read_bytes())
            connection.execute("INSERT INTO reversteem.migrations VALUES (%s)", [script.name])
        if not _exists(connection, LIVE, "progress"):
            create_tables(connection)
            run_script(connection, "indexes")
            run_script(connection, "views")
        if done > len(scripts) or scalar(connection, "SELECT version FROM progress") > VERSION:
            raise Refusal("A newer release of reversteem has written to this database. Upgrade this one.")


def _exists(connection: Connection, schema: str, table: str) -> bool:
    query = "SELECT EXISTS (SELECT FROM pg_tables WHERE schemaname = %s AND tablename = %s)"
    return bool(scalar(connection, query, [schema, table]))
