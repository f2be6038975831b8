import json
from datetime import datetime
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
CASES = [json.loads(line) for line in (ROOT / "tests/data/conformance.jsonl").read_bytes().splitlines()]


def seconds(text):
    return text and int(datetime.fromisoformat(text).timestamp())


def reference_lines(name):
    """A file that may not be copied into the project."""
    path = ROOT.parent / "shared/data" / name
    if not path.exists():
        pytest.skip(f"{name} is not in ../shared/data")
    return path.read_bytes().rstrip(b"\n").split(b"\n")


def tournament_games():
    """Each game's squares, and Black's score with the empty squares given to the winner."""
    for line in reference_lines("wthor-2024.tsv"):
        moves, score = line.split(b"\t")
        yield (
            [(row - 49) * 8 + file - 97 for file, row in zip(moves[::2], moves[1::2], strict=True)],
            int(score),
        )


def tournament_score(black, white):
    return 64 - white if black > white else black if black < white else 32
