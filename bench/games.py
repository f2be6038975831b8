"""A few hundred games, played once and then repeated under other names."""

import random
import time
from collections.abc import Iterator
from functools import cache
from itertools import count

from msgspec import Struct

from devnet import client
from engine.messages import Operation
from engine.thread import Thread
from indexer.log.records import GameOperation

# Of each 100 games.
MIX = {"open": 25, "abandoned": 20, "timed out": 35, "finished": 20}
SCRIPTS = 300
STEP_SECONDS = 30
MOST_STEPS = 64

_SEATS = ("black-player", "white-player", "spectator")
_live_milliseconds = count(time.time_ns() // 1_000_000)


class Script(Struct, frozen=True):
    kind: str
    minutes: int
    # By the step at which each is posted. The opening post is step 0.
    replies: dict[int, Operation]


def _play(kind: str, dice: random.Random) -> Script:
    minutes = dice.choice([1, 5] if kind == "timed out" else [1, 5, 30, 60, 1440])
    script = Script(kind, minutes, {})
    if kind == "open":
        return script
    thread = Thread()
    thread.take(post := client.post(_SEATS[0], minutes), 0)
    game_id = f"{post.author}/{post.permlink}"

    def write(reply: Operation, steps_later: int = 1) -> None:
        step = max(script.replies, default=0) + steps_later
        script.replies[step] = reply
        thread.take(reply, step * STEP_SECONDS)

    write(client.join(game_id, _SEATS[1]))
    length = 60 if kind == "finished" else dice.randint(1, 14)
    while (game := thread.game) and game.turn and len(game.moves) < length:
        mover, index = game.player(game.turn) or "", dice.choice(game.legal_moves())
        if len(game.moves) == 20:
            write(client.chat(game_id, _SEATS[2], "Close game."))
        if len(game.moves) == 30:
            # The centre is always taken, so this is refused.
            write(client.move(game_id, mover, 27, len(game.moves)))
        write(client.move(game_id, mover, index, len(game.moves), client.move_body(game, index)))
    if kind == "timed out" and game and game.turn:
        waiting = _SEATS[game.player(game.turn) == _SEATS[0]]
        write(client.claim(game_id, waiting, game.turn, len(game.moves)), minutes * 60 // STEP_SECONDS + 1)
    return script


@cache
def scripts() -> list[Script]:
    dice = random.Random(0)
    return [_play(kind, dice) for kind, share in MIX.items() for _ in range(share * SCRIPTS // 100)]


def in_game(game_id: str, operation: Operation, author: str, permlink: str) -> GameOperation:
    """The operation as the log holds it, with a new author and permlink."""
    parent_author, _, parent_permlink = game_id.partition("/")
    return GameOperation(
        author=author,
        permlink=permlink,
        parent_author=operation.parent_author and parent_author,
        parent_permlink=parent_permlink if operation.parent_author else operation.parent_permlink,
        title=operation.title,
        body=operation.body,
        json_metadata=operation.json_metadata,
        game=game_id,
        transaction_id=random.randbytes(20).hex(),
    )


def perform(script: Script, names: list[str], millisecond: int) -> dict[int, GameOperation]:
    """By step. `names` are Black, White and a spectator, who is also invited to some open games."""
    permlink = f"reversteem-{millisecond}"
    game_id, cast = f"{names[0]}/{permlink}", dict(zip(_SEATS, names, strict=True))
    invites = names[2:] if script.kind == "open" and script.minutes == 30 else []
    post = client.post(names[0], script.minutes, title="", permlink="", invites=invites)
    return {0: in_game(game_id, post, names[0], permlink)} | {
        step: in_game(game_id, reply, cast[reply.author], f"reversteem-move-{millisecond}-{step}")
        for step, reply in script.replies.items()
    }


def player(number: int) -> str:
    return f"player-{number}"


def left_to_expire(**clock: int) -> list[GameOperation]:
    """The beginning of a new game, in which White then has one minute."""
    post = client.post(player(0), 1, title="", permlink=f"reversteem-{next(_live_milliseconds)}", **clock)
    game_id = f"{post.author}/{post.permlink}"
    operations = post, client.join(game_id, player(1), **clock), client.move(game_id, post.author, 19, 0)
    return [in_game(game_id, one, one.author, one.permlink) for one in operations]


class LiveGame:
    """A new game that will be played to its end, with nothing but its post, its join and its moves."""

    def __init__(self) -> None:
        script = random.choice([s for s in scripts() if len(s.replies) == MOST_STEPS - 1])
        names = [player(number) for number in random.sample(range(50), 3)]
        post, join, *replies = perform(script, names, next(_live_milliseconds)).values()
        self.id, self.opening = post.game, [post, join]
        self.moves: Iterator[GameOperation] = (reply for reply in replies if reply.body.startswith("##"))
