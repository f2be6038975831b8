"""Prints how many blocks a second beem reads. Arguments: a node's URL, the first block and how many."""

import sys
import time
from types import ModuleType

lazy from beem import Steem
lazy from beem.blockchain import Blockchain


def main(url: str, first: int, count: int) -> None:
    # beem imports scrypt for its wallet, which reading never opens. The project leaves it out.
    sys.modules.setdefault("scrypt", ModuleType("scrypt"))
    # The same call as ours, so that the node does the same work for both.
    steem = Steem(node=url, use_condenser=True, num_retries=0)
    chain = Blockchain(blockchain_instance=steem, mode="head")
    start = time.monotonic()
    numbers = [block["id"] for block in chain.blocks(first, first + count - 1, max_batch_size=50)]
    seconds = time.monotonic() - start
    if numbers != list(range(first, first + count)):
        sys.exit("beem skipped blocks")
    print(count / seconds)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]))
