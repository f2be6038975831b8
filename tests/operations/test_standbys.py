"""A second of each role waits, and takes over."""

import signal
import time

from tests.operations.scenes import WAITING, claims, play_history, play_timeout, run_all
from tests.support import both_logs
from tests.support.waiting import eventually

ROLES = "indexer", "projector", "scheduler"


@both_logs
def test_standbys_take_over_within_10_s_of_a_kill_or_a_freeze(settings, node, chain, api):
    expected = [("CLAIMABLE", WAITING)]

    def stands_by(service):
        for role in ROLES:
            service.says(f"Another {role} is at work")

    def takes_over(standby, worker, how, game_id):
        stands_by(standby)
        worker.signal(how)
        start = time.monotonic()
        play_timeout(chain, game_id)
        for role in ROLES:
            standby.says(f"Taking over as the {role}")
        seconds = time.monotonic() - start
        # Only all three roles together can raise this event.
        expected.append(("CLAIMABLE", game_id))
        eventually(lambda: claims(api) == expected)
        print(f"{how.name}: took over in {seconds:.1f} s, first event after {time.monotonic() - start:.1f} s")
        assert seconds < 10

    play_history(chain)
    with run_all(settings, node) as first:
        eventually(lambda: claims(api) == expected, 60)
        with run_all(settings, node) as second:
            takes_over(second, first, signal.SIGSTOP, "erin/frozen")
            # Woken, it must write nothing, and become the standby in its turn.
            first.signal(signal.SIGCONT)
            takes_over(first, second, signal.SIGKILL, "frank/killed")
        assert "died" not in first.output
    assert api.game("erin/frozen", "moveCount operations { nodes { verdict } }") == {
        "moveCount": 1,
        "operations": {"nodes": [{"verdict": "ACCEPTED"}] * 3},
    }
