"""What a person sees on a game's page."""

import time

from tests.support.games import GAME

GAME_PAGE = f"#/game/{GAME}"


def advance(pipeline, seconds_ago=0):
    """The next operations get the time that this gives."""
    wanted = int(time.time()) - seconds_ago
    return pipeline.play(seconds=max(wanted - pipeline.chain.head.timestamp, 1)).timestamp


def clock(page, color):
    return page.get_by_role("timer", name=f"{color} clock")


def clocks(page):
    """White's, which is above the board, then Black's."""
    return page.get_by_role("timer")


def status(page):
    return page.locator("main").get_by_role("status")


def squares(page, marked):
    found = page.locator(f".board [{marked}]")
    return found.evaluate_all("squares => squares.map(square => square.dataset.square).join(' ')")
