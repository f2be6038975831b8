"""Players and their ratings."""

from collections import defaultdict
from collections.abc import Iterable

import strawberry

from api import arguments
from api.limits import DEFAULT_PAGE
from api.snapshot import RATINGS, Siblings, Snapshot
from api.types.basics import Connection, DateTime, field, page
from engine.elo import Standing
from engine.game import Color, Result

CAN_CHANGE = (
    "Games are rated in the order of their posts, so past ratings can change when an older game finishes."
)
_STANDING = ", ".join(Standing.__struct_fields__)


@strawberry.type(description=f"A player's rating after one game. {CAN_CHANGE}")
class RatingChange:
    position: strawberry.Private[int]
    game_id: strawberry.ID
    color: Color
    opponent: str
    result: Result
    rating: int
    change: int
    created_at: DateTime = strawberry.field(description="When the game was posted.")
    ended_at: DateTime


@strawberry.type(description="Only rated games are counted.")
class Player:
    siblings: strawberry.Private[Siblings[str]]
    name: str
    rating: int = strawberry.field(description=f"Elo, from 1200. {CAN_CHANGE}")
    wins: int
    losses: int
    draws: int
    games_as_black: int

    @property
    def games(self) -> int:
        return self.wins + self.losses + self.draws

    @strawberry.field
    def games_as_white(self) -> int:
        return self.games - self.games_as_black

    @field(description="From 1, shared by equal ratings. Null with no rated game.")
    def rank(self) -> int | None:
        return self.siblings.load(_ranks)[self.rating] if self.games else None

    @field(description=f"Newest game first. {CAN_CHANGE}")
    def rating_history(self, first: int = DEFAULT_PAGE, after: str | None = None) -> Connection[RatingChange]:
        changes = self.siblings.load(_histories, arguments.page_size(first), after)[self.name]
        return page(
            changes, first, lambda change: arguments.cursor("ratings", change.position), lambda: self.games
        )


def _players(snapshot: Snapshot, rows: list[tuple[str, int, int, int, int, int]]) -> list[Player]:
    snapshot.topics.add(RATINGS)
    siblings = Siblings(snapshot, [row[0] for row in rows])
    return [
        Player(
            siblings=siblings,
            name=name,
            rating=rating,
            wins=wins,
            losses=losses,
            draws=draws,
            games_as_black=black,
        )
        for name, rating, wins, losses, draws, black in rows
    ]


def by_name(snapshot: Snapshot, names: Iterable[str]) -> dict[str, Player]:
    rows = snapshot.rows(f"SELECT name, {_STANDING} FROM players WHERE name = ANY(%s)", list(names))
    return {player.name: player for player in _players(snapshot, rows)}


def leaderboard(snapshot: Snapshot, first: int, after: str | None) -> Connection[Player]:
    start = arguments.read_cursor("leaderboard", after) if after is not None else (-(1 << 31), "")
    rows = snapshot.rows(
        f"""SELECT name, {_STANDING} FROM players WHERE rated AND (-rating, name) > (%s::bigint, %s)
        ORDER BY -rating, name LIMIT %s""",
        *start,
        arguments.page_size(first) + 1,
    )
    return page(
        _players(snapshot, rows),
        first,
        lambda player: arguments.cursor("leaderboard", -player.rating, player.name),
        lambda: snapshot.count("players WHERE rated"),
    )


def _ranks(snapshot: Snapshot, names: list[str]) -> dict[int, int]:
    query = """SELECT rating, (sum(count(*)) OVER (ORDER BY rating DESC) - count(*) + 1)::int FROM players
        WHERE rated AND -rating <= (SELECT -min(rating) FROM players WHERE name = ANY(%s)) GROUP BY rating"""
    return dict(snapshot.rows(query, names))


def _histories(
    snapshot: Snapshot, names: list[str], first: int, after: str | None
) -> dict[str, list[RatingChange]]:
    rows = snapshot.rows(
        """SELECT name, position, game_id, color, opponent, result, rating, change,
            date_part('epoch', created_at), date_part('epoch', ended_at)
        FROM unnest(%s::text[]) name, LATERAL (
            SELECT * FROM analytics.ratings WHERE player = name AND position < %s::bigint
            ORDER BY position DESC LIMIT %s
        ) r ORDER BY position DESC""",
        names,
        arguments.read_cursor("ratings", after)[0] if after is not None else 1 << 62,
        first + 1,
    )
    fields = (
        "position",
        "game_id",
        "color",
        "opponent",
        "result",
        "rating",
        "change",
        "created_at",
        "ended_at",
    )
    histories = defaultdict(list)
    for name, *row in rows:
        histories[name].append(RatingChange(**dict(zip(fields, row, strict=True))))
    return histories


@strawberry.type(description="Rated games between two players, as the first sees them.")
class HeadToHead:
    wins: int
    losses: int
    draws: int


def head_to_head(snapshot: Snapshot, player: str, opponent: str) -> HeadToHead:
    [(wins, draws, games)] = snapshot.rows(
        """SELECT count(*) FILTER (WHERE result = color), count(*) FILTER (WHERE result = 'DRAW'), count(*)
        FROM analytics.ratings WHERE player = %s AND opponent = %s""",
        player,
        opponent,
    )
    return HeadToHead(wins=wins, losses=games - wins - draws, draws=draws)
