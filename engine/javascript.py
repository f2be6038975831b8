"""JSON and numbers as the browser client reads them."""

import json
import re
from typing import NoReturn

# Python's parser recurses and a browser's does not, so deeper values are checked piece by piece.
_MAX_DEPTH = 64
_TOKENS = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[\[\]{}]|[^"\[\]{}]++', re.DOTALL)
_SPACE = "[\t-\r \xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff]"
_LEADING_DIGITS = re.compile(rf"{_SPACE}*+([+-]?)(?:0[xX]([0-9a-fA-F]*)|([0-9]+))")
# Far above any setting, and short enough for `int`.
_MAX_DIGITS = 18


def _refuse(constant: str) -> NoReturn:
    raise ValueError(constant)


_decode = json.JSONDecoder(parse_int=float, parse_constant=_refuse).decode


def parse_json(text: str) -> object:
    """As `JSON.parse`, so every number is a float. None where that would throw."""
    try:
        if len(text) > _MAX_DEPTH and text.count("[") + text.count("{") > _MAX_DEPTH:
            text = _flatten(text)
        return _decode(text)
    except ValueError:
        return None


def _flatten(text: str) -> str:
    """Replace each very deep value by a list that `parse_int` reads the same, after checking its syntax."""
    levels: list[list[str]] = [[]]
    for token in _TOKENS.findall(text):
        if token in ("[", "{"):
            levels.append([])
        levels[-1].append(token)
        if token in ("]", "}") and len(levels) > 1:
            value = "".join(levels.pop())
            if len(levels) % _MAX_DEPTH == 0:
                number = parse_int(_decode(value))
                value = "[]" if number is None else f"[{number}]"
            levels[-1].append(value)
    if len(levels) > 1:
        raise ValueError("unclosed bracket")
    return "".join(levels[0])


def parse_int(value: object) -> int | None:
    """As `parseInt`, with None for NaN. Very long numbers are cut short."""
    while isinstance(value, list) and value:
        value = value[0]
    if isinstance(value, float):
        # JavaScript writes an exponent only outside this range, and then reads just the digit before it.
        value = f"{value:.20f}" if value == 0 or 1e-6 <= abs(value) < 1e21 else repr(value)
    if not isinstance(value, str) or not (match := _LEADING_DIGITS.match(value)):
        return None
    sign, hexadecimal, decimal = match.groups()
    if not (digits := hexadecimal or decimal):
        return None
    return int(sign + (digits.lstrip("0")[:_MAX_DIGITS] or "0"), 16 if hexadecimal else 10)


def whole_number(value: object) -> int | None:
    return int(value) if isinstance(value, float) and value.is_integer() else None
