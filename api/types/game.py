"""A game."""

from typing import Any

import msgspec
import strawberry

from api.limits import DEFAULT_PAGE
from api.snapshot import BLOCK, Siblings, Snapshot, game_topic
from api.types import board, claim, player, thread
from api.types.basics import Connection, DateTime, field, page, time_or_none
from api.types.board import BOARD, Clocks, History, Move, Pass, Position, Score
from api.types.claim import Claim, ClaimKey
from api.types.player import Player
from api.types.thread import ChatLine, Operation
from engine import clocks, game, notation, replay
from engine.game import Color, EndReason, Preset, Result, Status
from sql.projection import POSITIONS_PER_BLOCK

CLIENT = "https://puncakbukit.github.io/reversteem/"
COLUMNS = "thread, state, last_position, active_at, operation_count"

_decode = msgspec.msgpack.Decoder(game.Game).decode


@strawberry.type
class Links:
    steemit: str
    client: str = strawberry.field(description="The game in the browser client, where it is played.")


@strawberry.type
class Game:
    snapshot: strawberry.Private[Snapshot]
    threads: strawberry.Private[Siblings[int]]
    states: strawberry.Private[Siblings[game.Game]]
    key: strawberry.Private[int]
    state: strawberry.Private[game.Game]
    last_position: strawberry.Private[int]
    operation_count: strawberry.Private[int]

    id: strawberry.ID = strawberry.field(description="`author/permlink`.")
    title: str
    status: Status
    black: str
    white: str | None
    turn: Color | None
    result: Result | None
    end_reason: EndReason | None
    created_at: DateTime
    started_at: DateTime | None
    ended_at: DateTime | None
    last_active_at: DateTime = strawberry.field(description="The time of the last accepted operation.")

    @strawberry.field
    def invites(self) -> list[str]:
        return list(self.state.settings.invites)

    @strawberry.field
    def tags(self) -> list[str]:
        return list(self.state.tags)

    @strawberry.field
    def links(self) -> Links:
        return Links(steemit=f"https://steemit.com/@{self.id}", client=f"{CLIENT}#/game/{self.id}")

    @strawberry.field
    def black_player(self) -> Player:
        return self.states.load(_players)[self.black]

    @strawberry.field
    def white_player(self) -> Player | None:
        return self.states.load(_players)[self.white] if self.white else None

    @strawberry.field
    def timeout_minutes(self) -> int:
        return self.state.settings.timeout_minutes

    @field(
        description="Each player's time for the whole game: offered while open, "
        "in force once White has agreed, else null."
    )
    def clock_minutes(self) -> int | None:
        return self.state.settings.clock_minutes

    @strawberry.field
    def preset(self) -> Preset:
        return self.state.settings.preset

    @field(description=BOARD)
    def board(self) -> str:
        return notation.board_text(self.state.black_discs, self.state.white_discs)

    @strawberry.field
    def score(self) -> Score:
        return board.score(self.state.black_discs, self.state.white_discs)

    @strawberry.field
    def legal_moves(self) -> list[int]:
        return self.state.legal_moves()

    @strawberry.field
    def move_count(self) -> int:
        return len(self.state.moves)

    @strawberry.field
    def moves(self) -> list[Move]:
        history = History(self.state)
        return [board.move(history, number) for number in range(len(self.state.moves))]

    @strawberry.field
    def last_move(self) -> Move | None:
        return board.move(History(self.state), len(self.state.moves) - 1) if self.state.moves else None

    @strawberry.field
    def passes(self) -> list[Pass]:
        return [Pass(color=color, after_move=number) for color, number in replay.passes(self.state)]

    @field(description="After this many moves, from 0. Null if the game has not had so many.")
    def position(self, move_count: int) -> Position | None:
        known = 0 <= move_count <= len(self.state.moves)
        return Position(history=History(self.state), move_count=move_count) if known else None

    @field(description="As `f5d6c3`, with passes unwritten.")
    def transcript(self) -> str:
        return notation.transcript(move.index for move in self.state.moves)

    @field(description="When the side to move runs out of time; null while no limit applies.")
    def deadline(self) -> DateTime | None:
        return time_or_none(clocks.deadline(self.state))

    @field(graphql_type=Clocks | None, description="Null until White has joined.")
    def clocks(self) -> clocks.Clocks | None:
        return clocks.clocks(self.state)

    @strawberry.field
    def claimable(self) -> bool:
        return clocks.claimable(self.state, self.snapshot.progress.chain_time)

    @field(description="Set while the game is claimable.")
    def claim(self) -> Claim | None:
        progress = self.snapshot.progress
        if not (key := _claim_key(self.state, progress.chain_time)) or not self.turn:
            return None
        settled = _claim_key(self.state, progress.irreversible_time)
        block_id = progress.irreversible_id if settled else progress.block_id
        return claim.claim(self.snapshot, key, self.turn, self.states.load(_used_permlinks)[key], block_id)

    @field(description="Accounts that have lost the right to claim in this game, sorted.")
    def tampered_by(self) -> list[str]:
        return self.threads.load(thread.tamperers).get(self.key, [])

    @field(description="Finished, and counted in the ratings.")
    def rated(self) -> bool:
        return self.state.rated

    @field(description="Every operation in this game, and its ending, is in an irreversible block.")
    def irreversible(self) -> bool:
        progress = self.snapshot.progress
        last_block = self.last_position // POSITIONS_PER_BLOCK
        if last_block <= progress.irreversible_block and (self.ended_at or 0) <= progress.irreversible_time:
            return True
        self.snapshot.topics.add(BLOCK)
        return False

    @field(
        description="Every operation in the thread, in chain order, the opening post first. "
        "`refusedOnly` leaves out what was accepted, and chat."
    )
    def operations(
        self,
        first: int = DEFAULT_PAGE,
        after: str | None = None,
        newest_first: bool = False,
        refused_only: bool = False,
    ) -> Connection[Operation]:
        def count() -> int:
            refused = f"operations WHERE {thread.REFUSED}"
            return (
                self.threads.load(thread.counts, refused)[self.key] if refused_only else self.operation_count
            )

        pages = self.threads.load(thread.operation_pages, (first, after, newest_first), refused_only)
        return page(pages[self.key], first, thread.cursor, count)

    @strawberry.field
    def chat(
        self, first: int = DEFAULT_PAGE, after: str | None = None, newest_first: bool = False
    ) -> Connection[ChatLine]:
        lines = self.threads.load(thread.chat_pages, (first, after, newest_first))[self.key]
        return page(
            lines, first, thread.cursor, lambda: self.threads.load(thread.counts, "chat WHERE true")[self.key]
        )


