import csv
import io
import json

import pytest

from api.types import lobby
from tests.support.commands import reversteem

ALL = "won claimed claimable open private game-1"
FILTERS = {
    "status: [OPEN, FINISHED]": "won claimed open private",
    "status: []": "",
    'player: " @Alice "': "won claimed claimable game-1",
    'player: "alice", opponent: "carol"': "claimed",
    'joinableBy: "carol"': "open private",
    'joinableBy: "bob"': "open",
    'joinableBy: "dave"': "",
    'turnOf: "bob"': "claimable",
    'turnOf: "dave"': "",
    'invited: "@Carol"': "private",
    'tag: "#Club"': "private",
    'tag: "nothing"': "",
    "preset: CUSTOM": "open game-1",
    "minutes: {lessThan: 5}": "claimed claimable",
    "minutes: {equalTo: 10}": "game-1",
    "minutes: {moreThan: 5, lessThan: 60}": "open game-1",
    "rating: {moreThan: 1210}": "claimed",
    "rating: {equalTo: 1200}": "open private",
    "rating: {lessThan: 1190}": "won claimable game-1",
    "claimable: true": "claimable",
    "claimable: false": "won claimed open private game-1",
    "result: BLACK": "won claimed",
    "endReason: TIMEOUT": "claimed",
    'createdBefore: "2026-03-03"': "won",
    'createdSince: "2026-03-03T01:05:00+01:00"': "open private game-1",
    'endedSince: "2026-03-03T00:00:00Z"': "claimed",
    'endedBefore: "2026-03-03T00:00:00Z"': "won",
    "activeWithinMinutes: 5": "open private game-1",
    "player: null, minutes: {}": ALL,
}


def names(page):
    return [game["id"].partition("/")[2] for game in page["nodes"]]


@pytest.mark.parametrize("wanted", FILTERS)
def test_filters(world, wanted):
    page = world.query(f"{{ games(filter: {{{wanted}}}, orderBy: OLDEST) {{ totalCount nodes {{ id }} }} }}")[
        "games"
    ]
    assert names(page) == FILTERS[wanted].split()
    assert page["totalCount"] == len(page["nodes"])


@pytest.mark.parametrize("wanted", ['tag: "club"', 'invited: "carol"'])
def test_a_common_word_finds_what_a_rare_one_does(world, wanted, monkeypatch):
    monkeypatch.setattr(lobby, "FEW_GAMES", 1)
    assert names(world.query(f"{{ games(filter: {{{wanted}}}) {{ nodes {{ id }} }} }}")["games"]) == [
        "private"
    ]


@pytest.mark.parametrize(
    ("order", "expected"),
    [
        ("OLDEST", ALL.split()),
        ("NEWEST", ALL.split()[::-1]),
        ("RECENTLY_ACTIVE", ALL.split()[::-1]),
        ("DEADLINE", ["claimable", "game-1", "won", "claimed", "open", "private"]),
    ],
)
def test_pages_follow_each_other(world, order, expected):
    query = f"""query($after: String) {{ games(orderBy: {order}, first: 2, after: $after) {{
        nodes {{ id }} pageInfo {{ hasNextPage endCursor }} }} }}"""
    found, after = [], None
    for more in True, True, False:
        page = world.query(query, after=after)["games"]
        assert page["pageInfo"]["hasNextPage"] == more
        found, after = found + names(page), page["pageInfo"]["endCursor"]
    assert found == expected


@pytest.mark.parametrize(
    "typed",
    [
        " @Alice/Game-1\r\n",
        "https://steemit.com/reversteem/@alice/game-1?sort=new#@bob/re-game",
        "steemit.com/%40alice/game-1/",
        "https://puncakbukit.github.io/reversteem/#/game/alice/game-1",
    ],
)
def test_a_game_is_found_by_its_links(world, typed):
    assert world.game(typed, "id") == {"id": "alice/game-1"}


def test_a_replay(world):
    fields = """transcript score { black white } irreversible lastMove { square }
        moves { square flipped secondsSpent clocks { white { secondsLeft } } }
        start: position(moveCount: 0) { legalMoves turn } end: position(moveCount: 9) { turn }
        beyond: position(moveCount: 10) { turn }"""
    game = world.game("alice/won", fields)
    assert game.pop("moves")[1] == {
        "square": "F4",
        "flipped": [28],
        "secondsSpent": 30,
        "clocks": {"white": {"secondsLeft": 270}},
    }
    assert game == {
        "transcript": "e6f4e3f6g5d6e7f5c5",
        "score": {"black": 13, "white": 0},
        "irreversible": False,
        "lastMove": {"square": "C5"},
        "start": {"legalMoves": [19, 26, 37, 44], "turn": "BLACK"},
        "end": {"turn": None},
        "beyond": None,
    }


