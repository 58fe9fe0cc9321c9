"""A Golem's public profile."""

from typing import Final

from golem.core.payloads import Stage
from golem.core.snapshot.outline import strategy_type
from golem.core.snapshot.thinking import learns
from golem.core.state import GolemState
from golem.server.public.census import Dossier
from golem.server.public.figures import Period
from golem.server.public.records import Profile, Standing, StrategyParameter

_STATUSES: Final = {Stage.PAUSED: "paused", Stage.TERMINAL: "dying", Stage.DEAD: "dead"}


def profile_of(dossier: Dossier, state: GolemState) -> Profile:
    """`state` is that of one Golem of the lineage. The money and the reputation are the lineage's."""
    charter, reputation = dossier.lineage.charter, dossier.reputation
    able = {"spot_trading": True, "learning": learns(charter), "clade": charter.joins_clade}
    able |= dict.fromkeys(charter.strategy.uses, True)
    values = state.estate.strategy.values.items()
    return Profile(
        privacy=dossier.privacy,
        agent_id=state.identity.golem_id,
        address=dossier.address,
        name=charter.name,
        generation=state.identity.generation,
        mode=dossier.mode,
        chain=charter.network,
        status=_STATUSES.get(state.stage, "active"),
        registered_at=1000 * state.identity.born_s,
        uptime=state.vitality.lived_s,
        behavioral_phase=state.vitality.phase.label,
        strategy_type=strategy_type(charter),
        capabilities=[name for name, has in able.items() if has],
        template_id=None if charter.strategy.sources else charter.strategy.name,
        parameters=[StrategyParameter(name, value) for name, value in values if not isinstance(value, bool | str)],
        reputation=Standing(reputation.score, reputation.tier, reputation.trust),
        tvl=dossier.now.nav_usd,
        total_pnl=dossier.now.profit_usd,
        sharpe_ratio=dossier.results[Period.ALL].sharpe,
    )
