"""A timeout claim, ready to sign."""

import strawberry

from api.snapshot import BLOCK, Snapshot
from api.types.basics import DateTime, UInt32, field
from engine.claims import claim_comment, permlink_stem, reference
from engine.game import Color

# Steem allows up to an hour.
LIFETIME_SECONDS = 600

# The game's id, the claimant and the move number.
type ClaimKey = tuple[str, str, int]


@strawberry.type(
    description="A Steem comment operation, ready to sign. Its permlink stays the same until an operation in "
    "the thread has used it, so sending twice is harmless and a retry is no edit."
)
class Claim:
    snapshot: strawberry.Private[Snapshot]
    block_id: strawberry.Private[str]
    parent_author: str
    parent_permlink: str
    author: str
    permlink: str
    title: str
    body: str
    json_metadata: str

    @field(
        description="The transaction's `ref_block_num`. With the prefix it names a block at which the claim "
        "is due, so the transaction is void on any fork without that block."
    )
    def ref_block_num(self) -> int:
        self.snapshot.topics.add(BLOCK)
        return reference(self.block_id)[0]

    @field(description="The transaction's `ref_block_prefix`.")
    def ref_block_prefix(self) -> UInt32:
        self.snapshot.topics.add(BLOCK)
        return UInt32(reference(self.block_id)[1])

    @field(description="For the transaction: ten minutes after the indexed chain time.")
    def expiration(self) -> DateTime:
        self.snapshot.topics.add(BLOCK)
        return DateTime(self.snapshot.progress.chain_time + LIFETIME_SECONDS)


def used_permlinks(snapshot: Snapshot, keys: list[ClaimKey]) -> dict[ClaimKey, list[str]]:
    rows = snapshot.rows(
        """SELECT ARRAY(SELECT permlink FROM operations
            WHERE permlink > k.stem AND permlink < k.stem || '~' AND author = k.author)
        FROM unnest(%s::text[], %s::text[]) WITH ORDINALITY k (stem, author, place) ORDER BY place""",
        [permlink_stem(game_id, move_number) for game_id, _, move_number in keys],
        [claimant for _, claimant, _ in keys],
    )
    return {key: used for key, (used,) in zip(keys, rows, strict=True)}


def claim(snapshot: Snapshot, key: ClaimKey, against: Color, used: list[str], block_id: str) -> Claim:
    game_id, claimant, move_number = key
    comment = claim_comment(game_id, claimant, against, move_number, set(used))
    return Claim(
        snapshot=snapshot,
        block_id=block_id,
        parent_author=comment.parent_author,
        parent_permlink=comment.parent_permlink,
        author=comment.author,
        permlink=comment.permlink,
        title=comment.title,
        body=comment.body,
        json_metadata=comment.json_metadata,
    )
