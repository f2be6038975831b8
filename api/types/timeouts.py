"""The timeout feed."""

from enum import StrEnum

import strawberry

from api import arguments
from api.limits import MAX_PAGE
from api.snapshot import FEED, Siblings, Snapshot, claimant_topic
from api.types import claim, game
from api.types.basics import DateTime, PageInfo, field
from api.types.claim import Claim, ClaimKey
from api.types.game import Game
from engine.claims import Finality, Withdrawal
from engine.game import Color

# A transaction can refer only to one of the last 65,536 blocks.
OLDEST_REFERENCE = 60_000


@strawberry.enum
class TimeoutEventKind(StrEnum):
    CLAIMABLE = "CLAIMABLE"
    WITHDRAWN = "WITHDRAWN"


@strawberry.type
class TimeoutEvent:
    siblings: strawberry.Private[Siblings[ClaimKey]]
    number: strawberry.Private[int]
    block_id: strawberry.Private[str]
    cursor: str
    reason: Withdrawal | None = strawberry.field(
        description="Why a claim is no longer open; null for CLAIMABLE."
    )
    game_id: strawberry.ID
    claimant: str
    against: Color
    move_number: int
    deadline: DateTime
    block: int = strawberry.field(description="The block at which this was so.")
    open: bool = strawberry.field(
        description="A CLAIMABLE that has not been withdrawn since. A bot can skip all others."
    )

    @strawberry.field
    def kind(self) -> TimeoutEventKind:
        return TimeoutEventKind.WITHDRAWN if self.reason else TimeoutEventKind.CLAIMABLE

    @field(description="Null for WITHDRAWN.")
    def claim(self) -> Claim | None:
        if self.reason:
            return None
        snapshot, key = self.siblings.snapshot, (self.game_id, self.claimant, self.move_number)
        too_old = self.open and snapshot.progress.block - self.block > OLDEST_REFERENCE
        block_id = snapshot.progress.irreversible_id if too_old else self.block_id
        return claim.claim(
            snapshot, key, Color(self.against), self.siblings.load(claim.used_permlinks)[key], block_id
        )

    @field(description="The game as it is now. Null if a fork took it away.")
    def game(self) -> Game | None:
        return self.siblings.load(_games).get(self.game_id)


def _games(snapshot: Snapshot, keys: list[ClaimKey]) -> dict[str, Game]:
    return game.by_id(snapshot, [game_id for game_id, _, _ in keys])


@strawberry.type
class TimeoutPage:
    nodes: list[TimeoutEvent]
    page_info: PageInfo = strawberry.field(description="`endCursor` is never null: poll again from it.")


class Feed:
    """One finality's events, for everyone or for one claimant."""

    def __init__(self, snapshot: Snapshot, claimant: str | None, finality: Finality) -> None:
        self._snapshot, self._finality = snapshot, finality
        self._where = "f.finality = %s"
        self._values = [finality.value]
        if claimant is not None:
            self._where += " AND claimant = %s"
            self._values.append(arguments.account(claimant))
        snapshot.topics.add(FEED if claimant is None else claimant_topic(self._values[-1]))

    def page(self, first: int, after: str | None) -> TimeoutPage:
        self._snapshot.topics.add(FEED)
        size = arguments.page_size(first) + 1
        events = self._numbered(self._open(size)) if after is None else self._after(self._number(after), size)
        more = len(events) > first
        end = events[first - 1].cursor if more else self._cursor(*self._last())
        return TimeoutPage(nodes=events[:first], page_info=PageInfo(has_next_page=more, end_cursor=end))

    def follow(self, after: str | None) -> list[TimeoutEvent]:
        """The next events of a subscription, which remembers the open claims still to send, and its place."""
        if self._snapshot.memory is None:
            self._snapshot.memory = (
                (self._open(None), self._last()[0]) if after is None else ([], self._number(after))
            )
        opening, last = self._snapshot.memory
        if opening:
            self._snapshot.memory = opening[MAX_PAGE:], last
            return self._numbered(opening[:MAX_PAGE])
        if events := self._after(last, MAX_PAGE):
            self._snapshot.memory = [], events[-1].number
        return events

    def _open(self, limit: int | None) -> list[int]:
        query = f"""SELECT id FROM open_claims JOIN feed f ON id = event WHERE {self._where}
            ORDER BY id LIMIT %s::int"""
        return [number for (number,) in self._snapshot.rows(query, *self._values, limit, prepare=False)]

    def _last(self) -> tuple[int, str]:
        query = "SELECT id, token FROM feed WHERE finality = %s ORDER BY id DESC LIMIT 1"
        return next(iter(self._snapshot.rows(query, self._finality.value)), (0, ""))

    def _cursor(self, number: int, token: str) -> str:
        return arguments.cursor(self._finality.lower(), number, token)

    def _number(self, cursor: str) -> int:
        place = arguments.read_cursor(self._finality.lower(), cursor)
        query = "SELECT 1 FROM feed WHERE id = %s::bigint AND token = %s AND finality = %s"
        if place != (0, "") and not self._snapshot.rows(query, *place, self._finality.value):
            raise arguments.unknown_cursor()
        return place[0]

    def _after(self, number: int, limit: int) -> list[TimeoutEvent]:
        return self._events(f"{self._where} AND id > %s::bigint", limit, *self._values, number)

    def _numbered(self, numbers: list[int]) -> list[TimeoutEvent]:
        return self._events("id = ANY(%s::bigint[])", len(numbers), numbers)

    def _events(self, where: str, limit: int, *values: object) -> list[TimeoutEvent]:
        fields = "game_id", "claimant", "move_number", "against", "deadline", "reason", "block", "block_id"
        rows = self._snapshot.rows(
            f"""SELECT id, token, EXISTS (SELECT FROM open_claims WHERE event = id), {", ".join(fields)}
            FROM feed f WHERE {where} ORDER BY id LIMIT %s""",
            *values,
            limit,
        )
        siblings = Siblings(self._snapshot, [row[3:6] for row in rows])
        return [
            TimeoutEvent(
                siblings=siblings,
                number=number,
                cursor=self._cursor(number, token),
                open=is_open,
                **dict(zip(fields, rest, strict=True)),
            )
            for number, token, is_open, *rest in rows
        ]
