"""The built-in strategies. To add one, write its file and list it here."""

from typing import Final

from golem.strategies.templates import dca, eth_dca, ma_cross, market_observer, sma_cross, trend_following

DEFAULT_TEMPLATE: Final = "sma-cross"
TEMPLATES: Final = {
    "sma-cross": sma_cross.TEMPLATE,
    "ma-cross": ma_cross.TEMPLATE,
    "trend-following": trend_following.TEMPLATE,
    "dca": dca.TEMPLATE,
    "eth-dca": eth_dca.TEMPLATE,
    "market-observer": market_observer.TEMPLATE,
}
