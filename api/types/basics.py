"""Scalars, enums and pages."""

from collections.abc import Callable
from datetime import UTC, datetime
from functools import lru_cache
from typing import NewType, cast

import strawberry

from engine import claims, game, verdicts

# Seconds since 1970.
DateTime = NewType("DateTime", float)


@lru_cache(maxsize=4096)
def _write_time(seconds: float) -> str:
    precision = "milliseconds" if seconds % 1 else "seconds"
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec=precision).removesuffix("+00:00") + "Z"


def _read_time(text: str) -> int:
    time = datetime.fromisoformat(str(text).strip())
    return int(time.replace(tzinfo=time.tzinfo or UTC).timestamp())


DATE_TIME = strawberry.scalar(
    name="DateTime",
    description="ISO 8601, such as `2026-03-02T00:05:06Z`. Chain time unless the field says otherwise.",
    serialize=_write_time,
    parse_value=_read_time,
)


UInt32 = NewType("UInt32", int)
UINT32 = strawberry.scalar(
    name="UInt32", description="A whole number from 0 to 4,294,967,295.", serialize=int
)


def field[F](*, description: str, graphql_type: object = None) -> Callable[[F], F]:
    """`strawberry.field` as a decorator that keeps the method's type."""
    return cast(Callable[[F], F], strawberry.field(description=description, graphql_type=graphql_type))


def time_or_none(seconds: int | None) -> DateTime | None:
    return None if seconds is None else DateTime(seconds)


strawberry.enum(game.Color)
strawberry.enum(game.Status, name="GameStatus")
strawberry.enum(game.Result, name="GameResult")
strawberry.enum(game.EndReason)
strawberry.enum(
    game.Preset, description="CUSTOM is any other `timeoutMinutes`, and every game with a game clock."
)
strawberry.enum(verdicts.Verdict)
strawberry.enum(claims.Finality, description="IRREVERSIBLE gives only what no fork can take back.")
strawberry.enum(claims.Withdrawal, name="WithdrawalReason")


@strawberry.type
class PageInfo:
    has_next_page: bool
    end_cursor: str | None


@strawberry.type
class Connection[T]:
    nodes: list[T]
    page_info: PageInfo
    count: strawberry.Private[Callable[[], int]]

    @strawberry.field
    def total_count(self) -> int:
        return self.count()


def page[T](
    nodes: list[T], first: int, cursor: Callable[[T], str], count: Callable[[], int]
) -> Connection[T]:
    """`nodes` holds one more than `first` where there is a next page."""
    shown = nodes[:first]
    info = PageInfo(has_next_page=len(nodes) > first, end_cursor=cursor(shown[-1]) if shown else None)
    return Connection(nodes=shown, page_info=info, count=count)
