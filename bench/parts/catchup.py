"""`reversteem run` follows two simulated nodes, timed from its first batch until GraphQL shows the head.
Blocks hold recorded mainnet transactions, and ten games begin every 1,000 blocks.
beem's `blocks(max_batch_size=50)` only reads the same blocks, from one node at a time as it does."""

import sys
import time

from bench import report
from bench.client import Client
from bench.history import GROUP, History
from bench.nodes import Nodes, node_options, simulated_nodes
from bench.processes import REVERSTEEM, output_of, running
from bench.run import Run, check
from devnet.chain import FIRST_BLOCK


def measure(run: Run) -> None:
    rows: list[list[str | float]] = []
    for latency, blocks, beem_blocks, least in (
        (0.1, run.amount(60_000, 15_000), run.amount(2500, 500), 10),
        (0, run.amount(200_000, 40_000), run.amount(30_000, 5000), 3),
    ):
        history = History(blocks // 1000 * GROUP)
        with simulated_nodes(history.last_block, history, traffic=True, count=2, latency=latency) as nodes:
            ours = blocks / _seconds_to_head(run, nodes, history)
            beem = _beem_rate(run, nodes, beem_blocks)
        rows.append([f"{latency * 1000:.0f} ms", blocks, ours, beem, *report.against(ours / beem, least)])
    report.table(["Delay a request", "Blocks", "Ours, blocks/s", "beem, blocks/s", "Ratio", "Target"], rows)


def _seconds_to_head(run: Run, nodes: Nodes, history: History) -> float:
    client = Client()
    options = "--data-dir", run.folder(), "--port", client.port, *node_options(nodes)
    with running(REVERSTEEM, "run", *options) as service:
        service.until(lambda: client.block() == history.last_block, 0.05)
        seconds = time.monotonic() - nodes.first_batch_at()
        check(client.game_count() == history.games, "games are missing")
    return seconds


def _beem_rate(run: Run, nodes: Nodes, blocks: int) -> float:
    # beem writes a file in the user's data folder.
    home = str(run.folder())
    command = sys.executable, "-m", "bench.alternatives.beem_reader", nodes.urls()[0], FIRST_BLOCK, blocks
    return float(output_of(*command, HOME=home, XDG_DATA_HOME=home, no_proxy="*"))
