"""Folds a thread's operations through the rules."""

from msgspec import Struct
from msgspec.structs import replace

from engine.game import Game, Status
from engine.messages import Operation
from engine.rules import Ruling, judge, open_game, replies_to_post


class Comment(Struct, frozen=True, gc=False):
    """A live comment: its metadata now, and the number of the move that it is or answers."""

    metadata: str
    move: int | None


class Thread:
    """The accumulator of the fold.

    To go on from a stored game, `comments` and `tamperers` need hold only what the coming operations
    mention, so the cost of a reply does not grow with its thread.
    """

    def __init__(self, game: Game | None = None) -> None:
        self.game = game
        self.comments: dict[tuple[str, str], Comment] = {}
        self.tamperers: set[str] = set()

    def take(self, operation: Operation, now: int) -> Ruling | None:
        """None where the operation belongs to no game."""
        key, before = (operation.author, operation.permlink), self.game
        if before is None or before.status is Status.CANCELLED:
            if (ruling := open_game(operation, now)) is None:
                return None
            self.comments, self.tamperers, earlier = {}, set(), None
        else:
            earlier = self.comments.get(key)
            ruling = judge(before, operation, now, earlier.metadata if earlier else None)

        if operation.delete:
            self.comments.pop(key, None)
        elif earlier:
            self.comments[key] = Comment(operation.json_metadata or earlier.metadata, earlier.move)
        else:
            self.comments[key] = Comment(operation.json_metadata, self._move_answered(ruling.game, operation))

        if ruling.tampers:
            self.tamperers.add(operation.author)
        if operation.author in self.tamperers:
            ruling = replace(ruling, game=_forfeit(ruling.game, operation.author))
        self.game = ruling.game
        return ruling

    def _move_answered(self, game: Game, reply: Operation) -> int | None:
        if not replies_to_post(game, reply) and (
            parent := self.comments.get((reply.parent_author, reply.parent_permlink))
        ):
            return parent.move
        return len(game.moves) - 1 if game.moves else None


def _forfeit(game: Game, account: str) -> Game:
    if account in (game.black, game.white) and account not in game.tampered:
        return replace(game, tampered=(*game.tampered, account))
    return game
