"""The real roles on a real log and database, stepped by the test instead of running free."""

from contextlib import ExitStack, closing

from msgspec.structs import replace

from devnet.chain import BLOCK_SECONDS
from indexer.start import Start
from indexer.streamer import Streamer
from projector.projector import Projector, connect_writer
from projector.scheduler import Scheduler
from reversteem import wiring
from sql.database import connect
from tests.support.waiting import eventually

TABLES = [
    "games",
    "operations",
    "chat",
    "clocks",
    "closed_claims",
    "ratings",
    "players",
    "daily_verdicts",
    "daily_players",
]


class Pipeline:
    def __init__(self, settings, *nodes):
        self.settings = replace(settings, node=tuple(node.url for node in nodes))
        self.node, self.chain = nodes[0], nodes[0].rpc.chain
        self.database = connect(settings.database, "test")
        self._roles = {}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
        self.database.close()

    def stop(self, *roles):
        """Drops all that they hold in memory. They start again when next used."""
        for role in roles or list(self._roles):
            if role in self._roles:
                self._roles.pop(role)[0].close()

    def _role(self, name, start):
        if name not in self._roles:
            with ExitStack() as stack:
                role = start(stack.enter_context)
                self._roles[name] = stack.pop_all(), role
        return self._roles[name][1]

    @property
    def streamer(self):
        def start(keep):
            log, pool = keep(wiring.open_log(self.settings)), keep(wiring.open_pool(self.settings))
            streamer = keep(closing(Streamer(log, pool)))
            streamer.take_over(keep(connect(self.settings.database, "indexer")), Start(self.chain.first))
            return streamer

        return self._role("indexer", start)

    @property
    def projector(self):
        def start(keep):
            connection = keep(connect_writer(self.settings.database, "projector"))
            return Projector(connection, keep(wiring.open_log(self.settings)))

        return self._role("projector", start)

    @property
    def scheduler(self):
        url = self.settings.database
        return self._role("scheduler", lambda keep: Scheduler(keep(connect_writer(url, "scheduler"))))

    def index(self, seconds=120):
        def at_head():
            while self.streamer.step():
                pass
            return self.streamer.branch.tip.id == self.chain.head.id

        eventually(at_head, seconds)

    def project(self):
        def at_tip():
            self.projector.catch_up()
            return self.projector.progress.block_id == self.streamer.branch.tip.id

        eventually(at_tip)

    def sync(self):
        self.index()
        self.project()
        self.scheduler.step()

    def play(self, *operations, seconds=BLOCK_SECONDS):
        """One block, all the way into the tables and the feed."""
        block = self.chain.produce(operations, seconds)
        self.sync()
        return block

    def rows(self, query, *parameters):
        return self.database.execute(query, parameters or None).fetchall()

    def tables(self):
        found = {table: sorted(self.rows(f"SELECT * FROM {table}"), key=repr) for table in TABLES}
        claims = """SELECT f.finality, f.game_id, claimant, against, move_number, deadline
            FROM open_claims JOIN feed f ON id = event ORDER BY 1, 2"""
        return found | {"open claims": self.rows(claims)}
