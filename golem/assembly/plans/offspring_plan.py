"""Settling what a manifest lets a Golem spawn."""

from golem.assembly.manifest import Manifest
from golem.core.charter import MarketChoice, StrategyChoice
from golem.core.errors import BadInput
from golem.core.money import dollars, to_micros, to_usd
from golem.core.offspring.allowance import Allowance
from golem.core.offspring.replicants import BUDGET_MICROS, LONGEST_LIVE_HISTORY
from golem.strategies.templates import TEMPLATES

# Each template that a replicant may swap to, with those that it would only be a copy of.
_MODELS = {"trend-following": ("trend-following",), "sma-cross": ("sma-cross", "ma-cross")}


def plan_offspring(manifest: Manifest, strategy: StrategyChoice, market: MarketChoice, reach: int) -> Allowance:
    phages = manifest.phages_per_day, manifest.phage_ticks, to_micros(manifest.phage_budget_usd)
    budget = to_micros(manifest.replication_budget_usd)
    if not manifest.allow_replication:
        if budget:
            raise BadInput("replication_budget_usd does nothing without allow_replication = true.")
        return Allowance(*phages)
    if manifest.plain or manifest.learning == "off":
        raise BadInput("With no learning, nobody would read a replicant's report. Drop allow_replication, or learn.")
    if strategy.uses:
        raise BadInput(f"A replicant cannot lend or pool, as {strategy.name} does. Drop allow_replication.")
    if budget < BUDGET_MICROS:
        least = dollars(to_usd(BUDGET_MICROS + 4_999))
        raise BadInput(
            f"allow_replication needs a replication_budget_usd of {least} or more, to pay for one replicant."
        )
    if not market.is_replay and reach > LONGEST_LIVE_HISTORY:
        raise BadInput(
            f"{strategy.name} reads {reach:,} past candles, and a live replicant can have {LONGEST_LIVE_HISTORY:,}. "
            "Drop allow_replication, or try it in a backtest."
        )
    models = {
        name: {key: parameter.default for key, parameter in TEMPLATES[name].kind.parameters.items()}
        for name, alike in _MODELS.items()
        if strategy.name not in alike
    }
    return Allowance(*phages, budget, manifest.replication_credit_fraction, models)
