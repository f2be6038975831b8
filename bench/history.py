"""A chain whose blocks are a function of their numbers, so that millions need no memory."""

import json
import random
from collections.abc import Iterator
from functools import lru_cache

import msgspec
from msgspec import Struct

from bench import games
from bench.run import ROOT, Skip
from devnet.chain import (
    BLOCK_SECONDS,
    FIRST_BLOCK,
    IRREVERSIBLE_LAG,
    Block,
    Chain,
    Transaction,
    raw_transaction,
    transaction,
)
from indexer.log.records import GameOperation, Header

CHAIN_ID = "bench"
# 2026-02-07.
START = 1_770_422_400
GROUP = 10
STEP_BLOCKS = games.STEP_SECONDS // BLOCK_SECONDS
YEAR_BLOCKS = 365 * 86_400 // BLOCK_SECONDS
RECORDED = ROOT.parent / "shared/data/steem-blocks.jsonl"


def header(number: int) -> Header:
    return Header(number, f"{number:08x}" * 5, START + (number - FIRST_BLOCK) * BLOCK_SECONDS)


class History(Struct, frozen=True):
    """Games start in groups, `spacing` blocks apart, and a group is over before the next begins."""

    games: int
    spacing: int = 1000

    @classmethod
    def over_a_year(cls, count: int) -> History:
        return cls(count, max(YEAR_BLOCKS * GROUP // count, games.MOST_STEPS * STEP_BLOCKS))

    @property
    def last_block(self) -> int:
        return FIRST_BLOCK + -(-self.games // GROUP) * self.spacing

    def operations(self, number: int) -> list[GameOperation]:
        group, offset = divmod(number - FIRST_BLOCK, self.spacing)
        return [] if offset % STEP_BLOCKS or group < 0 else _group(self, group).get(offset, [])

    def blocks(self) -> Iterator[tuple[int, list[GameOperation]]]:
        """Those with operations."""
        for group, first in enumerate(range(FIRST_BLOCK, self.last_block, self.spacing)):
            for offset, operations in sorted(_group(self, group).items()):
                yield first + offset, operations


@lru_cache(maxsize=32)
def _group(history: History, group: int) -> dict[int, list[GameOperation]]:
    dice, found = random.Random(group), dict[int, list[GameOperation]]()
    players = range(max(history.games // 20, 50))
    for number in range(group * GROUP, min((group + 1) * GROUP, history.games)):
        names = [games.player(seat) for seat in dice.sample(players, 3)]
        script = dice.choice(games.scripts())
        for step, operation in games.perform(script, names, START * 1000 + number).items():
            found.setdefault(step * STEP_BLOCKS, []).append(operation)
    return found


def recorded_traffic() -> list[tuple[Transaction, ...]]:
    """The transactions of each recorded mainnet block since 2020."""
    if not RECORDED.exists():
        raise Skip(f"it needs mainnet blocks, one to a line, in ../{RECORDED.relative_to(ROOT.parent)}.")
    blocks = [json.loads(line.decode(errors="replace")) for line in RECORDED.read_bytes().splitlines()]
    return [
        tuple(raw_transaction(msgspec.json.encode(one["operations"])) for one in block["transactions"])
        for block in blocks
        if block["timestamp"] >= "2020"
    ]


class ComputedChain(Chain):
    def __init__(self, history: History, head: int, traffic: list[tuple[Transaction, ...]]) -> None:
        super().__init__(START)
        self.id, self._history, self._traffic = CHAIN_ID, history, traffic or [()]
        self._added: dict[int, list[GameOperation]] = {}
        self._reach(head)
        # Playing the scripts takes a moment, which must not fall within a measurement.
        games.scripts()

    def add(self, operations: list[GameOperation]) -> None:
        self._added[self.head.number + 1] = operations
        self._reach(self.head.number + 1)

    def _reach(self, number: int) -> None:
        self.head, self.irreversible = self._compute(number), number - IRREVERSIBLE_LAG

    def block(self, number: int) -> Block | None:
        return self._compute(number) if number <= self.head.number else None

    def _compute(self, number: int) -> Block:
        transactions = self._traffic[number % len(self._traffic)]
        if operations := self._added.get(number) or self._history.operations(number):
            transactions += tuple(map(transaction, operations))
        own = header(number)
        return Block(number, own.id, header(number - 1).id, own.timestamp, transactions)
