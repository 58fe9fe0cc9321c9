"""The variants that a strategy has. None of the owner's code runs here, so a bad one cannot hold up a tick."""

from golem.core.errors import BadInput
from golem.core.life import Life
from golem.core.mind import parameters
from golem.core.mind.rules import PARAMETER_LEEWAY
from golem.core.offspring.state import Mutation


def mutations_of(life: Life) -> list[Mutation]:
    """Each tunable a fifth lower and higher, which a rule could follow, and the other templates. No exact copy."""
    tweaks = [
        Mutation(name, value)
        for step in (-parameters.PROBE_STEP, parameters.PROBE_STEP)
        for name, owners in parameters.tunables(life).items()
        if _is_variant(life, name, owners, value := _stepped(owners, step))
    ]
    swaps = [Mutation(name) for name in life.charter.offspring.models]
    return [*tweaks[:1], *swaps[:1], *tweaks[1:], *swaps[1:]]  # so that a small budget tries both kinds


def next_mutation(life: Life) -> Mutation | None:
    """The least tried of those that are not running, and have never raised or hung."""
    brood = life.state.brood
    barred = {*brood.faulty, *(replicant.mutation.words for replicant in brood.running)}
    free = [mutation for mutation in mutations_of(life) if mutation.words not in barred]
    return min(free, key=lambda mutation: brood.tried.get(mutation.words, 0), default=None)


def _stepped(value: int | float, step: float) -> int | float:
    return round(value * (1 + step)) if isinstance(value, int) else float(f"{value * (1 + step):.4g}")


def _is_variant(life: Life, name: str, owners: float, value: float) -> bool:
    try:
        life.charter.strategy.parameters[name].accept(name, value)
    except BadInput:
        return False
    in_force = life.state.estate.strategy.in_force[name]
    return value not in (owners, in_force) and abs(value - owners) <= PARAMETER_LEEWAY * abs(owners)
