from dataclasses import replace
from math import inf

import pytest

from golem.core.errors import IllegalTransition, ReasonerUnavailable
from golem.core.lifecycle import state_of
from golem.core.payloads import Stage
from golem.core.steps import outcome_of, run_step
from tests.core.rigs import (
    HOUR,
    SHORT_LIFE,
    USD,
    Faulty,
    alerts,
    assert_every_dollar_is_accounted_for,
    coins,
    dying,
    holding,
    replay,
    stepped,
    succeeded,
    ticked,
    wallet,
)

PHASES = ["acceptance", "settlement", "reflection", "legacy"]


def assert_ended_flat(world):
    world.run_to_end()
    assert (world.state.stage, world.state.death.successor_id) == (Stage.DEAD, None)
    assert not coins(world)
    assert not wallet(world).approved
    assert not any(wallet(world).registry.values())
    assert world.state.identity.secret == world.state.identity.root_secret == ""
    assert_every_dollar_is_accounted_for(world)


def with_monthly_credit(world, dollars):
    terms = replace(world.charter.mortality, monthly_credit_micros=round(dollars * USD))
    world.charter = world.life.charter = replace(world.charter, mortality=terms)
    return world


def test_a_death_runs_its_four_phases_in_order_and_refuses_any_other():
    world = dying(holding(credit=SHORT_LIFE, auto_respawn=False))
    for phase in PHASES:
        for other in set(PHASES) - {phase}:
            with pytest.raises(IllegalTransition):
                run_step(world.life, other)
        assert world.step() == phase
    assert world.step() is None
    assert state_of(world.life).recap().cause == "credit_exhaustion"
    assert_ended_flat(world)


@pytest.mark.parametrize(
    ("command", "credit", "tier", "review"),
    [("destroy", 10, "standard", 4_000), ("destroy", 50, "rich", 250_000), ("kill", 50, "necrotic", 0)],
)
def test_the_reserve_pays_for_the_review_and_the_rest_is_refunded(command, credit, tier, review):
    world = holding(credit=credit)
    world.command(command)
    assert_ended_flat(world)
    death, testament = world.state.death, world.life.ports.journal.testament
    assert (death.cause, death.budget.tier, bool(testament.review)) == (f"owner_{command}", tier, bool(review))
    assert death.refunded_micros == credit * USD - 2 * 7_000 - review
    assert (death.settlement.positions_total, death.settlement.positions_closed) == (1, 1)
    assert death.settlement.recovered_micros == pytest.approx(997 * USD, abs=0.01 * USD)  # 15 bps each way


def test_a_failed_review_leaves_the_testament_as_the_records_wrote_it():
    world = holding(ports={"reasoner": Faulty(ReasonerUnavailable, review_life=1)})
    world.command("destroy", "migration")
    assert_ended_flat(world)
    testament = world.life.ports.journal.testament
    assert (testament.review, testament.what_killed_me[-1]) == ("", "migration")


@pytest.mark.parametrize("stage", ["provisioning", "active", "dreaming", "paused"])
def test_a_kill_ends_the_lineage_flat_from_every_living_state(stage):
    world = holding(credit=SHORT_LIFE)
    if stage == "provisioning":
        world.run_until(lambda world: len(world.lives) == 2)
    elif stage != "active":
        state_of(world.life).dream() if stage == "dreaming" else world.command("pause")
    assert world.state.stage == stage
    assert coins(world)
    assert world.command("kill").accepted
    assert stepped(world, 4) == PHASES
    assert world.state.death.cause == "owner_kill"
    assert_ended_flat(world)


@pytest.mark.parametrize("steps", range(8))
def test_a_kill_at_any_step_of_a_founders_birth_loses_nothing(steps):
    world = replay()
    stepped(world, steps)
    world.command("kill")
    assert_ended_flat(world)
    assert world.state.estate.book.cash_micros == world.state.estate.book.net_deposits_micros


