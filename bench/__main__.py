"""Runs the parts and prints their tables as Markdown."""

import resource
import signal
import sys
import time
import traceback
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from bench import report
from bench.run import SMALL, Run, Skip

PARTS = (
    "catchup",
    "latency",
    "rebuild",
    "reads",
    "fanout",
    "scale",
    "queries",
    "commands",
    "startup",
    "memory",
)


@click.command(context_settings={"help_option_names": ["-h", "--help"]})
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
@click.option(
    "--games", type=click.IntRange(SMALL), default=100_000, show_default=True, help="The large data set."
)
@click.option(
    "--keep", type=click.Path(file_okay=False, path_type=Path), help="Keep data sets here, and reuse them."
)
@click.option("--quick", is_flag=True, help="Short runs, for rough figures.")
def main(parts: tuple[str, ...], games: int, keep: Path | None, quick: bool) -> None:
    """Measure these parts, or all, on loopback. Exits with 1 if one fails."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most_files, 65_536), most_files))
    report.say(f"{report.hardware()} Command: `{' '.join(['python -m bench', *sys.argv[1:]])}`")
    with TemporaryDirectory(prefix="reversteem-bench-") as folder:
        run = Run(scratch=Path(folder), store=(keep or Path(folder)).absolute(), games=games, quick=quick)
        passed = [_measure(name, run) for name in parts or PARTS]
    sys.exit(not all(passed))


def _measure(name: str, run: Run) -> bool:
    start = time.monotonic()
    report.say(f"## {name}")
    try:
        part = import_module(f"bench.parts.{name}")
        report.say(" ".join((part.__doc__ or "").split()))
        part.measure(run)
    except Skip as reason:
        report.say(f"Skipped: {reason}")
    except Exception as error:
        traceback.print_exc()
        report.say(f"**Failed** with {type(error).__name__}.")
        return False
    report.progress(f"{name} took {time.monotonic() - start:.0f} s")
    return True


if __name__ == "__main__":
    main()
