"""The API as its users reach it."""

import json
import threading
from contextlib import contextmanager

import requests
from websockets.sync.client import connect

from api.server import create_server
from reversteem import wiring
from reversteem.settings import Settings
from tests.support.waiting import eventually


class Client:
    def __init__(self, url):
        self.url, self.endpoint = url, f"{url}/graphql"
        self.session = requests.Session()

    def post(self, query, **variables):
        return self.session.post(
            self.endpoint, json={"query": query, "variables": variables}, timeout=30
        ).json()

    def query(self, query, **variables):
        answer = self.post(query, **variables)
        assert "errors" not in answer, answer
        return answer["data"]

    def error(self, query, **variables):
        return self.post(query, **variables)["errors"][0]["message"]

    def game(self, game_id, fields):
        return self.query(f"query($id: ID!) {{ game(id: $id) {{ {fields} }} }}", id=game_id)["game"]

    def feed(self, finality="HEAD", fields="kind reason gameId claimant moveNumber deadline cursor"):
        """Every event there has been."""
        query = f"""query($after: String) {{ timeouts(after: $after, finality: {finality}, first: 200) {{
            nodes {{ {fields} }} pageInfo {{ hasNextPage endCursor }} }} }}"""
        events, info = [], {"hasNextPage": True, "endCursor": f"{finality.lower()}.0."}
        while info["hasNextPage"]:
            page = self.query(query, after=info["endCursor"])["timeouts"]
            events, info = events + page["nodes"], page["pageInfo"]
        return events

    def block(self):
        """The indexed block, or None while the API does not answer."""
        try:
            return (self.post("{ sync { block } }")["data"] or {"sync": {}})["sync"].get("block")
        except requests.ConnectionError:
            return None

    def reach(self, chain, seconds=60):
        eventually(lambda: self.block() == chain.head.number, seconds)

    @contextmanager
    def socket(self):
        with connect(
            self.endpoint.replace("http", "ws", 1),
            subprotocols=["graphql-transport-ws"],
            max_queue=None,
            max_size=None,
        ) as socket:
            socket.send('{"type": "connection_init"}')
            assert json.loads(socket.recv(10)) == {"type": "connection_ack"}
            yield Socket(socket)

    @contextmanager
    def subscribe(self, query, **variables):
        with self.socket() as socket:
            socket.subscribe("1", query, **variables)
            yield socket


class Socket:
    def __init__(self, socket):
        self.socket = socket

    def subscribe(self, name, query, **variables):
        payload = {"query": query, "variables": variables}
        self.socket.send(json.dumps({"id": name, "type": "subscribe", "payload": payload}))

    def message(self, seconds=20):
        return json.loads(self.socket.recv(seconds))

    def next(self, seconds=20):
        """The value of the subscription's one field."""
        message = self.message(seconds)
        assert message["type"] == "next", message
        return next(iter(message["payload"]["data"].values()))

    def is_quiet(self, seconds=0.5):
        try:
            self.message(seconds)
        except TimeoutError:
            return True
        return False


@contextmanager
def serving(database, port=0):
    """The API on a thread of this process."""
    server = create_server(database)
    with wiring.listen(Settings(port=port)) as listener:
        client = Client(wiring.address(listener))
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        eventually(lambda: server.started)
        try:
            yield client
        finally:
            client.session.close()
            server.should_exit = True
            thread.join()
