import time

import pytest
from playwright.sync_api import expect

from devnet import client
from engine.game import Color
from tests.support.client import serving
from tests.support.games import GAME, move, opening, post
from tests.support.waiting import eventually
from tests.web.reading import GAME_PAGE, advance, clock, clocks, status

WRONG_DATE = """{
    const Real = Date;
    globalThis.Date = class extends Real {
        static now() { return Real.now() + %d * 3600_000; }
        constructor(...parts) { super(...(parts.length ? parts : [Date.now()])); }
    };
}"""


def counts_down_to(timer, deadline):
    """Two different readings, each within a second of the truth."""
    right = set()

    def read():
        most = deadline - time.time()
        minutes, seconds = map(int, timer.inner_text().split(":"))
        shown = minutes * 60 + seconds
        # The clock rounds up. A starved browser paints late, so one bad reading is no failure.
        if deadline - time.time() - 0.5 <= shown <= most + 1.5:
            right.add(shown)
        return len(right) > 1

    eventually(read, 15)


@pytest.mark.parametrize(
    ("limit", "hours_off", "black_left"),
    [({"minutes": 5}, 1, "5:00"), ({"clockMinutes": 5}, -1, "4:20")],
    ids=["per move", "game clock"],
)
def test_a_clock_follows_the_server_and_not_the_device(pipeline, visit, page, limit, hours_off, black_left):
    posted, joined, first_move = opening(**limit)
    advance(pipeline, 60)
    moved_at = pipeline.play(posted, joined, seconds=40).timestamp
    pipeline.play(first_move)

    with page.add_init_script(WRONG_DATE % hours_off):
        visit(GAME_PAGE)
    assert page.evaluate("Date.now()") / 1000 - time.time() == pytest.approx(hours_off * 3600, abs=60)
    counts_down_to(clock(page, "white"), moved_at + 300)
    expect(clock(page, "white")).to_have_attribute("data-state", "running")
    expect(clock(page, "black")).to_have_text(black_left)
    expect(clock(page, "black")).to_have_attribute("data-state", "stopped")


def test_a_clock_shows_hours_and_days_and_no_time_while_exempt(pipeline, visit, page):
    pipeline.play(post(minutes=1500), client.join(GAME, "bob"), *opening("carol/long", minutes=90))
    visit(GAME_PAGE)
    expect(clocks(page)).to_have_text(["1d 1:00:00", "\N{EN DASH}:\N{EN DASH}\N{EN DASH}"])
    visit("#/game/carol/long")
    expect(clock(page, "black")).to_have_text("1:30:00")


def test_a_clock_warns_under_thirty_seconds(pipeline, visit, page):
    advance(pipeline, 28)
    pipeline.play(*opening())
    visit(GAME_PAGE)
    warning = page.locator(".clock[data-state=warning]")
    seconds = page.wait_for_function(
        "() => document.querySelector('.clock[data-state=warning]')?.textContent.slice(2)"
    )
    assert 10 < int(seconds.json_value()) < 30
    expect(warning).to_have_accessible_name("white clock")


def test_a_game_clock_at_zero_waits_for_the_server_to_end_the_game(pipeline, visit, page):
    pipeline.play(*opening(clockMinutes=1))
    visit(GAME_PAGE)
    expect(clocks(page)).to_have_text(["0:00", "1:00"])
    expect(status(page)).to_have_text("bob to move")

    advance(pipeline)
    expect(status(page)).to_have_text("alice won · bob ran out of time")
    expect(clocks(page)).to_have_text(["0:00", "1:00"])
    expect(clock(page, "white")).to_have_attribute("data-state", "out")
    expect(clock(page, "black")).to_have_attribute("data-state", "stopped")


def test_a_timeout_is_claimable_and_then_told_from_the_viewers_side(pipeline, visit, page):
    pipeline.play(*opening(), seconds=60)
    visit(GAME_PAGE)
    expect(status(page)).to_have_text("bob ran out of time · alice can claim the win")

    pipeline.play(client.claim(GAME, "alice", Color.WHITE, 1))
    expect(status(page)).to_have_text("alice won · bob ran out of time")
    expect(clocks(page)).to_have_text(["0:00", "1:00"])
    visit(f"?as=@Alice{GAME_PAGE}")
    expect(status(page)).to_have_text("You won · Opponent ran out of time")
    visit(f"?as=@Alice{GAME_PAGE}?as=bob")
    expect(status(page)).to_have_text("You lost · You ran out of time")
    page.get_by_label("View as").fill("carol")
    page.keyboard.press("Enter")
    expect(status(page)).to_have_text("alice won · bob ran out of time")


def test_the_board_and_clocks_are_right_after_the_server_restarts(pipeline, settings, page):
    advance(pipeline, 50)
    moved_at = pipeline.play(*opening(clockMinutes=5), seconds=20).timestamp
    with serving(settings.database) as api:
        page.goto(f"{api.url}/{GAME_PAGE}")
        expect(status(page)).to_have_text("bob to move")
    expect(page.locator("#banner")).to_have_text("No connection to the server. Reconnecting…")

    pipeline.play(move(1))
    with serving(settings.database, int(api.url.rpartition(":")[2])):
        expect(status(page)).to_have_text("alice to move")
        expect(clock(page, "white")).to_have_text("4:40")
        counts_down_to(clock(page, "black"), moved_at + 300)
        expect(page.locator("#banner")).not_to_contain_text("No connection")


def test_a_socket_that_falls_silent_is_replaced(pipeline, api, browser):
    pipeline.play(*opening(minutes=1440))
    servers = []
    with browser.new_page() as page:
        page.route_web_socket("**/graphql", lambda socket: servers.append(socket.connect_to_server()))
        page.clock.install()
        page.goto(f"{api.url}/{GAME_PAGE}")
        expect(status(page)).to_have_text("bob to move")

        servers[-1].on_message(lambda _: None)
        sockets = len(servers)
        pipeline.play(move(1))
        eventually(lambda: page.clock.fast_forward(5000) or len(servers) > sockets)
        expect(status(page)).to_have_text("alice to move")
