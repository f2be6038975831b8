import pytest
from msgspec.structs import replace

from devnet import client
from devnet.chain import Chain
from devnet.node import Node
from engine.game import Color
from tests.support.client import serving
from tests.support.games import move, opening, post, whole_game
from tests.support.pipeline import Pipeline

MARCH_2 = 1_772_409_600


@pytest.fixture(scope="session")
def world(new_settings):
    """Seven games over two days, for tests that only read."""
    settings, chain = new_settings(), Chain(MARCH_2)
    won = whole_game("alice/won", minutes=5, title='=HYPERLINK("x");-1')
    chain.produce(won[:3], 30)
    chain.produce([client.move("alice/won", "bob", 0, 1), *won[3:]], 86_400)
    chain.produce(opening("carol/claimed", "alice"), 60)
    chain.produce([client.claim("carol/claimed", "carol", Color.WHITE, 1)])
    chain.produce(opening("alice/claimable"), 600)
    chain.produce([post("dave/open", 30), post("dave/private", 1440, invites=["Carol"], tags=["Club"])])
    game = opening("alice/game-1", clockMinutes=10)
    remark, typo = (
        client.chat(f"alice/{game[2].permlink}", "carol", "Bold start"),
        client.chat("alice/game-1", "dave", "x"),
    )
    chain.produce([*game, typo], 12)
    chain.produce([move(1, "alice/game-1"), remark, client.chat("alice/game-1", "dave", "Hello")])
    chain.produce(
        [
            replace(remark, body="@@ -1,6 +1,7 @@\n-Bold\n+Brave\n  s\n", json_metadata=""),
            replace(typo, delete=True),
        ]
    )
    with Node(chain) as node, Pipeline(settings, node) as pipeline, serving(settings.database) as api:
        pipeline.sync()
        api.settings, api.chain, api.pipeline = settings, chain, pipeline
        yield api
