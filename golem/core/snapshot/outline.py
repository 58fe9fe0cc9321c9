"""What kind of Golem it is, in words that do not say which strategy or market."""

from enum import StrEnum
from typing import Final

from golem.core.charter import Charter

_TYPES: Final = {
    "dca": "accumulation",
    "eth-dca": "accumulation",
    "ma-cross": "trend",
    "sma-cross": "trend",
    "trend-following": "trend",
    "market-observer": "observer",
    "stablecoin-yield": "yield",
    "lp-management": "liquidity",
    "yield-optimizer": "yield",
}


def strategy_type(charter: Charter) -> str:
    return "custom" if charter.strategy.sources else _TYPES.get(charter.strategy.name, "custom")


class Mode(StrEnum):
    """What its figures are worth. Those of two modes are never ranked together."""

    LIVE = "live"  # real money
    PAPER = "paper"  # real prices as they came, and no money
    TESTNET = "testnet"  # a public chain whose tokens are worth nothing
    DEVNET = "devnet"  # a local chain, whose price follows whatever its owner chose
    REPLAY = "replay"  # a file's prices, which whoever chose the strategy may have seen
    SYNTHETIC = "synthetic"  # made-up prices


def mode_of(charter: Charter) -> Mode:
    if charter.chain and not (network := charter.chain.network).real_money:
        return Mode.DEVNET if network.genesis else Mode.TESTNET
    if charter.chain:
        return Mode.LIVE
    if charter.market.kind.startswith("synthetic"):
        return Mode.SYNTHETIC
    return Mode.REPLAY if charter.market.is_replay else Mode.PAPER
