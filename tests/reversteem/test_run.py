"""The whole service as users start it, and as it dies."""

import os
import random
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress

import psutil

from devnet.broadcast import posting_key
from devnet.chain import Chain
from devnet.node import Node
from devnet.players import Players
from sql import keeper
from tests.support import both_logs
from tests.support.broker import Broker, free_port, has_java
from tests.support.commands import Service, storage
from tests.support.data import ROOT
from tests.support.games import GAME, move, opening
from tests.support.pipeline import Pipeline
from tests.support.waiting import eventually, missing


def caught_up(api):
    return api.block() and api.query("{ sync { caughtUp } }")["sync"]["caughtUp"]


def test_the_demo_runs_from_a_wheel_and_ctrl_c_leaves_nothing(tmp_path):
    if not shutil.which("uv"):
        missing("uv is not on the PATH")
    subprocess.run(["uv", "build", "-q", "--wheel", "-o", tmp_path], cwd=ROOT, check=True)
    subprocess.run(["uv", "venv", "-q", "-p", sys.executable], cwd=tmp_path, check=True)
    install = ["uv", "pip", "install", "-q", "-p", ".venv", "--excludes", "-", *tmp_path.glob("*.whl")]
    subprocess.run(install, input=b"scrypt", cwd=tmp_path, check=True)
    (scratch := tmp_path / "a b").mkdir()
    program = [tmp_path / ".venv/bin/reversteem"]
    with Service("demo", "--port", 0, program=program, cwd=tmp_path, TMPDIR=str(scratch)) as demo:
        api = demo.client()
        eventually(lambda: caught_up(api), 90)
        assert api.query("{ games(filter: {status: FINISHED}) { totalCount } }")["games"]["totalCount"] > 50
        assert "<script" in api.session.get(api.url).text
        with api.subscribe("subscription { lobby(orderBy: RECENTLY_ACTIVE) { nodes { board } } }") as lobby:
            assert lobby.next() != lobby.next(60)
        family = psutil.Process(demo.process.pid).children(recursive=True)
        demo.signal(signal.SIGINT)
        assert demo.process.wait(30) == 0
        assert demo.output.endswith("Stopped.\n") and "Traceback" not in demo.output
    assert list(scratch.iterdir()) == []
    eventually(lambda: all(map(is_gone, family)))


def is_gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == "zombie"
    return True


@both_logs
def test_sigkill_of_any_role_or_of_all_changes_nothing(settings, new_settings):
    players, chance = Players(Chain(1_780_000_000)), random.Random(1)
    players.minutes = [1]

    def play(blocks):
        for _ in range(blocks):
            if chance.random() < 0.1:
                players.open_game()
            players.play_block()
            time.sleep(0.01)

    with Node(players.chain) as node:
        command = "run", *storage(settings), "--port", 0, "--node", node.url
        with Service(*command) as service:
            api = service.client()
            for victim in eventually(lambda: len(roles := service.roles()) == 4 and roles):
                api.reach(players.chain)
                play(40)
                players.chain.fork(5)
                players.read_chain_again()
                victim.kill()
                play(10)
            service.says("(?s)(Restarting it.*){4}")
            play(40)
            service.kill()
        with (
            Service(*command) as service,
            Pipeline(new_settings(), node) as clean,
            Pipeline(settings, node) as ours,
        ):
            clean.sync()
            service.client().reach(players.chain)
            eventually(lambda: ours.tables()["open claims"] == clean.tables()["open claims"])
            assert ours.tables() == clean.tables()


def test_ctrl_c_is_left_to_the_supervisor(settings, chain, node):
    chain.produce(opening())
    with Service("run", *storage(settings), "--port", 0, "--node", node.url) as service:
        service.client().reach(chain)
        roles = service.roles()
        assert len(roles) == 4
        for role in roles:
            role.send_signal(signal.SIGINT)
        time.sleep(2)
        assert service.roles() == roles


def test_a_role_that_fails_stops_the_service_loudly(pipeline, settings, chain, node):
    pipeline.database.execute("ALTER TABLE games ADD CHECK (false)")
    chain.produce(opening())
    with Service("run", *storage(settings), "--port", 0, "--node", node.url) as service:
        assert service.process.wait(60) == 1
        assert "The projector has failed" in service.output


def test_postgres_and_the_broker_restart_in_mid_game(tmp_path, chain, node):
    if not has_java():
        missing("restarting a broker needs Java and Maven")
    with (
        Broker(tmp_path / "kafka") as broker,
        Service(
            "run", "--data-dir", tmp_path, "--kafka", broker.address, "--port", 0, "--node", node.url
        ) as service,
    ):
        api = service.client()
        chain.produce(opening())
        api.reach(chain)
        with (
            api.subscribe(f'subscription {{ game(id: "{GAME}") {{ moveCount }} }}') as board,
            api.subscribe("subscription { timeouts { moveNumber } }") as bot,
        ):
            assert board.next() == {"moveCount": 1}
            os.kill(
                int((tmp_path / "postgres/cluster/data/postmaster.pid").read_text().split()[0]),
                signal.SIGKILL,
            )
            chain.produce([move(1)])
            assert board.next(60) == {"moveCount": 2}
            broker.kill()
            chain.produce([move(2)], 60)
            broker.start()
            assert board.next(90) == {"moveCount": 3}
            assert bot.next() == {"moveNumber": 3}
        assert "Traceback" not in service.output
    eventually(lambda: not keeper.is_locked(tmp_path / "postgres" / keeper.SERVER_LOCK))


def test_the_bot_goes_from_alert_to_won_games_though_it_is_killed(settings, chain, node, tmp_path):
    port, key, games = free_port(), posting_key("alice"), ["alice/one", "alice/two"]

    def bot(*options):
        arguments = (
            ROOT / "examples/claim_bot.py",
            "@Alice",
            "--api",
            f"http://127.0.0.1:{port}/graphql",
            *options,
        )
        return Service(*arguments, program=[sys.executable], cwd=tmp_path, STEEM_POSTING_KEY=f" {key}\n")

    def next_block():
        with node.rpc.lock:
            return chain.produce(node.rpc.mempool.take()).operations()

    with Service("run", *storage(settings), "--port", port, "--node", node.url) as service:
        api = service.client()
        chain.produce([operation for game in games for operation in opening(game)], 60)
        with bot() as dry_run:
            dry_run.says("Would claim alice/two")
        assert next_block() == []
        with bot("--broadcast", "--node", node.url) as first:
            eventually(lambda: node.rpc.mempool.waiting)
            first.kill()
        with bot("--broadcast", "--node", node.url) as second:
            second.says("Claimed alice/one|Trying again")
            claims = next_block()
            claims += eventually(next_block)
            second.says("Claimed alice/two")
            assert key not in second.output
        api.reach(chain)
        assert [claim.parent_permlink for claim in claims] == ["one", "two"]
        for game in games:
            assert api.game(game, "result operations { totalCount }") == {
                "result": "BLACK",
                "operations": {"totalCount": 4},
            }
    assert (tmp_path / "alice.cursor").read_text().startswith("head.")
