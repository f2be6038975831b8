"""Joins, moves and claims in a game that is not over. Each gives the new game, or why it is refused."""

from msgspec.structs import replace

from engine import clocks
from engine.board import flips, place
from engine.game import OPPONENT, EndReason, Game, Move, Result, Status, facing, next_turn
from engine.javascript import whole_number
from engine.messages import Message, claimed_color
from engine.verdicts import Verdict


def join(game: Game, author: str, message: Message, now: int) -> Game | Verdict:
    settings = game.settings
    if game.white is not None:
        return Verdict.ALREADY_JOINED
    if author == game.black:
        return Verdict.OWN_GAME
    if settings.invites and author not in settings.invites:
        return Verdict.NOT_INVITED
    if whole_number(message.get("clockMinutes")) != settings.clock_minutes:
        settings = replace(settings, clock_minutes=None)
    return replace(
        game, status=Status.ACTIVE, white=author, settings=settings, started_at=now, turn_started_at=now
    )


def move(game: Game, author: str, message: Message, now: int) -> Game | Verdict:
    index, number = whole_number(message.get("index")), whole_number(message.get("moveNumber"))
    if index is None or number is None or not 0 <= index < 64:
        return Verdict.MALFORMED
    if number != len(game.moves):
        return Verdict.WRONG_MOVE_NUMBER
    color = game.turn
    if color is None or author != game.player(color):
        return Verdict.NOT_YOUR_TURN
    own, other = facing(color, game.black_discs, game.white_discs)
    if not (flipped := flips(own, other, index)):
        return Verdict.ILLEGAL_MOVE

    own, other = place(own, other, index, flipped)
    black, white = facing(color, own, other)
    due, before_join = clocks.deadline(game), game.white is None
    spent, black_seconds, white_seconds = clocks.end_turn(game, now)
    game = replace(
        game,
        black_discs=black,
        white_discs=white,
        turn=next_turn(color, own, other),
        moves=(*game.moves, Move(index, color, now, spent, due is not None and now >= due, before_join)),
        turn_started_at=None if before_join else now,
        black_seconds=black_seconds,
        white_seconds=white_seconds,
    )
    return game if game.turn else _count_discs(game, now)


def _count_discs(game: Game, now: int) -> Game:
    lead = game.black_discs.bit_count() - game.white_discs.bit_count()
    result = Result.BLACK if lead > 0 else Result.WHITE if lead < 0 else Result.DRAW
    return replace(game, status=Status.FINISHED, result=result, end_reason=EndReason.NO_MOVES, ended_at=now)


def claim(game: Game, author: str, message: Message, now: int) -> Game | Verdict:
    number = whole_number(message.get("moveNumber"))
    against = claimed_color(message)
    if number is None or against is None:
        return Verdict.MALFORMED
    if game.white is None:
        return Verdict.NOT_STARTED
    if number != len(game.moves):
        return Verdict.WRONG_MOVE_NUMBER
    if (due := clocks.deadline(game)) is None:
        return Verdict.FIRST_MOVE_EXEMPT
    if against is not game.turn:
        return Verdict.WRONG_COLOR
    if author != game.player(OPPONENT[against]):
        return Verdict.NOT_OPPONENT
    if now < due:
        return Verdict.TOO_EARLY
    if author in game.tampered:
        return Verdict.CLAIM_FORFEITED
    return clocks.lose_on_time(game, now)
