"""What a Golem has learned and dreamed."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Query

from golem.control.views import dreams as dreaming
from golem.control.views import playbooks
from golem.control.views.playbooks import Playbook
from golem.control.views.remembered import Remembered, remembered
from golem.core import bounds
from golem.core.mind.entries import Entry, EntryType
from golem.core.mind.ladder import Status
from golem.core.mind.playbook import standing
from golem.core.visibility import Owner
from golem.server.access import Access
from golem.server.choosing import Chosen
from golem.server.paging import Paged
from golem.server.replies import Page
from golem.server.routing import Routes
from golem.server.site import AtSite

ROUTES = Routes("/api/v1", Access.READ, "Learning")


@dataclass(frozen=True, slots=True)
class Evidence:
    e: float  # it starts at 1; 20 validates a rule, and 400 proves it
    trials: int
    gain: float  # over those trials: dollars, or for a forecast hits less misses


@dataclass(frozen=True, slots=True)
class Known:
    id: str
    type: str
    content: str
    note: str
    confidence: float
    domain: str
    regime: str
    source: str
    provenance: str
    source_golem: str
    status: str
    standing: str | None  # "acted", "advice", "on trial" or "disabled"; None off the ladder
    owners_word: str | None
    is_guard: bool
    created_at: int
    last_updated_at: int
    evidence_count: int
    confirmed: int
    contradicted: int
    pnl_attribution: float
    rule: dict[str, object] | None
    evidence: Evidence | None  # of a rule


@ROUTES.get("/grimoire")
def grimoire(
    site: AtSite,
    chosen: Chosen,
    pager: Paged,
    q: Annotated[str, Query(max_length=bounds.QUERY_CHARS, description="Words that must all occur.")] = "",
    kind: Annotated[EntryType | None, Query(alias="type")] = None,
    domain: Annotated[str | None, Query(max_length=100)] = None,
    status: Status | None = None,
    ended: Annotated[bool, Query(description="Refuted, expired and deleted entries too.")] = False,
) -> Owner[Page[Known]]:
    """Its rules and notes, the best proved first."""
    golem = remembered(site.database, chosen.golem_id, with_episodes=False)
    page = pager.of(golem.mentioning(q, domain, golem.chosen(kind, status, ended)))
    return Page([_known(golem, entry) for entry in page.items], page.cursor, page.total)


@ROUTES.get("/playbook")
def playbook(site: AtSite, chosen: Chosen) -> Owner[Playbook]:
    """The rules that act, those on trial, and what each has earned."""
    return playbooks.playbook(site.database, chosen.name)


@ROUTES.get("/dreams")
def dreams(site: AtSite, chosen: Chosen, pager: Paged) -> Owner[Page[dreaming.Page]]:
    """Its dream journal, newest first."""
    return pager.newest_first(dreaming.journal(site.database, chosen.golem_id).pages)


def _known(golem: Remembered, entry: Entry) -> Known:
    rule, evidence = entry.rule, entry.evidence
    return Known(
        id=entry.id,
        type=entry.type,
        content=entry.content,
        note=entry.note,
        confidence=entry.confidence_at(golem.now_s),
        domain=entry.domain,
        regime=entry.regime,
        source=entry.source,
        provenance=entry.provenance,
        source_golem=entry.source_golem,
        status=entry.status,
        standing=standing(entry, golem.learning) if rule and entry.status.is_on_ladder else None,
        owners_word=entry.word,
        is_guard=entry.is_guard,
        created_at=entry.created_s * 1000,
        last_updated_at=entry.updated_s * 1000,
        evidence_count=entry.confirmed + entry.contradicted,
        confirmed=entry.confirmed,
        contradicted=entry.contradicted,
        pnl_attribution=entry.attribution_usd,
        rule=rule.as_json() if rule else None,
        evidence=Evidence(evidence.e, evidence.trials, evidence.gain) if rule else None,
    )
