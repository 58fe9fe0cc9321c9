"""Buy a fixed amount every Monday at 14:00 UTC, and never sell."""

from collections.abc import Mapping

from golem.core.calendar import FIRST_MONDAY_S, HOUR_S, WEEK_S
from golem.core.money import to_micros, to_usd
from golem.core.mortality.costs import accumulating_capital_micros
from golem.core.trading.cage.limits import Limits
from golem.core.trading.declarations import Value
from golem.strategies import Buy, Intent, Schedule, Strategy, View, param, state
from golem.strategies.templates.template import Template


def next_buy_after(time_s: int) -> int:
    return time_s + WEEK_S - (time_s - FIRST_MONDAY_S - 14 * HOUR_S) % WEEK_S


class EthDca(Strategy):
    weekly_amount = param(50.0, low=1, high=10**9)
    slippage_tolerance = param(0.005, low=0.0001, high=0.1)
    max_gas_gwei = param(5.0, low=0)

    due_s = state(0)

    def on_candle(self, view: View) -> Intent | None:
        if not self.due_s:
            self.due_s = next_buy_after(view.candle.time_s)
        if view.now_s < self.due_s or (view.conditions.gas_gwei or 0) > self.max_gas_gwei:
            return None
        self.due_s = next_buy_after(view.now_s)
        return Buy(usd=self.weekly_amount, scheduled=True, reason="weekly buy")

    @property
    def schedule(self) -> Schedule | None:
        return Schedule(self.weekly_amount, WEEK_S, self.due_s) if self.due_s else None


def _capital_usd(values: Mapping[str, Value]) -> float:
    return max(200, to_usd(accumulating_capital_micros(to_micros(float(values["weekly_amount"])), 7)))


def _limits(values: Mapping[str, Value], capital: float) -> Limits:
    most = 2 * float(values["weekly_amount"])
    return Limits(max_trade_usd=most, max_daily_usd=most, max_slippage_pct=float(values["slippage_tolerance"]))


TEMPLATE = Template(EthDca, _capital_usd, lambda values: float(values["weekly_amount"]), _limits)
