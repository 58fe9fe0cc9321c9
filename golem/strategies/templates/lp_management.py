"""Provide liquidity around the price, follow the price as it moves, and leave if the impermanent loss is too great."""

from typing import Final

from golem.core.calendar import DAY_S
from golem.core.trading.cage.limits import Limits
from golem.core.trading.stakes import TICK_SPACINGS
from golem.strategies import CloseRange, Intent, OpenRange, RangeView, Strategy, View, param, state
from golem.strategies.templates.staking import SMALLEST_USD, Patience, whole_cents, worth_reinvesting
from golem.strategies.templates.template import Template

COMPOUND_SHARE: Final = 0.01  # of the range's worth: with so much in fees, it is reopened where it is
REST_S: Final = DAY_S  # after a range was closed, by it or by the cage


class LpManagement(Strategy):
    range_width_pct = param(0.10, low=0.001, high=0.95, tunable=True)
    rebalance_threshold_pct = param(0.05, low=0.001, high=1, tunable=True)
    fee_tier = param(3_000, low=100, high=10_000)
    compound_fees = param(True)
    max_il_tolerance_pct = param(0.08, low=0.0001, high=1)
    uses = ("liquidity",)

    patience = state(Patience())
    back_s = state(0)  # when it may open a range again
    opened_s = state(0)  # of the range that it last saw, or 0
    fees = state(0.0)  # in that range
    set_aside = state(0.0)  # the fees of earlier ranges, where they are not compounded

    def on_candle(self, view: View) -> Intent | None:
        if view.range_opening or view.range_closing:
            return None
        self._follow(view)
        if (held := view.range) is None:
            return self.patience.ask(self._open(view, "no range is open") if view.now_s >= self.back_s else None, view)
        return self.patience.ask(self._tend(view, held), view)

    def objection(self) -> str | None:
        return None if self.fee_tier in TICK_SPACINGS else "fee_tier must be 100, 500, 3000 or 10000"

    def _follow(self, view: View) -> None:
        opened_s, fees = (view.range.opened_s, view.range.fees) if view.range else (0, 0.0)
        if opened_s != self.opened_s:
            self.patience.granted()
        if self.opened_s and opened_s != self.opened_s:
            self.set_aside += self.fees
            self.back_s = self.back_s if opened_s else view.now_s + REST_S
        self.opened_s, self.fees = opened_s, fees
        if self.compound_fees:
            self.set_aside = 0.0

    def _tend(self, view: View, held: RangeView) -> Intent | None:
        if held.impermanent_loss > self.max_il_tolerance_pct:
            return CloseRange(reason=f"impermanent loss of {held.impermanent_loss:.2%}")
        if abs(moved := view.price / held.entry_price - 1) > self.rebalance_threshold_pct:
            return self._open(view, f"the price moved {moved:+.1%}")
        if self.compound_fees and held.fees >= COMPOUND_SHARE * held.value and worth_reinvesting(held.fees, view):
            return self._open(view, "reinvesting fees")
        return None

    def _open(self, view: View, reason: str) -> Intent | None:
        usd = None if self.compound_fees else whole_cents(view.equity - self.set_aside - self.fees)
        if (view.equity if usd is None else usd) < SMALLEST_USD:
            return None
        return OpenRange(width=self.range_width_pct, fee_tier=self.fee_tier, usd=usd, reason=reason)


TEMPLATE = Template(
    LpManagement,
    capital_usd=lambda values: 1_000,
    smallest_capital_usd=lambda values: 200,
    limits=lambda values, capital: Limits(max_position_usd=5 * capital, max_impermanent_loss_pct=0.10),
)
