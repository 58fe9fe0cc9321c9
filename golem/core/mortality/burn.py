"""How fast a Golem spends its credit, and how long that leaves it."""

from golem.core.calendar import DAY_S, HOUR_S
from golem.core.mortality import costs
from golem.core.state import GolemState

SHORTEST_GAS_SPAN_S = DAY_S  # or a newborn's first transactions would make its rate


def gas_micros_per_hour(state: GolemState) -> float:
    """Over its whole life: gas comes in lumps, between which a smoothed rate would say that there is none."""
    return max(0, state.meter.gas_real) * HOUR_S / max(state.vitality.lived_s, SHORTEST_GAS_SPAN_S)


def burn_micros_per_hour(state: GolemState) -> float:
    upkeep = costs.COMPUTE_MICROS_PER_HOUR + costs.INSURANCE_MICROS_PER_HOUR
    return upkeep + state.meter.inference_per_hour + gas_micros_per_hour(state)


def projected_life_hours(state: GolemState) -> float | None:
    """How long the credit lasts. None where there is no credit to run out."""
    return state.credit.spendable / burn_micros_per_hour(state) if state.credit.funded else None
