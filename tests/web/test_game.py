from playwright.sync_api import expect

from devnet import client
from tests.support.games import GAME, QUICK_WIN, move, opening, post, whole_game
from tests.web.reading import GAME_PAGE, clocks, squares, status

MARKUP = '<img src="x" onerror="document.title=1"><b>bold</b> &amp; </p><script>document.title=1</script>'


def test_a_game_is_followed_live_from_before_its_post_to_its_end(pipeline, visit, page):
    visit(GAME_PAGE)
    expect(page.get_by_role("heading")).to_have_text("No such game")
    pipeline.play(post())
    expect(status(page)).to_have_text("Waiting for an opponent")
    expect(page.get_by_role("link", name="Play in the browser client")).to_have_attribute(
        "href", f"https://puncakbukit.github.io/reversteem/#/game/{GAME}"
    )

    pipeline.play(client.join(GAME, "bob"), move(0))
    expect(status(page)).to_have_text("bob to move")
    assert squares(page, "data-color=BLACK") == "E4 D5 E5 E6"
    assert squares(page, "data-color=WHITE") == "D4"
    assert squares(page, "data-last") == "E6"
    assert squares(page, "data-legal") == "F4 D6 F6"
    expect(page.locator(".score")).to_have_text(["1", "4"])

    pipeline.play(client.move(GAME, "bob", 0, 1), client.chat(GAME, "carol", "Not there!"))
    expect(page.get_by_role("region", name="Chat")).to_contain_text("carol at move 1")
    refused = page.get_by_role("region", name="Refused")
    expect(refused).to_contain_text("bob tried to play A1")
    expect(refused.locator(".said")).to_contain_text("flips")

    pipeline.play(*map(move, range(1, len(QUICK_WIN))))
    expect(status(page)).to_have_text("alice won · 13 to 0 on discs")
    assert squares(page, "data-legal") == ""
    visit(f"?as=bob{GAME_PAGE}")
    expect(status(page)).to_have_text("You lost · 0 to 13 on discs")


def test_the_replay_shows_each_position_and_its_clocks_by_keyboard(pipeline, visit, page):
    posted, joined, first_move = opening(clockMinutes=5)
    pipeline.play(posted, joined, seconds=7)
    pipeline.play(first_move, seconds=12)
    pipeline.play(move(1), seconds=400)
    visit(GAME_PAGE)
    expect(clocks(page)).to_have_text(["4:48", "0:00"])

    for key, caption, times, black in [
        ("ArrowLeft", "Move 2 of 2 · White F4 in 0:12", ["4:48", "4:53"], "D5 E5 E6"),
        ("ArrowLeft", "Move 1 of 2 · Black E6 in 0:07", ["5:00", "4:53"], "E4 D5 E5 E6"),
        ("ArrowLeft", "Before the first move", ["5:00", "5:00"], "E4 D5"),
        ("ArrowLeft", "Before the first move", ["5:00", "5:00"], "E4 D5"),
        ("ArrowRight", "Move 1 of 2 · Black E6 in 0:07", ["5:00", "4:53"], "E4 D5 E5 E6"),
    ]:
        page.keyboard.press(key)
        expect(page.locator(".caption")).to_have_text(caption)
        expect(clocks(page)).to_have_text(times)
        assert squares(page, "data-color=BLACK") == black

    page.get_by_role("slider").press("ArrowRight")
    expect(page.locator(".caption")).to_contain_text("Move 2 of 2")
    page.keyboard.press("End")
    expect(page.locator(".caption")).to_have_text("End of the game")


def test_a_live_update_keeps_the_focus_and_the_replayed_move(pipeline, visit, page):
    pipeline.play(*opening(), move(1))
    visit(GAME_PAGE)
    slider = page.get_by_role("slider")
    slider.press("Home")
    slider.press("ArrowRight")

    pipeline.play(move(2), move(3), client.chat(GAME, "carol", "Hello"))
    expect(page.locator(".caption")).to_contain_text("Move 1 of 4")
    expect(slider).to_be_focused()
    expect(slider).to_have_value("1")


def test_a_fork_takes_back_the_move_being_replayed(pipeline, chain, visit, page):
    pipeline.play(*opening())
    pipeline.play(move(1), move(2))
    visit(GAME_PAGE)
    page.get_by_role("button", name="Previous move").click()
    expect(page.locator(".caption")).to_contain_text("Move 3 of 3")

    chain.fork(1)
    pipeline.sync()
    expect(page.locator(".caption")).to_have_text("Live")
    assert squares(page, "data-last") == "E6"


def test_markup_from_the_chain_stays_text(pipeline, visit, page):
    pipeline.play(post(title=MARKUP), client.chat(GAME, "carol", MARKUP))
    made = page.locator("main :is(img, b, script)")
    visit("#/")
    expect(page.locator(".card h3")).to_have_text(MARKUP)
    expect(made).to_have_count(0)

    page.locator(".card").click()
    expect(page.locator(".said")).to_have_text(MARKUP)
    expect(page.locator("h1")).to_have_text(MARKUP)
    expect(page).to_have_title(f"{MARKUP} · Reversteem")
    expect(made).to_have_count(0)


def test_older_chat_is_shown_on_request(pipeline, visit, page):
    pipeline.play(post(), *[client.chat(GAME, "carol", f"Line {number}") for number in range(30)])
    visit(GAME_PAGE)
    expect(page.locator(".said")).to_have_count(25)
    page.get_by_role("button", name="Show older").click()
    expect(page.locator(".said")).to_have_text([f"Line {number}" for number in reversed(range(30))])


def test_every_page_fits_a_phone_whatever_was_written(pipeline, visit, page):
    word = "W" * 250
    pipeline.play(*whole_game(white="w" * 16, title=word), client.chat(GAME, "carol", word))
    page.set_viewport_size({"width": 340, "height": 700})
    for address, content in [
        (GAME_PAGE, ".said"),
        ("#/?show=all&player=alice", ".card"),
        ("#/leaderboard", ".leaderboard"),
        ("#/player/alice", ".card"),
        ("#/stats", ".bars"),
        ("graphql", "#schema li"),
    ]:
        visit(address)
        expect(page.locator(content).first).to_be_visible()
        # Fonts differ in width from one device to the next.
        for spacing in ("normal", "0.1em"):
            page.evaluate("spacing => document.body.style.letterSpacing = spacing", spacing)
            assert page.evaluate("document.documentElement.scrollWidth") == 340, (address, spacing)
