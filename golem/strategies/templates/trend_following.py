"""Buy into a rise, and leave at the stop, at the target, or when the market has fallen as far as it rose."""

from collections.abc import Mapping

from golem.core.calendar import HOUR_S
from golem.core.trading.cage.limits import Limits
from golem.strategies import Buy, Exits, Intent, Returns, Sell, Strategy, View, indicator, param
from golem.strategies.templates.template import Template


class TrendFollowing(Strategy):
    lookback_period_hours = param(24, low=1, high=720, tunable=True)
    entry_momentum_threshold = param(0.02, low=0.0001, high=1, tunable=True)
    stop_loss_pct = param(0.03, low=0.001, high=1)
    take_profit_pct = param(0.06, low=0.001, high=100)
    max_position_pct = param(0.4, low=0.01, high=1)
    hold_ticks = 48

    momentum = indicator(lambda self: Returns(max(1, self.lookback_period_hours * HOUR_S // self.candle_s)))

    def on_candle(self, view: View) -> Intent | None:
        if view.holding:
            return Sell(reason="momentum reversed") if self.momentum.value < -self.entry_momentum_threshold else None
        if self.momentum.value > self.entry_momentum_threshold:
            return Buy(fraction=self.max_position_pct, reason="momentum")
        return None

    @property
    def exits(self) -> Exits:
        return Exits(stop_loss=self.stop_loss_pct, take_profit=self.take_profit_pct)

    def features(self) -> Mapping[str, float]:
        return {"momentum": self.momentum.value}


TEMPLATE = Template(
    TrendFollowing,
    capital_usd=lambda values: 500,
    smallest_capital_usd=lambda values: 25,
    limits=lambda values, capital: Limits(
        max_position_share=float(values["max_position_pct"]),
        max_trade_usd=capital / 2,
        max_trades_per_day=5,
        max_drawdown_pct=0.10,
    ),
)
