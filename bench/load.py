"""HTTP load from wrk, which leaves nearly all of the processor to the server."""

from collections.abc import Iterable
from tempfile import NamedTemporaryFile

from bench.client import Client
from bench.processes import output_of
from bench.run import ROOT, check

CONNECTIONS = 32
# load.lua puts a new value here for each request.
NEVER_THE_SAME = {"serial": "SERIAL"}


def load(client: Client, bodies: Iterable[bytes], seconds: int) -> tuple[float, float]:
    """Requests a second, and the 99th percentile in milliseconds."""
    with NamedTemporaryFile() as file:
        file.write(b"\n".join(bodies))
        file.flush()
        options = "-t1", f"-c{CONNECTIONS}", f"-d{seconds}s", "--timeout=30s", "-s", ROOT / "bench/load.lua"
        output = output_of("wrk", *options, client.url, "--", file.name)
    rate, slowest, failed = map(float, output.splitlines()[-1].split())
    check(rate and not failed, f"{failed:.0f} answers from {client.url} were errors")
    return rate, slowest
