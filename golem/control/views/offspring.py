"""A lineage's replicants and phages, as its owner sees them. It reads SQL, so it works with the stack down."""

from dataclasses import dataclass

from golem.control.inspection import locate
from golem.core.calendar import iso
from golem.core.money import to_usd
from golem.core.offspring.allowance import Allowance
from golem.core.offspring.reports import report_of
from golem.core.offspring.state import Ending, Finding, Phage, Replicant, Report
from golem.store import lineages
from golem.store.database import Database


@dataclass(frozen=True, slots=True)
class ReplicantView:
    parent: str
    number: int
    mutation: str
    variant: str
    born: str
    ticks: int
    ending: Ending | None
    fault: str | None
    report: Report  # so far, while it runs
    insights: list[str]
    cost_usd: float


@dataclass(frozen=True, slots=True)
class PhageView:
    parent: str
    number: int
    entry_id: str
    hypothesis: str
    born: str
    wins: int
    losses: int
    finding: Finding | None
    confidence: tuple[float, float] | None
    cost_usd: float


@dataclass(frozen=True, slots=True)
class Offspring:
    allowance: Allowance
    replicants: list[ReplicantView]
    phages: list[PhageView]


def offspring(database: Database, name: str) -> Offspring:
    """Of every generation of a lineage, or of the one Golem that is named."""
    with database.read() as connection:
        lineage, golem_id = locate(connection, name)
        golems = lineages.generations(connection, lineage.name)
    broods = {each.head.golem_id: each.state.brood for each in golems}
    broods = broods if name == lineage.name else {golem_id: broods[golem_id]}
    candle_s = lineage.charter.market.candle_s
    return Offspring(
        lineage.charter.offspring,
        [_replicant(parent, each, candle_s) for parent, brood in broods.items() for each in brood.replicants],
        [_phage(parent, each) for parent, brood in broods.items() for each in brood.phages],
    )


def _replicant(parent: str, replicant: Replicant, candle_s: int) -> ReplicantView:
    progress = replicant.progress
    return ReplicantView(
        parent=parent,
        number=replicant.number,
        mutation=replicant.mutation.kind,
        variant=replicant.mutation.words,
        born=iso(replicant.born_s),
        ticks=progress.ticks,
        ending=progress.ending,
        fault=progress.fault or None,
        report=replicant.report or report_of(progress, candle_s),
        insights=replicant.insights,
        cost_usd=to_usd(replicant.cost_micros),
    )


def _phage(parent: str, phage: Phage) -> PhageView:
    return PhageView(
        parent=parent,
        number=phage.number,
        entry_id=phage.entry_id,
        hypothesis=phage.hypothesis,
        born=iso(phage.born_s),
        wins=phage.wins,
        losses=phage.losses,
        finding=phage.finding,
        confidence=phage.confidence,
        cost_usd=to_usd(phage.cost_micros),
    )
