"""What the indexer last saw of the chain's head."""

from msgspec import Struct

from sql.database import Connection

# The indexer reports every second.
FRESH = "5 seconds"


class Head(Struct, frozen=True):
    block: int | None
    # An indexer is running now, and a node that answers bears `block` out.
    current: bool

    def reached_by(self, block: int) -> bool:
        return self.current and self.block is not None and block >= self.block


def read_head(connection: Connection) -> Head:
    # Both times are the database's, so no other machine's clock matters.
    query = f"""SELECT head_block, confirmed AND seen_at > clock_timestamp() - interval '{FRESH}'
        AND EXISTS (SELECT FROM pg_stat_get_activity(backend)) FROM reversteem.indexer"""
    return Head(*connection.execute(query).fetchall()[0])
