"""A genome as it is archived, and as it travels between lineages. It holds no time but its own, and no right to act."""

import hashlib
import json
from dataclasses import asdict, dataclass, replace
from typing import Any, Final

from golem.core.calendar import iso
from golem.core.charter import Charter
from golem.core.mind import bottleneck
from golem.core.mind.entries import Entry, EntryType, Source, Word
from golem.core.mind.grimoire import Grimoire
from golem.core.mind.ladder import Status
from golem.core.mind.rules import Rule
from golem.core.state import GolemState
from golem.core.trading.declarations import Value

FORMAT: Final = "golem-genome"
VERSION: Final = 1
_PLACES: Final = 6  # decimals, few enough for any JSON tool to write them back unchanged


@dataclass(frozen=True, slots=True)
class Record:
    """How a rule's trials have gone. The figures are those of ladder.Evidence."""

    proved: bool = False
    log_e: float = 0.0
    start: float = 0.0
    trials: int = 0


@dataclass(frozen=True, slots=True)
class Gene:
    type: EntryType
    content: str
    rule: Rule | None
    record: Record
    confidence: float  # as it stood when the genome was taken, so demurrage can go on from any other time
    source: Source
    source_golem: str
    generation: int
    regime: str
    hand_overs: int
    bloodstain: bool
    disabled: bool


@dataclass(frozen=True, slots=True)
class Genome:
    golem_id: str
    asset: str
    candle_s: int
    strategy: str
    strategy_sha256: str | None
    parameters: dict[str, Value]
    learned_until: str  # the latest market time that it, or a genome behind it, has seen
    entries: list[Gene]  # best first
    checksum: str = ""

    def as_json(self) -> dict[str, Any]:
        body = asdict(replace(self, entries=[]))
        genes = [
            asdict(replace(gene, rule=None)) | {"rule": gene.rule.as_json() if gene.rule else None}
            for gene in self.entries
        ]
        return {"format": FORMAT, "version": VERSION} | body | {"entries": genes}

    def sealed(self) -> "Genome":
        return replace(self, checksum=checksum_of(self.as_json()))


def checksum_of(document: dict[str, Any]) -> str:
    """The SHA-256 of every other field as sorted, compact JSON, in which 2.0 is written 2."""
    text = json.dumps({name: part for name, part in document.items() if name != "checksum"})
    plain = json.loads(text, parse_float=lambda digits: int(got) if (got := float(digits)).is_integer() else got)
    return hashlib.sha256(json.dumps(plain, sort_keys=True, separators=(",", ":")).encode()).hexdigest()


def taken_from(charter: Charter, state: GolemState, grimoire: Grimoire) -> Genome:
    now_s, market, strategy = state.estate.now_s, charter.market, charter.strategy
    return Genome(
        golem_id=state.identity.golem_id,
        asset=market.asset,
        candle_s=market.candle_s,
        strategy=strategy.name,
        strategy_sha256=strategy.sha256,
        parameters=dict(state.estate.strategy.values),
        learned_until=max(iso(now_s), charter.genome.learned_until if charter.genome else ""),
        entries=[_gene_of(entry, now_s) for entry in bottleneck.passing(state, grimoire)],
    ).sealed()


def _gene_of(entry: Entry, now_s: int) -> Gene:
    evidence = entry.evidence
    log_e, start = round(evidence.log_e, _PLACES), round(evidence.start, _PLACES)
    return Gene(
        type=entry.type,
        content=entry.content,
        rule=entry.rule,
        record=Record(entry.status is Status.PROMOTED, log_e, start, evidence.trials),
        confidence=round(entry.confidence_at(now_s), _PLACES),
        source=entry.source,
        source_golem=entry.source_golem,
        generation=entry.generation,
        regime=entry.regime,
        hand_overs=entry.hand_overs,
        bloodstain=entry.is_bloodstain,
        disabled=entry.word is Word.DISABLED,
    )
