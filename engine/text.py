"""Text from the chain."""

import re

from diff_match_patch import diff_match_patch

# Patches can grow a body without end. This is four times what fits in a block.
MAX_BODY = 262_144

_UNPRINTABLE = re.compile("[\0\ud800-\udfff]")


def printable(text: str) -> str:
    """With U+FFFD for NUL and lone surrogates, which neither Postgres nor UTF-8 can hold."""
    return _UNPRINTABLE.sub("\ufffd", text)


def edited(body: str, edit: str) -> str:
    """An edit is a diff-match-patch patch if it parses as one, and otherwise the new text."""
    patcher = diff_match_patch()
    try:
        patches = patcher.patch_fromText(edit)
    except ValueError:
        return edit
    # The library's fuzzy matching can take minutes on a crafted patch, so a hunk must match exactly.
    for patch in patches:
        old, new = patcher.diff_text1(patch.diffs), patcher.diff_text2(patch.diffs)
        expected = min(max(patch.start2, 0), len(body))
        # Writers count offsets in bytes or UTF-16 units, so take the nearest match on either side.
        found = {body.find(old, expected), body.rfind(old, 0, expected + len(old))} - {-1}
        if found:
            start = min((abs(place - expected), place) for place in found)[1]
            body = (body[:start] + new + body[start + len(old) :])[:MAX_BODY]
    return body
