"""Blocks and receipts, believed only as far as the node's answers bear one another out."""

from dataclasses import dataclass
from typing import Any, Final

from golem.venues.chain.abi import Log
from golem.venues.chain.node import Node, malformed_as_outage
from golem.venues.chain.transactions.records import Attempt, Receipt

LARGEST_COUNT: Final = 2**48  # of blocks, nonces or seconds
LARGEST_L1_FEE_WEI: Final = 10**17


@dataclass(frozen=True, slots=True)
class Block:
    number: int
    hash: str
    time_s: int
    base_fee_wei: int
    tx_hashes: frozenset[str]


def head_of(node: Node) -> Block:
    answer = node.ask("eth_getBlockByNumber", "latest", False)
    with malformed_as_outage():
        return _block(answer)


def confirmed_block(node: Node, confirmations: int) -> int:
    """The number of the newest block that is this deep."""
    return max(0, node.number("eth_blockNumber") - confirmations + 1)


def block_at(node: Node, number: int) -> Block | None:
    """None if the node has not got that far."""
    if (answer := node.ask("eth_getBlockByNumber", hex(number), False)) is None:
        return None
    with malformed_as_outage():
        block = _block(answer)
    return block if block.number == number else None


def is_buried(node: Node, head: Block, number: int, depth: int) -> bool:
    """Whether a block that is known to exist is this deep. The head's number alone is not taken for it."""
    top = number + depth - 1
    return top == number or (head.number >= top and block_at(node, top) is not None)


def nonces_used(node: Node, address: str, block: int) -> int:
    answer = node.ask("eth_getTransactionCount", address, hex(block))
    with malformed_as_outage():
        return quantity(answer)


def receipt_of(node: Node, attempt: Attempt) -> Receipt | None:
    """Only one for this attempt, whose block is the chain's at that height and holds it."""
    if (answer := node.ask("eth_getTransactionReceipt", attempt.tx_hash)) is None:
        return None
    with malformed_as_outage():
        if answer["transactionHash"].lower() != attempt.tx_hash or answer["blockHash"] is None:
            return None
        block = block_at(node, quantity(answer["blockNumber"]))
        if block is None or block.hash != answer["blockHash"].lower() or attempt.tx_hash not in block.tx_hashes:
            return None
        ok, logs = bool(quantity(answer["status"], 1)), tuple(_log(entry) for entry in answer["logs"])
        if logs and not ok:
            raise ValueError("a revert leaves no logs")
        gas_wei = quantity(answer["gasUsed"], attempt.gas) * quantity(answer["effectiveGasPrice"], attempt.fees.max_wei)
        l1_wei = quantity(answer.get("l1Fee") or "0x0", LARGEST_L1_FEE_WEI)
        return Receipt(attempt.tx_hash, block.number, block.hash, block.time_s, ok, gas_wei + l1_wei, logs)


def receipt_block_hash(node: Node, tx_hash: str) -> str | None:
    """Where the node says that a transaction is, unchecked."""
    answer = node.ask("eth_getTransactionReceipt", tx_hash)
    with malformed_as_outage():
        return hex_of(answer["blockHash"]) if answer and answer["blockHash"] else None


def quantity(text: str, most: int = LARGEST_COUNT) -> int:
    if not 0 <= (number := int(text, 16)) <= most:
        raise ValueError("out of range")
    return number


def hex_of(text: str) -> str:
    return "0x" + bytes.fromhex(text.removeprefix("0x")).hex()


def _block(answer: Any) -> Block:
    held = frozenset(tx_hash.lower() for tx_hash in answer["transactions"])
    base_fee_wei = quantity(answer["baseFeePerGas"], 2**256)
    return Block(quantity(answer["number"]), hex_of(answer["hash"]), quantity(answer["timestamp"]), base_fee_wei, held)


def _log(entry: Any) -> Log:
    return Log(hex_of(entry["address"]), tuple(hex_of(topic) for topic in entry["topics"]), hex_of(entry["data"]))
