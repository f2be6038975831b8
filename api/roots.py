"""Query and Subscription."""

from datetime import date

import strawberry
from graphql import GraphQLError

from api import arguments
from api.limits import DEFAULT_PAGE
from api.snapshot import Info
from api.types import game, lobby, player, sync, thread
from api.types.basics import Connection, field
from api.types.game import Game
from api.types.lobby import GameFilter, GameOrder
from api.types.player import HeadToHead, Player, head_to_head
from api.types.stats import Stats
from api.types.sync import Sync
from api.types.thread import Operation
from api.types.timeouts import Feed, TimeoutEvent, TimeoutPage
from api.types.turns import new_turns
from engine.claims import Finality

# These subscriptions give each subscriber events. The others give a state, which subscribers can share.
EVENT_FIELDS = frozenset({"timeouts", "turns", "deadlineWarnings"})


def _game(info: Info, id: strawberry.ID) -> Game | None:
    game_id = arguments.game_id(id)
    return game.by_id(info.context, [game_id]).get(game_id)


def _sync(info: Info) -> Sync:
    return sync.sync(info.context)


@strawberry.type
class Query:
    game: Game | None = strawberry.field(
        resolver=_game,
        description="By `author/permlink`, or by the game's URL on Steemit or in the browser client.",
    )
    sync: Sync = strawberry.field(resolver=_sync)

    @field(description="`first` is 1 to 200 wherever it appears.")
    def games(
        self,
        info: Info,
        filter: GameFilter | None = None,
        order_by: GameOrder = GameOrder.NEWEST,
        first: int = DEFAULT_PAGE,
        after: str | None = None,
    ) -> Connection[Game]:
        return lobby.games(info.context, filter, order_by, first, after)

    @field(description="Null for an account that has no seat in any game.")
    def player(self, info: Info, name: str) -> Player | None:
        name = arguments.account(name)
        return player.by_name(info.context, [name]).get(name)

    @field(description="Players with a rated game, best first.")
    def leaderboard(
        self, info: Info, first: int = DEFAULT_PAGE, after: str | None = None
    ) -> Connection[Player]:
        return player.leaderboard(info.context, first, after)

    @strawberry.field
    def head_to_head(self, info: Info, player: str, opponent: str) -> HeadToHead:
        return head_to_head(info.context, arguments.account(player), arguments.account(opponent))

    @field(description="By transaction id or by permlink, in chain order: was it accepted, and why not?")
    def operations(
        self,
        info: Info,
        transaction_id: str | None = None,
        author: str | None = None,
        permlink: str | None = None,
        first: int = DEFAULT_PAGE,
    ) -> list[Operation]:
        if transaction_id is None and permlink is None:
            raise GraphQLError("Give `transactionId` or `permlink`.")
        return thread.find_operations(
            info.context,
            transaction_id and arguments.text(transaction_id),
            author and arguments.account(author),
            permlink and arguments.text(permlink),
            arguments.page_size(first),
        )

    @field(description="The `timeouts` subscription, a page at a time.")
    def timeouts(
        self,
        info: Info,
        claimant: str | None = None,
        after: str | None = None,
        finality: Finality = Finality.HEAD,
        first: int = DEFAULT_PAGE,
    ) -> TimeoutPage:
        return Feed(info.context, claimant, finality).page(first, after)

    @field(description="Over days in UTC, both ends included. By default, all of them.")
    def stats(self, info: Info, since: date | None = None, until: date | None = None) -> Stats:
        if since and until and since > until:
            raise GraphQLError("`since` is after `until`.")
        return Stats(snapshot=info.context, since=since or date.min, until=until or date.max)


# Plain resolvers: api/streams.py runs them again whenever what they read has changed.
@strawberry.type
class Subscription:
    game: Game | None = strawberry.field(
        resolver=_game,
        description="The game now, then after each change. Null while there is no such game. "
        "A slow reader may skip to the newest state.",
    )
    sync: Sync = strawberry.field(
        resolver=_sync, description="Now, then at each change; every second if `serverTime` is selected."
    )

    @field(description="The first page of `games` now, then whenever it changes.")
    def lobby(
        self,
        info: Info,
        filter: GameFilter | None = None,
        order_by: GameOrder = GameOrder.NEWEST,
        first: int = DEFAULT_PAGE,
    ) -> Connection[Game]:
        return lobby.games(info.context, filter, order_by, first, None)

    @field(
        description="Without `after`: the events of the claims that are open now, in cursor order, then each "
        "new event. With it: every later event, once, in order. An unknown cursor is an error."
    )
    def timeouts(
        self,
        info: Info,
        claimant: str | None = None,
        after: str | None = None,
        finality: Finality = Finality.HEAD,
    ) -> TimeoutEvent:
        return info.context.next_event(lambda: Feed(info.context, claimant, finality).follow(after))

    @field(description="Each game that waits for this player now, then each one whose turn comes.")
    def turns(self, info: Info, player: str) -> Game:
        return info.context.next_event(lambda: new_turns(info.context, player))

    @field(
        description="Once in a turn: this player is to move, and chain time is within so many seconds of the "
        "deadline, or past it."
    )
    def deadline_warnings(self, info: Info, player: str, within_seconds: int) -> Game:
        if within_seconds < 0:
            raise GraphQLError("`withinSeconds` cannot be negative.")
        return info.context.next_event(lambda: new_turns(info.context, player, within_seconds))
