import json
import shutil
import subprocess

import pytest
from diff_match_patch import diff_match_patch
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.javascript import parse_json
from engine.messages import MAX_MINUTES, meaning, read_message, settings_of
from engine.text import MAX_BODY, edited
from tests.support.chain_text import HOSTILE_METADATA
from tests.support.waiting import missing

values = st.recursive(
    st.none() | st.booleans() | st.floats(allow_nan=False, allow_infinity=False) | st.integers() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
    max_leaves=6,
)
keys = st.sampled_from(
    ["action", "type", "index", "moveNumber", "timeoutMinutes", "clockMinutes", "invites", "tags", "black"]
)
scraps = st.lists(
    st.sampled_from([*'[]{}",:\\ 01-.eE\0\n', '"a"', "null", "NaN", r"\ud800"]), max_size=8
).map("".join)


def start(minutes):
    return f'{{"app":"reversteem/0.1","type":"game_start","timeoutMinutes":{minutes}}}'


@settings(max_examples=300)
@given(st.dictionaries(keys, values), scraps, st.integers(0, 200))
def test_no_metadata_breaks_the_parser(fields, scrap, place):
    text = json.dumps({"app": "reversteem/0.1"} | fields)
    for metadata in text, text[:place] + scrap + text[place:]:
        found = settings_of(read_message(metadata))
        assert 1 <= found.timeout_minutes <= MAX_MINUTES
        assert b"\0" not in "".join(found.invites).encode()
        assert meaning(metadata, of_post=False) == meaning(f" {metadata}\r\n", of_post=False)


@settings(max_examples=300)
@given(scraps | values.map(json.dumps), st.sampled_from([63, 64, 65, 130]))
def test_depth_does_not_change_what_is_valid(text, depth):
    try:
        valid = bool(json.loads("[" * depth + text + "]" * depth, parse_constant=int) is not None)
    except ValueError:
        valid = False
    assert (parse_json("[" * depth + text + "]" * depth) is not None) == valid


@pytest.mark.parametrize(
    ("minutes", "expected"),
    [
        ("[" * 30_000 + "30" + "]" * 30_000, 30),
        ("9" * 5000, 60),
        ('"%s"' % ("0" * 5000 + "7"), 7),
        ("5e21", 5),
    ],
    ids=["deep", "infinite", "padded", "exponent"],
)
def test_extreme_limits(minutes, expected):
    assert settings_of(read_message(start(minutes))).timeout_minutes == expected


def test_we_read_metadata_as_javascript_does():
    if not shutil.which("node"):
        missing("Node.js is not installed")
    numbers = """0.5 3e-7 0.00001 1e20 1e21 -0 -1e999 "+9" "-0x10" "0x" "0X1f" "1e3" "٣"
        [[4]] [] [null,3] [{}] 01 +1 .5"""
    texts = [*map(start, [*numbers.split(), r'"\u00a0\ufeff8"', r'"\u00858"', r'"\u001c8"', '"\t8"'])]
    texts += [*HOSTILE_METADATA, "\ufeff" + start(5), start(5) + "\n", start("Infinity")]
    script = """const read = text => {
        try { const message = JSON.parse(text), minutes = parseInt(message.timeoutMinutes)
              return message.app && (isNaN(minutes) ? 60 : Math.min(Math.max(minutes, 1), 10080)) }
        catch { return null } }
    console.log(JSON.stringify(JSON.parse(require("fs").readFileSync(0, "utf8")).map(read)))"""
    theirs = subprocess.run(
        ["node", "-e", script], input=json.dumps(texts), capture_output=True, text=True, check=True
    )
    ours = [settings_of(message).timeout_minutes if message else None for message in map(read_message, texts)]
    assert ours == json.loads(theirs.stdout)


def test_true_is_not_the_move_number_one():
    move = '{"app":"reversteem/0.1","action":"move","index":19,"moveNumber":%s}'
    assert meaning(move % "1", of_post=False) == meaning(move % "1.0", of_post=False)
    assert meaning(move % "1", of_post=False) != meaning(move % "true", of_post=False)


@given(st.text("ab é😀\n%", max_size=200), st.text("ab é😀\n%", max_size=200))
def test_a_patch_gives_the_new_text(old, new):
    patcher = diff_match_patch()
    assert edited(old, patcher.patch_toText(patcher.patch_make(old, new))) == new


@given(
    st.lists(st.sampled_from(["@@ -1,2 +1,3 @@", "@@ -0,0 +9999999999999 @@", "+%ff", "-a", " b", "", "x"]))
)
def test_no_edit_breaks_a_body(lines):
    edit = "\n".join(lines)
    assert len(edited("ab", edit)) <= 2 + len(edit)


def test_patches_cannot_grow_a_body_without_end():
    assert len(edited("a" * MAX_BODY, "@@ -1 +1,4 @@\n+bcd\n a\n")) == MAX_BODY
