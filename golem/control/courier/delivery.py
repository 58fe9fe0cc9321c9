"""Turning a letter into calls to Styx. Every call is safe to repeat, so a letter whose reply was lost is sent again."""

import json
import os
import uuid
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any, Final

from golem.assembly.files.genome_file import portable
from golem.control.courier.gathering import FRESH_ALERT_S
from golem.core.charter import Sharing
from golem.core.clade.mail import Alert, AlertKind, Backup, Claim, Legacy, Letter, origin_of
from golem.core.death.record import IN_WORDS
from golem.core.death.testament import Testament
from golem.core.mind.entries import EntryType
from golem.core.mind.genome import Genome, taken_from
from golem.store import lineages, memories, records, reputation
from golem.store.database import Database
from golem.store.lineages import Lineage
from golem.styx import limits, wire
from golem.styx.client import StyxClient, StyxRefused

Call = Callable[[], object]

REFLECTION_CHARS: Final = 500
_WITH_GATES_OF_THEIR_OWN: Final = (EntryType.WARNING.value, EntryType.CAUSAL_LINK.value)


def calls_for(
    database: Database, client: StyxClient, lineage: Lineage, letter: Claim | Alert | Backup | Legacy
) -> list[Call]:
    match letter:
        case Claim():
            terms = lineage.charter.clade
            claim = letter if terms.threshold is None else replace(letter, threshold=terms.threshold)
            return [partial(_share, database, client, lineage, claim)]
        case Alert():
            return [partial(_alert, client, letter)]
        case Backup():
            return [partial(_back_up, database, client, lineage)]
    testament, genome = _remains(database, client.golem_id)
    calls: list[Call] = [partial(_archive, client, testament)]
    if genome:  # a tick after the last, so that no backup that comes late replaces it
        calls.append(lambda: client.back_up(wire.Snapshot(tick=letter.tick + 1, grimoire=portable(genome).as_json())))
    if lineage.charter.clade.shares:
        calls.append(partial(_reflect, client, lineage, letter, testament))
        calls.append(partial(_stain, client, lineage, letter, testament))
    return calls


def is_withheld(letter: Letter, terms: Sharing) -> bool:
    """Whether the owner has forbidden it since it was written. A backup or a testament is the owner's alone."""
    if not terms.shares:
        return isinstance(letter, Claim | Alert)
    if not isinstance(letter, Claim) or terms.threshold is None:
        return False
    return letter.type not in _WITH_GATES_OF_THEIR_OWN and letter.confidence < terms.threshold


def is_stale(letter: Claim | Alert | Backup | Legacy, age_s: float) -> bool:
    """After an outage, Styx would date an old danger today."""
    return isinstance(letter, Alert) and letter.kind != AlertKind.DEATH and age_s > FRESH_ALERT_S


def save_bundle(database: Database, file: Path, golem_id: str, legacy: Legacy) -> None:
    if file.exists():
        return
    testament, genome = _remains(database, golem_id)
    bundle = {"bloodstain": asdict(legacy), "testament": asdict(testament), "genome": genome and genome.as_json()}
    draft = file.with_name(f".{uuid.uuid4().hex}")
    try:
        with draft.open("w") as out:
            json.dump({"golem_id": golem_id} | bundle, out, indent=1)
            out.flush()
            os.fsync(out.fileno())
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)


def _remains(database: Database, golem_id: str) -> tuple[Testament, Genome | None]:
    with database.read() as connection:
        testament = records.document(connection, golem_id, "testament", Testament)
        assert testament is not None  # it is committed a phase before the legacy
        return testament, records.document(connection, golem_id, "genome", Genome)


