import json

from playwright.sync_api import expect

from tests.support.games import GAME, move, opening


def run(page, query, variables=""):
    page.get_by_label("Variables").fill(variables)
    page.get_by_label("Query").fill(query)
    page.keyboard.press("Control+Enter")


def answers(page):
    return page.locator("#results pre")


def test_a_query_runs_with_its_variables_and_mistakes_are_explained(pipeline, visit, page):
    pipeline.play(*opening())
    visit("graphql")
    for query, variables, message in [
        ("{ colour }", "", "Cannot query field 'colour'"),
        ("{ sync {", "", "Syntax Error"),
        ("{ sync { block } }", "{id}", "The variables are not valid JSON"),
        ("{ sync { block } }", "[]", "The variables must be an object"),
        ("{ sync { block } }", json.dumps({"long": "x" * 70_000}), "The request is too large."),
    ]:
        run(page, query, variables)
        expect(answers(page)).to_contain_text(message)
        expect(page.get_by_role("status")).to_have_text("Failed")

    run(page, "query ($id: ID!) { game(id: $id) { transcript } }", json.dumps({"id": GAME}))
    assert json.loads(answers(page).inner_text()) == {"data": {"game": {"transcript": "e6"}}}


def test_a_subscription_shows_each_answer_until_it_is_stopped(pipeline, visit, page):
    pipeline.play(*opening())
    visit("graphql")
    run(page, f'subscription {{ game(id: "{GAME}") {{ transcript }} }}')
    expect(answers(page)).to_contain_text(['"e6"'])
    pipeline.play(move(1))
    expect(answers(page)).to_contain_text(['"e6f4"', '"e6"'])
    expect(page.get_by_role("status")).to_have_text("Listening · 2 answers")
    page.get_by_role("button", name="Stop").click()
    expect(page.get_by_role("status")).to_have_text("Stopped")


def test_every_example_runs(pipeline, visit, page):
    pipeline.play(*opening(), seconds=60)
    visit("graphql")
    names = page.get_by_label("Example").locator("option").all_inner_texts()
    assert len(names) == 6
    for name in names:
        page.get_by_label("Example").select_option(name)
        page.get_by_role("button", name="Run").click()
        assert list(json.loads(answers(page).first.inner_text())) == ["data"], name


def test_the_schema_can_be_browsed_and_searched(visit, page):
    visit("graphql")
    schema = page.get_by_role("region", name="Schema")
    schema.get_by_role("link", name="Game", exact=True).click()
    expect(schema).to_contain_text("legalMoves: [Int!]!")
    expect(schema.get_by_role("heading")).to_be_focused()
    page.go_back()
    expect(schema.get_by_role("heading")).to_have_text("Query")
    page.get_by_label("Search the schema").fill("servertime")
    expect(schema.locator("li > code")).to_have_text(["Sync.serverTime: DateTime!"])
