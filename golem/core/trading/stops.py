"""Where a position's stops stand, and whether a candle met one."""

from golem.core.candles import Candle
from golem.core.state import Estate
from golem.core.trading.declarations import Exits
from golem.core.trading.positions import SpotPosition


def highest_stop(declared: Exits, caged: float | None, position: SpotPosition) -> tuple[float, str] | None:
    """The highest of the stops that cover a position, and its name."""
    if not position.guarded_units:
        return None
    fall = declared.stop_loss
    if caged is not None and (fall is None or caged < fall):
        fall = caged
    stop = None if fall is None else (position.entry_price * (1 - fall), "stop-loss")
    if declared.trailing_stop is not None:
        trailing = position.peak_price * (1 - declared.trailing_stop)
        if stop is None or trailing > stop[0]:
            return trailing, "trailing stop"
    return stop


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
    if span.high > position.peak_price:
        position.peak_price = span.high
    return None
