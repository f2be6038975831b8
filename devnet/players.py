"""Simulated players. They read the chain like anyone else, so they also answer people's games."""

import random
from collections.abc import Sequence

from msgspec import Struct

from devnet import client
from devnet.chain import BLOCK_SECONDS, Block, Chain, Transaction
from engine.clocks import claimable, claimant, deadline, expire
from engine.game import Game, Status
from engine.messages import Operation
from engine.thread import Thread

NAMES = [
    f"{kind}-bot"
    for kind in [
        "corner",
        "edge",
        "parity",
        "tempo",
        "wedge",
        "frontier",
        "stoner",
        "quiet",
        "swindle",
        "sweep",
        "x-square",
        "c-square",
    ]
]
# Simulated players move for this account but never claim for it, which leaves that to a user's bot.
GUEST = "alice"

_TITLES = [
    "A quick game",
    "Anyone for Reversi?",
    "Corners first",
    "Lunch break",
    "Rematch",
    "Slow and steady",
]
_REMARKS = ["Good luck!", "That corner will matter.", "Nice move.", "Did not see that coming.", "Close game."]
_CORNERS = {0, 7, 56, 63}


class Table(Struct):
    thread: Thread
    # When a simulated player next looks at it.
    due: int
    # The move at which the side to move walks away, if it does.
    walks_away_at: int | None
    last_move: str = ""


class Players:
    def __init__(self, chain: Chain, seed: int = 0, names: Sequence[str] = NAMES) -> None:
        self.chain, self.names = chain, names
        self.random = random.Random(seed)
        self.minutes = [1, 1, 1, 5, 5, 30, 60, 1440]
        self.walk_away_share = 0.25
        self.tables: dict[str, Table] = {}
        self._simulated = set(names)
        self._next: list[Operation] = []

    def open_game(self, black: str = "", **settings: object) -> None:
        if not settings and self.random.random() < 0.25:
            settings = {"clockMinutes": 5}
        author = black or self.random.choice(self.names)
        minutes = 1 if black == GUEST else self.random.choice(self.minutes)
        post = client.post(author, minutes, title=self.random.choice(_TITLES), permlink="", **settings)
        self._simulated.add(f"{post.author}/{post.permlink}")
        self._next.append(post)

    def play_block(self, others: Sequence[Transaction] = (), seconds: int = BLOCK_SECONDS) -> Block:
        now = self.chain.head.timestamp
        operations, self._next = self._next, []
        for game_id, table in list(self.tables.items()):
            if table.due <= now:
                operations += self._act(game_id, table, now)
        # An account may write once in a block. Who misses this one tries again.
        by_author = {operation.author: operation for operation in reversed(operations)}
        block = self.chain.produce([*reversed(by_author.values()), *others], seconds)
        self._read(block, now)
        return block

    def play_until(self, time: int) -> None:
        """With missed slots for all the time in which nobody acts, so that weeks take few blocks."""
        while (now := self.chain.head.timestamp) + BLOCK_SECONDS <= time:
            wake = now if self._next else min([time, *(table.due for table in self.tables.values())])
            self.play_block(seconds=max((wake - now) // BLOCK_SECONDS, 1) * BLOCK_SECONDS)

    def read_chain_again(self) -> None:
        """After a fork."""
        self.tables = {}
        for block in self.chain.blocks:
            parent = self.chain.block(block.number - 1)
            self._read(block, parent.timestamp if parent else block.timestamp)

    def _read(self, block: Block, time: int) -> None:
        for operation in block.operations():
            own_id = f"{operation.author}/{operation.permlink}"
            game_id = (
                f"{operation.parent_author}/{operation.parent_permlink}"
                if operation.parent_author
                else own_id
            )
            if (table := self.tables.get(game_id)) is None:
                table = Table(Thread(), 0, self._walk_away(operation.author))
            before = table.thread.game
            if (ruling := table.thread.take(operation, time)) and ruling.game is not before:
                self.tables[game_id] = table
                table.due = time + self._thinking_seconds(ruling.game)
                table.last_move = own_id

    def _walk_away(self, black: str) -> int | None:
        if black == GUEST:
            return 3
        return self.random.randrange(1, 50) if self.random.random() < self.walk_away_share else None

    def _thinking_seconds(self, game: Game) -> int:
        if game.status is Status.OPEN:
            return self.random.randrange(6, 20 if game.black == GUEST else 120)
        slow = 1 if game.settings.clock_minutes else min(game.settings.timeout_minutes, 3) + 1
        return self.random.randrange(3, 10 * slow)

    def _act(self, game_id: str, table: Table, now: int) -> list[Operation]:
        game = table.thread.game and expire(table.thread.game, now)
        if game is None or game.turn is None:
            del self.tables[game_id]
            return []
        table.due = now + 2 * BLOCK_SECONDS
        if game.white is None:
            invites = game.settings.invites
            guests = (
                [name for name in invites if name in self._simulated]
                if invites
                else self.random.sample(self.names, 2)
            )
            clock = {"clockMinutes": game.settings.clock_minutes} if game.settings.clock_minutes else {}
            if joins := [client.join(game_id, name, **clock) for name in guests if name != game.black][:1]:
                return joins
            del self.tables[game_id]
            return []
        mover, waiting = game.player(game.turn) or "", claimant(game)
        ours = game_id in self._simulated
        if (ours or mover in self._simulated) and not (ours and len(game.moves) == table.walks_away_at):
            return self._move(game, mover, table)
        if claimable(game, now) and waiting in self._simulated:
            return [client.claim(game_id, waiting or "", game.turn, len(game.moves))]
        due = deadline(game)
        table.due = due + self.random.randrange(6, 45) if due and due > now else now + 3600
        return []

    def _move(self, game: Game, mover: str, table: Table) -> list[Operation]:
        legal, chance = game.legal_moves(), self.random.random()
        if chance < 0.01:
            return [client.move(game.id, mover, 27, len(game.moves))]
        # Players early in the list know more often that corners are good, so ratings spread.
        wise = mover in self.names[: self.random.randrange(min(len(self.names), 12))]
        index = self.random.choice((wise and [index for index in legal if index in _CORNERS]) or legal)
        operations = [client.move(game.id, mover, index, len(game.moves), client.move_body(game, index))]
        if chance > 0.94:
            operations.append(
                client.chat(table.last_move, self.random.choice(self.names), self.random.choice(_REMARKS))
            )
        return operations
