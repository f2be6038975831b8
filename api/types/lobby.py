"""Lists of games: filters, orders and keyset paging."""

from collections.abc import Iterator
from enum import StrEnum

import strawberry

from api import arguments
from api.snapshot import BLOCK, GAMES, Snapshot
from api.types import game
from api.types.basics import Connection, DateTime, page
from api.types.game import Game
from engine.game import EndReason, Preset, Result, Status

# SQL, then its parameters.
type Condition = tuple[str, *tuple[object, ...]]

FEW_GAMES = 1000


@strawberry.enum(description="DEADLINE is soonest first, games with none last.")
class GameOrder(StrEnum):
    NEWEST = "NEWEST"
    OLDEST = "OLDEST"
    RECENTLY_ACTIVE = "RECENTLY_ACTIVE"
    DEADLINE = "DEADLINE"


_ORDERS = {
    GameOrder.NEWEST: (["position"], "DESC"),
    GameOrder.OLDEST: (["position"], "ASC"),
    GameOrder.RECENTLY_ACTIVE: (["active_position"], "DESC"),
    GameOrder.DEADLINE: (["due", "position"], "ASC"),
}

# Posts' times rise with their positions, so a page can start at the right place in that index.
_FIRST_SINCE = "(SELECT position FROM games WHERE created_at >= %s ORDER BY created_at, position LIMIT 1)"
_LAST_BEFORE = (
    "(SELECT position FROM games WHERE created_at < %s ORDER BY created_at DESC, position DESC LIMIT 1)"
)


@strawberry.input(description="Every part that is given must hold.")
class IntFilter:
    less_than: int | None = None
    equal_to: int | None = None
    more_than: int | None = None

    def condition(self, column: str) -> Condition:
        given = {"<": self.less_than, "=": self.equal_to, ">": self.more_than}
        given = {sign: number for sign, number in given.items() if number is not None}
        return " AND ".join(f"{column} {sign} %s" for sign in given) or "true", *given.values()


@strawberry.input(description="Every part that is given must hold.")
class GameFilter:
    status: list[Status] | None = None
    player: str | None = strawberry.field(default=None, description="Plays either colour.")
    opponent: str | None = strawberry.field(default=None, description="With `player`: the games of the two.")
    joinable_by: str | None = strawberry.field(
        default=None, description="Open games whose join rules this account meets."
    )
    turn_of: str | None = strawberry.field(
        default=None, description="Active games waiting for this account's move."
    )
    invited: str | None = strawberry.field(default=None, description="Named in `invites`.")
    preset: Preset | None = None
    minutes: IntFilter | None = strawberry.field(
        default=None, description="`clockMinutes` where the game has it, else `timeoutMinutes`."
    )
    rating: IntFilter | None = strawberry.field(default=None, description="Either player's rating now.")
    tag: str | None = None
    claimable: bool | None = None
    result: Result | None = None
    end_reason: EndReason | None = None
    created_since: DateTime | None = None
    created_before: DateTime | None = None
    ended_since: DateTime | None = None
    ended_before: DateTime | None = None
    active_within_minutes: int | None = strawberry.field(
        default=None, description="`lastActiveAt` is at most this long before chain time."
    )


def _holding(snapshot: Snapshot, column: str, word: str) -> Condition:
    """Postgres expects even the rarest word in 1 game of 200, and would read every game to fill a page."""
    holds = f"{column} @> %s::text[]"
    [(few,)] = snapshot.rows(
        f"""SELECT CASE WHEN count(*) < {FEW_GAMES} THEN coalesce(array_agg(position), '{{}}')::text END
        FROM (SELECT position FROM games WHERE {holds} LIMIT {FEW_GAMES})""",
        [word],
        prepare=False,
    )
    return ("position = ANY(%s::bigint[])", few) if few else (holds, [word])