def _share(database: Database, client: StyxClient, lineage: Lineage, claim: Claim) -> None:
    to_lethe = lineage.charter.clade.lethe
    sent = ("id", "type", "content", "confidence", "rule", "origin", "domain", "regime", "evidence_count", "generation")
    fields: dict[str, Any] = {name: value for name, value in asdict(claim).items() if name in sent}
    pad = dict(zip(("pleasure", "arousal", "dominance"), claim.pad, strict=True))
    fields |= {"learned_on": fields.pop("origin"), "pad": pad, "threshold": claim.threshold}
    try:
        stored = client.put(wire.NewEntry(**fields, layer=wire.Layer.LETHE if to_lethe else wire.Layer.VAULT))
    except StyxRefused as refusal:
        if not to_lethe or refusal.status != 403:
            raise
        stored = client.put(wire.NewEntry(**fields))  # an owner under Lethe's tier still has a clade
    if wire.Layer.LETHE in stored.layers:
        with database.write() as connection:
            reputation.award(connection, lineage.name, reached_lethe=True)


def _alert(client: StyxClient, alert: Alert) -> None:
    urgency, text = wire.Urgency.URGENT if alert.urgent else wire.Urgency.NORMAL, alert.text[: limits.LINE_CHARS]
    client.alert(wire.NewAlert(id=alert.id, kind=alert.kind, urgency=urgency, text=text, market=alert.market))


def _back_up(database: Database, client: StyxClient, lineage: Lineage) -> None:
    """As a genome: what was learned, without the episodes behind it. A new Golem can start from one."""
    with database.read() as connection:
        state = lineages.golem(connection, client.golem_id).state
        grimoire = memories.load_grimoire(connection, client.golem_id, ("entries", "dormant"))
    genome = portable(taken_from(lineage.charter, state, grimoire))
    client.back_up(wire.Snapshot(tick=state.heartbeat.tick, grimoire=genome.as_json()))


def _archive(client: StyxClient, testament: Testament) -> None:
    """As JSON, in as many parts as it takes."""
    text, size = json.dumps(asdict(testament)), limits.CONTENT_BYTES
    for part, start in enumerate(range(0, len(text), size), start=1):
        entry_id, content = f"testament/{part}", text[start : start + size]
        client.put(wire.NewEntry(id=entry_id, type=wire.Type.TESTAMENT, content=content, confidence=1, share=False))


def _reflect(client: StyxClient, lineage: Lineage, legacy: Legacy, testament: Testament) -> None:
    client.put(
        wire.NewEntry(
            id="death-reflection",
            type=wire.Type.DEATH_REFLECTION,
            content=_excerpt(legacy, testament),
            confidence=0.5,
            regime=legacy.regime,
            generation=_generation(client),
            learned_on=_learned_on(lineage),
        )
    )


def _stain(client: StyxClient, lineage: Lineage, legacy: Legacy, testament: Testament) -> None:
    warnings = [
        wire.Lesson(content=each.content, confidence=each.confidence, rule=each.rule) for each in legacy.warnings
    ]
    edges = [
        edge[: limits.LINE_CHARS] for edge in legacy.shareable(testament.strongest_causal_edges)[: limits.CAUSAL_EDGES]
    ]
    client.leave_bloodstain(
        wire.Bloodstain(
            golem_id=client.golem_id,
            generation=_generation(client),
            cause=legacy.cause,
            warnings=warnings,
            causal_edges=edges,
            testament_excerpt=_excerpt(legacy, testament),
            died_s=legacy.died_s,
            regime=legacy.regime,
            learned_on=_learned_on(lineage),
            share=lineage.charter.clade.lethe,
        )
    )


def _excerpt(legacy: Legacy, testament: Testament) -> str:
    text = f"A Golem died: {IN_WORDS[legacy.cause]}."
    for line in legacy.shareable((*testament.what_i_learned, *testament.what_i_got_wrong)):
        if len(text) + len(line) < REFLECTION_CHARS:
            text += f" {line}"
    return text


def _learned_on(lineage: Lineage) -> wire.LearnedOn:
    return wire.LearnedOn(**asdict(origin_of(lineage.charter)))


def _generation(client: StyxClient) -> int:
    return int(client.golem_id.rpartition("-g")[2])
