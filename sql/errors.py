"""The two kinds of failure that are told in one line instead of a traceback."""


class Refusal(Exception):
    """Going on would be wrong, and waiting will not help. The message says what to do."""


class Unavailable(Exception):
    """Something that we depend on does not answer. A role waits and tries again."""
