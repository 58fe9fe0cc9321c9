"""Each lineage at a glance."""

from dataclasses import dataclass
from typing import Final

from golem.control.inspection import DAMAGE, damage_text, locate, outline_of
from golem.control.stack.outlook import Outlook
from golem.control.stack.vigil import silence_s
from golem.control.views.alarms import alarms_of
from golem.control.views.curves import Course
from golem.core.death.record import IN_WORDS
from golem.core.errors import GolemError
from golem.core.money import to_usd
from golem.core.snapshot.details import Position
from golem.store import lineages
from golem.store.database import Database, StoreUnavailable

SPARKLINE_POINTS: Final = 48


@dataclass(frozen=True, slots=True)
class Glance:
    name: str
    golem_id: str
    generation: int
    lifecycle: str
    phase: str
    bardo: str
    mortality: str
    cause: str | None
    cause_words: str | None
    killed: bool
    ended: bool
    tick: int
    timestamp: int  # on the market's clock
    founded_at: int
    vitality: float
    nav_usdc: float
    return_pct: float
    net_return_pct: float  # of the whole lineage, less what a language model and gas have cost
    buy_and_hold_pct: float
    credit_usdc: float | None  # None where there is none to run out of
    projected_life_hours: float | None
    positions: list[Position]
    market: str
    asset: str
    made_up: bool
    replay: bool
    pace: float
    progress: float | None  # the share of a replay's candles that it has read
    strategy: str
    alarms: list[str]
    trouble: str | None
    worker_running: bool
    workflow_url: str | None
    sparkline: list[float]  # net return in percent, from the founding to now
    sparkline_buy_and_hold: list[float]
    mode: str = "paper"  # live is real money
    network: str = "paper"


@dataclass(frozen=True, slots=True)
class Unreadable:
    name: str
    trouble: str
    lifecycle: str = "unreadable"


def fleet_names(database: Database) -> list[str]:
    with database.read() as connection:
        return lineages.names(connection, living_first=True)


def glance_or_damage(database: Database, name: str, outlook: Outlook) -> Glance | Unreadable:
    try:
        return glance(database, name, outlook)
    except StoreUnavailable:
        raise
    except (*DAMAGE, GolemError) as damage:
        return Unreadable(name, damage_text(name, damage))


def glance(database: Database, name: str, outlook: Outlook) -> Glance:
    with database.read() as connection:
        lineage, golem_id = locate(connection, name)
        golem = lineages.golem(connection, golem_id)
        course = Course(database, connection, lineage, golem.state)
    charter, market = lineage.charter, lineage.charter.market
    status = outline_of(lineage, golem)
    snapshot = status.snapshot
    money, cause = snapshot.performance, snapshot.death.cause
    points = course.points(SPARKLINE_POINTS)
    return Glance(
        name=lineage.name,
        golem_id=golem_id,
        generation=golem.state.identity.generation,
        lifecycle=snapshot.lifecycle,
        phase=snapshot.vitality.phase,
        bardo=snapshot.vitality.bardo,
        mortality=snapshot.vitality.mortality,
        cause=cause,
        cause_words=IN_WORDS[cause] if cause else None,
        killed=lineage.killed,
        ended=lineage.ended,
        tick=snapshot.tick,
        timestamp=course.now_s * 1000,
        founded_at=int(lineage.founded_at * 1000),
        vitality=snapshot.vitality.composite,
        nav_usdc=money.nav_usdc,
        return_pct=money.return_pct,
        net_return_pct=100 * (course.now.net_growth - 1),
        buy_and_hold_pct=money.buy_and_hold_pct,
        credit_usdc=to_usd(golem.state.credit.balance) if charter.mortality.metered else None,
        projected_life_hours=snapshot.vitality.projected_life_hours,
        positions=money.positions,
        market=market.label,
        asset=market.asset,
        made_up=market.kind.startswith("synthetic"),
        replay=market.is_replay,
        pace=lineage.pace,
        progress=len(course.prices) / market.candles if market.candles else None,
        strategy=charter.strategy.name,
        alarms=alarms_of(status, outlook.stack_down),
        trouble=golem.trouble,
        worker_running=not (outlook.stack_down or silence_s(status)),
        workflow_url=outlook.workflow_url(golem_id),
        sparkline=[round(100 * (point.net_growth - 1), 3) for point in points],
        sparkline_buy_and_hold=[round(100 * (point.held - 1), 3) for point in points],
        mode=snapshot.identity.mode,
        network=charter.network,
    )
