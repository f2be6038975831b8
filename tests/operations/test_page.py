"""docs/operations.md keeps up with the product."""

import re
from pathlib import Path

import click

from reversteem.cli import cli

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs" / "operations.md").read_text()


def options(command):
    yield from (option for option in command.params if isinstance(option, click.Option) and option.envvar)
    for child in getattr(command, "commands", {}).values():
        yield from options(child)


def test_the_table_of_settings_holds_every_option_and_no_other():
    listed = set(re.findall(r"^\| `(--[a-z-]+)", PAGE, re.MULTILINE))
    assert listed == {option.opts[0] for option in options(cli)}


def test_every_variable_of_the_compose_file_is_explained():
    variables = set(re.findall(r"\$\{(\w+)", (ROOT / "docker-compose.yml").read_text()))
    assert {name for name in variables if f"`{name}`" not in PAGE} == set()
