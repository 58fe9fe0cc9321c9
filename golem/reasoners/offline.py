"""The offline reasoner: deterministic, with no model and no network. Its prices are metered, never paid."""

from collections.abc import Mapping, Sequence
from typing import Final

from golem.core.death.testament import Testament
from golem.core.heartbeat.probes.probe import Firing
from golem.core.heartbeat.regime import Regime
from golem.core.money import dollars
from golem.core.ports import Thought
from golem.core.tiers import Tier

PRICES_MICROS: Final = {Tier.T0: 0, Tier.T1: 2_000, Tier.T2: 30_000, Tier.T3: 150_000}
LIFE_REVIEW_MICROS: Final = 250_000


class OfflineReasoner:
    prices_micros: Mapping[Tier, int] = PRICES_MICROS

    def review_tick(self, tier: Tier, firings: Sequence[Firing], regime: Regime) -> Thought:
        noticed = "; ".join([firing.detail for firing in firings]) or "the owner has steered"
        return Thought(f"In a {regime.label} market, {noticed}.", PRICES_MICROS[tier])

    def review_life(self, draft: Testament, budget_tier: str, budget_micros: int) -> Thought:
        life = draft.lifetime
        text = (
            f"In {life.ticks:,} ticks the capital {'gained' if life.pnl_usd >= 0 else 'lost'} "
            f"{dollars(abs(life.pnl_usd))} in my care, and living cost {dollars(life.credit_spent_usd)} of credit."
        )
        if budget_tier == "rich" and budget_micros >= LIFE_REVIEW_MICROS:
            return Thought(text, LIFE_REVIEW_MICROS)
        return Thought(text, min(2, budget_micros // PRICES_MICROS[Tier.T1]) * PRICES_MICROS[Tier.T1])
