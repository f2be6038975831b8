"""The demo's chain: two weeks of history at once, then a block every 3 s."""

import time
from typing import NoReturn

from devnet.chain import BLOCK_SECONDS, Chain
from devnet.node import Node
from devnet.players import GUEST, Players

HISTORY_DAYS = 14
HISTORY_GAMES = 90
LIVE_GAMES = 10
GUEST_GAME_SECONDS = 330


def chain_with_history() -> Players:
    now = int(time.time()) // BLOCK_SECONDS * BLOCK_SECONDS
    players = Players(Chain(now - HISTORY_DAYS * 86400))
    old = [now - players.random.randrange(3600, HISTORY_DAYS * 86400) for _ in range(HISTORY_GAMES)]
    recent = [now - 45 * number for number in range(LIVE_GAMES)]
    for start in sorted([*old, *recent]):
        players.play_until(start - 2 * BLOCK_SECONDS)
        players.open_game()
        if start == recent[3]:
            players.play_block()
            players.open_game(GUEST, invites=[])
    players.play_block()
    players.open_game(invites=["bob"])
    players.play_until(now)
    return players


def play_for_ever(players: Players, node: Node) -> NoReturn:
    chain = players.chain
    while True:
        time.sleep(min(max(chain.head.timestamp + BLOCK_SECONDS - time.time(), 0), BLOCK_SECONDS))
        if chain.head.number % (GUEST_GAME_SECONDS // BLOCK_SECONDS) == 0:
            players.open_game(GUEST, invites=[])
        elif players.random.random() < 0.05:
            players.open_game()
        slots = max(int(time.time() - chain.head.timestamp) // BLOCK_SECONDS, 1)
        with node.rpc.lock:
            players.play_block(node.rpc.mempool.take(), slots * BLOCK_SECONDS)
