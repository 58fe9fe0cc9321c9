"""The class that a data-frame strategy extends. Nothing here loads pandas."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from inspect import isfunction
from typing import Any, ClassVar, Final, TypeVar

from golem.core.trading.declarations import Parameter
from golem.core.trading.intents import Buy, Intent, Sell
from golem.strategies.base import Strategy
from golem.strategies.roi import Roi
from golem.strategies.view import View

_F = TypeVar("_F", bound=Callable[..., Any])
HOOKS: Final = ("populate_indicators", "populate_entry_trend", "populate_exit_trend")


@dataclass(frozen=True, slots=True)
class LongerHook:
    timeframe: str
    warmup: int


def on_timeframe(timeframe: str, *, warmup: int = 1) -> Callable[[_F], _F]:
    """Marks a method that adds columns to longer candles. Its `rsi` reaches the main frame as `rsi_4h`."""
    if not isinstance(timeframe, str):
        raise TypeError('on_timeframe needs a timeframe, as in @on_timeframe("4h")')

    def mark(method: _F) -> _F:
        vars(method)["timeframes"] = (*getattr(method, "timeframes", ()), LongerHook(timeframe, warmup))
        return method

    return mark


class FrameStrategy(Strategy):
    """Its populate methods take a frame of closed candles and add columns. `view.row` is the newest row."""

    minimal_roi: ClassVar[Roi | None] = None
    stake: ClassVar[float] = 1.0  # the share of the free cash that an entry spends
    longer_hooks: ClassVar[tuple[tuple[str, LongerHook], ...]] = ()

    def on_candle(self, view: View) -> Intent | Sequence[Intent] | None:
        """Trade on the columns `enter_long` and `exit_long`. On a candle that has both, neither counts."""
        row = view.row
        enters, leaves = row.get("enter_long") == 1, row.get("exit_long") == 1
        if not view.holding:
            return Buy(fraction=self.stake, reason=_tag(row.get("enter_tag"))) if enters and not leaves else None
        if leaves and not enters:
            return Sell(reason=_tag(row.get("exit_tag")))
        return Sell(reason="roi") if self.minimal_roi and self.minimal_roi.reached(view) else None

    def __init_subclass__(cls) -> None:
        own = {name: value for name, value in vars(cls).items() if not isinstance(value, Parameter)}
        if not isinstance(own.get("minimal_roi"), Roi | property | None):
            raise TypeError("minimal_roi must be a Roi. Write minimal_roi = Roi({0: 0.04, 120: 0.01})")
        super().__init_subclass__()
        names = dict.fromkeys(name for parent in reversed(cls.__mro__) for name in vars(parent))
        methods = {name: method for name in names if isfunction(method := getattr(cls, name, None))}
        cls.longer_hooks = tuple(
            (name, hook) for name, method in methods.items() for hook in vars(method).get("timeframes", ())
        )


def _tag(cell: object) -> str:
    return cell if isinstance(cell, str) and cell else "signal"
