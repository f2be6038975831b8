import json

import pytest
import requests
from beembase.signedtransactions import Signed_Transaction
from msgspec.structs import replace

from devnet import client
from devnet.broadcast import posting_key
from devnet.chain import node_time, wire
from engine.claims import reference
from engine.messages import Operation
from tests.support.data import reference_lines
from tests.support.games import GAME, opening


def call(node, method, params):
    request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
    return requests.post(node.url, json=request, timeout=30).json()


def signed(chain, operation, signer="carol", lifetime=60):
    number, prefix = reference(chain.head.id)
    fields = {"ref_block_num": number, "ref_block_prefix": prefix, "operations": [wire(operation)]}
    unsigned = Signed_Transaction(**fields, expiration=node_time(chain.head.timestamp + lifetime))
    return [unsigned.sign([posting_key(signer)], "STEEM").json()]


def test_blocks_have_the_fields_of_real_ones(node, chain):
    real = next(
        block
        for block in map(json.loads, reference_lines("steem-blocks.jsonl")[::-1])
        if block["transactions"]
    )
    number = chain.produce(opening()).number
    block = call(node, "condenser_api.get_block", [number])["result"]
    assert (block.keys(), block["transactions"][0].keys()) == (real.keys(), real["transactions"][0].keys())
    appbase = call(node, "block_api.get_block", {"block_num": number})["result"]["block"]
    assert appbase["transactions"][0]["operations"][0]["type"] == "comment_operation"


def test_what_is_not_there(node, chain):
    assert call(node, "condenser_api.get_block", [chain.first])["result"] is None
    assert call(node, "block_api.get_block", {"block_num": chain.first})["result"] == {}
    assert call(node, "condenser_api.get_content", ["a", "b"])["result"]["author"] == ""
    assert call(node, "condenser_api.get_nothing", [])["error"]["code"] == -32002


def test_a_signed_comment_is_created_at_the_time_of_the_block_before(node, chain):
    before, remark = chain.produce(opening()), client.chat(GAME, "carol", "hello")
    assert call(node, "condenser_api.broadcast_transaction", signed(chain, remark))["result"] == {}
    chain.produce(node.rpc.mempool.take(), 9)
    content = call(node, "condenser_api.get_content", ["carol", remark.permlink])["result"]
    assert (content["body"], content["created"]) == ("hello", node_time(before.timestamp))


@pytest.mark.parametrize(
    "why", ["Authority", "expiration", "tapos", "Duplicate", "3 seconds", "parent", "replies"]
)
def test_a_transaction_is_refused_as_steem_would(node, chain, why):
    chain.produce(opening())
    remark = client.chat(GAME, "carol", "hello")
    transaction = {
        "Authority": lambda: signed(chain, remark, "mallory"),
        "expiration": lambda: signed(chain, remark, lifetime=0),
        "parent": lambda: signed(chain, replace(remark, parent_permlink="other")),
        "replies": lambda: signed(chain, Operation(author="alice", permlink="game", delete=True), "alice"),
    }.get(why, lambda: signed(chain, remark))()
    if why == "tapos":
        chain.fork(1, [opening(), []])
    elif why in ("Duplicate", "3 seconds"):
        first = transaction if why == "Duplicate" else signed(chain, client.chat(GAME, "carol", "first"))
        call(node, "condenser_api.broadcast_transaction", first)
    assert why in call(node, "condenser_api.broadcast_transaction", transaction)["error"]["message"]
