"""The four roles, as separate commands, index mainnet-like blocks from an empty log, with ten games
beginning every 1,000 blocks. Each role's resident memory is sampled five times a second, and the table has
its peak in each fifth of the chain."""

from collections import defaultdict
from contextlib import ExitStack

from bench import report
from bench.client import Client
from bench.dataset import database
from bench.history import GROUP, History
from bench.nodes import simulated_nodes
from bench.roles import ROLES, start_role
from bench.run import Run, check
from devnet.chain import FIRST_BLOCK

STRETCHES = 5


def measure(run: Run) -> None:
    blocks, client = run.amount(1_000_000, 100_000), Client()
    history = History(blocks // 1000 * GROUP)
    peaks: dict[int, dict[str, float]] = defaultdict(lambda: dict.fromkeys(ROLES, 0))
    with (
        database(run.folder()) as data,
        simulated_nodes(history.last_block, history, traffic=True) as nodes,
        ExitStack() as stack,
    ):
        services = {role: start_role(stack, role, data, nodes, client) for role in ROLES}

        def sample() -> bool:
            done = client.block() - FIRST_BLOCK
            peak = peaks[min(max(done, 0) * STRETCHES // blocks + 1, STRETCHES)]
            for role, service in services.items():
                peak[role] = max(peak[role], service.megabytes())
            return done == blocks

        seconds = services["index"].until(sample, 0.2)
        check(client.game_count() == history.games, "games are missing")
    report.say(f"{blocks:,} blocks with {history.games:,} games took {seconds:.0f} s.")
    report.table(
        ["Up to block", *(f"`{role}`, MB" for role in ROLES)],
        ([stretch * blocks // STRETCHES, *peak.values()] for stretch, peak in peaks.items()),
    )
