"""Short games for tests, between alice and bob unless told otherwise."""

from devnet import client

GAME = "alice/game"
# The shortest game there is: Black wins 13 to 0.
QUICK_WIN = [44, 29, 20, 45, 38, 43, 52, 37, 34]


def post(game_id=GAME, minutes=1, **settings):
    author, permlink = game_id.split("/")
    return client.post(author, minutes, permlink=permlink, **settings)


def opening(game_id=GAME, white="bob", minutes=1, **settings):
    """The post, the join and Black's first move, after which White's time runs."""
    clock = {name: value for name, value in settings.items() if name == "clockMinutes"}
    return [post(game_id, minutes, **settings), client.join(game_id, white, **clock), move(0, game_id, white)]


def move(number, game_id=GAME, white="bob"):
    author = white if number % 2 else game_id.partition("/")[0]
    return client.move(game_id, author, QUICK_WIN[number], number)


def whole_game(game_id=GAME, white="bob", **settings):
    rest = [move(number, game_id, white) for number in range(1, len(QUICK_WIN))]
    return opening(game_id, white, **settings) + rest
