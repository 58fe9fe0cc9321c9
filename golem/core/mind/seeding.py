"""A founder that starts from a genome. Anyone can write one and seal it, so it is believed only so far."""

from dataclasses import replace

from golem.core import bounds
from golem.core.charter import Charter
from golem.core.mind import bottleneck, dormancy
from golem.core.mind.entries import DECAY_CLASSES, Entry, Word, type_of
from golem.core.mind.genome import Gene, Genome, Record
from golem.core.mind.inheritance import decayed
from golem.core.mind.ladder import VALIDATED, Evidence, Status
from golem.core.mind.rules import FOLLOW_MODEL, short_id
from golem.core.state import GolemState, founder
from golem.core.windows import Windows


def first_born(charter: Charter, root_secret: str, genome: Genome | None) -> tuple[GolemState, Windows]:
    state, windows = founder(charter, root_secret), Windows.empty(charter.market.candle_s)
    if genome:
        now_s = state.estate.now_s
        unique = {entry.id: entry for entry in (_entry_of(gene, now_s) for gene in genome.entries)}
        entries = bottleneck.ranked(list(unique.values()), now_s)
        ahead = [entry for entry in entries if entry.evidence.log_e > 0]
        ahead.sort(key=lambda entry: (entry.word is not None, entry.domain != "trading"))  # forecasts are soon proved
        for entry in ahead[bounds.HEAD_STARTS :]:
            entry.evidence = Evidence()
        disabled = [entry.id for entry in entries if entry.word]
        state.mind.habits.disabled = disabled[: bounds.DELETED_ENTRIES]
        dormancy.lodge(state, windows.grimoire, list({entry.id: entry for entry in [*ahead, *entries]}.values()))
    return state, windows


def _entry_of(gene: Gene, now_s: int) -> Entry:
    """A guard arrives as any other rule: a founder has no candles on which to show that it is rare."""
    rule = gene.rule
    kind = type_of(rule) if rule else gene.type
    return Entry(
        number=0,
        id=rule.id if rule else short_id("n", gene.content),
        type=kind,
        content=rule.sentence if rule else gene.content,
        rule=rule,
        status=Status.STAGED if rule else Status.NOTED,
        confidence=decayed(gene.confidence),
        decay_class=DECAY_CLASSES[kind],
        provenance="predecessor",
        source=gene.source,
        source_golem=gene.source_golem,
        generation=gene.generation,
        created_s=now_s,
        updated_s=now_s,
        confirmed_s=now_s,
        staged_s=now_s,
        regime=gene.regime,
        # A model may have known the history that it was replayed on, and the next model may be another.
        evidence=Evidence() if rule in (None, FOLLOW_MODEL) else _believed(gene.record),
        is_bloodstain=gene.bloodstain,
        hand_overs=gene.hand_overs + 1,
        word=Word.DISABLED if rule and gene.disabled else None,
    )


def _believed(record: Record) -> Evidence:
    """No more than a proved rule keeps at a hand-over. Its dollars and its scale are measured anew."""
    if record.proved or record.log_e >= VALIDATED:
        return Evidence.starting_at(VALIDATED)
    start = min(VALIDATED, max(0.0, record.start))
    return replace(Evidence.starting_at(record.log_e), start=start, trials=record.trials, squares=record.trials)