def test_chat_has_edits_and_deletes_applied_and_names_its_move(world):
    chat = world.game(
        "alice/game-1",
        "chat(first: 1) { totalCount nodes { body moveNumber editedAt } pageInfo { endCursor } }",
    )["chat"]
    assert chat["nodes"] == [{"body": "Brave start", "moveNumber": 0, "editedAt": "2026-03-03T00:11:51Z"}]
    assert chat["totalCount"] == 2
    rest = world.game(
        "alice/game-1", f'chat(after: "{chat["pageInfo"]["endCursor"]}") {{ nodes {{ body moveNumber }} }}'
    )
    assert rest["chat"]["nodes"] == [{"body": "Hello", "moveNumber": 1}]


def test_an_operation_says_what_it_tried_and_why_it_was_refused(world):
    sent = world.chain.blocks[1].transactions[0]
    fields = "gameId verdict reason attempt { kind square moveNumber }"
    expected = {
        "gameId": "alice/won",
        "verdict": "ILLEGAL_MOVE",
        "reason": "The square is taken, or the move flips nothing.",
        "attempt": {"kind": "MOVE", "square": "A1", "moveNumber": 1},
    }
    for key in (
        f'transactionId: "{sent.id.decode().upper()}"',
        f'author: "@Bob", permlink: "{sent.operations[0].permlink}"',
    ):
        assert world.query(f"{{ operations({key}) {{ {fields} }} }}")["operations"] == [expected]
    refused = world.game("alice/won", f"operations(refusedOnly: true) {{ totalCount nodes {{ {fields} }} }}")
    assert refused["operations"] == {"totalCount": 1, "nodes": [expected]}


def test_players(world):
    fields = (
        "rating rank wins losses gamesAsBlack gamesAsWhite ratingHistory { nodes { opponent color change } }"
    )
    history = [
        {"opponent": "carol", "color": "WHITE", "change": -17},
        {"opponent": "bob", "color": "BLACK", "change": 16},
    ]
    assert world.query(f'{{ player(name: "@Alice") {{ {fields} }} }}')["player"] == {
        "rating": 1199,
        "rank": 2,
        "wins": 1,
        "losses": 1,
        "gamesAsBlack": 1,
        "gamesAsWhite": 1,
        "ratingHistory": {"nodes": history},
    }
    assert world.query("""{ dave: player(name: "dave") { rating rank } nobody: player(name: "nobody") { rank }
        headToHead(player: "bob", opponent: "alice") { wins losses draws } }""") == {
        "dave": {"rating": 1200, "rank": None},
        "nobody": None,
        "headToHead": {"wins": 0, "losses": 1, "draws": 0},
    }
    query = """query($after: String) {
        leaderboard(first: 2, after: $after) { nodes { name rank } pageInfo { endCursor } } }"""
    first = world.query(query)["leaderboard"]
    second = world.query(query, after=first["pageInfo"]["endCursor"])["leaderboard"]
    assert [tuple(one.values()) for one in first["nodes"] + second["nodes"]] == [
        ("carol", 1),
        ("alice", 2),
        ("bob", 3),
    ]


def test_stats(world):
    fields = """days { day games activePlayers } results { games } endReasons { games } secondsPerMove
        presets { timeouts } openings { opening blackWinRate } refusals { verdict operations }"""
    stats = world.query(
        f'{{ all: stats {{ {fields} }} one: stats(until: "2026-03-02") {{ results {{ games }} }} }}'
    )
    assert stats["one"] == {"results": [{"games": 1}, {"games": 0}, {"games": 0}]}
    assert stats["all"] == {
        "days": [
            {"day": "2026-03-02", "games": 1, "activePlayers": 2},
            {"day": "2026-03-03", "games": 5, "activePlayers": 4},
        ],
        "results": [{"games": 2}, {"games": 0}, {"games": 0}],
        "endReasons": [{"games": 1}, {"games": 1}],
        "secondsPerMove": 3.0,
        "presets": [{"timeouts": count} for count in (1, 0, 0, 0, 0)],
        "openings": [{"opening": "f5d6c5f6", "blackWinRate": 1.0}],
        "refusals": [
            {"verdict": verdict, "operations": 1}
            for verdict in ("DELETE_IGNORED", "EDIT_IGNORED", "ILLEGAL_MOVE")
        ],
    }


@pytest.mark.parametrize(("table", "count"), [("games", 6), ("moves", 13), ("ratings", 4)])
def test_export_gives_the_same_rows_in_both_formats_and_no_formula(world, table, count):
    def export(name):
        return reversteem("export", table, "--format", name, "--database", world.settings.database).stdout

    rows, lines = (
        list(csv.DictReader(io.StringIO(export("csv")))),
        list(map(json.loads, export("ndjson").splitlines())),
    )
    if table == "games":
        assert (lines[0].pop("title"), rows[0].pop("title")) == (
            '=HYPERLINK("x");-1',
            "'=HYPERLINK(\"x\");'-1",
        )
        assert lines[0]["created_at"] == "2026-03-02T00:00:00Z"
    as_text = [
        {
            name: value if isinstance(value, str) else "" if value is None else json.dumps(value)
            for name, value in line.items()
        }
        for line in lines
    ]
    assert rows == as_text
    assert len(rows) == count
