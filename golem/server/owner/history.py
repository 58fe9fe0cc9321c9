"""What a lineage has done. A lineage's name means all of its generations, and a Golem's id means that one."""

from dataclasses import dataclass
from typing import Annotated, Literal

from fastapi import Query

from golem.control import inspection
from golem.control.views import decisions as deciding
from golem.control.views import genealogy, offspring
from golem.control.views.decisions import Decision
from golem.control.views.event_reader import EventReader, generation_in, owners_event_types
from golem.control.views.genealogy import Branch
from golem.control.views.logs import log_reader
from golem.control.views.offspring import Offspring
from golem.core.death.record import IN_WORDS
from golem.core.death.testament import Testament
from golem.core.errors import BadInput, suggestion
from golem.core.events.event import Event
from golem.core.money import UNITS, to_usd
from golem.core.results import Generation, Result
from golem.core.snapshot.positions import stake_type
from golem.core.trading.positions import Trade
from golem.core.visibility import Owner
from golem.server.access import Access
from golem.server.choosing import Chosen
from golem.server.paging import MOST, USUAL, Paged
from golem.server.replies import Code, Page, Refusal
from golem.server.routing import Routes
from golem.server.site import AtSite

ROUTES = Routes("/api/v1", Access.READ, "History")
Cursor = Annotated[str | None, Query(pattern=r"^[0-9]{1,9}\.[0-9]{1,15}$", description="From the page before.")]
Limit = Annotated[int, Query(ge=1, le=MOST)]


@dataclass(frozen=True, slots=True)
class RoundTrip:
    entry_time: int
    entry_price: float
    exit_time: int
    exit_price: float
    size: float
    fees_usd: float
    pnl_usd: float
    regime: str
    entry_order_id: str | None
    entry_reason: str | None
    exit_reason: str
    stake: str | None  # lending or liquidity, where it was not the coin itself


@dataclass(frozen=True, slots=True)
class Line:
    type: str
    golem_id: str
    sequence: int
    tick: int
    timestamp: int
    words: str
    payload: Event


@dataclass(frozen=True, slots=True)
class Member:
    life: Generation
    cause_words: str | None
    has_testament: bool
    inheritance: Branch


@ROUTES.get("/performance")
def performance(site: AtSite, chosen: Chosen) -> Owner[Result]:
    """The whole lineage's result so far, as `golem run --json` prints it."""
    return inspection.result(site.database, chosen.lineage.name)


@ROUTES.get("/trades")
def trades(site: AtSite, chosen: Chosen, pager: Paged) -> Owner[Page[RoundTrip]]:
    """Closed round trips, newest first, with why each was bought and sold. /decisions says more, and has vetoes."""
    page = pager.newest_first(inspection.trades(site.database, chosen.name))
    bought = deciding.buys_behind(site.database, chosen.lineage.name, page.items)
    return Page([_round_trip(trade, bought.get(trade.entry_s)) for trade in page.items], page.cursor, page.total)


@ROUTES.get("/decisions")
def decisions(
    site: AtSite,
    chosen: Chosen,
    pager: Paged,
    order_id: Annotated[str | None, Query(max_length=200, description="Only the one that placed this order.")] = None,
) -> Owner[Page[Decision]]:
    """Why each signal became an order, or was cut, skipped or vetoed. Newest first."""
    every = deciding.every_decision(site.database, chosen.name)
    page = pager.newest_first([each for each in every if order_id in (None, each.order_id)])
    return Page(deciding.with_outcomes(site.database, chosen.name, page.items, every), page.cursor, page.total)


@ROUTES.get("/logs")
def logs(
    site: AtSite,
    chosen: Chosen,
    cursor: Cursor = None,
    limit: Limit = USUAL,
    detail: Annotated[Literal["news", "mind", "all"], Query(description="As golem logs --mind and --all.")] = "news",
    types: Annotated[
        str | None, Query(max_length=2_000, description="Only these event types or topics, between commas.")
    ] = None,
) -> Owner[Page[Line]]:
    """What happened, in words, newest first. With `news`, `total` also counts lines that are not worth showing."""
    if types:
        reader = EventReader(site.database, chosen.name, _types_in(types))
    else:
        reader = log_reader(site.database, chosen.name, detail == "mind", detail == "all")
    generation, _, sequence = (cursor or "").partition(".")
    found, total = reader.page(limit + 1, (int(generation), int(sequence)) if cursor else None)
    lines = [
        Line(each.event.type, golem_id, each.sequence, each.tick, each.time_s * 1000, each.event.words(), each.event)
        for golem_id, each in found[:limit]
    ]
    more = len(found) > limit
    return Page(lines, f"{generation_in(lines[-1].golem_id)}.{lines[-1].sequence}" if more else None, total)


@ROUTES.get("/testament")
def testament(site: AtSite, chosen: Chosen) -> Owner[Testament]:
    """What a dead Golem left in writing. For a lineage, the newest that has been written."""
    try:
        return inspection.testament(site.database, chosen.name)
    except BadInput as none:
        raise Refusal(Code.NOT_FOUND, str(none)) from None


@ROUTES.get("/lineage")
def lineage(site: AtSite, chosen: Chosen, pager: Paged) -> Owner[Page[Member]]:
    """The family tree, newest first: each life, and what it kept, dropped and added."""
    page = pager.newest_first(range(generation_in(chosen.lineage.newest_id) + 1))
    members = [
        Member(life, IN_WORDS[life.cause] if life.cause else None, wrote, branch)
        for life, wrote, branch in genealogy.members(site.database, chosen.lineage, page.items)
    ]
    return Page(members, page.cursor, page.total)


@ROUTES.get("/replicants")
def replicants(site: AtSite, chosen: Chosen) -> Owner[Offspring]:
    """Its replicants and phages."""
    return offspring.offspring(site.database, chosen.name)


def _round_trip(trade: Trade, bought: tuple[str, str] | None) -> RoundTrip:
    order_id, why = bought if bought and not trade.stake else (None, None)
    return RoundTrip(
        trade.entry_s * 1000,
        trade.entry_price / UNITS,
        trade.exit_s * 1000,
        trade.exit_price / UNITS,
        trade.units / UNITS,
        to_usd(trade.fee_micros),
        to_usd(trade.pnl_micros),
        trade.regime,
        order_id,
        why,
        trade.reason,
        stake_type(trade),
    )


def _types_in(text: str) -> list[str]:
    known, chosen = owners_event_types(routine=True), []
    for asked in (part.strip() for part in text.split(",")):
        if not (matched := [kind for kind in known if asked in (kind, kind.partition(".")[0])]):
            raise BadInput(f"There is no event type or topic {asked[:60]!r}.{suggestion(asked, known)}")
        chosen += matched
    return sorted(set(chosen))
