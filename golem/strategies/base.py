"""The class that a strategy extends, and the three ways it declares what it holds."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, ClassVar, Final, TypeVar, cast

from golem.core.indicators import Cross, Indicator
from golem.core.trading.declarations import Exits, Parameter, Schedule, Value
from golem.core.trading.intents import Intent
from golem.strategies.view import View

_T = TypeVar("_T")
_V = TypeVar("_V", bool, int, float, str)
_I = TypeVar("_I", bound=Indicator)
USES: Final = ("lending", "liquidity")
# Left in a ported file, these would look like protection and give none.
_NOT_HEEDED: Final = {
    "stoploss": "Write exits = Exits(stop_loss=0.1)",
    "trailing_stop": "Write exits = Exits(trailing_stop=0.05)",
    "trailing_stop_positive": "Compare view.price with view.peak_price in on_candle",
    "startup_candle_count": "Name it warmup",
    "custom_stoploss": "Return Sell() from on_candle",
    "custom_exit": "Return Sell() from on_candle",
    "confirm_trade_entry": "Decide in on_candle",
    "confirm_trade_exit": "Decide in on_candle",
    "stake_amount": "Write Buy(usd=...), or stake = 0.5 in a FrameStrategy for a share of the free cash",
    "custom_stake_amount": "Return Buy(usd=...) from on_candle",
    "adjust_trade_position": "Return another Buy(), or Sell(fraction=0.5), from on_candle",
    "exit_profit_only": "Check view.profit in on_candle before selling",
    "use_exit_signal": "Remove it, and do not set the column exit_long",
    "protections": "Set the cage's limits",
    "can_short": "Golem is long-only, so remove it",
    "populate_buy_trend": "Name it populate_entry_trend, and its column enter_long",
    "populate_sell_trend": "Name it populate_exit_trend, and its column exit_long",
}
_ON_BY_DEFAULT: Final = ("use_exit_signal",)  # these change trades when they are false


@dataclass(frozen=True, slots=True)
class StateSlot:
    initial: object


@dataclass(frozen=True, slots=True)
class IndicatorSlot:
    build: Callable[[Any], Indicator]
    timeframe: str | None


def param(default: _V, *, low: float | None = None, high: float | None = None, tunable: bool = False) -> _V:
    """A setting that the owner changes with --set or a steer. It has the type of its default."""
    if not isinstance(default, bool | int | float | str):
        raise TypeError(f"a parameter is a number, a text or true/false, not {default!r}")
    return cast(_V, Parameter(default, low, high, tunable))


def state(initial: _T) -> _T:
    """Something to remember. It is saved with every commit, and passes to successors."""
    return cast(_T, StateSlot(initial))


def indicator(build: _I | Callable[[Any], _I], *, timeframe: str | None = None) -> _I:
    """An indicator that is fed every closed candle. Give a function of the strategy if it uses a parameter."""
    if isinstance(build, Indicator):
        return cast(_I, IndicatorSlot(lambda _: deepcopy(build), timeframe))
    return cast(_I, IndicatorSlot(build, timeframe))


class Strategy(ABC):
    timeframe: ClassVar[str | None] = None  # None takes the market's own candles
    informative: ClassVar[tuple[str, ...]] = ()  # longer timeframes that it also reads
    hold_ticks: ClassVar[int | None] = None  # how long it typically holds, in candles
    uses: ClassVar[tuple[str, ...]] = ()  # of USES: what it needs rates or a pool for

    parameters: ClassVar[dict[str, Parameter]] = {}
    slots: ClassVar[dict[str, StateSlot | IndicatorSlot]] = {}

    candle_s: int  # the size of its candles, in seconds

    @abstractmethod
    def on_candle(self, view: View) -> Intent | Sequence[Intent] | None:
        """Called for each closed candle, once the indicators have warmed up."""

    @property
    def warmup(self) -> int:
        """Candles to see before the first decision, where that is more than the indicators need."""
        return 0

    @property
    def exits(self) -> Exits:
        return Exits()

    @property
    def schedule(self) -> Schedule | None:
        """Its savings plan, if it has one, so that the owner can be told how long the cash lasts."""
        return None

    def features(self) -> Mapping[str, float]:
        """Values that explain a signal. They are recorded with each entry."""
        return {}

    def objection(self) -> str | None:
        """Why its parameter values do not go together, if they do not."""
        return None

    def __init__(self, values: Mapping[str, Value], candle_s: int) -> None:
        vars(self).update(values, candle_s=candle_s)
        for name, slot in self.slots.items():
            vars(self)[name] = deepcopy(slot.initial) if isinstance(slot, StateSlot) else slot.build(self)

    def __init_subclass__(cls) -> None:
        cls.parameters, cls.slots = dict(cls.parameters), dict(cls.slots)
        for name, value in vars(cls).items():
            if name in ("parameters", "slots", "informative", "uses") or name.startswith("__"):
                continue
            cls.parameters.pop(name, None)
            cls.slots.pop(name, None)
            if isinstance(value, Parameter):
                cls.parameters[name] = value
            elif isinstance(value, StateSlot | IndicatorSlot):
                cls.slots[name] = value
            elif name in _NOT_HEEDED and (not value if name in _ON_BY_DEFAULT else value):
                raise TypeError(f"{name} would do nothing in Golem. {_NOT_HEEDED[name]}. See docs/porting.md")
            elif isinstance(value, list | dict | set | deque | Indicator | Cross) and not name.isupper():
                wrap = "indicator" if isinstance(value, Indicator) else "state"
                raise TypeError(
                    f"{name} is undeclared, and a restart would lose what it holds. "
                    f"Write {name} = {wrap}(...), or name it in capitals if it never changes."
                )
        if not isinstance(cls.uses, tuple) or any(use not in USES for use in cls.uses):
            raise TypeError(f'uses is {cls.uses!r}. Write ("lending",), ("liquidity",) or both in one tuple')
        if "__init__" in vars(cls):
            raise TypeError("a strategy has no __init__. Declare what it holds with param(), state() and indicator().")

    def __setattr__(self, name: str, value: object) -> None:
        if name in self.parameters:
            raise AttributeError(f"{name} is a parameter, which only the owner changes.")
        if not isinstance(self.slots.get(name), StateSlot):
            raise AttributeError(
                f"{name} is undeclared, and a restart would lose it. Add {name} = state(...) to {type(self).__name__}."
            )
        vars(self)[name] = value
