"""Alerts for the player to move."""

from api import arguments
from api.limits import MAX_PAGE
from api.snapshot import BLOCK, WALL_CLOCK, Snapshot, player_topic
from api.types import game
from api.types.game import Game
from api.types.sync import caught_up


def new_turns(snapshot: Snapshot, player: str, within_seconds: int | None = None) -> list[Game]:
    """Games waiting for this player, by urgency, whose turn the subscription has not been told of."""
    name = arguments.account(player)
    if not caught_up(snapshot):
        return []
    snapshot.topics.discard(WALL_CLOCK)
    snapshot.topics.add(player_topic(name))
    latest = 1 << 62
    if within_seconds is not None:
        snapshot.topics.add(BLOCK)
        latest = snapshot.progress.chain_time + within_seconds
    turns = snapshot.rows(
        """SELECT id, move_count, due FROM games WHERE to_move = %s AND due <= %s::bigint
        ORDER BY due, position""",
        name,
        latest,
    )
    told = set(turns) & (snapshot.memory or set())
    new = [turn for turn in turns if turn not in told][:MAX_PAGE]
    snapshot.memory = told | set(new)
    games = game.by_id(snapshot, [game_id for game_id, _, _ in new]) if new else {}
    return [games[game_id] for game_id, _, _ in new]
