"""The catalogue holds what was specified, real lives emit all of it, and its page says the same."""

import re
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from golem.core.events.catalogue import CATALOGUE
from golem.core.trading.ledger import MODEL, MODEL_BILL, balances_of, digest
from golem.core.visibility import Visibility, project, tags_of
from golem.store.codec import decode, encode
from golem.store.database import Database, sqlite_url
from golem.store.schema import bring_up_to_date
from tests.core.events import lives
from tests.core.rigs import SHORT_LIFE, replay

PAGE = Path(__file__).parents[3] / "docs" / "event-catalogue.md"
PERMIT, ENTRY = "permit_id action_kind risk_tier", "entry_id confidence summary provenance"
# The tier, then the key fields. Of a public event, the public gets those before the semicolon.
SPECIFIED = {
    "lifecycle.created": "P name generation",
    "lifecycle.phase_entered": "P phase",
    "lifecycle.phase_exited": "O phase duration",
    "lifecycle.shutdown": "O reason deferred_positions",
    "heartbeat.tick": "O phase tier probe_summary cost",
    "heartbeat.suppressed": "O reason",
    "heartbeat.complete": "O duration_ms",
    "heartbeat.cost_cap": "O state",
    "market.observation": "O prices",
    "market.regime_change": "O from to",
    "vitality.update": "P composite phase projected_life_hours; clocks credit_balance",
    "vitality.phase_change": "P from to; trigger",
    "mortality.warning": "O clock level value threshold",
    "mortality.death_imminent": "P composite; primary_cause estimated_ticks",
    "mortality.stochastic_check": "I hazard_rate survived",
    "mortality.senescence": "O stage fitness failing_domains",
    "death.initiated": "P cause",
    "death.protocol_step": "O phase previous_phase detail",
    "death.completed": "P cause ticks_lived; usdc_recovered",
    "daimon.mood": "P label octant; pad",
    "daimon.appraisal": "I pad emotion intensity",
    "daimon.contagion": "I peer_id effect",
    "dream.start": "O cycle_id",
    "dream.phase": "O cycle_id phase",
    "dream.hypothesis": "O cycle_id text validated",
    "dream.outcome": "O cycle_id quality_score insights_promoted",
    "dream.interrupted": "O cycle_id reason",
    "dream.end": "O cycle_id heuristics_proposed",
    "llm.model_selected": "O model provider reason",
    "llm.start": "O model tier",
    "llm.end": "O tokens cost decision",
    "context.assembled": "O size category_sizes steer_present",
    "context.compacted": "O tokens_before tokens_after",
    "permit.created": f"O {PERMIT} simulation_hash",
    "permit.committed": f"O {PERMIT} tx_hash",
    "permit.expired": f"O {PERMIT}",
    "permit.cancelled": f"O {PERMIT}",
    "permit.blocked": f"O {PERMIT} rule",
    "action.start": "O name permit_id",
    "action.update": "O progress",
    "action.end": "O result",
    "performance.trade": "O pair amounts fee pnl",
    "performance.stop_loss": "O position loss",
    "performance.nav": "P nav_usdc; positions",
    "grimoire.insight": f"O {ENTRY}",
    "grimoire.heuristic": f"O {ENTRY}",
    "grimoire.warning": f"O {ENTRY}",
    "grimoire.causal_link": f"O {ENTRY}",
    "clade.sync": "O source_golem_id entry_count",
    "clade.alert": "O kind",
    "clade.sibling_death": "O source_golem_id",
    "styx.status": "O status",
    "styx.pheromone": "O class domain intensity",
    "styx.bloodstain": "O cause",
    "owner.steer": "O request_id priority",
    "owner.strategy_updated": "O revision",
    "owner.alert": "O rule severity",
    "reputation.changed": "P score tier",
}
TIERS = {"P": Visibility.PUBLIC, "O": Visibility.OWNER, "I": Visibility.INTERNAL}


@pytest.fixture(scope="module")
def counselled(tmp_path_factory):
    with closing(Database(sqlite_url(tmp_path_factory.mktemp("calls") / "golem.db"))) as database:
        bring_up_to_date(database)
        return lives.counselling(database)


@pytest.fixture(scope="module")
def emitted(tmp_path_factory, counselled):
    worlds = [
        counselled[0],
        *(live() for live in (lives.starving, lives.senile, lives.steered_and_put_down, lives.in_company)),
        *(live() for live in (lives.refused, lives.never_sent, lives.woken)),
        *(live(tmp_path_factory.mktemp("life")) for live in (lives.half_filled, lives.dreaming)),
    ]
    found = {}
    for world in worlds:
        world.life.commit()
        for event in world.events():
            found.setdefault(event.type, []).append(event)
    return found