def _players(snapshot: Snapshot, states: list[game.Game]) -> dict[str, Player]:
    return player.by_name(snapshot, {name for state in states for name in (state.black, state.white) if name})


def _claim_key(state: game.Game, time: int) -> ClaimKey | None:
    claimant = clocks.claimant(state)
    return (state.id, claimant, len(state.moves)) if claimant and clocks.claimable(state, time) else None


def _used_permlinks(snapshot: Snapshot, states: list[game.Game]) -> dict[ClaimKey, list[str]]:
    keys = (_claim_key(state, snapshot.progress.chain_time) for state in states)
    return claim.used_permlinks(snapshot, list(filter(None, keys)))


def from_rows(snapshot: Snapshot, rows: list[tuple[Any, ...]]) -> list[Game]:
    """Each row starts with `COLUMNS`."""
    threads = Siblings(snapshot, [row[0] for row in rows])
    states = Siblings(snapshot, [_decode(row[1]) for row in rows])
    return [
        Game(
            snapshot=snapshot,
            threads=threads,
            states=states,
            key=row[0],
            state=state,
            last_position=row[2],
            last_active_at=row[3],
            operation_count=row[4],
            id=strawberry.ID(state.id),
            title=state.title,
            status=state.status,
            black=state.black,
            white=state.white,
            turn=state.turn,
            result=state.result,
            end_reason=state.end_reason,
            created_at=DateTime(state.created_at),
            started_at=time_or_none(state.started_at),
            ended_at=time_or_none(state.ended_at),
        )
        for row, state in zip(rows, states.keys, strict=True)
    ]


def by_id(snapshot: Snapshot, ids: list[str]) -> dict[str, Game]:
    snapshot.topics.update(map(game_topic, ids))
    wanted, value = ("= %s", ids[0]) if len(ids) == 1 else ("IN (SELECT unnest(%b::text[]))", ids)
    rows = snapshot.rows(f"SELECT {COLUMNS} FROM games WHERE id {wanted}", value)
    return {found.id: found for found in from_rows(snapshot, rows)}
