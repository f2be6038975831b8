"""Tells the operator how the indexer is doing: a bar on a terminal, log lines elsewhere."""

import logging
import sys
import time
from typing import NoReturn

from tqdm import tqdm

from indexer.streamer import Streamer

logger = logging.getLogger(__name__)

# Less than this is a moment's work.
FAR_BEHIND = 100
LINE_SECONDS = 10


class Progress:
    def __init__(self, streamer: Streamer) -> None:
        self._streamer = streamer
        self._bar: tqdm[NoReturn] | None = None
        self._following = False
        self._block = streamer.branch.tip.number
        self._moved_at = self._told_at = time.monotonic()
        self._told_block = self._block

    def update(self) -> None:
        pool, now = self._streamer.pool, time.monotonic()
        block, behind = self._streamer.branch.tip.number, self._streamer.behind
        if block != self._block:
            self._moved_at = now
        if behind > FAR_BEHIND and self._bar is None:
            logger.info("Catching up from block %d to %d.", self._block + 1, block + behind)
            self._bar = tqdm(desc="Catching up", unit=" blocks", unit_scale=True, disable=None, leave=False)
            self._following, self._told_at, self._told_block = False, now, self._block
        if self._bar is not None:
            self._bar.total = self._bar.n + block - self._block + behind
            self._bar.update(block - self._block)
        self._block = block

        if not behind and pool.answering() and not self._following:
            self.close()
            logger.info("Caught up at block %d. Following the head.", block)
            self._following = True
        if now < self._told_at + LINE_SECONDS:
            return
        if now > self._moved_at + LINE_SECONDS and (behind or not pool.answering()):
            logger.warning("Waiting for block %d. %s", block + 1, pool.troubles())
            self._following = False
        elif self._bar is not None and not sys.stderr.isatty():
            rate = max((block - self._told_block) / (now - self._told_at), 0.1)
            left = tqdm.format_interval(behind / rate)
            logger.info("At block %d, %d to go: %.0f blocks/s, %s left.", block, behind, rate, left)
        self._told_at, self._told_block = now, block

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
        self._bar = None
