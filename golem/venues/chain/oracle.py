"""The checks that an entry passes before it is signed. An exit answers to none of them."""

from functools import lru_cache
from typing import Final

from golem.core.chain.terms import Contracts
from golem.core.errors import VenueUnavailable
from golem.core.money import figure
from golem.venues.chain.abi import call
from golem.venues.chain.desk import Refusal
from golem.venues.chain.node import Node

OLDEST_PRICE_S: Final = 1_800
SEQUENCER_GRACE_S: Final = 3_600
WIDEST_GAP: Final = 0.02  # between a pool's price and the oracle's, or the market's
_ROUND: Final = ("uint80", "int256", "uint256", "uint256", "uint80")


def trusted_price(node: Node, contracts: Contracts, now_s: int) -> float:
    """Chainlink's, if the chain is fit to trade on. `now_s` is the chain's time."""
    if contracts.sequencer_feed:
        _, is_down, since_s, _, _ = node.read(call(contracts.sequencer_feed, "latestRoundData()"), _ROUND)
        if is_down or not since_s:
            raise Refusal("the chain's sequencer is down")
        if now_s - since_s < SEQUENCER_GRACE_S:
            raise Refusal("the chain's sequencer came back less than an hour ago")
    _, answer, _, updated_s, _ = node.read(call(contracts.eth_usd_feed, "latestRoundData()"), _ROUND)
    if answer <= 0:
        raise Refusal("the oracle has no price")
    if now_s - updated_s >= OLDEST_PRICE_S:
        raise Refusal("the oracle's price is stale")
    return float(answer / 10 ** _decimals(node, contracts.eth_usd_feed))


def feed_price(node: Node, contracts: Contracts) -> float:
    """However old."""
    answer = node.read(call(contracts.eth_usd_feed, "latestRoundData()"), _ROUND)[1]
    if answer <= 0:
        raise VenueUnavailable("the oracle has no price")
    return float(answer / 10 ** _decimals(node, contracts.eth_usd_feed))


def check_near(price: float, references: dict[str, float]) -> None:
    """The oracle comes through the same node as the pool's price, so the market's own is compared too."""
    for source, reference in references.items():
        if abs(price / reference - 1) > WIDEST_GAP:
            raise Refusal(f"the pool's price, {figure(price)}, is over 2% from the {source}'s, {figure(reference)}")


@lru_cache(64)
def _decimals(node: Node, feed: str) -> int:
    return int(node.read(call(feed, "decimals()"), ["uint8"])[0])
