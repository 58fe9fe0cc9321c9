"""/v1/agents: profiles, performance and reputation."""

from dataclasses import dataclass, fields
from typing import Annotated, Any, Final, Literal

from fastapi import Depends, Query

from golem.control import inspection
from golem.core.snapshot.outline import Mode
from golem.core.visibility import Visibility, project
from golem.server.access import Access
from golem.server.paging import Paged
from golem.server.public.census import Counted
from golem.server.public.figures import Period
from golem.server.public.finding import locate_agent, unless_damaged
from golem.server.public.profiles import profile_of
from golem.server.public.records import Agent, EarnedMilestone, PerformanceReport, Profile, ReputationReport
from golem.server.public.series import Spanned
from golem.server.replies import Page
from golem.server.routing import Routes
from golem.server.site import AtSite

ROUTES = Routes("/v1", Access.ANYONE, "Public")
_SORTED_BY: Final = {"score": "score", "tvl": "tvl", "pnl": "total_pnl", "age": "uptime", "sharpe": "sharpe_ratio"}


@dataclass(frozen=True, slots=True)
class Search:
    """It looks only at what the public is shown, so neither a match nor a place can give a hidden figure away."""

    status: Literal["active", "paused", "dying", "dead", "all"] = "active"
    mode: Mode | None = None
    tier: Literal["sandbox", "basic", "verified", "trusted", "sovereign"] | None = None
    strategy: Literal["trend", "accumulation", "observer", "yield", "liquidity", "custom"] | None = None
    chain: Annotated[str | None, Query(max_length=40)] = None
    min_score: Annotated[int | None, Query(ge=0, le=1000)] = None
    sort: Literal["score", "tvl", "pnl", "age", "sharpe"] = "score"
    order: Literal["desc", "asc"] = "desc"

    def among(self, profiles: list[Profile]) -> list[Profile]:
        seen = [(_flat(project(each, Visibility.PUBLIC)), each) for each in profiles]
        found = [pair for pair in seen if self._matches(pair[0])]
        return [profile for _, profile in sorted(found, key=lambda pair: self._place(pair[0]))]

    def _matches(self, shown: dict[str, Any]) -> bool:
        status = None if self.status == "all" else self.status
        asked = {
            "status": status,
            "mode": self.mode,
            "tier": self.tier,
            "strategy_type": self.strategy,
            "chain": self.chain,
        }
        scores = self.min_score is None or shown.get("score", -1) >= self.min_score
        return scores and all(wanted in (None, shown.get(key)) for key, wanted in asked.items())

    def _place(self, shown: dict[str, Any]) -> tuple[int, bool, float, str]:
        """Modes are never mixed. In each, those with no figure to show come last."""
        figure, sign = shown.get(_SORTED_BY[self.sort]), 1 if self.order == "asc" else -1
        return list(Mode).index(shown["mode"]), figure is None, sign * (figure or 0), shown["name"]


def _flat(shown: dict[str, Any]) -> dict[str, Any]:
    return {**shown, **shown.get("reputation", {})}


@ROUTES.get("/agents")
def list_agents(site: AtSite, census: Counted, search: Annotated[Search, Depends()], pager: Paged) -> Page[Profile]:
    """The newest Golem of each lineage, grouped by mode: live, paper, testnet, devnet, replay, synthetic."""
    with census.turn(), site.database.read() as connection:
        return pager.of(search.among([profile_of(each, each.state) for each in census.every(connection)]))


@ROUTES.get("/agents/{agent_id}")
def show_agent(site: AtSite, census: Counted, agent_id: str) -> Agent:
    """A Golem's profile and public snapshot. A lineage's name means its newest Golem."""
    with census.turn(), unless_damaged(site.database, agent_id):
        with site.database.read() as connection:
            lineage, golem_id = locate_agent(connection, agent_id)
            dossier, _ = census.of(connection, lineage)
        status = inspection.status(site.database, golem_id)
    profile = profile_of(dossier, status.golem.state)
    return Agent(**{each.name: getattr(profile, each.name) for each in fields(profile)}, snapshot=status.snapshot)


@ROUTES.get("/agents/{agent_id}/performance")
def show_agent_performance(site: AtSite, census: Counted, agent_id: str, span: Spanned) -> PerformanceReport:
    """The results of the Golem's whole lineage, net of deposits. `period` and `interval` shape the series."""
    with census.turn(), unless_damaged(site.database, agent_id), site.database.read() as connection:
        dossier, course = census.of(connection, locate_agent(connection, agent_id)[0])
        series = span.of(course, dossier.privacy)
    now, results, trades = dossier.now, dossier.results, dossier.trades
    return PerformanceReport(
        privacy=dossier.privacy,
        agent_id=dossier.lineage.newest_id,
        mode=dossier.mode,
        inception_date=1000 * course.start_s,
        as_of=1000 * now.time_s,
        nav=now.nav_usd,
        nav_change_24h=dossier.change_24h,
        nav_change_7d=results[Period.WEEK].change,
        nav_change_30d=results[Period.MONTH].change,
        sharpe_ratio=results[Period.ALL].sharpe,
        max_drawdown=dossier.state.estate.performance.max_drawdown,
        total_pnl=now.profit_usd,
        total_pnl_percent=100 * results[Period.ALL].change,
        win_rate=trades.wins / trades.count if trades.count else None,
        trade_count=trades.count,
        avg_holding_period_secs=trades.held_s / trades.count if trades.count else None,
        last_trade_at=None if trades.last_s is None else 1000 * trades.last_s,
        nav_series=series,
    )


@ROUTES.get("/agents/{agent_id}/reputation")
def show_agent_reputation(site: AtSite, census: Counted, agent_id: str) -> ReputationReport:
    """The lineage's score, tier and trust, and the milestones that make up the score."""
    with census.turn(), unless_damaged(site.database, agent_id), site.database.read() as connection:
        dossier, _ = census.of(connection, locate_agent(connection, agent_id)[0])
    found = dossier.reputation
    earned = [
        EarnedMilestone(each.id, each.category, each.title, each.points)
        for each in found.milestones
        if each.earned and each.counts
    ]
    about = dossier.privacy, dossier.lineage.newest_id, dossier.mode
    return ReputationReport(*about, found.score, found.tier, found.trust, earned)
