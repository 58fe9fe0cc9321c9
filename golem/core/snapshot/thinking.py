"""The mood, cognition and memory components of a snapshot."""

from collections import Counter

from golem.core import bounds
from golem.core.calendar import HOUR_S, iso
from golem.core.charter import Charter
from golem.core.mind.entries import Entry, EntryType, standing
from golem.core.mind.grimoire import Grimoire
from golem.core.mind.ladder import Status
from golem.core.money import to_usd
from golem.core.snapshot import details, graph, mind
from golem.core.snapshot import mind_details as parts
from golem.core.state import GolemState
from golem.core.windows import Windows

NEWEST = bounds.SNAPSHOT_LIST_ITEMS


def learns(charter: Charter) -> bool:
    return charter.learning != "off" and not charter.plain


def mood_of(state: GolemState) -> mind.Mood:
    if (daimon := state.mind.daimon) is None:
        return mind.Mood()
    feeling, appraisal = daimon.published, None
    if last := max(daimon.recent.values(), key=lambda each: (each.time_s, each.intensity), default=None):
        felt = last.emotion, parts.Pad(*last.pad), last.intensity, last.trigger, last.tick
        appraisal = parts.Appraisal(*felt, last.intensity_at(state.estate.now_s))
    return mind.Mood(
        label=feeling.label,
        intensity=feeling.intensity,
        octant=feeling.octant.name,
        pad=parts.Pad(*feeling.pad),
        persistence_ticks=state.heartbeat.tick - feeling.tick,
        trigger=feeling.trigger,
        personality_baseline=parts.Pad(*daimon.personality),
        tone=feeling.octant.tone,
        history=[
            parts.PastMood(each.tick, iso(each.time_s), parts.Pad(*each.pad), each.label, each.trigger)
            for each in daimon.history[-NEWEST:]
        ],
        size_factor=feeling.size_factor,
        last_appraisal=appraisal,
    )


def cognition_of(charter: Charter, state: GolemState, grimoire: Grimoire) -> mind.Cognition:
    regime, counsel, tried = state.estate.senses.regime, state.mind.counsel, grimoire.on_ladder()
    weather = regime.volatility_quintile, regime.trend_direction, regime.gas_price_level, regime.liquidity_condition
    kinds, edges = Counter(entry.type for entry in tried), graph.edges_of(tried)
    active = sum(entry.type is EntryType.INSIGHT and entry.status is Status.PROMOTED for entry in tried)
    asked, block = counsel.calls or counsel.failures, state.estate.chain.block if state.estate.chain else None
    return mind.Cognition(
        regime=None if charter.plain else details.Regime(*weather, iso(state.estate.now_s), block),
        insights_active=active,
        insights_candidate=kinds[EntryType.INSIGHT] - active,
        heuristics=kinds[EntryType.HEURISTIC],
        warnings=kinds[EntryType.WARNING],
        causal_graph_nodes=len(graph.nodes_of(edges)),
        causal_graph_edges=len(edges),
        playbook_revisions=state.mind.counts.get("revisions", 0),
        decision_cache=_cache(state) if learns(charter) else None,
        rules=_rules(tried, charter.learning) if learns(charter) else None,
        model=parts.Model(counsel.calls, counsel.failures, counsel.trouble and parts.clipped(counsel.trouble))
        if asked
        else None,
    )


def memory_of(state: GolemState, grimoire: Grimoire, disk_bytes: int) -> mind.Memory:
    kinds = Counter(entry.type for entry in grimoire.entries)
    return mind.Memory(
        episode_count=min(state.mind.counts.get("episodes", 0), bounds.EPISODES_KEPT),
        insight_count=kinds[EntryType.INSIGHT],
        heuristic_count=kinds[EntryType.HEURISTIC],
        warning_count=kinds[EntryType.WARNING],
        causal_link_count=kinds[EntryType.CAUSAL_LINK],
        grimoire_disk_bytes=disk_bytes,
        last_curator_tick=state.mind.curated_tick,
    )


def recalled(state: GolemState) -> tuple[str, ...]:
    """What this tick's review retrieved. A quiet tick has no review."""
    return tuple(map(parts.clipped, state.mind.recalled[:NEWEST])) if state.heartbeat.escalation.tier else ()


def applicable(state: GolemState, windows: Windows) -> tuple[str, ...]:
    """The ids of the acting rules whose conditions hold on the newest candle."""
    tape, found = windows.tape, []
    for entry in windows.grimoire.entries:
        if entry.rule and entry.id in state.mind.acting:
            row = tape.rows - 1 - (entry.rule.effect.lag or 0)
            if row >= tape.first and entry.rule.fires(tape.features(row)):
                found.append(entry.id)
    return tuple(found[-NEWEST:])


def _cache(state: GolemState) -> parts.DecisionCache:
    cache = state.mind.cache
    day = [tally for tally in cache.hours if tally[0] > state.estate.now_s // HOUR_S - 24]
    hits, misses = sum(tally[1] for tally in day), sum(tally[2] for tally in day)
    return parts.DecisionCache(
        cache.size, hits, misses, hits / (hits + misses) if day else None, to_usd(cache.saved_micros)
    )


def _rules(tried: list[Entry], learning: str) -> parts.Rules:
    standings = [(standing(entry, learning), entry) for entry in tried]
    counts = Counter(word for word, _ in standings)
    advice = [
        parts.Advice(entry.id, parts.clipped(entry.content), not entry.is_guard, entry.domain == "trading")
        for word, entry in standings
        if word == "advice"
    ]
    guards = sum(word == "acted" and entry.is_guard for word, entry in standings)
    return parts.Rules(counts["acted"], guards, counts["on trial"], counts["disabled"], len(advice), advice[-NEWEST:])
