"""Mining, and holding the price of gas where Base's is."""

from typing import Final

from golem.venues.chain.node import Node
from golem.venues.chain.transactions.reading import head_of

BASE_FEE_WEI: Final = 10**7  # 0.01 gwei
TIP_WEI: Final = 10**6
_LOWEST_HEAD_WEI: Final = BASE_FEE_WEI * 6 // 10


def hold_base_fee(node: Node) -> None:
    """anvil has no floor, and takes an eighth off at every idle block. A spike is left to pass by itself."""
    if node.number("eth_gasPrice") < BASE_FEE_WEI:
        restore_base_fee(node)


def restore_base_fee(node: Node) -> None:
    """No chain's fee leaps from one block to the next, and a transaction priced by the head would never be mined."""
    node.ask("anvil_setNextBlockBaseFeePerGas", hex(BASE_FEE_WEI))
    if head_of(node).base_fee_wei < _LOWEST_HEAD_WEI and node.ask("anvil_getAutomine"):
        node.ask("evm_mine")
        node.ask("anvil_setNextBlockBaseFeePerGas", hex(BASE_FEE_WEI))


def mine(node: Node, blocks: int = 1) -> None:
    for _ in range(blocks):
        node.ask("evm_mine")
        hold_base_fee(node)
