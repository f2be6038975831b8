"""Chat, with edits and deletes applied."""

from msgspec import Struct
from msgspec.structs import astuple

from engine.text import edited, printable
from engine.verdicts import Verdict
from projector.games import StoredThread
from projector.operations import Entry
from sql.database import Connection, insert

CHAT_VERDICTS = frozenset({Verdict.CHAT, Verdict.EDIT_IGNORED, Verdict.DELETE_IGNORED})


class Line(Struct):
    thread: int
    position: int
    author: str
    permlink: str
    body: str
    time: int
    edited_at: int | None
    move_number: int | None


class Chat:
    """The changes of one batch."""

    def __init__(self) -> None:
        self._changes: list[tuple[Line, Verdict]] = []

    def note(self, thread: StoredThread, entry: Entry, verdict: Verdict) -> None:
        position, time, operation = entry
        key = operation.author, operation.permlink
        move = comment.move if (comment := thread.comments.get(key)) else None
        line = Line(thread.key, position, *key, printable(operation.read_body()), time, None, move)
        self._changes.append((line, verdict))

    def save(self, connection: Connection) -> None:
        lines: dict[tuple[int, str, str], Line] = {}
        if changed := {_key(line) for line, verdict in self._changes if verdict is not Verdict.CHAT}:
            rows = connection.execute(
                """DELETE FROM chat WHERE (thread, author, permlink) IN (
                    SELECT * FROM unnest(%b::bigint[], %b::text[], %b::text[])) RETURNING *""",
                [list(column) for column in zip(*changed, strict=True)],
            )
            lines = {_key(line): line for line in (Line(*row) for row in rows)}
        for change, verdict in self._changes:
            if verdict is Verdict.CHAT:
                lines[_key(change)] = change
            elif verdict is Verdict.DELETE_IGNORED:
                lines.pop(_key(change), None)
            elif (line := lines.get(_key(change))) and change.body:
                line.body, line.edited_at = printable(edited(line.body, change.body)), change.time
        insert(connection, "chat", map(astuple, lines.values()))


def _key(line: Line) -> tuple[int, str, str]:
    return line.thread, line.author, line.permlink
