"""A Golem's offspring in figures, for its snapshot and its lineage's result."""

from collections.abc import Sequence
from dataclasses import dataclass

from golem.core.money import to_usd
from golem.core.offspring.state import PHAGES, REPLICANTS, Advice, Finding
from golem.core.state import GolemState
from golem.core.visibility import Owner


@dataclass(frozen=True, slots=True)
class Tally:
    """A cost includes the whole budgets of those that are still running."""

    running: Owner[int]
    outcomes: Owner[dict[str, int]]
    cost_usdc: Owner[float]


def replicant_tally(states: Sequence[GolemState]) -> Tally:
    outcomes = {advice.value: sum(state.brood.advice.get(advice, 0) for state in states) for advice in Advice}
    return Tally(len(states[-1].brood.running), outcomes, _cost(states, REPLICANTS))


def phage_tally(states: Sequence[GolemState]) -> Tally:
    outcomes = {found.value: sum(state.brood.findings.get(found, 0) for state in states) for found in Finding}
    running = sum(phage.finding is None for phage in states[-1].brood.phages)
    return Tally(running, outcomes, _cost(states, PHAGES))


def _cost(states: Sequence[GolemState], cost: str) -> float:
    return to_usd(sum(state.meter.spent.get(cost, 0) for state in states))