def test_real_lives_emit_every_specified_event_with_its_key_fields_at_its_tier(emitted):
    assert [name for name in SPECIFIED if name not in emitted] == []
    for name, line in SPECIFIED.items():
        event, tier = emitted[name][0], TIERS[line[0]]
        opened, _, kept = (part.split() for part in line[1:].partition(";"))
        assert event.visibility is tier, name
        assert {*opened, *kept} <= project(event, max(tier, Visibility.OWNER)).keys(), name
        tags = tags_of(type(event))
        assert {tags[event.aliases.get(field, field)] for field in opened} == {tier}, name
        assert {tags[field] for field in kept} <= {Visibility.OWNER}, name


def test_each_event_has_words_and_comes_back_from_the_store_as_it_went_in(emitted):
    for name, events in emitted.items():
        assert events[-1].words() and decode(CATALOGUE[name], encode(events[-1])) == events[-1]


@pytest.mark.parametrize(
    ("name", "stored"),
    [
        ("permit.blocked", '{"rule":"the daily loss limit","wanted_usd":10.0,"allowed_usd":0.0}'),
        ("death.protocol_step", '{"phase":"settlement","detail":"Settled."}'),
        ("llm.start", '{"purpose":"rules","tier":"T2","size":900}'),
        ("vitality.phase_change", '{"previous":"stable","current":"declining","trigger":"age"}'),
        ("performance.trade", '{"side":"buy","pair":"A/B","size":1,"price":2,"fee":0,"pnl":null,"reason":"x"}'),
    ],
)
def test_an_event_stored_before_it_gained_a_field_still_reads(name, stored):
    assert decode(CATALOGUE[name], stored).words()


def test_a_permit_ends_once_and_in_the_way_that_its_order_did(tmp_path):
    def story(world):
        kinds = ("permit.created", "permit.committed", "permit.expired", "permit.cancelled", "action.update")
        return [each.type for each in world.events() if each.type in kinds and each.permit_id == "alice-g0/1"]

    assert story(lives.refused()) == ["permit.created", "permit.cancelled"]
    assert story(lives.never_sent()) == ["permit.created", "permit.expired"]
    assert story(half := lives.half_filled(tmp_path)) == ["permit.created", "action.update", "permit.committed"]
    assert [each.progress for each in half.events("action.update")] == [pytest.approx(0.5)]


@pytest.mark.parametrize(("usd", "tier"), [(1_000, "standard"), (1_001, "elevated"), (5_001, "high")])
def test_a_buy_is_ranked_by_its_share_of_the_capital_and_a_sale_is_routine(usd, tier):
    world = replay([100] * 3, settings=[f"usd={usd}"], verbose=True).run_to_end()
    assert [each.risk_tier for each in world.events("permit.created")] == [tier, "routine"]


def test_a_cut_signal_names_the_order_that_went_ahead_and_a_refused_one_has_a_number_of_its_own():
    world = replay([100, 100, 85, 85, 85], settings=["max_trade_usd=900", "max_trades_per_day=1"]).run_to_end()
    ids = [each.permit_id for each in world.events("permit.blocked")]
    assert ids[:3] == [world.events("action.start")[0].permit_id, "alice-g0/refused-1", "alice-g0/refused-2"]


def test_a_question_is_told_by_its_parts_and_the_calls_are_counted_and_billed(counselled):
    world, server = counselled
    asked = world.events("context.assembled")
    assert [each.size for each in asked] == [len(each.system) + len(each.user) for each in server.requests]
    assert all(sum(each.category_sizes.values()) == each.size for each in asked)
    assert [each.steer_present for each in asked].count(True) == 1 and "features" in asked[0].category_sizes
    counters, (model,) = world.state.counters, {each.model for each in world.events("llm.start")}
    assert counters.requests == {model: {"ok": len(server.requests)}}
    assert counters.tokens_in + 5 * counters.tokens_out == server.bill_micros  # at $1 and $5 a million
    assert balances_of(MODEL, world.entries) == {"USDC": server.bill_micros}


def test_a_models_bills_change_no_digest(counselled):
    entries = counselled[0].entries
    without = [replace(each, seq=seq) for seq, each in enumerate((e for e in entries if e.kind != MODEL_BILL), 1)]
    assert len(without) < len(entries) and digest(without) == digest(entries)


def test_routine_events_are_left_out_of_a_fast_replay_and_nothing_else_differs():
    quiet, verbose = (
        replay([100, 100, 85, *[90] * 40], credit=SHORT_LIFE, verbose=verbose).run_to_end() for verbose in (False, True)
    )
    assert quiet.events() == [event for event in verbose.events() if not event.routine]
    assert digest(quiet.entries) == digest(verbose.entries)
    assert quiet.state.estate.record == verbose.state.estate.record


def test_the_page_lists_every_event_with_its_tier_and_fields():
    rows = re.findall(r"^\| `(\w+\.\w+)` \| ([\w, ]+) \| (.*?) \|", PAGE.read_text(), re.MULTILINE)
    written = {name: (kind, re.findall(r"(\**)`(\w+)`", fields)) for name, kind, fields in rows}
    assert written == {
        name: (
            kind.visibility.name.lower() + ", routine" * kind.routine,
            [("**" * (tag is Visibility.PUBLIC), field) for field, tag in tags_of(kind).items()],
        )
        for name, kind in CATALOGUE.items()
    }
