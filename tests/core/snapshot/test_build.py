import json
from functools import reduce

import pytest

from golem.core.privacy import Privacy
from golem.core.snapshot.build import snapshot_of
from golem.core.visibility import Visibility, project
from tests.core.rigs import SHORT_LIFE, Faulty, Refusing, dying, holding, replay, stepped, succeeded, ticked

# Each component's public fields, and its owner's.
COMPONENTS = {
    "identity": (
        "golem_id name wallet_address erc8004_id lineage_id generation_number strategy_family disposition "
        "created_at chains",
        "owner_address privy_user_id telegram_binding discord_binding",
    ),
    "heartbeat": (
        "phase tick_number tick_interval_seconds last_tick_at",
        "dream_sub_phase tier suppressed tick_cost_usdc daily_cost_usdc daily_cost_remaining_usdc "
        "cost_cap_state last_tick_duration_ms probes escalation cache_hit",
    ),
    "vitality": (
        "composite phase ticks_in_phase previous_phase projected_life_hours survival_pressure",
        "economic epistemic age_factor epistemic_detail stochastic_detail economic_detail",
    ),
    "mood": ("label intensity octant", "pad persistence_ticks trigger personality_baseline tone history"),
    "dream": (
        "mode lifetime_cycles avg_dream_quality",
        "tier current_phase cycle_number total_cycles_this_window budget_remaining budget_spent "
        "episodes_replayed hypotheses_generated threats_simulated dream_start_tick last_dream_tick urgency "
        "episode_count budget_config active_hypotheses active_threats",
    ),
    "hypnagogia": (
        "phase depth waking_residue_count dali_interrupt_pending onset_duration_ms return_duration_ms "
        "liminal_insights_captured last_onset_tick last_return_tick",
        "waking_residue liminal_fragments",
    ),
    "cognition": (
        "insights_active insights_candidate heuristics warnings causal_graph_nodes causal_graph_edges regime "
        "playbook_revisions",
        "decision_cache",
    ),
    "performance": (
        "nav_usdc pnl_24h pnl_7d pnl_30d sharpe_30d max_drawdown_30d trade_count_24h win_rate_30d",
        "positions",
    ),
    "memory": (
        "episode_count insight_count heuristic_count warning_count causal_link_count",
        "grimoire_disk_bytes last_curator_tick styx_vault_last_upload styx_vault_connected",
    ),
    "clade": ("peers_connected", "entries_pushed entries_received alerts_received last_sync_at peers"),
    "economic": (
        "projected_ttl_hours",
        "balance_usdc burn_rate_per_hour partitions cost_cap_state daily_accumulator daily_remaining",
    ),
    "death": ("protocol_active phase cause started_at_tick", "settlement_progress testament_progress"),
}
NESTED = {
    "heartbeat.escalation": "max_severity probes_triggered tier reason similar_past_episodes applicable_models",
    "vitality.epistemic_detail": "fitness fitness_trend domain_fitness ticks_below_threshold senescent "
    "senescence_stage peak_fitness peak_fitness_tick",
    "vitality.stochastic_detail": "tick_number current_hazard survival_probability survived "
    "estimated_median_remaining_ticks",
    "vitality.economic_detail": "remaining_usdc burn_rate partitions reserve net_income_rate_24h sustainability",
    "vitality.economic_detail.burn_rate": "compute_per_hour inference_per_hour gas_per_hour data_per_hour "
    "insurance_per_hour total_per_hour regime_cost_profile",
    "vitality.economic_detail.reserve": "total_usdc settle life_review legacy locked",
    "vitality.economic_detail.sustainability": "revenue_per_hour burn_per_hour sustainability_ratio "
    "time_to_sustainability homeostatic",
    "economic.partitions": "llm gas data legacy",
    "economic.partitions.llm": "allocated spent remaining",
    "cognition.regime": "volatility_quintile trend_direction gas_price_level liquidity_condition timestamp "
    "block_number",
    "death.settlement_progress": "positions_total positions_closed usdc_recovered failed_settlements",
    "death.testament_progress": "sections_complete sections_total uploaded_to_styx upload_timestamp",
}


def view(world, viewer=Visibility.OWNER, generation=-1):
    life = world.lives[generation]
    return project(
        snapshot_of(life.charter, life.state, life.windows, world.trades), viewer, Privacy(publish_strategy_detail=True)
    )


def at(shown, path):
    return reduce(dict.__getitem__, path.split("."), shown)


