"""All that is public, written out apart from the tags. To publish a field or a route, add it here too."""

ALWAYS = ()
METADATA = ("publish_strategy_metadata",)
DETAIL = (*METADATA, "publish_strategy_detail")
MONEY = ("publish_performance",)
COUNT = (*MONEY, "publish_trade_count")
WINS = (*MONEY, "publish_win_rate")
REPUTE = (*COUNT, "publish_win_rate")


def listed(prefix, names, needs=ALWAYS):
    return {prefix + name: needs for name in names.split()}


def under(prefix, paths):
    return {prefix + path: needs for path, needs in paths.items()}


SNAPSHOT = {
    **listed("", "version seq tick timestamp lifecycle"),
    **listed(
        "identity.", "golem_id name wallet_address erc8004_id lineage_id generation_number created_at chains mode"
    ),
    **listed("identity.", "strategy_type disposition", METADATA),
    **listed("identity.", "strategy_family", DETAIL),
    **listed("heartbeat.", "phase tick_number tick_interval_seconds last_tick_at"),
    **listed("vitality.", "composite phase ticks_in_phase previous_phase projected_life_hours survival_pressure"),
    **listed("vitality.", "bardo mortality"),
    **listed("mood.", "label intensity octant"),
    **listed("dream.", "mode lifetime_cycles avg_dream_quality"),
    **listed("hypnagogia.", "phase depth waking_residue_count dali_interrupt_pending onset_duration_ms"),
    **listed("hypnagogia.", "return_duration_ms liminal_insights_captured last_onset_tick last_return_tick"),
    **listed("cognition.", "insights_active insights_candidate heuristics warnings playbook_revisions"),
    **listed("cognition.", "causal_graph_nodes causal_graph_edges"),
    **listed("cognition.regime.", "volatility_quintile trend_direction gas_price_level liquidity_condition"),
    **listed("cognition.regime.", "timestamp"),
    **listed("performance.", "nav_usdc pnl_24h pnl_7d pnl_30d sharpe_30d max_drawdown_30d", MONEY),
    **listed("performance.", "return_pct buy_and_hold_pct", MONEY),
    **listed("performance.", "trade_count_24h", COUNT),
    **listed("performance.", "win_rate_30d", WINS),
    **listed("memory.", "episode_count insight_count heuristic_count warning_count causal_link_count"),
    **listed("", "clade.peers_connected economic.projected_ttl_hours"),
    **listed("death.", "protocol_active phase cause started_at_tick successor_id"),
}
EVENTS = {
    "lifecycle.created": listed("", "name generation"),
    "lifecycle.phase_entered": listed("", "phase"),
    "vitality.update": listed("", "composite phase projected_life_hours"),
    "vitality.phase_change": listed("", "previous current from to"),
    "mortality.death_imminent": listed("", "composite"),
    "death.initiated": listed("", "cause"),
    "death.completed": listed("", "cause ticks_lived"),
    "daimon.mood": listed("", "label octant intensity"),
    "performance.nav": listed("", "nav_usdc", MONEY),
    "reputation.changed": listed("", "score tier", REPUTE),
}
_PAGE = listed("", "cursor total")
_PROFILE = {
    **listed("", "agent_id address name generation mode chain status registered_at uptime behavioral_phase"),
    **listed("", "strategy_type capabilities", METADATA),
    **listed("", "template_id parameters.name parameters.value", DETAIL),
    **listed("", "tvl total_pnl sharpe_ratio", MONEY),
    **listed("reputation.", "score tier trust", REPUTE),
}
_SERIES = listed("nav_series.", "timestamp nav share_price", MONEY)
_VAULT = {
    **listed("", "address name agent_id mode base_asset created_at depositors identity_gated"),
    **listed("fees_bps.", "management performance"),
    **listed("", "tvl share_price apy_7d apy_30d", MONEY),
}
ROUTES = {
    "/v1/agents": _PAGE | under("items.", _PROFILE),
    "/v1/agents/{agent_id}": _PROFILE | under("snapshot.", SNAPSHOT),
    "/v1/agents/{agent_id}/performance": {
        **listed("", "agent_id mode inception_date as_of"),
        **listed("", "nav nav_change_24h nav_change_7d nav_change_30d sharpe_ratio max_drawdown", MONEY),
        **listed("", "total_pnl total_pnl_percent", MONEY),
        **listed("", "trade_count avg_holding_period_secs last_trade_at", COUNT),
        **listed("", "win_rate", WINS),
        **_SERIES,
    },
    "/v1/agents/{agent_id}/reputation": {
        **listed("", "agent_id mode"),
        **listed("", "score tier trust milestones.id milestones.category milestones.title milestones.points", REPUTE),
    },
    "/v1/vaults": _PAGE | under("items.", _VAULT),
    "/v1/vaults/{address}": _VAULT,
    "/v1/vaults/{address}/nav": listed("", "address mode") | _SERIES,
    "/v1/leaderboard": listed("", "metric period mode") | listed("items.", "rank name agent_id value", MONEY),
}
STREAM = "/v1/agents/{agent_id}/events"
# These need no token either, and say nothing of any Golem.
IMPERSONAL = {
    *("/", "/static/{path:path}", "/docs", "/docs.css", "/openapi.json", "/chat/discord"),
    *("/health/live", "/health/startup", "/health/ready"),
}
SOCKETS = {"/api/v1/ws"}

# What not even the owner sees.
INTERNAL_FIELDS = ("mood.last_appraisal", "mood.contagion", "vitality.stochastic_detail.last_roll")
INTERNAL_EVENTS = {"vitality.reading", "mortality.stochastic_check", "daimon.appraisal", "daimon.contagion"}
INTERNAL_ROUTES = {"/metrics", "/internal/reload", "/internal/crashes"}


def open_under(paths, privacy):
    return {path for path, needs in paths.items() if all(getattr(privacy, need) for need in needs)}


def paths_in(shown, path=""):
    """Where the values of some JSON are. A list's items go under the list's name."""
    if isinstance(shown, dict):
        return {found for key, value in shown.items() for found in paths_in(value, f"{path}{key}.")}
    if isinstance(shown, list):
        return {found for item in shown for found in paths_in(item, path)}
    return {path[:-1]} if path else set()
