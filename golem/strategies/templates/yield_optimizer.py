"""Split the capital between lending and a range of liquidity, and keep each only while it pays enough."""

from typing import Final

from golem.core.calendar import DAY_S, HOUR_S, WEEK_S, YEAR_S
from golem.core.trading.cage.limits import Limits
from golem.strategies import CloseRange, Intent, OpenRange, RangeView, Strategy, Supply, View, Withdraw, param, state
from golem.strategies.templates.staking import SMALLEST_USD, Patience, toward_share, whole_cents, worth_reinvesting
from golem.strategies.templates.template import Template

APY_MARGIN: Final = 0.25  # of the threshold: it leaves only below the rest of it
TRIAL_S: Final = DAY_S  # nothing quotes a pool's yield, so it is measured over at least this long
POOR_REST_S: Final = WEEK_S  # before a pool that paid too little is tried again
REST_S: Final = DAY_S  # after the cage closed the range


class YieldOptimizer(Strategy):
    min_apy_threshold = param(0.04, low=0, high=10, tunable=True)
    max_allocation_per_protocol = param(0.5, low=0.01, high=1)
    rebalance_check_interval_hours = param(6, low=1, high=720)
    compound_interval_hours = param(24, low=1, high=8_760)
    lp_range_width_pct = param(0.15, low=0.001, high=0.95, tunable=True)
    uses = ("lending", "liquidity")

    lending = state(Patience())
    pooling = state(Patience())
    check_s = state(0)  # when it next compares the yields
    back_s = state(0)  # when it may open a range again
    opened_s = state(0)  # of the range that it last saw, or 0
    fee_share = state(0.0)  # that range's fees over its worth
    trial_s = state(0)  # when the pool's yield was last measured
    earned = state(0.0)  # the fee shares since then, less that of the open range

    def on_candle(self, view: View) -> list[Intent]:
        if view.lending_pending or view.range_opening or view.range_closing:
            return []
        self._follow(view)
        if checks := view.now_s >= self.check_s:
            self.check_s = view.now_s + self.rebalance_check_interval_hours * HOUR_S
        lend = self.lending.ask(self._lend(view, checks), view)
        promised = (lend.usd or 0.0) if isinstance(lend, Supply) else 0.0
        pool = self.pooling.ask(self._pool(view, checks, promised), view)
        return [intent for intent in (lend, pool) if intent]

    @property
    def _floor_apy(self) -> float:
        return self.min_apy_threshold * (1 - APY_MARGIN)

    def _lend(self, view: View, checks: bool) -> Intent | None:
        apy = view.conditions.supply_apy
        if view.conditions.protocol_healthy is False:  # this waits for no check
            return Withdraw(reason="the lending pool is unhealthy") if view.lent else None
        if not checks or apy is None:
            return None
        if view.lent and apy < self._floor_apy:
            return Withdraw(reason=f"lending pays only {apy:.2%}")
        return toward_share(view, self.max_allocation_per_protocol, may_add=apy >= self.min_apy_threshold)

    def _follow(self, view: View) -> None:
        held = view.range
        opened_s = held.opened_s if held else 0
        if opened_s != self.opened_s:
            self.pooling.granted()
            if not self.opened_s:
                self.trial_s, self.earned = opened_s, 0.0
            elif opened_s:
                self.earned += self.fee_share
            else:
                self.back_s = max(self.back_s, view.now_s + REST_S)
        self.opened_s, self.fee_share = opened_s, held.fees / held.value if held and held.value else 0.0

    def _pool(self, view: View, checks: bool, promised_usd: float) -> Intent | None:
        if (held := view.range) is None:
            return self._open(view, promised_usd, "trying the pool") if checks and view.now_s >= self.back_s else None
        if checks and not held.in_range:
            return self._open(view, promised_usd, "the price left the range")
        if checks and (apy := self._measured_apy(view)) is not None and apy < self._floor_apy:
            self.back_s = view.now_s + POOR_REST_S
            return CloseRange(reason=f"the pool's fees come to only {apy:.2%} a year")
        return self._open(view, promised_usd, "reinvesting fees") if self._compounds(view, held) else None

    def _measured_apy(self, view: View) -> float | None:
        """None until a trial is over, which begins the next."""
        if (took_s := view.now_s - self.trial_s) < TRIAL_S:
            return None
        apy = (self.earned + self.fee_share) * YEAR_S / took_s
        self.trial_s, self.earned = view.now_s, -self.fee_share
        return apy

    def _compounds(self, view: View, held: RangeView) -> bool:
        return view.now_s - held.opened_s >= self.compound_interval_hours * HOUR_S and worth_reinvesting(
            held.fees, view
        )

    def _open(self, view: View, promised_usd: float, reason: str) -> Intent | None:
        usd = whole_cents(min(self.max_allocation_per_protocol * view.equity, view.equity - view.lent - promised_usd))
        return OpenRange(width=self.lp_range_width_pct, usd=usd, reason=reason) if usd >= 2 * SMALLEST_USD else None


TEMPLATE = Template(
    YieldOptimizer,
    capital_usd=lambda values: 1_000,
    smallest_capital_usd=lambda values: 4 / float(values["max_allocation_per_protocol"]),
    limits=lambda values, capital: Limits(
        max_position_share=float(values["max_allocation_per_protocol"]),
        max_position_usd=5 * capital,
        max_drawdown_pct=0.05,
        max_impermanent_loss_pct=0.08,
    ),
)
