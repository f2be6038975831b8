"""Checks the tables against their operations, and the operations against a node."""

import time
from collections.abc import Iterator
from datetime import datetime
from functools import partial
from itertools import batched

from msgspec import Struct

from indexer.pool import NodePool
from indexer.replies import seconds
from indexer.rpc import NodeError
from projector.audit import Audit, audit_games, audit_ratings, lost_games
from sql.database import Connection
from sql.errors import Refusal, Unavailable
from sql.projection import begin_snapshot

# Long enough for what the node has just seen to reach our tables.
SECOND_LOOK_SECONDS = 4
ATTEMPTS = 5


class Finding(Struct, frozen=True):
    game_id: str
    text: str
    # Otherwise it is something that a player did, and that we recorded.
    ours: bool = True


class _Content(Struct):
    author: str
    permlink: str
    json_metadata: str
    created: datetime
    last_update: datetime


class Verifier:
    def __init__(self, connection: Connection, pool: NodePool | None) -> None:
        self._connection, self._pool = connection, pool
        self.games = 0

    def findings(self, game_id: str | None) -> Iterator[Finding]:
        query = "SELECT id FROM games WHERE id = coalesce(%s, id) ORDER BY position"
        ids = [found for (found,) in self._connection.execute(query, [game_id])]
        if game_id and not ids:
            raise Refusal(f"There is no game {game_id}.")
        self.games = len(ids)
        doubtful: list[str] = []
        for some in batched(ids, 1 if self._pool else 500, strict=False):
            found = self._check(list(some))
            if self._pool and any(finding.ours for finding in found):
                doubtful += some
            else:
                yield from found
        if doubtful:
            time.sleep(SECOND_LOOK_SECONDS)
        for one in doubtful:
            yield from self._check([one])
        if game_id is None:
            begin_snapshot(self._connection)
            yield from (
                Finding(lost, "it has operations, but no row") for lost in lost_games(self._connection)
            )
            yield from (Finding("ratings", fault) for fault in audit_ratings(self._connection))
            self._connection.execute("COMMIT")

    def _check(self, ids: list[str]) -> list[Finding]:
        chain_time = begin_snapshot(self._connection).chain_time
        audits = audit_games(self._connection, ids, chain_time)
        self._connection.execute("COMMIT")
        found = [Finding(audit.game_id, fault) for audit in audits for fault in audit.faults]
        if self._pool:
            # With no comments, its rows were unreadable and that is already told.
            for audit in (audit for audit in audits if audit.comments):
                found += _compare(audit, _read_thread(self._pool, audit.game_id), chain_time)
        return found


def _read_thread(pool: NodePool, game_id: str) -> dict[str, _Content]:
    post = _call(pool, "get_content", game_id, _Content)
    thread, unread = {}, [post] if post.author else []
    while unread:
        content = unread.pop()
        key = f"{content.author}/{content.permlink}"
        thread[key] = content
        unread += _call(pool, "get_content_replies", key, list[_Content])
    return thread


def _call[T](pool: NodePool, method: str, comment: str, result: type[T]) -> T:
    for _ in range(ATTEMPTS):
        pool.survey(urgent=False)
        for node in pool.answering():
            time.sleep(max(node.resume_at - time.monotonic(), 0))
            try:
                return pool.timed(node, 0, partial(node.rpc.call, method, [*comment.split("/")], result))
            except NodeError:
                continue
    raise Unavailable(f"No node shows {comment}. {pool.troubles()}")


def _compare(audit: Audit, thread: dict[str, _Content], chain_time: int) -> Iterator[Finding]:
    def finding(kind: str, key: str, text: str, *, ours: bool = True) -> Finding:
        return Finding(audit.game_id, f"{kind} {key}: {text}", ours)

    post = thread.get(audit.game_id)
    opened_at = audit.comments[audit.game_id].created if audit.game_id in audit.comments else 0
    # An edit can turn an ordinary post into a game, whose thread counts only from then.
    converted = post is not None and seconds(post.created) < opened_at <= seconds(post.last_update)
    for key, content in thread.items():
        created, updated = seconds(content.created), seconds(content.last_update)
        seen = audit.comments.get(key)
        if created >= chain_time or (converted and created <= opened_at):
            continue
        if seen is None or (seen.deleted and audit.status != "CANCELLED"):
            yield finding("missing", key, "the node has it, and we do not")
        elif seen.created != created and not seen.deleted:
            yield finding("time", key, f"created differs from ours by {created - seen.created} s")
        elif seen.metadata != content.json_metadata and updated < chain_time and not seen.deleted:
            yield finding("edited", key, "the node has other metadata than our last version")
    for key, seen in audit.comments.items():
        if seen.deleted:
            yield finding("deleted", key, "we recorded the delete", ours=False)
        elif key not in thread:
            yield finding("deleted", key, "we have it, and the node does not")
        elif seen.edited:
            yield finding("edited", key, "we recorded the edit", ours=False)
