"""How each stage of the pipeline is doing."""

import time
from typing import Any

from msgspec import Struct

from sql.database import Connection
from sql.head import read_head
from sql.lease import is_held
from sql.projection import VERSION, begin_snapshot

MAX_LAG_BLOCKS = 10
MAX_CHAIN_AGE_SECONDS = 60


class Stage(Struct, frozen=True):
    running: bool
    block: int | None
    # Behind the highest block that any node has reported.
    lag: int | None


class Status(Struct, frozen=True):
    ready: bool
    problems: list[str]
    chain: str | None
    head_block: int | None
    irreversible_block: int | None
    # By the wall clock, which decides nothing else.
    chain_age_seconds: int | None
    forks: int
    stages: dict[str, Stage]
    nodes: list[dict[str, Any]]

    def __str__(self) -> str:
        lines = [
            f"{'chain':11}{self.chain or 'none yet'}: head {self.head_block or 'unknown'}, "
            f"irreversible {self.irreversible_block or 'unknown'}, {self.forks} fork(s)"
        ]
        for role, stage in self.stages.items():
            place = "no block yet" if stage.lag is None else f"block {stage.block}, {stage.lag} behind"
            lines.append(f"{role:11}{'running' if stage.running else 'stopped'}, {place}")
        for node in self.nodes:
            head = node["head_block"] or "unknown"
            milliseconds = 1000 * node["seconds"] / max(node["requests"], 1)
            lines.append(
                f"{'node':11}{node['name']}: {node['trouble'] or f'head {head}'}, "
                f"{node['errors']} of {node['requests']} requests failed, {milliseconds:.0f} ms each"
            )
        return "\n".join([*lines, "Ready." if self.ready else f"Not ready. {' '.join(self.problems)}"])


def read_status(connection: Connection) -> Status:
    progress = begin_snapshot(connection)
    head = read_head(connection)
    [(indexed, nodes, scheduled)] = connection.execute(
        "SELECT i.block, i.nodes, s.block FROM reversteem.indexer i, reversteem.scheduler s"
    ).fetchall()
    blocks = {"indexer": indexed, "projector": progress.block or None, "scheduler": scheduled}
    stages = {
        role: Stage(
            is_held(connection, role), block, max(head.block - block, 0) if head.block and block else None
        )
        for role, block in blocks.items()
    }
    connection.execute("COMMIT")

    problems = []
    for role, stage in stages.items():
        if not stage.running:
            problems.append(f"No {role} is running.")
        elif stage.lag is None:
            problems.append(f"The {role} has not reached a block yet.")
        elif stage.lag > MAX_LAG_BLOCKS:
            problems.append(f"The {role} is {stage.lag} blocks behind.")
    if stages["indexer"].running and not head.current:
        problems.append("The indexer has no current word from a node.")
    age = int(time.time()) - progress.chain_time if progress.chain_time else None
    if age and age > MAX_CHAIN_AGE_SECONDS:
        problems.append(f"Chain time is {age} s old.")
    if progress.version != VERSION:
        problems.append("The tables are of another release, and wait for a rebuild.")
    return Status(
        ready=not problems,
        problems=problems,
        chain=progress.chain or None,
        head_block=head.block,
        irreversible_block=progress.irreversible_block or None,
        chain_age_seconds=age,
        forks=progress.forks,
        stages=stages,
        nodes=nodes,
    )
