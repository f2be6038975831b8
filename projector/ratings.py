"""Ratings, in the order of the games' posts."""

from collections.abc import Collection, Iterable
from typing import Any

from msgspec.structs import astuple

from engine.elo import Standing, rate
from engine.game import Result
from sql.database import Connection, insert

STANDING = ", ".join(Standing.__struct_fields__)
_LAST = f"SELECT {STANDING} FROM ratings WHERE player = name AND {{}} ORDER BY game DESC LIMIT 1"
_END = (1 << 63) - 1

type Row = tuple[Any, ...]
# A game's position, Black, White and result.
type Rated = tuple[int, str, str, str]

RATED = "SELECT position, black, white, result FROM games WHERE rated"


class PlayerChanges:
    """What has happened to games since `ratings` and `players` were written."""

    def __init__(self) -> None:
        self.seats: set[str] = set()
        self._rerated: set[str] = set()
        self._since = _END

    def result_changed(self, position: int, players: Iterable[str]) -> None:
        self._since = min(self._since, position)
        self._rerated.update(players)

    def save(self, connection: Connection) -> None:
        rerated = rerate(connection, self._since, self._rerated) if self._rerated else set()
        refresh_players(connection, self.seats | rerated)


def compute(
    games: Iterable[Rated], standings: dict[str, Standing], known: dict[tuple[str, int], Standing]
) -> set[Row]:
    """Moves `standings` on through these games. `known` has others' standings before each of theirs."""
    rows: set[Row] = set()
    for position, black, white, result in games:
        before = [known.get((name, position)) or standings[name] for name in (black, white)]
        after = rate(before[0], before[1], Result(result))
        for name, old, new in zip((black, white), before, after, strict=True):
            rows.add((name, position, new.rating - old.rating, *astuple(new)))
            standings[name] = new
    return rows


def rerate(connection: Connection, since: int, players: set[str]) -> set[str]:
    """After results of these players have changed, from this position on. Returns all whom that reached.

    Rounding keeps a change from spreading far, so the circle is widened only to opponents whose rows differ.
    """
    while True:
        rows, old = _rows_around(connection, since, players)
        if (reached := players | {row[0] for row in rows ^ old}) == players:
            break
        players = reached
    if wrong := old - rows:
        connection.execute(
            "DELETE FROM ratings WHERE (player, game) IN (SELECT * FROM unnest(%b::text[], %b::bigint[]))",
            [[row[0] for row in wrong], [row[1] for row in wrong]],
        )
    insert(connection, "ratings", rows - old)
    return players


def _rows_around(connection: Connection, since: int, players: set[str]) -> tuple[set[Row], set[Row]]:
    """The rows of these players' games: as they should be if nobody else's changed, and as they are."""
    arguments = {"names": list(players), "since": since}
    games = connection.execute(
        f"""{RATED} AND black = ANY(%(names)b) AND position >= %(since)s
        UNION {RATED} AND white = ANY(%(names)b) AND position >= %(since)s ORDER BY position""",
        arguments,
        binary=True,
    ).fetchall()
    others = [(name, position) for position, *seats, _ in games for name in seats if name not in players]
    known = _standings(connection, [*others, *((name, since) for name in players)])
    old = connection.execute(
        """SELECT * FROM ratings WHERE player = ANY(%(names)b) AND game >= %(since)s
        UNION ALL SELECT r.* FROM unnest(%(others)b::text[], %(games)b::bigint[]) k (player, game)
        JOIN ratings r USING (player, game)""",
        arguments | {"others": [name for name, _ in others], "games": [game for _, game in others]},
        binary=True,
    )
    return compute(games, {name: known.pop((name, since)) for name in players}, known), set(old)


def refresh_players(connection: Connection, names: Collection[str]) -> None:
    """Each of these has a row while they have a seat in some game."""
    if not names:
        return
    fields = Standing.__struct_fields__
    start = [f"coalesce({name}, {value})" for name, value in zip(fields, astuple(Standing()), strict=True)]
    connection.execute("DELETE FROM players WHERE name = ANY(%b)", [list(names)])
    connection.execute(
        f"""INSERT INTO players SELECT name, {", ".join(start)}
        FROM unnest(%b::text[]) name LEFT JOIN LATERAL ({_LAST.format("true")}) last ON true
        WHERE rating IS NOT NULL OR coalesce(
            (SELECT true FROM games WHERE black = name LIMIT 1),
            (SELECT true FROM games WHERE white = name LIMIT 1))""",
        [list(names)],
    )


def _standings(connection: Connection, moments: list[tuple[str, int]]) -> dict[tuple[str, int], Standing]:
    """Of each player before each position."""
    rows = connection.execute(
        f"""SELECT * FROM unnest(%b::text[], %b::bigint[]) k (name, before),
        LATERAL ({_LAST.format("game < before")}) last""",
        [list(column) for column in zip(*moments, strict=True)],
        binary=True,
    )
    return dict.fromkeys(moments, Standing()) | {row[:2]: Standing(*row[2:]) for row in rows}
