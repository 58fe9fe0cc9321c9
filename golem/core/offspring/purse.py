"""Paying for offspring. A budget leaves the parent's credit whole at the birth, and what is left of it comes back."""

from golem.core.life import Life
from golem.core.mortality.vitality import Phase
from golem.core.offspring.state import PHAGES as PHAGES
from golem.core.offspring.state import REPLICANTS as REPLICANTS


def may_spawn(life: Life, micros: int) -> bool:
    state = life.state
    affordable = not life.charter.mortality.metered or micros < state.credit.spendable
    return affordable and state.vitality.phase >= Phase.STABLE


def grant(life: Life, cost: str, micros: int) -> None:
    if life.charter.mortality.metered:
        taken = life.state.credit.draw_evenly(micros)
        assert taken == micros, "offspring were spawned on credit that was not there"
    life.state.meter.add(cost, micros)


def take_back(life: Life, cost: str, micros: int) -> None:
    if life.charter.mortality.metered:
        life.state.credit.restore(micros)
    life.state.meter.add(cost, -micros)
