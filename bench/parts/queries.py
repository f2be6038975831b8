"""Every other query, order and filter: the median of uncached answers, one at a time, over HTTP.
Each filter asks for a page of 20, and then for its `totalCount`."""

from bench import pages, report
from bench.client import Client
from bench.dataset import dataset, serving
from bench.run import Run

PAGE = f"""query($filter: GameFilter, $order: GameOrder! = NEWEST, $after: String) {{
    games(filter: $filter, orderBy: $order, after: $after) {{
        nodes {{ id {pages.LOBBY_FIELDS} }} pageInfo {{ endCursor }} }} }}"""
COUNT = "query($filter: GameFilter) { games(filter: $filter) { totalCount } }"
ORDERS = "NEWEST", "OLDEST", "RECENTLY_ACTIVE", "DEADLINE"
# Halfway through the data set's year.
MIDDLE = "2026-08-07T00:00:00Z"
NAME, OTHER = "player-1", "player-2"

FILTERS: dict[str, dict[str, object]] = {
    "none": {},
    "status": {"status": ["FINISHED"]},
    "status, two": {"status": ["OPEN", "ACTIVE"]},
    "player": {"player": NAME},
    "player and opponent": {"player": NAME, "opponent": OTHER},
    "joinableBy": {"joinableBy": NAME},
    "turnOf": {"turnOf": NAME},
    "invited": {"invited": NAME},
    "preset": {"preset": "DAILY"},
    "minutes": {"minutes": {"moreThan": 30}},
    "rating": {"rating": {"moreThan": 1250}},
    "rating, no match": {"rating": {"moreThan": 3000}},
    "tag": {"tag": "blitz"},
    "tag, no match": {"tag": "nothing"},
    "claimable": {"claimable": True},
    "not claimable": {"claimable": False},
    "result": {"result": "DRAW"},
    "endReason": {"endReason": "TIMEOUT"},
    "createdSince": {"createdSince": MIDDLE},
    "createdBefore": {"createdBefore": MIDDLE},
    "endedSince": {"endedSince": MIDDLE},
    "endedBefore": {"endedBefore": MIDDLE},
    "activeWithinMinutes": {"activeWithinMinutes": 60},
}

_STATS = """days { day games activePlayers } results { result games } endReasons { endReason games }
    presets { preset games timeouts secondsPerMove } secondsPerMove
    openings { opening games blackWinRate } refusals { verdict operations }"""
_EVENTS = "nodes { cursor kind gameId claimant open claim { permlink jsonMetadata refBlockNum } }"
_OPERATIONS = "author permlink transactionId verdict reason attempt { kind square }"
_CLOCKS = "clocks { black { secondsLeft } white { secondsLeft } }"


def measure(run: Run) -> None:
    rounds, queries, filters = run.amount(9, 3), {}, {}
    for games in run.sizes:
        with dataset(run, games) as data, serving(data) as (client, _):
            queries[games] = {
                name: client.milliseconds(query, {}, rounds) for name, query in _queries(client).items()
            } | _orders(client, rounds)
            filters[games] = {
                f"{name}{suffix}": client.milliseconds(query, {"filter": wanted}, rounds)
                for name, wanted in FILTERS.items()
                for suffix, query in (("", PAGE), (": count", COUNT))
            }
    report.by_size("Query, ms", queries)
    report.by_size("Filter, ms", filters)


def _orders(client: Client, rounds: int) -> dict[str, float]:
    return {
        f"games by {order}, second page": client.milliseconds(
            PAGE,
            {"order": order, "after": client.ask(PAGE, {"order": order})["games"]["pageInfo"]["endCursor"]},
            rounds,
        )
        for order in ORDERS
    }


def _queries(client: Client) -> dict[str, str]:
    [game_id] = client.game_ids({"endReason": "NO_MOVES"}, 1)
    game = f'game(id: "{game_id}")'
    thread = (
        f"{game} {{ operations(first: 100) {{ nodes {{ {_OPERATIONS} }} }} chat {{ nodes {{ body }} }} }}"
    )
    move = client.ask(f"{{ {thread} }}")["game"]["operations"]["nodes"][5]
    selections = {
        "sync": "sync { block chainTime headBlock caughtUp }",
        "game, every past board": f"{game} {{ moves {{ square board flipped {_CLOCKS} }} }}",
        "game, one position": f"{game} {{ position(moveCount: 30) {{ board legalMoves {_CLOCKS} }} }}",
        "game, operations and chat": thread,
        "200 games with players and claims": """games(first: 200, filter: {status: [ACTIVE]}) { nodes {
            id board legalMoves blackPlayer { rating rank } whitePlayer { rating rank }
            claim { permlink } } }""",
        "player": f"""player(name: "{NAME}") {{
            rating rank ratingHistory {{ totalCount nodes {{ gameId rating }} }} }}""",
        "leaderboard of 200": "leaderboard(first: 200) { totalCount nodes { rank name rating } }",
        "headToHead": f'headToHead(player: "{NAME}", opponent: "{OTHER}") {{ wins losses draws }}',
        "operations by transaction": f"""operations(transactionId: "{move["transactionId"]}") {{
            {_OPERATIONS} }}""",
        "operations by permlink": (
            f'operations(author: "{move["author"]}", permlink: "{move["permlink"]}") {{ {_OPERATIONS} }}'
        ),
        "timeouts": f"timeouts {{ {_EVENTS} }}",
        "timeouts of a claimant": f'timeouts(claimant: "{NAME}") {{ {_EVENTS} }}',
        "timeouts, irreversible": f"timeouts(finality: IRREVERSIBLE) {{ {_EVENTS} }}",
        "stats": f"stats {{ {_STATS} }}",
        "stats of a week": f'stats(since: "2026-08-01", until: "2026-08-07") {{ {_STATS} }}',
    }
    return {name: f"{{ {selection} }}" for name, selection in selections.items()}
