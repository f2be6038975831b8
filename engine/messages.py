"""What a comment's `json_metadata` says."""

from collections.abc import Mapping
from functools import lru_cache

from msgspec import Struct

from engine.game import Action, Color, Settings
from engine.javascript import parse_int, parse_json, whole_number
from engine.text import printable

APP = "reversteem/0.1"
DEFAULT_MINUTES = 60
MAX_MINUTES = 10_080

type Message = Mapping[str, object]

_ACTIONS = {
    "join": Action.JOIN,
    "move": Action.MOVE,
    "timeout_claim": Action.CLAIM,
    "timeout claim": Action.CLAIM,
}


class Operation(Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    """A `comment` with Steem's field names, or a `delete_comment`."""

    author: str
    permlink: str
    parent_author: str = ""
    parent_permlink: str = ""
    title: str = ""
    body: str = ""
    json_metadata: str = ""
    delete: bool = False


def read_message(metadata: str) -> Message:
    """Empty where the metadata is no Reversteem message."""
    return _remembered(metadata) if len(metadata) <= _SHORT else _read_message(metadata)


def _read_message(metadata: str) -> Message:
    value = parse_json(metadata)
    if isinstance(value, dict) and isinstance(app := value.get("app"), str) and app.startswith("reversteem/"):
        return value
    return {}


# A client writes only 3,600 different moves, in all games together.
_remembered = lru_cache(maxsize=8192)(_read_message)
_SHORT = 200


def starts_game(message: Message) -> bool:
    return message.get("type") == "game_start"


def action_of(message: Message) -> Action | None:
    name = message.get("action")
    return _ACTIONS.get(name) if isinstance(name, str) else None


def claimed_color(message: Message) -> Color | None:
    name = message.get("claimAgainst")
    return Color.BLACK if name == "black" else Color.WHITE if name == "white" else None


def settings_of(message: Message) -> Settings:
    minutes = parse_int(message.get("timeoutMinutes"))
    clock = whole_number(message.get("clockMinutes"))
    return Settings(
        timeout_minutes=DEFAULT_MINUTES if minutes is None else min(max(minutes, 1), MAX_MINUTES),
        invites=lower_case_strings(message.get("invites")),
        clock_minutes=clock if clock is not None and 1 <= clock <= MAX_MINUTES else None,
    )


def lower_case_strings(value: object) -> tuple[str, ...]:
    items = value if isinstance(value, list) else []
    return tuple(printable(item.lower()) for item in items if item and isinstance(item, str))


def meaning(metadata: str, *, of_post: bool) -> object:
    """The part of a comment that cannot be changed without tampering; None for chat."""
    message = read_message(metadata)
    if of_post:
        return (settings_of(message), message.get("black")) if starts_game(message) else None
    if action_of(message) is None:
        return None
    # With the type, since Python holds that True equals 1.
    return [(type(value), value) for value in map(message.get, ("action", "index", "moveNumber"))]
