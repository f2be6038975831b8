"""The rows of `operations`: writing them, and reading back what a fold needs."""

from collections.abc import Iterator

from engine.game import Status
from engine.rules import Ruling, replies_to_post
from engine.text import printable
from engine.thread import Comment
from engine.verdicts import Verdict
from indexer.log.records import GameOperation
from projector.games import StoredThread
from sql.database import Connection

# An operation with its position and time.
type Entry = tuple[int, int, GameOperation]

_NO_MOVE = (None, None, None, None)
_MAY_BE_CHAT = (Verdict.CHAT, Verdict.EDIT_IGNORED)


def row(thread: StoredThread, entry: Entry, ruling: Ruling, *, moved: bool) -> tuple[object, ...]:
    position, time, operation = entry
    game = ruling.game
    direct = replies_to_post(game, operation)
    comment = thread.comments.get((operation.author, operation.permlink))
    move = game.moves[-1] if moved else None
    return (
        thread.key,
        position,
        time,
        operation.transaction_id,
        operation.delete,
        operation.author,
        operation.permlink,
        None if direct else operation.parent_author,
        None if direct else operation.parent_permlink,
        operation.title and printable(operation.title),
        printable(operation.read_body()) if ruling.verdict in _MAY_BE_CHAT else "",
        operation.json_metadata.encode(),
        comment.metadata.encode() if comment and not operation.json_metadata else None,
        ruling.verdict,
        ruling.tampers,
        comment and comment.move,
        *((move.index, move.color, move.seconds_spent, move.late) if move else _NO_MOVE),
    )


def stored(connection: Connection, threads: list[int]) -> Iterator[tuple[Entry, str]]:
    """These threads' operations in chain order, each with its verdict. Bodies are there only for chat."""
    rows = connection.execute(
        """SELECT o.position, time, verdict, g.id, transaction_id, is_delete, author, permlink,
            coalesce(parent_author, g.black), coalesce(parent_permlink, substr(g.id, length(g.black) + 2)),
            o.title, body, metadata
        FROM operations o JOIN games g USING (thread) WHERE thread = ANY(%s) ORDER BY o.position""",
        [threads],
        binary=True,
    )
    names = (
        "game",
        "transaction_id",
        "delete",
        "author",
        "permlink",
        "parent_author",
        "parent_permlink",
        "title",
        "body",
    )
    for position, time, verdict, *fields, metadata in rows:
        operation = GameOperation(**dict(zip(names, fields, strict=True)), json_metadata=metadata.decode())
        yield (position, time, operation), verdict


def recall(connection: Connection, threads: dict[str, StoredThread], entries: list[Entry]) -> None:
    """Give stored threads the comments and tamperers that these entries mention."""
    comments, joiners = set(), set()
    for _, _, operation in entries:
        if (thread := threads.get(operation.game)) and (game := thread.game):
            comments.add((thread.key, operation.author, operation.permlink))
            if not replies_to_post(game, operation):
                comments.add((thread.key, operation.parent_author, operation.parent_permlink))
            # The game itself knows whether its players have tampered.
            if game.status is Status.OPEN:
                joiners.add((thread.key, operation.author))

    by_key = {thread.key: thread for thread in threads.values()}
    if comments:
        for key, author, permlink, position, metadata, move in connection.execute(
            """SELECT k.*, o.position, coalesce(o.kept_metadata, o.metadata), o.move_number
            FROM unnest(%b::bigint[], %b::text[], %b::text[]) k (thread, author, permlink), LATERAL (
                SELECT * FROM operations WHERE permlink = k.permlink AND author = k.author
                ORDER BY position DESC LIMIT 1
            ) o WHERE o.thread = k.thread AND NOT o.is_delete""",
            [list(column) for column in zip(*comments, strict=True)],
        ):
            if position >= by_key[key].position:
                by_key[key].comments[author, permlink] = Comment(metadata.decode(), move)
    if joiners:
        for key, author, position in connection.execute(
            """SELECT thread, author, o.position FROM unnest(%b::bigint[], %b::text[]) k (thread, author)
            JOIN operations o USING (thread, author) WHERE tampers""",
            [list(column) for column in zip(*joiners, strict=True)],
        ):
            if position >= by_key[key].position:
                by_key[key].tamperers.add(author)
