"""How the Golems are doing now."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Annotated, Final

from fastapi import Query, Request

from golem.control import inspection
from golem.control.stack.outlook import outlook_of
from golem.control.tokens import Role
from golem.control.views import charts, fleet
from golem.control.views.charts import Chart
from golem.control.views.fleet import Glance, Unreadable
from golem.control.views.workflow_runs import run_id_of
from golem.core.calendar import parse_time
from golem.core.money import CASH, to_usd
from golem.core.payloads import life_workflow_id
from golem.core.snapshot.components import Snapshot
from golem.core.snapshot.details import Partition, Position, Span
from golem.core.snapshot.mind import Clade
from golem.core.visibility import Owner
from golem.server.access import Access, token_of
from golem.server.choosing import Chosen
from golem.server.paging import Paged
from golem.server.replies import Page
from golem.server.routing import Routes
from golem.server.site import AtSite, Site

ROUTES = Routes("/api/v1", Access.READ, "Looking")
RUN_ID_FRESH_S: Final = 5
_LAST_MS = 2**45


@dataclass(frozen=True, slots=True)
class Survival:
    vitality: float
    phase: str
    pressure: float
    projected_life_hours: float | None
    credit_usdc: float
    burn_rate_per_hour: float


@dataclass(frozen=True, slots=True)
class Pulse:
    phase: str
    interval_seconds: int
    last_tick_at: int | None
    tier: str


@dataclass(frozen=True, slots=True)
class Standing:
    golem: Glance
    may_command: bool  # the caller's token
    survival: Survival
    heartbeat: Pulse
    credit_partitions: dict[str, Partition]
    tick_count: int
    hayflick_remaining: int | None  # the median number of ticks until a death of old age
    uptime: int  # seconds lived, on the market's clock
    workflow_id: str
    extension_count: int
    replicant_count: int
    run_id: str | None = None  # of that workflow; None unless Temporal answers


@dataclass(frozen=True, slots=True)
class Asset:
    symbol: str
    amount: float
    price_usd: float | None


@dataclass(frozen=True, slots=True)
class PositionDetail:
    entry_tick: int | None  # None for a stake
    stop_price: float | None
    range: Span | None


@dataclass(frozen=True, slots=True)
class HeldPosition:
    position_type: str
    protocol: str
    assets: list[Asset]
    total_value_usd: float
    pnl_usd: float
    pnl_percent: float | None
    opened_at: int
    metadata: PositionDetail


@ROUTES.get("/golems")
def golems(site: AtSite, pager: Paged) -> Owner[Page[Glance | Unreadable]]:
    """Every lineage by its newest Golem: the living first, and the newest of those."""
    names, outlook = pager.of(fleet.fleet_names(site.database)), outlook_of(site.settings)
    return Page(
        [fleet.glance_or_damage(site.database, name, outlook) for name in names.items], names.cursor, names.total
    )


@ROUTES.get("/state")
def state(site: AtSite, chosen: Chosen) -> Snapshot:
    """The snapshot as of the last commit. `seq` is the last event that it reflects."""
    return inspection.status(site.database, chosen.golem_id).snapshot


@ROUTES.get("/status")
def status(site: AtSite, chosen: Chosen, request: Request) -> Owner[Standing]:
    """Whether it is alive and well, and for how long."""
    found, token = inspection.outline(site.database, chosen.golem_id), token_of(request)
    stored, snapshot = found.golem.state, found.snapshot
    clocks, heart, last_s = snapshot.vitality, snapshot.heartbeat, stored.heartbeat.last_tick_s
    return Standing(
        golem=fleet.glance(site.database, chosen.golem_id, outlook_of(site.settings)),
        may_command=token is not None and token.role is Role.OWNER,
        survival=Survival(
            clocks.composite,
            clocks.phase,
            clocks.survival_pressure,
            clocks.projected_life_hours,
            to_usd(stored.credit.balance),
            snapshot.economic.burn_rate_per_hour,
        ),
        heartbeat=Pulse(heart.phase, heart.tick_interval_seconds, last_s and last_s * 1000, heart.tier),
        credit_partitions=snapshot.economic.partitions,
        tick_count=snapshot.tick,
        hayflick_remaining=clocks.stochastic_detail.estimated_median_remaining_ticks,
        uptime=clocks.age_seconds,
        workflow_id=life_workflow_id(chosen.golem_id),
        extension_count=inspection.extensions(site.database, chosen.lineage.name),
        replicant_count=sum(each.progress.ending is None for each in stored.brood.replicants),
        run_id=_run_id(site, chosen.golem_id, int(site.clock() // RUN_ID_FRESH_S)),
    )


@ROUTES.get("/positions")
def positions(site: AtSite, chosen: Chosen, pager: Paged) -> Owner[Page[HeldPosition]]:
    """What it holds."""
    money = inspection.outline(site.database, chosen.golem_id).snapshot.performance
    return pager.of(
        [
            HeldPosition(
                position_type=held.position_type,
                protocol=held.protocol,
                assets=_assets(held, money.price),
                total_value_usd=held.value_usdc,
                pnl_usd=held.pnl_usdc,
                pnl_percent=100 * held.pnl_usdc / cost if (cost := held.value_usdc - held.pnl_usdc) else None,
                opened_at=parse_time(held.opened_at) * 1000,
                metadata=PositionDetail(held.entry_tick, held.stop_price, held.range),
            )
            for held in money.positions
        ]
    )


@ROUTES.get("/clade")
def clade(site: AtSite, chosen: Chosen) -> Clade:
    """Its siblings, what it has shared with them, and what it has borrowed."""
    return inspection.status(site.database, chosen.golem_id).snapshot.clade


@ROUTES.get("/chart")
def chart(
    site: AtSite,
    chosen: Chosen,
    points: Annotated[int, Query(ge=10, le=charts.MOST_POINTS, description="The most in a series.")] = charts.POINTS,
    candles: Annotated[
        int | None, Query(ge=1, le=charts.MOST_POINTS, description="Only this many of the newest, unmerged.")
    ] = None,
    since: Annotated[int | None, Query(ge=0, le=_LAST_MS, description="Leave out what came earlier.")] = None,
) -> Owner[Chart]:
    """Candles, fills, equity beside buy-and-hold, and deaths: from the founding to where the Golem stands."""
    return charts.chart(site.database, chosen.golem_id, points, candles, since and since // 1000)


@lru_cache(256)
def _run_id(site: Site, golem_id: str, period: int) -> str | None:
    """Kept for a period, since a dashboard asks for the status all the time."""
    return run_id_of(site.settings, golem_id) if outlook_of(site.settings).has_temporal else None


def _assets(held: Position, price: float | None) -> list[Asset]:
    first = Asset(held.asset, held.size, 1.0 if held.asset == CASH else price)
    return [first, Asset(CASH, held.range.cash_usdc, 1.0)] if held.range else [first]
