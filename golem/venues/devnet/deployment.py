"""What was put on a devnet, and the prices that it can stand at. Reading one imports nothing heavy."""

from dataclasses import dataclass
from typing import Final

from golem.core.chain.terms import Network
from golem.core.errors import BadInput

USUAL_PRICE: Final = 2_000.0
LOWEST_PRICE: Final = 1e-6  # the feed has eight decimals
HIGHEST_PRICE: Final = 1e9


@dataclass(frozen=True, slots=True)
class Deployment:
    network: Network
    tide: str  # the contract that moves the price
    pools: dict[int, str]  # by fee tier, in parts per million
    a_usdc: str  # Aave's receipt for USDC, which also holds what is not lent out
    price: float  # at the start

    @property
    def usdc_first(self) -> bool:
        """Whether USDC is the pools' token0."""
        return int(self.network.contracts.usdc, 16) < int(self.network.contracts.weth, 16)


def check_price(price: float, place: str = "The price") -> None:
    if not LOWEST_PRICE <= price <= HIGHEST_PRICE:
        raise BadInput(
            f"{place} is {price:g}, and a devnet's must be from {LOWEST_PRICE:f} to {HIGHEST_PRICE:,.0f}. "
            "Rehearse on another coin's candles."
        )
