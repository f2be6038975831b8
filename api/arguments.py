"""Arguments as people type them, made clean or refused."""

import re
from urllib.parse import unquote

from graphql import GraphQLError

from api.limits import MAX_PAGE

_GAME_IN_URL = re.compile(r"(?:@|#/game/)([a-z0-9.-]+/[a-z0-9-]+)")
_CURSOR = re.compile(r"([a-z_]+)\.(-?[0-9]{1,18})\.([a-z0-9.-]{0,32})")


def text(value: str) -> str:
    if "\0" in value:
        raise GraphQLError("An argument holds a NUL character.")
    return value.strip().lower()


def account(value: str) -> str:
    return text(value).removeprefix("@").strip()


def game_id(value: str) -> str:
    """From `author/permlink`, or a link to the game on Steemit or in the browser client."""
    value = text(unquote(value))
    return match[1] if (match := _GAME_IN_URL.search(value)) else value.strip("/")


def page_size(first: int) -> int:
    if not 1 <= first <= MAX_PAGE:
        raise GraphQLError(f"`first` must be from 1 to {MAX_PAGE}.")
    return first


def cursor(kind: str, number: int, rest: object = "") -> str:
    return f"{kind}.{number}.{rest}"


def read_cursor(kind: str, value: str) -> tuple[int, str]:
    if not (match := _CURSOR.fullmatch(text(value))) or match[1] != kind:
        raise unknown_cursor()
    return int(match[2]), match[3]


def unknown_cursor() -> GraphQLError:
    return GraphQLError("Unknown cursor: `after` takes one that this same list gave.")
