"""Markdown on standard output, progress on standard error."""

import math
import os
import platform
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import psutil


def say(paragraph: str) -> None:
    print(paragraph, end="\n\n", flush=True)


def progress(text: str) -> None:
    print(f"bench: {text}", file=sys.stderr, flush=True)


def table(heads: Sequence[str], rows: Iterable[Sequence[str | float]]) -> None:
    lines = [heads, ["---"] * len(heads), *rows]
    say("\n".join(f"| {' | '.join(map(figure, line))} |" for line in lines))


def by_size(subject: str, columns: Mapping[int, Mapping[str, float]]) -> None:
    """A column for each number of games, and how much the largest costs over the smallest."""
    small, large = columns[min(columns)], columns[max(columns)]
    table(
        [subject, *(f"{games:,} games" for games in columns), "Growth"],
        (
            [name, *(column[name] for column in columns.values()), times(large[name] / small[name])]
            for name in small
        ),
    )


def figure(value: str | float) -> str:
    if isinstance(value, str):
        return value
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def times(ratio: float) -> str:
    return f"{figure(ratio)}x"


def target(text: str, met: bool) -> str:
    return f"{text}: {'met' if met else '**missed**'}"


def against(ratio: float, least: float) -> tuple[str, str]:
    """The cells for a ratio and its target."""
    return times(ratio), target(times(least), ratio >= least)


def percentile(values: Iterable[float], percent: int) -> float:
    ordered = sorted(values)
    return ordered[math.ceil(len(ordered) * percent / 100) - 1]


def hardware() -> str:
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    return (
        f"{model[1] if model else platform.machine()}, {os.process_cpu_count()} cores, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GB, {platform.system()}, "
        f"Python {platform.python_version()}. Servers and load share these cores."
    )
