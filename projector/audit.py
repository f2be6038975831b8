"""Folds stored operations again, and says where the tables differ."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec import DecodeError, Struct

from engine.clocks import expire
from engine.elo import Standing
from engine.game import Status
from engine.thread import Thread
from projector import games, operations, ratings
from sql.database import Connection, columns


class Seen(Struct):
    """A comment, as its operations leave it."""

    created: int
    metadata: str
    edited: bool = False
    deleted: bool = False


class Audit(Struct):
    game_id: str
    status: str = ""
    faults: list[str] = []
    comments: dict[str, Seen] = {}


def audit_games(connection: Connection, ids: list[str], chain_time: int) -> list[Audit]:
    try:
        return _audit(connection, ids, chain_time)
    except (DecodeError, ValueError) as error:
        if len(ids) == 1:
            return [Audit(ids[0], faults=[f"its rows cannot be read: {error}"])]
        return [audit for one in ids for audit in audit_games(connection, [one], chain_time)]


def _audit(connection: Connection, ids: list[str], chain_time: int) -> list[Audit]:
    stored = games.load(connection, ids)
    audits = {game_id: Audit(game_id) for game_id in stored}
    threads: dict[str, Thread] = defaultdict(Thread)
    for (_, time, operation), verdict in operations.stored(
        connection, [thread.key for thread in stored.values()]
    ):
        audit, thread = audits[operation.game], threads[operation.game]
        if thread.game and thread.game.status is Status.CANCELLED:
            audit.comments.clear()
        ruling = thread.take(operation, time)
        key = f"{operation.author}/{operation.permlink}"
        if (due := ruling and ruling.verdict) != verdict:
            audit.faults.append(f"{key} is stored as {verdict}, but the rules give {due}")
        if (seen := audit.comments.get(key)) is None or seen.deleted:
            audit.comments[key] = Seen(time, operation.json_metadata, deleted=operation.delete)
        else:
            seen.edited, seen.deleted = True, operation.delete
            seen.metadata = operation.json_metadata or seen.metadata

    names = [name for name, _ in columns(connection, "games")]
    rows = connection.execute(f"SELECT {', '.join(names)} FROM games WHERE id = ANY(%s)", [ids])
    clocks = {
        row[0]: row for row in connection.execute("SELECT * FROM clocks WHERE game_id = ANY(%s)", [ids])
    }
    for row in rows:
        audit = audits[row[names.index("id")]]
        if (game := threads[audit.game_id].game) is None:
            audit.faults.append("no stored operation opens it")
            continue
        game = expire(game, chain_time)
        audit.status = game.status
        expected = games.game_row(stored[game.id], game)
        if wrong := [name for name, left, right in zip(names, row, expected, strict=True) if left != right]:
            audit.faults.append(f"its operations give another {', '.join(wrong)}")
        if clocks.get(game.id) != games.clock_row(game):
            audit.faults.append("its operations give another clock")
    return list(audits.values())


def lost_games(connection: Connection) -> list[str]:
    """Those with operations but no row. A thread's first operation is its post."""
    query = """SELECT author || '/' || permlink FROM operations o
        WHERE position = thread AND NOT EXISTS (SELECT FROM games WHERE thread = o.thread) ORDER BY 1"""
    return [game_id for (game_id,) in connection.execute(query)]


def audit_ratings(connection: Connection) -> Iterator[str]:
    standings = defaultdict[str, Standing](Standing)
    try:
        rows = ratings.compute(connection.execute(f"{ratings.RATED} ORDER BY position"), standings, {})
    except ValueError as error:
        yield f"they cannot be computed: {error}"
        return
    wrong = {str(row[0]) for row in rows ^ set(connection.execute("SELECT * FROM ratings"))}
    for name, *standing in connection.execute(f"SELECT name, {ratings.STANDING} FROM players"):
        if Standing(*standing) != standings.pop(name, Standing()):
            wrong.add(name)
    for name in sorted(wrong | standings.keys()):
        yield f"the games give {name} another rating or record"
