"""The dream and hypnagogia components of a snapshot."""

from collections import Counter
from statistics import fmean
from typing import Final

from golem.core import bounds
from golem.core.calendar import iso
from golem.core.charter import Charter
from golem.core.mind.dreams import manners
from golem.core.mind.entries import STARTING_CONFIDENCE, Source
from golem.core.mind.grimoire import Grimoire
from golem.core.money import to_usd
from golem.core.payloads import Stage, Step
from golem.core.snapshot import mind
from golem.core.snapshot import mind_details as parts
from golem.core.snapshot.thinking import learns
from golem.core.state import GolemState

NEWEST: Final = bounds.SNAPSHOT_LIST_ITEMS
_EDGES_OF_SLEEP: Final[dict[Step | None, str]] = {Step.HYPNAGOGIC_ONSET: "onset", Step.HYPNOPOMPIC_RETURN: "return"}


def sub_phase(state: GolemState) -> str | None:
    step = state.mind.sleep.step
    return step.value if step else None


def dream_of(charter: Charter, state: GolemState, grimoire: Grimoire) -> mind.Dream:
    mode = "dying" if state.death else "dreaming" if state.stage is Stage.DREAMING else "waking"
    if not learns(charter):
        return mind.Dream(mode)
    sleep, counts, dreams = state.mind.sleep, state.mind.counts, list(grimoire.dreams)
    last, over = dreams[-1] if dreams else None, dreams[:-1] if sleep.step else dreams
    tonight = sleep.last_s is not None and manners.night_of(sleep.last_s) == manners.night_of(state.estate.now_s)
    return mind.Dream(
        mode=mode,
        lifetime_cycles=counts.get("dreams", 0),
        avg_dream_quality=fmean(dream.quality for dream in over) if over else None,
        tier=charter.dreams,
        current_phase=sub_phase(state),
        cycle_number=last.number if last else 0,
        total_cycles_this_window=sleep.night_cycles if tonight else 0,
        budget_remaining=to_usd(max(0, last.budget_micros - last.spent_micros)) if last else None,
        budget_spent=to_usd(last.spent_micros) if last else 0.0,
        episodes_replayed=len(last.batch) if last else 0,
        hypotheses_generated=len(last.hypotheses) if last else 0,
        threats_simulated=len(last.rehearsals) if last else 0,
        dream_start_tick=last.tick if last and sleep.step else None,
        last_dream_tick=over[-1].tick if over else None,
        urgency=sleep.urgency,
        episode_count=counts.get("episodes", 0) - sleep.last_episode,
        budget_config=_budget(charter, state),
        active_hypotheses=_hypotheses(state, grimoire),
        active_threats=_threats(grimoire),
    )


def hypnagogia_of(state: GolemState, grimoire: Grimoire) -> mind.Hypnagogia:
    """A step commits whole, so depth is seen only before the onset and after it."""
    sleep, dreams = state.mind.sleep, grimoire.dreams.newest(bounds.DREAMS_AT_HAND)
    onset, surfaced = (next((each for each in dreams if step in each.done), None) for step in _EDGES_OF_SLEEP)
    residue = [
        parts.Residue(
            each.thread_id,
            parts.clipped(each.description),
            each.emotional_charge,
            each.source_tick,
            each.resolved_in_dream,
        )
        for each in (onset.residue[-NEWEST:] if onset else ())
    ]
    fragments = []
    if surfaced:
        confidence, when = STARTING_CONFIDENCE["liminal"], iso(surfaced.time_s)
        fragments = [
            parts.Fragment(each.id, parts.clipped(each.content), "return", confidence, each.promoted_to_staging, when)
            for each in surfaced.fragments[-NEWEST:]
        ]
    return mind.Hypnagogia(
        phase=_EDGES_OF_SLEEP.get(sleep.step),
        depth=float(sleep.step not in (None, Step.HYPNAGOGIC_ONSET)),
        waking_residue_count=len(residue),
        dali_interrupt_pending=sleep.step is Step.HYPNOPOMPIC_RETURN,
        onset_duration_ms=sleep.took_ms.get(Step.HYPNAGOGIC_ONSET),
        return_duration_ms=sleep.took_ms.get(Step.HYPNOPOMPIC_RETURN),
        liminal_insights_captured=sleep.captured,
        last_onset_tick=onset.tick if onset else None,
        last_return_tick=surfaced.tick if surfaced else None,
        waking_residue=residue,
        liminal_fragments=fragments,
    )


def _budget(charter: Charter, state: GolemState) -> parts.DreamBudget | None:
    if (manner := manners.MANNERS.get(state.vitality.phase)) is None:
        return None
    cycle = manner.hardened_micros if charter.dreams == "hardened" else manners.CORE_MICROS
    return parts.DreamBudget(to_usd(cycle), to_usd(manners.NIGHT_MICROS), to_usd(manners.MONTH_MICROS), *manner.shares)


def _hypotheses(state: GolemState, grimoire: Grimoire) -> list[parts.Hypothesis]:
    cycles = {entry_id: dream.number for dream in grimoire.dreams for entry_id in dream.hypotheses}
    return [
        parts.Hypothesis(
            id=entry.id,
            source=entry.provenance,
            description=parts.clipped(entry.content),
            confidence=entry.confidence_at(state.estate.now_s),
            status=entry.status.value,
            created_cycle=cycles.get(entry.id),
            last_tested_tick=entry.tested_tick,
        )
        for entry in grimoire.on_ladder()
        if entry.source is Source.DREAM and not entry.is_guard
    ][-NEWEST:]


def _threats(grimoire: Grimoire) -> list[parts.Threat]:
    """Each as it was last rehearsed."""
    rehearsals = [each for dream in grimoire.dreams for each in dream.rehearsals]
    times = Counter(each.id for each in rehearsals)
    return [
        parts.Threat(
            each.id,
            each.tier,
            each.category,
            each.description,
            times[each.id],
            each.impact_severity,
            each.response_confidence,
        )
        for each in {each.id: each for each in rehearsals}.values()
    ][-NEWEST:]
