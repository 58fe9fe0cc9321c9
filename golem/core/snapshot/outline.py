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
}


def strategy_type(charter: Charter) -> str:
    return "custom" if charter.strategy.sources else _TYPES.get(charter.strategy.name, "custom")


class Mode(StrEnum):
    """What its figures are worth. Those of two modes are never ranked together."""

    LIVE = "live"  # real money
    PAPER = "paper"  # real prices as they came, and no money
    REPLAY = "replay"  # a file's prices, which whoever chose the strategy may have seen
    SYNTHETIC = "synthetic"  # made-up prices


def mode_of(charter: Charter) -> Mode:
    if charter.market.kind.startswith("synthetic"):
        return Mode.SYNTHETIC
    if charter.market.is_replay:
        return Mode.REPLAY
    return Mode.PAPER if charter.network == "paper" else Mode.LIVE
