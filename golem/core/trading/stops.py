"""Where a position's stops stand, and whether a candle met one."""

from golem.core.candles import Candle
from golem.core.state import Estate
from golem.core.trading.declarations import Exits
from golem.core.trading.positions import SpotPosition


def highest_stop(declared: Exits, caged: float | None, position: SpotPosition) -> tuple[float, str] | None:
    """The highest of the stops that cover a position, and its name."""
    stop = None
    for fall, top, name in (
        (caged, position.entry_price, "stop-loss"),
        (declared.stop_loss, position.entry_price, "stop-loss"),
        (declared.trailing_stop, position.peak_price, "trailing stop"),
    ):
        if fall is not None and (stop is None or top * (1 - fall) > stop[0]):
            stop = (top * (1 - fall), name)
    return stop if position.guarded_units else None


def stop_of(estate: Estate, position: SpotPosition) -> tuple[float, str] | None:
    return highest_stop(estate.strategy.exits, estate.cage.limits.stop_loss_pct, position)


def touched(
    stop: tuple[float, str] | None, gain: float | None, position: SpotPosition, span: Candle
) -> tuple[float, str] | None:
    """The price and name of the exit that was met. If none was, the position's peak moves up.

    Nothing says whether a candle's low came before its high, so the worse order is assumed.
    """
    if stop and span.low <= stop[0] * (1 + 1e-12):  # a low exactly on the stop counts, however floats round
        return min(span.open, stop[0]), stop[1]
    if gain is not None and span.high >= (target := position.entry_price * (1 + gain)) * (1 - 1e-12):
        return max(span.open, target), "take-profit"
    position.peak_price = max(position.peak_price, span.high)
    return None
