"""Streams an analytics view as CSV or NDJSON."""

from typing import BinaryIO

from psycopg import postgres

from sql.database import Connection
from sql.projection import begin_snapshot

_ORDERS = {"games": "position", "moves": "position", "ratings": "position, color"}

_TIME, _BOOL = (postgres.types[name].oid for name in ("timestamptz", "bool"))


def export(connection: Connection, view: str, output_format: str, output: BinaryIO) -> None:
    begin_snapshot(connection)
    as_csv = output_format == "csv"
    description = connection.execute(f"SELECT * FROM analytics.{view} LIMIT 0").description or []
    columns = ", ".join(
        f"{_written(column.name, column.type_code, as_csv=as_csv)} AS {column.name}"
        for column in description
        # It only gives the order.
        if column.name != "position"
    )
    query = f"SELECT {columns} FROM analytics.{view} ORDER BY {_ORDERS[view]}"
    if as_csv:
        copy = f"COPY ({query}) TO STDOUT (FORMAT csv, HEADER)"
    else:
        # JSON escapes these two control characters, so COPY finds nothing to quote.
        raw = r"FORMAT csv, QUOTE e'\x01', DELIMITER e'\x02'"
        copy = f"COPY (SELECT row_to_json(r) FROM ({query}) r) TO STDOUT ({raw})"
    with connection.cursor().copy(copy) as rows:
        output.writelines(rows)
    output.flush()


def _written(column: str, type_code: int, *, as_csv: bool) -> str:
    if type_code == _TIME:
        return f"""to_char({column}, 'YYYY-MM-DD"T"HH24:MI:SS"Z"')"""
    if type_code == _BOOL and as_csv:
        return f"{column}::text"
    if column == "title" and as_csv:
        # A spreadsheet may start a cell after any of these separators, and runs one that starts with a sign.
        formula = r'(^|[;\t\r\n])([\s"]*[=+@\uff1d\uff0b\uff0d\uff20-])'
        return rf"regexp_replace(title, '{formula}', '\1''\2', 'g')"
    return column
