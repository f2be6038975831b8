"""Operations counted by day, so that statistics never scan them."""

from collections import Counter

from engine.verdicts import Verdict
from sql.database import Connection


class Tallies:
    """The changes of one batch."""

    def __init__(self) -> None:
        self._counts: Counter[tuple[int, str, str]] = Counter()

    def count(self, time: int, author: str, verdict: str, change: int) -> None:
        self._counts[time // 86400, author, verdict] += change

    def save(self, connection: Connection) -> None:
        verdicts: Counter[tuple[int, str]] = Counter()
        players: Counter[tuple[int, str]] = Counter()
        for (day, author, verdict), change in self._counts.items():
            verdicts[day, verdict] += change
            if verdict == Verdict.ACCEPTED:
                players[day, author] += change
        for table, counts in ("daily_verdicts", verdicts), ("daily_players", players):
            if rows := [(*key, change) for key, change in counts.items() if change]:
                connection.execute(
                    f"""MERGE INTO {table} t USING (
                        SELECT date '1970-01-01' + day AS day, name, change
                        FROM unnest(%b::int[], %b::text[], %b::bigint[]) c (day, name, change)
                    ) c ON (t.day, t.name) = (c.day, c.name)
                    WHEN MATCHED AND t.operations + c.change = 0 THEN DELETE
                    WHEN MATCHED THEN UPDATE SET operations = t.operations + c.change
                    WHEN NOT MATCHED THEN INSERT VALUES (c.day, c.name, c.change)""",
                    [list(column) for column in zip(*rows, strict=True)],
                )
