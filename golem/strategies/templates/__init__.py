"""The built-in strategies. To add one, write its file and list it here."""

from typing import Final

from golem.strategies.templates import (
    dca,
    eth_dca,
    lp_management,
    ma_cross,
    market_observer,
    sma_cross,
    stablecoin_yield,
    trend_following,
    yield_optimizer,
)

DEFAULT_TEMPLATE: Final = "sma-cross"
TEMPLATES: Final = {
    "sma-cross": sma_cross.TEMPLATE,
    "ma-cross": ma_cross.TEMPLATE,
    "trend-following": trend_following.TEMPLATE,
    "dca": dca.TEMPLATE,
    "eth-dca": eth_dca.TEMPLATE,
    "market-observer": market_observer.TEMPLATE,
    "stablecoin-yield": stablecoin_yield.TEMPLATE,
    "lp-management": lp_management.TEMPLATE,
    "yield-optimizer": yield_optimizer.TEMPLATE,
}
