"""When to ask for the next block."""

BLOCK_SECONDS = 3
# Often around the moment that a block is due and seldom between, which is under 4 requests a second.
WINDOW_SECONDS = 0.25
EAGER_SECONDS = 0.1
IDLE_SECONDS = 0.5


def pause(since_last_block: float) -> float:
    until_due = -since_last_block % BLOCK_SECONDS
    overdue = since_last_block > BLOCK_SECONDS and since_last_block % BLOCK_SECONDS < WINDOW_SECONDS
    if overdue or 0 < until_due <= WINDOW_SECONDS:
        return EAGER_SECONDS
    return min(IDLE_SECONDS, (until_due or BLOCK_SECONDS) - WINDOW_SECONDS)
