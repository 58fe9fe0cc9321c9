"""Buy a fixed amount on any schedule. It sells only at a stop or a target, if it is given one, and then buys on."""

from collections.abc import Mapping
from math import ceil
from typing import Final

from golem.core import bounds
from golem.core.calendar import DAY_S, FIRST_MONDAY_S, HOUR_S, WEEK_S, YEAR_S, moment
from golem.core.trading.cage.limits import Limits
from golem.core.trading.declarations import Value
from golem.strategies import Buy, Exits, Intent, Schedule, Strategy, View, param, state
from golem.strategies.templates.template import Template

WEEKDAYS: Final = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
UNITS_S: Final = {"hour": HOUR_S, "day": DAY_S, "week": WEEK_S, "month": YEAR_S // 12}


class Dca(Strategy):
    amount = param(50.0, low=1, high=10**9)
    every = param(1, low=1, high=365)
    unit = param("week")
    weekday = param("monday")
    day_of_month = param(1, low=1, high=28)
    hour = param(0, low=0, high=23)
    stop_loss_pct = param(0.0, low=0, high=1)  # 0 is none, here and below
    trailing_stop_pct = param(0.0, low=0, high=1)
    take_profit_pct = param(0.0, low=0, high=100)

    due_s = state(0)

    def on_candle(self, view: View) -> Intent | None:
        if not self.due_s:
            self.due_s = self._slot_after(view.candle.time_s)
        if view.now_s < self.due_s:
            return None
        while self.due_s <= view.now_s:
            for _ in range(self.every):
                self.due_s = self._slot_after(self.due_s)
        # No exit covers a buy that is marked as scheduled, so a plan with an exit makes ordinary buys.
        return Buy(usd=self.amount, scheduled=self.exits == Exits(), reason="planned buy")

    def _slot_after(self, time_s: int) -> int:
        if self.unit == "month":
            slot = moment(time_s).replace(day=self.day_of_month, hour=self.hour, minute=0, second=0)
            if slot.timestamp() <= time_s:
                slot = slot.replace(year=slot.year + slot.month // 12, month=slot.month % 12 + 1)
            return int(slot.timestamp())
        first_s = FIRST_MONDAY_S + WEEKDAYS.index(self.weekday) * DAY_S + self.hour * HOUR_S
        return time_s + UNITS_S[self.unit] - (time_s - first_s) % UNITS_S[self.unit]

    @property
    def exits(self) -> Exits:
        return Exits(self.stop_loss_pct or None, self.trailing_stop_pct or None, self.take_profit_pct or None)

    @property
    def schedule(self) -> Schedule | None:
        return Schedule(self.amount, self.every * UNITS_S[self.unit], self.due_s) if self.due_s else None

    def objection(self) -> str | None:
        if self.unit not in UNITS_S:
            return f"unit must be one of {', '.join(UNITS_S)}"
        return None if self.weekday in WEEKDAYS else f"weekday must be one of {', '.join(WEEKDAYS)}"


def period_s(values: Mapping[str, Value]) -> int:
    return int(values["every"]) * UNITS_S[str(values["unit"])]


def _capital_usd(values: Mapping[str, Value]) -> float:
    return min(bounds.AMOUNT_USD, float(values["amount"]) * ceil(YEAR_S / period_s(values)))


def _limits(values: Mapping[str, Value], capital: float) -> Limits:
    most = 2 * float(values["amount"])
    return Limits(
        max_trade_usd=most,
        max_daily_usd=most * ceil(DAY_S / period_s(values)),
        stop_loss_pct=None,  # a savings plan is meant to buy through a fall
        daily_loss_pct=None,
        max_drawdown_pct=None,
    )


TEMPLATE = Template(Dca, _capital_usd, lambda values: float(values["amount"]), _limits)
