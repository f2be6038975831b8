"""Statistics: sums over the daily views of the `analytics` schema."""

from collections import Counter
from datetime import date
from functools import cached_property
from typing import Any

import strawberry

from api import arguments
from api.limits import DEFAULT_PAGE
from api.snapshot import Snapshot
from api.types.basics import field
from engine.game import EndReason, Preset, Result
from engine.verdicts import Verdict


@strawberry.type
class DayStats:
    day: date
    games: int = strawberry.field(description="Games posted.")
    active_players: int = strawberry.field(description="Accounts with an accepted operation.")


@strawberry.type
class ResultStats:
    result: Result
    games: int


@strawberry.type
class EndReasonStats:
    end_reason: EndReason
    games: int


@strawberry.type
class PresetStats:
    preset: Preset
    games: int
    timeouts: int
    seconds_per_move: float | None = strawberry.field(description="Mean thinking time.")


@strawberry.type
class OpeningStats:
    opening: str = strawberry.field(description="The first four moves, mirrored to start on `f5`.")
    games: int
    black_win_rate: float = strawberry.field(description="From 0 to 1.")
    white_win_rate: float
    draw_rate: float


@strawberry.type
class RefusalStats:
    verdict: Verdict
    operations: int


@strawberry.type(description="Results, times and openings are of the games that finished in the range.")
class Stats:
    snapshot: strawberry.Private[Snapshot]
    since: strawberry.Private[date]
    until: strawberry.Private[date]

    def _rows(self, columns: str, view: str, rest: str = "") -> list[tuple[Any, ...]]:
        query = f"SELECT {columns} FROM analytics.{view} WHERE day BETWEEN %s AND %s {rest}"
        return self.snapshot.rows(query, self.since, self.until, prepare=False)

    @cached_property
    def _totals(self) -> Counter[tuple[str, ...]]:
        columns = "preset, result, end_reason, sum(games), sum(timed_moves), sum(thinking_seconds)"
        totals: Counter[tuple[str, ...]] = Counter()
        for preset, result, reason, games, moves, seconds in self._rows(
            columns, "daily_results", "GROUP BY 1, 2, 3"
        ):
            totals.update(dict.fromkeys([(preset,), (result,), (reason,), (preset, reason)], int(games)))
            totals.update({(preset, "moves"): int(moves), (preset, "seconds"): int(seconds)})
        return totals

    def _pace(self, *presets: Preset) -> float | None:
        moves = sum(self._totals[preset, "moves"] for preset in presets)
        return sum(self._totals[preset, "seconds"] for preset in presets) / moves if moves else None

    @field(description="Oldest first. Days on which nobody played are left out.")
    def days(self) -> list[DayStats]:
        games = dict(self._rows("day, games", "daily_games"))
        players = self._rows("day, active_players", "daily_players", "ORDER BY day")
        return [DayStats(day=day, games=games.get(day, 0), active_players=active) for day, active in players]

    @strawberry.field
    def results(self) -> list[ResultStats]:
        return [ResultStats(result=result, games=self._totals[result,]) for result in Result]

    @strawberry.field
    def end_reasons(self) -> list[EndReasonStats]:
        return [EndReasonStats(end_reason=reason, games=self._totals[reason,]) for reason in EndReason]

    @strawberry.field
    def presets(self) -> list[PresetStats]:
        return [
            PresetStats(
                preset=preset,
                games=self._totals[preset,],
                timeouts=self._totals[preset, EndReason.TIMEOUT],
                seconds_per_move=self._pace(preset),
            )
            for preset in Preset
        ]

    @field(description="Mean thinking time.")
    def seconds_per_move(self) -> float | None:
        return self._pace(*Preset)

    @field(description="Most played first.")
    def openings(self, first: int = DEFAULT_PAGE) -> list[OpeningStats]:
        rows = self._rows(
            "opening, sum(games)::int, sum(black_wins)::int, sum(white_wins)::int, sum(draws)::int",
            "daily_openings",
            f"GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT {arguments.page_size(first)}",
        )
        return [
            OpeningStats(
                opening=opening,
                games=games,
                black_win_rate=black / games,
                white_win_rate=white / games,
                draw_rate=draws / games,
            )
            for opening, games, black, white, draws in rows
        ]

    @field(description="Most frequent first.")
    def refusals(self) -> list[RefusalStats]:
        rows = self._rows("verdict, sum(operations)::int", "daily_refusals", "GROUP BY 1 ORDER BY 2 DESC, 1")
        return [RefusalStats(verdict=verdict, operations=count) for verdict, count in rows]
