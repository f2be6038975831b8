"""One operation's verdict, and the game after it."""

from msgspec import Struct
from msgspec.structs import replace

from engine import actions
from engine.clocks import expire
from engine.game import Action, Game, Status
from engine.messages import (
    Message,
    Operation,
    action_of,
    lower_case_strings,
    meaning,
    read_message,
    settings_of,
    starts_game,
)
from engine.text import printable
from engine.verdicts import Verdict

_ACTIONS = {Action.JOIN: actions.join, Action.MOVE: actions.move, Action.CLAIM: actions.claim}


class Ruling(Struct, frozen=True, gc=False):
    game: Game
    verdict: Verdict
    tampers: bool = False


def open_game(post: Operation, now: int) -> Ruling | None:
    """None where the operation opens no game."""
    message = {} if post.parent_author else read_message(post.json_metadata)
    if not starts_game(message):
        return None
    game = Game(post.author, post.permlink, "", (), settings_of(message), now)
    return _accept_post(game, post, message)


def judge(game: Game, operation: Operation, now: int, earlier: str | None) -> Ruling:
    """`earlier` is the metadata of the live comment with the same author and permlink, if there is one."""
    game = expire(game, now)
    if operation.permlink == game.permlink and operation.author == game.black:
        return _change_post(game, operation, earlier or "")
    if earlier is not None or operation.delete:
        return _ignore_change(game, operation, earlier or "", of_post=False)

    message = read_message(operation.json_metadata)
    if (action := action_of(message)) is None:
        return Ruling(game, Verdict.CHAT)
    if game.turn is None:
        return Ruling(game, Verdict.GAME_OVER)
    if not replies_to_post(game, operation):
        return Ruling(game, Verdict.NOT_DIRECT_REPLY, tampers=True)
    outcome = _ACTIONS[action](game, operation.author, message, now)
    if isinstance(outcome, Game):
        return Ruling(outcome, Verdict.ACCEPTED)
    return Ruling(game, outcome, action is Action.MOVE and not game.white and operation.author != game.black)


def replies_to_post(game: Game, operation: Operation) -> bool:
    return operation.parent_permlink == game.permlink and operation.parent_author == game.black


def _change_post(game: Game, change: Operation, earlier: str) -> Ruling:
    if change.delete and game.turn is not None:
        return Ruling(replace(game, status=Status.CANCELLED, turn=None), Verdict.ACCEPTED)
    message = read_message(change.json_metadata)
    if game.status is Status.OPEN and (starts_game(message) or not change.json_metadata):
        return _accept_post(game, change, message)
    return _ignore_change(game, change, earlier, of_post=True)


def _accept_post(game: Game, post: Operation, message: Message) -> Ruling:
    game = replace(game, title=printable(post.title) or game.title)
    if not message:
        return Ruling(game, Verdict.ACCEPTED)
    game = replace(game, settings=settings_of(message), tags=lower_case_strings(message.get("tags")))
    return Ruling(game, Verdict.ACCEPTED, tampers=message.get("black") != post.author)


def _ignore_change(game: Game, change: Operation, earlier: str, *, of_post: bool) -> Ruling:
    later = "" if change.delete else change.json_metadata or earlier
    tampers = game.turn is not None and meaning(earlier, of_post=of_post) != meaning(later, of_post=of_post)
    return Ruling(game, Verdict.DELETE_IGNORED if change.delete else Verdict.EDIT_IGNORED, tampers)
