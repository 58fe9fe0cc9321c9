"""Watch for a rise that is steady enough to stand out from noise, and say so. It trades only if told to."""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field
from math import sqrt
from statistics import NormalDist

from golem.core.calendar import HOUR_S
from golem.core.trading.cage.limits import Limits
from golem.strategies import Alert, Buy, Candle, Indicator, Intent, Sell, Strategy, View, indicator, param, state
from golem.strategies.templates.template import Template

TRADE_FRACTION = 0.15  # of the cash: inside the cage's fifth of the capital, with room for gains


@dataclass(slots=True)
class RiseConfidence(Indicator):
    """The recent returns' sum over its standard error, as a normal probability. 0.5 is no trend."""

    previous: float | None = None
    returns: deque[float] = field(default_factory=deque)
    total: float = 0.0
    squares: float = 0.0

    @property
    def warmup(self) -> int:
        return self.period + 1

    def update(self, candle: Candle) -> None:
        if self.previous is not None:
            self.returns.append(newest := candle.close / self.previous - 1)
            oldest = self.returns.popleft() if len(self.returns) > self.period else 0.0
            self.total += newest - oldest
            self.squares += newest * newest - oldest * oldest
        self.previous = candle.close
        self.value = NormalDist().cdf(self.total / sqrt(self.squares)) if self.squares > 1e-15 else 0.5


class MarketObserver(Strategy):
    observation_period_hours = param(48, low=1, high=168, tunable=True)
    min_trade_confidence = param(0.8, low=0.5, high=0.999, tunable=True)
    max_gas_as_pct_of_trade = param(0.02, low=0, high=1)
    alert_on_opportunity = param(True)
    auto_trade = param(False)

    confidence = indicator(lambda self: RiseConfidence(max(2, self.observation_period_hours * HOUR_S // self.candle_s)))
    in_opportunity = state(False)

    def on_candle(self, view: View) -> list[Intent] | None:
        if self.confidence.value < 0.5 and self.in_opportunity:
            self.in_opportunity = False
            return [Sell(reason="the rise has faded")] if view.holding else None
        if self.confidence.value < self.min_trade_confidence or self.in_opportunity:
            return None
        self.in_opportunity = True
        intents: list[Intent] = []
        if self.alert_on_opportunity:
            hours = self.observation_period_hours
            intents.append(Alert(f"A steady rise over {hours} hours, at confidence {self.confidence.value:.2f}."))
        gas_allowance = self.max_gas_as_pct_of_trade * TRADE_FRACTION * view.cash
        if self.auto_trade and (view.conditions.swap_gas_usd or 0) <= gas_allowance:
            intents.append(Buy(fraction=TRADE_FRACTION, reason="a steady rise"))
        return intents

    def features(self) -> Mapping[str, float]:
        return {"confidence": self.confidence.value}


TEMPLATE = Template(
    MarketObserver,
    capital_usd=lambda values: 10,
    smallest_capital_usd=lambda values: 0,
    limits=lambda values, capital: Limits(max_trade_usd=capital / 5, max_trades_per_day=1, max_drawdown_pct=0.05),
)
