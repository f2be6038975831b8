"""The four roles, each as a command of its own."""

from contextlib import ExitStack

from bench.client import Client
from bench.dataset import Dataset
from bench.nodes import Nodes, node_options
from bench.processes import REVERSTEEM, Service, running

ROLES = "index", "project", "schedule", "api"


def start_role(stack: ExitStack, role: str, data: Dataset, nodes: Nodes, client: Client) -> Service:
    own = {"index": node_options(nodes), "api": ["--port", str(client.port)]}.get(role, [])
    return stack.enter_context(running(REVERSTEEM, role, *data.options, *own))
