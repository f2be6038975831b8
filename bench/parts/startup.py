"""Each role is started on existing data, and timed until it has dealt with one new block; its resident memory
is read then. The page is loaded in headless Chromium with an empty cache, the median of three.
`demo` is timed from its start, with no data, until it shows a game."""

import shutil
from collections.abc import Callable
from contextlib import ExitStack
from statistics import median

from playwright.sync_api import sync_playwright

from bench import report
from bench.client import Client
from bench.dataset import Dataset, dataset, serving
from bench.nodes import simulated_nodes
from bench.processes import REVERSTEEM, running
from bench.roles import ROLES, start_role
from bench.run import Run, check
from sql.database import LIVE, scalar

PAINTED = "performance.getEntriesByName('first-contentful-paint')[0]?.startTime"
# Every name in a data set starts so.
LISTED = "document.body.innerText.includes('player-') && performance.now()"
DISK = """SELECT sum(pg_total_relation_size(oid))::float / 1e6 FROM pg_class
    WHERE relkind = 'r' AND relnamespace = %s::regnamespace"""
SCHEMAS = {"Log and feed": "reversteem", "Tables": LIVE}


def measure(run: Run) -> None:
    restarts, memory, disk, paints = {}, {}, {}, {}
    chromium = shutil.which("chromium")
    for games in run.sizes:
        with dataset(run, games) as data:
            # This also lets the scheduler announce a new data set's claims, which is no part of a restart.
            with serving(data) as (client, _):
                if chromium:
                    paints[games] = _paint(chromium, client)
            restarts[games], memory[games] = _restart(data)
            disk[games] = {name: scalar(data.connection, DISK, [schema]) for name, schema in SCHEMAS.items()}
    report.by_size("Restart, s", restarts)
    report.by_size("Memory, MB", memory)
    report.by_size("Disk, MB", disk)
    if chromium:
        report.by_size("Spectator page, ms", paints)
    else:
        report.say("The page is skipped: it needs chromium on the PATH.")
    report.table(["`demo`", "Seconds"], _demo().items())


def _restart(data: Dataset) -> tuple[dict[str, float], dict[str, float]]:
    client, head = Client(), data.last_block() + 1

    def reached(table: str) -> Callable[[], bool]:
        return lambda: bool(scalar(data.connection, f"SELECT block FROM {table}") == head)

    ready = reached("reversteem.indexer"), reached("progress"), reached("reversteem.scheduler"), client.block
    seconds, megabytes = {}, {}
    with simulated_nodes(head) as nodes, ExitStack() as stack:
        for role, done in zip(ROLES, ready, strict=True):
            service = start_role(stack, role, data, nodes, client)
            seconds[f"`{role}`"] = service.until(done)
            megabytes[f"`{role}`"] = service.megabytes()
    return seconds, megabytes


def _paint(chromium: str, client: Client) -> dict[str, float]:
    moments: dict[str, list[float]] = {PAINTED: [], LISTED: []}
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium) as browser:
        for _ in range(3):
            # Playwright waits by evaluating text, which the page's policy forbids.
            with browser.new_page(bypass_csp=True) as page:
                response = page.goto(client.address, wait_until="commit")
                check(response and response.ok, "the page did not load")
                page.wait_for_selector("body", state="attached")
                for moment in LISTED, PAINTED:
                    moments[moment].append(page.wait_for_function(moment, timeout=15_000).json_value())
    return {"First paint": median(moments[PAINTED]), "Games listed": median(moments[LISTED])}


def _demo() -> dict[str, float]:
    client = Client()
    with running(REVERSTEEM, "demo", "--port", client.port) as demo:
        return {
            "First answer": demo.until(client.answers),
            "First game": demo.until(lambda: client.game_ids({}, 1)),
        }
