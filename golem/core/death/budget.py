"""How the money set aside for dying is shared out."""

from golem.core.death.record import DeathBudget
from golem.core.mortality.credit import settle_micros


def death_budget(micros: int, positions: int, killed: bool) -> DeathBudget:
    """A kill is always necrotic: the money comes first, and nothing waits on a model."""
    if killed or micros < 100_000:
        return DeathBudget("necrotic", micros // 2, 0, micros - micros // 2)
    if micros < 1_000_000:
        tier, settle, legacy = "standard", min(settle_micros(positions), micros // 5), micros * 35 // 100
    else:
        tier, settle, legacy = "rich", min(50_000 * positions + 50_000, micros * 15 // 100), micros // 4
    return DeathBudget(tier, settle, micros - settle - legacy, legacy)
