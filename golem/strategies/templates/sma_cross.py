"""Buy with all the cash when the fast average rises above the slow one, and sell when it falls below."""

from collections.abc import Mapping

from golem.core.trading.cage.limits import Limits
from golem.strategies import SMA, Buy, Cross, Exits, Indicator, Intent, Sell, Strategy, View, indicator, param, state
from golem.strategies.templates.template import Template


class SmaCross(Strategy):
    fast = param(20, low=1, high=5_000, tunable=True)
    slow = param(50, low=2, high=10_000, tunable=True)
    stop_loss_pct = param(0.10, low=0.001, high=1)
    hold_ticks = 48

    fast_average: Indicator = indicator(lambda self: SMA(self.fast))
    slow_average: Indicator = indicator(lambda self: SMA(self.slow))
    cross = state(Cross())

    def on_candle(self, view: View) -> Intent | None:
        crossed = self.cross.update(self.fast_average.value, self.slow_average.value)
        if crossed > 0 and not view.holding:
            return Buy(reason="cross up")
        return Sell(reason="cross down") if crossed < 0 else None

    @property
    def exits(self) -> Exits:
        return Exits(stop_loss=self.stop_loss_pct)

    def features(self) -> Mapping[str, float]:
        return {"fast": self.fast_average.value, "slow": self.slow_average.value}

    def objection(self) -> str | None:
        return f"fast ({self.fast}) must be below slow ({self.slow})" if self.fast >= self.slow else None


TEMPLATE = Template(
    SmaCross,
    capital_usd=lambda values: 10_000,
    smallest_capital_usd=lambda values: 0,
    limits=lambda values, capital: Limits(max_daily_navs=None, max_rebalances_per_day=None, min_rebalance_hours=None),
)
