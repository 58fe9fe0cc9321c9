"""The gate: how much thought a tick calls for, and how much of it can be had."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Final

from golem.core.heartbeat.probes.probe import Firing
from golem.core.mortality.costs import CapState
from golem.core.mortality.vitality import CONDUCT, Phase
from golem.core.tiers import Severity, Tier

_CAP_CEILINGS: Final = {
    CapState.NORMAL: Tier.T3,
    CapState.WARNING: Tier.T2,
    CapState.SOFT_CAP: Tier.T0,
    CapState.HARD_CAP: Tier.T0,
}


@dataclass(frozen=True, slots=True)
class Escalation:
    tier: Tier
    reason: str


ALL_CLEAR: Final = Escalation(Tier.T0, "all_clear")
CACHE_HIT: Final = Escalation(Tier.T0, "cache_hit")


def escalate(
    firings: Sequence[Firing],
    steered: bool,
    phase: Phase,
    cap: CapState,
    affordable_micros: int,
    prices_micros: Mapping[Tier, int],
) -> Escalation:
    """The reason names the last thing that set the tier."""
    if not (steered or firings):
        return ALL_CLEAR
    if steered:
        tier, reason = Tier.T2, "steer"
    elif any(firing.severity is Severity.HIGH for firing in firings):
        tier, reason = Tier.T2, "high_probe"
    else:
        tier, reason = Tier.T1, "low_probe"
    if tier > CONDUCT[phase].tier_ceiling:
        tier, reason = CONDUCT[phase].tier_ceiling, "conservation_mode"
    if tier > _CAP_CEILINGS[cap]:
        tier, reason = _CAP_CEILINGS[cap], "cost_cap"
    while tier and prices_micros[tier] > affordable_micros:
        tier, reason = Tier(tier - 1), "cost_cap"
    return Escalation(tier, reason)