@pytest.mark.parametrize("phase", PHASES)
@pytest.mark.parametrize("command", ["kill", "destroy"])
@pytest.mark.parametrize("strict", [False, True])
def test_the_owner_ends_a_lineage_in_any_phase_of_a_natural_death_and_the_first_cause_stands(phase, command, strict):
    world = dying(holding(credit=SHORT_LIFE, strict_mortality=strict), phase)
    world.command(command)
    assert_ended_flat(world)
    settlement = world.life.ports.journal.testament.settlement
    assert (len(world.lives), world.state.death.cause) == (1, "credit_exhaustion")
    assert (settlement.positions_went_to, settlement.positions_handed_over) == ("close", 0)


def test_nothing_softens_a_kill_and_a_second_one_changes_nothing():
    world = holding()
    for command in ("kill", "kill", "destroy_keeping_positions"):
        world.command(command)
        world.step()
    assert_ended_flat(world)
    assert (len(world.trades), len(world.events("death.initiated"))) == (1, 1)


@pytest.mark.parametrize("ticks", [1, 2], ids=["buy on its way", "buy booked"])
def test_destroy_can_leave_the_positions_to_the_owner(ticks):
    world = ticked(replay(), ticks)
    world.command("destroy_keeping_positions")
    settlement = world.run_to_end().state.death.settlement
    assert coins(world)
    assert (len(world.lives), world.trades, wallet(world).approved) == (1, [], False)
    assert (settlement.positions_total, settlement.positions_closed, settlement.failed) == (1, 0, [])
    assert [left.what for left in settlement.leftovers] == ["position"]
    assert_every_dollar_is_accounted_for(world)


def test_a_seamless_successor_takes_over_the_position_with_fresh_clocks_and_misses_no_candle():
    world = dying(holding(credit=SHORT_LIFE))
    held, secret = coins(world), world.state.identity.secret
    heir, elder = succeeded(world).state, world.lives[0]
    assert (heir.identity.golem_id, heir.credit.balance, heir.vitality.lived_s) == ("alice-g1", SHORT_LIFE * USD, 0)
    assert heir.identity.secret not in ("", secret)
    assert (coins(world), heir.estate.book.positions["SYN"].units, world.trades) == (held, held, [])
    assert wallet(world).registry == {"alice-g0": False, "alice-g1": True}
    outcome = outcome_of(elder, 0)
    assert (outcome.next_step, outcome.cause, outcome.successor_id) == (None, "credit_exhaustion", "alice-g1")
    assert_ended_flat(world)
    assert world.state.death.cause == "data_ended"
    assert (len(world.trades), sum(life.state.heartbeat.tick for life in world.lives)) == (1, 200)


def test_a_strict_successor_starts_flat():
    world = succeeded(holding([100] * 900, base_hazard=1e-4, seed=1, strict_mortality=True))
    assert [trade.reason for trade in world.trades] == ["settlement: stochastic"]
    assert not coins(world)


@pytest.mark.parametrize("respawns", [0, 2])
def test_auto_respawn_limits_the_successors(respawns):
    world = replay(credit=SHORT_LIFE, auto_respawn=respawns)
    assert_ended_flat(world)
    assert [life.state.death.cause for life in world.lives] == ["credit_exhaustion"] * (respawns + 1)


@pytest.mark.parametrize(("credit", "monthly", "lives"), [(0.5, 1.49, 2), (0.5, 1.5, 3), (0.32, 0.32 * 102, 102)])
def test_the_monthly_credit_limits_the_successors(credit, monthly, lives):
    world = with_monthly_credit(replay([100] * 400, settings=["usd=0"], credit=credit), monthly).run_to_end()
    assert (len(world.lives), world.state.death.cause) == (lives, "credit_exhaustion")


def test_credit_granted_over_a_month_ago_no_longer_counts():
    world = with_monthly_credit(replay(credit=SHORT_LIFE, settings=["usd=0"]), 1).start()
    estate = world.state.estate
    estate.grants.insert(0, (estate.now_s - 720 * HOUR, 50 * USD))
    assert len(world.run_to_end().lives) == 2


@pytest.mark.parametrize(("failures", "alarms"), [(2, 0), (inf, 1)])
def test_a_venue_that_will_not_hear_of_the_death_delays_it_only_so_long(failures, alarms):
    world = holding(ports={"venue": Faulty(deregister=failures)})
    world.command("kill")
    assert world.run_to_end().state.stage is Stage.DEAD
    assert len(alerts(world, "revoke_failed")) == alarms
    assert not wallet(world).approved
