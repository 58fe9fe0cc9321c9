"""/v1/leaderboard, and the milestone for being in its top tenth by Sharpe ratio."""

import asyncio
import logging
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager, suppress
from enum import StrEnum
from typing import Final

from fastapi import FastAPI

from golem.core.calendar import DAY_S, HOUR_S
from golem.core.snapshot.outline import Mode
from golem.core.visibility import Visibility, project
from golem.server.access import Access
from golem.server.public.census import Counted, Dossier, census_at
from golem.server.public.figures import Period
from golem.server.public.profiles import profile_of
from golem.server.public.records import Leaderboard, Ranked
from golem.server.replies import Refusal
from golem.server.routing import Routes
from golem.server.site import AtSite, Site
from golem.store import reputation
from golem.store.database import StoreUnavailable

log = logging.getLogger(__name__)
ROUTES = Routes("/v1", Access.ANYONE, "Public")
ROWS: Final = 50
AWARD_FIRST_S: Final = 60
AWARD_EVERY_S: Final = HOUR_S


class Metric(StrEnum):
    SHARPE = "sharpe"
    PNL = "pnl"
    TVL = "tvl"
    APY = "apy"
    REPUTATION = "reputation"
    LONGEVITY = "longevity"


@ROUTES.get("/leaderboard")
def show_leaderboard(
    site: AtSite,
    census: Counted,
    metric: Metric = Metric.SHARPE,
    period: Period = Period.MONTH,
    mode: Mode = Mode.PAPER,
) -> Leaderboard:
    """The best 50 of one mode. `pnl` is the change of the share price. Ended lineages count only in `all`."""
    with census.turn(), site.database.read() as connection:
        ranked = ranking(census.every(connection), metric, period, mode)[:ROWS]
    rows = []
    for value, each in ranked:
        agent_id = None if each.privacy.leaderboard_anonymous else each.lineage.newest_id
        rows.append(Ranked(each.privacy, _rank(value, ranked), _label(each), agent_id, value))
    return Leaderboard(metric, period, mode, rows)


def ranking(dossiers: Iterable[Dossier], metric: Metric, period: Period, mode: Mode) -> list[tuple[float, Dossier]]:
    """Equals go by the name that is shown, so that a pseudonym's place says nothing of the real one."""
    entered = [
        (value, each)
        for each in dossiers
        if each.mode is mode and (period is Period.ALL or not each.lineage.ended)
        if each.privacy.publish_performance and not each.privacy.leaderboard_opt_out
        if (value := _value(each, metric, period)) is not None
    ]
    return sorted(entered, key=lambda entry: (-entry[0], _label(entry[1])))


def award_top_tenth(site: Site) -> None:
    """Only on real prices as they came, after 30 days, and in a field of ten or more."""
    census = census_at(site)
    with census.turn(), site.database.read() as connection:
        every = census.every(connection, refreshed=None)
    seasoned = [each for each in every if each.now.time_s - each.lineage.charter.market.start_s >= 30 * DAY_S]
    for mode in (Mode.LIVE, Mode.PAPER):
        ranked = ranking(seasoned, Metric.SHARPE, Period.MONTH, mode)
        for value, each in ranked:
            if value <= 0 or sum(other >= value for other, _ in ranked) > len(ranked) // 10:
                break
            with site.database.write() as connection:
                reputation.award(connection, each.lineage.name, top_tenth=True)


@asynccontextmanager
async def awarding(app: FastAPI) -> AsyncIterator[None]:
    """On a timer, so that no caller's GET writes anything."""

    async def keep_awarding() -> None:
        await asyncio.sleep(AWARD_FIRST_S)
        while True:
            try:
                await asyncio.to_thread(award_top_tenth, app.state.site)
            except (StoreUnavailable, Refusal) as failure:
                log.warning("The Sharpe milestone waits for the next hour: %s", failure)
            await asyncio.sleep(AWARD_EVERY_S)

    task = asyncio.create_task(keep_awarding())
    try:
        yield
    finally:
        task.cancel()
        with suppress(asyncio.CancelledError):
            await task


def _rank(value: float, ranked: list[tuple[float, Dossier]]) -> int:
    return 1 + sum(other > value for other, _ in ranked)


def _label(dossier: Dossier) -> str:
    return dossier.pseudonym or "Anonymous" if dossier.privacy.leaderboard_anonymous else dossier.lineage.name


def _value(dossier: Dossier, metric: Metric, period: Period) -> float | None:
    results = dossier.results[period]
    if metric is Metric.REPUTATION:
        shown = project(profile_of(dossier, dossier.state), Visibility.PUBLIC)
        return dossier.reputation.score if "reputation" in shown else None
    return {
        Metric.SHARPE: results.sharpe,
        Metric.PNL: results.change,
        Metric.TVL: dossier.now.nav_usd,
        Metric.APY: results.apy,
        Metric.LONGEVITY: dossier.state.vitality.lived_s,
    }[metric]
