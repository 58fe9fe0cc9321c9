"""The causal graph: a view of the causal links on the ladder."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Final

from golem.core.mind.entries import Entry, EntryType
from golem.core.mind.features import OUTCOMES

MOST_HOPS: Final = 3
# The feature that measures a domain's outcome, by which one edge leads on to another.
_MEASURED_BY: Final = {"price_direction": "ret_1", "volatility_regime": "price_delta", "gas_pattern": "gas_spike"}


@dataclass(frozen=True, slots=True)
class Edge:
    rule_id: str
    feature: str
    op: str
    value: int | float | str
    domain: str
    outcome: str
    lag: int
    hit_rate: float | None  # over its trials, which are the candles on which it differed from the default
    trials: int
    status: str

    def leads_to(self, other: "Edge") -> bool:
        side = ">" if self.outcome == OUTCOMES[self.domain][1] else "<"
        return (_MEASURED_BY.get(self.domain), side) == (other.feature, other.op)


def edges_of(entries: Iterable[Entry]) -> list[Edge]:
    """One for each clause of a link."""
    edges = []
    for entry in entries:
        if entry.rule and entry.type is EntryType.CAUSAL_LINK and entry.status.is_on_ladder:
            effect, trials = entry.rule.effect, entry.evidence.trials
            hit_rate = (trials + entry.evidence.gain) / (2 * trials) if trials else None
            claim = entry.domain, effect.outcome or "", effect.lag or 0, hit_rate, trials, entry.status.value
            edges += [Edge(entry.id, clause.feature, clause.op, clause.value, *claim) for clause in entry.rule.when]
    return edges


def nodes_of(edges: Iterable[Edge]) -> set[str]:
    return {node for edge in edges for node in (edge.feature, edge.domain)}


def walks_of(edges: Sequence[Edge], most: int) -> list[tuple[Edge, ...]]:
    """Chains of two or more different links, shortest first."""
    found: list[tuple[Edge, ...]] = []
    walks: list[tuple[Edge, ...]] = [(edge,) for edge in edges]
    for _ in range(MOST_HOPS - 1):
        walks = [
            (*walk, edge)
            for walk in walks
            for edge in edges
            if walk[-1].leads_to(edge) and all(edge.rule_id != step.rule_id for step in walk)
        ][:most]
        found += walks
    return found[:most]