def test_every_field_is_shown_at_its_tier_and_no_lower():
    world = dying(holding(credit=SHORT_LIFE))
    public, owner, internal = (view(world, viewer) for viewer in Visibility)
    assert set(public) == {"version", "seq", "tick", "timestamp", "lifecycle", *COMPONENTS}
    for name, (for_all, for_owner) in COMPONENTS.items():
        assert set(for_all.split()) <= set(public[name])
        assert set(for_owner.split()) <= set(owner[name]) - set(public[name])
    for path, names in NESTED.items():
        assert set(names.split()) <= set(at(owner, path))
    for path, names in {"mood": {"last_appraisal", "contagion"}, "vitality.stochastic_detail": {"last_roll"}}.items():
        assert set(at(internal, path)) - set(at(owner, path)) == names


@pytest.mark.parametrize("terms", [{"credit": SHORT_LIFE}, {"mode": "self_hosted"}, {"plain": True}])
def test_at_every_step_of_a_lineage_the_snapshot_is_small_strict_json_without_a_secret(terms):
    world = replay([100, 104, 99, 85] * 3, **terms)
    secrets = {world.plan.root_secret}
    while world.step():
        secrets.add(world.state.identity.secret or world.plan.root_secret)
        text = json.dumps(view(world, Visibility.INTERNAL), allow_nan=False)
        assert len(text) < 50_000
        assert not any(secret in text for secret in secrets)
    assert len(secrets) > 1
    assert not any(secret in repr(world.events()) for secret in secrets)


def test_the_figures_are_those_of_the_life():
    world = ticked(replay([100] * 30 + [110] * 30 + [99], credit=50, fee_bps=0, slippage_bps=0), 40)
    shown = view(world)
    money, (position,) = shown["performance"], shown["performance"]["positions"]
    assert (shown["tick"], shown["timestamp"]) == (40, "2023-01-02T16:00:00Z")
    assert (money["nav_usdc"], money["pnl_24h"], money["cash_usdc"]) == (10_100, 100, 9_000)
    assert (position["size"], position["pnl_usdc"], position["stop_price"]) == (10, 100, 90)
    assert shown["economic"]["balance_usdc"] + shown["economic"]["spent_usdc"] == pytest.approx(50)
    assert at(shown, "vitality.economic_detail.sustainability.homeostatic")
    assert at(shown, "vitality.stochastic_detail.survival_probability") == pytest.approx(1 - 3_600 * 1.82e-6, abs=1e-4)
    money = view(ticked(world, 21))["performance"]
    assert (money["pnl_24h"], money["pnl_7d"]) == (-110, -10)
    assert money["max_drawdown_30d"] == pytest.approx(110 / 10_100)


def test_the_bardo_follows_the_life():
    world, bardos = replay(credit=2.2, settings=["usd=0"], prices=[100] * 300), []
    while len(world.lives) == 1 and world.step():
        if world.state.heartbeat.tick % 20 == 0 or world.state.death:
            bardos.append(view(world, generation=0)["vitality"]["bardo"])
    assert list(dict.fromkeys(bardos)) == ["birth", "dream", "meditation", "dying", "dharmata", "becoming"]


def test_a_position_handed_over_is_shown_with_the_successor_alone():
    world = succeeded(holding(credit=SHORT_LIFE))
    elder, heir = view(world, generation=0), view(world)
    assert (len(elder["performance"]["positions"]), len(heir["performance"]["positions"])) == (0, 1)
    assert (elder["lifecycle"], at(elder, "death.protocol_active")) == ("dead", False)
    assert at(elder, "death.testament_progress.sections_complete") == 9


def test_the_last_golem_that_is_allowed_is_shown_as_strict():
    world = holding(credit=SHORT_LIFE, auto_respawn=1)
    assert view(world)["vitality"]["mortality"] == "seamless"
    assert view(succeeded(world))["vitality"]["mortality"] == "strict"
    assert view(world, generation=0)["vitality"]["mortality"] == "seamless"


def test_whatever_needs_the_owner_is_a_warning():
    world = holding([100, 100] + [80] * 5, settings=["usd=9000"], ports={"venue": (venue := Refusing())})
    venue.refusals = 9
    world.command("limit", "max_drawdown_pct=0.5")
    stepped(world, 1)
    loosening, breaker, refusal = view(world)["performance"]["warnings"]
    assert ("loosens" in loosening, "loss limit" in breaker, "no buyer" in refusal) == (True, True, True)
    down = ticked(replay(ports={"venue": Faulty(submit=9)}), 2)
    assert view(down)["performance"]["warnings"] == ["The venue does not answer."]