def _conditions(snapshot: Snapshot, wanted: GameFilter) -> Iterator[Condition]:
    now = snapshot.progress.chain_time
    if wanted.status is not None:
        names = ", ".join(f"'{status.value}'" for status in sorted(set(wanted.status)))
        yield (f"status IN ({names or 'NULL'})",)
    for name in wanted.player, wanted.opponent:
        if name is not None:
            yield "(black = %s OR white = %s)", arguments.account(name), arguments.account(name)
    if wanted.joinable_by is not None:
        name = arguments.account(wanted.joinable_by)
        yield "status = 'OPEN' AND black <> %s AND (invites IS NULL OR invites @> %s::text[])", name, [name]
    if wanted.turn_of is not None:
        yield "to_move = %s", arguments.account(wanted.turn_of)
    if wanted.invited is not None:
        yield _holding(snapshot, "invites", arguments.account(wanted.invited))
    if wanted.tag is not None:
        yield _holding(snapshot, "tags", arguments.text(wanted.tag).removeprefix("#"))
    if wanted.minutes:
        yield wanted.minutes.condition("minutes")
    if wanted.rating:
        sql, *values = wanted.rating.condition("rating")
        # Fetched first, so that Postgres plans for however many they are.
        [(players,)] = snapshot.rows(f"SELECT array(SELECT name FROM players WHERE {sql})::text", *values)
        yield "(black = ANY(%s::text[]) OR white = ANY(%s::text[]))", players, players
    if wanted.claimable is not None:
        open_claim = (
            "EXISTS (SELECT FROM clocks WHERE game_id = id AND deadline <= %s AND claimant IS NOT NULL)"
        )
        yield (f"status = 'ACTIVE' AND {open_claim}" if wanted.claimable else f"NOT {open_claim}"), now
    if wanted.active_within_minutes is not None:
        snapshot.topics.add(BLOCK)
        yield "active_at >= %s", now - wanted.active_within_minutes * 60
    # Written out, as `status` is, so that each of these few queries is planned once.
    choices = {"preset": wanted.preset, "result": wanted.result, "end_reason": wanted.end_reason}
    yield from ((f"{column} = '{choice.value}'",) for column, choice in choices.items() if choice)
    for sql, time in (
        (f"created_at >= %s AND position >= {_FIRST_SINCE}", wanted.created_since),
        (f"created_at < %s AND position <= {_LAST_BEFORE}", wanted.created_before),
        (f"ended_at < %s AND position <= {_LAST_BEFORE}", wanted.ended_before),
        ("ended_at >= %s", wanted.ended_since),
    ):
        if time is not None:
            yield sql, *[time] * sql.count("%s")


def games(
    snapshot: Snapshot, wanted: GameFilter | None, order: GameOrder, first: int, after: str | None
) -> Connection[Game]:
    snapshot.topics.add(GAMES)
    conditions = list(_conditions(snapshot, wanted)) if wanted else []
    where = " AND ".join(condition[0] for condition in conditions) or "true"
    values = [value for condition in conditions for value in condition[1:]]

    columns, direction = _ORDERS[order]
    keys, start, onward = ", ".join(columns), [], ""
    if after is not None:
        number, rest = arguments.read_cursor(order.lower(), after)
        if not rest.isdigit() or len(rest) > 18:
            raise arguments.unknown_cursor()
        start = [number, int(rest)][: len(columns)]
        onward = f"AND ({keys}) {'<' if direction == 'DESC' else '>'} ({', '.join(['%s'] * len(start))})"
    rows = snapshot.rows(
        f"""SELECT {game.COLUMNS}, {columns[0]}, position FROM games WHERE {where} {onward}
        ORDER BY {keys} {direction} LIMIT {arguments.page_size(first) + 1}""",
        *values,
        *start,
        # The best plan depends on the values: a rare player wants another index than a common one.
        prepare=not values,
    )
    cursors = {row[0]: row[-2:] for row in rows}
    return page(
        game.from_rows(snapshot, rows),
        first,
        lambda last: arguments.cursor(order.lower(), *cursors[last.key]),
        lambda: snapshot.count(f"games WHERE {where}", *values),
    )
