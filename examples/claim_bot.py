"""Claims an account's games when its opponents run out of time. See docs/bots.md.

    STEEM_POSTING_KEY=... uv run examples/claim_bot.py alice --broadcast --node URL

Without --broadcast it only prints what it would claim, and needs no key.
"""

import argparse
import json
import os
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from beemapi.noderpc import NodeRPC
from beembase.signedtransactions import Signed_Transaction
from beemgraphenebase.account import PrivateKey
from websockets import Subprotocol, WebSocketException
from websockets.sync.client import connect

# Steem takes one reply in 3 s from an account.
REPLY_SECONDS = 3

SUBSCRIPTION = """subscription($account: String, $after: String) {
  timeouts(claimant: $account, after: $after) {
    cursor open gameId
    claim {
      parent_author: parentAuthor parent_permlink: parentPermlink author permlink title body
      json_metadata: jsonMetadata refBlockNum refBlockPrefix expiration
    }
  }
}"""


def events(api: str, account: str, after: str | None) -> Iterator[dict[str, Any]]:
    with connect(api.replace("http", "ws", 1), subprotocols=[Subprotocol("graphql-transport-ws")]) as socket:
        socket.send(json.dumps({"type": "connection_init"}))
        socket.recv()
        payload = {"query": SUBSCRIPTION, "variables": {"account": account, "after": after}}
        socket.send(json.dumps({"id": "1", "type": "subscribe", "payload": payload}))
        for message in map(json.loads, socket):
            if message["type"] == "next" and message["payload"]["data"]:
                yield message["payload"]["data"]["timeouts"]
            elif message["type"] in ("next", "error"):
                sys.exit(f"{message['payload']}\nFor an unknown cursor, delete the cursor file.")


def broadcast(node: str, key: str, claim: dict[str, Any]) -> None:
    transaction = Signed_Transaction(
        ref_block_num=claim["refBlockNum"],
        ref_block_prefix=claim["refBlockPrefix"],
        expiration=claim["expiration"].removesuffix("Z"),
        operations=[["comment", claim]],
    ).sign([key], "STEEM")
    call = {"jsonrpc": "2.0", "id": 1, "method": "condenser_api.broadcast_transaction"}
    rpc = NodeRPC(node, disable_chain_detection=True, timeout=10)
    try:
        answer = rpc.request_send(json.dumps(call | {"params": [transaction.json()]}).encode()).json()
    finally:
        time.sleep(REPLY_SECONDS)
    # A duplicate is our own claim, sent just before a crash.
    if "error" in answer and "Duplicate transaction" not in answer["error"]["message"]:
        raise ConnectionError(f"the node refused the claim: {answer['error']['message']}")


def posting_key() -> str:
    key = os.environ.get("STEEM_POSTING_KEY", "").strip()
    try:
        PrivateKey(key or "none", prefix="STM")
    except Exception:
        # beem's own message could quote the key.
        sys.exit("Put the account's private posting key in STEEM_POSTING_KEY.")
    return key


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("account", type=lambda name: name.strip().lstrip("@").lower())
    parser.add_argument("--api", default="http://127.0.0.1:8000/graphql")
    parser.add_argument("--broadcast", action="store_true", help="sign and send the claims")
    parser.add_argument("--node", help="the Steem node to send them to")
    parser.add_argument("--cursor-file", type=Path, help="default: ACCOUNT.cursor")
    options = parser.parse_args()
    if options.broadcast and not options.node:
        parser.error("--broadcast needs --node")
    key = posting_key() if options.broadcast else None
    file: Path = options.cursor_file or Path(f"{options.account}.cursor")
    cursor = (file.exists() and file.read_text().strip()) or None

    while True:
        try:
            for event in events(options.api, options.account, cursor):
                if event["open"] and key:
                    # If this fails, subscribing again brings the event back with a fresh claim.
                    broadcast(options.node, key, event["claim"])
                    print(f"Claimed {event['gameId']}", flush=True)
                elif event["open"]:
                    print(f"Would claim {event['gameId']}", flush=True)
                cursor = event["cursor"]
                # Only once the claim is out, so that a crash loses none. A dry run leaves them all for later.
                if key:
                    file.with_suffix(".new").write_text(event["cursor"])
                    file.with_suffix(".new").replace(file)
        except (OSError, WebSocketException) as error:
            print(f"Trying again: {error}", file=sys.stderr, flush=True)
        time.sleep(1)


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        main()
