"""Several API processes on one database."""

from contextlib import ExitStack

from tests.operations.scenes import STATE, WAITING, metrics, play_timeout, settle
from tests.support import games
from tests.support.client import Client
from tests.support.commands import Service, storage
from tests.support.waiting import eventually


def test_two_api_processes_give_the_same_answers_and_feed(played, settings):
    command = "api", "--port", 0, *storage(settings)
    follow = "subscription($after: String) { timeouts(after: $after) { gameId cursor } }"
    with Service(*command) as one, Service(*command) as other:
        left, right = one.client(), other.client()
        [event] = left.feed()
        assert event["gameId"] == WAITING
        with (
            left.subscribe(follow, after=event["cursor"]) as a,
            right.subscribe(follow, after=event["cursor"]) as b,
        ):
            play_timeout(played.chain, "erin/later")
            settle(played)
            later = a.next()
            assert later["gameId"] == "erin/later"
            assert b.next() == later
        for moves, operation in enumerate(games.whole_game(), -1):
            played.play(operation)
            assert left.query(STATE) == right.query(STATE)
            assert right.game(games.GAME, "moveCount") == {"moveCount": max(moves, 0)}
        assert left.feed() == right.feed()


def test_metrics_add_up_every_worker_and_forget_a_dead_one(played, settings):
    def ask(times):
        for _ in range(times):
            # A new connection each time, so that either worker can take it.
            assert Client(api.url).game(WAITING, "white") == {"white": "dave"}

    with Service("api", "--port", 0, "--workers", 2, *storage(settings)) as service, ExitStack() as sockets:
        api = service.client()
        eventually(lambda: len(service.roles()) == 2)
        workers = service.roles()
        # Each in turn is the only one awake.
        for asleep in workers:
            asleep.suspend()
            ask(5)
            sockets.enter_context(api.subscribe("subscription { sync { block } }")).next()
            asleep.resume()
        eventually(lambda: metrics(api)["request_seconds_count"] == 10)
        assert metrics(api)["subscribers"] == 2

        workers[0].kill()
        service.says("The api died")
        found = metrics(api)
        assert (found["subscribers"], found["request_seconds_count"]) == (1, 10)
        ask(1)
