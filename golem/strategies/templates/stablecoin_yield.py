"""Lend part of the cash while the rate is good, and take it back when the rate falls or the pool runs dry."""

from collections.abc import Mapping
from typing import Final

from golem.core.trading.cage.limits import Limits
from golem.strategies import Intent, Strategy, View, Withdraw, param, state
from golem.strategies.templates.staking import REENTRY_S, Patience, toward_share
from golem.strategies.templates.template import Template

UTILIZATION_MARGIN: Final = 0.05


class StablecoinYield(Strategy):
    min_supply_apy = param(0.03, low=0, high=1, tunable=True)
    max_utilization = param(0.85, low=0.01, high=1)
    rebalance_threshold_apy = param(0.01, low=0, high=1, tunable=True)
    max_allocation_per_protocol = param(0.6, low=0.01, high=1)
    uses = ("lending",)

    patience = state(Patience())
    back_s = state(0)  # when it may lend again
    rate = state(0.0)

    def on_candle(self, view: View) -> Intent | None:
        now = view.conditions
        self.rate = now.supply_apy or 0.0
        if view.lending_pending:
            return None
        if view.lent and (why := self._reason_to_leave(view)):
            self.back_s = view.now_s + REENTRY_S
            return Withdraw(reason=why)
        pays = now.supply_apy is not None and now.supply_apy >= self.min_supply_apy
        safe = now.protocol_healthy is not False and (now.utilization or 0) <= self.max_utilization
        may_add = pays and safe and view.now_s >= self.back_s
        return self.patience.ask(toward_share(view, self.max_allocation_per_protocol, may_add), view)

    def features(self) -> Mapping[str, float]:
        return {"supply_apy": self.rate}

    def _reason_to_leave(self, view: View) -> str | None:
        now = view.conditions
        if now.protocol_healthy is False:
            return "the lending pool is unhealthy"
        if now.utilization is not None and now.utilization > self.max_utilization + UTILIZATION_MARGIN:
            return f"{now.utilization:.0%} of the pool is lent out"
        if now.supply_apy is not None and now.supply_apy < self.min_supply_apy - self.rebalance_threshold_apy:
            return f"lending pays only {now.supply_apy:.2%}"
        return None


TEMPLATE = Template(
    StablecoinYield,
    capital_usd=lambda values: 500,
    smallest_capital_usd=lambda values: 2 / float(values["max_allocation_per_protocol"]),
    limits=lambda values, capital: Limits(
        max_position_share=float(values["max_allocation_per_protocol"]),
        max_position_usd=20 * capital,
        max_drawdown_pct=0.02,
    ),
)
