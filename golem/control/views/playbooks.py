"""A Golem's playbook, and its revisions, as they stand in SQL."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Final

from golem.control.inspection import locate
from golem.core.calendar import iso
from golem.core.errors import BadInput
from golem.core.mind import playbook as acting
from golem.core.mind.entries import Entry
from golem.core.mind.grimoire import Grimoire
from golem.core.mind.ladder import Status
from golem.core.mind.records import Revision
from golem.core.mind.rules import Kind
from golem.core.money import to_usd
from golem.core.snapshot import graph
from golem.core.snapshot.thinking import learns
from golem.core.trading.cage.limits import Limits
from golem.core.trading.declarations import Value
from golem.core.trading.positions import Trade
from golem.store import lineages, memories, records
from golem.store.database import Database

REFUTED_SHOWN: Final = 20
WALKS_SHOWN: Final = 20


@dataclass(frozen=True, slots=True)
class Mandate:
    strategy: str
    parameters: dict[str, Value]
    market: str
    limits: Limits
    risk_scale: float
    buying: bool


@dataclass(frozen=True, slots=True)
class Listed:
    """A rule, with its record."""

    id: str
    sentence: str
    rule: dict[str, object]
    status: str
    standing: str | None  # "acted", "advice", "on trial" or "disabled"; None off the ladder
    owners_word: str | None
    trials: int
    evidence: float
    gain: float  # over those trials: dollars, or for a forecast hits less misses
    attribution_usd: float
    confidence: float
    provenance: str
    source: str
    source_golem: str
    note: str
    is_forecast: bool
    too_frequent: bool


@dataclass(frozen=True, slots=True)
class RegimeResult:
    regime: str
    trades: int
    wins: int
    pnl_usd: float


@dataclass(frozen=True, slots=True)
class Playbook:
    name: str
    golem_id: str
    lifecycle: str
    learning: str
    tick: int
    timestamp: str
    revision: int
    mandate: Mandate
    adjusted: dict[str, int | float]
    active_rules: list[Listed]
    parameter_rules: list[Listed]
    guards: list[Listed]
    forecasts: list[Listed]
    causal_edges: list[graph.Edge]
    causal_walks: list[tuple[graph.Edge, ...]]
    on_trial: list[Listed]
    inherited: list[Listed]
    refuted: list[Listed]  # newest first; expired and deleted rules too
    pnl_by_regime: list[RegimeResult]
    pnl_by_rule: list[Listed]


def playbook(database: Database, name: str) -> Playbook:
    """For a lineage, its newest Golem's, with the results by regime of all its trades."""
    with database.read() as connection:
        lineage, golem_id = locate(connection, name)
        state = lineages.golem(connection, golem_id).state
        grimoire = memories.load_grimoire(connection, golem_id, ("entries", "ended"))
        trades = records.trades(connection, lineage.name, None if name == lineage.name else golem_id)
    charter, estate = lineage.charter, state.estate
    held = sorted((entry for entry in grimoire.entries if entry.rule), key=lambda entry: -entry.evidence.log_e)
    ended = [entry for entry in grimoire.ended.newest(len(grimoire.ended)) if entry.rule]
    attributed = sorted((each for each in (*held, *ended) if each.attribution_usd), key=lambda it: -it.attribution_usd)
    edges = graph.edges_of(held)

    def listed(entries: Iterable[Entry]) -> list[Listed]:
        return [_listed(entry, charter.learning, estate.now_s) for entry in entries]

    def section(title: str) -> list[Listed]:
        return listed(entry for entry in held if _section_of(entry) == title)

    steers = estate.mandate.risk_scale, estate.mandate.buying
    return Playbook(
        name=lineage.name,
        golem_id=golem_id,
        lifecycle=state.stage.value,
        learning=charter.learning if learns(charter) else "off",
        tick=state.heartbeat.tick,
        timestamp=iso(estate.now_s),
        revision=state.mind.counts.get("revisions", 0),
        mandate=Mandate(
            charter.strategy.name, estate.strategy.values, charter.market.label, estate.cage.limits, *steers
        ),
        adjusted=estate.strategy.adjusted,
        active_rules=section("active"),
        parameter_rules=section("parameters"),
        guards=section("guards"),
        forecasts=section("forecasts"),
        causal_edges=edges,
        causal_walks=graph.walks_of(edges, WALKS_SHOWN),
        on_trial=section("on trial"),
        inherited=section("inherited"),
        refuted=listed(ended[:REFUTED_SHOWN]),
        pnl_by_regime=_by_regime(trades),
        pnl_by_rule=listed(attributed),
    )


def revisions(database: Database, name: str) -> tuple[str, list[Revision]]:
    """A Golem's id, and every change to what acted in its life, oldest first."""
    with database.read() as connection:
        _, golem_id = locate(connection, name)
        return golem_id, memories.stored(connection, golem_id, Grimoire().revisions)


def revision(database: Database, name: str, number: int) -> tuple[str, Revision]:
    golem_id, every = revisions(database, name)
    if found := next((each for each in every if each.number == number), None):
        return golem_id, found
    known = f"The newest is {every[-1].number}." if every else "No rule has acted in its life."
    raise BadInput(f"{golem_id}'s playbook has no revision {number}. {known}")


def _section_of(entry: Entry) -> str:
    assert entry.rule is not None
    if entry.status is Status.PROMOTED:
        return {Kind.PARAMETER: "parameters", Kind.FORECAST: "forecasts"}.get(entry.rule.effect.kind, "active")
    return "guards" if entry.is_guard else "inherited" if entry.hand_overs else "on trial"


def _listed(entry: Entry, learning: str, now_s: int) -> Listed:
    assert entry.rule is not None
    return Listed(
        id=entry.id,
        sentence=entry.content,
        rule=entry.rule.as_json(),
        status=entry.status.value,
        standing=acting.standing(entry, learning) if entry.status.is_on_ladder else None,
        owners_word=entry.word,
        trials=entry.evidence.trials,
        evidence=entry.evidence.e,
        gain=entry.evidence.gain,
        attribution_usd=entry.attribution_usd,
        confidence=entry.confidence_at(now_s),
        provenance=entry.provenance,
        source=entry.source.value,
        source_golem=entry.source_golem,
        note=entry.note,
        is_forecast=entry.rule.effect.kind is Kind.FORECAST,
        too_frequent=entry.too_frequent,
    )


def _by_regime(trades: Iterable[Trade]) -> list[RegimeResult]:
    groups: dict[str, list[int]] = {}
    for trade in trades:
        groups.setdefault(trade.regime or "not recorded", []).append(trade.pnl_micros)
    return [
        RegimeResult(regime, len(pnls), sum(pnl > 0 for pnl in pnls), to_usd(sum(pnls)))
        for regime, pnls in sorted(groups.items(), key=lambda group: -sum(group[1]))
    ]
