"""The options that commands share. Each has a REVERSTEEM_* variable."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import click

from reversteem.settings import Settings

type Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
_FILE = click.Path(exists=True, dir_okay=False)


def option(name: str, text: str, *, field: str = "", **details: Any) -> Decorator:
    variable = "REVERSTEEM_" + name.removeprefix("--").replace("-", "_").upper()
    return click.option(name, *filter(None, [field]), envvar=variable, show_envvar=True, help=text, **details)


def _parts(values: tuple[str, ...]) -> list[str]:
    return list(dict.fromkeys(part for value in values for part in value.replace(",", " ").split()))


def nodes(_: object, __: object, values: tuple[str, ...]) -> tuple[str, ...]:
    for url in _parts(values):
        try:
            parts = urlsplit(url)
            valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            valid = False
        if not valid:
            # Not quoted, since it may hold a password.
            raise click.BadParameter("write it as https://HOST or http://HOST:PORT")
    return tuple(_parts(values))


def _servers(_: object, __: object, values: tuple[str, ...]) -> tuple[str, ...]:
    for server in _parts(values):
        match = re.fullmatch(r"(?:[\w.-]+|\[[0-9a-fA-F:]+\])(?::([0-9]{1,5}))?", server)
        if not match or not 0 < int(match[1] or 1) < 65536:
            raise click.BadParameter("write it as HOST:PORT")
    return tuple(_parts(values))


def _topic(_: object, __: object, value: str | None) -> str | None:
    if value is not None and not re.fullmatch(r"[A-Za-z0-9._-]{1,249}", value.strip()):
        raise click.BadParameter("use letters, digits, dots, dashes and underscores")
    return value and value.strip()


def _duration(_: object, __: object, value: str | None) -> int | None:
    if value is None:
        return None
    if not (match := re.fullmatch(r"\s*([0-9]{1,9})\s*([smhdw])\s*", value.lower())):
        raise click.BadParameter(f"{value!r} is no duration. Write it as 90m, 12h, 2d or 1w")
    return int(match[1]) * _UNITS[match[2]]


def _stripped(_: object, __: object, value: str | None) -> str | None:
    return value and value.strip()


def together(*options: Decorator) -> Decorator:
    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        for one in reversed(options):
            command = one(command)
        return command

    return decorate


database = together(
    option("--data-dir", "Holds the embedded Postgres.", type=click.Path(file_okay=False, path_type=Path)),
    option("--database", "Use this Postgres instead.", metavar="URL", callback=_stripped),
    option("--log-format", "How our own messages are written.", type=click.Choice(["text", "json"], False)),
)
kafka = together(
    option(
        "--kafka", "Keep the log in Kafka. Repeatable.", metavar="HOST:PORT", multiple=True, callback=_servers
    ),
    option("--topic", "The log's topic. [default: reversteem]", callback=_topic),
    option("--replication-factor", "For a new topic. [default: 3, or every broker]", type=click.IntRange(1)),
    option("--kafka-tls", "Encrypt, and verify the brokers.", is_flag=True),
    option("--kafka-ca-file", "Trust these certificates. Implies TLS.", type=_FILE),
    option("--kafka-cert-file", "Our certificate. Implies TLS.", type=_FILE),
    option("--kafka-key-file", "Its key.", type=_FILE),
    option(
        "--kafka-sasl-mechanism",
        "[default: SCRAM-SHA-512]",
        type=click.Choice(["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"], False),
    ),
    option("--kafka-username", "Log in by SASL.", callback=_stripped),
    option("--kafka-password", "Best given as the variable."),
)
chain = together(
    option(
        "--node",
        "A Steem node. Repeatable; replaces the defaults.",
        metavar="URL",
        multiple=True,
        callback=nodes,
    ),
    option(
        "--node-requests", "Most requests in flight to each node. [default: 6]", type=click.IntRange(1, 64)
    ),
    option(
        "--from-block", "Where an empty log starts. [default: 103000000]", type=click.IntRange(1, 2**32 - 1)
    ),
    option("--since", "Or this long ago, such as 2d.", metavar="DURATION", callback=_duration),
)
server = together(
    option("--host", "The address to listen on. [default: 127.0.0.1]", callback=_stripped),
    option("--port", "0 takes any that is free. [default: 8000]", type=click.IntRange(0, 65535)),
    option("--workers", "API processes. [default: 1]", type=click.IntRange(1, 64)),
)


def to_settings(values: dict[str, Any]) -> Settings:
    given = {name: value for name, value in values.items() if value not in (None, "")}
    if "from_block" in given and "since" in given:
        raise click.UsageError("Give --from-block or --since, not both.")
    if len({"kafka_username", "kafka_password"} & given.keys()) == 1:
        raise click.UsageError("SASL needs both --kafka-username and --kafka-password.")
    if "kafka_sasl_mechanism" in given and "kafka_username" not in given:
        raise click.UsageError("--kafka-sasl-mechanism needs --kafka-username and --kafka-password.")
    if "data_dir" in given:
        given["data_dir"] = given["data_dir"].expanduser()
    return Settings(**given)
