"""The rest of the market: it moves the devnet's clock, pools and price feed."""

from fractions import Fraction
from math import isqrt
from typing import Final

from golem.core.errors import BadInput
from golem.venues.chain.node import Node
from golem.venues.devnet.deployment import Deployment, check_price
from golem.venues.devnet.stagehand import Stagehand

DEPTH_MICROS: Final = 450_000_000 * 10**6  # each pool's virtual reserve of USDC
FEED_DECIMALS: Final = 8


class Tide:
    def __init__(self, node: Node, deployment: Deployment) -> None:
        self._node = node
        self._deployment = deployment

    def move(self, price: float, elapsed_s: int = 0, oracle: bool = True) -> None:
        """One transaction, which is mined when this returns. Where automine is off, it leads a block of its own."""
        check_price(price)
        if elapsed_s < 0:
            raise BadInput(f"The devnet's clock cannot go back {-elapsed_s} s.")
        if elapsed_s:
            self._node.ask("evm_increaseTime", int(elapsed_s))
        root = sqrt_price_x96(price, self._deployment.usdc_first)
        liquidity = (DEPTH_MICROS << 96) // sqrt_price_x96(price, usdc_first=False)
        answer = feed_answer(price) if oracle else 0
        Stagehand(self._node).do(self._deployment.tide, "move(uint160,uint128,int256)", root, liquidity, answer)


def sqrt_price_x96(price: float, usdc_first: bool) -> int:
    micros_per_unit = Fraction(price) * 10**6 / 10**18
    return isqrt(int((1 / micros_per_unit if usdc_first else micros_per_unit) * 2**192))


def feed_answer(price: float) -> int:
    return round(Fraction(price) * Fraction(10) ** FEED_DECIMALS)
