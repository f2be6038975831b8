"""Ratings, in the order of the games' posts."""

from collections.abc import Collection

from msgspec.structs import astuple

from engine.elo import Standing, rate
from engine.game import Result
from sql.database import Connection, insert

STANDING = ", ".join(Standing.__struct_fields__)


type Rows = set[tuple[object, ...]]


def compute(connection: Connection, since: int) -> tuple[Rows, dict[str, Standing]]:
    """The rows for the games from this position on, and their players' standings after them."""
    games = connection.execute(
        "SELECT position, black, white, result FROM games WHERE position >= %s AND rated ORDER BY position",
        [since],
        binary=True,
    ).fetchall()
    names = {name for _, black, white, _ in games for name in (black, white)}
    standings = _standings(connection, names, before=since)
    rows: Rows = set()
    for position, black, white, result in games:
        for name, after in zip(
            (black, white), rate(standings[black], standings[white], Result(result)), strict=True
        ):
            rows.add((name, position, after.rating - standings[name].rating, *astuple(after)))
            standings[name] = after
    return rows, standings


def stored(connection: Connection, since: int) -> Rows:
    return set(connection.execute("SELECT * FROM ratings WHERE game >= %s", [since], binary=True).fetchall())


def rerate(connection: Connection, since: int) -> set[str]:
    """Writes only what differs. Returns the players whose ratings did."""
    rows, old = compute(connection, since)[0], stored(connection, since)
    if wrong := old - rows:
        connection.execute(
            "DELETE FROM ratings WHERE (player, game) IN (SELECT * FROM unnest(%b::text[], %b::bigint[]))",
            [[row[0] for row in wrong], [row[1] for row in wrong]],
        )
    insert(connection, "ratings", rows - old)
    return {str(row[0]) for row in old ^ rows}


def refresh_players(connection: Connection, names: Collection[str]) -> None:
    """Each of these has a row while they have a seat in some game."""
    if not names:
        return
    connection.execute("DELETE FROM players WHERE name = ANY(%s)", [list(names)])
    seated = connection.execute(
        """SELECT name FROM unnest(%b::text[]) name WHERE coalesce(
            (SELECT true FROM games WHERE black = name LIMIT 1),
            (SELECT true FROM games WHERE white = name LIMIT 1))""",
        [list(names)],
    )
    standings = _standings(connection, [name for (name,) in seated], before=(1 << 63) - 1)
    insert(connection, "players", ((name, *astuple(standing)) for name, standing in standings.items()))


def _standings(connection: Connection, names: Collection[str], before: int) -> dict[str, Standing]:
    rows = connection.execute(
        f"""SELECT name, last.* FROM unnest(%b::text[]) name, LATERAL (
            SELECT {STANDING} FROM ratings WHERE player = name AND game < %s ORDER BY game DESC LIMIT 1
        ) last""",
        [list(names), before],
    )
    return dict.fromkeys(names, Standing()) | {row[0]: Standing(*row[1:]) for row in rows}
