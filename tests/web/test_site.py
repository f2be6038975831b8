from playwright.sync_api import expect

from devnet import client
from engine.game import Color
from tests.support.games import opening, post, whole_game
from tests.support.waiting import eventually
from tests.web.reading import advance


def panel(page, name):
    return page.get_by_role("region", name=name, exact=True)


def test_the_lobby_is_live_and_keeps_the_focus(pipeline, visit, page):
    visit("")
    expect(page.locator(".games")).to_contain_text("No games match")
    pipeline.play(post(title="First"))
    first = page.get_by_role("link", name="First")
    first.focus()

    pipeline.play(*[post(f"carol/game-{number}") for number in range(23)], client.join("alice/game", "bob"))
    expect(page.locator(".card")).to_have_count(24)
    expect(first).to_contain_text("alice to move")
    expect(first).to_be_focused()

    pipeline.play(post("dave/game"))
    expect(page.locator(".more")).to_contain_text("24 of 25 games")
    page.get_by_role("button", name="Show more").click()
    expect(page.locator(".card").last).to_contain_text("First")


def test_filters_narrow_the_lobby_and_survive_a_reload(pipeline, visit, page):
    pipeline.play(
        *whole_game(title="Done"),
        *opening("carol/game", "dave", minutes=5, title="Rapid"),
        post("erin/game", 30, title="Invitation", invites=["bob"]),
    )
    titles = page.locator(".card h3")
    visit("?as=dave")
    expect(titles).to_have_text(["Invitation", "Rapid"])
    for tab, expected in [("Your move", ["Rapid"]), ("Finished", ["Done"]), ("Open", ["Invitation"])]:
        page.get_by_role("radio", name=tab).check()
        expect(titles).to_have_text(expected)

    page.get_by_role("radio", name="All").check()
    page.get_by_text("Filters").click()
    for name, value, expected in [
        ("Player", "@Dave", ["Rapid"]),
        ("Invited", "bob", ["Invitation"]),
        ("Either rating", "1200", ["Done"]),
        ("Minutes", "1", ["Invitation", "Rapid"]),
    ]:
        page.get_by_label(name, exact=True).fill(value)
        expect(titles).to_have_text(expected)
        page.get_by_label(name, exact=True).clear()
        expect(titles).to_have_count(3)

    page.get_by_label("Time control").select_option("Blitz")
    page.reload()
    expect(titles).to_have_text(["Done"])
    expect(page.get_by_label("Time control")).to_have_value("BLITZ")
    visit("#/?show=nonsense&minutes=1.5&preset=SLOW&orderBy=LUCK")
    expect(titles).to_have_text(["Invitation", "Rapid"])


def test_the_leaderboard_leads_to_a_players_record_and_chart(pipeline, visit, page):
    pipeline.play(*whole_game(), *whole_game("alice/again", "carol"))
    visit("?as=bob#/leaderboard")
    expect(page.locator("tbody tr")).to_have_text(
        ["1 alice 1231 2 0 0", "2 carol 1185 0 0 1", "3 bob 1184 0 0 1"], use_inner_text=True
    )

    page.get_by_role("link", name="alice").click()
    expect(page.locator(".figures dd")).to_contain_text(["1231", "#1"])
    expect(page.locator("main")).to_contain_text("Against alice you have won 0, drawn 0 and lost 1.")
    expect(page.locator(".chart circle")).to_contain_text([": 1,200", ": 1,216", ": 1,231"])
    expect(page.locator("tbody tr")).to_have_text(["Won carol +15", "Won bob +16"], use_inner_text=True)
    expect(page.locator(".card .status")).to_have_text(
        ["alice won · 13 to 0 on discs", "You lost · 0 to 13 on discs"]
    )


def test_statistics_are_drawn_from_the_games(pipeline, visit, page):
    pipeline.play(*whole_game(), *opening("carol/game"), client.join("carol/game", "dave"), seconds=60)
    pipeline.play(client.claim("carol/game", "carol", Color.WHITE, 1))
    visit("#/stats?days=7")
    expect(page.locator(".figures dd")).to_have_text(["2", "2", "0:00", "1"])
    expect(page.get_by_label("Period")).to_have_value("7")
    expect(page.get_by_role("img", name="Active players by day, at most 3")).to_be_visible()
    for name, text in [
        ("Results", "Black won 2 · 100%"),
        ("Endings", "On time 1 · 50%"),
        ("Lost on time", "Blitz 1 of 2"),
        ("Openings", "1 f5d6c5f6 100%"),
        ("Refusals", "Already joined 1"),
    ]:
        expect(panel(page, name)).to_contain_text(text, use_inner_text=True)


def test_an_empty_index_and_a_wrong_address_are_explained(visit, page):
    for address, text in [
        ("#/leaderboard", "Nobody has finished a rated game yet."),
        ("#/stats", "Nobody played in this period."),
        ("#/player/nobody", "nobody has not posted or joined a game."),
        ("#/game/alice", "No such page"),
        ("#/player/%E0%", "No such player"),
        ("#/player/%00", "This could not be loaded"),
    ]:
        visit(address)
        expect(page.locator("main")).to_contain_text(text)
    expect(page.locator("#banner")).to_have_text("The index is starting and has read no block yet.")


def test_the_banner_tells_a_halted_chain_from_an_index_that_is_behind(pipeline, chain, visit, page):
    def banner_after(step, expected):
        # The indexer counts as running only while it keeps reporting.
        eventually(lambda: step() or page.locator("#banner").inner_text() == expected)

    advance(pipeline, 4000)
    visit("")
    expect(page.locator("#banner")).to_contain_text("ago.")
    for _ in range(10):
        chain.produce(seconds=1)
    age = "1 hour ago."
    banner_after(
        pipeline.index, f"The index is 10 blocks behind the chain. Games are shown as they were {age}"
    )
    banner_after(pipeline.sync, f"The Steem chain has halted. Its last block was made {age}")
    advance(pipeline)
    banner_after(pipeline.sync, "")
