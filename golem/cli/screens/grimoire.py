"""A Grimoire's entries, episodes and search results, as tables and as JSON."""

import json
from collections.abc import Sequence

from rich.console import RenderableType

from golem.cli.output import facts, table, when
from golem.control.views.remembered import Remembered
from golem.control.views.searching import Found, Hit
from golem.core.calendar import iso
from golem.core.mind.entries import Entry
from golem.core.mind.features import named
from golem.core.mind.playbook import standing
from golem.core.mind.records import Episode
from golem.core.money import dollars

_KEY = "E is a rule's evidence: it starts at 1, and the rule is promoted at 400. --id ID shows an entry in full."


def entry_row(golem: Remembered, entry: Entry) -> dict[str, object]:
    return {
        "id": entry.id,
        "type": entry.type,
        "status": entry.status,
        "content": entry.content,
        "rule": entry.rule.as_json() if entry.rule else None,
        "acts": standing(entry, golem.learning) == "acted",
        "owners_word": entry.word,
        "confidence": entry.confidence_at(golem.now_s),
        "decay_class": entry.decay_class,
        "e": entry.evidence.e if entry.rule else None,
        "trials": entry.evidence.trials,
        "confirmed": entry.confirmed,
        "contradicted": entry.contradicted,
        "pnl_attribution": entry.attribution_usd,
        "provenance": entry.provenance,
        "source": entry.provenance if entry.is_stated else entry.source,
        "source_golem": entry.source_golem,
        "generation": entry.generation,
        "is_guard": entry.is_guard,
        "is_bloodstain": entry.is_bloodstain,
        "note": entry.note,
        "domain": entry.domain,
        "regime": entry.regime,
        "episode_ids": entry.episode_ids,
        "created_at": iso(entry.created_s),
        "updated_at": iso(entry.updated_s),
        "confirmed_at": iso(entry.confirmed_s),
    }


def episode_row(episode: Episode) -> dict[str, object]:
    return {
        "id": episode.number,
        "type": "episode",
        "kind": episode.kind,
        "tick": episode.tick,
        "time": iso(episode.time_s),
        "content": episode.text,
        "regime": episode.regime,
        "features": named(episode.features),
        "intent": episode.intent,
        "net_pnl": episode.net_pnl,
        "surprise": episode.surprise,
        "pad": episode.pad,
        "replay_count": episode.replay_count,
    }


def hit_rows(golem: Remembered, found: Found) -> list[dict[str, object]]:
    method = "words" if found.by_words_because else "meaning"
    return [
        (entry_row(golem, hit.memory) if isinstance(hit.memory, Entry) else episode_row(hit.memory))
        | {"matched_by": method, "match": hit.match, "score": hit.score, "alike": hit.alike}
        for hit in found.hits
    ]


def entries_screen(golem: Remembered, entries: Sequence[Entry]) -> list[RenderableType]:
    if golem.learning == "off":
        return [f"{golem.golem_id} runs with learning off, so it keeps no memory."]
    if not entries and golem.entries:
        return [f"None of {golem.golem_id}'s entries fits. --all, with no filter, lists every one."]
    if not entries:
        return [f"{golem.golem_id} has learned nothing yet. --episodes shows what it has seen."]
    rows = [
        (
            entry.id,
            entry.type.value,
            _status(golem, entry),
            f"{entry.confidence_at(golem.now_s):.2f}",
            _e(entry),
            f"{entry.evidence.trials:,}" if entry.rule else "",
            entry.provenance,
            entry.content,
        )
        for entry in entries
    ]
    grid = table(("Id", "Type", "Status", ">Conf.", ">E", ">Trials", "From", "Says"), rows)
    grid.columns[0].no_wrap = True  # it has to be copied
    return [f"{golem.golem_id}'s memory at {when(iso(golem.now_s))} UTC", grid, _KEY]


def entry_screen(golem: Remembered, entry: Entry) -> list[RenderableType]:
    confirmed = f"{entry.confidence:.2f} when last confirmed, {when(iso(entry.confirmed_s))}"
    origin = entry.provenance if entry.is_stated else f"{entry.provenance} ({entry.source})"
    rows = [
        ("Id", entry.id),
        ("Says", entry.content),
        ("Reason given", entry.note),
        ("Type", entry.type.value + (", learned from a death" if entry.is_bloodstain else "")),
        ("Status", _status(golem, entry)),
        ("Confidence", f"{entry.confidence_at(golem.now_s):.2f} ({confirmed})"),
        ("From", f"{origin}, {entry.source_golem}, {when(iso(entry.created_s))}"),
    ]
    if entry.rule:
        tally = f"{entry.confirmed:,} for and {entry.contradicted:,} against in all"
        rows += [
            ("Evidence", f"E = {_e(entry)} after {entry.evidence.trials:,} trials; {tally}"),
            ("While acting", f"its trials came to {dollars(entry.attribution_usd)}" if entry.attribution_usd else ""),
            ("Rule", json.dumps(entry.rule.as_json())),
        ]
    cited = golem.cited_by(entry)
    return [facts(row for row in rows if row[1]), *(["", "Cited episodes", _episodes(cited)] if cited else [])]


def episodes_screen(golem: Remembered, episodes: Sequence[Episode]) -> list[RenderableType]:
    if not episodes:
        return [f"{golem.golem_id} has no episodes."]
    return [_episodes(episodes), f"The newest {len(episodes):,} of {golem.golem_id}'s {len(golem.episodes):,}."]


def search_screen(golem: Remembered, found: Found) -> list[RenderableType]:
    method = "by shared words only, not by meaning" if found.by_words_because else "by meaning"
    if not found.hits:
        return [f"Nothing in {golem.golem_id}'s memory matches {method}."]
    rows = [(f"{hit.score:.2f}", f"{hit.match:.2f}", *_described(golem, hit)) for hit in found.hits]
    return [f"{golem.golem_id}'s memory, matched {method}", table((">Score", ">Match", "Id", "What", "Says"), rows)]


def _described(golem: Remembered, hit: Hit) -> tuple[str, str, str]:
    memory, more = hit.memory, f" (and {hit.alike:,} like it)" if hit.alike else ""
    if isinstance(memory, Entry):
        return memory.id, f"{memory.type}, {_status(golem, memory)}", memory.content + more
    return str(memory.number), "episode", memory.summary + more


def _episodes(episodes: Sequence[Episode]) -> RenderableType:
    rows = [(str(each.number), each.kind, f"{each.surprise:.2f}", each.summary) for each in episodes]
    return table((">Episode", "Kind", ">Surprise", "What happened"), rows)


def _status(golem: Remembered, entry: Entry) -> str:
    stands = standing(entry, golem.learning)
    remark = {"acted": "acts unproven" if entry.status.is_candidate else "acts", "on trial": None}.get(stands, stands)
    return f"{entry.status}, {remark}" if remark and not entry.status.has_ended else entry.status.value


def _e(entry: Entry) -> str:
    e = entry.evidence.e
    return "" if entry.rule is None else f"{e:,.0f}" if 100 <= e < 1e6 else f"{e:.3g}"
