"""The JSON-RPC methods of a Steem node."""

import json
import threading
from typing import Any

import msgspec
from msgspec import Raw, Struct

from devnet.broadcast import Mempool, Rejected
from devnet.chain import Block, Chain, node_time
from devnet.contents import NOTHING, Contents


class Call(Struct, gc=False):
    method: str
    params: Any = []
    id: int | str | None = None


def error(call_id: object, code: int, message: str) -> bytes:
    return msgspec.json.encode({"jsonrpc": "2.0", "error": {"code": code, "message": message}, "id": call_id})


def result(call_id: object, value: object) -> bytes:
    return msgspec.json.encode({"jsonrpc": "2.0", "result": value, "id": call_id})


class Rpc:
    def __init__(self, chain: Chain) -> None:
        self.chain = chain
        # How many blocks this node is behind the chain.
        self.lag = 0
        self.config: dict[str, object] = {
            "STEEM_CHAIN_ID": "0" * 64,
            "STEEM_BLOCKCHAIN_VERSION": "0.23.1",
            "STEEM_ADDRESS_PREFIX": "STM",
            # Keeps its blocks out of any other chain's log.
            "DEVNET_ID": chain.id,
        }
        self._contents = Contents(chain)
        self.mempool = Mempool(chain, self._contents)
        self.lock = threading.Lock()

    def answer(self, call: Call) -> bytes:
        try:
            return result(call.id, self._run(call.method, call.params))
        except NotImplementedError:
            return error(call.id, -32002, f"Could not find method {call.method}")
        except Rejected as rejection:
            return error(call.id, -32003, str(rejection))
        except Exception as fault:
            # beem's signature checks raise plain exceptions.
            return error(call.id, -32000, f"Bad parameters: {fault}")

    def _run(self, method: str, params: Any) -> object:
        match method:
            case "condenser_api.get_block":
                return (block := self._block(int(params[0]))) and Raw(block.encode())
            case "block_api.get_block":
                return {"block": _appbase(block)} if (block := self._block(int(params["block_num"]))) else {}
            case "condenser_api.get_dynamic_global_properties":
                irreversible, head = self.chain.irreversible, self.chain.head
                head = self.chain.block(head.number - self.lag) or head
                return {
                    "head_block_number": head.number,
                    "head_block_id": head.id,
                    "time": node_time(head.timestamp),
                    "last_irreversible_block_num": irreversible - self.lag,
                }
            case "condenser_api.get_config":
                return self.config
            case "call":
                return self._run(f"condenser_api.{params[1]}", params[2])
        with self.lock:
            return self._run_on_contents(method, params)

    def _run_on_contents(self, method: str, params: Any) -> object:
        contents = self._contents
        contents.refresh()
        match method:
            case "condenser_api.get_content":
                return contents.comments.get(tuple(params), NOTHING).show()
            case "condenser_api.get_content_replies":
                return [contents.comments[key].show() for key in contents.replies.get(tuple(params), ())]
            case "condenser_api.broadcast_transaction":
                self.mempool.accept(params[0])
                return {}
        raise NotImplementedError

    def _block(self, number: int) -> Block | None:
        return self.chain.block(number) if number <= self.chain.head.number - self.lag else None


def _appbase(block: Block) -> object:
    fields = json.loads(block.encode().decode(errors="replace"))
    for transaction in fields["transactions"]:
        operations = transaction["operations"]
        transaction["operations"] = [
            {"type": f"{kind}_operation", "value": value} for kind, value in operations
        ]
    return Raw(json.dumps(fields).encode())
